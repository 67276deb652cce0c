"""Which scripts are running. `system.py` starts them, calls them and saves them."""

import contextlib
import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from tailrace.script import Script
from tailrace_engine.core.signal import Signal
from tailrace_engine.features.scripting.faults import HOOKS


@dataclass(eq=False)
class Running:
    """One running script, and the entity that it is on."""

    number: int
    """Counts up in the order in which scripts start, which is also the order of their hooks."""
    owner: int
    name: str
    script: Script


@functools.cache
def hooks_of(script: type[Script]) -> tuple[str, ...]:
    """The hooks that a script overrides."""
    return tuple(
        hook for hook in HOOKS if getattr(script, hook, None) is not getattr(Script, hook, None)
    )


class ScriptTable:
    """The running scripts, indexed by number, by hook and by entity."""

    def __init__(self) -> None:
        self.due_to_start = Signal[[Sequence[Running]]]()
        self._waiting_to_start: list[Running] | None = None
        self.clear()

    def clear(self) -> None:
        self.by_number: dict[int, Running] = {}
        self.by_hook: dict[str, dict[int, Running]] = {hook: {} for hook in HOOKS}
        self._by_owner: dict[int, list[Running]] = {}
        self._by_hook_and_owner: dict[tuple[str, int], list[Running]] = {}

    def add(self, item: Running) -> None:
        self.by_number[item.number] = item
        self._by_owner.setdefault(item.owner, []).append(item)
        for hook in hooks_of(type(item.script)):
            self.by_hook[hook][item.number] = item
            self._by_hook_and_owner.setdefault((hook, item.owner), []).append(item)

    def remove_owned_by(self, owner: int) -> None:
        for item in self._by_owner.pop(owner, ()):
            del self.by_number[item.number]
            for hook in hooks_of(type(item.script)):
                del self.by_hook[hook][item.number]
                self._by_hook_and_owner.pop((hook, owner), None)

    def script(self, number: int) -> Script | None:
        item = self.by_number.get(number)
        return None if item is None else item.script

    def owned_by(self, owner: int) -> list[Script]:
        return [item.script for item in self._by_owner.get(owner, ())]

    def listeners(self, hook: str, owners: Mapping[int, object]) -> list[Running]:
        """The scripts of some entities that have a hook, in order."""
        index = self._by_hook_and_owner
        found = [item for owner in owners for item in index.get((hook, owner), ())]
        return sorted(found, key=lambda item: item.number)

    def start(self, items: Sequence[Running]) -> None:
        """Starts scripts now, or at the end of `starting_afterwards`."""
        if self._waiting_to_start is None:
            self.due_to_start.emit(items)
        else:
            self._waiting_to_start += items

    @contextlib.contextmanager
    def starting_afterwards(self) -> Iterator[None]:
        """Scripts that are added inside this start at its end, when their entities are complete."""
        waiting: list[Running] = []
        self._waiting_to_start = waiting
        try:
            yield
        finally:
            self._waiting_to_start = None
        self.due_to_start.emit(waiting)
