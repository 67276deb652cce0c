"""Atlases: named frames on pages, and animations of them. Lengths are in pixels."""

from typing import Annotated, Literal, Self

from pydantic import Field, ValidationInfo, model_validator

from tailrace_scene.core import limits
from tailrace_scene.core.files.keys import ImageFile
from tailrace_scene.core.problems import unknown
from tailrace_scene.core.values import Color, NonNegative, Part, Size, Vector

Pixels = Annotated[int, Field(ge=0, le=limits.IMAGE_SIDE_MAX_PX)]
SomePixels = Annotated[int, Field(ge=1, le=limits.IMAGE_SIDE_MAX_PX)]
Slices = tuple[NonNegative, NonNegative, NonNegative, NonNegative]
Mode = Literal["loop", "once", "ping-pong"]


class Page(Part):
    """An image that frames are cut from."""

    image: ImageFile
    """An image file."""
    color_key: Color | None = None
    """Pixels of this colour are transparent."""
    normal_map: ImageFile | None = None
    """An image of the same size, which says which way each pixel faces under lighting."""

    @model_validator(mode="after")
    def _normal_map_fits(self, info: ValidationInfo) -> Self:
        check_normal_map(info, self.image, self.normal_map)
        return self


def check_normal_map(info: ValidationInfo, image: str, normal_map: str | None) -> None:
    if normal_map is not None and info.context is not None:
        own, wanted = map(info.context.files.image_size, (normal_map, image))
        if own != wanted:
            raise ValueError(
                f"the normal map is {own[0]}x{own[1]}, and must be {wanted[0]}x{wanted[1]} as its "
                "image is"
            )


class Frame(Part):
    """One picture of an atlas."""

    rect: tuple[Pixels, Pixels, Pixels, Pixels]
    """x and y from the page's top left, then the width and height that it has when upright."""
    page: Annotated[int, Field(ge=0)] = 0
    """The index of the page that it is on."""
    rotated: bool = False
    """It is stored a quarter clockwise, so on the page its width and height are swapped."""
    size: Size | None = None
    """Its width and height before it was trimmed."""
    offset: Vector = (0, 0)
    """The pixels that trimming took from its left and its top."""
    pivot: Vector | None = None
    """The default pivot of the sprites that show it. [0, 0] is the bottom left of the untrimmed
    picture.
    """
    slice: Slices | None = None
    """The default slice of the sprites that show it."""
    shift: Vector = (0, 0)
    """As a tile, it is moved this far right and down."""
    drawn: Size | None = None
    """As a tile, it is stretched to this size."""

    @property
    def whole_size(self) -> tuple[float, float]:
        return self.size or self.rect[2:]


class Animation(Part):
    """A sequence of frames."""

    frames: Annotated[tuple[str, ...], Field(min_length=1, max_length=limits.FRAMES_MAX)]
    """The names of its frames, in order."""
    duration_ms: NonNegative | tuple[NonNegative, ...] = 100
    """How long each frame shows: one duration for all, or one for each."""
    mode: Mode = "loop"
    """How it plays. once stays on its last frame, and ping-pong turns round without showing an end
    twice.
    """
    repeat: Annotated[int, Field(ge=1, le=65_535)] | None = None
    """It ends after this many passes. Each way of a ping-pong is one."""

    @model_validator(mode="after")
    def _timed(self) -> Self:
        if len(self.durations_ms) != len(self.frames):
            raise ValueError(
                f"has {len(self.frames)} frames and {len(self.durations_ms)} durations"
            )
        if sum(self.durations_ms) <= 0:
            raise ValueError("takes no time")
        return self

    @property
    def durations_ms(self) -> tuple[float, ...]:
        each = self.duration_ms
        return each if isinstance(each, tuple) else (each,) * len(self.frames)


class Grid(Part):
    """Cuts an image into frames named 0, 1 and so on, row by row from the top left."""

    cell: tuple[SomePixels, SomePixels]
    """The width and height of a cell."""
    margin: Pixels = 0
    """The pixels round the whole image."""
    spacing: Pixels = 0
    """The pixels between cells."""


class Atlas(Part):
    """A sprite sheet. Give a file, or an image and a grid. Either is read into pages and frames."""

    file: str | None = None
    """TexturePacker or Aseprite JSON, a cocos2d or Zwoptex plist, or Starling XML."""
    image: str | None = None
    """With a file, it replaces the image that the file names."""
    normal_map: str | None = None
    """The normal map of its image, if it has only one page."""
    grid: Grid | None = None
    """Cuts the image into equal frames."""
    pages: tuple[Page, ...] = ()
    """The images that its frames are cut from."""
    frames: dict[str, Frame] = Field(default_factory=dict, max_length=limits.FRAMES_MAX)
    """Its frames, by name."""
    animations: dict[str, Animation] = Field(default_factory=dict, max_length=limits.FRAMES_MAX)
    """Animations to add to the file's. One with the name of a frame plays wherever that frame is a
    tile.
    """

    @model_validator(mode="after")
    def _is_whole(self, info: ValidationInfo) -> Self:
        if {self.file, self.image, self.normal_map, self.grid} != {None} or not self.frames:
            raise ValueError("an atlas is a file, or an image and a grid, or pages and frames")
        for name, animation in self.animations.items():
            for shown in animation.frames:
                if shown not in self.frames:
                    raise ValueError(f'animation "{name}": {unknown("frame", shown, self.frames)}')
        if info.context is not None:
            sizes = [info.context.files.image_size(page.image) for page in self.pages]
            for name, frame in self.frames.items():
                _check_on_page(name, frame, sizes)
        return self


def _check_on_page(name: str, frame: Frame, sizes: list[tuple[int, int]]) -> None:
    if frame.page >= len(sizes):
        raise ValueError(f'the frame "{name}" is on page {frame.page}, of {len(sizes)} from 0')
    x, y, width, height = frame.rect
    right, bottom = (x + height, y + width) if frame.rotated else (x + width, y + height)
    page_width, page_height = sizes[frame.page]
    if right > page_width or bottom > page_height:
        raise ValueError(
            f'the frame "{name}" reaches to {right}, {bottom}, '
            f"outside its {page_width}x{page_height} image"
        )
