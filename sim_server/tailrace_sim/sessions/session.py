"""A session that this server holds."""

import asyncio
import contextlib
import logging
import secrets
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TypeVar

from tailrace.contract.errors import (
    Error,
    FailedPrecondition,
    InvalidArgument,
    ResourceExhausted,
    SessionFailed,
)
from tailrace.v1 import session_pb2
from tailrace_engine.core.inputs import Edit, Pause, Released
from tailrace_engine.features.scripting.edits import Edits
from tailrace_engine.features.ui.hud import Hud
from tailrace_engine.world import World
from tailrace_runtime.store.sessions import Entry
from tailrace_scene.core import limits
from tailrace_scene.features.match.invitation import Invitation
from tailrace_sim.history.records import Meta, Until
from tailrace_sim.sessions.journal import Journal
from tailrace_sim.sessions.listening import listening
from tailrace_sim.sessions.saves import SessionSaves
from tailrace_sim.sessions.seating import Seating
from tailrace_sim.sessions.seats import Seats, Viewer
from tailrace_sim.stepping.runner import Runner

log = logging.getLogger(__name__)

T = TypeVar("T")

# A session that is new, or has just lost its viewers, still counts as load for this long.
_EXPECTED_S = 5.0
# In a larger audience, news of who watches is gathered for this long for each listener. Otherwise
# every arrival would cost a message to everyone.
_SMALL_AUDIENCE, _AUDIENCE_DELAY_S = 8, 0.004


class Session:
    """One running game: a world's `runner`, the `journal` of its inputs and its viewers' `seats`.

    Every change to the world is added to the journal, and reaches the runner only once it is
    stored. A live session ticks by the clock while it has viewers, and a stepped one only in
    `step`.
    """

    def __init__(
        self,
        entry: Entry,
        meta: Meta,
        runner: Runner,
        journal: Journal,
        seats: Seats,
        saves: SessionSaves,
    ) -> None:
        self.id, self.entry, self.meta = entry.id, entry, meta
        self.runner, self.journal, self.seats = runner, journal, seats
        self.saves = saves
        self.web_url = ""
        """The gateway that its screens invite people to."""
        self.run_id = secrets.token_hex(8)
        """New at each restore."""
        self.restored_event = runner.last_event
        """The number of the last event that this run has from the one before."""
        self.world_key = f"{entry.id}:{self.run_id}"
        """Names this world to the workers."""
        self.used_at = time.monotonic()
        self.listeners: set[asyncio.Event] = set()
        """Events of Join streams and waiting calls. Set when the status or the viewers change."""
        self.watchers: set[asyncio.Event] = set()
        """Events of Watch streams. Set at the same times, and also for each new snapshot."""

        self._ticking_changed_at = self.used_at
        self._ended: Error | None = None
        self._step_lock = asyncio.Lock()
        self.seating = Seating(self)
        self._notified_events = runner.events
        self._notified_match = runner.is_locked, runner.result
        self._notified_status: Hashable = None
        self._audience_news: asyncio.TimerHandle | None = None
        self._inputs_for_tick: tuple[int, Counter[int]] = -1, Counter()
        runner.listeners.append(self._on_runner_changed)
        journal.stall_listeners.append(self._notify)

    @property
    def has_viewers(self) -> bool:
        return bool(self.watchers) or any(viewer.stream for viewer in self.seats.viewers.values())

    @property
    def may_tick(self) -> bool:
        is_over = self.runner.error is not None or self.runner.result is not None
        return self.meta.live and not self.journal.paused and not is_over

    @property
    def is_locked(self) -> bool:
        return self.runner.is_locked or self.runner.result is not None

    @property
    def takes_strangers(self) -> bool:
        """Whether join-or-create may send players here. A game that all have left stays over."""
        free = len(self.seats.free())
        is_abandoned = self.journal.is_played and free == self.meta.scene.players
        return self.may_tick and not self.is_locked and bool(free) and not is_abandoned

    @property
    def is_behind(self) -> bool:
        """Whether `catch_up` has anything to do."""
        is_finishing = self.journal.result != self.runner.result and not self.journal.failure
        return self.seating.is_unsettled or is_finishing or self.saves.should_write

    @property
    def running_load(self) -> float:
        """The share of the server's time that it takes while it ticks."""
        return self.runner.tick_s * self.meta.scene.tick_hz

    @property
    def load(self) -> float:
        is_expected = (
            self.runner.ticking or time.monotonic() - self._ticking_changed_at < _EXPECTED_S
        )
        return self.running_load if self.may_tick and is_expected else 0

    def summary(self) -> Hashable:
        """A value that changes whenever viewers should be sent the session's description again."""
        return self._status(), tuple(self.seats.viewers)

    def _status(self) -> Hashable:
        """The part of `summary` that viewers must hear of at once."""
        journal = self.journal
        status = journal.failure, journal.paused, journal.stall is None, self.runner.ticking
        seats = tuple(self.seats.free()), self.is_locked
        return status, seats, journal.result

    def check(self, *, even_if_failed: bool = False) -> None:
        """Raise unless this server still runs the session."""
        if self._ended is not None:
            raise self._ended.with_traceback(None)
        if self.journal.failure and not even_if_failed:
            raise SessionFailed(self.journal.failure)

    def end(self, error: Error) -> None:
        """Stop serving it. Streams and calls end with the error; the journal is the caller's."""
        self._ended = error
        self.runner.end(error)
        self._notify()

    def fail(self, cause: str) -> None:
        """Stop the world for good. The cause is stored, and the history can still be saved."""
        log.warning("failed: %s", cause, extra={"session": self.id})
        self.journal.failure = cause
        self.runner.end(SessionFailed(cause))
        self.journal.add()
        self.viewers_changed()

    def housekeeping(self, seat_hold_s: float) -> None:
        """Do what is due by the clock, such as freeing seats. Call several times a second."""
        now = time.monotonic()
        self.journal.extend_horizon()
        if self.has_viewers or self._step_lock.locked():
            self.used_at = now
        for viewer in list(self.seats.viewers.values()):
            if viewer.stream is None and now - viewer.away_since > seat_hold_s:
                self.seating.leave(viewer)
            elif viewer.release_keys_at is not None and viewer.release_keys_at < now:
                viewer.release_keys_at = None
                # A stepped session knows no clock, so there only an input releases a key.
                if self.meta.live and viewer.player and not self.journal.failure:
                    self.journal.add([Released(viewer.player)])

    async def invite_to(self, web_url: str) -> None:
        self.web_url, invitation = web_url, Invitation(self.meta.code, web_url)
        await self.runner.call(lambda world: world.get(Hud).show_invitation(invitation))
        await self.runner.publish_snapshot()
        self._notify()

    async def catch_up(self) -> None:
        """Let the world have every join and leave, and store what it has saved, and its result."""
        await self.seating.settle()
        result = self.runner.result
        await self.saves.write()
        if result is not None and self.journal.result is None:
            log.info("finished", extra={"session": self.id})
            self.journal.result = result
            self._notify()
            await self.journal.commit()

    def receive(self, viewer: Viewer, message: session_pb2.SequencedInput) -> None:
        """Take an input from a Join stream, unless it is a repeat. Its next stop is the journal."""
        self.check()
        if not 0 < message.sequence <= viewer.sequence:
            self._admit([viewer.player] if viewer.player and not self.runner.result else [])
            self.journal.add(self.seats.receive(viewer, message), viewer)

    def viewers_changed(self) -> None:
        """Start or stop ticking and taking snapshots, to suit who is now connected."""
        ticking = self.may_tick and self.has_viewers
        self.runner.watched = bool(self.watchers)
        if ticking != self.runner.ticking:
            self._ticking_changed_at = time.monotonic()
            self.runner.set_ticking(ticking)
            self.journal.add()
        audience = len(self.listeners) + len(self.watchers)
        if audience <= _SMALL_AUDIENCE or self._status() != self._notified_status:
            self._notify()
        elif self._audience_news is None:
            loop = asyncio.get_running_loop()
            self._audience_news = loop.call_later(audience * _AUDIENCE_DELAY_S, self._notify)

    async def set_paused(self, paused: bool) -> None:
        if not self.meta.live:
            raise FailedPrecondition("only a live session can be paused or resumed")
        self._check_unfinished()
        async with self._step_lock:
            if paused != self.journal.paused:
                self.journal.add([Pause(paused)])
            self.journal.paused = paused
            self.viewers_changed()
            await self.journal.commit()
            await self.runner.call(lambda world: None)  # a tick that had begun is now over

    async def wait_for(self, marks: Iterable[session_pb2.ViewerSequence]) -> None:
        """Wait until each of these viewers' inputs are stored, up to a sequence number."""
        for mark in marks:
            viewer = self.seats.find(mark.viewer_id)
            with listening(viewer.listeners, self.listeners) as changed:
                while self.seats.find(mark.viewer_id).acknowledged < mark.sequence:
                    self.check()
                    await changed.wait()
                    changed.clear()

    async def edit(self, request_id: str, edits: Sequence[Edit]) -> None:
        """Check edits and store them for the next tick. A retried request is applied only once."""

        def check(world: World) -> None:
            # An edit may be of an entity that an earlier one is yet to spawn.
            may_be_coming = any(isinstance(item, Edit) for item in self.runner.gate.waiting())
            for edit in edits:
                try:
                    world.get(Edits).check(edit, may_be_coming=may_be_coming)
                except (LookupError, ValueError) as error:
                    raise InvalidArgument(str(error)) from None
                may_be_coming = True

        if request_id not in self.journal.requests:
            self._check_unfinished()
            await self.runner.call(check)
        if request_id not in self.journal.requests:  # its own retry may have come meanwhile
            self._admit([0] * len(edits))
            self.journal.add(edits)
            if request_id:
                self.journal.remember_request(request_id, 0)
        await self.journal.commit()

    async def step(self, request: session_pb2.StepRequest, read: Callable[[World, int], T]) -> T:
        """Run a number of ticks, and return what `read` makes of the world after the last.

        It is also given the number of ticks that ran, which is fewer if it ended early.
        """
        async with self._step_lock:
            self.check()
            target = self.journal.requests.get(request.request_id)
            began = f"\n{request.request_id}"  # a step that ends early is remembered twice
            if target is None:
                self._check_unfinished()
            if self.meta.live and not self.journal.paused:
                raise FailedPrecondition("a live session runs by the clock; pause it to step it")
            if target is None:
                await self.seating.read_leaderboards()
                target = self.runner.gate.started + request.ticks
                if request.inputs:
                    self._admit([item.player or 1 for item in request.inputs])
                    self.journal.add(self.seats.receive_direct(request.inputs))
                if request.request_id:
                    self.journal.remember_request(request.request_id, target)
                if request.request_id and request.until_event:
                    self.journal.remember_request(began, target - request.ticks)
            first, last = max(target - request.ticks, 0), target
            if request.until_event:
                first = self.journal.requests.get(began, first)
            with self._stopping_at(request):
                state = await self._run_to(
                    last, lambda world: read(world, min(world.tick, last) - first)
                )
        await self.catch_up()
        return state

    @contextlib.contextmanager
    def _stopping_at(self, request: session_pb2.StepRequest) -> Iterator[None]:
        if not request.until_event:
            yield
            return
        until = Until(request.request_id, request.until_event, self.runner.gate.started)
        self.journal.until = until
        self.runner.stop_at(until.event, until.after_tick)
        try:
            yield
        finally:
            if self.runner.has_stopped and until.request_id:
                self.journal.remember_request(until.request_id, self.runner.tick)
            self.journal.until = None
            self.runner.stop_at("", 0)
            self.journal.add()

    def _check_unfinished(self) -> None:
        if self.runner.result is not None:
            raise FailedPrecondition(f"the match finished at tick {self.runner.tick}")

    async def run_idle_to(self, tick: int) -> None:
        """Run a live world whose clock has stopped for want of viewers."""
        async with self._step_lock:
            if self.may_tick:
                await self._run_to(tick, lambda world: None)

    async def _run_to(self, target: int, read: Callable[[World], T]) -> T:
        """Run to a tick, one checkpoint period at a time, so that no restore has far to replay."""
        try:
            while True:
                until = min(target, self.runner.gate.started + self.meta.period)
                self.journal.step_until = until
                await self.journal.commit()
                if until == target or self.runner.result or self.runner.has_stopped:
                    return await self.runner.call(read, until)
                await self.runner.call(lambda world: None, until)
                await self.saves.write()
        finally:
            self.journal.step_until = 0
            if self.runner.tick < target:
                self.runner.halt()
                self.journal.add()

    def _admit(self, players: Sequence[int]) -> None:
        """Count an input for each of these players against the next tick's limit."""
        tick, counts = self._inputs_for_tick
        if tick != self.runner.gate.started:
            counts = Counter()
        counts = counts + Counter(players)
        if any(counts[player] > limits.INPUTS_PER_TICK_MAX for player in players):
            raise ResourceExhausted(
                f"a player may have {limits.INPUTS_PER_TICK_MAX} inputs waiting for one tick"
            )
        self._inputs_for_tick = self.runner.gate.started, counts

    def _on_runner_changed(self) -> None:
        """The runner has a new snapshot, checkpoint, event or error. This wakes each `Feed`."""
        if isinstance(self.runner.error, SessionFailed) and not self.journal.failure:
            self.fail(str(self.runner.error))
        if self.runner.has_checkpoint_to_store:
            self.journal.add()
        if self._notified_match != (match := (self.runner.is_locked, self.runner.result)):
            self._notified_match = match
            self.journal.add()
            self.viewers_changed()
        if self._notified_events is not self.runner.events:
            self._notified_events = self.runner.events
            self._notify()
        for watcher in self.watchers:
            watcher.set()

    def _notify(self) -> None:
        if self._audience_news is not None:
            self._audience_news.cancel()
        self._audience_news, self._notified_status = None, self._status()
        for listener in (*self.listeners, *self.watchers):
            listener.set()
