"""Game time, which `world.time_scale` slows, stops or hurries while the ticks go on."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from tailrace_engine.core.inputs import Input
from tailrace_engine.core.system import Tick
from tailrace_runtime.arrays import Arrays
from tailrace_scene.core import limits

SLACK_TICKS = 1e-6
"""Two game times this near each other are the same."""

# Time is counted in whole units, so that ten tenths or three thirds of a tick make exactly one.
_UNITS = 7 * 9 * 800_000
_SCALE_LEAST = 1e-3  # the solver divides by its step, so less than this stands still


class Clock:
    """Game time, in ticks. Until a script changes the scale, it is the tick's number."""

    def __init__(self, tick_hz: int) -> None:
        self.scale = 1.0
        """What the next tick will add."""
        self._tick_hz = tick_hz
        self._units, self._step_units = 0, _UNITS

    @property
    def now(self) -> float:
        """At the end of this tick."""
        return self._units / _UNITS

    @property
    def span(self) -> float:
        """What this tick adds."""
        return self._step_units / _UNITS

    @property
    def whole(self) -> int:
        """The whole ticks in `now`."""
        return self._units // _UNITS

    @property
    def fraction(self) -> float:
        return self._units % _UNITS / _UNITS

    @property
    def reached(self) -> range:
        """The whole ticks of game time that this tick comes to."""
        return range((self._units - self._step_units) // _UNITS + 1, self.whole + 1)

    @property
    def time_s(self) -> float:
        return self.now / self._tick_hz

    @property
    def dt_s(self) -> float:
        return self.span / self._tick_hz

    def advance(self) -> None:
        self._step_units = round(self.scale * _UNITS) if self.scale >= _SCALE_LEAST else 0
        self._units += self._step_units

    def steps(self, number: int, inputs: Sequence[Input]) -> list[Tick]:
        """This tick in equal steps, none of which is longer than a tick of game time."""
        start = self._units - self._step_units
        if self._step_units == _UNITS:
            return [Tick(number, inputs, 1.0, 0, -(-self._units // _UNITS))]
        count = max(math.ceil(self.span), 1)
        ends = [-(-(start + self._step_units * n // count) // _UNITS) for n in range(count + 1)]
        return [
            Tick(number, inputs, self.span / count, index, last if last > first else None)
            for index, (first, last) in enumerate(itertools.pairwise(ends))
        ]

    def save(self, tick: int) -> Arrays:
        if (self.scale, self._step_units, self._units) == (1, _UNITS, tick * _UNITS):
            return {}
        return {"scale": np.array(self.scale), "units": np.array([self._units, self._step_units])}

    def load(self, saved: Arrays, tick: int) -> None:
        self.scale, self._units, self._step_units = 1.0, tick * _UNITS, _UNITS
        if saved:
            self.scale = float(saved["scale"].item())
            self._units, self._step_units = map(int, saved["units"].tolist())
        most = limits.TIME_SCALE_MAX
        if not (0 <= self.scale <= most and 0 <= self.span <= most and self._units >= 0):
            raise ValueError("the game's time is out of range")
