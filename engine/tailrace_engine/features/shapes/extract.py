"""Puts plain shapes in snapshots, for render workers."""

from collections.abc import Iterator

import numpy as np

from tailrace_engine.core.entities import Entities
from tailrace_engine.core.extract.partition import Partition
from tailrace_engine.core.extract.visibility import TreeVisibility
from tailrace_engine.core.tables.changes import ChangeReader
from tailrace_engine.core.tables.table import Ids
from tailrace_runtime.arrays import Array
from tailrace_runtime.sections.shapes import PARTS, PartName, PosesSection, ShapesSection
from tailrace_runtime.snapshot import Section


class ShapeSections:
    """The sections for rounded boxes.

    Each stays the same object while its content does, and so is sent once.
    """

    def __init__(self, entities: Entities, visibility: TreeVisibility) -> None:
        self._entities, self._visibility = entities, visibility
        self._edits = ChangeReader(
            visibility.changes, entities.shapes, entities.paints, entities.sprites
        )
        self._partition = Partition(self._select)
        self._shapes: dict[PartName, ShapesSection] = {}
        self._poses: dict[PartName, PosesSection] = {}
        self._last_still_group = 0
        self._moving_rows: tuple[object, Ids] = None, np.empty(0, np.int64)
        self._placed_version = -1

    def extract(self) -> Iterator[tuple[str, Section]]:
        self._visibility.update()
        changed, partition = self._edits.take(), self._partition
        # Even a stale row must not name a group that no longer exists.
        remade = partition.update(
            changed if self._last_still_group < len(self._visibility.all) else None
        )
        for part_name in remade:
            self._make(part_name)
        if self._placed_version != self._entities.transforms.version and "moving" not in remade:
            self._place("moving", self._rows_that_move())
        self._placed_version = self._entities.transforms.version
        for part_name in PARTS:
            if part_name != "edited" or len(partition.ids[part_name]):
                yield part_name, self._shapes[part_name]
                yield part_name, self._poses[part_name]
        yield from partition.stale_sections("still")

    def _select(self, ids: Ids | None) -> tuple[Ids, Array]:
        entities = self._entities
        ids = entities.shapes.ids if ids is None else ids[entities.shapes.rows(ids) >= 0]
        rows = entities.tree.rows(ids)
        has_area = ~entities.hierarchy.flat[rows]
        return ids[has_area], entities.hierarchy.moving[rows[has_area]]

    def _rows_that_move(self) -> Ids:
        key = self._shapes["moving"], self._entities.tree.version
        if self._moving_rows[0] != key:
            self._moving_rows = key, self._entities.tree.rows(self._partition.ids["moving"])
        return self._moving_rows[1]

    def _make(self, part_name: PartName) -> None:
        entities, visibility, ids = self._entities, self._visibility, self._partition.ids[part_name]
        if not len(ids) and part_name in self._shapes and not len(self._shapes[part_name].ids):
            return
        rows, painted = entities.tree.ids.searchsorted(ids), entities.paints.ids.searchsorted(ids)
        is_plain = visibility.shown(rows)
        if len(entities.sprites) or len(entities.styles):
            is_plain &= entities.sprites.rows(ids) < 0
            is_plain &= (entities.styles.rows(ids) < 0) | visibility.merges[rows]
        self._shapes[part_name] = ShapesSection(
            ids,
            entities.hierarchy.sort_orders[rows],
            entities.tree.layer[rows],
            entities.shapes.box.take(entities.shapes.ids.searchsorted(ids), axis=0),
            visibility.faded(entities.paints.color.take(painted, axis=0), rows) * is_plain[:, None],
            entities.paints.material[painted] * is_plain,
            visibility.groups[rows],
        ).unless_like(self._shapes.get(part_name))
        self._place(part_name, rows)
        if part_name == "still":
            self._last_still_group = int(self._shapes[part_name].groups.max(initial=0))

    def _place(self, part_name: PartName, rows: Ids) -> None:
        poses = PosesSection(self._entities.hierarchy.matrices.take(rows, axis=0))
        self._poses[part_name] = poses.unless_like(self._poses.get(part_name))
