"""Sim servers' leases, and the search for sessions whose server has none."""

import secrets
from dataclasses import dataclass

from tailrace_runtime.store.commands import SESSIONS, key, operation
from tailrace_runtime.store.connection import Store

RENEWALS_PER_LEASE = 5


@dataclass(frozen=True)
class Scan:
    """What one look at the leases found."""

    orphans: list[str]
    late: list[str]
    """The holders that have missed a renewal."""
    wait_s: float
    """Until that could be true of another."""
    own: set[str] | None
    """The sessions that are listed as ours, if their number is not what was expected."""


async def is_leased(store: Store, holder: str) -> bool:
    return bool(holder and await store.run_batched(operation(SESSIONS, "is_leased", holder)))


def address_of(holder: str) -> str:
    return holder.partition(" ")[0]


class Lease:
    """One lease covers all of a server's sessions. They name it as their `holder`.

    It says only when others may take them. What keeps two servers from both writing is the token in
    each session.
    """

    def __init__(self, store: Store, address: str, lease_s: float) -> None:
        self._store, self.address, self.lease_s = store, address, lease_s
        self.holder = ""

    async def renew(self) -> None:
        """If it has run out, this takes a new one, under a new `holder`."""
        lease_ms = round(self.lease_s * 1000)
        renewal = operation(SESSIONS, "renew_lease", self.holder, lease_ms, 0)
        if not (self.holder and await self._store.run(renewal)):
            holder = f"{self.address} {secrets.token_hex(6)}"
            await self._store.run(operation(SESSIONS, "renew_lease", holder, lease_ms, 1))
            self.holder = holder
        self._store.note_written(renewal)

    async def end(self, holder: str) -> None:
        """End the lease of a server that is known to be gone."""
        await self._store.run(("ZADD", key(SESSIONS, "leases"), "XX", 0, holder))

    async def scan(self, count: int, own_count: int) -> Scan:
        late_ms = round(1000 * self.lease_s * (1 - 1.5 / RENEWALS_PER_LEASE))
        asking = operation(SESSIONS, "orphans", count, late_ms, self.holder, own_count)
        orphans, late, wait_ms, *own = await self._store.run(asking)
        listed = set(map(bytes.decode, own[0])) if own and own[0] is not None else None
        return Scan(
            [*map(bytes.decode, orphans)], [*map(bytes.decode, late)], wait_ms / 1000, listed
        )
