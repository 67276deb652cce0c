"""A camera's shake."""

import math
from dataclasses import dataclass, replace
from typing import Self

from tailrace_scene.core.view import Point

_BEATS_HZ = 17.0, 13.3  # a pair with no common rhythm
_SWERVE = 1.7  # radians


@dataclass(frozen=True)
class Shake:
    """It follows from its own age alone, so it takes nothing from the scripts' random numbers."""

    strength: float
    length_s: float
    angle: float
    """The way that it first goes, so that one shake differs from the next."""
    real_time: bool
    age_s: float = 0

    @property
    def reach(self) -> float:
        return self.strength * (1 - self.age_s / self.length_s) ** 2

    @property
    def shift(self) -> Point:
        swing, swerve = (math.cos(math.tau * hz * self.age_s) for hz in _BEATS_HZ)
        angle = self.angle + _SWERVE * swerve
        return self.reach * swing * math.cos(angle), self.reach * swing * math.sin(angle)

    def aged(self, dt_s: float) -> Self | None:
        age_s = self.age_s + dt_s
        return replace(self, age_s=age_s) if age_s < self.length_s - 1e-9 else None
