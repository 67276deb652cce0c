"""The things of one medium in a snapshot."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from tailrace_render.materials.programs import Look
from tailrace_render.stage import Stage
from tailrace_runtime.arrays import Array
from tailrace_runtime.sections import Section
from tailrace_runtime.sections.art import Medium, RowsSection, SpecsSection
from tailrace_runtime.sections.shapes import PACES, PosesSection

T = TypeVar("T")


class Roll(NamedTuple):
    rows: RowsSection
    specs: SpecsSection
    poses: PosesSection
    wanted: Array
    """Which of them the stage casts, and are not wholly transparent."""


def rolls_of(stage: Stage, medium: Medium) -> Iterator[Roll]:
    snapshot, casting = stage.canvas.snapshot, stage.casting
    for name in (f"{pace} {medium}" for pace in PACES):
        if (RowsSection, name) in snapshot.sections:
            rows = snapshot.one(RowsSection, name)
            shows = (rows.colors[:, 3] > 0) | (rows.materials > 0)
            # Grass has colours of its own, and so shows on a shape that is transparent.
            shows |= medium in ("figures", "lights", "grass") or isinstance(casting.looks, Look)
            specs, poses = snapshot.one(SpecsSection, name), snapshot.one(PosesSection, name)
            yield Roll(rows, specs, poses, stage.picks(name, rows) & shows)


def kept_with(section: Section, key: object, make: Callable[[], T]) -> T:
    """One thing that is worked out from a section, for as long as a key is the same."""
    known: tuple[object, T] | None = vars(section).get("derived")
    if known is None or known[0] != key:
        known = vars(section)["derived"] = key, make()
    return known[1]
