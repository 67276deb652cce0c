"""The events that hooks are given, and the result of a raycast."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import JsonValue

from tailrace.script._entity import Entity
from tailrace.script._vec import Vec

_ORIGIN = Vec(0, 0)


@dataclass(frozen=True)
class PointerEvent:
    """A mouse, pen or finger went down, moved or came up. `Script.on_input` gets it."""

    player: int
    """The seat of the player who did it."""
    action: Literal["down", "move", "up", "cancel"]
    """What the pointer did. With "cancel", it ended without a real release."""
    position: Vec
    """The world point that the player saw under the pointer."""
    pointer: int = 0
    """A number that tells one player's fingers apart. It is the key in `player.pointers`."""
    button: int = 0
    """The mouse button, numbered as on the web: 0 is the main one, 1 the middle and 2 the right."""
    screen: Vec = _ORIGIN
    """Where the pointer is, in CSS pixels from the view's top-left."""
    element: str | None = None
    """If the pointer is on a UI element that holds entities, that element's name. `position` is
    then a point among those entities.
    """
    kind: Literal["pointer"] = "pointer"
    """Tells this class of event from the others."""


@dataclass(frozen=True)
class KeyEvent:
    """A key or a gamepad's button went down or came up. `Script.on_input` gets it.

    A key that is held does not repeat.
    """

    player: int
    """The seat of the player who did it."""
    code: str
    """The key, as the web's `KeyboardEvent.code` names it: "ArrowLeft", "KeyA", "Space". A
    gamepad's button is "Gamepad" and then South, East, West, North, L1, R1, L2, R2, Select, Start,
    L3, R3, Up, Down, Left, Right or Home."""
    down: bool
    """True for a press, and False for a release."""
    kind: Literal["key"] = "key"
    """Tells this class of event from the others."""


@dataclass(frozen=True)
class WheelEvent:
    """A player scrolled. `Script.on_input` gets it."""

    player: int
    """The seat of the player who did it."""
    position: Vec
    """The world point that the player saw under the pointer."""
    delta: Vec
    """How far they scrolled, in CSS pixels. +Y is down."""
    screen: Vec = _ORIGIN
    """Where the pointer is, in CSS pixels from the view's top-left."""
    element: str | None = None
    """If the pointer is on a UI element that holds entities, that element's name."""
    kind: Literal["wheel"] = "wheel"
    """Tells this class of event from the others."""


@dataclass(frozen=True)
class PressEvent:
    """A UI button, or a row of a list, was pressed. `Script.on_input` gets it."""

    player: int
    """The seat of the player who did it."""
    element: str
    """The name of the button or the list."""
    row: int | None = field(default=None, kw_only=True)
    """For a list, the index of the row."""
    kind: Literal["press"] = "press"
    """Tells this class of event from the others."""


@dataclass(frozen=True)
class SlideEvent:
    """A player moved a UI slider. `Script.on_input` gets it."""

    player: int
    """The seat of the player who did it."""
    element: str
    """The slider's name."""
    value: float
    """Its new value. Other players' sliders keep their own."""
    kind: Literal["slide"] = "slide"
    """Tells this class of event from the others."""


@dataclass(frozen=True)
class StickEvent:
    """A player tilted an on-screen stick or a gamepad's. `Script.on_input` gets it."""

    player: int
    """The seat of the player who did it."""
    stick: str
    """The name of the UI element, or "gamepad.left" or "gamepad.right"."""
    tilt: Vec
    """A point within the unit circle, with +X right and +Y up. It is (0, 0) at rest."""
    kind: Literal["stick"] = "stick"
    """Tells this class of event from the others."""


@dataclass(frozen=True)
class TextEvent:
    """A player changed or submitted the text of a UI input. `Script.on_input` gets it."""

    player: int
    """The seat of the player who did it."""
    element: str
    """The input's name."""
    text: str
    """All that it now holds: one line, with no control characters."""
    submitted: bool = False
    """True if the player pressed Enter, and False while they are still typing."""
    kind: Literal["text"] = "text"
    """Tells this class of event from the others."""


InputEvent = PointerEvent | KeyEvent | WheelEvent | PressEvent | SlideEvent | StickEvent | TextEvent
"""Any event that `Script.on_input` gets. Later releases may add kinds, so test `event.kind` for
those that you want.
"""


@dataclass(frozen=True)
class ClientEvent:
    """A message that a player's client sent with `send`. `Script.on_event` gets it.

    A player can send any name and data, so check them before you act on them.
    """

    player: int
    """The seat of the player who did it."""
    name: str
    """The name that the client gave the message."""
    data: JsonValue = None
    """The JSON data that came with it."""
    kind: Literal["event"] = "event"
    """Tells this class of event from the others."""


@dataclass(frozen=True)
class Contact:
    """Two colliders began or ceased to touch. `Script.on_contact` gets it."""

    began: bool
    """True when they begin to touch, and False when they part."""
    entity: Entity
    """One of the two. For a script on an entity, it is that entity or one of its descendants."""
    other: Entity
    """The entity that it touched."""
    point: Vec
    """Where they touched, in the world. When they part, it is still where they first touched."""
    normal: Vec
    """A unit vector from `entity` toward `other`, as it was when they first touched."""
    impulse: float
    """The impulse that it took to stop them. It is 0 for a sensor, and when they part."""


@dataclass(frozen=True)
class AnimationEnd:
    """A sprite's animation has finished. `Script.on_animation_end` gets it.

    It comes once the last frame has had its whole time, and never for an endless loop.
    """

    entity: Entity
    """The entity whose sprite played it."""
    animation: str
    """The animation's name."""


@dataclass(frozen=True)
class Hit:
    """Where a ray met something solid. `World.raycast` and `Region.raycast` return it."""

    entity: Entity
    """The entity that the ray met."""
    point: Vec
    """The world point at which it met it."""
    normal: Vec
    """A unit vector that points out of the surface there."""
    distance: float
    """How far that point is from the ray's start, in units."""
