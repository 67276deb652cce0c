"""The handle that scripts hold on a leaderboard."""

from numbers import Real

from tailrace.script import Player, Score
from tailrace_engine.features.players.system import Players
from tailrace_engine.features.saves.leaderboards import GUEST, Leaderboards
from tailrace_engine.features.scripting.checks import check_name, shown
from tailrace_engine.features.scripting.handles.player import PlayerHandle
from tailrace_scene.core.problems import unknown
from tailrace_scene.features.saves.limits import SCORE_MAX


class LeaderboardHandle:
    """Implements `tailrace.script.Leaderboard`."""

    __slots__ = ("_boards", "_name", "_players")

    def __init__(self, boards: Leaderboards, players: Players, name: str) -> None:
        name = check_name("a leaderboard's name", name)
        if name not in boards.specs:
            raise LookupError(unknown("leaderboard", name, boards.specs))
        self._boards, self._players, self._name = boards, players, name

    @property
    def top(self) -> list[Score]:
        return self._boards.top(self._name)

    def score_of(self, player: Player | int) -> Score | None:
        return self._boards.score_of(self._name, self._user_and_name(player)[0])

    def post(self, player: Player | int, score: float) -> None:
        if not (isinstance(score, Real) and abs(float(score)) <= SCORE_MAX):
            raise ValueError(f"a score is a number within ±2**53, not {shown(score)}")
        self._boards.post(self._name, *self._user_and_name(player), float(score) + 0.0)

    def _user_and_name(self, player: Player | int) -> tuple[str, str]:
        if isinstance(player, PlayerHandle):  # who may be leaving
            seat = player.number
        elif isinstance(player, int) and player in self._players.seated:
            seat = player
        else:
            raise LookupError(f"there is no player {shown(player)}")
        name = self._players.profiles.name_of(seat)
        return self._players.profiles.user_of(seat) or GUEST + name, name
