"""The script of the fault run. Whatever it is sent or stores shows in its state."""

from tailrace.script import ClientEvent, InputEvent, Script, World


class Tally(Script):
    """Each player earns a coin and a point in every tick."""

    typed: str = ""
    corners: int = 0

    def on_input(self, world: World, event: InputEvent) -> None:
        if event.kind == "text":
            self.typed = self.typed[-20:] + event.text
            world.time_scale = float(event.text)

    def on_event(self, world: World, event: ClientEvent) -> None:
        world.finish(event.data)

    def on_tick(self, world: World) -> None:
        for player in world.players.values():
            player.saved["coins"] = player.saved.get("coins", 0) + 1
            world.leaderboard("points").post(player, 1)
        if world.tick % 50 == 0:
            self.corners += len(world.find_path((-4, 3), (4, 0.5), radius=0.2) or ())
