"""The course of a match in the arena: title, lobby, rounds, pause and results."""

from typing import Literal

from tailrace.script import InputEvent, Player, Script, World
from tailrace_examples.arena_fighters import Fighter, fighters
from tailrace_examples.arena_scores import COLORS, Scoreboard
from tailrace_examples.arena_waves import Waves

Phase = Literal["title", "lobby", "playing", "paused", "ending", "results"]
SCREENS = {
    "title": ["title"],
    "lobby": ["lobby"],
    "hud": ["playing", "paused", "ending"],
    "sticks": ["playing"],
    "pad": ["playing", "ending"],
    "pause": ["paused"],
    "results": ["results"],
}
"""The phases in which each shows."""
TIME_SCALES = {"paused": 0, "ending": 0.25, "results": 0}
STARTS = {1: (-3.5, 1), 2: (3.5, -1), 3: (3.5, 1), 4: (-3.5, -1)}
PAUSE_KEYS = "Escape", "KeyP", "GamepadStart"


class ArenaMatch(Script):
    phase: Phase = "title"
    round: int = 0
    timer: int | None = None

    def on_start(self, world: World) -> None:
        world.hud.set_text("goal", f"Put out every ember, for {_rounds(world)}.")
        self.enter(world, "title")
        world.after(200, self.invite)

    def invite(self, world: World) -> None:
        """A shared screen has no player to press Play, so it goes on to the code by itself."""
        if not world.players:
            self.enter(world, "lobby")

    def on_join(self, world: World, player: Player) -> None:
        if self.phase == "title" and player.viewport.controller:
            self.enter(world, "lobby")
        elif self.round:
            self._add_fighter(world, player)

    def on_resize(self, world: World, player: Player) -> None:
        """An upright phone is too narrow for the whole arena, so it follows its fighter."""
        view, mine = player.viewport, _fighter_of(world, player)
        if mine and view.height > view.width and not (view.controller or view.shared):
            player.camera.follow, player.camera.zoom = mine.entity, 2.2
        else:
            player.use_shared_camera()

    def on_leave(self, world: World, player: Player) -> None:
        if mine := _fighter_of(world, player):
            mine.entity.destroy()
        if not world.players:
            self.enter(world, "lobby")

    def on_input(self, world: World, event: InputEvent) -> None:
        action = event.element if event.kind == "press" else None
        if event.kind == "key" and event.down:
            action = "toggle" if event.code in PAUSE_KEYS else event.code
        match self.phase, action:
            case ("title", "play" | "Enter") | ("paused", "quit") | ("results", "to_lobby"):
                self.enter(world, "lobby")
            case ("lobby", "start" | "Enter") | ("results", "again" | "Enter"):
                world.game.worldspace = "match"
            case "playing", "pause" | "toggle":
                world.hud.set_text("paused_by", f"by {world.players[event.player].name}")
                self.enter(world, "paused")
            case "paused", "resume" | "toggle":
                self.enter(world, "playing")
        if event.kind == "slide":
            world.audio.set_bus("music", event.value)
            world.hud.set_value("music", event.value)

    def on_enter_worldspace(self, world: World, name: str) -> None:
        if name == "match":
            world.script(Scoreboard).reset(world)
            self.enter(world, "playing")
            self._begin_round(world, 1)
            for player in world.players.values():
                self._add_fighter(world, player)

    def on_tick(self, world: World) -> None:
        if self.phase != "playing":
            return
        if not any(fighter.health for fighter in fighters(world)):
            self._end(world, f"Overrun in round {self.round}", "lost")
        elif world.script(Waves).is_cleared(world):
            for fighter in fighters(world):
                world.script(Scoreboard).add(world, fighter.seat, 10 * self.round * fighter.health)
                fighter.heal(world, 2)
            if self.round == world.params["rounds"]:
                self._end(world, "The fire is out!", "won")
            else:
                self._begin_round(world, self.round + 1)

    def enter(self, world: World, phase: Phase) -> None:
        self.phase, world.time_scale = phase, TIME_SCALES.get(phase, 1)
        for screen, phases in SCREENS.items():
            world.hud.show_screen(screen, phase in phases)
        in_menus = phase in ("title", "lobby")
        world.audio.cross_fade("calm" if in_menus or phase == "results" else "fight")
        world.audio.set_bus("effects", 0.1 if in_menus else 1)
        if in_menus and world.game.worldspace != "demo":
            world.cancel(self.timer)
            self.round, world.game.worldspace = 0, "demo"
            for player in world.players.values():
                player.use_shared_camera()

    def _add_fighter(self, world: World, player: Player) -> None:
        if not _fighter_of(world, player):
            seat = player.number
            script = {"use": "Fighter", "params": {"seat": seat}}
            name, color = f"fighter{seat}", COLORS[seat]
            world.spawn("fighter", name=name, position=STARTS[seat], color=color, scripts=[script])
        self.on_resize(world, player)

    def _begin_round(self, world: World, number: int) -> None:
        self.round = number
        world.script(Waves).plan(world, number, len(world.players))
        world.hud.set_text("round", f"Round {number} of {world.params['rounds']}")
        self._announce(world, f"Round {number}", "round")
        self.timer = world.after(100, world.hud.hide, "banner")

    def _end(self, world: World, outcome: str, sound: str) -> None:
        world.script(Scoreboard).publish(world)
        world.hud.set_text("outcome", outcome)
        self._announce(world, outcome, sound)
        self.enter(world, "ending")
        self.timer = world.after(110, self.enter, "results", real_time=True)

    def _announce(self, world: World, text: str, sound: str) -> None:
        world.cancel(self.timer)
        world.hud.set_text("banner", text)
        world.hud.show("banner")
        world.audio.play(sound)


def _fighter_of(world: World, player: Player) -> Fighter | None:
    return next((it for it in fighters(world) if it.seat == player.number), None)


def _rounds(world: World) -> str:
    return "one round" if world.params["rounds"] == 1 else f"{world.params['rounds']} rounds"
