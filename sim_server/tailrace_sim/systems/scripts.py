"""Runs the scene's scripts, and saves their fields and their random numbers."""

import contextlib
import functools
import json
import struct
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import TypeAdapter

from tailrace.script import Script
from tailrace_runtime.arrays import Arrays, bytes_array
from tailrace_scene.model.scripts import ScriptUse
from tailrace_sim.scripting.faults import HOOKS, faults_of
from tailrace_sim.scripting.registry import Registry, describe_failure
from tailrace_sim.scripting.state.catalog import catalog_of
from tailrace_sim.scripting.state.decoder import decode
from tailrace_sim.scripting.state.encoder import encode
from tailrace_sim.scripting.state.fitting import from_json
from tailrace_sim.scripting.state.readable import readable_json
from tailrace_sim.scripting.state.refusals import Unsaveable
from tailrace_sim.scripting.world import WorldHandle
from tailrace_sim.viewing.players import Players, SeatChange
from tailrace_sim.world.components import NO_ENTITY
from tailrace_sim.world.system import System, Tick, WorldError

_ROSTER = TypeAdapter(tuple[int, list[tuple[int, int, str]]])


@dataclass(eq=False)
class _Running:
    number: int
    """Counts up in the order in which scripts start, which is also the order of their hooks."""
    owner: int
    name: str
    script: Script


@functools.cache
def has_hook(script: type[Script], hook: str) -> bool:
    return getattr(script, hook, None) is not getattr(Script, hook, None)


class Scripts(System):
    name = "scripts"

    def __init__(self, registry: Registry, world: WorldHandle, players: Players) -> None:
        self._registry, self._world, self._players = registry, world, players
        self._running: dict[int, _Running] = {}
        self._by_owner: dict[int, list[_Running]] = {}
        self._by_hook: dict[str, dict[int, _Running]] = {hook: {} for hook in HOOKS}
        self._by_hook_and_owner: dict[tuple[str, int], list[_Running]] = {}
        self._count = 0
        self._started = False
        self._waiting_to_start: list[_Running] | None = None
        self.in_hook = False
        """Whether an author's code is running, and so may be interrupted."""

    def change(self, added: Sequence[tuple[int, ScriptUse]], stopped: Sequence[int]) -> None:
        """Stop some entities' scripts, and add others. Once the world runs, they start now."""
        for owner in stopped:
            for item in self._by_owner.pop(owner, ()):
                del self._running[item.number]
                for hook in _hooks_of(type(item.script)):
                    del self._by_hook[hook][item.number]
                    self._by_hook_and_owner.pop((hook, owner), None)
        new = []
        for owner, use in added:
            kind = self._registry.classes[use.use]
            if faults := faults_of(kind):
                raise WorldError(f"the script {use.use} cannot run: {faults[0]}")
            self._count += 1
            # Through JSON, so that it shares nothing with the scene or with another script.
            script = kind.model_validate(json.loads(json.dumps(use.params)) if use.params else {})
            new.append(self._bind(self._count, owner, use.use, script))
        if self._waiting_to_start is None:
            self._start(new)
        else:
            self._waiting_to_start += new

    @contextlib.contextmanager
    def starting_afterwards(self) -> Iterator[None]:
        """Scripts that are added inside this start at its end, when their entities are complete."""
        waiting: list[_Running] = []
        self._waiting_to_start = waiting
        try:
            yield
        finally:
            self._waiting_to_start = None
        self._start(waiting)

    def start(self) -> None:
        self._started = True
        self.call_all("on_start")

    def step(self, tick: Tick) -> None:
        for happening in self._players.happenings():
            if isinstance(happening, SeatChange):
                self.call_all(happening.hook, self._world._player_in(happening.seat))
            else:
                self.call_all("on_event" if happening.kind == "event" else "on_input", happening)
        self.call_all("on_tick")

    def call_all(self, hook: str, *arguments: object) -> None:
        for item in list(self._by_hook[hook].values()):
            self._call(item, hook, *arguments)

    def is_heard(self, hook: str) -> bool:
        return bool(self._by_hook[hook])

    def call_owners(self, hook: str, arguments: Mapping[int, object]) -> None:
        """Only the scripts of some entities, each with the argument for its entity."""
        index = self._by_hook_and_owner
        hearers = [item for owner in arguments for item in index.get((hook, owner), ())]
        for item in sorted(hearers, key=lambda item: item.number):
            self._call(item, hook, arguments[item.owner])

    def call_one(self, number: int, method: str, *arguments: object) -> None:
        self._call(self._running[number], method, *arguments)

    def running(self, number: int) -> Script | None:
        item = self._running.get(number)
        return None if item is None else item.script

    def states(self) -> list[tuple[int, int, str, str]]:
        """Each script's number, entity, name and JSON."""
        states = []
        for item in self._running.values():
            try:
                states.append((item.number, item.owner, item.name, readable_json(item.script)))
            except Unsaveable as error:
                raise self._unsaveable(item, error) from None
        return states

    def save(self) -> Arrays:
        items = list(self._running.values())
        try:
            fields = encode([(catalog_of(type(item.script)), item.script) for item in items])
        except Unsaveable as error:
            raise self._unsaveable(items[error.index], error) from None
        roster = self._count, [(item.number, item.owner, item.name) for item in items]
        _, words, next_gauss = self._world.random.getstate()
        return {
            "roster": bytes_array(_ROSTER.dump_json(roster)),
            "fields": bytes_array(fields),
            "random": np.frombuffer(struct.pack(f"<{len(words)}I", *words), np.uint32),
            "next_gauss": np.array([] if next_gauss is None else [next_gauss]),
        }

    def load(self, saved: Arrays) -> None:
        next_gauss = next(iter(saved["next_gauss"].tolist()), None)
        self._world.random.setstate((3, tuple(saved["random"].tolist()), next_gauss))
        self._count, roster = _ROSTER.validate_json(saved["roster"].tobytes())
        kinds = [self._registry.classes[name] for _, _, name in roster]
        try:
            states = decode(saved["fields"].tobytes(), list(map(catalog_of, kinds)))
        except ValueError as error:
            raise WorldError(f"the scripts cannot be restored: {error}") from None
        self._running, self._by_owner, self._by_hook_and_owner = {}, {}, {}
        self._by_hook, self._started = {hook: {} for hook in HOOKS}, True
        for (number, owner, name), kind, state in zip(roster, kinds, states, strict=True):
            script = from_json(kind, state) if isinstance(state, str) else state
            if not isinstance(script, kind):
                raise WorldError(
                    f"the script {name} has changed, and one of its fields now has neither a "
                    "saved value that fits nor a default"
                )
            self._bind(number, owner, name, script)

    def run_guarded(self, label: Callable[[], str], call: Callable[[], object]) -> None:
        """Whatever the call raises fails this world, and nothing else."""
        was_in_hook = self.in_hook
        try:
            self.in_hook = True
            call()
            self.in_hook = was_in_hook
        except BaseException as error:  # a script's sys.exit() must not end the server
            self.in_hook = was_in_hook
            if isinstance(error, KeyboardInterrupt | WorldError):
                raise
            raise WorldError(f"{label()}: {describe_failure(error)}") from error

    def _start(self, items: Sequence[_Running]) -> None:
        for item in items if self._started else ():
            self._call(item, "on_start")

    def _bind(self, number: int, owner: int, name: str, script: Script) -> _Running:
        script._number = number
        if owner != NO_ENTITY:
            script._entity = self._world.entity(owner)
        self._running[number] = item = _Running(number, owner, name, script)
        self._by_owner.setdefault(owner, []).append(item)
        for hook in _hooks_of(type(script)):
            self._by_hook[hook][number] = item
            self._by_hook_and_owner.setdefault((hook, owner), []).append(item)
        return item

    def _call(self, item: _Running, hook: str, *arguments: object) -> None:
        if item.number in self._running:
            self.run_guarded(
                lambda: f"{self._label(item)} failed in {hook}",
                functools.partial(getattr(item.script, hook), self._world, *arguments),
            )

    def _unsaveable(self, item: _Running, error: Unsaveable) -> WorldError:
        return WorldError(f"{self._label(item)} has state that cannot be saved: {error}")

    def _label(self, item: _Running) -> str:
        entity = item.script._entity
        place = f" on {entity.path}" if entity is not None and entity.exists else ""
        return f"the script {item.name}{place}"


@functools.cache
def _hooks_of(script: type[Script]) -> tuple[str, ...]:
    return tuple(hook for hook in HOOKS if has_hook(script, hook))
