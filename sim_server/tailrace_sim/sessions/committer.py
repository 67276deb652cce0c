"""Sends the appends of all sessions to Redis, a round at a time to each primary."""

import asyncio
from collections import defaultdict
from collections.abc import Hashable

from tailrace.contract.errors import Error
from tailrace_runtime.store.connection import Store
from tailrace_sim.sessions.journal import Journal

_STALLED_RETRY_S = 0.05
_DEFERRED_RETRY_S = 0.001


class Committer:
    """Group commit: one round trip carries the next append of every journal that has changes.

    Each reply goes back to `Journal.complete`. An append that fails is sent again. A primary that
    is slow or away holds up only its own sessions.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting: dict[Journal, None] = {}
        self._sending: dict[Hashable, list[Journal]] = {}
        self._changed = asyncio.Event()

    def enqueue(self, journal: Journal) -> None:
        self._waiting[journal] = None
        self._changed.set()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            while True:
                await self._changed.wait()
                self._changed.clear()
                rounds: dict[Hashable, list[Journal]] = defaultdict(list)
                busy = {journal for journals in self._sending.values() for journal in journals}
                for journal in list(self._waiting):
                    primary = self._store.primary_of([journal.key])
                    if primary not in self._sending and journal not in busy:
                        rounds[primary].append(journal)
                        del self._waiting[journal]
                self._sending |= rounds
                for primary in rounds:
                    tasks.create_task(self._round(primary))

    async def _round(self, primary: Hashable) -> None:
        journals = self._sending[primary]
        if appends := {journal: append for journal in journals if (append := journal.prepare())}:
            replies = await self._store.run_each(list(appends.values()))
            for journal, reply in zip(appends, replies, strict=True):
                journal.complete(reply)
            if all(isinstance(reply, Error) for reply in replies):
                await asyncio.sleep(_STALLED_RETRY_S)
        else:
            await asyncio.sleep(_DEFERRED_RETRY_S)
        del self._sending[primary]
        self._waiting |= {journal: None for journal in journals if journal.has_work}
        if self._waiting:
            self._changed.set()
