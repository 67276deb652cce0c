"""Steps one session's world on the scheduler's threads, and lets the event loop reach it safely."""

import asyncio
import logging
import math
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, TypeVar

from tailrace.contract.errors import Error, SessionFailed
from tailrace_engine.core.system import WorldError
from tailrace_engine.features.audio.system import Audio
from tailrace_engine.features.events.log import Event, EventLog
from tailrace_engine.features.saves.leaderboards import Leaderboards, PostedScore
from tailrace_engine.features.saves.profiles import Profiles, SavedValue
from tailrace_engine.world import Checkpoint, World
from tailrace_runtime.snapshot import Snapshot
from tailrace_runtime.sounding import Voice
from tailrace_scene.core import limits
from tailrace_scene.cost import cost_of
from tailrace_sim import metrics
from tailrace_sim.stepping.contact_log import ContactLog
from tailrace_sim.stepping.followers import Followers
from tailrace_sim.stepping.gate import TickGate
from tailrace_sim.stepping.profiler import Profiler
from tailrace_sim.stepping.scheduler import Scheduler

log = logging.getLogger(__name__)

T = TypeVar("T")
ViewReader = Callable[[World, Snapshot], None]

DIGEST_PERIOD_TICKS = 60
_SLICE_S = 0.002  # cheap ticks run in a batch this long, and then other sessions run
_LATE_TICKS_MAX = 2  # a live world makes up this much lost time, and past it slows down
_SMOOTHING = 0.02  # each tick's share in the mean of their times
_VIEWS_KEPT = 256  # each differs from the one before
_SOUNDS_LOGGED_MAX = 4096
_PROFILED_TICKS = 600  # systems are timed for this long after each debug frame


@dataclass(frozen=True, eq=False)
class _Job:
    """A function that the event loop wants called on the world, once it has reached `tick`."""

    tick: int
    work: Callable[[World], Any]
    result: asyncio.Future[Any]


@dataclass(frozen=True)
class TickWrites:
    """What a tick's scripts saved and posted."""

    tick: int
    values: list[SavedValue]
    posts: list[PostedScore]


class Runner:
    """Owns one world. It takes each tick's inputs from its `gate`, and calls `World.step`.

    After a tick it publishes `snapshot`, `events`, `checkpoints` and `digests`, and calls its
    `listeners`. The `Session` is one, and wakes the feeds that stream frames.

    `run_slice`, `running_hook` and `abandon` are for the scheduler. The rest is for the event loop.
    """

    def __init__(self, name: str, scheduler: Scheduler, world: World | None, tick: int) -> None:
        self._name = name
        self.gate = TickGate(tick)
        self.scene = world.scene if world else None
        self.tick = tick
        """The last tick that ran to its end."""
        self.tick_s = cost_of(world.scene).tick_s if world else 0.0
        """What a live tick takes: an estimate at first, and then a mean."""
        self.ticking = False
        self.watched = False
        self.error: Error | None = None
        self.snapshot: Snapshot | None = None
        """Of a recent tick, while `watched`."""
        self.checkpoints: deque[Checkpoint] = deque(maxlen=2)
        self.digests: deque[tuple[int, str]] = deque()
        self.writes: deque[TickWrites] = deque()
        """Those that are yet to be stored, if `keeps_writes`."""
        self.keeps_writes = False
        self.has_stopped = False
        """The event that `stop_at` named has come, so no tick runs until it is called again."""
        self._stop_at: tuple[str, int] | None = None
        self.is_locked = False
        self.result: str | None = None
        """Of the match, as JSON. Once there is one, no tick runs."""
        self.events: tuple[Event, ...] = ()
        """The last that scripts emitted."""
        self.listeners: list[Callable[[], None]] = []
        """Called on the event loop after the world has stepped, failed or emitted events."""

        self._scheduler = scheduler
        self._loop = asyncio.get_running_loop()
        self._world = world
        self._jobs: deque[_Job] = deque()
        self._waiting_jobs: list[_Job] = []
        self._running_job: _Job | None = None
        self._is_abandoned = False
        self._target = tick
        self._next_tick_at = 0.0
        self._views: deque[Snapshot] = deque(maxlen=_VIEWS_KEPT)
        self._profiler: Profiler | None = None
        self._profiled_until = 0
        self._event_queues = Followers[deque[Event]]()
        self._contact_logs = Followers[ContactLog]()
        self._sound_logs = Followers[deque[Voice]]()
        self._view_readers = Followers[ViewReader]()

    @property
    def last_event(self) -> int:
        events = self.events
        return events[-1].number if events else 0

    @property
    def has_checkpoint_to_store(self) -> bool:
        """A restore would not make the writes before a checkpoint again, so those come first."""
        if not self.checkpoints:
            return False
        return not self.writes or self.writes[0].tick > self.checkpoints[0].tick

    def following_events(self) -> AbstractContextManager[deque[Event]]:
        """A queue that gets every event from now on, however many a tick has."""
        return self._event_queues.following(deque(maxlen=limits.EVENTS_WAITING_MAX))

    def following_contacts(self) -> AbstractContextManager[ContactLog]:
        """A log that gets every contact from now on. Read it in a `call`."""
        return self._contact_logs.following(ContactLog())

    def following_sounds(self) -> AbstractContextManager[deque[Voice]]:
        """A log of the sounds that begin from now on. Read it in a `call`."""
        return self._sound_logs.following(deque(maxlen=_SOUNDS_LOGGED_MAX))

    def following_views(self, reader: ViewReader) -> AbstractContextManager[ViewReader]:
        """Has the world's thread call a reader with `World.view`, after each tick and each job."""
        return self._view_readers.following(reader)

    def call(self, work: Callable[[World], T], at_tick: int = 0) -> asyncio.Future[T]:
        """Run a function between ticks, after running as fast as the gate allows to `at_tick`."""
        self._target = max(self._target, at_tick)
        return self.call_after(work, at_tick)

    def call_after(self, work: Callable[[World], T], at_tick: int) -> asyncio.Future[T]:
        """As `call`, but the world gets to the tick at its own pace, or never."""
        result: asyncio.Future[T] = self._loop.create_future()
        if self._is_abandoned:
            _settle(result, None, self.error)
        else:
            self._jobs.append(_Job(at_tick, work, result))
            self.wake()
        return result

    async def publish_snapshot(self) -> None:
        """Bring `snapshot` up to date, after a time without `watched`."""

        def publish(world: World) -> None:
            self.snapshot = world.snapshot()

        await self.call(publish)

    async def debug_snapshot(self) -> Snapshot:
        """A snapshot of the current tick, with the sections that the debug view adds."""

        def read(world: World) -> Snapshot:
            self._profiler = self._profiler or Profiler(world, time.perf_counter)
            self._profiled_until = world.tick + _PROFILED_TICKS
            return self._profiler.snapshot()

        return await self.call(read)

    def set_ticking(self, ticking: bool) -> None:
        if ticking and not self.ticking:
            self._next_tick_at = time.monotonic()
        self.ticking = ticking
        self.wake()

    def stop_at(self, event: str, after_tick: int) -> None:
        """Run no further than the next tick that emits an event of that name, or with "" any."""
        self._stop_at, self.has_stopped = (event, after_tick) if event else None, False

    def halt(self) -> None:
        """Give up running to a tick."""
        self._target = 0

    def end(self, error: Error) -> None:
        """Let go of the world. Calls fail with the error from now on."""
        self.error = error
        self.wake()

    def wake(self) -> None:
        self._scheduler.wake(self)

    def is_due(self) -> bool:
        """Whether this runner's next slice would begin a tick."""
        if self.error is not None or self._is_held:
            return False
        on_time = self.ticking and self._next_tick_at <= time.monotonic()
        return on_time or self.gate.started < self._target

    def view_at(self, tick: int | None = None) -> Snapshot:
        """The cameras and screens as they were at a recent tick, or as they are."""
        views = list(self._views)
        past = (view for view in reversed(views) if tick is None or view.tick <= tick)
        return next(past, views[0])

    def running_hook(self) -> Hashable:
        world = self._world
        return (self, self.gate.started) if world is not None and world.is_in_hook else None

    def abandon(self, cause: str) -> None:
        def fail_jobs() -> None:
            self._is_abandoned = True
            for job in filter(None, (*self._jobs, *self._waiting_jobs, self._running_job)):
                _settle(job.result, None, self.error)

        self.error = self.error or SessionFailed(f"at tick {self.gate.started}, {cause}")
        self._notify()
        self._loop.call_soon_threadsafe(fail_jobs)
        self.wake()

    def run_slice(self) -> float | None:
        """Run the jobs and ticks that are due. Returns when to run again, or None until woken."""
        if self.error is None and self._world is not None:
            try:
                self._run(self._world)
            except Exception as error:  # whatever goes wrong in one world stays in that world
                if not isinstance(error, WorldError):
                    log.exception("the engine has a fault", extra={"session": self._name})
                cause = error if isinstance(error, WorldError) else f"the engine failed: {error!r}"
                self.error = self.error or SessionFailed(str(cause))
                self._notify()
        if self.error is not None:
            self._world = self.snapshot = self._profiler = None
            for job in self._take_jobs(lambda job: True):
                self._finish(job, None, self.error)
            return None
        if self._is_held:
            return None
        if self.tick < self._target:
            return 0
        return self._next_tick_at if self.ticking else None

    @property
    def _is_held(self) -> bool:
        """Whether no tick may run now, whatever the clock says."""
        return bool(self.result) or self.has_stopped or self.gate.started >= self.gate.horizon

    def _run(self, world: World) -> None:
        self._look_for_stop(world)
        self._run_jobs(world)
        began_at, tick_before = time.monotonic(), self.tick
        began_s = self._scheduler.work_clock()
        if self.ticking and self._next_tick_at <= began_at and self._step(world):
            took_s = self._scheduler.work_clock() - began_s
            metrics.TICK_S.observe(took_s)
            self.tick_s += _SMOOTHING * (took_s - self.tick_s)
            period_s = 1 / world.scene.tick_hz
            self._next_tick_at = max(
                self._next_tick_at + period_s, began_at - _LATE_TICKS_MAX * period_s
            )
        while self.tick < self._target and self._step(world):
            if time.monotonic() - began_at > _SLICE_S:
                break
        if self.tick != tick_before:
            if self.watched:
                self.snapshot = world.snapshot()
            if self.watched or self.checkpoints:
                self._notify()
            self._run_jobs(world)

    def _step(self, world: World) -> bool:
        """Run one tick, if the gate allows it. Returns whether it did."""
        inputs = None if world.match.result or self.has_stopped else self.gate.begin_tick()
        if inputs is None:
            return False
        if world.tick >= self._profiled_until:
            self._profiler = None
        checkpoint = (self._profiler or world).step(inputs)
        values, posts = world.get(Profiles).changes, world.get(Leaderboards).posts
        if (values or posts) and self.keeps_writes:
            self.writes.append(TickWrites(world.tick, values, posts))
        if checkpoint:
            self.checkpoints.append(checkpoint)
        if world.tick % DIGEST_PERIOD_TICKS == 0:
            self.digests.append((world.tick, world.digest()))
        self.tick = world.tick
        if new_contacts := world.get(EventLog).new_contacts:
            for contact_log in self._contact_logs.logs:
                contact_log.add(world.tick, new_contacts)
        for sound_log in self._sound_logs.logs:
            sound_log.extend(it for it in world.get(Audio).just_begun if it.began == world.tick)
        self._publish(world)
        self._look_for_stop(world)
        return True

    def _look_for_stop(self, world: World) -> None:
        if (stop_at := self._stop_at) is not None and not self.has_stopped:
            event_log = world.get(EventLog)
            if event_log.events and event_log.events[-1].tick == world.tick > stop_at[1]:
                own = (it for it in event_log.burst or event_log.events if it.tick == world.tick)
                self.has_stopped = any(it.name == stop_at[0] for it in own)

    def _run_jobs(self, world: World) -> None:
        reached = math.inf if world.match.result or self.has_stopped else self.tick
        for job in self._take_jobs(lambda job: job.tick <= reached or job.result.done()):
            if job.result.done():
                continue
            self._running_job = job
            try:
                value = job.work(world)
            except Error as refusal:
                self._finish(job, None, refusal)
            except Exception:
                self._waiting_jobs.append(job)  # to hear of the session's failure
                raise
            else:
                self._publish(world)
                self._finish(job, value, None)
            self._running_job = None

    def _take_jobs(self, is_ready: Callable[[_Job], bool]) -> Iterator[_Job]:
        while self._jobs:
            self._waiting_jobs.append(self._jobs.popleft())
        for job in [job for job in self._waiting_jobs if is_ready(job)]:
            self._waiting_jobs.remove(job)
            yield job

    def _publish(self, world: World) -> None:
        """Copy out the world's new events and its view, which the event loop reads with no job."""
        event_log, published = world.get(EventLog), self.last_event
        if event_log.last_event != published:
            self.events = tuple(
                event_log.events
            )  # first, so that a new queue's owner finds them here
            for queue in self._event_queues.logs:
                queue.extend(event for event in event_log.burst if event.number > published)
            self._notify()
        if (self.is_locked, self.result) != (state := (world.match.is_locked, world.match.result)):
            self.is_locked, self.result = state
            self._notify()
        view = world.view()
        if not self._views or self._views[-1].sections != view.sections:
            self._views.append(view)
        for reader in self._view_readers.logs:
            reader(world, view)

    def _finish(self, job: _Job, value: object, error: Error | None) -> None:
        self._loop.call_soon_threadsafe(_settle, job.result, value, error)

    def _notify(self) -> None:
        def call_listeners() -> None:
            for listener in self.listeners:
                listener()

        self._loop.call_soon_threadsafe(call_listeners)


def _settle(result: asyncio.Future[Any], value: object, error: Error | None) -> None:
    if result.done():
        return
    if error is None:
        result.set_result(value)
    else:
        result.set_exception(error.with_traceback(None))
