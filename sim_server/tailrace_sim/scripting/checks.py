"""Values from scripts, checked where they are given so that the traceback shows the culprit."""

from collections.abc import Iterable

from tailrace_scene import limits
from tailrace_scene.view import Point


def check_number(name: str, value: float) -> float:
    if not abs(value) <= limits.NUMBER_MAX:
        raise ValueError(f"{name} must be finite and within ±{limits.NUMBER_MAX:g}, not {value}")
    return float(value)


def check_size(name: str, value: float) -> float:
    if not check_number(name, value) >= limits.SIZE_MIN:
        raise ValueError(f"{name} must be above 0, not {value}")
    return float(value)


def check_point(name: str, point: Iterable[float]) -> Point:
    x, y = point
    return check_number(name, x), check_number(name, y)
