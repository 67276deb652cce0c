"""Runs each world whose tick is due, and background tasks in between, with slow ones set aside."""

import contextlib
import math
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from tailrace_sim.stepping.slices import Slice, Work

_LOOK_PERIOD_S = 0.02
_SHARED_SLICE_MAX_S = 0.05  # past it, another thread carries on with the other worlds
_SLOW_MEMORY_S = 2.0  # a world stays off the shared thread for this long after a slow slice
_IDLE_WAIT_S = 1.0
_FIRST_SLICE_S = 0.002  # a guess, for a background task that has had none
_BACKGROUND_SHARE_MIN = 0.05  # they get this even if it delays a tick, or they would never end
_SLOW_BACKGROUND_SHARE = 0.25  # while sessions tick, with which a script competes for the GIL


class _Running(threading.local):
    slice: Slice | None = None


class Scheduler:
    """Quick worlds take turns on one shared thread, and a slow slice has a thread to itself.

    A slice cannot be cut short. When one overruns, it keeps the thread that it is on, and a new
    thread becomes the shared one. Kernels release the GIL, and Python code takes turns at it.

    Only the shared thread, outside a slice, touches the queues of work. The public methods may
    be called from any thread.
    """

    def __init__(self) -> None:
        # Not SimpleQueue: on Python 3.11, its `get` can miss a very short timeout and never return.
        # Nor Queue, whose conditions are written in Python.
        self._woken: deque[Work] = deque()
        self._no_news = threading.Lock()
        """Released to end the shared thread's wait, which takes it again."""
        self._due: dict[Work, float] = {}
        self._background: deque[tuple[Work, float]] = deque()  # with its last slice
        self._slow_background: deque[Work] = deque()
        self._background_due_at = self._slow_background_due_at = 0.0
        self._slow_until = weakref.WeakKeyDictionary[Work, float]()

        self._replacing = threading.Lock()
        self._current: Slice | None = None
        """On the shared thread. It is set aside, or ends there, under `_replacing`."""
        self._aside: dict[Work, Slice] = {}
        self._woken_aside: set[Work] = set()
        self._returned: deque[Slice] = deque()
        self._running = _Running()
        self._is_stopped = False
        self._failure: BaseException | None = None

    def wake(self, runner: Work) -> None:
        self._woken.append(runner)
        self._end_wait()

    def add_background_task(self, task: Work) -> None:
        """Work with no deadline, such as a preview's world. It runs until a slice returns None."""
        self._background.append((task, _FIRST_SLICE_S))
        self._end_wait()

    def stop(self) -> None:
        self._is_stopped = True
        self._end_wait()

    def run(self, watch: Callable[[Sequence[Slice]], None] = lambda slices: None) -> None:
        """Until `stop`. This thread runs no world, and often gives `watch` the slices set aside."""
        self._start(self._share)
        while not self._is_stopped or self._is_working():
            time.sleep(_LOOK_PERIOD_S)
            with self._replacing:
                current = self._current
                if current and time.monotonic() - current.began_s > _SHARED_SLICE_MAX_S:
                    self._replace_shared_thread(current)
            watch(list(self._aside.values()))
        if self._failure is not None:
            raise self._failure

    @contextlib.contextmanager
    def waiting(self) -> Iterator[None]:
        """For a block in which a slice waits. Other work goes on, and the time is not counted."""
        own, began_s = self._running.slice, time.monotonic()
        if own is None:
            yield
            return
        own.is_waiting = True
        with self._replacing:
            if self._current is own:
                self._replace_shared_thread(own)
        try:
            yield
        finally:
            own.is_waiting, own.waited_s = False, own.waited_s + time.monotonic() - began_s

    def work_clock(self) -> float:
        """Seconds for timing a part of a slice, which leave out its time in `waiting`."""
        own = self._running.slice
        return time.monotonic() - (own.waited_s if own else 0)

    def _is_working(self) -> bool:
        """Whether a slice that will end is running. Python cannot shut down safely under one."""
        return self._current is not None or any(
            item.thread_cpu_s() is not None and not (item.is_waiting or item.is_abandoned)
            for item in list(self._aside.values())
        )

    def _start(self, body: Callable[[], None]) -> None:
        def guarded() -> None:
            try:
                body()
            except BaseException as failure:  # a world's own faults never get this far
                self._failure = failure
                self.stop()

        threading.Thread(target=guarded, name="worlds", daemon=True).start()

    def _replace_shared_thread(self, current: Slice) -> None:
        self._aside[current.work], self._current = current, None
        self._start(self._share)

    def _share(self) -> None:
        """The shared thread's loop. It ends once this thread has been replaced."""
        while not self._is_stopped:
            next_due = min(self._due.values(), default=math.inf)
            wake_at = min(next_due, self._background_due(next_due), self._slow_background_due())
            self._wait(min(wake_at - time.monotonic(), _IDLE_WAIT_S))
            if not all(map(self._run_slice, self._due_slices())):
                return

    def _due_slices(self) -> Iterator[Slice]:
        now = time.monotonic()
        for runner in [runner for runner, due in self._due.items() if due <= now]:
            del self._due[runner]
            yield Slice(runner, is_background=False)
        if self._slow_background_due() <= now:
            self._set_aside(Slice(self._slow_background.popleft(), is_background=True))
        if self._background:
            next_due = min(self._due.values(), default=math.inf)
            if self._background_due(next_due) <= time.monotonic():
                yield Slice(self._background.popleft()[0], is_background=True)

    def _background_due(self, next_due: float) -> float:
        """When the next background task may run: at once, if it would end before a tick is due."""
        if not self._background:
            return math.inf
        _, slice_s = self._background[0]
        return 0 if time.monotonic() + slice_s < next_due else self._background_due_at

    def _slow_background_due(self) -> float:
        """Those that are known to be slow run one at a time."""
        if not self._slow_background or any(
            item.is_background and not (item.is_waiting or item.is_abandoned)
            for item in self._aside.values()
        ):
            return math.inf
        return self._slow_background_due_at if self._due else 0

    def _run_slice(self, item: Slice) -> bool:
        """Returns whether this is still the shared thread."""
        if not item.is_background and self._is_slow(item.work):
            self._set_aside(item)
            return True
        self._current = item
        try:
            self._run_here(item)
        finally:
            with self._replacing:
                if is_shared := self._current is item:
                    self._current = None
        if is_shared:
            self._requeue(item)
        else:
            self._return(item)
        return is_shared

    def _set_aside(self, item: Slice) -> None:
        self._aside[item.work] = item
        self._start(partial(self._run_aside, item))

    def _run_aside(self, item: Slice) -> None:
        self._run_here(item)
        self._return(item)

    def _run_here(self, item: Slice) -> None:
        self._running.slice = item
        item.run()
        self._running.slice = None

    def _return(self, item: Slice) -> None:
        self._returned.append(item)
        self._end_wait()

    def _is_slow(self, work: Work) -> bool:
        return time.monotonic() < self._slow_until.get(work, 0)

    def _requeue(self, ended: Slice) -> None:
        work, is_slow = ended.work, ended.was_slow
        if not ended.is_background:
            if is_slow:
                self._slow_until[work] = time.monotonic() + _SLOW_MEMORY_S
            if ended.due is not None:
                self._due[work] = ended.due
        elif is_slow:
            self._slow_background_due_at = ended.began_s + ended.took_s / _SLOW_BACKGROUND_SHARE
            if ended.due is not None:
                self._slow_background.append(work)
        else:
            self._background_due_at = ended.began_s + ended.took_s / _BACKGROUND_SHARE_MIN
            if ended.due is not None:
                self._background.append((work, ended.took_s))

    def _wait(self, timeout_s: float) -> None:
        """Sleep until the timeout or any news, and mark every woken runner as due."""
        self._no_news.acquire(timeout=max(timeout_s, 0))
        while self._returned:
            self._requeue(ended := self._returned.popleft())
            del self._aside[ended.work]
            if ended.work in self._woken_aside:
                self._woken_aside.remove(ended.work)
                self._due[ended.work] = 0
        while self._woken:
            if (runner := self._woken.popleft()) in self._aside:
                self._woken_aside.add(runner)
            else:
                self._due[runner] = 0

    def _end_wait(self) -> None:
        with contextlib.suppress(RuntimeError):  # it has been released already
            self._no_news.release()
