"""Distance fields: a quad for each shape, min-blended into a float target."""

from collections.abc import Iterator
from functools import partial

from tailrace_render.canvas import Canvas
from tailrace_render.gl import Surface
from tailrace_render.materials.shapes import distance_items
from tailrace_render.passes import Pass
from tailrace_render.projection import Projection
from tailrace_runtime.sections import DistanceSection, PosesSection, ShapesSection
from tailrace_runtime.snapshot import Snapshot


def distance_passes(snapshot: Snapshot) -> Iterator[Pass]:
    for name in snapshot.all(DistanceSection):
        yield Pass((), f"field/{name}", partial(_draw, name))


def _draw(name: str, canvas: Canvas) -> Surface:
    snapshot = canvas.snapshot
    field = snapshot.one(DistanceSection, name)
    columns, rows = field.cells.tolist()
    surface = canvas.gl.surface(f"{canvas.world}/{name}", (columns, rows), 1, "f4")
    sources = field, *snapshot.all(ShapesSection).values(), *snapshot.all(PosesSection).values()
    content = tuple(section.version for section in sources)
    if surface.content != content:
        surface.content = content
        surface.framebuffer.use()
        surface.framebuffer.clear(float(field.far))
        canvas.gl.blend("min")
        grid = Projection.of_grid((columns, rows), field.rect.tolist())
        for items in distance_items(canvas, grid, int(field.layer_mask), float(field.reach)):
            items.draw(items.instances)
    return surface
