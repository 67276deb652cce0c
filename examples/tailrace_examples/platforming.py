"""The playground's scripts: a hero, moving platforms, a door and a goal."""

from collections.abc import Set

from pydantic import PositiveFloat, PositiveInt

from tailrace.script import Contact, InputEvent, Script, Vec, World
from tailrace_examples import controls, sounds

_JUMP = {*controls.UP, "Space", "GamepadSouth"}
_GRACE_TICKS = 6  # a jump still counts this long before landing, or after running off an edge
_CONFETTI = "#ef6f6c", "#f4a259", "#f4d35e", "#5bc0a8", "#4f9dde", "#c79bff"


def steering(held: Set[str]) -> tuple[int, int]:
    """Which way some keys point, across and up."""
    return int(controls.direction(held).x), bool(held & _JUMP) - bool(held & controls.DOWN)


class Walker(Script):
    """How a character runs and jumps. Its subclasses say whose keys count."""

    speed: PositiveFloat = 6
    acceleration: PositiveFloat = 60
    jump_speed: PositiveFloat = 10.5
    jump_wanted_until: int = 0
    may_jump_until: int = 0

    def on_input(self, world: World, event: InputEvent) -> None:
        if event.kind == "key" and event.down and event.code in _JUMP:
            self.jump_wanted_until = world.tick + _GRACE_TICKS

    def walk(self, world: World, held: Set[str]) -> None:
        hero = self.entity
        heading, _ = steering(held)
        across, up = hero.velocity
        most = self.acceleration * world.dt
        across += min(max(heading * self.speed - across, -most), most)

        if hero.ground is not None:
            self.may_jump_until = world.tick + _GRACE_TICKS
            if held & controls.DOWN:
                hero.drop_through()
        if world.tick < min(self.jump_wanted_until, self.may_jump_until):
            up, self.jump_wanted_until, self.may_jump_until = self.jump_speed, 0, 0
            sounds.play(world, "jump", hero)
        hero.velocity = across, up


class Hero(Walker):
    """Steers a character by the players' keys. One that falls goes back to its room's start."""

    lost_below: float = -5

    def on_enter_worldspace(self, world: World, name: str) -> None:
        with controls.if_present():
            world.hud.hide_screen("won")

    def on_tick(self, world: World) -> None:
        held = {code for player in world.players.values() for code in player.keys}
        self.walk(world, held)
        heading, _ = steering(held)
        face = self.entity.child("face")
        if heading and face.scale[0] != heading:
            face.scale = heading, 1
        if self.entity.position[1] < self.lost_below:
            sounds.play(world, "hurt")
            world.game.room = world.game.room


class Shuttle(Script):
    """Drives a kinematic body there and back, with a rest at each end."""

    by: tuple[float, float]
    travel_ticks: PositiveInt = 110
    rest_ticks: PositiveInt = 40

    def on_start(self, world: World) -> None:
        world.after(self.rest_ticks, self.depart, 1)

    def depart(self, world: World, way: int) -> None:
        x, y = self.entity.position
        end = x + way * self.by[0], y + way * self.by[1]
        world.tween(self.entity, self.travel_ticks, position=end)
        world.after(self.travel_ticks + self.rest_ticks, self.depart, -way)


class Door(Script):
    """On a sensor: takes the character that touches it to a worldspace."""

    to: str

    def on_contact(self, world: World, contact: Contact) -> None:
        if contact.began and contact.other.body_kind == "character":
            sounds.play(world, "door")
            world.game.worldspace = self.to


class Goal(Script):
    """On a sensor: when a character first touches it, emits "goal" and bursts into confetti.

    With `first`, it then shows the screen named won, whose button starts the game again.
    """

    first: str | None = None
    """The worldspace in which the game starts."""
    reached: bool = False

    def on_input(self, world: World, event: InputEvent) -> None:
        is_again = controls.command(event, {"again": controls.PLAY_AGAIN}) == "again"
        if is_again and self.reached and self.first:
            world.game.worldspace = self.first

    def on_tick(self, world: World) -> None:
        self.entity.rotation_deg += (240 if self.reached else 40) * world.dt

    def on_contact(self, world: World, contact: Contact) -> None:
        if self.reached or contact.other.body_kind != "character":
            return
        self.reached = True
        sounds.play(world, "won")
        if self.first:
            world.hud.show_screen("won")
        world.emit("goal", {"seconds": round(world.time, 2)})
        for piece in range(36):
            throw = Vec(world.random.uniform(6, 14), 0).rotated(world.random.uniform(36, 144))
            color = _CONFETTI[piece % len(_CONFETTI)]
            world.spawn(
                "confetti", position=self.entity.world_position, color=color, velocity=throw
            )
