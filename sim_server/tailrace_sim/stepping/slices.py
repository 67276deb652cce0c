"""One turn of one world's work, on whichever thread runs it."""

import ctypes
import threading
import time
from collections.abc import Hashable
from typing import Protocol

from tailrace_sim.stepping.watchdog import ScriptTimeout

_SLOW_CPU_S, _SLOW_S = 0.025, 0.1  # a slow slice computes for the first, or lasts the second


class Work(Protocol):
    """A session's `Runner`, or a preview's world. Only one thread at a time runs it."""

    def run_slice(self) -> float | None:
        """Work briefly. Returns when to be called again, or None to wait for a `wake`."""

    def running_hook(self) -> Hashable:
        """A value that identifies the script call in progress, or None. Any thread may ask."""

    def abandon(self, cause: str) -> None:
        """Fail, without waiting for a slice that may never end. Any thread may call it."""


class Slice:
    """A call of `Work.run_slice`, which another thread can watch and interrupt."""

    def __init__(self, work: Work, *, is_background: bool) -> None:
        self.work, self.is_background = work, is_background
        self.began_s = time.monotonic()
        self.thread_id = 0
        self.due: float | None = None
        """What the work returned."""
        self.is_waiting = False
        """For something that is no fault of the work's, such as the compiler."""
        self.is_abandoned = self.was_slow = False
        self.waited_s = self.took_s = 0.0
        self._has_ended = False
        self._ending = threading.Lock()

    def run(self) -> None:
        self.thread_id, began_cpu_s = threading.get_ident(), time.thread_time()
        try:
            try:
                self.due = self.work.run_slice()
            finally:
                self._end()
        except ScriptTimeout as timeout:  # it came just as the script returned
            self._end()
            self.work.abandon(f"a script failed: ScriptTimeout: {timeout}")
        self.took_s = time.monotonic() - self.began_s - self.waited_s
        # The CPU clock takes a system call. A busy machine stretches the other one.
        self.was_slow = self.took_s > _SLOW_CPU_S and (
            self.took_s > _SLOW_S or time.thread_time() - began_cpu_s > _SLOW_CPU_S
        )

    def thread_cpu_s(self) -> float | None:
        """The CPU clock of its thread, or None unless it is running."""
        with self._ending:
            if self._has_ended or not self.thread_id:
                return None
            return time.clock_gettime(time.pthread_getcpuclockid(self.thread_id))

    def interrupt(self, message: str) -> None:
        """Raises ScriptTimeout in its thread, as soon as that runs Python code."""
        # Python takes only a class, and makes the exception itself.
        kind = type(ScriptTimeout.__name__, (ScriptTimeout,), {"__str__": lambda _: message})
        with self._ending:
            if not self._has_ended:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(self.thread_id), ctypes.py_object(kind)
                )

    def abandon(self, cause: str) -> None:
        self.is_abandoned = True
        self.work.abandon(cause)

    def _end(self) -> None:
        with self._ending:
            self._has_ended = True
