"""All that can enter a world from outside. The journal is a list of these for each tick."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from tailrace.script import KeyEvent, PointerEvent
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


Input = Annotated[PointerEvent | KeyEvent | Seated | Left, Field(discriminator="kind")]
