"""The players' names and points in the arena, and the leaderboard that outlasts a session."""

from pydantic import Field

from tailrace.script import InputEvent, Player, Script, World

COLORS = {1: "#5ee7ff", 2: "#a6f06a", 3: "#c9a8ff", 4: "#fff3d6"}
"""By seat."""


class Scoreboard(Script):
    points: dict[int, int] = Field(default_factory=dict)
    """By seat."""

    def on_join(self, world: World, player: Player) -> None:
        if player.name == f"Player {player.number}":
            player.name = player.saved.get("name", player.name)
        self.points[player.number] = 0
        player.hud.set_style("my_name", color=COLORS[player.number])
        player.hud.set_style("my_health", color=COLORS[player.number])
        self.show(world)

    def on_leave(self, world: World, player: Player) -> None:
        self._post(world, player)
        del self.points[player.number]
        self.show(world)

    def on_input(self, world: World, event: InputEvent) -> None:
        if event.kind == "text" and event.text.strip():
            player = world.players[event.player]
            player.name = player.saved["name"] = event.text
            self.show(world)

    def on_leaderboard(self, world: World, name: str) -> None:
        top = world.leaderboard(name).top
        world.hud.set_rows("best", [(it.rank, it.name, f"{it.score:,}") for it in top])
        if top:
            world.hud.set_text("record", f"Record: {top[0].score:,} by {top[0].name}")

    def reset(self, world: World) -> None:
        self.points = dict.fromkeys(self.points, 0)
        self.show(world)

    def add(self, world: World, seat: int, points: int) -> None:
        """A shot may land after its player has left, and the title's fighters have no seat."""
        if seat in self.points:
            self.points[seat] += points
            self.show(world)

    def publish(self, world: World) -> None:
        ranked = sorted(world.players.values(), key=lambda it: -self.points[it.number])
        world.hud.set_rows("results", [(it.name, f"{self.points[it.number]:,}") for it in ranked])
        for player in ranked:
            self._post(world, player)

    def show(self, world: World) -> None:
        for seat in COLORS:
            player = world.players.get(seat)
            world.hud.set_text(f"seat{seat}", player.name if player else "Free seat")
            world.hud.set_style(f"seat{seat}", opacity=1 if player else 0.3)
            world.hud.show(f"score{seat}", player is not None)
            if player:
                world.hud.set_text(f"score{seat}", f"{player.name}  {self.points[seat]:,}")
                player.hud.set_text("my_name", f"{player.name}  {self.points[seat]:,}")

    def _post(self, world: World, player: Player) -> None:
        if points := self.points[player.number]:
            world.leaderboard("points").post(player, points)
