"""The screens, over the picture of the world."""

from collections.abc import Iterator

from tailrace_render.canvas import Canvas
from tailrace_render.gl import Surface
from tailrace_render.passes import Pass
from tailrace_render.passes.color import COLOR, draw_held
from tailrace_runtime.snapshot import Snapshot

HUD = "hud"


def hud_passes(snapshot: Snapshot) -> Iterator[Pass]:
    yield Pass((COLOR,), HUD, _draw)


def _draw(canvas: Canvas) -> Surface:
    assert canvas.sight is not None
    for index in canvas.sight.held:
        draw_held(canvas, index)
    return canvas.surfaces[COLOR]
