"""Which processes are serving, and how loaded each is."""

import asyncio
import contextlib
from collections.abc import Callable
from typing import Literal

from tailrace._errors import Error
from tailrace_runtime.store.connection import Store, operation

RoleName = Literal["sim-server", "render-worker", "gateway"]

_LIFETIME_MS = 3000
_REFRESH_TIMEOUT_S = 0.25


class Members:
    """One process's entry, and its last sight of the others."""

    def __init__(self, store: Store, role: RoleName, address: str) -> None:
        self._store = store
        self._member = f"{role} {address}"
        self._loads: dict[str, int] = {}
        self._left = False
        self._load = 0
        self.on_beat: Callable[[], None] = lambda: None

    def loads(self, role: RoleName) -> dict[str, int]:
        """By address: a sim server's sessions, or a worker's streams."""
        members = ((*member.partition(" "), load) for member, load in sorted(self._loads.items()))
        return {address: load for kind, _, address, load in members if kind == role}

    async def beat(self, load: int) -> None:
        self._load = load
        if not self._left:
            flat = await self._store.run(operation("beat", self._member, load, _LIFETIME_MS))
            self._loads = dict(zip(map(bytes.decode, flat[::2]), map(int, flat[1::2]), strict=True))
            self.on_beat()

    async def refresh(self) -> None:
        """Look again now, for a process that may only just have started. It cannot fail."""
        with contextlib.suppress(Error, TimeoutError):
            async with asyncio.timeout(_REFRESH_TIMEOUT_S):
                await self.beat(self._load)

    async def leave(self) -> None:
        self._left = True
        self._loads.pop(self._member, None)
        await self._store.run(operation("leave", self._member))
