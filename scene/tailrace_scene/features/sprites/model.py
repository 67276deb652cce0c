"""The keys of a sprite, and those that anything with a picture shares."""

from typing import Annotated, Literal, Self

from pydantic import Field, ValidationInfo, model_validator

from tailrace_scene.core.drawable import AnimationLength, Drawable
from tailrace_scene.core.files.keys import ImageFile
from tailrace_scene.core.references import AtlasName, check_in_atlas
from tailrace_scene.core.values import (
    Names,
    NonNegative,
    Part,
    Share,
    Size,
    Vector,
)
from tailrace_scene.features.audio.model import FrameSound
from tailrace_scene.features.materials.model import Blend, Filter
from tailrace_scene.features.sprites.atlases import Pixels, Slices, SomePixels, check_normal_map


class Pictured(Part):
    """The keys that name a picture."""

    image: ImageFile | None = None
    """An image file."""
    atlas: AtlasName | None = None
    """An atlas to take the picture from, in place of an image."""
    frame: Annotated[str, Names("frame")] | None = None
    """The atlas's frame to show. By default its first."""
    filter: Filter | None = None
    """How its pixels are sampled. By default linear, or nearest in a pixel-perfect scene."""

    @model_validator(mode="after")
    def _one_picture(self, info: ValidationInfo) -> Self:
        if self.image is not None and self.atlas is not None:
            raise ValueError("give an image or an atlas, not both")
        if self.frame is not None:
            check_in_atlas(info, self.atlas, "frame", self.frame)
        return self

    @property
    def has_picture(self) -> bool:
        return self.image is not None or self.atlas is not None


class Sprite(Pictured, Drawable):
    """A picture, tinted by its entity's colour. The entity's shape is then not drawn."""

    key = "sprite"
    takes_material = is_merged = is_timed = True

    animation: Annotated[str, Names("animation")] | None = None
    """The atlas's animation to play, in place of a frame."""
    speed: Annotated[NonNegative, Field(le=1000)] = 1
    """Multiplies the animation's speed."""
    pivot: Vector | None = None
    """The point of it that is on the entity, from [0, 0] at the bottom left to [1, 1]. By default
    the frame's own, or the centre."""
    flip_x: bool = False
    """Mirrors the picture where it stands. A negative scale mirrors about the pivot."""
    flip_y: bool = False
    """As flip_x, from top to bottom."""
    opacity: Share = 1
    """From 0, which is invisible, to 1."""
    blend: Blend = "alpha"
    """How it blends with what is behind it. A material's own blend overrides this."""
    source: tuple[Pixels, Pixels, SomePixels, SomePixels] | None = None
    """Shows only this part: x, y, width and height in pixels, from the picture's top left."""
    size: Size | None = None
    """Its size in units. By default its untrimmed size in pixels, over pixels_per_unit."""
    tile: bool = False
    """Fills its size with copies from the top left, and does not stretch."""
    slice: Slices | None = None
    """For 9-slice: the pixels at the top, right, bottom and left that keep their size as the rest
    fills it.
    """
    endless: Literal["x", "y", "both"] | None = None
    """Repeats the sprite without end."""
    normal_map: ImageFile | None = None
    """Says which way each pixel of its image faces, under lighting. An atlas names its own."""
    sounds: tuple[FrameSound, ...] = ()
    """Sounds for some frames of its animations."""

    @model_validator(mode="after")
    def _parts_agree(self, info: ValidationInfo) -> Self:
        if not self.has_picture:
            raise ValueError("a sprite needs an image or an atlas")
        if self.image is not None:
            check_normal_map(info, self.image, self.normal_map)
        elif self.normal_map is not None:
            raise ValueError("give this normal map to the atlas, whose frames then share it")
        if self.animation is not None:
            if self.frame is not None:
                raise ValueError("give a frame or an animation, not both")
            check_in_atlas(info, self.atlas, "animation", self.animation)
        for sound in self.sounds:
            check_in_atlas(info, self.atlas, "animation", sound.animation)
        return self

    def changing_s(self, length_s: AnimationLength) -> float:
        if self.atlas is None or self.animation is None or not self.speed:
            return 0
        return length_s(self.atlas, self.animation) / self.speed
