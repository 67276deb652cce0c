"""The script of the stored sessions. It leaves something in each kind of saved state."""

import enum

import numpy as np
from pydantic import Field

from tailrace.script import ClientEvent, Contact, InputEvent, Player, Script, World


class Mood(enum.Enum):
    CALM = 1
    LOUD = 2


class Keeper(Script):
    heard: tuple[str, ...] = ()
    chimes: int = 0
    contacts: int = 0
    roll: float = 0
    mood: Mood = Mood.CALM
    visits: dict = Field(default_factory=dict)
    residues: set[int] = Field(default_factory=set)
    tally: np.ndarray = Field(default_factory=lambda: np.zeros(2, np.uint8))
    kinds: str = ""
    """Of what a checkpoint gave back, since clients see only JSON."""

    def on_start(self, world: World) -> None:
        world.every(7, self.chime, 1)
        world.every(11, self.visit, (4, 4), Mood.LOUD)
        world.every(13, world.entity("marker").play, "blink")
        world.entity("marker").properties["found"] = [1]
        world.tween(world.entity("marker"), 100_000, position=(100, 0), ease="linear")
        world.spawn("crate", name="spawned", position=(-3, 0.5))
        world.entity("rock").region.carve({"kind": "circle", "radius": 0.2}, (3, 3))
        world.field("heat").paint((0, 2), 1, 5)
        world.graph("cool")["rate"] = 0.9999
        world.material("glow")["power"] = 0.5
        world.game.room = "east"
        world.time_scale = 0.75
        world.camera.shake(0.1, 100_000)
        world.hud.set_rows("rows", [["a", 1]])

    def on_join(self, world: World, player: Player) -> None:
        self.heard += (f"join {player.number}",)
        player.camera.move_to(zoom=1.5)
        player.camera.aperture = 0.25
        player.hud.set_text("bell", f"Player {player.number}")
        player.saved["visits"] = player.saved.get("visits", 0) + world.params["step"]
        world.leaderboard("best").post(player, 7)

    def on_leave(self, world: World, player: Player) -> None:
        self.heard += (f"leave {player.number}",)

    def on_input(self, world: World, event: InputEvent) -> None:
        self.heard += (event.kind,)

    def on_event(self, world: World, event: ClientEvent) -> None:
        self.heard += (f"{event.name} {event.data}",)
        world.emit("noted", event.data, player=event.player)

    def on_contact(self, world: World, contact: Contact) -> None:
        self.contacts += contact.began and "spawned" in (contact.entity.name, contact.other.name)

    def chime(self, world: World, count: int) -> None:
        self.chimes += count
        self.roll = world.random.random()

    def visit(self, world: World, cell: tuple[int, int], mood: Mood) -> None:
        self.kinds = f"{list(self.visits)} {self.mood} {self.tally.dtype} {list(self.residues)}"
        self.visits[cell] = self.visits.get(cell, 0) + 1
        self.residues ^= {world.tick % 5 * 8}
        self.tally += 1
        self.mood = mood
