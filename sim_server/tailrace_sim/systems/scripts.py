"""Runs the scene's scripts, and saves their fields and their random numbers."""

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import ValidationError

from tailrace.script import Script, World
from tailrace_runtime.arrays import Arrays, bytes_array
from tailrace_scene.model.scripts import ScriptUse
from tailrace_sim.scripting.registry import Registry, describe_failure
from tailrace_sim.scripting.world import WorldHandle
from tailrace_sim.systems.players import Players, SeatChange
from tailrace_sim.world.components import NO_ENTITY
from tailrace_sim.world.system import System, Tick, WorldError

log = logging.getLogger(__name__)


@dataclass
class _Running:
    owner: int
    name: str
    script: Script


class Scripts(System):
    name = "scripts"

    def __init__(
        self,
        uses: Sequence[tuple[int, ScriptUse]],
        registry: Registry,
        world: WorldHandle,
        players: Players,
    ) -> None:
        self._registry, self._world, self._players = registry, world, players
        self._running = [
            self._bind(owner, use.use, registry.classes[use.use].model_validate(use.params))
            for owner, use in uses
        ]
        self.in_hook = False
        """Whether an author's code is running, and so may be interrupted."""

    def start(self) -> None:
        self._call("on_start")

    def step(self, tick: Tick) -> None:
        self._world.tick = tick.number
        for happening in self._players.happenings():
            if isinstance(happening, SeatChange):
                self._call(happening.hook, happening.player)
            else:
                self._call("on_input", happening)
        self._call("on_tick")

    def save(self) -> Arrays:
        _, words, next_gauss = self._world.random.getstate()
        states = [(item.owner, item.name, self._state(item)) for item in self._running]
        return {
            "states": bytes_array(json.dumps(states).encode()),
            "random": np.array(words, np.uint32),
            "next_gauss": np.array([] if next_gauss is None else [next_gauss]),
        }

    def load(self, saved: Arrays) -> None:
        next_gauss = next(iter(saved["next_gauss"].tolist()), None)
        self._world.random.setstate((3, tuple(saved["random"].tolist()), next_gauss))
        self._running = [
            self._bind(owner, name, _revive(self._registry.classes[name], state))
            for owner, name, state in json.loads(saved["states"].tobytes())
        ]

    def _bind(self, owner: int, name: str, script: Script) -> _Running:
        if owner != NO_ENTITY:
            script._entity = self._world.entity(owner)
        return _Running(owner, name, script)

    def _call(self, hook: str, *arguments: object) -> None:
        world: World = self._world
        for item in self._running:
            try:
                self.in_hook = True
                getattr(item.script, hook)(world, *arguments)
            except BaseException as error:  # a script's sys.exit() must not end the server
                self.in_hook = False
                if isinstance(error, KeyboardInterrupt):
                    raise
                cause = f"{self._label(item)} failed in {hook}: {describe_failure(error)}"
                raise WorldError(cause) from error
        self.in_hook = False

    def _state(self, item: _Running) -> str:
        try:
            state = item.script.model_dump_json(warnings=False, round_trip=True, fallback=_plain)
            type(item.script).model_validate_json(state)
        except ValidationError as error:
            first = error.errors()[0]
            cause = f"{'.'.join(map(str, first['loc']))}: {first['msg'].lower()}"
        except ValueError as error:
            cause = str(error)
        else:
            return state
        raise WorldError(f"{self._label(item)} has state that cannot be saved: {cause}")

    def _label(self, item: _Running) -> str:
        place = "" if item.owner == NO_ENTITY else f" on {self._world.entity(item.owner).path}"
        return f"the script {item.name}{place}"


def _plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise ValueError(f"a {type(value).__name__} is not plain data")


def _revive(script: type[Script], state: str) -> Script:
    """The class may have changed since it was saved. A field that no longer fits starts afresh."""
    try:
        return script.model_validate_json(state)
    except ValidationError as error:
        unfit = {item["loc"][0] for item in error.errors() if item["loc"]}
        log.warning("%s has changed, so these fields start afresh: %s", script.__name__, unfit)
        kept = {key: value for key, value in json.loads(state).items() if key not in unfit}
        return script.model_validate_json(json.dumps(kept))
