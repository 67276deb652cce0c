"""Tracks which colliders touch, and reports when contacts begin and end."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from pydantic import TypeAdapter

from tailrace_engine.core.entities import Entities
from tailrace_engine.features.physics.ice import FIRST_ICE_ID
from tailrace_engine.features.physics.records import State, signature
from tailrace_runtime.arrays import Array, Arrays, bytes_array
from tailrace_runtime.jit import kernel
from tailrace_scene.core.view import Point

Pair = tuple[int, int]  # entity IDs, the lower first

_SAME_TIME_S = 1e-9


@dataclass(frozen=True)
class ContactSide:
    """One of a contact's two entities, as scripts may still ask about it once it is destroyed."""

    path: str
    layer: int
    prefab: str
    ancestry: list[int]


@dataclass(frozen=True)
class Touch:
    """A contact between two entities that has begun or ended, as scripts and clients get it."""

    pair: Pair
    parties: tuple[ContactSide, ContactSide]
    point: Point
    normal: Point
    """From the first toward the second."""
    impulse: float = 0
    began: bool = True
    tick: int = 0

    @property
    def paths(self) -> tuple[str, str]:
        return self.parties[0].path, self.parties[1].path


class Span(NamedTuple):
    """A time within a tick for which two shapes touched, as in `records.TOUCH`."""

    key: int
    from_s: float
    until_s: float
    point: complex
    normal: complex
    impulse: float


def pair_key(pair: Pair) -> int:
    return pair[0] << 32 | pair[1]


_SAVED = TypeAdapter(list[Touch])


class Contacts:
    """The pairs of entities that are touching. It turns the solver's contacts into events."""

    def __init__(self, entities: Entities) -> None:
        self._entities = entities
        self.touching: dict[Pair, Touch] = {}
        self._keys = np.empty(0, np.int64)
        """Those of `touching` in order, and any that a caller has since taken from it."""

    def changes(self, state: State, tick: int, walked_into: list[Span]) -> list[Touch]:
        """The contacts that began or ended in a tick, in order of time, from the solver's spans."""
        if not (len(self._keys) or state.settings[0]["touches"] or walked_into):
            return []
        tick_s = float(state.settings[0]["tick_s"])
        lasted_s = np.full(len(self._keys), -math.inf)
        others = state.touches[: _extend_known(state, self._keys, lasted_s)].tolist()
        spans = defaultdict[int, list[Span]](list)
        for span in *map(Span._make, others), *walked_into:
            # Ice is not an entity, so scripts are not told of it.
            if span.key % (1 << 32) < FIRST_ICE_ID:
                spans[span.key].append(span)
        is_over = lasted_s < tick_s - _SAME_TIME_S
        ending = dict(zip(self._keys[is_over].tolist(), lasted_s[is_over].tolist(), strict=True))
        for key in [key for key in spans if key not in ending]:
            if divmod(key, 1 << 32) in self.touching:
                del spans[key]  # it lasted all through

        events = []
        for key in ending.keys() | spans.keys():
            found = _events(ending.get(key), spans.get(key, []), tick_s)
            for place, (time_s, beginning) in enumerate(found):
                # At one time, ends come first. But a pair's own events keep their order.
                rank = 0 if beginning is None and not place else 1
                events.append((round(time_s / _SAME_TIME_S), rank, key, place, beginning))
        applied = [self._apply(key, span, tick) for _, _, key, _, span in sorted(events)]
        if events:
            changed = {key for _, _, key, _, _ in events}
            begun = [key for key in changed if divmod(key, 1 << 32) in self.touching]
            kept = self._keys[~np.isin(self._keys, list(changed))]
            self._keys = np.sort(np.concatenate([kept, np.array(begun, np.int64)]))
        return [touch for touch in applied if touch is not None]

    def save(self) -> Arrays:
        return {"touching": bytes_array(_SAVED.dump_json(list(self.touching.values())))}

    def load(self, saved: Arrays) -> None:
        self.touching = {it.pair: it for it in _SAVED.validate_json(saved["touching"].tobytes())}
        self._keys = np.array(sorted(map(pair_key, self.touching)), np.int64)

    def _apply(self, key: int, span: Span | None, tick: int) -> Touch | None:
        pair = divmod(key, 1 << 32)
        if span is None:
            ended = self.touching.pop(pair, None)
            return ended and replace(ended, impulse=0, began=False, tick=tick)
        parties = self._contact_side(pair[0]), self._contact_side(pair[1])
        point, normal = (span.point.real, span.point.imag), (span.normal.real, span.normal.imag)
        self.touching[pair] = Touch(pair, parties, point, normal, span.impulse, tick=tick)
        return self.touching[pair]

    def _contact_side(self, entity_id: int) -> ContactSide:
        paths, tree = self._entities.paths, self._entities.tree
        row = tree.row(entity_id)
        layer, prefab = int(tree.layer[row]), str(tree.prefab[row])
        return ContactSide(paths.path(entity_id), layer, prefab, paths.ancestry(entity_id))


def _events(
    lasted_s: float | None, spans: list[Span], tick_s: float
) -> list[tuple[float, Span | None]]:
    """One pair's beginnings, and as None its ends. It may have touched already, until some time."""
    events: list[tuple[float, Span | None]] = []
    until_s = None if lasted_s is None else max(lasted_s, 0)
    spans.sort(key=lambda span: span.from_s)
    for span in spans:
        if until_s is not None and span.from_s <= until_s + _SAME_TIME_S:
            until_s = max(until_s, span.until_s)
            continue
        if until_s is not None:
            events.append((until_s, None))
        together = [other for other in spans if other.from_s == span.from_s]  # a figure's pieces
        impulse = math.fsum(other.impulse for other in together)
        hardest = max(together, key=lambda other: other.impulse)
        events.append((span.from_s, hardest._replace(impulse=impulse)))
        until_s = span.until_s
    if until_s is not None and until_s < tick_s - _SAME_TIME_S:
        events.append((until_s, None))
    return events


@kernel(signature("i8(State, i8[::1], f8[::1])"))
def _extend_known(state: State, keys: Array, lasted_s: Array) -> int:
    """Find how long each known pair went on touching. The other touches are moved to the front.

    Returns how many those are. Most contacts just go on, and so never reach Python.
    """
    kept = 0
    for index in range(state.settings[0].touches):
        touch = state.touches[index]
        place = np.searchsorted(keys, touch.pair)
        is_known = place < len(keys) and keys[place] == touch.pair
        if is_known and touch.from_s <= max(lasted_s[place], 0) + _SAME_TIME_S:
            lasted_s[place] = max(lasted_s[place], touch.until_s)
        else:
            state.touches[kept] = touch
            kept += 1
    state.settings[0].touches = 0
    return kept
