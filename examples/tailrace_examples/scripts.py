"""The examples' scripts. Every server registers them."""

import math

from pydantic import PositiveFloat

from tailrace.script import Script, World
from tailrace_examples.arena_fighters import Fighter
from tailrace_examples.arena_match import ArenaMatch
from tailrace_examples.arena_monsters import Monster, Shot, Vent
from tailrace_examples.arena_scores import Scoreboard
from tailrace_examples.arena_waves import Waves
from tailrace_examples.burrow import BurrowLevel
from tailrace_examples.burrow_digging import Diggable
from tailrace_examples.castle_days import Days
from tailrace_examples.castle_life import Drift, Lamplighter, Shoal, Swarm
from tailrace_examples.caving import Expedition, Explorer, Fleeting, Signpost
from tailrace_examples.controls import Guide
from tailrace_examples.lantern_pieces import Flap
from tailrace_examples.lantern_tray import Tray
from tailrace_examples.lanterns import LanternLevel
from tailrace_examples.levels import Levels
from tailrace_examples.pinball import Pinball
from tailrace_examples.pipes import Pipes
from tailrace_examples.platforming import Door, Goal, Hero, Shuttle
from tailrace_examples.pour import Sandbox

__all__ = [
    "ArenaMatch",
    "BurrowLevel",
    "Days",
    "Diggable",
    "Door",
    "Drift",
    "Expedition",
    "Explorer",
    "Fighter",
    "Flap",
    "Fleeting",
    "Goal",
    "Guide",
    "Hero",
    "Lamplighter",
    "LanternLevel",
    "Levels",
    "Monster",
    "Pinball",
    "Pipes",
    "Sandbox",
    "Scoreboard",
    "Shoal",
    "Shot",
    "Shuttle",
    "Signpost",
    "Swarm",
    "Swimmer",
    "Tray",
    "Vent",
    "Waves",
    "Whirl",
]


class Swimmer(Script):
    """Loops round its entity, stirring the water and leaving dye whose hue slowly sways."""

    reach: tuple[float, float] = (1.8, 1.05)
    """How far it swims each way."""
    periods_s: tuple[PositiveFloat, PositiveFloat] = (13, 8)
    phase: float = 0
    """The share of a loop that has passed at tick 0."""
    hue_deg: float = 200
    sway_deg: float = 35
    sway_period_s: PositiveFloat = 50
    radius: PositiveFloat = 0.12
    thrust: float = 0.9
    """The speed at which it pushes water back, over its own."""

    def on_tick(self, world: World) -> None:
        (x0, y0), (x1, y1) = self._place(world.time - world.dt), self._place(world.time)
        hue = self.hue_deg + self.sway_deg * math.sin(math.tau * world.time / self.sway_period_s)
        world.fluid().splat(
            (x1, y1),
            self.radius,
            velocity=(self.thrust * (x0 - x1) / world.dt, self.thrust * (y0 - y1) / world.dt),
            color=f"hsl({hue:.0f} 100% 56% / 0.3)",
        )

    def _place(self, time_s: float) -> tuple[float, float]:
        x, y = (
            reach * math.sin(math.tau * (time_s / period_s + self.phase))
            for reach, period_s in zip(self.reach, self.periods_s, strict=True)
        )
        return self.entity.to_world((x, y))


class Whirl(Script):
    """Starts the water round its entity turning, with two arms of dye."""

    colors: tuple[str, str]
    radius: PositiveFloat = 0.5
    speed: float = 0.8
    """Counter-clockwise if positive."""

    def on_start(self, world: World) -> None:
        steps, turn = 120, math.copysign(1, self.speed)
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
