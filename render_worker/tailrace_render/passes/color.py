"""The picture itself: the draw list over the background, blended in sRGB as a browser does."""

from collections.abc import Iterator

from tailrace_render.canvas import Canvas
from tailrace_render.draw_list import draw_in_order
from tailrace_render.gl import Surface
from tailrace_render.materials.fields import field_items
from tailrace_render.materials.fluids import fluid_items
from tailrace_render.materials.grid_quad import premultiplied
from tailrace_render.materials.shapes import shape_items
from tailrace_render.passes import Pass
from tailrace_runtime.sections import CameraSection, FieldStyleSection, FluidSection
from tailrace_runtime.snapshot import Snapshot

COLOR = "color"

_SOURCES = (field_items, fluid_items, shape_items)


def color_passes(snapshot: Snapshot) -> Iterator[Pass]:
    fields = [f"field/{name}" for name in snapshot.all(FieldStyleSection)]
    fluids = [f"fluid/{name}" for name in snapshot.all(FluidSection)]
    yield Pass((*fields, *fluids), COLOR, _draw)


def _draw(canvas: Canvas) -> Surface:
    view = canvas.view
    assert view is not None
    red, green, blue, alpha = premultiplied(canvas.snapshot.one(CameraSection).background).tolist()
    # Bytes of premultiplied colour lose too much when they are divided by a small alpha.
    translucent = canvas.keep_alpha and alpha < 1
    surface = canvas.gl.surface(COLOR, view.size, 4, "f2" if translucent else "f1")
    groups = [items for source in _SOURCES for items in source(canvas, view)]
    surface.framebuffer.use()
    surface.framebuffer.clear(red, green, blue, alpha if translucent else 1)
    draw_in_order(canvas.gl, groups)
    return surface
