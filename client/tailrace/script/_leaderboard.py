"""Scores that outlive their session."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from tailrace.script._handle import Handle
from tailrace.script._player import Player


@dataclass(frozen=True)
class Score:
    """One user's line on a leaderboard."""

    rank: int
    """Their place, from 1. Equal scores share one."""
    name: str
    """The name that they had when they last changed this score."""
    user: str
    """Whose it is, as in `Player.user`. For a player who has none, it is "guest:" and the name."""
    score: int | float
    """The score. A whole number is an `int`."""


class Leaderboard(Handle, Protocol):
    """One of the scene's `leaderboards`, from `world.leaderboard(name)`.

    It is empty at tick 0. `Script.on_leaderboard` runs when the stored scores have been read, and
    whenever they change.
    """

    @property
    def top(self) -> Sequence[Score]:
        """The best scores, best first. There are at most the board's `size`."""

    def score_of(self, player: Player | int) -> Score | None:
        """Return a player's `Score`, even if it is not in `top`, or None if they have none."""

    def post(self, player: Player | int, score: float) -> None:
        """Post a score for a player, or for the one in a seat. It shows in `top` at once."""
