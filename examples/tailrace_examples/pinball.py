"""The pinball table's rules and controls. Physics alone moves the ball."""

import math
from typing import cast

from pydantic import Field

from tailrace.script import Contact, Entity, InputEvent, Player, Script, World
from tailrace_examples import controls, sounds

_BALLS = 3
_ROWS = 3  # of the leaderboard
_POOL_POINTS, _ALL_LAMPS_POINTS = 250, 1000
_LIT, _UNLIT = "#5dffc8", "#3a4784"
_FLIP_SPEED_DEG, _RETURN_SPEED_DEG = 900, -600  # the right flipper is mirrored, and so are these
_PLUNGER_X, _PLUNGER_Y, _PULL_TICKS = 3.3, 1.2, 40
_KEYS = {
    "left": {*controls.LEFT, "GamepadL1"},
    "right": {*controls.RIGHT, "GamepadR1"},
    "plunger": {"Space", "GamepadSouth"},
    "restart": controls.PLAY_AGAIN,
}


class Pinball(Script):
    """Keeps the score, and works the controls itself while there is no player."""

    score: int = 0
    balls: int = _BALLS
    lit: set[str] = Field(default_factory=set)
    pull: int = 0
    """The ticks for which the plunger has been drawn back."""
    busy_until: dict[str, int] = Field(default_factory=dict)
    """The tick at which each striker is back in its place."""
    held_until: dict[str, int] = Field(default_factory=dict)
    """Controls that count as held: those of its own play, and taps too short to last a tick."""

    def on_start(self, world: World) -> None:
        self._new_game(world)

    def on_join(self, world: World, player: Player) -> None:
        self._new_game(world)

    def on_leave(self, world: World, player: Player) -> None:
        if self.balls:
            self._post_score(world, player)

    def on_leaderboard(self, world: World, name: str) -> None:
        top = world.leaderboard(name).top
        world.hud.set_text("best", f"{top[0].score:,}" if top else 0)
        for row in range(_ROWS):
            line = top[row] if row < len(top) else None
            world.hud.set_text(f"name{row + 1}", f"{line.rank}. {line.name}" if line else "")
            world.hud.set_text(f"points{row + 1}", f"{line.score:,}" if line else "")

    def on_input(self, world: World, event: InputEvent) -> None:
        control = controls.command(event, _KEYS)
        if control in ("left", "right"):
            sounds.play(world, "thump", (1 if control == "right" else -1, 2), pitch=1.3)
        if control in ("left", "right", "plunger"):
            self.held_until[control] = world.tick + 4
        elif control == "restart" and not self.balls:
            self._new_game(world)

    def on_tick(self, world: World) -> None:
        for ball in world.find(prefab="ball"):
            if not world.players:
                self._choose_keys(world, ball)
            x, y = world.entity("kicker").position
            if math.dist(ball.position, (x, y + 0.27)) < 0.15 and math.hypot(*ball.velocity) < 2:
                tilt_deg = world.random.choice((-1, 1)) * world.random.uniform(16, 32)
                self._strike(world, "kicker", (x, y), 0.6, tilt_deg)
        if not self.balls and not world.players and world.tick % 180 == 0:
            self._new_game(world)
        held = {control for control, until in self.held_until.items() if world.tick < until}
        for player in world.players.values():
            held.update(control for control, codes in _KEYS.items() if player.keys & codes)
        for side in "left", "right":
            speed_deg = _FLIP_SPEED_DEG if side in held else _RETURN_SPEED_DEG
            world.entity(f"{side}_flipper/blade").motor_speed_deg = speed_deg
        if "plunger" in held and world.tick >= self.busy_until.get("plunger", 0):
            self.pull = min(self.pull + 1, _PULL_TICKS)
            depth = 0.25 * self.pull / _PULL_TICKS
            world.tween(world.entity("plunger"), 1, position=(_PLUNGER_X, _PLUNGER_Y - depth))
        elif self.pull:
            self.pull = 0
            self._strike(world, "plunger", (_PLUNGER_X, _PLUNGER_Y), 0.75)

    def on_contact(self, world: World, contact: Contact) -> None:
        ball, part = contact.entity, contact.other
        if part.prefab == "ball":
            ball, part = part, ball
        if not (contact.began and ball.exists and ball.prefab == "ball"):
            return
        if part.name == "drain":
            ball.destroy()
            self.balls -= 1
            self._serve(world)
        elif part.name == "surface" and ball.velocity[1] < 0:
            self.score += _POOL_POINTS
            sounds.play(world, "splash", contact.point)
        elif "points" in part.properties:
            self._hit(world, part)
        world.hud.set_text("score", f"{self.score:,}")

    def _new_game(self, world: World) -> None:
        world.find(prefab="ball").destroy()
        self.score, self.balls = 0, _BALLS
        world.hud.set_text("score", 0)
        self._light(world, set())
        self._serve(world)

    def _serve(self, world: World) -> None:
        world.hud.set_text("balls", self.balls)
        world.hud.show_screen("game_over", not self.balls)
        if self.balls:
            world.spawn("ball", name="ball")
        else:
            for player in world.players.values():
                self._post_score(world, player)

    def _post_score(self, world: World, player: Player) -> None:
        if self.score:
            world.leaderboard("scores").post(player, self.score)

    def _hit(self, world: World, part: Entity) -> None:
        self.score += cast(int, part.properties["points"])
        part.color = "white"
        world.tween(part, 20, color=cast(str, part.properties["color"]))
        for child in part.children:
            if child.name == "flash":
                sounds.play(world, "ding", part.world_position)
                child.scale = (1, 1)
                world.tween(child, 16, scale=(0, 0), ease="in")
            elif child.name == "lamp":
                self._light(world, self.lit | {child.path})
        if len(self.lit) == len(world.entity("rollovers").children):
            self.score += _ALL_LAMPS_POINTS
            self._light(world, set())

    def _light(self, world: World, lit: set[str]) -> None:
        self.lit = lit
        for rollover in world.entity("rollovers").children:
            lamp = rollover.child("lamp")
            lamp.color = _LIT if lamp.path in lit else _UNLIT

    def _strike(
        self, world: World, name: str, rest: tuple[float, float], rise: float, tilt_deg: float = 0
    ) -> None:
        if world.tick >= self.busy_until.get(name, 0):
            self.busy_until[name] = world.tick + 30
            sounds.play(world, "thump", rest)
            end = rest[0] - rise * math.tan(math.radians(tilt_deg)), rest[1] + rise
            world.tween(world.entity(name), 3, position=end, rotation_deg=tilt_deg, ease="linear")
            world.after(8, self._retract, name, rest)

    def _retract(self, world: World, name: str, rest: tuple[float, float]) -> None:
        world.tween(world.entity(name), 20, position=rest, rotation_deg=0)

    def _choose_keys(self, world: World, ball: Entity) -> None:
        (x, y), (speed_x, speed_y) = ball.position, ball.velocity
        x, y = x + 0.04 * speed_x, y + 0.04 * speed_y
        key, ticks = "left" if x < 0 else "right", 12
        wanted = abs(x) < world.random.uniform(0.6, 1.1) and 1.1 < y < 2.1
        if x > 3:
            key, ticks = "plunger", world.random.randint(6, _PULL_TICKS)
            wanted = y < 1.6 and abs(speed_y) < 0.5
        if wanted and world.tick > self.held_until.get(key, -9) + 8:
            self.held_until[key] = world.tick + ticks
