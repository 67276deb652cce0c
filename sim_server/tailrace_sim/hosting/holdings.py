"""The sessions that Redis has down as this server's, and the lease that covers them."""

import asyncio
import contextlib
import time
from collections.abc import Callable

from tailrace.contract.errors import Error, Unavailable
from tailrace_runtime.store.leases import RENEWALS_PER_LEASE
from tailrace_runtime.store.sessions import Entry, LostLease, SessionStore


class Holdings:
    """Renews the server's lease. If one has run out, it finds out which sessions are still ours."""

    def __init__(self, store: SessionStore, on_lost: Callable[[LostLease, str], None]) -> None:
        """`on_lost` is also given the token that the session was held by."""
        self.entries: dict[str, Entry] = {}
        self._store, self._lease, self._on_lost = store, store.lease, on_lost
        self._holders: dict[str, str] = {}
        """The lease that each session is known to be under."""
        self._renewed_at = time.monotonic()
        self._renewal = asyncio.Event()

    @property
    def is_fresh(self) -> bool:
        return time.monotonic() - self._renewed_at < self._lease.lease_s / 2

    def add(self, entry: Entry) -> None:
        self.entries[entry.id], self._holders[entry.id] = entry, entry.holder

    def remove(self, session_id: str) -> None:
        self.entries.pop(session_id, None)
        self._holders.pop(session_id, None)

    def has(self, session_id: str, token: str) -> bool:
        return session_id in self.entries and self.entries[session_id].token == token

    async def confirm(self, session_id: str) -> None:
        """Return once no other server can have the session. If one has, it is lost by then."""
        if self._has_expired:
            await self._await_renewal()
        if self._holders.get(session_id, self._lease.holder) != self._lease.holder:
            await self._hold_again(self.entries[session_id])

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            moving: asyncio.Task[None] | None = None
            while True:
                asked_at = time.monotonic()
                with contextlib.suppress(Error):
                    await self._lease.renew()
                    self._renewed_at = asked_at
                    is_done = moving is None or moving.done()
                    if is_done and set(self._holders.values()) - {self._lease.holder}:
                        moving = tasks.create_task(self._hold_all_again())
                self._renewal.set()
                await asyncio.sleep(self._lease.lease_s / RENEWALS_PER_LEASE)

    @property
    def _has_expired(self) -> bool:
        return time.monotonic() - self._renewed_at > self._lease.lease_s

    async def _await_renewal(self) -> None:
        """If this process froze and Redis did not, one is due."""
        redis = self._store.store
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(self._lease.lease_s):
                while self._has_expired and redis.failed_at < self._renewed_at:
                    self._renewal.clear()
                    await self._renewal.wait()
        if self._has_expired:
            fault = redis.fault or Unavailable("Redis does not answer")
            raise type(fault)(f"the session is paused. {fault}")

    async def _hold_all_again(self) -> None:
        async def attempt(entry: Entry) -> None:
            with contextlib.suppress(Error):  # its primary is away
                await self._hold_again(entry)

        current = self._lease.holder
        behind = [entry for entry in self.entries.values() if self._holders[entry.id] != current]
        await asyncio.gather(*map(attempt, behind))

    async def _hold_again(self, entry: Entry) -> None:
        holder = self._lease.holder
        if lost := await self._store.hold_again(entry, holder):
            self._on_lost(lost, entry.token)
        elif self.has(entry.id, entry.token):
            self._holders[entry.id] = holder
