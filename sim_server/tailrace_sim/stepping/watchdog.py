"""Keeps a script from holding a command's main thread for ever. A server has `timeouts.py`."""

import faulthandler
import signal
from collections.abc import Callable, Hashable
from types import FrameType

_ALARM_S = 0.25


class ScriptTimeout(BaseException):
    """Not an Exception, so that a script's own `except Exception` does not swallow it."""


class Watchdog:
    """Raises ScriptTimeout in a script that runs too long. Use it as a context manager.

    Counts alarms rather than seconds, so a process that was frozen blames no script.

    Python runs the handler only between bytecodes. If it stops running, the thread is stuck in C,
    and faulthandler ends the process.
    """

    def __init__(
        self, running_hook: Callable[[], Hashable], script_timeout_s: float, hang_timeout_s: float
    ) -> None:
        self._running_hook = running_hook
        self._script_timeout_s, self._hang_timeout_s = script_timeout_s, hang_timeout_s
        self._last_hook: Hashable = None
        self._alarms = 0

    def __enter__(self) -> None:
        faulthandler.enable()
        faulthandler.dump_traceback_later(self._hang_timeout_s, exit=True)
        signal.signal(signal.SIGALRM, self._on_alarm)
        signal.setitimer(signal.ITIMER_REAL, _ALARM_S, _ALARM_S)

    def __exit__(self, *exception: object) -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)
        faulthandler.cancel_dump_traceback_later()

    def _on_alarm(self, number: int, frame: FrameType | None) -> None:
        hook = self._running_hook()
        is_same_call = hook is not None and hook == self._last_hook
        self._alarms = self._alarms + 1 if is_same_call else 0
        self._last_hook = hook
        if self._alarms * _ALARM_S >= self._script_timeout_s:
            # The hang timer is left to run, in case the script swallows this too.
            raise ScriptTimeout(f"it was still running after {self._script_timeout_s:g} s")
        faulthandler.dump_traceback_later(self._hang_timeout_s, exit=True)
