"""A viewer's screen, and where things are on it."""

import math
import re
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal, NamedTuple

from tailrace_scene.core import limits
from tailrace_scene.core.normal_names import normal

Point = tuple[float, float]
ScreenRect = tuple[float, float, float, float]
"""(x, y, width, height) in CSS pixels."""
HudMode = Literal["drawn", "client", "none"]

GAMEPAD_STICKS = ("gamepad.left", "gamepad.right")


@dataclass(frozen=True)
class Viewport:
    """The size and shape of one viewer's screen."""

    width: float
    """The view's width, in CSS pixels."""
    height: float
    """The view's height, in CSS pixels."""
    pixel_ratio: float = 1.0
    """A frame's pixels for each CSS pixel, as the web's `devicePixelRatio`."""
    safe_area: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 0.0)
    """The (top, right, bottom, left) margins that a notch or the like may cover."""
    _: KW_ONLY
    touch: bool = False
    """Whether the viewer plays by touch, so that `touch_only` screens show."""
    controller: bool = False
    """Whether the screen is only a controller, which has its own UI and no video."""
    shared: bool = False
    """Whether the player sits at a shared screen, and so sees what a spectator does."""
    elements: Mapping[str, ScreenRect] = field(default_factory=dict, hash=False)
    """The rectangles of the client's own UI elements, by name."""

    def __post_init__(self) -> None:
        if self.elements:
            elements = {normal(name): rect for name, rect in self.elements.items()}
            object.__setattr__(self, "elements", elements)

    @property
    def frame_size(self) -> tuple[int, int]:
        """Width and height of this view's frames, in pixels."""
        return (
            math.floor(self.width * self.pixel_ratio + 0.5),
            math.floor(self.height * self.pixel_ratio + 0.5),
        )

    @property
    def safe_rect(self) -> ScreenRect:
        """The (x, y, width, height) of the view minus its safe area."""
        top, right, bottom, left = self.safe_area
        return left, top, self.width - left - right, self.height - top - bottom


@dataclass(frozen=True)
class ViewSpec:
    """Whose view a picture shows, and on what screen. Two that are equal see the same."""

    viewport: Viewport
    player: int = 0
    """Whose camera and screens it shows. 0 has the shared ones, as spectators and previews do."""
    hud: HudMode = "drawn"
    screen_pixel_ratio: float | None = None
    """The screen's own pixel ratio, where the viewport's has been lowered to save work."""


def check_viewport(viewport: Viewport) -> None:
    """Raise ValueError, with the cause, unless frames can be drawn for the viewport."""
    for name, value, least, most in (
        ("width", viewport.width, limits.SIZE_MIN, limits.NUMBER_MAX),
        ("height", viewport.height, limits.SIZE_MIN, limits.NUMBER_MAX),
        ("pixel ratio", viewport.pixel_ratio, 0, limits.PIXEL_RATIO_MAX),
    ):
        if not least < value <= most:
            raise ValueError(
                f"the viewport's {name} must be above 0 and at most {most:g}, not {value:g}"
            )
    width_px, height_px = viewport.frame_size
    if min(width_px, height_px) < 1:
        raise ValueError(f"a frame of {width_px}x{height_px} has no pixels")
    if (
        max(width_px, height_px) > limits.FRAME_SIDE_MAX_PX
        or width_px * height_px > limits.FRAME_PIXELS_MAX
    ):
        raise ValueError(
            f"a frame of {width_px}x{height_px} is over the limit of "
            f"{limits.FRAME_SIDE_MAX_PX} pixels a side and {limits.FRAME_PIXELS_MAX:,} in all"
        )
    if not all(inset >= 0 for inset in viewport.safe_area):
        raise ValueError(f"the safe area must be four numbers of 0 or more: {viewport.safe_area}")
    top, right, bottom, left = viewport.safe_area
    if left + right >= viewport.width or top + bottom >= viewport.height:
        raise ValueError(f"the safe area {viewport.safe_area} leaves nothing of the view")
    if len(viewport.elements) > limits.CLIENT_ELEMENTS_MAX:
        raise ValueError(f"a viewport has at most {limits.CLIENT_ELEMENTS_MAX} elements")
    for name, rect in viewport.elements.items():
        if not 0 < len(name) <= limits.NAME_LENGTH_MAX:
            raise ValueError(f"an element's name has 1 to {limits.NAME_LENGTH_MAX} characters")
        if not all(abs(number) <= limits.NUMBER_MAX for number in rect) or min(rect[2:]) < 0:
            raise ValueError(f'the element "{name}" needs (x, y, width, height), not {rect}')


def parse_viewport(
    size: str, pixel_ratio: str | float, safe_area: str, *, touch: bool = False
) -> Viewport:
    """Parses text such as "390x700" and "47,0,34,0". Raises ValueError, with the cause."""

    def numbers(text: str, between: str, count: int, advice: str) -> list[float]:
        try:
            found = list(map(float, re.split(between, text)))
        except ValueError:
            found = []
        if len(found) != count:
            raise ValueError(f'{advice}, not "{text[:40]}"')
        return found

    width, height = numbers(
        size, "[xX\N{MULTIPLICATION SIGN}]", 2, "size takes a width and a height, such as 390x700"
    )
    (ratio,) = numbers(str(pixel_ratio), ",", 1, "the pixel ratio is a number")
    top, right, bottom, left = numbers(
        safe_area, ",", 4, "a safe area takes four numbers, such as 47,0,34,0"
    )
    viewport = Viewport(width, height, ratio, (top, right, bottom, left), touch=touch)
    check_viewport(viewport)
    return viewport


class Affine(NamedTuple):
    """The map (x, y) -> (a x + c y + e, b x + d y + f), as in CSS's `matrix()`."""

    a: float
    b: float
    c: float
    d: float
    e: float
    f: float

    def __call__(self, x: float, y: float) -> Point:
        a, b, c, d, e, f = self
        return a * x + c * y + e, b * x + d * y + f

    def __matmul__(self, first: "Affine") -> "Affine":
        """This map after another."""
        a, b, c, d, _, _ = self
        return Affine(
            a * first.a + c * first.b,
            b * first.a + d * first.b,
            a * first.c + c * first.d,
            b * first.c + d * first.d,
            *self(first.e, first.f),
        )

    @property
    def determinant(self) -> float:
        return self.a * self.d - self.b * self.c

    def inverse(self) -> "Affine":
        determinant = self.determinant
        a, b = self.d / determinant, -self.b / determinant
        c, d = -self.c / determinant, self.a / determinant
        return Affine(a, b, c, d, -(a * self.e + c * self.f), -(b * self.e + d * self.f))

    def bounds(self, width: float, height: float) -> ScreenRect:
        """The bounding box of the rectangle from (0, 0) to (width, height), after this map."""
        a, b, c, d, e, f = self
        x, y = (
            e + min(a * width, 0) + min(c * height, 0),
            f + min(b * width, 0) + min(d * height, 0),
        )
        return x, y, abs(a * width) + abs(c * height), abs(b * width) + abs(d * height)


@dataclass(frozen=True)
class ElementLayout:
    """A UI element that shows on one viewer's screen."""

    kind: str
    """Its kind, such as "button" or "text"."""
    rect: ScreenRect
    """The bounding box of the element as it is drawn."""
    text: str
    """The text that it shows."""
    value: float
    """The value of a progress bar or a slider, or how many rows a list has scrolled by."""
    enabled: bool
    """Whether it would take a press."""
    _world_transform: Affine | None = field(repr=False)
    """If it holds entities: from their world units to the screen."""
    rows: tuple[tuple[str, ...], ...] = ()
    """The cells of each row of a list."""


@dataclass(frozen=True)
class Layout:
    """Where things are on one viewer's screen, in CSS pixels from its top-left."""

    viewport: Viewport
    """The viewport that it was laid out for."""
    game_area: ScreenRect
    """The (x, y, width, height) that the camera fits into."""
    _world_transform: Affine = field(repr=False)
    variants: Mapping[str, str]
    """The variant in use for each screen that shows, by the screen's name."""
    elements: Mapping[str, ElementLayout]
    """Each named element that shows, by name. One that follows an entity is "NAME/ID"."""

    def rect(self, element: str) -> ScreenRect | None:
        """The (x, y, width, height) where an element is drawn, or None if it is not."""
        return self.elements[element].rect if element in self.elements else None

    def world_to_screen(self, x: float, y: float, *, element: str | None = None) -> Point:
        """Convert a world point to the screen, through the camera.

        With `element`, it is a point among the entities that this element holds.
        """
        return self._transform(element)(x, y)

    def screen_to_world(self, x: float, y: float, *, element: str | None = None) -> Point:
        """Convert a screen point to the world. It is the inverse of `world_to_screen`."""
        return self._transform(element).inverse()(x, y)

    def _transform(self, element: str | None) -> Affine:
        if element is None:
            return self._world_transform
        holder = self.elements.get(element)
        if holder is None or holder._world_transform is None:
            raise LookupError(f'no element "{element}" shows and holds entities')
        return holder._world_transform
