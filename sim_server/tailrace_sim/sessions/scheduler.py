"""The main thread's loop: every world that has a tick due gets a turn."""

import queue
import time
from collections.abc import Hashable
from typing import Protocol

_IDLE_WAIT_S = 0.25  # a signal that lands on another thread is handled when this one wakes


class Turns(Protocol):
    def take_turn(self) -> float | None:
        """Work briefly. Returns when to be called again, or None to wait for a `wake`."""

    def running_hook(self) -> Hashable:
        """What names the script call in progress, or None."""


class Scheduler:
    """`wake` and `stop` may be called from any thread."""

    def __init__(self) -> None:
        # Not SimpleQueue: on Python 3.11, its `get` can miss a very short timeout and never return.
        self._woken: queue.Queue[Turns | None] = queue.Queue()
        self._due: dict[Turns, float] = {}
        self._current: Turns | None = None

    def wake(self, runner: Turns) -> None:
        self._woken.put(runner)

    def stop(self) -> None:
        self._woken.put(None)

    def running_hook(self) -> Hashable:
        return None if self._current is None else self._current.running_hook()

    def run(self) -> None:
        clock = time.monotonic
        while self._wait(min(self._due.values(), default=clock() + _IDLE_WAIT_S) - clock()):
            now = clock()
            for runner in [runner for runner, due in self._due.items() if due <= now]:
                self._current = runner
                due = runner.take_turn()
                self._current = None
                if due is None:
                    del self._due[runner]
                else:
                    self._due[runner] = due

    def _wait(self, timeout_s: float) -> bool:
        """Returns False when told to stop."""
        try:
            runner = self._woken.get(timeout=max(timeout_s, 0))
            while runner is not None:
                self._due[runner] = 0
                runner = self._woken.get_nowait()
        except queue.Empty:
            return True
        return False
