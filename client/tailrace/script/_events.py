"""What players do, as scripts see it."""

from dataclasses import dataclass
from typing import Literal

from tailrace_scene.view import Point


@dataclass(frozen=True)
class PointerEvent:
    """A mouse, pen or finger. `position` is in the world."""

    player: int
    action: Literal["down", "move", "up", "cancel"]
    position: Point
    pointer: int = 0
    button: int = 0
    kind: Literal["pointer"] = "pointer"


@dataclass(frozen=True)
class KeyEvent:
    """A key went down or came up. `code` is the web's KeyboardEvent.code. Keys do not repeat."""

    player: int
    code: str
    down: bool
    kind: Literal["key"] = "key"


InputEvent = PointerEvent | KeyEvent
