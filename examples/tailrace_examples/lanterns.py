"""The lanterns puzzle: steer the current, to carry lanterns from the jetty to the lotus."""

import math
import random

import numpy as np
from pydantic import Field

from tailrace.script import Entity, InputEvent, Script, Vec, World
from tailrace_examples import controls, sounds
from tailrace_examples import lantern_pieces as pieces
from tailrace_examples.levels import Levels

_WANTED = 5
_LAUNCH_TICKS, _FADE_TICKS, _HINT_TICKS = 54, 30, 240
_GOAL_RADIUS = 0.34
_SCALE = 1, 9 / 8, 5 / 4, 3 / 2, 5 / 3  # pentatonic
_PAPER = "#ffb347", "#ff8a5c", "#ffd166", "#ff9f68"
_TOP, _LEAVES = "#14233a", ("#1d4a52", "#27605c", "#1a3a4a", "#6b4a78")


class LanternLevel(Script):
    """On a worldspace that has a jetty and a lotus."""

    title: str
    advice: str
    solution: list[pieces.Placing]
    previous: str | None = None
    following: str | None = None
    """In a scene with no `Levels`, the ponds that its buttons lead to."""
    burn_s: float = 8
    tide_period_s: float = 0
    """With this, the entity named tide pushes the water to and fro."""

    began_tick: int = 0
    delivered: int = 0
    afloat: dict[int, int] = Field(default_factory=dict)
    """The tick at which each lantern goes out."""
    hint: int | None = None
    """The entity that holds the ghosts."""

    @property
    def is_won(self) -> bool:
        return self.delivered >= _WANTED

    def on_start(self, world: World) -> None:
        self.began_tick = world.tick
        for name in "water.velocity", "water.pressure", "water.dye", "silk":
            world.field(name).values = np.float32(0)
        for bank in world.find(layer="land", under=self.entity):
            _dress(world, bank)
        world.hud.set_text("title", self.title)
        world.hud.set_text("advice", self.advice)
        self._show_progress(world)
        if self._stands_alone:
            world.hud.enable("previous", self.previous is not None)
            world.hud.enable("following", self.following is not None)
            world.hud.set_text("onward", "Next pond" if self.following else "Play on")

    def on_input(self, world: World, event: InputEvent) -> None:
        command = controls.command(event, {"hint": controls.HINT})
        if command == "hint":
            self._show_hint(world)
        elif self._stands_alone and command in ("previous", "following", "onward"):
            world.hud.hide_screen("won")
            if name := self.previous if command == "previous" else self.following:
                world.game.worldspace = name

    def on_tick(self, world: World) -> None:
        age = world.tick - self.began_tick
        if self.tide_period_s:
            self._run_tide(world, math.sin(math.tau * age * world.dt / self.tide_period_s))
        if age % _LAUNCH_TICKS == 1:
            self._launch(world, age // _LAUNCH_TICKS)
        whirlpools = [whirlpool.position for whirlpool in world.find(prefab="whirlpool")]
        goal = world.entity("lotus").position
        for lantern_id, out_at in list(self.afloat.items()):
            lantern = world.entity(lantern_id)
            place = lantern.position
            if math.dist(place, goal) < _GOAL_RADIUS:
                self._deliver(world, lantern, goal)
            elif world.tick >= out_at or any(math.dist(place, at) < 0.14 for at in whirlpools):
                sounds.play(world, "fizzle", place)
                self._put_out(world, lantern)

    def remove(self, world: World, entity_id: int) -> None:
        with controls.if_present():  # a newer hint may have taken its place
            world.entity(entity_id).destroy()

    @property
    def _stands_alone(self) -> bool:
        return bool(self.previous or self.following)

    def _launch(self, world: World, count: int) -> None:
        place = world.entity("jetty").to_world((0.18, 0.05 * math.sin(2.4 * count)))
        lantern = world.spawn("lantern", position=place, color=_PAPER[count % len(_PAPER)])
        self.afloat[lantern.id] = world.tick + round(self.burn_s / world.dt)

    def _run_tide(self, world: World, swell: float) -> None:
        tide = world.entity("tide")
        velocity = Vec(1.3 * swell, 0).rotated(tide.rotation_deg)
        world.fluid().splat(tide.position, 0.34, velocity=velocity, color="#7c8cff18")
        tide.child("blades").rotation_deg += 6 * swell

    def _put_out(self, world: World, lantern: Entity) -> None:
        del self.afloat[lantern.id]
        lantern.set(collider=None)
        world.tween(lantern, _FADE_TICKS, scale=(0.05, 0.05))
        world.after(_FADE_TICKS + 1, lantern.destroy)

    def _deliver(self, world: World, lantern: Entity, goal: tuple[float, float]) -> None:
        self._put_out(world, lantern)
        lantern.set(body=None)
        world.tween(lantern, _FADE_TICKS, position=goal)
        world.fluid().splat(goal, 0.26, color="#ffb84dc0")
        sounds.play(world, "chime", goal, pitch=_SCALE[self.delivered % len(_SCALE)])
        self.delivered += 1
        self._show_progress(world)
        if self.delivered == _WANTED:
            sounds.play(world, "won")
            world.emit("won", self.entity.name)
            if self._stands_alone:
                world.hud.show_screen("won")
            else:
                world.script(Levels).win(world, self.entity.path)

    def _show_progress(self, world: World) -> None:
        share = min(self.delivered / _WANTED, 1)
        world.hud.set_value("progress", share)
        world.hud.set_text("count", f"{min(self.delivered, _WANTED)} of {_WANTED}")
        world.material("lotus")["bloom"] = share

    def _show_hint(self, world: World) -> None:
        """A ghost of the first piece of the solution that is not placed right, or else of all."""
        placed = pieces.placed(world)
        wrong = [it for it in self.solution if not any(pieces.is_at(p, it) for p in placed)]
        if self.hint is not None:
            self.remove(world, self.hint)
        hint = world.spawn(sort_order=12)
        self.hint = hint.id
        for kind, x, y, rotation_deg in wrong[:1] or self.solution:
            world.spawn(f"{kind}_ghost", parent=hint, position=(x, y), rotation_deg=rotation_deg)
        world.after(_HINT_TICKS, self.remove, hint.id)


def _dress(world: World, bank: Entity) -> None:
    """Gives a bank a darker top, so that only a rim shows round those that overlap, and shrubs."""
    shape, chance = bank.get()["shape"], random.Random(str(bank.position))
    assert isinstance(shape, dict)
    width, height = shape.get("size") or [2 * shape["radius"]] * 2
    radius = shape.get("corner_radius", min(width, height) / 2)
    top = {"kind": "box", "size": [width - 0.08, height - 0.08], "corner_radius": radius - 0.04}
    world.spawn(parent=bank, shape=top, color=_TOP, sort_order=1, layer="default")
    for shrub in range(min(round(14 * width * height), 22)):
        size = chance.uniform(0.04, 0.09)
        x, y = (chance.uniform(-1, 1) * max(side / 2 - 0.19, 0) for side in (width, height))
        keys = {"shape": {"kind": "circle", "radius": size}, "color": _LEAVES[shrub % 7 % 4]}
        world.spawn(parent=bank, position=(x, y), sort_order=2, layer="default", **keys)
