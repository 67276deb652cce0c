"""A game that does whatever its players ask of saved data, leaderboards and the match."""

import os
import signal
from pathlib import Path
from typing import Any

from tailrace.script import ClientEvent, Player, Script, World


class Party(Script):
    lock_at: int = 0
    """It locks when this many have joined."""
    earns: bool = False
    """Each player earns a coin and a point in each tick."""
    finish_at: int = 0
    params: dict[str, Any] = {}  # noqa: RUF012
    joined: list[Any] = []  # noqa: RUF012
    boards: dict[str, Any] = {}  # noqa: RUF012
    own: dict[str, Any] = {}  # noqa: RUF012

    def on_start(self, world: World) -> None:
        self.params = dict(world.params)

    def on_join(self, world: World, player: Player) -> None:
        self.joined.append([player.number, player.name, player.user, dict(player.saved)])
        world.locked = len(world.players) == self.lock_at

    def on_leave(self, world: World, player: Player) -> None:
        player.saved["visits"] = player.saved.get("visits", 0) + 1
        world.locked = False

    def on_event(self, world: World, event: ClientEvent) -> None:
        player, data = world.players[event.player], event.data
        if event.name == "save":
            player.saved.update(data)
        elif event.name == "post":
            world.leaderboard(data[0]).post(player, data[1])
        elif event.name == "finish":
            world.finish(data)

    def on_tick(self, world: World) -> None:
        for player in world.players.values() if self.earns else ():
            player.saved["coins"] = player.saved.get("coins", 0) + 1
            world.leaderboard("total").post(player, 1)
        if world.tick == self.finish_at:
            world.emit("over")
            world.finish({"winner": 1})

    def on_leaderboard(self, world: World, name: str) -> None:
        board = world.leaderboard(name)
        self.boards[name] = [[line.rank, line.name, line.score] for line in board.top]
        scores = {player.name: board.score_of(player) for player in world.players.values()}
        self.own = {name: score and score.rank for name, score in scores.items()}
        world.emit("board", self.boards[name])


class Chime(Script):
    """Emits an event every 700 ticks. While the file `crash` exists, it then kills its server."""

    crash: str = ""

    def on_tick(self, world: World) -> None:
        if world.tick % 700 == 0:
            world.emit("chime")
            if self.crash and Path(self.crash).exists():
                Path(self.crash).unlink()
                os.kill(os.getpid(), signal.SIGKILL)
