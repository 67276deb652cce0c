"""The lanterns puzzle's tray: taking pieces from it, and placing them by pointer or by keys."""

import math
from collections.abc import Set

from pydantic import BaseModel, Field

from tailrace.script import Entity, InputEvent, Player, PointerEvent, Script, Vec, World
from tailrace_examples import controls, sounds
from tailrace_examples import lantern_pieces as pieces
from tailrace_examples.lantern_pieces import ANGLE_STEP_DEG, GRID, KINDS, Kind, Placing
from tailrace_examples.lanterns import LanternLevel

_SHORTCUTS = {
    "take": controls.CONFIRM,
    "put_back": {"KeyX", "Backspace", "Delete", "GamepadEast"},
    "clear": {"KeyC", "GamepadWest"},
}
_TURN_LEFT, _TURN_RIGHT = {"KeyQ", "GamepadL1"}, {"KeyE", "GamepadR1"}
_REPEAT_TICKS, _TURN_TICKS = 14, 3  # before a held key repeats, and between its turns
_KNOB, _CHOSEN_KNOB = "white", "#ffc15e"


class _Drag(BaseModel):
    piece: int
    grip: Vec | None
    """From the piece to the pointer, or None while it is being turned."""


class Tray(Script):
    """Players take pieces from the HUD into the pond, turn them, or put them back."""

    stock: dict[Kind, int] = Field(default_factory=dict)

    drags: dict[str, _Drag] = Field(default_factory=dict)
    """By player and pointer."""
    chosen: dict[int, str] = Field(default_factory=dict)
    """The name of the piece that each player's keys move."""
    repeat_ticks: dict[int, int] = Field(default_factory=dict)
    """When each player's held keys begin to repeat."""
    cleared: list[Placing] = Field(default_factory=list)
    """What Clear took away. It is Undo until the next piece is taken."""

    def on_start(self, world: World) -> None:
        self._show(world)

    def on_leave(self, world: World, player: Player) -> None:
        self.chosen.pop(player.number, None)
        self._show(world)

    def on_input(self, world: World, event: InputEvent) -> None:
        if event.kind == "pointer":
            self._point(world, event)
        elif event.kind == "wheel":
            if event.delta[1] and (near := pieces.piece_at(world, event.position)):
                near.rotation_deg -= math.copysign(ANGLE_STEP_DEG, event.delta[1])
                pieces.fit_handle(near)
        elif not world.script(LanternLevel).is_won:
            self._obey(world, event)
        self._show(world)

    def on_tick(self, world: World) -> None:
        for seat in self.chosen:
            if world.tick >= self.repeat_ticks.get(seat, 0) and (keys := world.players[seat].keys):
                is_due = world.tick % _TURN_TICKS == 0
                self._nudge(world, seat, keys if is_due else keys - _TURN_LEFT - _TURN_RIGHT)

    def _obey(self, world: World, event: InputEvent) -> None:
        seat = event.player
        match controls.command(event, _SHORTCUTS):
            case "clear":
                self._clear_or_undo(world)
            case "take":
                self._choose_next(world, seat)
            case "put_back" if piece := self._chosen_piece(world, seat):
                piece.destroy()
                del self.chosen[seat]
            case None if event.kind == "key" and event.down:
                if len(world.players[seat].keys) <= 1:  # a second key does not halt the first
                    self.repeat_ticks[seat] = world.tick + _REPEAT_TICKS
                self._nudge(world, seat, {event.code})

    def _clear_or_undo(self, world: World) -> None:
        if placed := pieces.placed(world):
            self.cleared = [pieces.placing_of(piece) for piece in placed]
            self.chosen.clear()
            for piece in placed:
                piece.destroy()
        else:
            for kind, x, y, rotation_deg in self.cleared:
                self._take(world, kind, (x, y), rotation_deg)

    def _choose_next(self, world: World, seat: int) -> None:
        """Takes a piece from the tray, or once that is empty goes round those in the pond."""
        placed = pieces.placed(world)
        if kinds := [kind for kind in self.stock if self._free_names(world, kind)]:
            piece = self._take(world, kinds[0], (0, 0.3 * len(placed)))
            sounds.play(world, "plop", piece.position)
        elif (last := self._chosen_piece(world, seat)) is None:
            piece = placed[0]
        else:
            piece = placed[(placed.index(last) + 1) % len(placed)]
        self.chosen[seat] = piece.name or ""

    def _chosen_piece(self, world: World, seat: int) -> Entity | None:
        return next((it for it in pieces.placed(world) if it.name == self.chosen.get(seat)), None)

    def _nudge(self, world: World, seat: int, keys: Set[str]) -> None:
        way, turn = controls.direction(keys), bool(keys & _TURN_LEFT) - bool(keys & _TURN_RIGHT)
        if (way.length or turn) and (piece := self._chosen_piece(world, seat)):
            # An upright view turns the pond, and the arrows are still to mean what they show.
            to_world = world.players[seat].layout.screen_to_world
            step = (Vec(*to_world(way.x, -way.y)) - to_world(0, 0)).normalized() * GRID
            piece.position = pieces.within_pond(pieces.on_grid(piece.position + step))
            piece.rotation_deg += turn * ANGLE_STEP_DEG
            pieces.fit_handle(piece)

    def _point(self, world: World, event: PointerEvent) -> None:
        # A drag from the tray stays the tray's, so its place in the pond is worked out here.
        layout = world.players[event.player].layout
        point = Vec(*(layout.screen_to_world(*event.screen) if event.element else event.position))
        finger = f"{event.player}:{event.pointer}"
        if event.action == "down" and (taken := self._pick_up(world, event.element, point)):
            self.drags = {key: it for key, it in self.drags.items() if it.piece != taken.piece}
            self.drags[finger] = taken
        if (drag := self.drags.get(finger)) is None:
            return
        piece = world.entity(drag.piece)
        if drag.grip is None:
            angle_deg = (point - piece.position).angle_deg - piece.child("handle").rotation_deg
            piece.rotation_deg = pieces.snapped(angle_deg, ANGLE_STEP_DEG)
        else:
            piece.position = pieces.on_grid(point - drag.grip)
        if event.action in ("up", "cancel"):
            del self.drags[finger]
            sounds.play(world, "plop", piece.position)
            pieces.fit_handle(piece)
            if pieces.within_pond(piece.position) != piece.position:
                piece.destroy()

    def _pick_up(self, world: World, slot: str | None, point: Vec) -> _Drag | None:
        if slot is not None:
            if not self._free_names(world, slot):
                return None
            return _Drag(piece=self._take(world, slot, point).id, grip=Vec(0, 0))
        if piece := pieces.handle_at(world, point):
            return _Drag(piece=piece.id, grip=None)
        if piece := pieces.piece_at(world, point):
            return _Drag(piece=piece.id, grip=point - piece.position)
        return None

    def _take(
        self, world: World, kind: str, position: tuple[float, float], rotation_deg: float = 0
    ) -> Entity:
        self.cleared = []
        name = self._free_names(world, kind)[0]
        piece = world.spawn(kind, name=name, position=position, rotation_deg=rotation_deg)
        world.spawn("handle", name="handle", parent=piece)
        pieces.fit_handle(piece)
        return piece

    def _free_names(self, world: World, kind: str) -> list[str]:
        """The scene's graph drives the water at pump1 and pump2."""
        taken = {piece.name for piece in pieces.placed(world)}
        count = next((count for other, count in self.stock.items() if other == kind), 0)
        return [name for n in range(count) if (name := f"{kind}{n + 1}") not in taken]

    def _show(self, world: World) -> None:
        placed = {piece.id: piece for piece in pieces.placed(world)}
        self.drags = {key: drag for key, drag in self.drags.items() if drag.piece in placed}
        for piece in placed.values():
            is_chosen = piece.name in self.chosen.values()
            piece.child("handle").color = _CHOSEN_KNOB if is_chosen else _KNOB
        for kind in KINDS:
            left = len(self._free_names(world, kind))
            world.hud.show(kind, kind in self.stock)
            world.hud.set_style(kind, opacity=1 if left else 0.35)
            world.hud.set_text(f"{kind}_left", left)
        world.hud.set_text("clear", "Undo" if self.cleared else "Clear")
