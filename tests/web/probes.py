"""Scripts that the browser tests' servers register."""

import dataclasses
import json
from pathlib import Path

from tailrace.script import ClientEvent, InputEvent, Player, Script, World


class Witness(Script):
    """Writes what the world hears to a file, a line each.

    Lines are numbered from the saved state. So a restore that replays an input repeats its number,
    and an input that is applied twice gets a new one.
    """

    path: str
    heard: int = 0

    def on_join(self, world: World, player: Player) -> None:
        self._note(kind="join", player=player.number, **dataclasses.asdict(player.viewport))

    def on_resize(self, world: World, player: Player) -> None:
        self._note(kind="resize", player=player.number, **dataclasses.asdict(player.viewport))

    def on_leave(self, world: World, player: Player) -> None:
        self._note(kind="leave", player=player.number)

    def on_input(self, world: World, event: InputEvent) -> None:
        self._note(**dataclasses.asdict(event))

    def _note(self, **facts: object) -> None:
        self.heard += 1
        with Path(self.path).open("a") as file:
            file.write(json.dumps({"number": self.heard, **facts}) + "\n")


class Spin(Script):
    """Turns the box while `spinning`, which each press of S turns on or off."""

    spinning: bool = False

    def on_input(self, world: World, event: InputEvent) -> None:
        if event.kind == "key" and event.code == "KeyS" and event.down:
            self.spinning = not self.spinning

    def on_tick(self, world: World) -> None:
        if self.spinning:
            world.entity("box").rotation_deg += 7


class Clock(Script):
    """Shows the tick in the element "clock"."""

    def on_tick(self, world: World) -> None:
        world.hud.set_text("clock", f"tick {world.tick}")


class Tripwire(Script):
    """Raises at the first key."""

    message: str

    def on_input(self, world: World, event: InputEvent) -> None:
        if event.kind == "key":
            raise RuntimeError(self.message)


class Echo(Script):
    """Emits each event that a player sends."""

    def on_event(self, world: World, event: ClientEvent) -> None:
        world.emit(event.name, event.data)


class Switchboard(Script):
    """Shows and hides screens when buttons are pressed."""

    wires: dict[str, dict[str, bool]]

    def on_input(self, world: World, event: InputEvent) -> None:
        if event.kind == "press":
            for screen, visible in self.wires.get(event.element, {}).items():
                world.hud.show_screen(screen, visible)


class Roster(Script):
    joined: list[tuple[str, str | None]] = []  # noqa: RUF012

    def on_join(self, world: World, player: Player) -> None:
        self.joined.append((player.name, player.user))

    def on_event(self, world: World, event: ClientEvent) -> None:
        world.finish()


class Director(Script):
    """Calls the method of `world.hud` that an event names, with the event's data."""

    def on_event(self, world: World, event: ClientEvent) -> None:
        getattr(world.hud, event.name)(*event.data)
