"""A puzzle's levels: going from one to another, and remembering which each player has solved."""

from tailrace.script import InputEvent, Player, Script, World
from tailrace_examples import controls

_SHORTCUTS = {
    "previous": {"KeyP", "PageUp", "GamepadL2"},
    "following": {"KeyN", "PageDown", "GamepadR2"},
    "again": controls.RESTART,
    "onward": {*controls.ENTER, "GamepadSouth"},
}


class Levels(Script):
    """On a scene whose worldspaces are its levels. It shows the screen named won."""

    names: list[str]

    is_won: bool = False
    settled_tick: int = 0
    """Until then, a tap may be the second half of a double tap on a button."""

    def on_join(self, world: World, player: Player) -> None:
        # Someone who comes back takes up where they left off, unless that would disturb a game.
        if len(world.players) == 1 and world.game.worldspace == self.names[0]:
            solved = player.saved.get("solved", [])
            name = next((name for name in self.names if name not in solved), self.names[0])
            if name != self.names[0]:
                world.game.worldspace = name
        self._show(world)

    def on_enter_worldspace(self, world: World, name: str) -> None:
        self.is_won = False
        self._show(world)

    def on_input(self, world: World, event: InputEvent) -> None:
        if not world.game.loaded:
            return
        index = self._index(world)
        match controls.command(event, _SHORTCUTS):
            case "previous" if index > 0:
                index -= 1
            case "following" if index + 1 < len(self.names):
                index += 1
            case "onward" if self.is_won:
                index = (index + 1) % len(self.names)
            case "again" if self.is_won:
                pass
            case "restart" | "retry":
                pass
            case _:
                return
        world.game.worldspace = self.names[index]
        self.settled_tick = world.tick + controls.DOUBLE_TAP_TICKS

    def win(self, world: World, name: str) -> None:
        self.is_won = True
        for player in world.players.values():
            player.saved["solved"] = sorted({*player.saved.get("solved", []), name})
        self._show(world)

    def _index(self, world: World) -> int:
        return self.names.index(world.game.worldspace or self.names[0])

    def _show(self, world: World) -> None:
        index, hud = self._index(world), world.hud
        is_last = index + 1 == len(self.names)
        standing = f"Level {index + 1} of {len(self.names)}"
        hud.show_screen("won", self.is_won)
        hud.enable("previous", index > 0)
        hud.enable("following", not is_last)
        hud.set_text("onward", "Back to level 1" if is_last else "Next level")
        hud.set_text("standing", standing)
        for player in world.players.values():
            if self.names[index] in player.saved.get("solved", []):
                player.hud.set_text("standing", f"{standing} · Solved")
