"""Scripts that show which presses and events get through."""

from tailrace.script import Script


class Chalk(Script):
    """Notes each input but a pointer's moves."""

    heard: list[str] = []  # noqa: RUF012

    def on_input(self, world, event):
        if event.kind == "key":
            self.heard.append("-+"[event.down] + event.code)
        elif event.kind == "press":
            self.heard.append(event.element)
        elif event.kind == "pointer" and event.action != "move":
            self.heard.append(event.action)


class Burst(Script):
    """Emits as many events as it is sent, under the name that it is sent, numbered from 0."""

    def on_event(self, world, event):
        for number in range(event.data):
            world.emit(event.name, number)


class Blindfold(Script):
    """Shows the screen "cover" to player 2 alone."""

    def on_join(self, world, player):
        if player.number == 2:
            player.hud.show_screen("cover", True)
