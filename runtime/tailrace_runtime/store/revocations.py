"""The cluster's list of what has been revoked."""

import math
import time

from tailrace_runtime.revocations import Revocations
from tailrace_runtime.store.commands import MEMBERS, operation
from tailrace_runtime.store.connection import Store

_LIFTED_KEPT_S = 7 * 86_400  # for a process that is cut off from Redis meanwhile


class RevocationStore:
    """Changes the list, and brings this process's own copy up to date at once."""

    def __init__(self, store: Store, own: Revocations) -> None:
        self._store, self._own = store, own

    async def refresh(self) -> None:
        self._own.learn(await self._store.run(operation(MEMBERS, "revocations", self._own.seen)))

    async def revoke(self, subject: str, until_s: float | None) -> None:
        """Until a Unix time, or for good."""
        end = math.inf if until_s is None else until_s
        await self._store.run(operation(MEMBERS, "revoke", subject, end, end))
        await self.refresh()

    async def lift(self, subject: str) -> None:
        forget_s = time.time() + _LIFTED_KEPT_S
        await self._store.run(operation(MEMBERS, "revoke", subject, 0, forget_s))
        await self.refresh()
