"""What scripts and players have changed on a scene's screens."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from tailrace_scene.core.view import Point
from tailrace_scene.features.ui.texts import Cells


class Change(NamedTuple):
    """A change to the elements of one name. None leaves each variant's own value."""

    visible: bool | None = None
    enabled: bool | None = None
    text: str | None = None
    value: float | None = None
    color: str | None = None
    background: str | None = None
    opacity: float | None = None
    held: str | None = None
    offset: Point | None = None
    rotation_deg: float | None = None
    scale: Point | None = None
    """These three apply on top of the variant's own, since variants differ in them."""
    image: str | None = None
    """A key of the element's `images`, or empty for its `image`."""
    rows: tuple[Cells, ...] | None = None
    revision: int | None = None
    """Rises when a script sets a field's text, which then replaces what a browser has in it."""

    def over(self, under: "Change") -> "Change":
        return Change(*(old if new is None else new for new, old in zip(self, under, strict=True)))  # type: ignore[arg-type]

    def without(self, other: "Change") -> "Change":
        return Change(*(own if new is None else None for own, new in zip(self, other, strict=True)))  # type: ignore[arg-type]


UNCHANGED = Change()


def on_entity(element: str, entity_id: int) -> str:
    """The name of one entity's copy of an element that follows. No other name has a slash."""
    return f"{element}/{entity_id}"


def entity_of(name: str) -> int:
    """The ID in such a name, or 0 for any other."""
    return int(name.partition("/")[2] or 0)


@dataclass(frozen=True, eq=False)
class Changes:
    """All changes to the screens.

    It is immutable, so a layout is valid while this is the same object.
    """

    elements: Mapping[str, Change] = field(default_factory=dict)
    screens: Mapping[str, bool] = field(default_factory=dict)
    """Whether each screen is visible, by name."""
    sticks: Mapping[str, Point] = field(default_factory=dict)
    """The tilt of each on-screen stick that is held."""

    def over(self, under: "Changes") -> "Changes":
        own = {
            name: change.over(under.elements.get(name, UNCHANGED))
            for name, change in self.elements.items()
        }
        return Changes({**under.elements, **own}, {**under.screens, **self.screens}, self.sticks)
