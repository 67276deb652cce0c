"""What sessions write to Redis and read from it besides their journals, in the background."""

import asyncio
import contextlib
import weakref
from collections.abc import Callable, Iterable

from tailrace.contract.errors import Error
from tailrace_runtime.store.matching import Pools
from tailrace_sim.hosting.announcer import Announcer
from tailrace_sim.sessions.server_context import ServerContext
from tailrace_sim.sessions.session import Session

_PERIOD_S, _EMPTY_PERIOD_S = 0.05, 0.2


class Upkeep:
    """Stores sessions' saved data, reads their leaderboards, and announces and lists them.

    Each session has at most one task, so that a slow world holds up no other. What fails is tried
    again.
    """

    def __init__(
        self,
        server_context: ServerContext,
        announcer: Announcer,
        sessions: Callable[[], Iterable[Session]],
    ) -> None:
        self._pools, self._web_url = Pools(server_context.store.store), server_context.web_url
        self._announcer, self._sessions = announcer, sessions
        self._busy: set[Session] = set()
        self._listed = weakref.WeakKeyDictionary[Session, bool]()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            while True:
                sessions = list(self._sessions())
                for session in sessions:
                    if session not in self._busy and self._is_due(session):
                        self._busy.add(session)
                        tasks.create_task(self._serve(session))
                await asyncio.sleep(_PERIOD_S if sessions else _EMPTY_PERIOD_S)

    def _is_due(self, session: Session) -> bool:
        has_traffic = session.is_behind or session.saves.should_read or Announcer.is_due(session)
        return has_traffic or self._is_mislisted(session) or self._has_old_address(session)

    def _has_old_address(self, session: Session) -> bool:
        return bool(session.meta.code) and self._web_url() not in ("", session.web_url)

    def _is_mislisted(self, session: Session) -> bool:
        return bool(session.meta.pool) and self._listed.get(session) != session.takes_strangers

    async def _serve(self, session: Session) -> None:
        try:
            with contextlib.suppress(Error):
                if self._is_mislisted(session):
                    await self._list(session, session.takes_strangers)
                if session.is_behind:
                    await session.catch_up()
                if Announcer.is_due(session):
                    await self._announcer.catch_up(session)
                if session.saves.should_read:
                    await session.seating.read_leaderboards()
                if self._has_old_address(session):
                    await session.invite_to(self._web_url())
        finally:
            self._busy.discard(session)

    async def _list(self, session: Session, is_open: bool) -> None:
        if is_open:
            await self._pools.add(session.meta.pool, session.id, session.meta.created_s)
        else:
            await self._pools.remove(session.meta.pool, session.id)
        self._listed[session] = is_open
