"""Fluids, as their dye."""

from collections.abc import Iterator
from pathlib import Path

from tailrace_render.canvas import Canvas
from tailrace_render.draw_list import Items
from tailrace_render.materials.grid_quad import grid_item, premultiplied
from tailrace_render.projection import Projection
from tailrace_runtime.sections import FluidSection

_SOURCE = Path(__file__).with_suffix(".glsl")


def fluid_items(canvas: Canvas, view: Projection) -> Iterator[Items]:
    for name, fluid in canvas.snapshot.all(FluidSection).items():
        rows, columns, _ = fluid.dye.shape
        surface = canvas.gl.surface(f"{canvas.world}/{name}.dye", (columns, rows), 3, "f2")
        if surface.content != fluid.version:
            surface.content = fluid.version
            surface.texture.write(fluid.dye)
        water = tuple(premultiplied(fluid.color))
        yield grid_item(canvas, view, _SOURCE, surface, fluid.rect, fluid.sort_order, water=water)
