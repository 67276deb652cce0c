"""Fields' values and scenes' images, as textures."""

from collections.abc import Iterator
from functools import partial

import moderngl
import numpy as np

from tailrace_render.core.canvas import Canvas
from tailrace_render.core.gl.objects import Surface
from tailrace_render.core.passes import Pass
from tailrace_render.core.projection import Projection
from tailrace_runtime.sections.fields import ValuesSection
from tailrace_runtime.sections.files import FileSection
from tailrace_runtime.sections.materials import TextureSection
from tailrace_runtime.snapshot import Snapshot
from tailrace_scene.core.files.images import decode_image, image_size
from tailrace_scene.core.files.keys import file_id
from tailrace_scene.core.view import Affine
from tailrace_scene.features.materials.model import ImageTexture

_TOP_ROW_FIRST = Affine(1, 0, 0, -1, 0, 1)


def values_passes(snapshot: Snapshot) -> Iterator[Pass]:
    for name in snapshot.all(ValuesSection):
        yield Pass((), f"field/{name}", partial(_upload_field, name))
    for name, texture in snapshot.all(TextureSection).items():
        if isinstance(texture.spec, ImageTexture):
            yield Pass((), f"field/{name}", partial(_upload_image, name, texture.spec))


def _upload_field(name: str, canvas: Canvas) -> Surface:
    field = canvas.snapshot.one(ValuesSection, name)
    # A software renderer reads three channels far more slowly than four.
    planes = [*field.values, *[np.float16(1)] * (len(field.values) == 3)]
    channels, (_, rows, columns) = len(planes), field.values.shape
    surface = canvas.gl.surface((canvas.world, "values", name), (columns, rows), channels, "f2")
    surface.to_uv = Projection.of_grid((columns, rows), field.rect.tolist()).to_uv
    if surface.content != field.version:
        surface.content = field.version
        surface.texture.write(np.stack(np.broadcast_arrays(*planes), axis=-1))
    return surface


def _upload_image(name: str, spec: ImageTexture, canvas: Canvas) -> Surface:
    content = canvas.snapshot.one(FileSection, file_id(spec.image)).read()
    surface = canvas.gl.surface(spec, image_size(content), 4, "f1")
    surface.to_uv = _TOP_ROW_FIRST
    if surface.content != spec:
        texture = surface.texture
        texture.write(decode_image(content).convert("RGBa").tobytes())
        surface.content = spec
        texture.repeat_x = texture.repeat_y = spec.wrap == "repeat"
        if spec.filter == "linear":
            texture.build_mipmaps()
        else:
            texture.filter = moderngl.NEAREST, moderngl.NEAREST
    return surface
