"""All that can enter a world from outside. The journal is a list of these for each tick."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field, JsonValue

from tailrace.script import ClientEvent, InputEvent, PointerEvent, Score, WheelEvent
from tailrace_scene.core.view import Point, Viewport


@dataclass(frozen=True)
class Profile:
    """Who a player is. Either text may be empty."""

    name: str = ""
    user: str = ""
    saved: dict[str, str] = field(default_factory=dict)
    """What the user had saved for this scene as they joined: JSON, by key."""


@dataclass(frozen=True)
class Seated:
    """A player joins with this viewport, if their seat is empty, and otherwise resizes to it."""

    player: int
    viewport: Viewport
    profile: Profile | None = None
    kind: Literal["seated"] = "seated"


@dataclass(frozen=True)
class Left:
    """A player has left their seat."""

    player: int
    kind: Literal["left"] = "left"


@dataclass(frozen=True)
class Released:
    """A player's connection has dropped, so whatever they hold is let go. They keep their seat."""

    player: int
    kind: Literal["released"] = "released"


@dataclass(frozen=True)
class Aimed:
    """A pointer or wheel event over a UI element, hit-tested in the frame that the player saw."""

    player: int
    event: Annotated[PointerEvent | WheelEvent, Field(discriminator="kind")]
    element: str
    """The element's name or key. A bare # is one that takes no input and lets none through."""
    reading: Point
    """What the point means to that element: see `ResolvedView.reading`."""
    kind: Literal["aimed"] = "aimed"


@dataclass(frozen=True)
class Edit:
    """A change that a test makes to the world. For a spawn, `target` is the parent, or empty."""

    action: Literal["spawn", "set", "destroy"]
    target: str
    keys: dict[str, JsonValue]
    kind: Literal["edit"] = "edit"


@dataclass(frozen=True)
class Pause:
    """Where among a tick's inputs a live session's clock was stopped, or started again."""

    paused: bool
    kind: Literal["pause"] = "pause"


@dataclass(frozen=True)
class Standings:
    """A leaderboard as the host has read it: its top, and the players' own scores."""

    board: str
    scores: tuple[Score, ...]
    stored_tick: int
    """It has this world's posts up to that tick."""
    kind: Literal["standings"] = "standings"


@dataclass(frozen=True)
class SavePoint:
    """The world is to make a checkpoint at the end of this tick, as it does at fixed ones."""

    kind: Literal["save"] = "save"


PlayerInput = InputEvent | Aimed | ClientEvent | Seated | Released | Left
Input = Annotated[PlayerInput | Edit | Pause | Standings | SavePoint, Field(discriminator="kind")]


def is_players(item: Input) -> bool:
    """Whether an input came from a player, and so shows that the session has been played."""
    return not isinstance(item, Edit | Pause | Standings | SavePoint)
