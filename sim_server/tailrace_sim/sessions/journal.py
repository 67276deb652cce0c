"""A session's write-ahead log: inputs are stored in Redis before the world may see them."""

import asyncio
import math
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from tailrace.contract.errors import Error
from tailrace.script import StickEvent
from tailrace_engine.core.inputs import Input, SavePoint, is_players
from tailrace_runtime.store.appender import Appender
from tailrace_runtime.store.commands import Command
from tailrace_runtime.store.sessions import Entry, LostLease
from tailrace_runtime.store.writes import Writes
from tailrace_scene.core.limits import MIB
from tailrace_sim.history.envelope import encode_checkpoint
from tailrace_sim.history.records import HEAD, RECORD, VIEWER, Digest, Head, Record, Until
from tailrace_sim.history.retention import retained
from tailrace_sim.sessions.seats import Viewer
from tailrace_sim.sessions.settings import SimSettings
from tailrace_sim.stepping.runner import Runner

_REQUESTS_KEPT = 32
# A live world may run this far past its last append. A restore replays all of it.
_LEAD_S = 0.4
_GAP_MAX_S = 3  # between stored checkpoints, unless the world makes them less often
# An acknowledgement costs the servers as much as its input, and nothing waits for those of a
# controller's sticks. So one is sent for all that came in this time.
_TILTS_ACKNOWLEDGED_S = 1.0


@dataclass
class _Batch:
    """The changes for one append, and the callers who wait for them to be stored."""

    inputs: list[Input] = field(default_factory=list)
    viewers: dict[str, Viewer] = field(default_factory=dict)
    waiters: list[asyncio.Future[None]] = field(default_factory=list)

    def finish(self, error: Error | None) -> None:
        for waiter in self.waiters:
            if waiter.done():
                continue
            if error is None:
                waiter.set_result(None)
            else:
                waiter.set_exception(error.with_traceback(None))
        self.waiters.clear()


@dataclass(frozen=True)
class _InFlight:
    """An append that has been built, and is not yet known to be stored."""

    batch: _Batch
    head: Head
    sequences: dict[Viewer, int]


@dataclass(frozen=True)
class JournalCallbacks:
    """How a journal reaches the server that holds its session."""

    on_change: "Callable[[Journal], None]"
    """There is something to store."""
    on_lost: Callable[[LostLease], None]
    """Redis has refused an append, since the session is no longer this server's."""


class Journal:
    """Gathers a session's changes into one append at a time.

    `add` tells the `Committer`, which calls `prepare`, sends the append and calls `complete`. Once
    the append is stored, `complete` hands its inputs to the runner's `TickGate`.
    """

    def __init__(
        self,
        entry: Entry,
        head: Head,
        checkpoint_ticks: Collection[int],
        runner: Runner,
        fingerprint: str,
        tick_hz: int,
        settings: SimSettings,
        callbacks: JournalCallbacks,
    ) -> None:
        self.is_played = head.is_played
        self.paused, self.failure = head.paused, head.failure
        self.saved_tick, self.result = head.saved_tick, head.result
        self.announced, self.kicked = head.announced, head.kicked
        self.requests = dict(head.requests)
        self.stall: Error | None = None
        """Why the last attempt failed, until one succeeds."""

        self.stall_listeners: list[Callable[[], None]] = []
        """Called when a stall begins or ends."""
        self.until: Until | None = None
        self.step_until = 0
        """The tick that a step in progress is to be allowed to reach, or 0."""
        self._callbacks = callbacks
        self._lead_ticks = max(math.ceil(_LEAD_S * tick_hz), 2)

        self._appender, self._tick_hz = Appender(entry), tick_hz
        self._first_position = entry.position + 1
        self.key = self._appender.key
        """One of the session's, which says where its appends go."""
        self._checkpoint_gap, self._save_point_at = 0, 0
        self._runner, self._fingerprint = runner, fingerprint
        self._checkpoint_ticks, self._first_tick = set(checkpoint_ticks), head.first_tick
        # The whole run is kept while it fits in these bytes, and after that only a window of it.
        self._whole_bytes_max = settings.journal_mib * MIB
        self._window_ticks = math.ceil(settings.history_s * tick_hz)
        self._bytes = head.journal_bytes
        self._next = _Batch()
        self._in_flight: _InFlight | None = None
        self._closed: Error | None = None
        self._changed = False
        self._unacknowledged: dict[Viewer, tuple[int, int]] = {}
        """Each viewer's last input that is stored, and its tick."""
        self._acknowledges_at_s = 0.0

    @property
    def has_work(self) -> bool:
        return self._closed is None and (self._changed or self._in_flight is not None)

    def add(self, inputs: Collection[Input] = (), viewer: Viewer | None = None) -> None:
        """Store these soon, along with the head, and any new checkpoint and digests."""
        if self._runner.result is None:  # or no tick would ever take them
            self._next.inputs += inputs
        self.is_played = self.is_played or any(map(is_players, inputs))
        if viewer is not None:
            self._next.viewers[viewer.id] = viewer
        self._changed = True
        self._callbacks.on_change(self)

    def extend_horizon(self) -> None:
        """Append early enough that a live world never has to wait at its gate."""
        gate = self._runner.gate
        if self._runner.ticking and gate.horizon - gate.started <= self._lead_ticks / 2:
            self.add()

    @property
    def ticks_since_checkpoint(self) -> int:
        return self._runner.tick - max(*self._checkpoint_ticks, self._save_point_at, 0)

    def space_checkpoints(self, every_s: float, period: int) -> None:
        """Store a live world's checkpoints no more often than this."""
        longest = max(period, _GAP_MAX_S * self._tick_hz)
        self._checkpoint_gap = min(math.ceil(every_s * self._tick_hz), longest)

    def ask_for_checkpoint(self, period: int) -> bool:
        """Unless it is too soon, or the world's own come often enough. Returns whether it did."""
        gap = self._checkpoint_gap
        if gap >= period or self.ticks_since_checkpoint < gap or self._runner.checkpoints:
            return False
        self._save_point_at = self._runner.tick
        self.add([SavePoint()])
        return True

    def remember_request(self, request_id: str, tick: int) -> None:
        """Note the tick that a request ends on, so that a retry is not applied twice."""
        self.requests[request_id] = tick
        if len(self.requests) > _REQUESTS_KEPT:
            del self.requests[next(iter(self.requests))]

    async def commit(self) -> None:
        """Return once all changes so far are stored. After an error they are still on their way."""
        if self._closed is not None:
            raise self._closed
        waiter = asyncio.get_running_loop().create_future()
        self._next.waiters.append(waiter)
        self.add()
        await waiter

    def close(self, error: Error) -> None:
        self._closed = error
        self._fail_waiters(error)

    def prepare(self) -> Command | None:
        """The append to send now, if there is one."""
        runner = self._runner
        # A flood of inputs must not hold up a tick that is due, and has inputs stored already.
        must_wait = bool(self._next.inputs) and runner.is_due() and bool(runner.gate.waiting())
        if self._in_flight is None and self.has_work and not must_wait:
            self._in_flight = self._build_append(self._next)
            self._next, self._changed = _Batch(), False
        return self._appender.command() if self._in_flight and self.has_work else None

    def complete(self, reply: bytes | int | Error) -> None:
        """Take Redis's reply to the last prepared append. Once it is stored, its ticks may run."""
        sent = self._in_flight
        if sent is None or self._closed is not None:
            return
        outcome, was_stalled = self._appender.outcome(reply), self.stall is not None
        self.stall = outcome if isinstance(outcome, Error) else None
        if isinstance(outcome, Error):
            self._fail_waiters(outcome)
        elif isinstance(outcome, LostLease):
            self.close(outcome.error)
            self._callbacks.on_lost(outcome)
        elif outcome == "stored":
            self._in_flight = None
            inputs = {sent.head.tick + 1: sent.batch.inputs} if sent.batch.inputs else {}
            self._runner.gate.grant(sent.head.until_tick, inputs)
            if self._runner.ticking or self._runner.is_due():
                self._runner.wake()
            self._acknowledge(sent)
            sent.batch.finish(None)
        if was_stalled != (self.stall is not None):
            for listener in self.stall_listeners:
                listener()

    def _acknowledge(self, sent: _InFlight) -> None:
        for viewer, sequence in sent.sequences.items():
            self._unacknowledged[viewer] = sequence, sent.head.tick + 1
        # While a world ticks, appends keep coming, so a later one will do it.
        may_wait = self._runner.ticking and not sent.batch.waiters
        if time.monotonic() >= self._acknowledges_at_s:
            may_wait, self._acknowledges_at_s = False, time.monotonic() + _TILTS_ACKNOWLEDGED_S
        has_only_tilts = all(isinstance(item, StickEvent) for item in sent.batch.inputs)
        for viewer in list(self._unacknowledged):
            is_steering = has_only_tilts or viewer not in sent.sequences
            if not (may_wait and is_steering and viewer.viewport.controller):
                viewer.stored(*self._unacknowledged.pop(viewer))

    def _wanted_horizon(self) -> int:
        """The last tick that the next append should allow the world to run."""
        runner = self._runner
        if runner.error is not None or runner.result is not None:
            return 0
        return runner.gate.started + self._lead_ticks if runner.ticking else self.step_until

    def _fail_waiters(self, error: Error) -> None:
        self._next.finish(error)
        if self._in_flight is not None:
            self._in_flight.batch.finish(error)

    def _build_append(self, batch: _Batch) -> _InFlight:
        runner, writes, position = self._runner, Writes(), self._appender.position + 1
        tick, until_tick = runner.gate.reserve(
            self._wanted_horizon(), for_inputs=bool(batch.inputs)
        )
        if position == self._first_position:
            writes.clear_attempts()
        if batch.inputs:
            self._add_record(writes, Record(tick + 1, position, batch.inputs))
        for viewer in batch.viewers.values():
            writes.set_viewer(viewer.id, None if viewer.has_left else VIEWER.write(viewer.record()))
        while runner.digests:
            at, value = runner.digests.popleft()
            self._add_record(writes, Record(at, digest=Digest(value, self._fingerprint)))
        if runner.has_checkpoint_to_store:
            self._add_checkpoints(writes)
        head = Head(
            runner.tick if self.failure or self.result else tick,
            until_tick,
            self._first_tick,
            runner.ticking,
            self.paused,
            self.failure,
            self.requests,
            self.is_played,
            self._bytes,
            self.saved_tick,
            self.result,
            runner.is_locked or self.result is not None,
            self.announced,
            self.kicked,
            self.until,
        )
        writes.set_head(HEAD.write(head))
        sequences = {viewer: viewer.sequence for viewer in batch.viewers.values()}
        self._appender.begin(writes, is_playing=runner.ticking, is_routine=not batch.waiters)
        return _InFlight(batch, head, sequences)

    def _add_record(self, writes: Writes, record: Record) -> None:
        writes.add_record(record.tick, encoded := RECORD.write(record))
        self._bytes += len(encoded)

    def _add_checkpoints(self, writes: Writes) -> None:
        while self._runner.has_checkpoint_to_store:
            checkpoint = self._runner.checkpoints.popleft()
            age = checkpoint.tick - max(self._checkpoint_ticks, default=0)
            was_asked_for = self._save_point_at > checkpoint.tick - age
            if age >= self._checkpoint_gap or was_asked_for or not self._runner.ticking:
                self._checkpoint_ticks.add(checkpoint.tick)
                writes.set_checkpoint(checkpoint.tick, encode_checkpoint(checkpoint))
        if not writes.checkpoints:
            return
        kept, window_start = retained(self._checkpoint_ticks, self._first_tick, self._window_ticks)
        if self._first_tick or self._bytes > self._whole_bytes_max:
            self._first_tick = window_start
        for tick in self._checkpoint_ticks - kept:
            writes.set_checkpoint(tick, None)
        self._checkpoint_ticks = kept
        writes.drop_records(self._first_tick - 1)
