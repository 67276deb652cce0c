"""A camera at one tick, and where it puts the world on a screen."""

import math
from dataclasses import dataclass
from typing import Literal

from tailrace_scene.view import Affine, Point, ScreenRect, Viewport

Fit = Literal["height", "contain", "cover"]
Turn = Literal["none", "portrait"]
Bounds = tuple[float, float, float, float]


@dataclass(frozen=True)
class Lens:
    position: Point
    height: float
    aspect: float
    fit: Fit
    turn: Turn
    bounds: Bounds | None = None
    """A world rectangle that the view stays inside, as far as it fits."""
    rotation_deg: float = 0
    zoom: float = 1
    focus: float = 1


def fit_camera(lens: Lens, viewport: Viewport, game_area: ScreenRect) -> Affine:
    """From the world to CSS pixels."""
    area = game_area if lens.fit == "contain" else (0, 0, viewport.width, viewport.height)
    return fit_lens(lens, area, turned=lens.turn == "portrait" and viewport.height > viewport.width)


def fit_lens(lens: Lens, area: ScreenRect, *, turned: bool) -> Affine:
    x, y, width, height = area
    room_along_x, room_along_y = (height, width) if turned else (width, height)
    scale_by_x = room_along_x / (lens.height * lens.aspect)
    scale_by_y = room_along_y / lens.height
    scale = (
        lens.zoom
        * {
            "height": scale_by_y,
            "contain": min(scale_by_x, scale_by_y),
            "cover": max(scale_by_x, scale_by_y),
        }[lens.fit]
    )

    # Upright, +X is right and +Y is up the screen. Turned, +X is down and +Y is right.
    linear = Affine(0, scale, scale, 0, 0, 0) if turned else Affine(scale, 0, 0, -scale, 0, 0)
    cos, sin = math.cos(math.radians(lens.rotation_deg)), math.sin(math.radians(lens.rotation_deg))
    linear @= Affine(cos, -sin, sin, cos, 0, 0)
    look_x, look_y = lens.position
    if lens.bounds is not None:
        x0, y0, x1, y1 = lens.bounds
        _, _, span_x, span_y = linear.inverse().bounds(width, height)
        look_x = kept_inside(look_x, span_x / 2, x0, x1)
        look_y = kept_inside(look_y, span_y / 2, y0, y1)
    shift_x, shift_y = linear(look_x, look_y)
    return linear._replace(e=x + width / 2 - shift_x, f=y + height / 2 - shift_y)


def kept_inside(centre: float, half_span: float, low: float, high: float) -> float:
    if high - low < 2 * half_span:
        return (low + high) / 2
    return min(max(centre, low + half_span), high - half_span)
