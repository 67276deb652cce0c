"""Timers and tweens, which count ticks."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import TypeAdapter

from tailrace.script._world import Ease
from tailrace_runtime.arrays import Arrays, bytes_array
from tailrace_scene import limits
from tailrace_scene.color import rgba_bytes
from tailrace_scene.problems import unknown
from tailrace_sim.scripting.checks import check_json, check_ticks
from tailrace_sim.scripting.entity import EntityHandle
from tailrace_sim.scripting.world import WorldHandle
from tailrace_sim.systems.scripts import Scripts
from tailrace_sim.world.system import System, Tick

_EASES: dict[str, Callable[[float], float]] = {
    "linear": lambda share: share,
    "in": lambda share: share * share,
    "out": lambda share: share * (2 - share),
    "in_out": lambda share: share * share * (3 - 2 * share),
}
_DRIVEN_BY = {"position": "velocity", "rotation_deg": "angular_velocity_deg"}


@dataclass
class _Timer:
    due_tick: int
    period: int
    """0 if it does not repeat."""
    script: int
    method: str
    arguments: str


@dataclass
class _Tween:
    entity: int
    ticks: int
    ease: Ease
    spans: dict[str, tuple[list[float], list[float]]]
    """From and to, for each property."""
    ticks_run: int = 0


_SAVED = TypeAdapter(tuple[int, dict[int, _Timer], dict[int, _Tween]])


class Timers(System):
    name = "timers"

    def __init__(self, world: WorldHandle, scripts: Scripts) -> None:
        self._world, self._scripts = world, scripts
        self._count = 0
        self._timers: dict[int, _Timer] = {}
        self._tweens: dict[int, _Tween] = {}

    def call_later(
        self, ticks: int, method: object, arguments: Sequence[object], *, repeats: bool
    ) -> int:
        ticks, script = check_ticks(ticks), self._scripts.number_of(method)
        saved, name = check_json("a timer's arguments", arguments), getattr(method, "__name__", "")
        timer = _Timer(self._world.tick + ticks, ticks * repeats, script, name, saved)
        self._timers[self._next_id(self._timers)] = timer
        return self._count

    def tween(
        self, entity: EntityHandle, ticks: int, ends: Mapping[str, object], ease: Ease
    ) -> int:
        if ease not in _EASES:
            raise ValueError(unknown("ease", ease, _EASES))
        spans = {
            key: (_numbers(getattr(entity, key)), _numbers(end))
            for key, end in ends.items()
            if end is not None
        }
        for key, (start, end) in spans.items():
            if len(start) != len(end) or not np.abs(end).max() <= limits.NUMBER_MAX:
                raise ValueError(f"{key} cannot be tweened to {ends[key]}")
        for earlier in self._tweens.values():
            if earlier.entity == entity.id:
                earlier.spans = {
                    key: span for key, span in earlier.spans.items() if key not in spans
                }
        self._tweens[self._next_id(self._tweens)] = _Tween(
            entity.id, check_ticks(ticks), ease, spans
        )
        return self._count

    def cancel(self, number: int) -> None:
        self._timers.pop(number, None)
        if tween := self._tweens.get(number):
            tween.ticks_run = tween.ticks  # its last turn brings a driven body to rest

    def step(self, tick: Tick) -> None:
        for number in [
            number for number, timer in self._timers.items() if timer.due_tick <= tick.number
        ]:
            if (timer := self._timers.get(number)) is not None:
                timer.due_tick += timer.period
                was_called = self._scripts.call_one(
                    timer.script, timer.method, *json.loads(timer.arguments)
                )
                if not (was_called and timer.period):
                    self._timers.pop(number, None)
        if self._tweens:
            self._tweens = {
                number: tween for number, tween in self._tweens.items() if self._advance(tween)
            }

    def save(self) -> Arrays:
        return {"state": bytes_array(_SAVED.dump_json((self._count, self._timers, self._tweens)))}

    def load(self, saved: Arrays) -> None:
        self._count, self._timers, self._tweens = _SAVED.validate_json(saved["state"].tobytes())

    def _next_id(self, among: Mapping[int, object]) -> int:
        if len(among) >= limits.TIMERS_MAX:
            raise ValueError(
                f"a world has at most {limits.TIMERS_MAX:,} timers, and as many tweens"
            )
        self._count += 1
        return self._count

    def _advance(self, tween: _Tween) -> bool:
        """Returns whether it needs another turn."""
        try:
            entity = self._world.entity(tween.entity)
        except LookupError:
            return False
        tween.ticks_run += 1
        is_over, share = (
            tween.ticks_run > tween.ticks,
            _EASES[tween.ease](tween.ticks_run / tween.ticks),
        )
        for key, (start, end) in tween.spans.items():
            now = np.multiply(start, 1 - share) + np.multiply(end, share)
            if key in _DRIVEN_BY and entity.body_kind == "kinematic":
                speed = (now - getattr(entity, key)) / self._world.dt * (not is_over)
                setattr(entity, _DRIVEN_BY[key], speed.squeeze().tolist())
            elif is_over:
                continue
            elif key == "color" and "color" in entity.get():
                entity.color = f"#{now.round().astype(np.uint8).tobytes().hex()}"
            elif key != "color":
                setattr(entity, key, now.squeeze().tolist())
        return not is_over and bool(tween.spans)


def _numbers(value: object) -> list[float]:
    numbers: list[float] = np.ravel(
        np.array(rgba_bytes(value) if isinstance(value, str) else value, float)
    ).tolist()
    return numbers
