"""Ends the slices that would otherwise go on for ever."""

import faulthandler
import logging
import os
import sys
import time
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from traceback import format_stack, walk_stack
from types import FrameType
from typing import Self

from tailrace_engine.features.scripting.registry import is_authors
from tailrace_sim.stepping.slices import Slice

log = logging.getLogger(__name__)

_PERIOD_S = 0.25
_BLOCKED_SHARE = 0.05  # a thread that takes less of a core than this is waiting for something
_INTERRUPTS_MAX = 3  # a script that outlasts them is blocked in a call, or swallows them


@dataclass
class _Account:
    """The time that has been counted against one slice."""

    cpu_s: float
    hook: Hashable = None
    hook_s: float = 0
    interrupts: int = 0
    place: tuple[FrameType, int] | None = None
    """The frame and the instruction at which its thread was last seen."""
    place_s: float = 0


class Timeouts:
    """Interrupts scripts that run too long, and fails worlds that are stuck. A context manager.

    A slice is charged its thread's CPU time, or the clock's while the thread is blocked. So
    neither other worlds' use of the GIL nor a frozen process counts against it.

    If `check` is no longer called, native code has kept the GIL. Then faulthandler ends the
    process, so that other servers take its sessions.
    """

    def __init__(self, script_timeout_s: float, hang_timeout_s: float) -> None:
        self._script_timeout_s, self._hang_timeout_s = script_timeout_s, hang_timeout_s
        self._accounts: dict[Slice, _Account] = {}
        self._checked_at_s = time.monotonic()

    def __enter__(self) -> Self:
        faulthandler.enable()
        faulthandler.dump_traceback_later(self._hang_timeout_s, exit=True)
        return self

    def __exit__(self, *exception: object) -> None:
        faulthandler.cancel_dump_traceback_later()

    def check(self, slices: Sequence[Slice]) -> None:
        """Call many times a second, with those that have been running for a while."""
        if time.monotonic() < self._checked_at_s + _PERIOD_S:
            return
        self._checked_at_s = time.monotonic()
        faulthandler.dump_traceback_later(self._hang_timeout_s, exit=True)
        known, self._accounts = self._accounts, {}
        frames = sys._current_frames() if slices else {}
        for item in slices:
            if (cpu_s := item.thread_cpu_s()) is None or item.thread_id not in frames:
                continue
            account = self._accounts[item] = known.get(item) or _Account(cpu_s)
            used_s, account.cpu_s = cpu_s - account.cpu_s, cpu_s
            is_blocked = used_s < _BLOCKED_SHARE * _PERIOD_S
            if item in known and not item.is_waiting and not (is_blocked and item.is_abandoned):
                spent_s = _PERIOD_S if is_blocked else used_s
                if (hook := item.work.running_hook()) is None:
                    self._charge_engine(item, account, frames[item.thread_id], spent_s)
                else:
                    account.hook_s = spent_s + account.hook_s * (hook == account.hook)
                    account.hook = hook
                    self._check_script(item, account, frames[item.thread_id])
        frames.clear()  # it holds this call's own frame, in a cycle

    def _check_script(self, item: Slice, account: _Account, frame: FrameType) -> None:
        if account.hook_s < self._script_timeout_s:
            return
        if account.interrupts > _INTERRUPTS_MAX and account.hook_s >= self._hang_timeout_s:
            log.critical("a script cannot be stopped:\n%s", "".join(format_stack(frame)))
            os._exit(1)  # nothing else gets its core back
        message = f"it was still running after {self._script_timeout_s:g} s"
        if account.interrupts == _INTERRUPTS_MAX:
            item.abandon(f"a script failed: {_authors_line(frame)}ScriptTimeout: {message}")
        account.interrupts += 1
        item.interrupt(message)

    def _charge_engine(
        self, item: Slice, account: _Account, frame: FrameType, spent_s: float
    ) -> None:
        """A slow tick may take what it needs, unless it stays in one call of native code."""
        place = frame, frame.f_lasti
        account.place, account.place_s = place, spent_s + account.place_s * (place == account.place)
        if account.place_s >= self._hang_timeout_s and not item.is_abandoned:
            log.error("a world is stuck:\n%s", "".join(format_stack(frame)))
            item.abandon(f"one step of a tick was still running after {self._hang_timeout_s:g} s")


def _authors_line(innermost: FrameType) -> str:
    for frame, line in walk_stack(innermost):
        if is_authors(frame):
            return f"{Path(frame.f_code.co_filename).name}:{line}: "
    return ""
