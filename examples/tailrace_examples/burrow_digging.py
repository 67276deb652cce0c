"""Digging: every pointer that is down carves a tunnel along its way."""

import math

from pydantic import Field, PositiveFloat

from tailrace.script import InputEvent, Player, Script, World
from tailrace_examples import sounds
from tailrace_examples.levels import Levels

Point = tuple[float, float]

_CRUMB_GAP_TICKS = 4


class Diggable(Script):
    """On a solid region."""

    radius: PositiveFloat = 0.16
    """Of a tunnel. Some six cells across let water down and air up without choking."""

    spades: dict[tuple[int, int], Point] = Field(default_factory=dict)
    """Where each pointer that is down last was, by player and pointer."""
    crumbled_tick: int = 0

    def on_input(self, world: World, event: InputEvent) -> None:
        if event.kind != "pointer":
            return
        key = event.player, event.pointer
        if event.action == "down" and world.tick >= world.script(Levels).settled_tick:
            self.spades[key] = event.position
        if key not in self.spades:
            return
        if event.action != "cancel":
            self._dig(world, self.spades[key], event.position)
        self.spades[key] = event.position
        if event.action in ("up", "cancel"):
            del self.spades[key]

    def on_leave(self, world: World, player: Player) -> None:
        self.spades = {key: at for key, at in self.spades.items() if key[0] != player.number}

    def _dig(self, world: World, start: Point, end: Point) -> None:
        (x0, y0), (x1, y1), width = start, end, 2 * self.radius
        dug = self.entity.region.carve(
            {"kind": "capsule", "size": [math.dist(start, end) + width, width]},
            ((x0 + x1) / 2, (y0 + y1) / 2),
            rotation_deg=math.degrees(math.atan2(y1 - y0, x1 - x0)),
        )
        if dug and world.tick >= self.crumbled_tick + _CRUMB_GAP_TICKS:
            self.crumbled_tick = world.tick
            sounds.play(world, "dig", end)
            world.spawn("crumbs", position=end)
