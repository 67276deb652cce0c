"""The few things that elements are made of. Lengths are in the element's own space."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from tailrace_scene.core.color import Rgba
from tailrace_scene.core.view import ScreenRect
from tailrace_scene.features.text.typesetting.typeset import Typeset

CLEAR: Rgba = (0, 0, 0, 0)
Sides = tuple[float, float, float, float]
"""(top, right, bottom, left)."""


class Box(NamedTuple):
    """A rounded rectangle, with a fill and a border."""

    rect: ScreenRect
    radius: float
    """The corners' radius. It is at most half of the shorter side, as is the border's width."""
    fill: Rgba
    border_width: float = 0
    """Inside the box, and over its fill."""
    border_color: Rgba = CLEAR
    role: Literal["still", "level", "knob"] = "still"
    """A slider's level ends under its knob. A client moves both as soon as they are dragged."""


class Picture(NamedTuple):
    """Part of an image, which may be 9-sliced."""

    file_id: str
    rect: ScreenRect
    radius: float
    source: ScreenRect
    """The part of the image that fills `rect`, in its pixels."""
    slices: Sides
    """The pixels at each edge of the source that do not stretch with its middle."""
    edges: Sides
    """How wide those are drawn."""
    nearest: bool


class Words(NamedTuple):
    """Typeset text in one colour."""

    typeset: Typeset
    color: Rgba

    @property
    def rect(self) -> ScreenRect:
        x0, y0, x1, y1 = self.typeset.bounds
        return x0, y0, x1 - x0, y1 - y0


class Modules(NamedTuple):
    """A square grid of cells with hard edges, as in a QR code."""

    rect: ScreenRect
    rows: tuple[str, ...]
    """From the top. A 1 is a cell in the colour, and a 0 is a clear one."""
    color: Rgba


class Clipped(NamedTuple):
    """The rows of a list that are in view, of which only what lies in the rectangle shows."""

    rect: ScreenRect
    rows: tuple[tuple[float, "Paint"], ...]
    """Each has its origin this far below the rectangle's top-left."""


class Held(NamedTuple):
    """Stands where the element's entities are drawn, among its other parts."""

    rect: ScreenRect


Part = Box | Picture | Words | Modules | Clipped | Held


@dataclass(frozen=True, eq=False)
class Paint:
    """An element's parts. While its look stays the same so does this object, wherever it moves."""

    parts: tuple[Part, ...]
    """From back to front."""
    opacity: float
    """It multiplies that of each part."""
    radius: float
    """The radius of the element's corners."""
    size_bytes: int
