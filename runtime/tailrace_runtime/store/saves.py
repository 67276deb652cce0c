"""What outlives sessions: users' saved data, and leaderboards."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tailrace.script import Score
from tailrace_runtime.store import commands
from tailrace_runtime.store.commands import Argument, Command, operation, tag_of
from tailrace_runtime.store.connection import Store
from tailrace_scene.features.saves.limits import SCORES_KEPT_MAX
from tailrace_scene.features.saves.model import Keep, whole_if_can

_BOARD = "\n"  # in a user's index, between a scene's name and a board's; no name has one


@dataclass(frozen=True)
class UserScore:
    """One user's line on one board."""

    scene: str
    board: str
    name: str
    score: int | float


class SaveWrites:
    """One session's writes up to a tick. Sending them again, or some of them, changes nothing."""

    def __init__(self, session_id: str, scene: str, tick: int) -> None:
        self._session_id, self._scene, self._tick = session_id, scene, tick
        self._saved: dict[str, dict[str, tuple[int, str]]] = {}
        self._posts: dict[tuple[str, Keep], list[Argument]] = {}
        self._posters: set[tuple[str, str]] = set()

    def save(self, tick: int, user: str, key: str, text: str | None) -> None:
        self._saved.setdefault(user, {})[key] = tick, text or ""

    def post(self, tick: int, board: str, keep: Keep, user: str, name: str, score: float) -> None:
        self._posts.setdefault((board, keep), []).extend((tick, user, name, score))
        self._posters.add((user, board))

    def indexing(self) -> list[Command]:
        """These come first, so that no score is stored which erasing its user would miss."""
        return [
            operation(tag_of("user", user), "index_score", self._scene + _BOARD + board)
            for user, board in self._posters
        ]

    def commands(self) -> list[Command]:
        scene, origin = self._scene, (self._session_id, self._tick)
        found = [
            operation(
                tag_of("board", scene, board), "post_scores", keep, SCORES_KEPT_MAX, *origin, *posts
            )
            for (board, keep), posts in self._posts.items()
        ]
        for user, values in self._saved.items():
            flat = (part for key, (tick, text) in values.items() for part in (tick, key, text))
            found.append(operation(tag_of("user", user), "write_saved", scene, *origin, *flat))
        return found


class SaveStore:
    """Both are kept by the scene's name, so a new revision has what the last one stored."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def write(self, writes: SaveWrites) -> None:
        await self._store.run_all(writes.indexing())
        await self._store.run_all(writes.commands())

    async def saved(self, user: str, scene: str) -> dict[str, str]:
        """JSON, by key."""
        texts = list(map(bytes.decode, await self._store.run(("HGETALL", _saved(user, scene)))))
        return dict(sorted(zip(texts[::2], texts[1::2], strict=True)))

    async def scores(
        self, scene: str, board: str, keep: Keep, count: int, users: Iterable[str] = ()
    ) -> tuple[Score, ...]:
        """The best `count`, and then those of some users."""
        reading = operation(tag_of("board", scene, board), "read_board", keep, count, *users)
        scores = (
            Score(rank, name.decode(), user.decode(), whole_if_can(float(score)))
            for rank, name, user, score in await self._store.run(reading)
        )
        return tuple(dict.fromkeys(scores))

    async def export(self, user: str) -> tuple[dict[str, dict[str, str]], list[UserScore]]:
        """A user's saved data by scene, and their scores."""
        saved, scores = {}, []
        for scene, board in await self._places(user):
            if not board:
                saved[scene] = await self.saved(user, scene)
                continue
            for line in await self.scores(scene, board, "highest", 1, [user]):
                if line.user == user:
                    scores.append(UserScore(scene, board, line.name, line.score))
        return {scene: values for scene, values in saved.items() if values}, scores

    async def erase(self, user: str) -> None:
        """If it is interrupted, calling it again finishes the work."""
        for scene, board in await self._places(user):
            if board:
                await self._store.run(operation(tag_of("board", scene, board), "erase_score", user))
            else:
                await self._store.run(("DEL", _saved(user, scene)))
            await self._store.run(("SREM", _index(user), scene + _BOARD * bool(board) + board))

    async def _places(self, user: str) -> Sequence[tuple[str, str]]:
        """Each scene that a user has data in, with a board's name, or "" for saved data."""
        entries = map(bytes.decode, await self._store.run(("SMEMBERS", _index(user))))
        return sorted(entry.partition(_BOARD)[::2] for entry in entries)


def _index(user: str) -> str:
    return commands.key(tag_of("user", user), "user")


def _saved(user: str, scene: str) -> str:
    return commands.key(tag_of("user", user), "saved", scene)
