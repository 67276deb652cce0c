"""A fighter in the arena: moving, firing, dashing, pickups, and going down."""

from tailrace.script import Contact, InputEvent, Script, Vec, World
from tailrace_examples.arena_controls import computer_intent, player_intent
from tailrace_examples.arena_effects import flash, is_wet, shake, steer
from tailrace_examples.arena_monsters import Shot
from tailrace_examples.arena_scores import Scoreboard

FULL_HEALTH = 6
SPEED, DASH_SPEED, SHOT_SPEED = 5.5, 22, 30
WEAPONS = {"plain": (0.17, [0]), "rapid": (0.07, [0]), "spread": (0.2, [-11, 0, 11])}
"""The seconds between volleys, and the angle of each shot."""
DASH_KEYS = "Space", "GamepadSouth", "GamepadL1", "GamepadR1", "GamepadL2", "GamepadR2"
RESCUE_S = 1.5


def fighters(world: World) -> list["Fighter"]:
    return [entity.script(Fighter) for entity in world.find(prefab="fighter")]


class Fighter(Script):
    seat: int = 0
    """With 0 the computer plays, and cannot be hurt."""
    post: Vec = Vec(0, 0)
    health: int = FULL_HEALTH
    weapon: str = "plain"
    rescued_s: float = 0
    # These are moments of game time, so a pause holds them all.
    weapon_until: float = 0
    safe_until: float = 0
    next_shot: float = 0
    next_dash: float = 0

    def on_start(self, world: World) -> None:
        self.post = self.entity.position
        for part in self.entity.children:
            part.color = self.entity.color
        if self.seat:
            world.hud.of(self.entity).set_text("who", world.players[self.seat].name)
            world.hud.of(self.entity).set_style("health", color=self.entity.color)
            self.heal(world, FULL_HEALTH)
            self.safe_until = world.time + 2
        else:
            world.hud.of(self.entity).hide("plate")

    def on_input(self, world: World, event: InputEvent) -> None:
        pressed = event.kind == "key" and event.down and event.code in DASH_KEYS
        ready = world.dt and self.health and world.time >= self.next_dash
        if pressed and ready and event.player == self.seat:
            me = self.entity
            move = player_intent(world, world.players[self.seat], me.position).move
            way = move.normalized() if move.length else Vec(1, 0).rotated(me.rotation_deg)
            me.velocity = way * DASH_SPEED
            self.next_dash = world.time + 1
            self.safe_until = max(self.safe_until, world.time + 0.3)
            flash(world, me.position, me.color, 3)
            world.audio.play("dash", at=me.position)

    def on_tick(self, world: World) -> None:
        if not world.dt:
            return
        if not self.health:
            self._await_rescue(world)
            return
        me, here = self.entity, self.entity.position
        if self.seat:
            move, aim = player_intent(world, world.players[self.seat], here)
        else:
            move, aim = computer_intent(world, here, self.post)
        steer(world, me, move * SPEED, grip=10)
        if facing := aim if aim.length else move if move.length else None:
            me.rotation_deg = facing.angle_deg
        me.child("figure").play("run" if move.length > 0.1 else "stand")
        me.opacity = 0.5 if world.time < self.safe_until and world.tick % 10 < 5 else 1
        if is_wet(me) and move.length:
            world.fluid().splat(here - move * 0.5, 0.35, velocity=move * -2, color="#a0e0f018")
        if aim.length and world.time >= self.next_shot:
            self._fire(world, aim.normalized())

    def on_contact(self, world: World, contact: Contact) -> None:
        if contact.began and contact.other.prefab == "spit":
            self.hurt(world, 1, contact.point)
        elif contact.began and contact.other.layer == "pickups":
            self._take(world, str(contact.other.prefab))
            contact.other.destroy()

    def hurt(self, world: World, damage: int, source: Vec) -> None:
        if not (self.seat and self.health) or world.time < self.safe_until:
            return
        me = self.entity
        self.heal(world, -damage)
        self.safe_until = world.time + 1
        me.velocity = (me.position - source).normalized() * 12
        flash(world, me.position, "#ff3050", 6)
        shake(world, 0.25)
        world.audio.play("hurt" if self.health else "down", at=me.position)

    def heal(self, world: World, amount: int) -> None:
        self.health, self.rescued_s = min(max(self.health + amount, 0), FULL_HEALTH), 0
        self.entity.opacity = 1 if self.health else 0.45
        self.entity.child("figure").play("stand")
        world.hud.of(self.entity).show("help", not self.health)
        self._show_health(world, self.health / FULL_HEALTH)

    def _show_health(self, world: World, share: float) -> None:
        world.hud.of(self.entity).set_value("health", share)
        if self.seat:
            world.players[self.seat].hud.set_value("my_health", share)

    def _await_rescue(self, world: World) -> None:
        steer(world, self.entity, Vec(0, 0), grip=10)
        here = self.entity.position
        if any(it.health and it.entity.position.distance_to(here) < 1.6 for it in fighters(world)):
            self.rescued_s += world.dt
            self._show_health(world, self.rescued_s / RESCUE_S / 2)
        if self.rescued_s >= RESCUE_S:
            self.heal(world, FULL_HEALTH // 2)
            self.safe_until = world.time + 2
            flash(world, here, self.entity.color, 6)
            world.audio.play("pickup", at=here)

    def _fire(self, world: World, aim: Vec) -> None:
        interval_s, angles = WEAPONS[self.weapon if world.time < self.weapon_until else "plain"]
        self.next_shot = world.time + interval_s
        for angle in angles:
            self._shoot(world, aim.rotated(angle + world.random.uniform(-2, 2)))
        world.audio.play("shot", at=self.entity.position)

    def _shoot(self, world: World, way: Vec) -> None:
        shot = world.spawn(
            "shot",
            position=self.entity.position + way * 0.2,
            rotation_deg=way.angle_deg,
            velocity=way * SHOT_SPEED,
            color=self.entity.color,
        )
        shot.script(Shot).seat = self.seat

    def _take(self, world: World, kind: str) -> None:
        if kind == "medicine":
            self.heal(world, FULL_HEALTH // 2)
        elif kind == "nova":
            for angle in range(0, 360, 9):
                self._shoot(world, Vec(1, 0).rotated(angle))
            shake(world, 0.3)
        else:
            self.weapon, self.weapon_until = kind, world.time + 10
        world.script(Scoreboard).add(world, self.seat, 25)
        flash(world, self.entity.position, "#b0ffe0", 5)
        world.audio.play("pickup", at=self.entity.position)
