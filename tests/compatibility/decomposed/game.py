"""The script of `run.trec`, a format 1 recording whose names all have decomposed accents."""

from tailrace.script import PressEvent, Script


class Game(Script):
    presses: int = 0
    room: str = ""

    def on_start(self, world):
        world.hud.show_screen("me\u0301nu")  # it has the button

    def on_tick(self, world):
        self.room = world.game.room

    def on_input(self, world, event):
        self.presses += isinstance(event, PressEvent)
