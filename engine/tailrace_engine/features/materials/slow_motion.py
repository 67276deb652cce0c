"""Smooth pictures of fields in slow motion, where graphs run only once in several ticks."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from tailrace_engine.core.clock import Clock
from tailrace_runtime.arrays import Array, Arrays
from tailrace_runtime.sections.fields import ValuesSection, WaterSection
from tailrace_runtime.snapshot import Section

_PICTURES: dict[type[Section], tuple[str, ...]] = {
    ValuesSection: ("values",),
    WaterSection: ("matter", "tints"),
}


class FieldBlends:
    """Keeps the drawn fields from before the graphs last ran, and shows the way from there."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self.earlier: Arrays = {}
        self._shown: dict[tuple[type, str], tuple[object, Section]] = {}

    def remember(self, sections: Iterable[tuple[str, Section]]) -> None:
        self.earlier = {
            f"{name}/{column}": getattr(section, column)
            for name, section in sections
            for column in _PICTURES[type(section)]
        }

    def blended(self, name: str, section: Section) -> Section:
        """A field's section as of now, which is short of the time that the graphs have come to."""
        share, key = self._clock.fraction, (type(section), name)
        if not (self.earlier and share):
            return section
        if key not in self._shown or self._shown[key][0] != (section, share):
            pictures: dict[str, Any] = {
                column: _mixed(
                    self.earlier.get(f"{name}/{column}"), getattr(section, column), share
                )
                for column in _PICTURES[type(section)]
            }
            old = self._shown[key][1] if key in self._shown else None
            arrays: dict[str, Any] = section.arrays() | pictures
            made = type(section)(**arrays).unless_like(old)
            self._shown[key] = (section, share), made
        return self._shown[key][1]


def _mixed(first: Array | None, last: Array, share: float) -> Array:
    if first is None or (first.shape, first.dtype) != (last.shape, last.dtype):
        return last
    mixed = first.astype(np.float32) * (1 - share) + last.astype(np.float32) * share
    rounded: Array = (mixed + 0.5 if last.dtype == np.uint8 else mixed).astype(last.dtype)
    return rounded
