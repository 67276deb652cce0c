"""Timers and tweens, which count ticks and share one series of IDs."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral

from pydantic import ConfigDict, TypeAdapter

from tailrace.script import Script
from tailrace.script._world import Ease
from tailrace_runtime.arrays import Arrays, bytes_array
from tailrace_scene import limits
from tailrace_sim.scripting.checks import check_ticks
from tailrace_sim.scripting.deferred import Callee, callee_of, handle_method, is_script_method
from tailrace_sim.scripting.entity import EntityHandle
from tailrace_sim.scripting.state.catalog import catalog_of
from tailrace_sim.scripting.state.decoder import decode
from tailrace_sim.scripting.state.encoder import encode
from tailrace_sim.scripting.state.refusals import Unsaveable
from tailrace_sim.scripting.world import WorldHandle
from tailrace_sim.systems.scripts import Scripts
from tailrace_sim.systems.tweens import Tween, Tweens, tween_of
from tailrace_sim.world.system import System, Tick, WorldError


@dataclass
class _Timer:
    due_tick: int
    period: int
    """0 if it does not repeat."""
    callee: Callee
    arguments: bytes
    """Encoded, so that each call gets them as they were when the timer was set."""


_SAVED = TypeAdapter(
    tuple[int, dict[int, _Timer], dict[int, Tween]],
    config=ConfigDict(ser_json_bytes="base64", val_json_bytes="base64"),
)


class Timers(System):
    name = "timers"

    def __init__(self, world: WorldHandle, scripts: Scripts) -> None:
        self._world, self._scripts = world, scripts
        self._count = 0
        self._timers: dict[int, _Timer] = {}
        self._due: dict[int, set[int]] = {}
        """The timers' IDs, by the tick at which each next fires."""
        self._tweens = Tweens(world, {})

    def call_later(
        self, ticks: int, method: object, arguments: Sequence[object], *, repeats: bool
    ) -> int:
        ticks, callee = check_ticks(ticks), callee_of(method, arguments)
        script = self._script_of(callee)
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
        self._schedule(number, _Timer(self._world.tick + ticks, ticks * repeats, callee, saved))
        return number

    def tween(
        self, entity: EntityHandle, ticks: int, ends: Mapping[str, object], ease: Ease
    ) -> int:
        tween = tween_of(entity, check_ticks(ticks), ends, ease)
        self._tweens.add(self._next_id(len(self._tweens.running)), tween)
        return self._count

    def cancel(self, number: int | None) -> None:
        if number is None:  # like 0, it is what a field holds before it has a timer
            return
        if not isinstance(number, Integral):
            raise ValueError(f"cancel takes the ID that after, every or tween gave, not {number!r}")
        if number > self._count:
            raise LookupError(f"no timer or tween has had the ID {number}")
        if (timer := self._timers.pop(number, None)) is not None:
            due = self._due.get(timer.due_tick, set())
            due.discard(number)
            if not due:
                self._due.pop(timer.due_tick, None)
        self._tweens.cancel(number)

    def step(self, tick: Tick) -> None:
        for number in sorted(self._due.pop(tick.number, ())):
            if (timer := self._timers.get(number)) is None:
                continue
            if timer.period:
                timer.due_tick += timer.period
                self._schedule(number, timer)
            if not (self._fire(timer) and timer.period):
                self.cancel(number)
        self._tweens.advance()

    def save(self) -> Arrays:
        state = self._count, self._timers, self._tweens.running
        return {"state": bytes_array(_SAVED.dump_json(state))}

    def load(self, saved: Arrays) -> None:
        self._count, timers, tweens = _SAVED.validate_json(saved["state"].tobytes())
        self._timers, self._due, self._tweens = {}, {}, Tweens(self._world, tweens)
        for number, timer in timers.items():
            if timer.callee.kind in ("script", "hud") and len(timer.callee.ids) != 1:
                raise ValueError("a timer belongs to nothing")
            self._schedule(number, timer)

    def _schedule(self, number: int, timer: _Timer) -> None:
        self._timers[number] = timer
        self._due.setdefault(timer.due_tick, set()).add(number)

    def _script_of(self, callee: Callee) -> Script | None:
        return self._scripts.running(callee.ids[0]) if callee.kind == "script" else None

    def _fire(self, timer: _Timer) -> bool:
        """Returns False if what it was to call has gone."""
        kind, ids, name = timer.callee
        if kind == "script":
            script = self._script_of(timer.callee)
            if script is None or not is_script_method(script, name):
                return False
            self._scripts.call_one(ids[0], name, *_arguments(timer, type(script)))
        elif (method := handle_method(self._world, timer.callee)) is not None:
            call = functools.partial(method, *_arguments(timer, Script))
            self._scripts.run_guarded(lambda: f"a timer failed in {kind}.{name}", call)
        else:
            return False
        return True

    def _next_id(self, running: int) -> int:
        if running >= limits.TIMERS_MAX:
            raise ValueError(
                f"a world has at most {limits.TIMERS_MAX:,} timers, and as many tweens"
            )
        self._count += 1
        return self._count


def _arguments(timer: _Timer, script: type[Script]) -> tuple[object, ...]:
    try:
        (arguments,) = decode(timer.arguments, [catalog_of(script)])
        if isinstance(arguments, tuple):
            return arguments
        cause = "a class of theirs has changed or gone"
    except ValueError as error:
        cause = str(error)
    raise WorldError(f"the arguments of a timer for {timer.callee.method} are unusable: {cause}")
