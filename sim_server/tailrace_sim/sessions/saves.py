"""Carries a session's saved data and scores to Redis, and its leaderboards back."""

import asyncio
import time
from collections.abc import Collection

from tailrace.script import Score
from tailrace_engine.core.inputs import Standings
from tailrace_runtime.store.saves import SaveStore, SaveWrites
from tailrace_sim.history.records import Meta
from tailrace_sim.sessions.journal import Journal
from tailrace_sim.stepping.runner import Runner

_WRITE_PERIOD_S = 0.25  # a script may write in every tick
_READ_PERIOD_S = 2.0


class SessionSaves:
    """Stores each of a world's writes once.

    A tick runs only once its inputs are stored, so whoever runs it again makes the same writes, and
    Redis passes over those that it has. None is lost, since the `Journal` stores no checkpoint
    until the writes before it are stored.
    """

    def __init__(
        self, store: SaveStore, session_id: str, meta: Meta, runner: Runner, journal: Journal
    ) -> None:
        self._store, self._id, self._meta = store, session_id, meta
        self._runner, self._journal = runner, journal
        self._boards = runner.scene.leaderboards if runner.scene and not meta.is_unranked else {}
        self._given: dict[str, tuple[Score, ...]] = {}
        """What the world was last given of each board, unless it has posted there since."""
        self._written_at = self._read_at = 0.0
        self._lock = asyncio.Lock()
        while runner.writes and runner.writes[0].tick <= journal.saved_tick:
            runner.writes.popleft()

    @property
    def should_write(self) -> bool:
        is_time = time.monotonic() - self._written_at > _WRITE_PERIOD_S
        return bool(self._runner.writes and (is_time or self._runner.checkpoints))

    @property
    def should_read(self) -> bool:
        if not (self._boards and self._runner.ticking):
            return False
        is_time = time.monotonic() - self._read_at > _READ_PERIOD_S
        return is_time or len(self._given) < len(self._boards)

    async def saved_of(self, user: str) -> dict[str, str]:
        if self._meta.hides_saves:
            return {}
        await self.write()
        return await self._store.saved(user, self._meta.scene.name)

    async def write(self) -> None:
        """Store the writes of every tick that has run."""
        async with self._lock:
            await self._write()

    async def read(self, users: Collection[str]) -> None:
        """Give the world each board that has changed, with these users' scores."""
        if not self._boards:
            return
        async with self._lock:
            tick, self._read_at = await self._write(), time.monotonic()
            for name, board in self._boards.items():
                scores = await self._store.scores(
                    self._meta.scene.name, name, board.keep, board.size, sorted(users)
                )
                if scores != self._given.get(name):
                    self._given[name] = scores
                    self._journal.add([Standings(name, scores, tick)])

    async def _write(self) -> int:
        """Returns the tick up to which all is stored."""
        runner = self._runner
        tick = runner.tick
        due = [item for item in runner.writes.copy() if item.tick <= tick]
        if not due:
            return tick
        self._written_at = time.monotonic()
        writes = SaveWrites(self._id, self._meta.scene.name, tick)
        for item in due:
            for value in item.values:
                writes.save(item.tick, value.user, value.key, value.text)
            for post in item.posts:
                writes.post(item.tick, post.board, post.keep, post.user, post.name, post.score)
                self._given.pop(post.board, None)
        await self._store.write(writes)
        for _ in due:
            runner.writes.popleft()
        self._journal.saved_tick = tick
        self._journal.add()
        return tick
