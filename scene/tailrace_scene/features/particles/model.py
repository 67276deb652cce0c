"""Particle emitters."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from tailrace_scene.core import limits
from tailrace_scene.core.drawable import (
    SIMULATED_S,
    AnimationLength,
    Drawable,
    Estimate,
    Surroundings,
)
from tailrace_scene.core.references import CurrentName, LayerName
from tailrace_scene.core.values import Color, NonNegative, Number, Part, Positive, Share, Vector
from tailrace_scene.features.materials.model import Blend
from tailrace_scene.features.sprites.model import Pictured

_PARTICLE_S = 0.25e-6
STOPS_MAX = 8

_Stops = Field(min_length=1, max_length=STOPS_MAX)


def ends(value: float | tuple[float, float]) -> tuple[float, float]:
    """The two ends of a key that is a number or a range."""
    return value if isinstance(value, tuple) else (value, value)


class Burst(Part):
    """Many particles at once."""

    count: Annotated[int, Field(ge=1, le=limits.PARTICLES_MAX)]
    """How many particles it emits."""
    at: NonNegative = 0
    """When it happens, in seconds after the emitter starts."""
    every: Positive | None = None
    """Repeats it after this many seconds."""


class Collide(Part):
    """What stops particles."""

    layers: Annotated[tuple[LayerName, ...], Field(min_length=1)]
    """The layers whose shapes they meet, with or without a collider. Sensors do not count."""
    then: Literal["die", "bounce", "stick"] = "die"
    """What a particle does when it hits. One that sticks rides on what it hit, and falls when that
    is gone.
    """
    elasticity: Share = 0.4
    """The share of its speed toward a surface that a particle keeps as it bounces off."""


class Particles(Pictured, Drawable):
    """Small pictures that fly from the entity, or discs if it names no picture. A pair of numbers
    is a range that each particle draws from."""

    key = "particles"
    is_timed = True

    rate: NonNegative | None = None
    """Particles emitted per second."""
    bursts: Annotated[tuple[Burst, ...], Field(max_length=16)] = ()
    """Bursts of particles, besides those of the rate."""
    duration: Positive | None = None
    """It stops emitting after this many seconds."""
    destroy_when_done: bool = False
    """Destroys its entity, with any children, once the last particle has had its lifetime."""
    prewarm: bool = False
    """Starts the emitter as if it had been running already."""
    lifetime: Positive | tuple[Positive, Positive] = 1
    """How long each particle lives, in seconds."""
    area: tuple[NonNegative, NonNegative] = (0, 0)
    """The width and height of the box that particles start in."""
    speed: Number | tuple[Number, Number] = 1
    """Their speed at the start, in units per second."""
    direction_deg: Number = 90
    """The middle of the fan of directions. By default, up."""
    spread_deg: Annotated[NonNegative, Field(le=360)] = 360
    """The whole width of the fan of directions."""
    gravity: Vector = (0, 0)
    """Their acceleration, along the world's axes."""
    drag: NonNegative = 0
    """Speed falls by a factor of exp(-drag * t)."""
    spin_deg: Number | tuple[Number, Number] = 0
    """How fast each particle turns, in degrees per second."""
    sizes: Annotated[tuple[NonNegative, ...], _Stops] = (0.1,)
    """A particle's width in units, at evenly spaced times of its life."""
    colors: Annotated[tuple[Color, ...], _Stops] = ("white",)
    """A particle's colour at evenly spaced times of its life. The entity's colour tints them."""
    blend: Blend = "alpha"
    """How it blends with what is behind it."""
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    """A random seed, which is mixed with the session's and the entity's own."""
    simulated: bool = False
    """Makes particles live in the world, so that they stay behind when the entity moves. Each of
    the keys below implies this.
    """
    carried_by: CurrentName | None = None
    """What carries them: wind, a fluid, or a field of two channels. drag pulls them toward its
    velocity.
    """
    flutter: NonNegative = 0
    """Makes each flutter as a leaf does, in eddies of this speed. It acts through drag."""
    collide: Collide | None = None
    """Makes them collide with shapes."""
    stretch: NonNegative = 0
    """Draws each as a streak along its velocity, as long as it flies in this many seconds."""

    @model_validator(mode="after")
    def _within_limit(self) -> Self:
        if self.rate is None and not self.bursts:
            raise ValueError("particles need a rate or bursts")
        if self.destroy_when_done and self.done_s == math.inf:
            raise ValueError("a rate or a repeated burst is never done; give a duration too")
        limit = limits.SIMULATED_PARTICLES_MAX if self.is_simulated else limits.PARTICLES_MAX
        if self.alive_max > limit:
            kind = " for simulated particles" * self.is_simulated
            raise ValueError(f"{self.alive_max:,} could live at once; the limit{kind} is {limit:,}")
        if not self.drag and (self.carried_by or self.flutter):
            key = "carried_by" if self.carried_by else "flutter"
            raise ValueError(f"{key} acts through drag, so give that too, such as drag: 2")
        return self

    @property
    def is_simulated(self) -> bool:
        return any((self.simulated, self.carried_by, self.flutter, self.collide, self.stretch))

    def changing_s(self, length_s: AnimationLength) -> float:
        return 0 if self.is_simulated else self.done_s  # the engine sends simulated ones' places

    @property
    def done_s(self) -> float:
        """By when, from its start, the last particle has died."""
        is_endless = self.rate or any(burst.every for burst in self.bursts)
        last_birth_s = math.inf if is_endless else max((it.at for it in self.bursts), default=0)
        return min(last_birth_s, self.duration or math.inf) + self.longest_life

    def estimate(self, surroundings: Surroundings) -> Estimate:
        if not self.is_simulated:  # workers work those out by themselves
            return Estimate()
        step_s = SIMULATED_S + _PARTICLE_S * self.alive_max
        return Estimate(step_s, step_s * limits.PREWARM_STEPS_MAX * self.prewarm)

    @property
    def longest_life(self) -> float:
        return max(ends(self.lifetime))

    @property
    def alive_max(self) -> int:
        life = self.longest_life
        return math.ceil((self.rate or 0) * life) + sum(
            burst.count * (math.ceil(life / burst.every) if burst.every else 1)
            for burst in self.bursts
        )
