"""The particles of one emitter."""

import functools
import math

import numpy as np

from tailrace_engine.features.particles import flight
from tailrace_engine.features.particles.walls import Walls
from tailrace_engine.features.wind.currents import Current
from tailrace_runtime.arrays import Array
from tailrace_runtime.sections.particles import ParticlesSection
from tailrace_scene.core.spec import Spec
from tailrace_scene.features.particles.model import Particles, ends

UNSTARTED = -1.0

_THEN = {"die": flight.DIE, "bounce": flight.BOUNCE, "stick": flight.STICK}
_HALF_MAX = 60_000  # float16 holds little more


class Rules:
    """An emitter's keys, in the form that the kernels take."""

    def __init__(self, spec: Particles) -> None:
        self.spec, self.life_s = spec, spec.longest_life
        self.end_s = (spec.duration or math.inf) - flight.SLACK_S
        self.bursts = [(burst.at, burst.every or 0.0, burst.count) for burst in spec.bursts]
        """For each: the start, the time between waves, and a wave's size."""
        direction, fan = math.radians(spec.direction_deg), math.radians(spec.spread_deg) / 2
        then = (_THEN[spec.collide.then], spec.collide.elasticity) if spec.collide else (0, 0)
        self.numbers = np.array([
            *ends(spec.lifetime), *ends(spec.speed), direction - fan, direction + fan,
            *map(math.radians, ends(spec.spin_deg)),
            *(side * sign / 2 for side in spec.area for sign in (-1, 1)),
            *spec.gravity, spec.drag, spec.flutter, *then,
        ], np.float64)  # fmt: skip

    def waves_by(self, time_s: float, start_s: float, period_s: float) -> int:
        elapsed_s = min(time_s + flight.SLACK_S, self.end_s) - start_s
        return 0 if elapsed_s < 0 else int(elapsed_s / period_s) + 1 if period_s else 1


@functools.lru_cache(1024)
def rules_of(spec: Spec[Particles]) -> Rules | None:
    """The Rules for a spec, or None if its particles are not simulated."""
    return Rules(spec.value) if spec.value.is_simulated else None


class Emitter:
    """One emitter's clock and its living particles."""

    def __init__(self, rules: Rules, since: int, x: float, y: float) -> None:
        self.rules, self.since = rules, since
        self.played_s = 0.0
        """Its clock's time at `since`: below 0, if it began part of the way through that tick."""
        self.time_s = UNSTARTED
        """On the emitter's own clock."""
        self.first_s = 0.0
        """When its rate gives the first, on that clock."""
        self.wait = 0.0
        """The share of its rate's period that is left until the next. 0 if none is to come."""
        self.place = x, y
        self.particles: Array = np.empty((0, flight.COLUMNS))
        self._hit = np.empty(flight.HIT_SIZE)
        self._section: ParticlesSection | None = None

    def start_again(self, rules: Rules, since: int, last_step_s: float) -> None:
        """Restarts the emitter.

        Particles in flight stay, in place of any that a prewarm would make.

        Its rate keeps its phase, so that a script may change it on every tick. `last_step_s` is the
        time from the new start to the last step's end.
        """
        self.rules, self.since, rate = rules, since, rules.spec.rate
        time_s = last_step_s + rules.life_s * rules.spec.prewarm
        self.time_s = time_s if rules.spec.prewarm else UNSTARTED
        self.first_s = time_s + self.wait / rate if rate and self.wait else 0.0
        if rules.numbers[flight.THEN] != flight.STICK:
            self.particles[:, flight.HOLD_X :] = 0

    def emit(self, time_s: float, dt_s: float, matrix: Array, seed: int, room: int) -> None:
        """Spawns the particles of the step that ends at `time_s`, as far as there is room."""
        rules, (x, y), born = self.rules, matrix[4:].tolist(), []
        after_s = max(self.time_s, time_s - rules.life_s - 2 * flight.SLACK_S)
        rate = rules.spec.rate
        steady = [(self.first_s, 1 / rate, 1)] if rate else []
        for source, (start_s, period_s, wave) in enumerate(steady + rules.bursts):
            first = rules.waves_by(after_s, start_s, period_s)
            if (waves := rules.waves_by(time_s, start_s, period_s) - first) <= 0:
                continue
            born.append(out := np.empty((max(min(waves * wave, room), 0), flight.COLUMNS)))
            room -= len(out)
            flight.spawn(
                out, rules.numbers, matrix, x - self.place[0], y - self.place[1],
                seed + source, first * wave % 2**32, wave,
                time_s - start_s - first * period_s, period_s, dt_s,
            )  # fmt: skip
        if born:
            self.particles = np.concatenate([self.particles, *born])
        self.time_s, self.place, self.wait = time_s, (x, y), 0.0
        if rate and time_s < rules.end_s:
            given = rules.waves_by(time_s, self.first_s, 1 / rate)
            self.wait = given - (time_s - self.first_s) * rate

    def fly(self, dt_s: float, current: Current, still: Walls, moving: Walls) -> None:
        if len(particles := self.particles):
            numbers, self._section = self.rules.numbers, None
            count = flight.fly(particles, numbers, dt_s, *current, *still, *moving, self._hit)
            self.particles = particles[:count]

    def section(self) -> ParticlesSection:
        if self._section is None:
            own, stretch_s = self.particles.T, self.rules.spec.stretch
            origin = own[: flight.Y + 1, 0].copy()
            points = np.ascontiguousarray(own[: flight.Y + 1] - origin[:, None], np.float32)
            traits = np.zeros((4 if stretch_s else 2, own.shape[1]), np.float32)
            traits[0], streak = own[flight.AGE] / own[flight.LIFE], 0.0
            if stretch_s:
                is_free = (own[flight.HOLD_X] == 0) & (own[flight.HOLD_Y] == 0)
                streaks = own[flight.VELOCITY_X : flight.AGE] * (stretch_s * is_free)
                traits[2:] = np.minimum(np.maximum(streaks, -_HALF_MAX), _HALF_MAX)
                streak = math.sqrt(2) * np.abs(traits[2:]).max()
            if self.rules.spec.has_picture:
                traits[1] = own[flight.TURN] % math.tau
            bounds = np.array([*points.min(axis=1).tolist(), *points.max(axis=1).tolist(), streak])
            self._section = ParticlesSection(origin, points, traits.astype(np.float16), bounds)
        return self._section
