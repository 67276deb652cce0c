"""The system that seats players, and turns their inputs into scripts' events."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from pydantic import TypeAdapter

from tailrace.script import ClientEvent, InputEvent
from tailrace_engine.core.inputs import Left, PlayerInput, Released, Seated
from tailrace_engine.core.signal import Signal
from tailrace_engine.core.system import Phase, System, Tick
from tailrace_engine.features.camera.system import Cameras
from tailrace_engine.features.players.controls import Controls
from tailrace_engine.features.players.pauses import played_inputs
from tailrace_engine.features.players.pointers import position_now
from tailrace_engine.features.players.seat import Seat
from tailrace_engine.features.saves.profiles import Profiles
from tailrace_engine.features.ui.followed import FollowedEntities
from tailrace_engine.features.ui.held import HeldTrees
from tailrace_engine.features.ui.hud import EVERYONE, Hud
from tailrace_runtime.arrays import Arrays, bytes_array
from tailrace_scene.core.view import Layout, Point
from tailrace_scene.features.ui.layout.resolved_view import ResolvedView


@dataclass(frozen=True)
class SeatChange:
    """A player's join, resize or leave, with the hook that it calls."""

    hook: Literal["on_join", "on_resize", "on_leave"]
    seat: Seat


PlayerEvents = Iterator[SeatChange | InputEvent | ClientEvent]

_SAVED = TypeAdapter(dict[int, Seat])


class Players(System):
    """Holds each player's Seat, and applies a tick's inputs to them."""

    name = "players"
    phase = Phase.INPUT
    reads = ("entities", "cameras", "hud")
    writes = ("input",)

    def __init__(
        self,
        hud: Hud,
        cameras: Cameras,
        held: HeldTrees,
        followed: FollowedEntities,
        profiles: Profiles,
    ) -> None:
        self.profiles = profiles
        self.seated: dict[int, Seat] = {}
        self.hud, self.cameras, self._held = hud, cameras, held
        self._followed = followed
        self.left = Signal[int]()
        """Emitted with a seat's number, after its `on_leave` hooks."""
        self._waiting: list[PlayerInput] = []
        self._resolved_views: dict[int, ResolvedView] = {}

    def resolved_view(self, seat: Seat) -> ResolvedView:
        """What a player sees, as of this moment in the tick."""
        number = EVERYONE if seat.viewport.shared else seat.number
        parts = (
            self.hud.arrangement(number, seat.viewport),
            self.cameras.lens(number),
            self._held.current().roots,
            self.hud.changes(number).sticks,
        )
        last = self._resolved_views.get(seat.number)
        if last is None or (last.arrangement, last.lens, last.roots, last.sticks) != parts:
            self._resolved_views[seat.number] = ResolvedView(*parts)
        return self._resolved_views[seat.number]

    def layout(self, seat: Seat) -> Layout:
        view = self.resolved_view(seat)
        if view.arrangement.templates:
            view = replace(view, followed=self._followed.current())
        return view.layout

    def pointers(self, seat: Seat) -> dict[int, Point]:
        """The world point under each pointer that is down, as of this moment in the tick."""
        if not seat.pointers:
            return {}
        resolved_view = self.resolved_view(seat)
        return {key: position_now(last, seat, resolved_view) for key, last in seat.pointers.items()}

    def step(self, tick: Tick) -> None:
        # Each player's stream is ordered, but two streams race. Seat order settles that.
        self._waiting = sorted(played_inputs(tick.inputs), key=lambda item: item.player)

    def events(self) -> PlayerEvents:
        """Apply the tick's inputs one at a time, so that a hook sees the state as of its event."""
        for item in self._waiting:
            seat = self.seated.get(item.player)
            if isinstance(item, Seated):
                yield from self._seat(seat, item)
            elif seat is not None:
                yield from self._apply(seat, item)

    def save(self) -> Arrays:
        return {"seated": bytes_array(_SAVED.dump_json(self.seated))}

    def load(self, saved: Arrays) -> None:
        self.seated = _SAVED.validate_json(saved["seated"].tobytes())

    def _seat(self, seat: Seat | None, item: Seated) -> PlayerEvents:
        if item.profile is not None:
            self.profiles.enter(item.player, item.profile)
        if seat is None:
            seat = Seat(item.player, item.viewport)
            self.seated = dict(sorted({**self.seated, item.player: seat}.items()))
            yield SeatChange("on_join", seat)
        elif seat.viewport != item.viewport:
            seat.viewport = item.viewport
            yield SeatChange("on_resize", seat)

    def _apply(self, seat: Seat, item: PlayerInput) -> PlayerEvents:
        controls = Controls(seat, self.hud, partial(self.resolved_view, seat))
        if isinstance(item, ClientEvent):
            yield item
        elif isinstance(item, Left | Released):
            yield from controls.release_all()
        elif not isinstance(item, Seated):
            yield from controls.apply(item)
        if isinstance(item, Left):
            del self.seated[seat.number]
            yield SeatChange("on_leave", seat)
            self.profiles.leave(seat.number)
            self.hud.forget(seat.number)
            self.left.emit(seat.number)
            self.cameras.rigs.pop(seat.number, None)
