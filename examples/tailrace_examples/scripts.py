"""The examples' scripts. Every server registers them."""

import math

from pydantic import Field

from tailrace.script import Script, World


class Jet(Script):
    """Squirts dye along its entity's +X axis, in pulses, while it swings from side to side."""

    colors: list[str] = Field(min_length=1)
    """Each pulse takes the next."""
    speed: float = 1.5
    radius: float = Field(default=0.07, gt=0)
    swing_deg: float = 30
    period_s: float = Field(default=5, gt=0)
    phase: float = 0
    """The share of its period that has passed at tick 0."""

    def on_tick(self, world: World) -> None:
        cycles = world.time / self.period_s + self.phase
        pulse, progress = divmod(cycles, 1)
        swing = math.radians(self.swing_deg) * math.sin(cycles * math.tau * 0.6)
        x, y = self.entity.world_position
        ahead_x, ahead_y = self.entity.to_world((math.cos(swing), math.sin(swing)))
        speed = self.speed * (0.35 + 0.65 * math.sin(progress * math.pi))
        world.fluid().splat(
            (x, y),
            self.radius,
            velocity=((ahead_x - x) * speed, (ahead_y - y) * speed),
            color=self.colors[int(pulse) % len(self.colors)] if progress < 0.8 else None,
        )


class Whirl(Script):
    """Starts the water round its entity turning, with two arms of dye."""

    colors: tuple[str, str]
    radius: float = Field(default=0.5, gt=0)
    speed: float = 0.8
    """Counter-clockwise if positive."""

    def on_start(self, world: World) -> None:
        steps, turn = 40, math.copysign(1, self.speed)
        for arm, color in enumerate(self.colors):
            for step in range(steps):
                share = (step + 1) / steps
                angle = arm * math.pi - turn * share * 1.3 * math.tau
                cos, sin = math.cos(angle), math.sin(angle)
                world.fluid().splat(
                    self.entity.to_world((self.radius * share * cos, self.radius * share * sin)),
                    self.radius * (0.07 + 0.12 * share),
                    velocity=(-sin * self.speed * share**0.5, cos * self.speed * share**0.5),
                    color=color,
                )
