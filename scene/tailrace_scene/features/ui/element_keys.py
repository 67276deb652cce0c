"""The keys of an element that are mappings themselves."""

from typing import Literal

from tailrace_scene.core.values import Color, Name, NonNegative, Part, Rect, Vector
from tailrace_scene.features.camera.lens import Turn
from tailrace_scene.features.ui.lengths import Length

Along = Literal["start", "center", "end"]


class Stack(Part):
    """Lays the children out in a line. Hidden ones take no room, and those of size fill share the
    rest.
    """

    direction: Literal["row", "column"]
    """Whether the children go across or down."""
    gap: NonNegative = 0
    """The space between children."""
    justify: Literal["start", "center", "end", "spread"] = "start"
    """Where the children go along the stack."""
    align: Along = "center"
    """Where the children go across the stack."""


class Holds(Part):
    """An entity tree that is drawn in this element, clipped to it, and not where the camera is."""

    entity: str
    """The tree's root, by name or path."""
    rect: Rect
    """The part of the tree that is fitted to the element, as [x0, y0, x1, y1] in the entity's own
    space.
    """
    fit: Literal["contain", "cover"] = "contain"
    """contain shows all of the rect, and cover crops it to fill the element."""
    turn: Turn = "none"
    """portrait turns it a quarter clockwise in an element that is taller than wide."""


class Follows(Part):
    """Puts a copy of this element on each of some entities. Its anchor goes on the entity."""

    entity: Name | None = None
    """Each entity of this name has one."""
    prefab: Name | None = None
    """Each instance of this prefab has one."""
    offset: Vector = (0, 0)
    """From the entity's position, in world units. It does not turn with the entity."""


class Column(Part):
    """One column of a list."""

    width: Length = "fill"
    """A number, a share of the row such as 20%, or fill to share what is left."""
    align: Literal["left", "center", "right"] | None = None
    """How its cells are aligned. By default as the list says."""
    color: Color | None = None
    """The colour of its text. By default the list's."""
