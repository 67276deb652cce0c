"""The arena's monsters, and the shots that put them out."""

from tailrace.script import Contact, Script, Vec, World
from tailrace_examples.arena_effects import flash, is_wet, shake, steer
from tailrace_examples.arena_scores import Scoreboard

SOLID = "walls", "rocks"
"""The layers that stop shots, and that paths go round."""


class Monster(Script):
    health: float = 3
    speed: float = 2.4
    bite: int = 1
    reach: float = 0.82
    """It bites a fighter whose centre is this near to its own."""
    points: int = 10
    spits_within: float = 0
    """It stops to spit at a fighter whom it can see within this distance."""
    splits_into: int = 0
    """The sparks that it leaves."""
    damage: float = 0
    reload_s: float = 1

    def chase(self, world: World, way: Vec, prey: Vec) -> None:
        here, speed = self.entity.position, self.speed
        near = here.distance_to(prey) < self.spits_within
        if near and not is_wet(self.entity) and not world.raycast(here, prey, layers=SOLID):
            way, speed = (prey - here).normalized(), 0
            self.reload_s -= world.dt
            if self.reload_s <= 0:
                self.reload_s = 2
                world.spawn("spit", position=here + way * 0.6, velocity=way * 6.5)
                world.audio.play("spit", at=here)
        steer(world, self.entity, way * speed, grip=6)
        turn_deg = way.rotated(-self.entity.rotation_deg).angle_deg
        self.entity.angular_velocity_deg = 10 * turn_deg

    def hurt(self, world: World, damage: float, seat: int) -> None:
        """Monsters are fire, so in the river they take twice as much."""
        me, here = self.entity, self.entity.position
        self.damage += 2 * damage if is_wet(me) else damage
        if self.damage < self.health:
            world.hud.of(me).show("wounds")
            world.hud.of(me).set_value("wounds", 1 - self.damage / self.health)
            world.audio.play("hit", at=here)
            return
        world.script(Scoreboard).add(world, seat, self.points)
        world.spawn("steam" if is_wet(me) else "embers", position=here)
        world.audio.play("hiss" if is_wet(me) else "pop", at=here)
        flash(world, here, "#ff8a3c", 7 if self.splits_into else 3.5)
        if is_wet(me):
            world.fluid().splat(here, 0.6, color="#ff7a30")
        me.destroy()
        for index in range(self.splits_into):
            out = Vec(1, 0).rotated(360 * index / self.splits_into)
            world.spawn("spark", position=here + out * 0.35, velocity=out * 6)
        shake(world, 0.3 if self.splits_into else 0.05)


class Shot(Script):
    """Flies until it meets something. Its collider's mask says what that can be."""

    seat: int = 0

    def on_contact(self, world: World, contact: Contact) -> None:
        if contact.began:
            world.spawn("splash", position=contact.point, color=self.entity.color)
            self.entity.destroy()
            if contact.other.has_script(Monster):
                contact.other.script(Monster).hurt(world, 1, self.seat)


class Vent(Script):
    """Glows as a warning, and then lets a monster out."""

    monster: str = "crawler"

    def on_start(self, world: World) -> None:
        world.tween(self.entity, 45, scale=(1, 1), ease="out")
        world.after(45, self.erupt)

    def erupt(self, world: World) -> None:
        world.spawn(
            self.monster, name=f"{self.monster}{self.entity.id}", position=self.entity.position
        )
        self.entity.destroy()
