"""The pipes puzzle: turn the tiles until water from the spring reaches every flower."""

from pydantic import BaseModel, Field

from tailrace.script import InputEvent, Player, PointerEvent, Script, Vec, World
from tailrace_examples import controls, sounds
from tailrace_examples.pipe_board import STEPS, Board
from tailrace_examples.pipe_tiles import spawn_cursor, spawn_tile, water

_TURN_TICKS, _FLOW_TICKS, _APPLAUSE_TICKS = 8, 14, 40
_CARD, _CHOSEN_CARD, _METER, _FULL_METER = "#142537", "#3d6a94", "#45d0f5", "#7be495"
_SHORTCUTS = {
    "confirm": controls.CONFIRM,
    "turn_back": {"KeyQ", "GamepadWest"},
    "hint": controls.HINT,
    "restart": controls.RESTART,
    "levels": {"KeyL", "Escape", "GamepadEast"},
}


class _Seat(BaseModel):
    card: int = 0
    tile: int = 0
    """The card and the tile that their keys act on."""
    cursor: int | None = None
    """The entity that marks that tile, once they have used a key."""
    settled_tick: int = 0
    """Until then, a tap may be the second half of a double tap on a button."""


class Pipes(Script):
    """Each player picks a level for themselves. Those on the same level share its board."""

    sides: list[int]
    boards: list[Board] = Field(default_factory=list)
    playing: dict[int, int] = Field(default_factory=dict)
    """The level that each player is on, from 0, unless they are choosing one."""
    seats: dict[int, _Seat] = Field(default_factory=dict)

    def on_start(self, world: World) -> None:
        for level, side in enumerate(self.sides):
            self.boards.append(board := Board.made(side, seed=level + 11))
            for tile in range(side * side):
                spawn_tile(world, world.entity(f"level{level + 1}"), board, tile)
            self._show(world, level, was_wet=[], ticks=0)

    def on_join(self, world: World, player: Player) -> None:
        self._show_cards(player)

    def on_leave(self, world: World, player: Player) -> None:
        self._hide_cursor(world, self._seat(player))
        del self.seats[player.number]
        self.playing.pop(player.number, None)

    def on_input(self, world: World, event: InputEvent) -> None:
        player = world.players[event.player]
        seat, level = self._seat(player), self.playing.get(player.number)
        if event.kind != "key" and world.tick < seat.settled_tick:
            return
        name = controls.command(event, _SHORTCUTS) or ""
        way = controls.direction({event.code} if event.kind == "key" and event.down else set())
        if name.startswith("card"):
            self._enter(world, player, int(name.removeprefix("card")) - 1)
        elif level is None and name == "confirm":
            self._enter(world, player, seat.card)
        elif level is None and way.length:
            columns = 2 if player.layout.variants["title"] == "upright" else 3
            if 0 <= (card := seat.card + int(way.x - columns * way.y)) < len(self.boards):
                seat.card = card
            self._show_cards(player, by_key=True)
        elif level is not None and event.kind == "pointer":
            self._tap(world, level, event)
        elif level is not None:
            self._obey(world, player, level, name, way)

    def applaud(self, world: World, level: int) -> None:
        for player in self._players_on(world, level):
            self._describe(player, level, may_applaud=True)

    def _seat(self, player: Player) -> _Seat:
        return self.seats.setdefault(player.number, _Seat())

    def _obey(self, world: World, player: Player, level: int, name: str, way: Vec) -> None:
        seat, board = self._seat(player), self.boards[level]
        if name in ("levels", "menu"):
            self._enter(world, player, None)
        elif name in ("restart", "again"):
            self._turn(world, level, dict(enumerate(board.scramble)), moves=0)
            self._enter(world, player, level)
        elif board.is_solved:
            if name in ("next", "confirm") and "solved" in player.layout.variants:
                self._enter(world, player, (level + 1) % len(self.boards))
        elif name == "hint":
            self._hint(world, level)
        elif name in ("confirm", "turn_back"):
            self._show_cursor(world, seat, level)
            self._turn_tile(world, level, seat.tile, -1 if name == "confirm" else 1)
        elif way.length:
            beyond = board.beyond(seat.tile, STEPS.index((int(way.x), int(way.y))))
            seat.tile = seat.tile if beyond is None else beyond
            self._show_cursor(world, seat, level)

    def _enter(self, world: World, player: Player, level: int | None) -> None:
        seat = self._seat(player)
        seat.settled_tick = world.tick + controls.DOUBLE_TAP_TICKS
        self._hide_cursor(world, seat)
        player.hud.show_screen("title", level is None)
        player.hud.show_screen("play", level is not None)
        player.hud.hide_screen("solved")
        if level is None:
            self.playing.pop(player.number, None)
            self._show_cards(player)
        else:
            self.playing[player.number] = level
            seat.card, seat.tile = level, self.boards[level].spring
            player.hud.set_held("board", f"level{level + 1}")
            self._describe(player, level, may_applaud=True)

    def _show_cards(self, player: Player, *, by_key: bool = False) -> None:
        chosen = self._seat(player).card + 1 if by_key or not player.viewport.touch else None
        for number in range(1, len(self.boards) + 1):
            best = player.saved.get(f"best{number}")
            with controls.if_present():
                player.hud.show(f"best{number}", best is not None)
                player.hud.set_text(f"best{number}", f"Solved in {best}")
            background = _CHOSEN_CARD if number == chosen else _CARD
            player.hud.set_style(f"card{number}", background=background)

    def _show_cursor(self, world: World, seat: _Seat, level: int) -> None:
        self._hide_cursor(world, seat)
        tile = world.entity(f"level{level + 1}/tile{seat.tile}")
        seat.cursor = spawn_cursor(world, tile).id

    def _hide_cursor(self, world: World, seat: _Seat) -> None:
        if seat.cursor is not None:
            world.entity(seat.cursor).destroy()
        seat.cursor = None

    def _tap(self, world: World, level: int, event: PointerEvent) -> None:
        board = self.boards[level]
        if event.action != "down" or event.element != "board" or board.is_solved:
            return
        x, y = world.entity(f"level{level + 1}").to_local(event.position)
        if max(abs(x), abs(y)) < 1:
            tile = int((y + 1) / 2 * board.side) * board.side + int((x + 1) / 2 * board.side)
            self._turn_tile(world, level, tile, 1 if event.button == 2 else -1)

    def _hint(self, world: World, level: int) -> None:
        board = self.boards[level]
        for tile in (*board.wet(), *range(len(board.arms))):
            if board.openings(tile) != set(board.arms[tile]):
                self._turn_tile(world, level, tile, -(board.turns[tile] % 4))
                return

    def _turn_tile(self, world: World, level: int, tile: int, quarters: int) -> None:
        board = self.boards[level]
        self._turn(world, level, {tile: board.turns[tile] + quarters}, board.moves + 1)

    def _turn(self, world: World, level: int, turns: dict[int, int], moves: int) -> None:
        board = self.boards[level]
        was_wet, board.moves = board.wet(), moves
        for tile, turned in turns.items():
            board.turns[tile] = turned
            pipe = world.entity(f"level{level + 1}/tile{tile}/pipe")
            world.tween(pipe, _TURN_TICKS, rotation_deg=90 * turned, ease="out")
        self._show(world, level, was_wet, _FLOW_TICKS)
        wet_count, is_solved = len(board.wet()), board.is_solved
        share = wet_count / len(board.arms)
        for player in self._players_on(world, level):
            sounds.play(world, "turn", player=player.number)
            if wet_count > len(was_wet):
                sounds.play(world, "flow", pitch=1 + share / 2, player=player.number)
            if is_solved:
                sounds.play(world, "won", player=player.number)
                key = f"best{level + 1}"
                player.saved[key] = min(moves, player.saved.get(key, moves))
        if is_solved:
            world.emit("solved", {"level": level + 1, "moves": moves})
            world.after(_APPLAUSE_TICKS, self.applaud, level)

    def _show(self, world: World, level: int, was_wet: list[int], ticks: int) -> None:
        board = self.boards[level]
        wet = board.wet()
        for tile in sorted(set(wet) ^ set(was_wet)):
            for part in world.entity(f"level{level + 1}/tile{tile}/pipe").children:
                water(world, part, tile in wet, ticks)
        world.hud.set_value(f"watered{level + 1}", board.watered)
        world.hud.set_style(f"watered{level + 1}", color=_FULL_METER if board.is_solved else _METER)
        for player in self._players_on(world, level):
            self._describe(player, level, may_applaud=False)

    def _describe(self, player: Player, level: int, *, may_applaud: bool) -> None:
        board, hud = self.boards[level], player.hud
        moves = f"{board.moves} move{'s' * (board.moves != 1)}"
        hud.set_text("level", f"Level {level + 1}")
        hud.set_text("moves", moves)
        hud.set_value("watered", board.watered)
        hud.enable("hint", not board.is_solved)
        hud.enable("restart", board.moves > 0)
        hud.set_text("verdict", f"Level {level + 1}, in {moves}")
        hud.set_text("next", "Next level" if level + 1 < len(self.boards) else "Back to level 1")
        hud.show_screen("solved", may_applaud and board.is_solved)

    def _players_on(self, world: World, level: int) -> list[Player]:
        return [world.players[seat] for seat, on in self.playing.items() if on == level]
