"""Tables of components that are kept as the scene gives them, such as a sprite or a light."""

from collections.abc import Iterable, Sequence
from typing import Generic, TypeVar

import numpy as np

from tailrace_engine.core.tables.table import Table, column
from tailrace_runtime.arrays import Array
from tailrace_scene.core.spec import Spec
from tailrace_scene.core.values import Part

P = TypeVar("P", bound=Part)


class Specs(Table, Generic[P]):
    """A table of one frozen scene part for each entity."""

    spec: Array = column(object)  # Spec[P]

    def __init__(self, model: type[P]) -> None:
        super().__init__()
        self.model = model

    def at(self, row: int) -> Spec[P]:
        spec: Spec[P] = self.spec[row]
        return spec

    def get(self, entity_id: int) -> P | None:
        row = self.row(entity_id)
        return None if row is None else self.at(row).value

    def __getitem__(self, entity_id: int) -> P:
        if (value := self.get(entity_id)) is None:
            raise KeyError(entity_id)
        return value

    def _encode(self, values: Array) -> Iterable[str]:
        return [spec.encoded for spec in values.tolist()]

    def _decode(self, lines: list[str]) -> Sequence[object]:
        known = {spec.encoded: spec for spec in set(self.spec.tolist())}
        known |= {line: Spec.decode(self.model, line) for line in set(lines) - known.keys()}
        return [known[line] for line in lines]


class TimedSpecs(Specs[P]):
    """Specs for a component that counts ticks, as an animation or an emitter does."""

    since: Array = column(np.int64)  # the tick of game time that it counts from
    played_ms: Array = column(np.float64)  # how far its animation had come by then
    ends: Array = column(np.int64)  # the tick at which that ends, or NEVER
