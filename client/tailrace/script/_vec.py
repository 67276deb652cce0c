"""A point or a direction, with arithmetic."""

import math
from collections.abc import Iterable
from numbers import Real
from typing import Any, Self, cast

from pydantic import GetCoreSchemaHandler
from pydantic_core import CoreSchema, core_schema

from tailrace_scene.core.view import Point


class Vec(tuple[float, float]):
    """`Vec(x, y)` or `Vec(pair)` is a tuple that does arithmetic. Positions and paths use it.

    `+` and `-` take another pair, `*` and `/` a number, and `-vec` reverses it. It unpacks, hashes,
    compares and prints as the plain tuple does, and any pair will do where one is wanted.
    """

    __slots__ = ()

    def __new__(cls, x: float | Iterable[float] = 0, y: float | None = None) -> Self:
        # As `tuple` does, it takes an iterable, which `dataclasses.asdict` counts on.
        if y is None:
            x, y = x if isinstance(x, Iterable) else (x, 0)
        return tuple.__new__(cls, (float(cast(float, x)), float(y)))

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self)

    @property
    def x(self) -> float:
        """Its first number."""
        return self[0]

    @property
    def y(self) -> float:
        """Its second number."""
        return self[1]

    @property
    def length(self) -> float:
        """Its distance from (0, 0)."""
        return math.hypot(*self)

    @property
    def angle_deg(self) -> float:
        """Its direction, counter-clockwise from +X, from -180 to 180."""
        return math.degrees(math.atan2(self[1], self[0]))

    def normalized(self) -> "Vec":
        """Return it with a length of 1. (0, 0) stays as it is."""
        return self / length if (length := self.length) else self

    def limited(self, length: float) -> "Vec":
        """Return it shortened to `length`, if it is longer."""
        if length < 0:
            raise ValueError(f"length must be at least 0, not {length}")
        return self.normalized() * length if self.length > length else self

    def rotated(self, degrees: float) -> "Vec":
        """Return it turned counter-clockwise. Quarter turns are exact."""
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        if degrees % 90 == 0:
            cos, sin = round(cos), round(sin)
        return Vec(self[0] * cos - self[1] * sin, self[0] * sin + self[1] * cos)

    def dot(self, other: Point) -> float:
        """Return the dot product."""
        x, y = other
        return self[0] * x + self[1] * y

    def cross(self, other: Point) -> float:
        """Return the cross product, which is positive if `other` points to its left."""
        x, y = other
        return self[0] * y - self[1] * x

    def distance_to(self, other: Point) -> float:
        """Return the distance to another point."""
        return math.dist(self, other)

    def lerp(self, other: Point, share: float) -> "Vec":
        """Return the point that is a share of the way to `other`: itself at 0, and that at 1."""
        x, y = other
        return Vec(self[0] * (1 - share) + x * share, self[1] * (1 - share) + y * share)

    def __add__(self, other: Point) -> "Vec":  # type: ignore[override]
        if _is_pair(other):
            return Vec(self[0] + other[0], self[1] + other[1])
        # A tuple of anything else is joined on, as in `position + (radius,)`.
        joined: Any = (*self, *other) if isinstance(other, tuple) else NotImplemented
        return joined  # type: ignore[no-any-return]

    def __radd__(self, other: Point | int) -> "Vec":
        if isinstance(other, int):
            return self if other == 0 else NotImplemented  # `sum` starts from 0
        # Not a list, since `numbers += position` must still extend it.
        return self + other if isinstance(other, tuple) and _is_pair(other) else NotImplemented

    def __sub__(self, other: Point) -> "Vec":
        return Vec(self[0] - other[0], self[1] - other[1]) if _is_pair(other) else NotImplemented

    def __rsub__(self, other: Point) -> "Vec":
        return Vec(other[0] - self[0], other[1] - self[1]) if _is_pair(other) else NotImplemented

    def __mul__(self, factor: float) -> "Vec":  # type: ignore[override]
        return Vec(self[0] * factor, self[1] * factor) if _is_number(factor) else NotImplemented

    def __rmul__(self, factor: float) -> "Vec":  # type: ignore[override]
        return self.__mul__(factor)

    def __truediv__(self, factor: float) -> "Vec":
        return Vec(self[0] / factor, self[1] / factor) if _is_number(factor) else NotImplemented

    def __neg__(self) -> "Vec":
        return Vec(0 - self[0], 0 - self[1])

    @classmethod
    def __get_pydantic_core_schema__(
        cls, source: object, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        pair = handler.generate_schema(Point)
        return core_schema.no_info_after_validator_function(lambda given: cls(*given), pair)


def _is_number(value: object) -> bool:
    return isinstance(value, float | int | Real)  # the last alone would do, but is slow


def _is_pair(value: object) -> bool:
    return isinstance(value, tuple | list) and len(value) == 2 and all(map(_is_number, value))
