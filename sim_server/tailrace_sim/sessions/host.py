"""The sessions that this server holds, and the leases on them."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable, Coroutine, Iterator
from dataclasses import dataclass, field, replace

from tailrace.contract.errors import Error, FailedPrecondition, NotFound, Unavailable
from tailrace_engine.features.scripting.registry import ScriptsError
from tailrace_runtime.store.matching import JoinCodes, Pools
from tailrace_runtime.store.members import Load
from tailrace_runtime.store.sessions import Entry, LostLease, no_such_session
from tailrace_sim import metrics
from tailrace_sim.history.envelope import CorruptData, FormatTooNew
from tailrace_sim.history.records import HEAD, META
from tailrace_sim.sessions.admission import check_load, is_full
from tailrace_sim.sessions.committer import Committer
from tailrace_sim.sessions.journal import JournalCallbacks
from tailrace_sim.sessions.restore import Restorer
from tailrace_sim.sessions.server_context import ServerContext
from tailrace_sim.sessions.session import Session
from tailrace_sim.sessions.upkeep import Upkeep

log = logging.getLogger(__name__)

_HOUSEKEEPING_S, _EMPTY_HOUSEKEEPING_S = 0.05, 0.2
_RENEWALS_PER_LEASE = 5
# A scan comes when a lease is due to end. The longest wait is for those that are given up early.
_SCAN_WAIT_MIN_S, _SCAN_WAIT_MAX_S = 0.1, 0.5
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

    A session runs on the one server that has its lease in Redis. The host renews its leases, takes
    over orphans, whose leases have run out, and closes or suspends sessions that are idle.
    """

    def __init__(self, server_context: ServerContext, on_drop: Callable[[Session], None]) -> None:
        self._server_context = server_context
        self.sessions: dict[str, Session] = {}
        self.draining = False
        self._store, self._settings = server_context.store, server_context.settings
        self._redis = server_context.store.store
        self._on_drop = on_drop
        self._committer = Committer(server_context.store)
        self._tokens: dict[str, str] = {}
        self._starting: dict[str, asyncio.Task[Session]] = {}
        self._unrunnable: dict[str, _Unrunnable] = {}
        self._creating: list[float] = []
        """The load of each session that is on its way."""
        self._one_restore = asyncio.Lock()
        self._renewed_at = time.monotonic()
        self._renewal = asyncio.Event()

    async def run(self) -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                for loop in (
                    self._committer.run,
                    self._renew,
                    self._adopt_orphans,
                    self._housekeeping,
                    Upkeep(self._server_context, self.sessions.values).run,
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
        if self._leases_expired:
            await self._await_renewal()
        session.check(even_if_failed=True)
        session.used_at = time.monotonic()
        return session

    async def forward_if_held(self, session_id: str) -> None:
        """Raise HeldElsewhere if another server holds the session, so that the call goes there."""
        if session_id not in self.sessions and session_id not in self._starting:
            owner = await self._store.locate(session_id)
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
        self._tokens[entry.id] = entry.token
        # A call that learnt of it first may be trying to take it over, which our own lease forbids.
        while stray := self._starting.get(entry.id):
            await asyncio.wait([stray])
        if session := self.sessions.get(entry.id):
            return session
        return await self._start_once(entry.id, lambda _: self._bring_up(entry, None))

    async def take(self, session_id: str, token: str, restorer: Restorer | None) -> None:
        """Carry on a session whose owner has stopped it and given us its token."""
        await self._start_once(session_id, lambda _: self._claim(session_id, token, restorer))

    async def close(self, session_id: str) -> None:
        """End a session for good. What its scripts have saved is stored first."""
        entry = await self._store.entry(session_id)
        session, meta = self.sessions.get(session_id), None
        with contextlib.suppress(CorruptData, FormatTooNew, FailedPrecondition, HeldElsewhere):
            meta = META.read(entry.meta)
            if session is None and HEAD.read(entry.head).ticking:  # its server has just died
                with contextlib.suppress(Unavailable):
                    session = await self.find(session_id)
        if session is not None:
            await session.saves.write()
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
        self._tokens.pop(session_id, None)
        if session := self.sessions.pop(session_id, None):
            session.end(error)
            session.journal.close(error)
            self._on_drop(session)

    async def release_all(self) -> None:
        """Give up every lease, so that the next server need not wait for them to run out."""
        for session_id, token in list(self._tokens.items()):
            self.drop(session_id, Unavailable("this server is stopping"))
            await self._store.release(session_id, token)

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
        # One at a time, so that a session which kills this process is the only one blamed.
        async with self._one_restore:
            if session_id in self._unrunnable:
                raise await self._refusal(session_id)
            if self.draining or is_full(Load(0, len(self.sessions)), self._settings):
                raise Unavailable("no server has taken the session yet")
            return await self._claim(session_id, "", None)

    async def _claim(self, session_id: str, given_token: str, restorer: Restorer | None) -> Session:
        entry = await self._store.claim(session_id, given_token)
        if entry is None:
            raise Unavailable("the session is moving between servers")
        self._tokens[session_id] = entry.token
        # If anyone else has held it since, what was prepared may not be its past.
        is_current = restorer is not None and restorer.epoch + 1 == entry.epoch
        session = await self._bring_up(entry, restorer if is_current else None)
        log.info("taken over at tick %d", session.runner.tick, extra={"session": session_id})
        metrics.TAKEOVERS.labels("handed" if given_token else "orphaned").inc()
        return session

    async def _bring_up(self, entry: Entry, restorer: Restorer | None) -> Session:
        """Restore a session whose lease we have, or release it if this server cannot run it."""
        try:
            session = await self._restore(entry, restorer)
        except (ScriptsError, FormatTooNew, CorruptData) as cause:
            message = f"this server cannot run session {entry.id}: {cause}"
            log.warning("cannot be run here: %s", cause, extra={"session": entry.id})
            self._unrunnable[entry.id] = _Unrunnable(message, entry.position)
            self._tokens.pop(entry.id, None)
            await self._store.release(entry.id, entry.token)
            raise Unavailable(message) from None
        except Exception as error:
            self._tokens.pop(entry.id, None)
            if not isinstance(error, Error):
                log.exception("cannot be restored", extra={"session": entry.id})
            raise
        if self._tokens.get(entry.id) != entry.token:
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
                restorer = restorer or Restorer(self._server_context, entry)
                return await restorer.finish(entry, callbacks)
            except Unavailable:
                restorer = None
                await asyncio.sleep(_OUTAGE_RETRY_S)

    def _lose(self, lost_lease: LostLease, token: str) -> None:
        if self._tokens.get(lost_lease.session_id) == token:
            if not isinstance(lost_lease.error, NotFound):  # whoever closed it has said so
                log.info("no longer held here", extra={"session": lost_lease.session_id})
            self.drop(lost_lease.session_id, lost_lease.error)

    @property
    def _leases_expired(self) -> bool:
        return time.monotonic() - self._renewed_at > self._settings.lease_s

    async def _await_renewal(self) -> None:
        """Wait for the leases' renewal. If this process froze and Redis did not, one is due."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(self._settings.lease_s):
                while self._leases_expired and self._redis.failed_at < self._renewed_at:
                    self._renewal.clear()
                    await self._renewal.wait()
        if self._leases_expired:
            fault = self._redis.fault or Unavailable("Redis does not answer")
            raise type(fault)(f"the session is paused. {fault}")

    async def _renew(self) -> None:
        while True:
            asked_at, tokens = time.monotonic(), dict(self._tokens)
            with contextlib.suppress(Error):
                for lost_lease in await self._store.renew(tokens):
                    self._lose(lost_lease, tokens[lost_lease.session_id])
                self._renewed_at = asked_at
            self._renewal.set()
            await asyncio.sleep(self._settings.lease_s / _RENEWALS_PER_LEASE)

    async def _adopt_orphans(self) -> None:
        wait_s = 0.0
        while True:
            await asyncio.sleep(max(wait_s, _SCAN_WAIT_MIN_S))
            # After an outage every lease has run out, so give their owners time to renew them.
            if time.monotonic() - self._redis.failed_at < self._settings.lease_s / 2:
                continue
            with contextlib.suppress(Error):
                count = 100 + len(self._unrunnable)
                orphans, wait_s = await self._store.orphans(count, _SCAN_WAIT_MAX_S)
                for session_id in orphans:
                    await self._adopt_orphan(session_id)

    async def _adopt_orphan(self, session_id: str) -> None:
        if session_id in self._unrunnable:
            if await self._stopped_for_s(session_id) > self._settings.expire_after_s:
                # It may be a saved game, which only wants its scripts back.
                if self._settings.keep_played:
                    await self._store.suspend(session_id, "")
                else:
                    await self.close(session_id)
        elif session_id not in self._tokens:
            with contextlib.suppress(Exception):  # `_bring_up` logs what is worth logging
                await self._start_once(session_id, self._take_over)

    async def _housekeeping(self) -> None:
        while True:
            await asyncio.sleep(_HOUSEKEEPING_S if self.sessions else _EMPTY_HOUSEKEEPING_S)
            for session in list(self.sessions.values()):
                session.housekeeping(self._settings.seat_hold_s)
            held = time.monotonic() - self._renewed_at < self._settings.lease_s / 2
            if held and (idle := next(filter(self._is_idle, self.sessions.values()), None)):
                with contextlib.suppress(Error):
                    await self._retire(idle)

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
        if self._is_idle(session) and (token := self._tokens.get(session.id)):
            log.info("suspended until it is wanted", extra={"session": session.id})
            self.drop(session.id, Unavailable("the session is being suspended"))
            await self._store.suspend(session.id, token)
