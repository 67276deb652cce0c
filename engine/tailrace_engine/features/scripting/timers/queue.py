"""Timers and tweens, which count ticks and share one series of IDs."""

import heapq
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral

from pydantic import ConfigDict, TypeAdapter

from tailrace.contract.scripts import Ease
from tailrace.script import Script
from tailrace_engine.core.clock import SLACK_TICKS
from tailrace_engine.core.system import Phase, System
from tailrace_engine.features.scripting.checks import check_ticks
from tailrace_engine.features.scripting.context import ScriptContext
from tailrace_engine.features.scripting.handles.entity import EntityHandle
from tailrace_engine.features.scripting.state.catalog import catalog_of
from tailrace_engine.features.scripting.state.encoder import encode
from tailrace_engine.features.scripting.state.refusals import Unsaveable
from tailrace_engine.features.scripting.timers.callees import (
    Callee,
    callee_of,
)
from tailrace_engine.features.scripting.timers.tweens import RealTime, Tween, Tweens, tween_of
from tailrace_runtime.arrays import Arrays, bytes_array
from tailrace_scene.core import limits


@dataclass
class Timer:
    """One pending call, which may repeat."""

    due_tick: int | float
    period: int
    """The ticks between calls, or 0 if it does not repeat."""
    callee: Callee
    arguments: bytes
    """Encoded, so that each call gets them as they were when the timer was set."""
    real_time: RealTime = False


_SAVED = TypeAdapter(
    tuple[int, dict[int, Timer], dict[int, Tween]],
    config=ConfigDict(ser_json_bytes="base64", val_json_bytes="base64"),
)


class TimerQueue(System):
    """The system that holds the pending timers and tweens, and saves them."""

    name = "timers"
    phase = Phase.TIMERS
    writes = ("timers",)

    def __init__(self, context: ScriptContext) -> None:
        self._context = context
        self._count = 0
        self._timers: dict[int, Timer] = {}
        self._due: dict[bool, list[tuple[float, int]]] = {False: [], True: []}
        """For game time and for real time: a heap of when timers fire, and their IDs."""
        self._tweens = Tweens(context, {})

    def call_later(
        self,
        world: object,
        ticks: int,
        method: object,
        arguments: Sequence[object],
        *,
        repeats: bool,
        real_time: bool,
    ) -> int:
        ticks, callee = check_ticks(ticks), callee_of(world, method, arguments)
        script = self.script_of(callee)
        if callee.kind == "script" and script is None:
            raise LookupError(
                f"the script with {callee.method} is not running, so this timer would never fire; "
                "a script's timers end with its entity, so set it on a script that stays"
            )
        try:
            saved = encode(
                [(catalog_of(Script if script is None else type(script)), tuple(arguments))]
            )
        except Unsaveable as error:
            raise ValueError(f"a timer's arguments cannot be saved: {error}") from None
        number = self._next_id(len(self._timers))
        due = self._now(real_time) + ticks
        self._schedule(number, Timer(due, ticks * repeats, callee, saved, real_time))
        return number

    def tween(
        self,
        entity: EntityHandle,
        ticks: int,
        ends: Mapping[str, object],
        ease: Ease,
        real_time: bool,
    ) -> int:
        tween = tween_of(entity, check_ticks(ticks), ends, ease, real_time)
        self._tweens.add(self._next_id(len(self._tweens.running)), tween)
        return self._count

    def cancel(self, number: int | None) -> None:
        if number is None:  # like 0, it is what a field holds before it has a timer
            return
        if not isinstance(number, Integral):
            raise ValueError(f"cancel takes the ID that after, every or tween gave, not {number!r}")
        if number > self._count:
            raise LookupError(f"no timer or tween has had the ID {number}")
        self._timers.pop(number, None)  # its place in a heap goes at the next checkpoint
        self._tweens.cancel(number)

    def run_due(self, fire: Callable[[Timer], bool]) -> None:
        """Fires the timers that are due, then advances the tweens.

        `fire` returns False if a timer's target has gone.
        """
        for number in self._take_due():
            if (timer := self._timers.get(number)) is None:
                continue
            if timer.period:
                timer.due_tick += timer.period
                self._schedule(number, timer)
            if not (fire(timer) and timer.period):
                self.cancel(number)
        self._tweens.advance()

    def save(self) -> Arrays:
        state = self._count, self._timers, self._tweens.running
        return {"state": bytes_array(_SAVED.dump_json(state))}

    def load(self, saved: Arrays) -> None:
        self._count, timers, tweens = _SAVED.validate_json(saved["state"].tobytes())
        self._timers, self._tweens = {}, Tweens(self._context, tweens)
        self._due = {False: [], True: []}
        for number, timer in timers.items():
            kind, count = timer.callee.kind, len(timer.callee.ids)
            if (kind == "script" and count != 1) or (kind == "hud" and count not in (1, 2)):
                raise ValueError("a timer belongs to nothing")
            if timer.period < 0 or not timer.due_tick > self._now(timer.real_time) - 1:
                raise ValueError("a timer is due in the past")
            self._schedule(number, timer)

    def _now(self, real_time: bool) -> float:
        entities = self._context.entities
        if real_time:
            return entities.tick
        return entities.clock.now if entities.clock.fraction else entities.clock.whole

    def _take_due(self) -> Iterator[int]:
        """The IDs of the timers that are due, by how late they are, and then as they were set."""
        while True:
            firsts = [
                (round(heap[0][0] - self._now(real_time), 6), heap[0][1], real_time)
                for real_time, heap in self._due.items()
                if heap
            ]
            if not firsts or (first := min(firsts))[0] > SLACK_TICKS:
                return
            yield heapq.heappop(self._due[first[2]])[1]

    def _schedule(self, number: int, timer: Timer) -> None:
        self._timers[number] = timer
        heapq.heappush(self._due[timer.real_time], (timer.due_tick, number))

    def script_of(self, callee: Callee) -> Script | None:
        return self._context.scripts.script(callee.ids[0]) if callee.kind == "script" else None

    def _next_id(self, running: int) -> int:
        if running >= limits.TIMERS_MAX:
            raise ValueError(
                f"a world has at most {limits.TIMERS_MAX:,} timers, and as many tweens"
            )
        self._count += 1
        return self._count
