"""What moves about the castle: fireflies, bats, fish, clouds, and the players' lanterns."""

import math

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from tailrace.script import InputEvent, Player, Script, Vec, World
from tailrace_examples import sounds

_GOLDEN_ANGLE = 2.39996  # radians; its multiples never bunch
_DRIFT_TICKS = 5
_NUDGE_REACH = 0.9
_NUDGE_SPEED_MAX = 2.5  # units a second
_PAN_SPEED, _PAN_BETWEEN = 6, (6, 20)  # units a second, and the camera's least and greatest x
_KEEP_X = 16.75  # the middle of the castle itself
_PAN_MARGIN = 0.15  # of the view's width


class Swarm(Script):
    """Creatures that wander round its entity, each on a path of its own."""

    prefab: str = "firefly"
    count: int = 12
    reach: tuple[float, float] = (3, 1)

    def on_start(self, world: World) -> None:
        world.spawn_many(self.prefab, self._places(world.time), parent=self.entity)

    def on_tick(self, world: World) -> None:
        world.find(prefab=self.prefab, under=self.entity).positions = self._places(world.time)

    def _places(self, time_s: float) -> NDArray[np.float64]:
        phases = _GOLDEN_ANGLE * np.arange(1, self.count + 1)[:, None] * (1, 1.7)
        slow = np.sin(phases + time_s * (0.16 + 0.07 * np.sin(5 * phases)))
        quick = np.sin(3 * phases + time_s * (1.1 + 0.4 * np.cos(phases)))
        return np.asarray(slow * self.reach + 0.2 * quick)


class Shoal(Script):
    """Fish that swim to and fro past its entity."""

    count: int = 3
    reach: tuple[float, float] = (2, 0.5)

    def on_start(self, world: World) -> None:
        for _ in range(self.count):
            world.spawn("fish", parent=self.entity)
        self.on_tick(world)

    def on_tick(self, world: World) -> None:
        for index, fish in enumerate(self.entity.children):
            angle = _GOLDEN_ANGLE * index + world.time * (0.25 + 0.06 * index) - 0.9
            depth = math.sin(2 * index - 1 + 0.2 * world.time)
            fish.position = self.reach[0] * math.sin(angle), self.reach[1] * depth
            fish.scale = math.copysign(1, math.cos(angle)), 1


class Drift(Script):
    """Carries its entity's children to the right, and round again."""

    speed: float = 0.1
    between: tuple[float, float] = (-20, 20)

    def on_tick(self, world: World) -> None:
        if world.tick % _DRIFT_TICKS:
            return
        left, right = self.between
        step = self.speed * world.dt * _DRIFT_TICKS
        for child in self.entity.children:
            x, y = child.position
            child.position = left + (x + step - left) % (right - left), y


class Lamplighter(Script):
    """Each player's pointer carries a lantern, which swings the lamps and stirs the moat."""

    lanterns: dict[int, int] = Field(default_factory=dict)
    """Entities' IDs, by player."""

    def on_input(self, world: World, event: InputEvent) -> None:
        if event.kind != "pointer":
            return
        if event.player not in self.lanterns:
            light = {"radius": 5, "intensity": 3.5}
            spawned = world.spawn("lantern", position=event.position, sort_order=5, light=light)
            self.lanterns[event.player] = spawned.id
            sounds.play(world, "swish", spawned)
        lantern = world.entity(self.lanterns[event.player])
        (x0, y0), (x1, y1) = lantern.position, event.position
        lantern.position = event.position
        if event.action != "move":
            return

        time_s = max(world.dt, math.hypot(x1 - x0, y1 - y0) / _NUDGE_SPEED_MAX)
        velocity = (x1 - x0) / time_s, (y1 - y0) / time_s
        world.fluid().splat(event.position, 0.4, velocity=velocity)
        for hanging in world.entity("lamps").children:
            lamp = hanging.child("lamp")
            if math.dist(lamp.world_position, event.position) < _NUDGE_REACH:
                lamp.velocity = (lamp.velocity[0] + velocity[0]) / 2, lamp.velocity[1]

    def on_tick(self, world: World) -> None:
        """An upright view sees only a part, so a finger at its side carries it along."""
        for seat, lantern in self.lanterns.items():
            player = world.players[seat]
            if player.pointers and player.viewport.width < player.viewport.height:
                point = world.entity(lantern).position = Vec(*next(iter(player.pointers.values())))
                share = player.layout.world_to_screen(*point)[0] / player.viewport.width
                if way := (share > 1 - _PAN_MARGIN) - (share < _PAN_MARGIN):
                    x, y = player.camera.position + Vec(way * _PAN_SPEED * world.dt, 0)
                    player.camera.position = min(max(x, _PAN_BETWEEN[0]), _PAN_BETWEEN[1]), y

    def on_join(self, world: World, player: Player) -> None:
        self.on_resize(world, player)

    def on_resize(self, world: World, player: Player) -> None:
        player.use_shared_camera()
        if player.viewport.width < player.viewport.height:
            player.camera.position = _KEEP_X, world.camera.position.y

    def on_leave(self, world: World, player: Player) -> None:
        if player.number in self.lanterns:
            world.entity(self.lanterns.pop(player.number)).destroy()
