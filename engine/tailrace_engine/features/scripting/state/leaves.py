"""How to encode the values that hold no others, and that JSON has no type for."""

import base64
import datetime
import decimal
import fractions
import pathlib
import uuid
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from typing import Any, NamedTuple

from tailrace.script import Vec


class Leaf(NamedTuple):
    """The tag, the writer and the reader for one such type."""

    tag: str
    write: Callable[[Any], list[Any]]
    read: Callable[..., object]
    """Takes the items that `write` gave."""


def _as_text(tag: str, read: Callable[[str], object]) -> Leaf:
    return Leaf(tag, lambda value: [str(value)], lambda text: read(str(text)))


LEAVES: dict[type, Leaf] = {
    # For those with too many digits for Python to write in decimal.
    int: Leaf("int", lambda value: [hex(value)], lambda text: int(text, 16)),
    Vec: Leaf("vec", list, Vec),
    complex: Leaf("complex", lambda value: [value.real, value.imag], complex),
    bytes: Leaf("bytes", lambda value: [base64.b64encode(value).decode()], base64.b64decode),
    range: Leaf("range", lambda value: [value.start, value.stop, value.step], range),
    fractions.Fraction: Leaf(
        "fraction",
        lambda value: [hex(value.numerator), hex(value.denominator)],
        lambda above, below: fractions.Fraction(int(above, 16), int(below, 16)),
    ),
    datetime.timedelta: Leaf(
        "timedelta",
        lambda value: [value.days, value.seconds, value.microseconds],
        datetime.timedelta,
    ),
    datetime.datetime: _as_text("datetime", datetime.datetime.fromisoformat),
    datetime.date: _as_text("date", datetime.date.fromisoformat),
    datetime.time: _as_text("time", datetime.time.fromisoformat),
    decimal.Decimal: _as_text("decimal", decimal.Decimal),
    uuid.UUID: _as_text("uuid", uuid.UUID),
    type(pathlib.Path()): _as_text("path", pathlib.Path),
}

PLAIN = frozenset({type(None), bool, int, float, str})
"""The types that JSON has itself."""

FACTORIES: dict[str, type] = {
    kind.__name__: kind
    for kind in (
        bool, int, float, complex, str, bytes, bytearray, tuple, list, set, frozenset, dict,
        Counter, OrderedDict, defaultdict, deque, Vec,
    )
}  # fmt: skip
"""The types that a defaultdict may make its values with."""
