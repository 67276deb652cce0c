"""The world's copy of each leaderboard: what the host last read, and what was posted since."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from pydantic import TypeAdapter

from tailrace.script import Score
from tailrace_engine.core.inputs import Standings
from tailrace_engine.core.system import Phase, System, Tick
from tailrace_runtime.arrays import Arrays, bytes_array
from tailrace_scene.features.saves.limits import POSTS_PER_TICK_MAX
from tailrace_scene.features.saves.model import Keep, Leaderboard, whole_if_can
from tailrace_scene.model.scene import Scene

GUEST = "guest:"
"""With their name, it stands for the user of a player who has none."""


@dataclass(frozen=True)
class PostedScore:
    """A score for the host to store."""

    board: str
    keep: Keep
    user: str
    name: str
    score: float


@dataclass
class _Board:
    scores: dict[str, Score] = field(default_factory=dict)
    """By user, best first: those at the top, and those of the players."""
    posted_at: dict[str, int] = field(default_factory=dict)
    """The tick of each of these users' last post in this world."""


_SAVED = TypeAdapter(tuple[dict[str, _Board], list[str]])


class Leaderboards(System):
    """Takes in the host's `Standings`, and lists scripts' posts for the host to store."""

    name = "leaderboards"
    phase = Phase.BEGIN
    writes = ("leaderboards",)

    def __init__(self, scene: Scene) -> None:
        self.specs = scene.leaderboards
        self.posts: list[PostedScore] = []
        """Those of the last tick. They are not state."""
        self._boards = {name: _Board() for name in self.specs}
        self._changed: set[str] = set()
        """The boards that scripts have yet to be told of."""
        self._tick = 0

    def top(self, board: str) -> list[Score]:
        return list(self._boards[board].scores.values())[: self.specs[board].size]

    def score_of(self, board: str, user: str) -> Score | None:
        return self._boards[board].scores.get(user)

    def post(self, board: str, user: str, name: str, score: float) -> None:
        if len(self.posts) >= POSTS_PER_TICK_MAX:
            raise ValueError(f"a world may post {POSTS_PER_TICK_MAX} scores in one tick")
        spec, state = self.specs[board], self._boards[board]
        before = state.scores.get(user)
        kept = score
        if before is not None and spec.keep == "total":
            kept = before.score + score
        elif before is not None and _badness(spec, score) >= _badness(spec, before.score):
            return
        self.posts.append(PostedScore(board, spec.keep, user, name, score))
        state.posted_at[user] = self._tick
        self._keep(board, _with(spec, state.scores, [Score(0, name, user, whole_if_can(kept))]))

    def take_changed(self) -> list[str]:
        changed, self._changed = self._changed, set()
        return sorted(changed)

    def step(self, tick: Tick) -> None:
        self.posts, self._tick = [], tick.number
        for item in tick.inputs if self.specs else ():
            if isinstance(item, Standings) and item.board in self.specs:
                state = self._boards[item.board]
                newer = [
                    state.scores[user]
                    for user, posted_at in state.posted_at.items()
                    if posted_at > item.stored_tick
                ]
                read = {score.user: score for score in item.scores}
                self._keep(item.board, _with(self.specs[item.board], read, newer))

    def save(self) -> Arrays:
        if not self.specs:
            return {}
        return {"state": bytes_array(_SAVED.dump_json((self._boards, sorted(self._changed))))}

    def load(self, saved: Arrays) -> None:
        if saved:
            self._boards, changed = _SAVED.validate_json(saved["state"].tobytes())
            self._changed = set(changed)

    def _keep(self, board: str, scores: dict[str, Score]) -> None:
        state = self._boards[board]
        if list(scores.values()) != list(state.scores.values()):
            self._changed.add(board)
        state.scores = scores
        state.posted_at = {user: at for user, at in state.posted_at.items() if user in scores}


def _badness(spec: Leaderboard, score: float) -> float:
    return score if spec.keep == "lowest" else -score


def _with(spec: Leaderboard, scores: dict[str, Score], newer: Iterable[Score]) -> dict[str, Score]:
    """Scores with some replaced, in the order that Redis gives them.

    Below the top, the users between those that are known are not. There a rank is an estimate
    until the next read: the one that it had, or else the best that it could be.
    """
    merged = dict(scores)
    for score in newer:
        merged[score.user] = replace(score, rank=merged.get(score.user, score).rank)
    ordered = sorted(
        merged.values(), key=lambda it: (it.score, it.user), reverse=spec.keep != "lowest"
    )
    ranked: list[Score] = []
    for place, score in enumerate(ordered, 1):
        if ranked and ranked[-1].score == score.score:
            rank = ranked[-1].rank
        else:
            rank = place if place <= spec.size else max(place, score.rank)
        ranked.append(replace(score, rank=rank))
    return {score.user: score for score in ranked}
