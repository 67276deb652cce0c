"""Painted fields, as textures."""

from collections.abc import Iterator
from functools import partial

from tailrace_render.canvas import Canvas
from tailrace_render.gl import Surface
from tailrace_render.passes import Pass
from tailrace_runtime.sections import ValuesSection
from tailrace_runtime.snapshot import Snapshot


def values_passes(snapshot: Snapshot) -> Iterator[Pass]:
    for name in snapshot.all(ValuesSection):
        yield Pass((), f"field/{name}", partial(_upload, name))


def _upload(name: str, canvas: Canvas) -> Surface:
    field = canvas.snapshot.one(ValuesSection, name)
    rows, columns = field.values.shape
    surface = canvas.gl.surface(f"{canvas.world}/{name}", (columns, rows), 1, "f2")
    if surface.content != field.version:
        surface.content = field.version
        surface.texture.write(field.values)
    return surface
