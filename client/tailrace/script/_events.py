"""What happens, as scripts hear of it."""

from dataclasses import dataclass
from typing import Literal

from pydantic import JsonValue

from tailrace.script._entity import Entity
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


@dataclass(frozen=True)
class ClientEvent:
    """Whatever a player's client chose to send. Trust it no more than a key press."""

    player: int
    name: str
    data: JsonValue = None
    kind: Literal["event"] = "event"


@dataclass(frozen=True)
class Contact:
    """Two colliders began or ceased to touch. An end repeats its beginning's point and normal."""

    began: bool
    entity: Entity
    """For a script on an entity, this is that entity or one below it."""
    other: Entity
    point: Point
    normal: Point
    """From `entity` toward `other`."""
    impulse: float
    """What it took to stop them. It is 0 for a sensor, and at an end."""


@dataclass(frozen=True)
class Hit:
    """Where a ray met a collider."""

    entity: Entity
    point: Point
    normal: Point
    distance: float
