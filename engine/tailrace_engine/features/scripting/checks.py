"""Values from scripts, checked where they are given so that the traceback shows the culprit."""

import json
import math
from collections.abc import Iterable, Mapping, Set
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tailrace_runtime.arrays import Array
from tailrace_scene.core import limits
from tailrace_scene.core.color import rgba
from tailrace_scene.core.normal_names import normal
from tailrace_scene.core.view import Point


def shown(value: object) -> str:
    """A value as an error message shows it."""
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def check_number(name: str, value: float) -> float:
    try:
        if abs(value) <= limits.NUMBER_MAX:
            return float(value)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be a number, not {shown(value)}") from None
    raise ValueError(f"{name} must be finite and within ±{limits.NUMBER_MAX:g}, not {value}")


def check_size(name: str, value: float) -> float:
    if not check_number(name, value) >= limits.SIZE_MIN:
        raise ValueError(f"{name} must be above 0, not {value}")
    return float(value)


def check_not_negative(name: str, value: float) -> float:
    if check_number(name, value) < 0:
        raise ValueError(f"{name} must be at least 0, not {value}")
    return float(value)


def check_share(name: str, value: float) -> float:
    if not 0 <= check_number(name, value) <= 1:
        raise ValueError(f"{name} must be from 0 to 1, not {value}")
    return float(value)


def check_point(name: str, point: Iterable[float]) -> Point:
    try:
        # A set has no order, and a mapping would give its keys.
        x, y = point if isinstance(point, tuple) or not isinstance(point, Set | Mapping) else ()
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be two numbers, (x, y), not {shown(point)}") from None
    return check_number(name, x), check_number(name, y)


def check_pose(position: Point, rotation_deg: float) -> Array:
    """Checks a pose, and returns it as a matrix."""
    angle = math.radians(check_number("rotation_deg", rotation_deg))
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([cos, sin, -sin, cos, *check_point("position", position)])


def check_array(name: str, values: ArrayLike) -> Array:
    """Checks an array of real numbers, in any shape."""
    try:
        array = np.asarray(values)
        if array.dtype.kind in "biuf":
            return array
        if array.dtype == object and all(map(_is_real, array.flat)):
            return array.astype(np.float64)
    except (ValueError, OverflowError):  # its rows differ in length, or a number is vast
        pass
    raise ValueError(f"{name} must be numbers, or equal rows of them, not {shown(values)}")


def check_points(name: str, points: ArrayLike) -> Array:
    """Checks one point, or an (n, 2) array of them."""
    array = check_array(name, points).astype(np.float64, copy=False)
    if not array.size:
        return array.reshape(0, 2)
    if array.shape[-1:] != (2,) or array.ndim > 2:
        raise ValueError(f"{name} must have the shape (n, 2), not {array.shape}")
    check_number(name, float(np.abs(array).max()))
    return array


def check_ticks(ticks: int) -> int:
    if not (_is_real(ticks) and 1 <= ticks < 2**53 and ticks == int(ticks)):
        raise ValueError(f"a number of ticks is whole and at least 1, not {shown(ticks)}")
    return int(ticks)


def check_player(player: int, seats: int) -> int:
    if not isinstance(player, Integral):
        raise ValueError(f"player is a seat's number, such as player.number, not {shown(player)}")
    if not 1 <= int(player) <= seats:
        raise ValueError(f"there is no player {player}")
    return int(player)


def check_str(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise ValueError(f"{name} must be text, not {shown(value)}")
    return value


def check_name(what: str, value: object) -> str:
    """Checks a name, and returns it in the Unicode form that the scene's names have."""
    return normal(check_str(what, value))


def check_color(name: str, color: Any) -> str:
    """A CSS colour, or 3 or 4 numbers from 0 to 1, as a CSS colour."""
    if isinstance(color, str):
        rgba(color)
        return color
    if not is_channels(color):
        raise ValueError(
            f'{name} must be a CSS colour, such as "#ff8800", or (red, green, blue) and perhaps '
            f"alpha, not {shown(color)}"
        )
    # No guess is made at 0 to 255, since (0, 0, 1) would then be both blue and nearly black.
    if not all(0 <= channel <= 1 for channel in color):
        raise ValueError(
            f"{name} takes channels from 0 to 1, not {shown(color)}; divide bytes by 255"
        )
    return "#" + bytes(int(channel * 255 + 0.5) for channel in color).hex()


def is_channels(value: object) -> bool:
    items = value.tolist() if isinstance(value, np.ndarray) else value
    if not isinstance(items, tuple | list):
        return False
    return len(items) in (3, 4) and all(map(_is_real, items))


def check_any_given(call: str, **arguments: object) -> None:
    if all(value is None for value in arguments.values()):
        raise ValueError(f"{call} needs something to change: one of {', '.join(arguments)}")


def check_json(name: str, value: object) -> str:
    try:
        return json.dumps(value, allow_nan=False, default=_listed)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be plain data: {error}") from None


def _is_real(value: object) -> bool:
    return isinstance(value, Real)


def _listed(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"JSON has no {type(value).__name__.removesuffix('Handle')}")
