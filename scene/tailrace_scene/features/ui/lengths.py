"""How a screen writes a length, and the four sides of a box."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, WithJsonSchema

from tailrace_scene.core import limits
from tailrace_scene.core.values import is_number

_PERCENT = re.compile(r"[0-9]{1,4}(\.[0-9]{1,8})?%")


def _length(value: object) -> float | str:
    if isinstance(value, str) and (value == "fill" or _PERCENT.fullmatch(value)):
        return value
    if is_number(value) and 0 <= value <= limits.NUMBER_MAX:
        return float(value)
    raise ValueError(
        f"must be a number of 0 or more, a share such as 50%, or fill; not {value!r:.40}"
    )


def pixels_and_share(length: float | str) -> tuple[float, float]:
    """A length as so many pixels plus a share of its room. fill is all of the room."""
    if not isinstance(length, str):
        return length, 0.0
    return 0.0, 1.0 if length == "fill" else float(length[:-1]) / 100


def _sides(value: Any) -> tuple[float, ...]:
    sides = list(value) if isinstance(value, list | tuple) else [value]
    if len(sides) not in (1, 2, 4) or not all(
        is_number(side) and 0 <= side <= limits.NUMBER_MAX for side in sides
    ):
        raise ValueError(
            "must be a number of 0 or more, [vertical, horizontal] or [top, right, bottom, left]"
        )
    return tuple(map(float, sides * (4 // len(sides))))


_NUMBER = {"type": "number", "minimum": 0}
Length = Annotated[
    float | str,
    BeforeValidator(_length),
    WithJsonSchema({"anyOf": [_NUMBER, {"type": "string", "pattern": "^(fill|[0-9.]+%)$"}]}),
]
Sides = Annotated[
    tuple[float, float, float, float],
    BeforeValidator(_sides),
    WithJsonSchema({"anyOf": [_NUMBER, {"type": "array", "items": _NUMBER, "maxItems": 4}]}),
]
