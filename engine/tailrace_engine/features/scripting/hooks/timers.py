"""Makes the calls of the timers that are due, and advances the tweens."""

import functools
from collections.abc import Callable

from tailrace.script import Script
from tailrace_engine.core.system import Phase, System, Tick, WorldError
from tailrace_engine.features.scripting.context import ScriptContext
from tailrace_engine.features.scripting.handles.group import GroupHandle
from tailrace_engine.features.scripting.handles.hud import HudHandle
from tailrace_engine.features.scripting.state.catalog import catalog_of
from tailrace_engine.features.scripting.state.decoder import decode
from tailrace_engine.features.scripting.system import Scripts
from tailrace_engine.features.scripting.timers.callees import (
    HANDLE_METHODS,
    Callee,
    is_script_method,
)
from tailrace_engine.features.scripting.timers.queue import Timer, TimerQueue
from tailrace_engine.features.scripting.world_handle import WorldHandle
from tailrace_engine.features.ui.hud import EVERYONE


class TimerHooks(System):
    """The system that runs timers and tweens."""

    name = "timer calls"
    phase = Phase.TIMERS
    reads = writes = ("timers", "entities")

    def __init__(
        self, queue: TimerQueue, scripts: Scripts, world: WorldHandle, context: ScriptContext
    ) -> None:
        self._queue, self._scripts, self._world, self._context = queue, scripts, world, context

    def step(self, tick: Tick) -> None:
        self._queue.run_due(self._fire)

    def _fire(self, timer: Timer) -> bool:
        """Makes a timer's call. Returns False if its target has gone."""
        kind, ids, name = timer.callee
        if kind == "script":
            script = self._queue.script_of(timer.callee)
            if script is None or not is_script_method(script, name):
                return False
            self._scripts.call_one(ids[0], name, *_arguments(timer, type(script)))
        elif (method := self._handle_method(timer.callee)) is not None:
            call = functools.partial(method, *_arguments(timer, Script))
            self._scripts.run_guarded(lambda: f"a timer failed in {kind}.{name}", call)
        else:
            return False
        return True

    def _handle_method(self, callee: Callee) -> Callable[..., object] | None:
        """The handle's method that a timer calls, or None if its target has gone."""
        (kind, ids, name), world = callee, self._world
        if name not in HANDLE_METHODS[kind]:
            return None
        handle: object = world
        if kind in ("entity", "group"):
            group = GroupHandle(self._context, ids)
            handle = None if not len(group) else group if kind == "group" else group[0]
        elif kind == "audio":
            handle = world.audio
        elif kind == "hud":
            handle = self._hud(*ids)
        return None if handle is None else getattr(handle, name)

    def _hud(self, seat: int, entity_id: int | None = None) -> HudHandle | None:
        """None if the player or the entity has gone."""
        world = self._world
        if seat != EVERYONE and seat not in world.players:
            return None
        hud = world.hud if seat == EVERYONE else world.players[seat].hud
        if entity_id is None:
            return hud
        group = GroupHandle(self._context, (entity_id,))
        return hud.of(group[0]) if len(group) else None


def _arguments(timer: Timer, script: type[Script]) -> tuple[object, ...]:
    try:
        (arguments,) = decode(timer.arguments, [catalog_of(script)])
        if isinstance(arguments, tuple):
            return arguments
        cause = "a class of theirs has changed or gone"
    except ValueError as error:
        cause = str(error)
    raise WorldError(f"the arguments of a timer for {timer.callee.method} are unusable: {cause}")
