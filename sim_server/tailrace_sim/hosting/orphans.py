"""The search for sessions that no server holds."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Awaitable, Callable, Collection

from tailrace.contract.errors import Error
from tailrace_runtime.store.leases import address_of
from tailrace_runtime.store.sessions import SessionStore

log = logging.getLogger(__name__)

# A scan comes when a lease would be late. The longest wait is for sessions that are given up.
_WAIT_MIN_S, _WAIT_MAX_S = 0.1, 0.5
_SCANNED = 100
_ADOPTING_MAX = 8  # so that the survivors share a dead server's sessions
_DIAL_TIMEOUT_S = 0.1


class Orphans:
    """Hands each session whose server is gone to `adopt`, a few at a time."""

    def __init__(
        self,
        store: SessionStore,
        held: Collection[str],
        passed_over: Collection[str],
        adopt: Callable[[str], Awaitable[None]],
    ) -> None:
        """`held` and `passed_over` are live views: what this server has, and cannot run."""
        self._store, self._lease = store, store.lease
        self._held, self._passed_over, self._adopt = held, passed_over, adopt

    async def run(self) -> None:
        wait_s = 0.0
        while True:
            await asyncio.sleep(min(max(wait_s, _WAIT_MIN_S), _WAIT_MAX_S))
            # After an outage every lease has run out, so give their owners time to take new ones.
            if time.monotonic() - self._store.store.failed_at >= self._lease.lease_s / 2:
                with contextlib.suppress(Error):
                    wait_s = await self._scan()

    async def _scan(self) -> float:
        count = _SCANNED + len(self._passed_over)
        scan = await self._lease.scan(count, len(self._held))
        gone = await asyncio.gather(*map(self._end_if_gone, scan.late))
        if any(gone):
            scan = await self._lease.scan(count, len(self._held))
        # What is listed as ours and does not run here was dropped, or left half made.
        strays = [it for it in scan.own or () if it not in self._store.changing]
        waiting = (it for it in (*scan.orphans, *strays) if it not in self._held)

        async def adopt_each() -> None:
            for session_id in waiting:
                with contextlib.suppress(Error):
                    await self._adopt(session_id)

        await asyncio.gather(*(adopt_each() for _ in range(_ADOPTING_MAX if scan.orphans else 1)))
        if len(scan.orphans) >= count:  # there may be more
            return 0
        return _WAIT_MIN_S if scan.late else scan.wait_s

    async def _end_if_gone(self, holder: str) -> bool:
        """A server whose port is closed has died, and need not be waited for. So has one whose
        address is now ours.
        """
        host, _, port = address_of(holder).rpartition(":")
        if address_of(holder) != self._lease.address:
            try:
                async with asyncio.timeout(_DIAL_TIMEOUT_S):
                    _, writer = await asyncio.open_connection(host.strip("[]"), port)
                writer.close()
                return False
            except ConnectionRefusedError:
                pass
            except (OSError, ValueError):
                return False
        log.info("the sim server at %s is gone", address_of(holder))
        await self._lease.end(holder)
        return True
