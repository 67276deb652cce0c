"""The sessions that this server holds, and how it comes by them."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable, Coroutine, Iterator
from dataclasses import dataclass, field, replace

from cachetools import TTLCache

from tailrace.contract.errors import (
    Error,
    FailedPrecondition,
    NotFound,
    ResourceExhausted,
    Unavailable,
)
from tailrace_engine.features.scripting.registry import ScriptsError
from tailrace_runtime.store.matching import JoinCodes, Pools
from tailrace_runtime.store.members import Load
from tailrace_runtime.store.sessions import Entry, Holding, LostLease, locate, no_such_session
from tailrace_sim import metrics
from tailrace_sim.history.envelope import CorruptData, FormatTooNew
from tailrace_sim.history.records import HEAD, META, Head
from tailrace_sim.hosting.admission import check_load, is_full
from tailrace_sim.hosting.announcer import Announcer
from tailrace_sim.hosting.checkpoint_pacing import pace_checkpoints
from tailrace_sim.hosting.holdings import Holdings
from tailrace_sim.hosting.orphans import Orphans
from tailrace_sim.hosting.upkeep import Upkeep
from tailrace_sim.sessions.committer import Committer
from tailrace_sim.sessions.identity import is_revoked
from tailrace_sim.sessions.journal import JournalCallbacks
from tailrace_sim.sessions.restore import Restorer
from tailrace_sim.sessions.server_context import ServerContext
from tailrace_sim.sessions.session import Session

log = logging.getLogger(__name__)

_HOUSEKEEPING_S, _EMPTY_HOUSEKEEPING_S = 0.05, 0.2
_OUTAGE_RETRY_S = 0.1
_SUSPEND_AFTER_S = 60.0


class HeldElsewhere(Exception):
    """Another server holds the session."""

    def __init__(self, address: str) -> None:
        self.address = address


@dataclass
class _Unrunnable:
    """This server lacks what a session needs. Another may have it."""

    cause: str
    position: int
    since: float = field(default_factory=time.monotonic)


class SessionHost:
    """Holds the sessions that run on this server.

    A session runs on the one server that has its token in Redis. The host takes over orphans, whose
    server's lease has run out, and closes or suspends sessions that are idle.
    """

    def __init__(self, server_context: ServerContext, on_drop: Callable[[Session], None]) -> None:
        self._server_context = server_context
        self.sessions: dict[str, Session] = {}
        self.draining = False
        self._store, self._settings = server_context.store, server_context.settings
        self._redis = server_context.store.store
        self._on_drop = on_drop
        self._committer = Committer(self._redis)
        self._holdings = Holdings(self._store, self._lose)
        self._announcer = Announcer(server_context.feed)
        self._lost_at_tick: TTLCache[str, int] = TTLCache(1024, _SUSPEND_AFTER_S)
        self._starting: dict[str, asyncio.Task[Session]] = {}
        self._unrunnable: dict[str, _Unrunnable] = {}
        self._creating: list[float] = []
        """The load of each session that is on its way."""
        self._one_restore = asyncio.Lock()

    async def run(self) -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                for loop in (
                    self._committer.run,
                    self._holdings.run,
                    Orphans(
                        self._store, self._holdings.entries, self._unrunnable, self._adopt_orphan
                    ).run,
                    self._housekeeping,
                    Upkeep(self._server_context, self._announcer, self.sessions.values).run,
                ):
                    tasks.create_task(loop())
        finally:
            for task in list(self._starting.values()):
                task.cancel()

    async def find(self, session_id: str) -> Session:
        """The running session of that ID.

        Restores the session if nobody holds it. Raises HeldElsewhere if another server does.
        """
        await self.forward_if_held(session_id)
        session = self.sessions.get(session_id) or await self._start_once(
            session_id, self._take_over
        )
        await self._holdings.confirm(session_id)
        session.check(even_if_failed=True)
        session.used_at = time.monotonic()
        return session

    async def forward_if_held(self, session_id: str) -> None:
        """Raise HeldElsewhere if another server holds the session, so that the call goes there."""
        if session_id not in self.sessions and session_id not in self._starting:
            owner = await locate(self._redis, session_id)
            if owner is not None and owner != self._store.owner:
                raise HeldElsewhere(owner)

    def load(self) -> Load:
        busy = sum(session.load for session in self.sessions.values()) + sum(self._creating)
        count = len(self.sessions.keys() | self._starting.keys()) + len(self._creating)
        load = Load(busy, count, only=self._settings.only)
        return replace(load, is_full=self.draining or is_full(load, self._settings))

    def check_room(self, busy: float = 0) -> None:
        """Raise unless there is room for a session that takes that share of the server's time."""
        if self.draining:
            raise Unavailable("this server is stopping")
        check_load(self.load(), busy, self._settings)

    def check_time_for(self, session: Session) -> None:
        """Raise if a new viewer would start an idle session that the server has no time for."""
        if session.may_tick and not session.load:
            check_load(replace(self.load(), count=0), session.running_load, self._settings)

    @contextlib.contextmanager
    def reserving_room(self, busy: float) -> Iterator[None]:
        """Count a new session's load while it is stored, so that a burst cannot overfill us."""
        self.check_room(busy)
        self._creating.append(busy)
        try:
            yield
        finally:
            self._creating.remove(busy)

    async def adopt(self, entry: Entry) -> Session:
        """Run a session that this server has just created."""
        self._holdings.add(entry)
        # A call that learnt of it first may be trying to take it over, which is refused.
        while stray := self._starting.get(entry.id):
            await asyncio.wait([stray])
        if session := self.sessions.get(entry.id):
            return session
        return await self._start_once(entry.id, lambda _: self._bring_up(entry, None))

    async def announce(self, session: Session) -> None:
        await self._announcer.catch_up(session)

    async def take(self, session_id: str, token: str, restorer: Restorer | None) -> None:
        """Carry on a session whose owner has stopped it and given us its token."""
        await self._start_once(session_id, lambda _: self._take_given(session_id, token, restorer))

    async def close(self, session_id: str) -> None:
        """End a session for good. What its scripts have saved is stored first."""
        entry = await self._store.entry(session_id)
        session, meta, head = self.sessions.get(session_id), None, Head()
        with contextlib.suppress(CorruptData, FormatTooNew):
            meta, head = META.read(entry.meta), HEAD.read(entry.head)
        if session is None and head.ticking:  # its server has just died
            with contextlib.suppress(FailedPrecondition, HeldElsewhere, Unavailable):
                session = await self.find(session_id)
        if session is not None:
            await session.saves.write()
            if session.runner.result or Announcer.is_due(session):
                with contextlib.suppress(ResourceExhausted):  # closing is how to make room
                    await session.catch_up()
                    await session.journal.commit()
                    entry = await self._store.entry(session_id)
        await self._announcer.closing(entry, head.announced)
        await self._store.delete(session_id)
        if meta is not None and meta.code:
            await JoinCodes(self._redis).release(meta.code)
        if meta is not None and meta.pool:
            await Pools(self._redis).remove(meta.pool, session_id)
        log.info("closed", extra={"session": session_id})
        self._unrunnable.pop(session_id, None)
        self.drop(session_id, no_such_session(session_id))

    def drop(self, session_id: str, error: Error) -> None:
        """Stop running a session here, and end its calls with the error. Redis is not changed."""
        self._holdings.remove(session_id)
        if session := self.sessions.pop(session_id, None):
            session.end(error)
            session.journal.close(error)
            self._on_drop(session)

    async def release_all(self) -> None:
        """Give up every session, so that the next server need not wait for our lease to run out."""
        for entry in list(self._holdings.entries.values()):
            self.drop(entry.id, Unavailable("this server is stopping"))
            await self._store.release(entry.id, entry.token)

    async def _start_once(
        self, session_id: str, how: Callable[[str], Coroutine[None, None, Session]]
    ) -> Session:
        """Get a session running. Callers share one attempt, which goes on if they all give up."""

        def forget(task: asyncio.Task[Session]) -> None:
            del self._starting[session_id]
            if not task.cancelled():
                task.exception()

        if session_id not in self._starting:
            self._starting[session_id] = asyncio.create_task(how(session_id))
            self._starting[session_id].add_done_callback(forget)
        return await asyncio.shield(self._starting[session_id])

    async def _take_over(self, session_id: str) -> Session:
        if session_id in self._unrunnable:
            raise await self._refusal(session_id)
        count = len(self.sessions) + len(self._starting) - 1
        if self.draining or is_full(Load(0, count), self._settings):
            raise Unavailable("no server has taken the session yet")
        seen = await self._store.holding(session_id)
        is_ours = session_id in self._holdings.entries or session_id in self._store.changing
        if is_ours or (seen.is_leased and seen.owner != self._store.owner):
            raise Unavailable("the session is moving between servers")
        # Where a server has died restoring it, one at a time, so that only the culprit is blamed.
        async with self._one_restore if seen.attempts else contextlib.nullcontext():
            return await self._claim(session_id, seen, None, "orphaned")

    async def _take_given(self, session_id: str, token: str, restorer: Restorer | None) -> Session:
        seen = replace(await self._store.holding(session_id), token=token)
        return await self._claim(session_id, seen, restorer, "handed")

    async def _claim(
        self, session_id: str, seen: Holding, restorer: Restorer | None, how: str
    ) -> Session:
        entry = await self._store.claim(session_id, seen)
        if entry is None:
            raise Unavailable("the session is moving between servers")
        self._holdings.add(entry)
        # If anyone else has held it since, what was prepared may not be its past.
        is_current = restorer is not None and restorer.epoch + 1 == entry.epoch
        session = await self._bring_up(entry, restorer if is_current else None)
        log.info("taken over at tick %d", session.runner.tick, extra={"session": session_id})
        metrics.TAKEOVERS.labels(how).inc()
        if (lost_at := self._lost_at_tick.pop(session_id, 0)) > session.runner.tick:
            lost = session.runner.tick + 1, lost_at
            log.warning("Redis has lost ticks %d to %d", *lost, extra={"session": session_id})
        return session

    async def _bring_up(self, entry: Entry, restorer: Restorer | None) -> Session:
        """Restore a session whose lease we have, or release it if this server cannot run it."""
        try:
            session = await self._restore(entry, restorer)
        except (ScriptsError, FormatTooNew, CorruptData) as cause:
            message = f"this server cannot run session {entry.id}: {cause}"
            log.warning("cannot be run here: %s", cause, extra={"session": entry.id})
            self._unrunnable[entry.id] = _Unrunnable(message, entry.position)
            self._holdings.remove(entry.id)
            await self._store.release(entry.id, entry.token)
            raise Unavailable(message) from None
        except Exception as error:
            self._holdings.remove(entry.id)
            if not isinstance(error, Error):
                log.exception("cannot be restored", extra={"session": entry.id})
            raise
        if not self._holdings.has(entry.id, entry.token):
            session.end(moved := Unavailable("the session is moving between servers"))
            session.journal.close(moved)
            raise moved
        self.sessions[entry.id] = session
        with contextlib.suppress(Error):  # it is sent again until it is stored
            await session.journal.commit()
        return session

    async def _stopped_for_s(self, session_id: str) -> float:
        """For how long no server at all has run a session that this one cannot."""
        mark = self._unrunnable[session_id]
        position = (await self._store.entry(session_id)).position
        if position != mark.position:
            mark.position, mark.since = position, time.monotonic()
        return time.monotonic() - mark.since

    async def _refusal(self, session_id: str) -> Error:
        cause = self._unrunnable[session_id].cause
        is_final = await self._stopped_for_s(session_id) > self._settings.lease_s
        return (FailedPrecondition if is_final else Unavailable)(cause)

    async def _restore(self, entry: Entry, restorer: Restorer | None) -> Session:
        """Retry through an outage of Redis, since another claim would count against the session."""
        callbacks = JournalCallbacks(
            on_change=self._committer.enqueue,
            on_lost=lambda lost_lease: self._lose(lost_lease, entry.token),
        )
        while True:
            try:
                await self._store.note_held(entry)
                restorer = restorer or Restorer(self._server_context, entry)
                return await restorer.finish(entry, callbacks)
            except Unavailable:
                restorer = None
                await asyncio.sleep(_OUTAGE_RETRY_S)

    def _lose(self, lost_lease: LostLease, token: str) -> None:
        if self._holdings.has(lost_lease.session_id, token):
            if session := self.sessions.get(lost_lease.session_id):
                self._lost_at_tick[session.id] = session.runner.tick
            if not isinstance(lost_lease.error, NotFound):  # whoever closed it has said so
                log.info("no longer held here", extra={"session": lost_lease.session_id})
            self.drop(lost_lease.session_id, lost_lease.error)

    async def _adopt_orphan(self, session_id: str) -> None:
        if session_id in self._starting or session_id in self._store.changing:
            return
        try:
            seen = await self._store.holding(session_id)
            if seen.is_leased and seen.owner != self._store.owner:  # the list was out of date
                await self._store.note_holder(session_id, seen.holder)
            elif session_id not in self._unrunnable:
                with contextlib.suppress(Exception):  # `_bring_up` logs what is worth logging
                    await self._start_once(session_id, self._take_over)
            elif await self._stopped_for_s(session_id) > self._settings.expire_after_s:
                # It may be a saved game, which only wants its scripts back.
                if self._settings.keep_played:
                    await self._store.release(session_id, seen.token, suspend=True)
                else:
                    await self.close(session_id)
        except NotFound:
            if session_id not in self._store.changing:
                await self._store.forget(session_id)

    async def _housekeeping(self) -> None:
        while True:
            await asyncio.sleep(_HOUSEKEEPING_S if self.sessions else _EMPTY_HOUSEKEEPING_S)
            pace_checkpoints(self.sessions.values())
            for session in list(self.sessions.values()):
                self._free_revoked_seats(session)
                session.housekeeping(self._settings.seat_hold_s)
            if self._holdings.is_fresh and (
                idle := next(filter(self._is_idle, self.sessions.values()), None)
            ):
                with contextlib.suppress(Error):
                    await self._retire(idle)

    def _free_revoked_seats(self, session: Session) -> None:
        """Of viewers that are away, as when a server that forwarded their stream has ended it."""
        keyring = self._server_context.keyring
        for viewer in [it for it in session.seats.viewers.values() if it.stream is None]:
            if is_revoked(keyring, session.entry.creator, viewer.identity):
                session.seating.leave(viewer)

    def _is_kept(self, session: Session) -> bool:
        return self._settings.keep_played and session.journal.is_played

    def _is_idle(self, session: Session) -> bool:
        idle_s = time.monotonic() - session.used_at
        if self._is_kept(session):  # once nobody holds a seat in it
            return (
                idle_s > min(_SUSPEND_AFTER_S, self._settings.expire_after_s)
                and not session.seats.viewers
            )
        return idle_s > self._settings.expire_after_s

    async def _retire(self, session: Session) -> None:
        """Close an idle session, or suspend it if played sessions are kept."""
        if not self._is_kept(session):
            log.info("expired", extra={"session": session.id})
            await self.close(session.id)
            return
        await session.journal.commit()
        if self._is_idle(session) and session.id in self._holdings.entries:
            log.info("suspended until it is wanted", extra={"session": session.id})
            self.drop(session.id, Unavailable("the session is being suspended"))
            await self._store.release(session.id, session.entry.token, suspend=True)
