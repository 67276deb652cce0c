"""A viewer's screen, and where the world lands on it."""

import math
from dataclasses import dataclass
from typing import Literal

from tailrace_scene import limits

Point = tuple[float, float]
Fit = Literal["height", "contain", "cover"]
Turn = Literal["none", "portrait"]


@dataclass(frozen=True)
class Viewport:
    """A view's size in CSS pixels. `safe_area` is (top, right, bottom, left)."""

    width: float
    height: float
    pixel_ratio: float = 1.0
    safe_area: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 0.0)

    @property
    def frame_size(self) -> tuple[int, int]:
        """Width and height of this view's frames, in pixels."""
        return (
            math.floor(self.width * self.pixel_ratio + 0.5),
            math.floor(self.height * self.pixel_ratio + 0.5),
        )


def check_viewport(viewport: Viewport) -> None:
    """Raise ValueError, with the cause, unless frames can be drawn for the viewport."""
    for name, value, most in (
        ("width", viewport.width, limits.NUMBER_MAX),
        ("height", viewport.height, limits.NUMBER_MAX),
        ("pixel ratio", viewport.pixel_ratio, limits.PIXEL_RATIO_MAX),
    ):
        if not 0 < value <= most:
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


@dataclass(frozen=True)
class Lens:
    """A camera at one tick."""

    position: Point
    height: float
    aspect: float
    fit: Fit
    turn: Turn
    bounds: tuple[float, float, float, float] | None = None
    """A world rectangle that the view stays inside, as far as it fits."""


@dataclass(frozen=True)
class Affine:
    """The map (x, y) -> (a x + c y + e, b x + d y + f), as in CSS's `matrix()`."""

    a: float
    b: float
    c: float
    d: float
    e: float
    f: float

    def __call__(self, x: float, y: float) -> Point:
        return self.a * x + self.c * y + self.e, self.b * x + self.d * y + self.f

    def inverse(self) -> "Affine":
        determinant = self.a * self.d - self.b * self.c
        a, b = self.d / determinant, -self.b / determinant
        c, d = -self.c / determinant, self.a / determinant
        return Affine(a, b, c, d, -(a * self.e + c * self.f), -(b * self.e + d * self.f))


@dataclass(frozen=True)
class Layout:
    """Where things are on one viewer's screen, in CSS pixels from its top-left."""

    viewport: Viewport
    game_area: tuple[float, float, float, float]
    """The (x, y, width, height) that the camera fits into."""
    world_transform: Affine

    def world_to_screen(self, x: float, y: float) -> Point:
        return self.world_transform(x, y)

    def screen_to_world(self, x: float, y: float) -> Point:
        return self.world_transform.inverse()(x, y)


def solve_layout(lens: Lens, viewport: Viewport) -> Layout:
    """Fit a camera to a viewport."""
    top, right, bottom, left = viewport.safe_area
    game_area = (left, top, viewport.width - left - right, viewport.height - top - bottom)
    whole_view = (0.0, 0.0, viewport.width, viewport.height)
    x, y, width, height = game_area if lens.fit == "contain" else whole_view

    turned = lens.turn == "portrait" and viewport.height > viewport.width
    room_along_x, room_along_y = (height, width) if turned else (width, height)
    scale_by_x = room_along_x / (lens.height * lens.aspect)
    scale_by_y = room_along_y / lens.height
    scale = {
        "height": scale_by_y,
        "contain": min(scale_by_x, scale_by_y),
        "cover": max(scale_by_x, scale_by_y),
    }[lens.fit]

    # Upright, +X is right and +Y is up the screen. Turned, +X is down and +Y is right.
    a, b, c, d = (0.0, scale, scale, 0.0) if turned else (scale, 0.0, 0.0, -scale)
    look_x, look_y = lens.position
    if lens.bounds is not None:
        x0, y0, x1, y1 = lens.bounds
        look_x = _kept_inside(look_x, room_along_x / scale / 2, x0, x1)
        look_y = _kept_inside(look_y, room_along_y / scale / 2, y0, y1)
    e = x + width / 2 - (a * look_x + c * look_y)
    f = y + height / 2 - (b * look_x + d * look_y)
    return Layout(viewport, game_area, Affine(a, b, c, d, e, f))


def _kept_inside(centre: float, half_span: float, low: float, high: float) -> float:
    if high - low < 2 * half_span:
        return (low + high) / 2
    return min(max(centre, low + half_span), high - half_span)
