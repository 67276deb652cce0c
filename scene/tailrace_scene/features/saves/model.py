"""The keys of a leaderboard."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from tailrace_scene.core.values import Part
from tailrace_scene.features.saves.limits import SCORES_SHOWN_MAX

Keep = Literal["highest", "lowest", "total"]


class Leaderboard(Part):
    """A ranking of users, which all the sessions of the scene's name share."""

    keep: Keep = "highest"
    """What a user is ranked by: the highest score that they have posted, the lowest, as for times,
    or the total of them all."""
    size: Annotated[int, Field(ge=1, le=SCORES_SHOWN_MAX)] = 10
    """How many of the best scripts can read."""


def _or_defaults(value: object) -> object:
    return {} if value is None else value


LeaderboardOrNothing = Annotated[
    Leaderboard, BeforeValidator(_or_defaults, json_schema_input_type=Leaderboard | None)
]


def whole_if_can(score: float) -> int | float:
    """A score as scripts get it, so that 12 does not show as 12.0."""
    return int(score) if score == int(score) else score
