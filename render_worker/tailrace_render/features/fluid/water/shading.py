"""Water's outline and colours, on its own grid. This is done once a tick for all viewers."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from tailrace_render.core.canvas import Canvas
from tailrace_render.core.gl.objects import Gl, Surface
from tailrace_render.core.passes import Pass
from tailrace_render.features.fluid.water.depth import deepness
from tailrace_render.features.fluid.water.extent import wet_rects
from tailrace_runtime.arrays import Array
from tailrace_runtime.sections.fields import WaterSection
from tailrace_runtime.snapshot import Snapshot

_WHOLE_GRID = np.array([[0, 0, 1, 1]])
# Each is shaded a little further out than the next step samples it.
_MARGIN_CELLS = {"bulk": 3, "outline": 2, "colors": 2}

# A grid with up to this many cells is shaded twice as finely, so that its cells do not show.
_DOUBLED_CELLS_MAX = 80_000
_PATTERN_SIZE = 256, 256


def water_outputs(snapshot: Snapshot) -> list[str]:
    return [
        f"{part}/{name}"
        for name in snapshot.all(WaterSection)
        for part in ("water outline", "water")
    ]


def water_passes(snapshot: Snapshot) -> Iterator[Pass]:
    for name in snapshot.all(WaterSection):
        yield Pass((), f"water outline/{name}", partial(_outline, name))
        yield Pass((f"water outline/{name}",), f"water/{name}", partial(_colors, name))


def _outline(name: str, canvas: Canvas) -> Surface:
    gl, water = canvas.gl, canvas.snapshot.one(WaterSection, name)
    surface = gl.surface((canvas.world, "water outline", name), _fine_size(water), 4, "f1")
    if surface.content != water.version:
        _shade(gl, "outline", water, surface, **_inputs(name, canvas))
    return surface


def _colors(name: str, canvas: Canvas) -> Surface:
    gl, water = canvas.gl, canvas.snapshot.one(WaterSection, name)
    surface = gl.surface((canvas.world, "water colors", name), _fine_size(water), 4, "f1")
    if surface.content != water.version:
        depth = _upload(canvas, name, "depth", deepness(water))
        _shade(gl, "colors", water, surface, depths=depth, **_inputs(name, canvas))
    return surface


def _inputs(name: str, canvas: Canvas) -> dict[str, Surface]:
    gl, water = canvas.gl, canvas.snapshot.one(WaterSection, name)
    matter = _upload(canvas, name, "matter", water.matter)
    tints = _upload(canvas, name, "tints", water.tints)
    bulk = gl.surface((canvas.world, "water bulk", name), matter.texture.size, 4, "f1")
    if bulk.content != water.version:
        _shade(gl, "bulk", water, bulk, matter=matter)
    patterns = gl.surface("water patterns", _PATTERN_SIZE, 4, "f1")
    if patterns.content is None:
        patterns.texture.repeat_x = patterns.texture.repeat_y = True
        _shade(gl, "patterns", water, patterns)
    return {"matter": matter, "tints": tints, "bulk": bulk, "patterns": patterns}


def _upload(canvas: Canvas, name: str, part: str, picture: Array) -> Surface:
    (rows, columns, channels), water = picture.shape, canvas.snapshot.one(WaterSection, name)
    surface = canvas.gl.surface((canvas.world, part, name), (columns, rows), channels, "f1")
    if surface.content != water.version:
        surface.content = water.version
        surface.texture.write(np.ascontiguousarray(picture))
    return surface


def _shade(gl: Gl, shader: str, water: WaterSection, target: Surface, **inputs: Surface) -> None:
    for unit, surface in enumerate(inputs.values()):
        surface.texture.use(unit)
    target.framebuffer.use()
    gl.blend("none")
    gl.shader(Path(__file__).with_name(f"{shader}.glsl"), "part:4").draw(
        _WHOLE_GRID if shader == "patterns" else wet_rects(water, _MARGIN_CELLS[shader]),
        grid_rect=(-1, -1, 1, 1),
        to_clip=(1, 0, 0, 1),
        cells=water.matter.shape[1::-1],
        rect=tuple(water.rect),
        color=tuple(water.color),
        up=tuple(water.up),
        time_s=float(water.time_s) % 1000,  # the patterns scroll by whole tiles in that time
        **{name: unit for unit, name in enumerate(inputs)},
    )
    target.content = water.version


def _fine_size(water: WaterSection) -> tuple[int, int]:
    rows, columns, _ = water.matter.shape
    scale = 2 if rows * columns <= _DOUBLED_CELLS_MAX else 1
    return columns * scale, rows * scale
