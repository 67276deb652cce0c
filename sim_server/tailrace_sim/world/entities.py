"""All of a world's entities: their tables, and what is derived from them."""

import numpy as np

from tailrace_runtime.arrays import Array, Arrays
from tailrace_scene.outline import outlines
from tailrace_sim.world.components import Bodies, Colliders, Motion, Shapes, Transforms, Tree
from tailrace_sim.world.hierarchy import Hierarchy
from tailrace_sim.world.paths import Paths
from tailrace_sim.world.system import System, part, prefixed
from tailrace_sim.world.table import Ids, Table


class Entities(System):
    name = "entities"

    def __init__(self) -> None:
        self.tree = Tree()
        self.transforms = Transforms()
        self.shapes = Shapes()
        self.colliders = Colliders()
        self.bodies = Bodies()
        self.motion = Motion()
        self.tables: dict[str, Table] = {
            name: table for name, table in vars(self).items() if isinstance(table, Table)
        }
        self.next_id = 1

        # Edits that physics has yet to hear of.
        self.reshaped: set[int] = set()
        """Entities whose collider or body must be made again."""
        self.pushed: set[int] = set()
        """Bodies whose velocity was set."""
        self.teleported: set[int] = set()
        """Bodies whose position or rotation was set."""

        self._restless: set[int] = set()
        self._hierarchy: tuple[tuple[int, ...], Hierarchy] | None = None
        self._paths: Paths | None = None

    @property
    def hierarchy(self) -> Hierarchy:
        key = self.tree.version, self.bodies.version, len(self._restless)
        if self._hierarchy is None or self._hierarchy[0] != key:
            restless = np.fromiter(self._restless, np.int64)
            self._hierarchy = key, Hierarchy(self.tree, self.transforms, self.bodies, restless)
        return self._hierarchy[1]

    @property
    def paths(self) -> Paths:
        if self._paths is None or self._paths.version != self.tree.version:
            self._paths = Paths(self.tree)
        return self._paths

    def outlines(self, shape_rows: Ids) -> Array:
        """Where some shapes stand in the world."""
        rows = self.tree.rows(self.shapes.ids[shape_rows])
        return outlines(self.hierarchy.matrices[rows], self.shapes.box[shape_rows])

    def moved(self, row: int, *, rescaled: bool = False) -> None:
        """Call after writing to one row of the transforms."""
        self.transforms.version += 1
        entity_id = int(self.tree.ids[row])
        if self.bodies.row(entity_id) is not None and not rescaled:
            self.teleported.add(entity_id)
            return
        self._restless.add(entity_id)
        self.reshaped.add(entity_id)

    def save(self) -> Arrays:
        saved = {"next_id": np.array(self.next_id)}
        for name, table in self.tables.items():
            saved |= prefixed(name, table.save())
        return saved

    def load(self, saved: Arrays) -> None:
        self.next_id = int(saved["next_id"])
        for name, table in self.tables.items():
            table.load(part(name, saved))
        twins = (self.tree, self.transforms), (self.bodies, self.motion)
        parts = (self.shapes, self.tree), (self.colliders, self.shapes)
        if any(not np.array_equal(one.ids, other.ids) for one, other in twins) or any(
            (whole.rows(some.ids) < 0).any() for some, whole in parts
        ):
            raise ValueError("the tables disagree about which entities exist")
