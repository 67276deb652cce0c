"""What an entity shows besides a plain shape: a sprite, a text, a fill or a contour."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, model_validator

from tailrace_scene.model.atlases import Pixels, Slices, SomePixels
from tailrace_scene.model.files import ImageFile
from tailrace_scene.model.materials import Blend, Filter
from tailrace_scene.model.references import AtlasName, check_in_atlas
from tailrace_scene.model.values import (
    Color,
    NonNegative,
    Part,
    Positive,
    Rect,
    Share,
    ShownText,
    Size,
    Vector,
)


class Pictured(Part):
    """The keys that name a picture."""

    image: ImageFile | None = None
    """An image file."""
    atlas: AtlasName | None = None
    """In place of an image."""
    frame: str | None = None
    """Of the atlas. By default its first."""
    filter: Filter | None = None
    """By default linear, or nearest in a pixel-perfect scene."""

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


class Sprite(Pictured):
    """A picture, tinted by its entity's colour. The entity's shape is then not drawn."""

    animation: str | None = None
    """Of the atlas, in place of a frame."""
    speed: Annotated[NonNegative, Field(le=1000)] = 1
    """Multiplies the animation's pace."""
    pivot: Vector | None = None
    """The point of it that is on the entity, from [0, 0] at the bottom left to [1, 1]. By default
    the frame's own, or the centre."""
    flip_x: bool = False
    """Mirrors the picture where it stands. A negative scale mirrors about the pivot."""
    flip_y: bool = False
    opacity: Share = 1
    blend: Blend = "alpha"
    """A material's own blend comes first."""
    source: tuple[Pixels, Pixels, SomePixels, SomePixels] | None = None
    """Shows only this part: x, y, width and height in pixels, from the picture's top left."""
    size: Size | None = None
    """In units. By default its untrimmed size in pixels, over pixels_per_unit."""
    tile: bool = False
    """Fills its size with copies from the top left, and does not stretch."""
    slice: Slices | None = None
    """The pixels at the top, right, bottom and left that keep their size as the rest fills it."""
    endless: Literal["x", "y", "both"] | None = None
    """Repeats the sprite without end."""

    @model_validator(mode="after")
    def _parts_agree(self, info: ValidationInfo) -> Self:
        if not self.has_picture:
            raise ValueError("a sprite needs an image or an atlas")
        if self.animation is not None:
            if self.frame is not None:
                raise ValueError("give a frame or an animation, not both")
            check_in_atlas(info, self.atlas, "animation", self.animation)
        return self


class WorldText(Part):
    """Words in the world, in the entity's colour and the scene's font."""

    text: ShownText
    font_size: Positive = 0.5
    """In units."""
    bold: bool = False
    width: Positive | None = None
    """Lines wrap at this many units."""
    align: Literal["left", "center", "right"] = "center"
    pivot: Vector = (0.5, 0.5)
    """As a sprite's."""
    clip: Rect | None = None
    """Only what lies in [x0, y0, x1, y1] shows. It is in the entity's space, and turns with it."""


class Fill(Pictured):
    """A picture that repeats over the world, and shows inside the shape."""

    size: Size | None = None
    """Of one copy, in units. By default as a sprite's."""
    offset: Vector = (0, 0)
    """Where in the world one copy has its bottom left."""

    @model_validator(mode="after")
    def _is_pictured(self) -> Self:
        if not self.has_picture:
            raise ValueError("a fill needs an image or an atlas")
        return self


class Contour(Part):
    """A line along the inside of the shape's edge."""

    color: Color = "black"
    width: Positive = 0.06
    """In units."""


def _as_keys(value: object) -> object:
    return {"text": value} if isinstance(value, str | int | float) else value


TextOrWords = Annotated[
    WorldText, BeforeValidator(_as_keys, json_schema_input_type=WorldText | str)
]
