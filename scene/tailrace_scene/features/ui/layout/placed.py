"""An element as it stands on one viewer's screen."""

import math
from typing import NamedTuple

from tailrace_scene.core.color import rgba
from tailrace_scene.core.view import Affine, Point, ScreenRect
from tailrace_scene.features.ui.elements import Element, Gauge, List, Qr, Slider, Stick, Worded
from tailrace_scene.features.ui.layout.changes import Change
from tailrace_scene.features.ui.texts import Cells


class Placed(NamedTuple):
    """A laid-out element.

    Its own space runs from (0, 0) at its top-left to (width, height), in design pixels.
    """

    spec: Element
    change: Change
    key: str
    """Its place in the scene's screens. It starts with #, as no name can."""
    parent: int
    """An index among the placed elements, or -1."""
    to_screen: Affine
    width: float
    height: float
    opacity: float
    """Its opacity, multiplied by its ancestors'."""
    enabled: bool
    """Neither it nor an ancestor is disabled."""
    is_clients: bool
    """The client has an element of its own here, so only what this one holds is drawn."""

    @property
    def rect(self) -> ScreenRect:
        return self.to_screen.bounds(self.width, self.height)

    @property
    def inner(self) -> ScreenRect:
        """The rectangle inside its padding, in its own space."""
        top, right, bottom, left = self.spec.padding
        return left, top, max(self.width - left - right, 0), max(self.height - top - bottom, 0)

    @property
    def text(self) -> str:
        if self.change.text is not None:
            return self.change.text
        return self.spec.text if isinstance(self.spec, Worded | Qr) else ""

    @property
    def value(self) -> float:
        """A list's is how many rows have scrolled past its top."""
        if isinstance(self.spec, List):
            first = math.inf if self.spec.starts_at == "bottom" else 0
            wanted = first if self.change.value is None else self.change.value
            return min(max(wanted, 0), self.scroll_max)
        if not isinstance(self.spec, Gauge):
            return 0
        return self.spec.allowed(
            self.spec.value if self.change.value is None else self.change.value
        )

    @property
    def rows(self) -> tuple[Cells, ...]:
        if not isinstance(self.spec, List):
            return ()
        return self.spec.rows if self.change.rows is None else self.change.rows

    @property
    def scroll_max(self) -> float:
        """A list's value when its last row is at its bottom."""
        assert isinstance(self.spec, List)
        return max(len(self.rows) - (self.inner[3] + self.spec.row_gap) / self.spec.pitch, 0)

    @property
    def color(self) -> str:
        own = self.spec.color if isinstance(self.spec, Worded | Gauge | Stick | Qr) else "white"
        return self.change.color or own

    @property
    def background(self) -> str:
        return self.change.background or self.spec.background

    @property
    def held(self) -> str | None:
        """The name or path of the entity that it holds."""
        return None if self.spec.holds is None else self.change.held or self.spec.holds.entity

    @property
    def blocks_pointer(self) -> bool:
        spec = self.spec
        if spec.blocks_pointer is not None:
            return spec.blocks_pointer
        return spec.BLOCKS or spec.holds is not None or rgba(self.background)[3] > 0

    def covers(self, x: float, y: float) -> bool:
        """Whether a point of the screen is in its box, round corners or not."""
        own_x, own_y = self.to_screen.inverse()(x, y)
        return 0 <= own_x < self.width and 0 <= own_y < self.height

    def slider_value(self, x: float, y: float) -> float:
        """The value that a point of the screen gives a slider."""
        assert isinstance(self.spec, Slider)
        own_x, _ = self.to_screen.inverse()(x, y)
        radius = Slider.knob_radius(self.width, self.height)
        share = (own_x - radius) / (self.width - 2 * radius) if self.width else 0
        return self.spec.allowed(self.spec.min + share * (self.spec.max - self.spec.min))

    def list_place(self, x: float, y: float) -> Point:
        """For a point of the screen: the row that it is on or -1, and its depth in rows."""
        assert isinstance(self.spec, List)
        (_, own_y), (_, top, _, height) = self.to_screen.inverse()(x, y), self.inner
        depth = (own_y - top) / self.spec.pitch
        row, share = divmod(self.value + depth, 1)
        is_on_row = row < len(self.rows) and share * self.spec.pitch < self.spec.row_height
        return row if is_on_row and 0 <= own_y - top < height else -1, depth

    def stick_tilt(self, x: float, y: float) -> Point:
        """The tilt that a point of the screen gives a stick."""
        own_x, own_y = self.to_screen.inverse()(x, y)
        if not self.width or not self.height:
            return 0, 0
        travel = (1 - Stick.KNOB_SHARE) / 2
        return within_unit_circle(
            (own_x / self.width - 0.5) / travel, (0.5 - own_y / self.height) / travel
        )


def within_unit_circle(x: float, y: float) -> Point:
    length = max(math.hypot(x, y), 1)
    return x / length, y / length
