"""Taking previews from the queue, and answering each once, whatever becomes of this worker."""

import asyncio
import contextlib
import logging
import time

from tailrace.contract.errors import Error, SessionFailed
from tailrace.contract.preview_wire import failure_to_wire
from tailrace.internal import preview_simulation_pb2
from tailrace_render.previews.preview_renderer import PreviewRenderer, SimServerLost
from tailrace_render.serving import metrics
from tailrace_render.serving.frame_scheduler import FrameScheduler
from tailrace_runtime.serving.tracing import span
from tailrace_runtime.store.members import Members
from tailrace_runtime.store.previews import Jobs, QueueEntry

log = logging.getLogger(__name__)

_ATTEMPTS_MAX = 3  # the first may have shared its worker with the culprit; the others run alone
_SILENCE_S = 3.0
_HOUSEKEEPING_S = 0.25
_ADOPTION_PERIOD_S = 0.5
_PAUSE_S = 0.05
# A few jobs at once overlap simulating, drawing and encoding. One that lasts gives up its place,
# so that short ones do not wait behind it.
_QUICK_JOBS_MAX, _QUICK_S, _JOBS_MAX = 4, 0.25, 8
_HAND_BACK_S = 1.0


class Consumer:
    """Takes jobs from the queue, runs a few at once on the `PreviewRenderer`, and stores results.

    A job that has crashed a process is tried again alone, and fails after three crashes.
    """

    def __init__(
        self,
        jobs: Jobs,
        preview_renderer: PreviewRenderer,
        scheduler: FrameScheduler,
        members: Members,
        address: str,
    ) -> None:
        self._jobs, self._preview_renderer, self._scheduler = jobs, preview_renderer, scheduler
        self._members, self._address = members, address
        self._attempt = f"the render worker at {address}"
        self._held: dict[QueueEntry, tuple[asyncio.Task[None], float]] = {}
        self._job_ended = asyncio.Event()
        self._running: set[QueueEntry] = set()
        self._run_alone_lock = asyncio.Lock()
        self._adopt_at = 0.0

    async def run(self) -> None:
        """Until cancelled. What is then under way goes back to the queue."""
        housekeeping = asyncio.create_task(self._housekeeping())
        try:
            while True:
                await self._until_free()
                try:
                    for entry in await self._next():
                        self._hold(entry)
                except Error:  # the store logs an outage
                    self._adopt_at = 0
                    await asyncio.sleep(_PAUSE_S)
        finally:
            housekeeping.cancel()
            await self._hand_back()

    async def _until_free(self) -> None:
        while not self._room():
            self._job_ended.clear()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_PAUSE_S):
                    await self._job_ended.wait()

    def _room(self) -> int:
        """How many more jobs to take now."""
        if self._run_alone_lock.locked():
            return 0
        if self._scheduler.is_live:
            others = self._members.loads("render-worker", "previews")
            if any(not load.count for at, load in others.items() if at != self._address):
                return 0  # it has no viewers to disturb
        since = time.monotonic() - _QUICK_S
        quick = sum(began > since for _, began in self._held.values())
        return max(min(_QUICK_JOBS_MAX - quick, _JOBS_MAX - len(self._held)), 0)

    async def _next(self) -> list[QueueEntry]:
        if time.monotonic() > self._adopt_at:
            if entry := await self._jobs.adopt(_SILENCE_S):
                metrics.ADOPTED.inc(entry not in self._held)
                return [entry]
            self._adopt_at = time.monotonic() + _ADOPTION_PERIOD_S
        return await self._jobs.take(self._room() or 1)

    def _hold(self, entry: QueueEntry) -> None:
        def forget(task: asyncio.Task[None]) -> None:
            del self._held[entry]
            self._job_ended.set()

        if entry not in self._held:  # it may be our own, after a long draw
            task = asyncio.create_task(self._work(entry))
            self._held[entry] = task, time.monotonic()
            task.add_done_callback(forget)

    async def _work(self, entry: QueueEntry) -> None:
        """Run one job, with no other beside it if an earlier attempt crashed.

        If Redis is away, the entry falls silent and is adopted when it returns.
        """
        is_attempt_noted = True
        try:
            started = await self._jobs.start(entry, self._attempt)
            if started is not None and started[1]:
                # An attempt that was only cancelled is cleared at its worker's next housekeeping.
                is_attempt_noted = False
                await asyncio.sleep(2 * _HOUSEKEEPING_S)
                is_attempt_noted = True
                started = await self._jobs.start(entry, self._attempt)
            if started is None:
                return
            packed_job, crashed = started
            is_attempt_noted = not crashed
            if len(crashed) >= _ATTEMPTS_MAX:
                await self._give_up(entry, crashed)
            elif crashed:
                async with self._run_alone_lock:
                    while self._running:
                        self._job_ended.clear()
                        await self._job_ended.wait()
                    is_attempt_noted = True
                    await self._jobs.note_attempt(entry, self._attempt)
                    await self._make(entry, preview_simulation_pb2.Job.FromString(packed_job))
            else:
                async with self._run_alone_lock:
                    self._running.add(entry)
                await self._make(entry, preview_simulation_pb2.Job.FromString(packed_job))
        except Error:
            pass
        except asyncio.CancelledError:
            metrics.JOBS.labels("stopped").inc()
            if is_attempt_noted:  # or it would clear that of a dead worker with the same address
                with contextlib.suppress(Error):
                    await self._jobs.clear_attempt(entry, self._attempt)
            raise
        finally:
            self._running.discard(entry)

    async def _make(self, entry: QueueEntry, job: preview_simulation_pb2.Job) -> None:
        try:
            with span("make preview", job.traceparent, "CONSUMER"):
                result = await self._preview_renderer.make(job)
        except SimServerLost as lost:
            await self._jobs.clear_attempt(entry, self._attempt)
            await self._jobs.note_attempt(entry, f"the sim server at {lost.address}")
            await self._jobs.hand_back(entry)
            return
        except Exception as error:
            if not isinstance(error, Error):
                log.exception("cannot make the preview %s", entry.key)
            cause = error if isinstance(error, Error) else Error(f"the worker failed: {error!r}")
            result = preview_simulation_pb2.Result(failure=failure_to_wire(cause))
        is_made = result.HasField("preview")
        metrics.JOBS.labels("made" if is_made else "failed").inc()
        budget = job.cache_bytes if is_made and not result.foreign else 0
        await self._jobs.finish(entry, result.SerializeToString(), budget, forget_attempts=True)

    async def _give_up(self, entry: QueueEntry, crashed: list[str]) -> None:
        cause = f"the preview ended {len(crashed)} processes as they made it: {', '.join(crashed)}"
        log.warning("%s: %s", entry.key, cause)
        metrics.JOBS.labels("failed").inc()
        failure = failure_to_wire(SessionFailed(f"{cause}; their logs have the traceback"))
        packed = preview_simulation_pb2.Result(failure=failure).SerializeToString()
        await self._jobs.finish(entry, packed, 0, forget_attempts=False)

    async def _housekeeping(self) -> None:
        while True:
            await asyncio.sleep(_HOUSEKEEPING_S)
            if held := dict(self._held):
                with contextlib.suppress(Error):
                    for entry in await self._jobs.keep_working(list(held)):
                        held[entry][0].cancel()

    async def _hand_back(self) -> None:
        held = dict(self._held)
        for task, _ in held.values():
            task.cancel()
        with contextlib.suppress(Error, TimeoutError):
            async with asyncio.timeout(_HAND_BACK_S):
                await asyncio.gather(*(task for task, _ in held.values()), return_exceptions=True)
                for entry in held:
                    await self._jobs.hand_back(entry)
