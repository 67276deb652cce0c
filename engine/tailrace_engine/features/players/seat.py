"""One player's input state."""

from dataclasses import dataclass, field
from typing import Literal

from tailrace.script import KeyEvent, PointerEvent
from tailrace_scene.core import limits
from tailrace_scene.core.view import Point, Viewport


@dataclass(frozen=True)
class PointerCapture:
    """A pointer that went down on an element. It stays that element's until it comes up."""

    element: str
    """The element's name, or failing that its key."""
    role: Literal["nothing", "button", "key", "slider", "stick", "list", "holder"]
    code: str = ""
    """The key code, if the element is an on-screen key."""
    start: tuple[float, float, float] | None = None
    """On a list: the row that it went down on, its depth then, and the list's value then."""
    has_scrolled: bool = False


@dataclass
class Seat:
    """One player's viewport, and the keys, pointers and sticks that they hold.

    It is saved as JSON.
    """

    number: int
    viewport: Viewport
    keys: dict[str, None] = field(default_factory=dict)  # a set that keeps its order
    pointers: dict[int, PointerEvent] = field(default_factory=dict)
    """The last event of each pointer that scripts know to be down."""
    grips: dict[int, PointerCapture] = field(default_factory=dict)
    """The pointers that elements have captured. The name is a key in checkpoints."""
    sticks: dict[str, Point] = field(default_factory=dict)
    stick_keys: dict[str, list[str]] = field(default_factory=dict)
    """The keys that each stick holds down."""

    def track_key(self, event: KeyEvent) -> bool:
        """Records a key event. Returns whether anything changed."""
        if event.down == (event.code in self.keys):
            return False
        if not event.down:
            del self.keys[event.code]
        elif len(self.keys) < limits.KEYS_HELD_MAX:
            self.keys[event.code] = None
        else:
            return False
        return True

    def track_pointer(self, event: PointerEvent) -> bool:
        """Records a pointer event. Returns whether scripts should get it."""
        is_down = event.pointer in self.pointers
        if event.action in ("up", "cancel"):
            self.pointers.pop(event.pointer, None)
        elif is_down or event.action == "down":
            if not is_down and len(self.pointers) >= limits.POINTERS_HELD_MAX:
                return False
            self.pointers[event.pointer] = event
        return True
