"""The keys and gamepad buttons that the examples share, and the words that explain them."""

import contextlib
from collections.abc import Mapping, Set

from pydantic import Field

from tailrace.script import InputEvent, Player, Script, Vec, World

LEFT = {"ArrowLeft", "KeyA", "GamepadLeft"}
RIGHT = {"ArrowRight", "KeyD", "GamepadRight"}
UP = {"ArrowUp", "KeyW", "GamepadUp"}
DOWN = {"ArrowDown", "KeyS", "GamepadDown"}
ENTER = {"Enter", "NumpadEnter"}
CONFIRM = {*ENTER, "Space", "GamepadSouth"}
HINT = {"KeyH", "GamepadNorth"}
RESTART = {"KeyR", "GamepadSelect"}
PLAY_AGAIN = {*ENTER, "GamepadStart"}

DOUBLE_TAP_TICKS = 30
"""For this long after a button has changed the screen, a tap is taken to be meant for the old."""

_GUIDE_TICKS = 600


def if_present() -> contextlib.suppress:
    """For a block that uses a part which a scene may leave out."""
    return contextlib.suppress(LookupError)


def direction(held: Set[str]) -> Vec:
    """Which way some keys point, right and up."""
    return Vec(bool(held & RIGHT) - bool(held & LEFT), bool(held & UP) - bool(held & DOWN))


def command(event: InputEvent, shortcuts: Mapping[str, Set[str]]) -> str | None:
    """The name of the button that was pressed, or of the shortcut whose key went down."""
    if event.kind == "press":
        return event.element
    if event.kind == "key" and event.down:
        return next((name for name, codes in shortcuts.items() if event.code in codes), None)
    return None


class Guide(Script):
    """Fills the text named `controls` with the words for what each player plays with."""

    keys: str
    touch: str = ""
    gamepad: str = ""
    """If either is empty, `keys` serves for it."""
    screen: str | None = None
    """A screen to show as a player joins, and to hide a while after they begin to play."""

    timers: dict[int, int] = Field(default_factory=dict)

    def on_join(self, world: World, player: Player) -> None:
        self.on_resize(world, player)
        if self.screen:
            player.hud.show_screen(self.screen)

    def on_resize(self, world: World, player: Player) -> None:
        player.hud.set_text("controls", (player.viewport.touch and self.touch) or self.keys)

    def on_leave(self, world: World, player: Player) -> None:
        world.cancel(self.timers.pop(player.number, None))

    def on_input(self, world: World, event: InputEvent) -> None:
        player = world.players[event.player]
        if event.kind == "key" and self.gamepad and event.code.startswith("Gamepad"):
            player.hud.set_text("controls", self.gamepad)
        elif event.kind == "key" or (event.kind == "pointer" and event.action == "down"):
            self.on_resize(world, player)
        else:
            return
        if self.screen and event.player not in self.timers:
            timer = world.after(_GUIDE_TICKS, player.hud.hide_screen, self.screen)
            self.timers[event.player] = timer
