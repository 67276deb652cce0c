"""Quads' normal maps, which are packed into the same sheets as their pictures."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tailrace_render.core.canvas import Canvas
from tailrace_render.core.projection import Projection
from tailrace_render.core.quads.sheets import Picture
from tailrace_runtime.arrays import Array
from tailrace_scene.features.sprites.cutouts import Cutout, Read

NORMAL_COLUMNS = 5
"""That follow an instance's others: its normal map's UVs and page."""

_SOURCE = Path(__file__).with_suffix(".glsl")


class _NormalMap(NamedTuple):
    """Implements `Picture`. It has its cutout's alpha, so a sheet trims the two alike."""

    cutout: Cutout

    @property
    def size(self) -> tuple[int, int]:
        return self.cutout.size

    def pixels(self, read: Read) -> Array:
        return self.cutout.normals(read)


def normal_map_of(picture: Picture) -> Picture | None:
    return _NormalMap(picture) if isinstance(picture, Cutout) and picture.normal_map_id else None


def normals_drawer(canvas: Canvas, view: Projection) -> Callable[..., None]:
    """It takes quads' instances, with the NORMAL_COLUMNS last."""
    shader = canvas.gl.shader(_SOURCE, "top:4 bottom:4 shown:2 uvs:4 page:1")
    columns = [*range(8), 15, 17, *range(-NORMAL_COLUMNS, 0)]

    def draw(instances: Array, **uniforms: object) -> None:
        shader.draw(instances.take(columns, axis=1), to_clip=view.to_clip, **uniforms)

    return draw
