"""The tokens, names and users that have been revoked. Each heartbeat brings the new ones."""

import math
import time
from collections.abc import Callable, Sequence

from tailrace_runtime.store.commands import MEMBERS, operation
from tailrace_runtime.store.connection import Store

_LIFTED_KEPT_S = 7 * 86_400  # for a process that is cut off from Redis meanwhile
_PRUNE_AT_LEAST = 1024


class Revocations:
    """One process's copy. A subject is text, such as "name alice"."""

    def __init__(self) -> None:
        self.seen = 0
        self.listeners: set[Callable[[], None]] = set()
        """Called when something more has been revoked."""
        self._until_s: dict[str, float] = {}
        self._prune_at = _PRUNE_AT_LEAST

    def __contains__(self, subject: str) -> bool:
        return subject in self._until_s and self._until_s[subject] > time.time()

    def __bool__(self) -> bool:
        return bool(self._until_s)

    def learn(self, changes: Sequence[tuple[bytes, bytes, bytes]]) -> None:
        news = [change for change in changes if int(float(change[0])) > self.seen]
        for number, subject, until_s in news:
            self.seen, self._until_s[subject.decode()] = int(float(number)), float(until_s)
        if len(self._until_s) > self._prune_at:
            self._until_s = {it: end for it, end in self._until_s.items() if it in self}
            self._prune_at = max(2 * len(self._until_s), _PRUNE_AT_LEAST)
        for listener in list(self.listeners) if news else ():
            listener()

    async def refresh(self, store: Store) -> None:
        self.learn(await store.run(operation(MEMBERS, "revocations", self.seen)))

    async def revoke(self, store: Store, subject: str, until_s: float | None) -> None:
        """Until a Unix time, or for good."""
        end = math.inf if until_s is None else until_s
        await store.run(operation(MEMBERS, "revoke", subject, end, end))
        await self.refresh(store)

    async def lift(self, store: Store, subject: str) -> None:
        await store.run(operation(MEMBERS, "revoke", subject, 0, time.time() + _LIFTED_KEPT_S))
        await self.refresh(store)
