"""Calls scripts with the players' inputs, and then calls `on_tick`."""

from dataclasses import replace

from tailrace.script import PointerEvent, StickEvent, Vec, WheelEvent
from tailrace_engine.core.system import Phase, System, Tick
from tailrace_engine.features.players.system import Players, SeatChange
from tailrace_engine.features.saves.leaderboards import Leaderboards
from tailrace_engine.features.scripting.context import ScriptContext
from tailrace_engine.features.scripting.handles.player import PlayerHandle
from tailrace_engine.features.scripting.system import Scripts


class TickHooks(System):
    """The system that calls the input hooks and the tick hook."""

    name = "script hooks"
    phase = Phase.SCRIPTS
    reads = ("input", "leaderboards", "scripts", "entities")
    writes = ("entities",)

    def __init__(
        self, context: ScriptContext, scripts: Scripts, players: Players, boards: Leaderboards
    ) -> None:
        self._boards = boards
        self._context, self._scripts, self._players = context, scripts, players

    def step(self, tick: Tick) -> None:
        call_all = self._scripts.call_all
        for board in self._boards.take_changed():
            call_all("on_leaderboard", board)
        for event in self._players.events():
            if isinstance(event, SeatChange):
                call_all(event.hook, PlayerHandle(self._context, self._players, event.seat))
            else:
                call_all("on_event" if event.kind == "event" else "on_input", _with_vecs(event))
        call_all("on_tick")


def _with_vecs(event: object) -> object:
    """Inputs come from the journal with plain tuples."""
    match event:
        case PointerEvent():
            return replace(event, position=Vec(*event.position), screen=Vec(*event.screen))
        case WheelEvent():
            position, screen = Vec(*event.position), Vec(*event.screen)
            return replace(event, position=position, delta=Vec(*event.delta), screen=screen)
        case StickEvent():
            return replace(event, tilt=Vec(*event.tilt))
    return event
