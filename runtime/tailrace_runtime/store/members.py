"""Which processes are serving, and how loaded each is."""

import asyncio
import contextlib
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import TypeAdapter

from tailrace.contract.errors import Error
from tailrace_runtime.revocations import Revocations
from tailrace_runtime.store.commands import MEMBERS, operation
from tailrace_runtime.store.connection import Store

RoleName = Literal["sim-server", "render-worker", "gateway"]
Work = Literal["play", "previews"]

_LIFETIME_MS = 3000
_REFRESH_TIMEOUT_S = 0.25
_IDLE_BUSY = 0.02
# A long list is read less often, or the cost of all reading would grow as the cluster's square.
_SHORT_LIST_MAX, _LISTED_PER_S = 64, 200


@dataclass(frozen=True)
class Load:
    """What a process announces with each heartbeat, for others to balance work by."""

    busy: float = 0
    """The share of its time that live play takes."""
    count: int = 0
    """A sim server's sessions, or a worker's streams."""
    is_full: bool = False
    only: Work | None = None
    count_max: int = 0
    """For those who add to the count faster than it is announced. 0 is no limit."""
    kernels: tuple[int, int] = 0, 0
    """While work waits for kernels: how many have been compiled, and of how many."""

    @property
    def is_idle(self) -> bool:
        """Whether it has next to no live play for previews to disturb."""
        return self.busy <= _IDLE_BUSY

    @property
    def rank(self) -> tuple[bool, float, int]:
        """Least loaded first. Times are noisy, so counts decide between close ones."""
        return self.is_full, round(self.busy, 1), self.count


_LOAD = TypeAdapter(Load)


class Members:
    """Service discovery: this process's heartbeat, and the others that it saw at the last one."""

    def __init__(
        self, store: Store, role: RoleName, address: str, revocations: Revocations | None = None
    ) -> None:
        self._store = store
        self._revocations = Revocations() if revocations is None else revocations
        # Gateways behind one proxy have one address, and each must leave by itself.
        replica = f" {secrets.token_hex(4)}" if role == "gateway" else ""
        self._member = f"{role} {address}{replica}"
        self._loads: dict[str, Load] = {}
        self._listed_at = 0.0
        self._left = False
        self._load = Load()
        self.listeners: list[Callable[[], None]] = []
        """Called after each new list of the others."""

    def loads(self, role: RoleName, work: Work | None = None) -> dict[str, Load]:
        """The load of each process of a role, by address. With `work`, only of those that do it."""
        members = ((member.split(" "), load) for member, load in sorted(self._loads.items()))
        return {
            address: load
            for (kind, address, *_), load in members
            if kind == role and (work is None or load.only in (None, work))
        }

    def web_url(self) -> str:
        return next(iter(self.loads("gateway")), "")

    def note_given(self, role: RoleName, address: str) -> None:
        """Count work that has just been sent, or a burst would all go to one process."""
        if load := self._loads.get(member := f"{role} {address}"):
            self._loads[member] = replace(load, count=load.count + 1)

    async def heartbeat(self, load: Load) -> None:
        self._load, now = load, time.monotonic()
        count = len(self._loads)
        wants_list = count <= _SHORT_LIST_MAX or now - self._listed_at >= count / _LISTED_PER_S
        if not self._left:
            own = self._member, _LOAD.dump_json(load), _LIFETIME_MS, self._revocations.seen
            flat, revoked = await self._store.run(
                heartbeat := operation(MEMBERS, "heartbeat", *own, int(wants_list))
            )
            self._store.note_written(heartbeat)
            self._revocations.learn(revoked)
            if not wants_list:
                return
            self._listed_at = now
            loads = map(_LOAD.validate_json, flat[1::2])
            self._loads = dict(zip(map(bytes.decode, flat[::2]), loads, strict=True))
            for listener in self.listeners:
                listener()

    async def refresh(self) -> None:
        """Look again now, for a process that may only just have started. It cannot fail."""
        with contextlib.suppress(Error, TimeoutError):
            async with asyncio.timeout(_REFRESH_TIMEOUT_S):
                await self.heartbeat(self._load)

    async def leave(self) -> None:
        self._left = True
        self._loads.pop(self._member, None)
        await self._store.run(operation(MEMBERS, "leave", self._member))
