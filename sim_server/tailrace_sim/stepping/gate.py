"""Lets a world run only the ticks that the journal already covers."""

import threading
from collections.abc import Sequence

from tailrace_engine.core.inputs import Input


class TickGate:
    """Passes stored inputs from the event loop to a world's thread, and limits how far it may run.

    The `Journal` calls `reserve` and `grant`, and the `Runner` calls `begin_tick`. The horizon is
    the last tick that Redis knows the world may reach.

    Because nothing runs before it is stored, no viewer sees a tick that a crash could undo, a
    session stops by itself when Redis does, and a tick that crashes a server crashes its replay.
    """

    def __init__(self, tick: int) -> None:
        self.started = tick
        """The last tick that has begun. Inputs can only be for a later one."""
        self.horizon = tick
        self._inbox: dict[int, list[Input]] = {}
        self._lock = threading.Lock()

    def begin_tick(self) -> Sequence[Input] | None:
        """The next tick's inputs, or None if it may not run yet."""
        with self._lock:
            if self.started >= self.horizon:
                return None
            self.started += 1
            return self._inbox.pop(self.started, ())

    def reserve(self, until_tick: int, *, for_inputs: bool) -> tuple[int, int]:
        """Call before an append. Returns the last tick begun, and the horizon to store.

        With inputs, which are for the tick after that one, no tick begins until `grant`.
        """
        with self._lock:
            until_tick = max(until_tick, self.started)
            self.horizon = self.started if for_inputs else min(self.horizon, until_tick)
            return self.started, until_tick

    def grant(self, until_tick: int, inputs: dict[int, list[Input]]) -> None:
        """Call once these are stored."""
        with self._lock:
            for tick, items in inputs.items():
                self._inbox.setdefault(tick, []).extend(items)
            self.horizon = until_tick

    def waiting(self) -> Sequence[Input]:
        """The stored inputs of the next tick."""
        with self._lock:
            return tuple(self._inbox.get(self.started + 1, ()))
