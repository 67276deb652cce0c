"""The grotto's scripts: each player's explorer, the game that they share, and signs."""

from tailrace.script import AnimationEnd, Contact, Entity, InputEvent, Player, Script, Vec, World
from tailrace_examples import controls, sounds
from tailrace_examples.platforming import Walker, steering

_SWIM_SPEED = 3.6
_FLOAT_SPEED = 1.2
_WATER_GRIP = 0.14  # the share of the way to a stroke's velocity that a tick covers
_BUOYANCY = 25  # the scene's gravity, which it cancels
_BITE = {"kind": "circle", "radius": 0.75}
_BITE_TICKS = 8


class Explorer(Walker):
    """Runs, swims and digs by one seat's keys. Thorns send it back to the last lantern."""

    seat: int = 1
    home: tuple[float, float] = (0, 0)
    """Only ever the start or a lantern, where it is safe to stand."""
    swimming: bool = False

    def on_enter_worldspace(self, world: World, name: str) -> None:
        self.home = world.entity("start").world_position + Vec(1 - self.seat, 0.5)
        self.go_home()

    def on_input(self, world: World, event: InputEvent) -> None:
        if event.player == self.seat:
            super().on_input(world, event)

    def on_tick(self, world: World) -> None:
        held = world.players[self.seat].keys if self.seat in world.players else set()
        heading, rising = steering(held)
        was_swimming, self.swimming = self.swimming, self._is_wet(world, 0)
        if self.swimming:
            if not was_swimming and self.entity.velocity[1] < -4:
                world.spawn("splash", position=self.entity.position)
            self._swim(world, heading, rising)
        else:
            self.walk(world, held)
        if heading and world.tick % _BITE_TICKS == 0:
            self._dig(world, heading)

        look = self.entity.child("look")
        look.play(self._pose(heading))
        if heading and look.scale[0] != heading:
            look.scale = heading, 1

    def on_contact(self, world: World, contact: Contact) -> None:
        if contact.began and contact.other.layer == "hazard":
            world.spawn("dust", position=self.entity.position)
            sounds.play(world, "hurt", player=self.seat)
            self.go_home()
        elif contact.began and contact.other.prefab == "lantern":
            self.home = contact.other.world_position + Vec(0, 0.5)

    def go_home(self) -> None:
        self.entity.position, self.entity.velocity = self.home, (0, 0)

    def _is_wet(self, world: World, above: float) -> bool:
        x, y = self.entity.position
        # A field's edge cells extend outward, so the pool's place must be asked as well.
        if not world.colliders_at((x, y), layers=["pool"], sensors=True):
            return False
        return bool(world.field("pool.level").sample((x, y + above)) > 0.5)

    def _swim(self, world: World, heading: int, rising: int) -> None:
        across, up = self.entity.velocity
        at_surface = not self._is_wet(world, 0.35)
        lift = rising * _SWIM_SPEED if rising or at_surface else _FLOAT_SPEED
        across += (heading * _SWIM_SPEED - across) * _WATER_GRIP
        up += (lift - up) * _WATER_GRIP
        if at_surface and rising > 0:
            up = self.jump_speed
        self.entity.velocity = across, up + _BUOYANCY * world.dt
        if heading or abs(up) > _FLOAT_SPEED:
            world.fluid().splat(self.entity.position, 0.5, velocity=(across / 2, up / 2))

    def _dig(self, world: World, heading: int) -> None:
        x, y = self.entity.position
        for wall in world.colliders_in(_BITE, (x, y + 0.2), layers=["rubble"]):
            if wall.region.carve(_BITE, (x + 0.4 * heading, y + 0.2)):
                world.spawn("dust", position=(x + 0.6 * heading, y))

    def _pose(self, heading: int) -> str:
        if self.swimming:
            return "swim"
        if self.entity.ground is None:
            return "jump" if self.entity.velocity[1] > 0 else "fall"
        return "run" if heading else "idle"


class Expedition(Script):
    """Seats the second player, counts gems, lights lanterns and emits "goal" at the chest."""

    gems: int = 0
    won: bool = False

    def on_join(self, world: World, player: Player) -> None:
        if player.number == 2:
            first = world.entity("party/fox")
            explorer = world.spawn("arctic", parent=first.parent, name="arctic").script(Explorer)
            explorer.home = first.script(Explorer).home  # the first may be in mid-air, over thorns
            explorer.go_home()
            player.camera.follow = explorer.entity.child("gaze")

    def on_leave(self, world: World, player: Player) -> None:
        if player.number == 2:
            world.entity("party/arctic").destroy()

    def on_input(self, world: World, event: InputEvent) -> None:
        if self.won and controls.command(event, {"again": controls.PLAY_AGAIN}) == "again":
            self.gems, self.won = 0, False
            world.hud.set_text("gems", "Gems 0")
            world.hud.hide_screen("won")
            world.game.worldspace = "surface"

    def on_contact(self, world: World, contact: Contact) -> None:
        for thing, visitor in (contact.entity, contact.other), (contact.other, contact.entity):
            if contact.began and thing.exists and visitor.layer == "explorer":
                self._touch(world, thing)

    def on_animation_end(self, world: World, event: AnimationEnd) -> None:
        if event.animation == "flash":
            event.entity.destroy()
        elif event.animation == "open":
            self.won = True
            world.spawn("fountain", parent=event.entity)
            world.hud.set_text(
                "verdict", f"Treasure found, and {self.gems} gem{'s' * (self.gems != 1)}!"
            )
            world.hud.show_screen("won")
            for player in world.players.values():
                player.saved["most_gems"] = max(self.gems, player.saved.get("most_gems", 0))
                with controls.if_present():
                    player.hud.set_text("best", f"Your best is {player.saved['most_gems']}")
            world.emit("goal", {"gems": self.gems, "seconds": round(world.time, 2)})

    def _touch(self, world: World, thing: Entity) -> None:
        if thing.prefab == "gem":
            self.gems += 1
            world.hud.set_text("gems", f"Gems {self.gems}")
            world.spawn("sparks", position=thing.world_position)
            thing.destroy()
        elif thing.prefab == "lantern":
            thing.play("lit")
            thing.child("glow").set(visible=True)
        elif thing.prefab == "chest":
            thing.play("open")


class Signpost(Script):
    """Shows the property `words` of its object in the map."""

    def on_start(self, world: World) -> None:
        for label in self.entity.children:
            label.set(text={"text": self.entity.properties["words"]})


class Fleeting(Script):
    """Destroys its entity after a while, such as a puff that has faded."""

    ticks: int = 50

    def on_start(self, world: World) -> None:
        world.after(self.ticks, self.vanish)

    def vanish(self, world: World) -> None:
        self.entity.destroy()
