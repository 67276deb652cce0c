"""Shapes, split into those that stand still and those that move."""

from collections.abc import Iterator

import numpy as np

from tailrace_runtime.sections import PosesSection, Section, ShapesSection
from tailrace_sim.world.entities import Entities
from tailrace_sim.world.hierarchy import Hierarchy
from tailrace_sim.world.system import System
from tailrace_sim.world.table import Ids


class ShapeGroup:
    """Some rows of the shapes table, as the sections that describe them.

    A section stays the same object while its content does, so that it need not travel again.
    """

    def __init__(self) -> None:
        self.rows: Ids = np.empty(0, np.int64)
        """In the tree."""
        self.shapes = ShapesSection(*[self.rows] * 6)
        self.poses = PosesSection(self.rows)

    def select(self, entities: Entities, shape_rows: Ids) -> None:
        table = entities.shapes
        self.rows = entities.tree.rows(table.ids[shape_rows])
        shapes = ShapesSection(
            table.ids[shape_rows],
            entities.hierarchy.sort_orders[self.rows],
            entities.tree.layer[self.rows],
            table.box[shape_rows],
            table.color[shape_rows],
            table.material[shape_rows],
        )
        if not all(map(np.array_equal, shapes.arrays().values(), self.shapes.arrays().values())):
            self.shapes = shapes
        self.place(entities.hierarchy)

    def place(self, hierarchy: Hierarchy) -> None:
        matrices = hierarchy.matrices.take(self.rows, axis=0)
        if not np.array_equal(matrices, self.poses.matrices):
            self.poses = PosesSection(matrices)


class ShapeGroups(System):
    name = "shapes"

    def __init__(self, entities: Entities) -> None:
        self._entities = entities
        self._still, self._moving = ShapeGroup(), ShapeGroup()
        self._selected: tuple[Hierarchy, int] | None = None
        self._placed_version = -1

    def current(self) -> tuple[ShapeGroup, ShapeGroup]:
        """The still group and the moving one."""
        entities = self._entities
        hierarchy = entities.hierarchy
        if self._selected != (hierarchy, entities.shapes.version):
            self._selected = hierarchy, entities.shapes.version
            moves = hierarchy.moving[entities.tree.rows(entities.shapes.ids)]
            self._still.select(entities, np.flatnonzero(~moves))
            self._moving.select(entities, np.flatnonzero(moves))
        elif self._placed_version != entities.transforms.version:
            self._moving.place(hierarchy)
        self._placed_version = entities.transforms.version
        return self._still, self._moving

    def extract(self) -> Iterator[tuple[str, Section]]:
        for name, group in zip(("still", "moving"), self.current(), strict=True):
            yield name, group.shapes
            yield name, group.poses
