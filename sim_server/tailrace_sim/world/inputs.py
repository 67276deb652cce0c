"""All that can enter a world from outside. The journal is a list of these for each tick."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field, JsonValue

from tailrace.script import ClientEvent, KeyEvent, PointerEvent
from tailrace_scene.view import Viewport


@dataclass(frozen=True)
class Seated:
    """A player's viewport. For an empty seat it is a join, and otherwise a resize."""

    player: int
    viewport: Viewport
    kind: Literal["seated"] = "seated"


@dataclass(frozen=True)
class Left:
    player: int
    kind: Literal["left"] = "left"


@dataclass(frozen=True)
class Edit:
    """A test's change to the world. For a spawn, `target` is the parent, or empty."""

    action: Literal["spawn", "set", "destroy"]
    target: str
    keys: dict[str, JsonValue]
    kind: Literal["edit"] = "edit"


PlayerInput = PointerEvent | KeyEvent | ClientEvent | Seated | Left
Input = Annotated[PlayerInput | Edit, Field(discriminator="kind")]
