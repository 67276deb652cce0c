"""Tweens, which change entities smoothly over some ticks."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from tailrace.contract.scripts import Ease
from tailrace_engine.core.clock import SLACK_TICKS
from tailrace_engine.features.scripting.checks import (
    check_color,
    check_number,
    check_point,
    check_share,
)
from tailrace_engine.features.scripting.context import ScriptContext
from tailrace_engine.features.scripting.handles.entity import EntityHandle
from tailrace_scene.core.color import rgba_bytes
from tailrace_scene.core.problems import unknown

_EASES: dict[str, Callable[[float], float]] = {
    "linear": lambda share: share,
    "in": lambda share: share * share,
    "out": lambda share: share * (2 - share),
    "in_out": lambda share: share * share * (3 - 2 * share),
}
RealTime = Annotated[bool, Field(exclude_if=operator.not_)]
"""Whether something counts the ticks themselves, and not game time."""

_DRIVEN_BY = {"position": "velocity", "rotation_deg": "angular_velocity_deg"}


@dataclass
class Tween:
    """One tween of an entity, and how far it has run."""

    entity: int
    ticks: int
    ease: Ease
    spans: dict[str, tuple[list[float], list[float]]]
    """From and to, for each property."""
    ticks_run: int | float = 0
    real_time: RealTime = False


def tween_of(
    entity: EntityHandle, ticks: int, ends: Mapping[str, object], ease: Ease, real_time: bool
) -> Tween:
    """A tween from where the entity is now. An end of None leaves that property alone."""
    if not isinstance(ease, str) or ease not in _EASES:
        raise ValueError(unknown("ease", str(ease), _EASES))
    spans = {
        key: (_numbers(key, getattr(entity, key)), _numbers(key, end))
        for key, end in ends.items()
        if end is not None
    }
    if not spans:
        raise ValueError(f"a tween needs something to change: one of {', '.join(ends)}")
    return Tween(entity.id, ticks, ease, spans, real_time=real_time)


class Tweens:
    """The running tweens. Each property of an entity has one at most."""

    def __init__(self, context: ScriptContext, running: Mapping[int, Tween]) -> None:
        self._context, self._clock = context, context.entities.clock
        self.running: dict[int, Tween] = {}
        """By ID."""
        self._changing: dict[tuple[int, str], Tween] = {}
        """The one tween of each entity's property."""
        for number, tween in running.items():
            self.add(number, tween)

    def add(self, number: int, tween: Tween) -> None:
        """Starts a tween.

        It takes over its properties from any earlier tween of the same entity.
        """
        for key in tween.spans:
            if (earlier := self._changing.get((tween.entity, key))) is not None:
                del earlier.spans[key]
            self._changing[tween.entity, key] = tween
        self.running[number] = tween

    def cancel(self, number: int) -> None:
        if tween := self.running.get(number):
            tween.ticks_run = tween.ticks  # its last turn brings a driven body to rest

    def advance(self) -> None:
        for number, tween in list(self.running.items()):
            if not self._advance(tween):
                del self.running[number]
                for key in tween.spans:
                    del self._changing[tween.entity, key]

    def _advance(self, tween: Tween) -> bool:
        """Advances one tween. Returns whether it needs another tick."""
        if self._context.entities.tree.row(tween.entity) is None:
            return False
        entity, dt_s = EntityHandle(self._context, tween.entity), self._clock.dt_s
        is_over = tween.ticks_run >= tween.ticks
        if not (dt_s or tween.real_time or is_over):
            return True
        run = tween.ticks_run + (1 if tween.real_time else self._clock.span)
        run = round(run) if abs(run - round(run)) < SLACK_TICKS else run
        tween.ticks_run = run if is_over else min(run, tween.ticks)
        share = _EASES[tween.ease](tween.ticks_run / tween.ticks)
        for key, (start, end) in tween.spans.items():
            now = np.multiply(start, 1 - share) + np.multiply(end, share)
            # In a pause no velocity would take a body anywhere, so it is put in its place.
            if _is_driven(entity, key) and (dt_s or is_over):
                speed = (now - getattr(entity, key)) / (dt_s or 1) * (not is_over)
                setattr(entity, _DRIVEN_BY[key], speed.squeeze().tolist())
            elif is_over:
                continue
            elif key == "color" and entity._has_color():
                entity.color = f"#{now.round().astype(np.uint8).tobytes().hex()}"
            elif key == "opacity":
                entity.opacity = min(now.item(), 1)  # rounding may take it past
            elif key != "color":
                setattr(entity, key, now.squeeze().tolist())
        return not is_over and bool(tween.spans)


def _is_driven(entity: EntityHandle, key: str) -> bool:
    """Whether a tween sets a body's velocity, so that it pushes what it meets or is stopped."""
    if entity.body_kind == "character":
        return key == "position"
    return key in _DRIVEN_BY and entity.body_kind is not None


def _numbers(key: str, value: Any) -> list[float]:
    if key == "color":
        return list(map(float, rgba_bytes(check_color(key, value))))
    if key == "opacity":
        return [check_share(key, value)]
    return [check_number(key, value)] if key == "rotation_deg" else list(check_point(key, value))
