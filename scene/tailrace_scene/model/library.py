"""A scene's art, prepared for drawing and for hit tests."""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tailrace_scene.core import limits
from tailrace_scene.core.cache import cached_in, sized_cache
from tailrace_scene.core.files.images import image_size
from tailrace_scene.core.files.keys import file_id
from tailrace_scene.core.outline import Floats
from tailrace_scene.core.spec import Spec
from tailrace_scene.core.values import Part
from tailrace_scene.features.sprites.atlases import Animation, Atlas, Frame, Page
from tailrace_scene.features.sprites.cutouts import Read
from tailrace_scene.features.sprites.model import Pictured, Sprite
from tailrace_scene.features.sprites.patches import (
    Patches,
    Rect,
    count_patches,
    sprite_patches,
    sprite_rect,
)
from tailrace_scene.features.sprites.timeline import Timeline
from tailrace_scene.features.tiles.cells import Cells
from tailrace_scene.features.tiles.layer import TileLayer, Tileset
from tailrace_scene.features.tiles.model import Tiles
from tailrace_scene.features.tiles.solids import unpack_solids
from tailrace_scene.model.scene import Scene

_KIND_BYTES, _PATCH_BYTES = 8000, 100


class Art(Part):
    """The keys of a scene that its art depends on."""

    pixels_per_unit: float
    pixel_perfect: bool
    tick_hz: int
    font: str | tuple[str, ...] | None
    atlases: dict[str, Atlas]

    @classmethod
    def of(cls, scene: Scene) -> "Art":
        return cls.model_construct(**{key: getattr(scene, key) for key in cls.model_fields})


class SpriteKind(NamedTuple):
    """A prepared sprite. The lists have an item for each frame of its animation, or else one."""

    spec: Sprite
    timeline: Timeline | None
    names: list[str | None]
    patches: list[Patches]
    rects: list[Rect]
    rect: Rect
    """The rectangle round all its frames."""


class Library:
    """Prepares a scene's sprites and tile layers on demand, and caches them."""

    def __init__(self, art: Art, read: Read) -> None:
        self.art, self.read = art, read
        self.sprite = cached_in(sized_cache(128 * limits.MIB), lambda spec: spec)(self._sprite)
        """Raises ValueError as `count_patches` does."""
        self.layer = functools.lru_cache(256)(self._layer)
        self.cells = functools.cache(lambda reference: Cells.unpack(read(file_id(reference))))
        self.solids = functools.cache(lambda reference: unpack_solids(read(file_id(reference))))
        self._tileset = functools.cache(lambda name: Tileset(art.atlases[name]))
        self.animation_s = functools.cache(self._animation_s)
        self._loose = functools.cache(self._whole_image)

    def picture(self, spec: Pictured, frame_name: str | None = None) -> tuple[Page, Frame]:
        if spec.image is not None:
            return self._loose(spec.image, spec.normal_map if isinstance(spec, Sprite) else None)
        atlas = self.art.atlases[spec.atlas or ""]
        name = spec.frame if frame_name is None else frame_name
        frame = atlas.frames[_first(atlas) if name is None else name]
        return atlas.pages[frame.page], frame

    def is_nearest(self, spec: Pictured | Tiles) -> bool:
        return spec.filter == "nearest" if spec.filter else self.art.pixel_perfect

    def elapsed_ms(self, ticks: ArrayLike) -> Floats:
        return np.asarray(ticks, np.float64) * 1000 / self.art.tick_hz

    def count_patches(self, spec: Sprite) -> float:
        """A sprite's patches over its whole animation. Raises ValueError if it does not suit its
        pictures.
        """
        scale, names = self.art.pixels_per_unit, self._frame_names(spec)
        count = sum(count_patches(spec, self.picture(spec, name)[1], scale) for name in names)
        if count > limits.SPRITE_PATCHES_MAX:
            raise ValueError(
                f"its frames and copies come to over {limits.SPRITE_PATCHES_MAX:,} rectangles"
            )
        return count

    def _sprite(self, spec: Spec[Sprite]) -> tuple[SpriteKind, int]:
        size_bytes = _KIND_BYTES + _PATCH_BYTES * int(self.count_patches(spec.value))
        return self._kind(spec.value), size_bytes

    def _animation_s(self, atlas: str, name: str | None) -> float:
        """Implements AnimationLength."""
        known = self.art.atlases[atlas].animations
        animations = known.values() if name is None else [known[name]]
        return max((Timeline(item).length_ms for item in animations), default=0) / 1000

    def _animation(self, spec: Sprite) -> Animation | None:
        if spec.atlas is None or spec.animation is None:
            return None
        return self.art.atlases[spec.atlas].animations[spec.animation]

    def _frame_names(self, spec: Sprite) -> list[str | None]:
        if animation := self._animation(spec):
            return list(animation.frames)
        if spec.atlas is not None and spec.frame is None:
            return [_first(self.art.atlases[spec.atlas])]
        return [spec.frame]

    def _kind(self, spec: Sprite) -> SpriteKind:
        scale, names = self.art.pixels_per_unit, self._frame_names(spec)
        timeline = Timeline(animation) if (animation := self._animation(spec)) else None
        pictures = {name: self.picture(spec, name) for name in names}
        patches = {name: sprite_patches(spec, *item, scale) for name, item in pictures.items()}
        rects = [sprite_rect(spec, pictures[name][1], scale) for name in names]
        x0s, y0s, x1s, y1s = zip(*rects, strict=True)
        rect = min(x0s), min(y0s), max(x1s), max(y1s)
        return SpriteKind(spec, timeline, names, [patches[name] for name in names], rects, rect)

    def _layer(self, given: Spec[Tiles]) -> TileLayer:
        spec = given.value
        tileset = self._tileset(spec.atlas)
        cells = self.cells(spec.cells) if spec.cells else tileset.cells_of(spec.rows or ())
        return TileLayer(spec, tileset, cells, self.art.pixels_per_unit)

    def _whole_image(self, image: str, normal_map: str | None) -> tuple[Page, Frame]:
        width, height = image_size(self.read(file_id(image)))
        return Page(image=image, normal_map=normal_map), Frame(rect=(0, 0, width, height))


def _first(atlas: Atlas) -> str:
    return next(iter(atlas.frames))
