"""Each fluid's colours, as bytes on its own grid.

This is done once a tick for all viewers, and a software renderer enlarges bytes much faster than
it does floats.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from tailrace_render.core.canvas import Canvas
from tailrace_render.core.drawing.grid_quad import premultiplied
from tailrace_render.core.gl.objects import Surface
from tailrace_render.core.passes import Pass
from tailrace_runtime.sections.fields import FluidSection, ValuesSection
from tailrace_runtime.snapshot import Snapshot

_SOURCE = Path(__file__).with_suffix(".glsl")
_WHOLE_TARGET = np.array([[-1, -1, 1, 1]])


def dye_passes(snapshot: Snapshot) -> Iterator[Pass]:
    for name in snapshot.all(FluidSection):
        yield Pass((), f"fluid/{name}", partial(_shade, name))


def _shade(name: str, canvas: Canvas) -> Surface:
    gl, fluid = canvas.gl, canvas.snapshot.one(FluidSection, name)
    field = canvas.snapshot.one(ValuesSection, name)
    channels, rows, columns = field.values.shape
    surface = gl.surface(f"{canvas.world}/fluid/{name}", (columns, rows), 4, "f1")
    if surface.content != field.version:
        dye = gl.surface("dye", (columns, channels * rows), 1, "f2").texture
        dye.write(field.values)
        dye.use(0)
        surface.framebuffer.use()
        gl.blend("none")
        water = tuple(premultiplied(fluid.color))
        gl.shader(_SOURCE, "rect:4").draw(_WHOLE_TARGET, to_clip=(1, 0, 0, 1), water=water)
        surface.content = field.version
    return surface
