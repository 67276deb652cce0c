"""The draw list, drawn apart by how each layer takes light."""

import itertools
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from tailrace_render.core.canvas import Canvas
from tailrace_render.core.drawing.changes import DrawnList
from tailrace_render.core.drawing.compositor import Part
from tailrace_render.core.drawing.draw_list import Run
from tailrace_render.core.drawing.redraw import Color, Drawing, redraw
from tailrace_render.core.gl.objects import Surface
from tailrace_render.core.picture.color import background_of, picture_target, world_compositor
from tailrace_runtime.sections.light import LightingSection
from tailrace_scene.core import limits
from tailrace_scene.core.outline import on_layers

_CLEAR, _BLACK = (0, 0, 0, 0), (0, 0, 0, 1)


class Parts:
    """Each part is a target, or one black texel if nothing is in it."""

    def __init__(self, canvas: Canvas) -> None:
        lighting, layers = (
            canvas.snapshot.one(LightingSection),
            np.arange(limits.LAYER_COUNT, dtype=np.uint8),
        )
        kinds = Part.UNLIT * on_layers(layers, int(lighting.unlit))
        kinds += Part.GLOWING * on_layers(layers, int(lighting.glowing))
        self._canvas, self._kinds = canvas, set(kinds.tolist())
        self._compositor = compositor = world_compositor(canvas, kinds)
        is_opaque = background_of(canvas)[3] == 1
        compositor.keeps_alpha_of_light = not is_opaque
        # What is unlit and behind all else, as a sky is, need be drawn only once, and hidden never.
        self._backdrop: Sequence[Run] = []
        if is_opaque and not compositor.has_darkening:
            self._backdrop = list(
                itertools.takewhile(lambda run: run.kind == Part.UNLIT, compositor.runs)
            )
        self._rest = compositor.runs[len(self._backdrop) :]
        self._drawn = None
        if canvas.kept_targets is not None:
            setting = (
                background_of(canvas),
                kinds.tobytes(),
                _last_place(self._backdrop),
                self.has_normals,
            )
            self._drawn = DrawnList(compositor, *setting)

    def backdrop(self) -> Surface:
        return self._draw("backdrop", self._backdrop, _CLEAR, Part.UNLIT)

    def lit(self) -> Surface:
        behind = _CLEAR if self._backdrop else background_of(self._canvas)
        return self._draw("lit", self._rest, behind, Part.LIT)

    def unlit(self) -> Surface:
        return self._draw("unlit", self._from_first(Part.UNLIT), _BLACK, Part.UNLIT)

    def glowing(self) -> Surface:
        return self._draw("glow", self._from_first(Part.GLOWING), _BLACK, Part.GLOWING)

    @cached_property
    def has_normals(self) -> bool:
        return any(run.items.draw_normals for run in self._compositor.own_runs())

    def normals(self) -> Surface:
        return self._draw("normals", self._rest if self.has_normals else [], _BLACK, Part.NORMALS)

    def _from_first(self, part: Part) -> Sequence[Run]:
        if part not in self._kinds:
            return []
        return list(itertools.dropwhile(lambda run: run.kind not in (part, Part.ALL), self._rest))

    def _draw(self, name: str, runs: Sequence[Run], behind: Color, part: Part) -> Surface:
        if not runs and part != Part.LIT:
            return nothing(self._canvas)
        if self._drawn is not None:
            return redraw(name, Drawing(self._compositor, runs, behind, part), self._drawn)
        target = picture_target(self._canvas, behind)
        self._compositor.draw(runs, part)
        return target


def _last_place(runs: Sequence[Run]) -> tuple[int, int] | None:
    """In the draw list. All that comes before it is in these runs."""
    if not runs:
        return None
    items, row = runs[-1].items, runs[-1].rows[-1]
    return items.sort_orders[row].item(), items.ties[row].item()


def nothing(canvas: Canvas) -> Surface:
    surface = canvas.gl.surface("nothing", (1, 1), 4, "f1")
    if surface.content is None:
        surface.texture.write(bytes([0, 0, 0, 255]))
        surface.content = "nothing"
    return surface
