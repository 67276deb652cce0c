"""All of a world's entities: their tables, and what is derived from them."""

from typing import Any, TypeVar

import numpy as np

from tailrace_engine.core.clock import Clock
from tailrace_engine.core.geometry.carved_shapes import CarvedShapes
from tailrace_engine.core.geometry.figures import Figures
from tailrace_engine.core.hierarchy import Hierarchy
from tailrace_engine.core.paths import Paths
from tailrace_engine.core.system import Phase, System, Tick, part, prefixed
from tailrace_engine.core.tables.components import (
    Bodies,
    Characters,
    Colliders,
    Drags,
    Joints,
    Motion,
    Paints,
    Properties,
    Shapes,
    Swimming,
    Transforms,
    Tree,
)
from tailrace_engine.core.tables.specs import Specs, TimedSpecs
from tailrace_engine.core.tables.table import Ids, Table, places_in, sorted_ids
from tailrace_runtime.arrays import Array, Arrays
from tailrace_scene.core.drawable import Drawable
from tailrace_scene.features.audio.model import CarriedSound, ContactSound
from tailrace_scene.features.masks.model import Visibility
from tailrace_scene.features.shapes.model import Polygon
from tailrace_scene.features.shapes.style import Style
from tailrace_scene.features.solids.figure import Figure
from tailrace_scene.features.solids.pieces import FIGURE_BOX, Pieces, is_figure
from tailrace_scene.features.sprites.model import Sprite
from tailrace_scene.features.tiles.model import Tiles
from tailrace_scene.model.entity import DRAWABLES
from tailrace_scene.model.library import Library

D = TypeVar("D", bound=Drawable)

_FEW_BODIES = 8  # comparing with each of so many is quicker than `isin`


class Entities(System):
    """The world's entity store: a table for each component, and the indices derived from them."""

    name = "entities"
    phase = Phase.BEGIN
    writes = ("entities",)

    def __init__(self, library: Library) -> None:
        self.tree = Tree()
        self.transforms = Transforms()
        self.shapes = Shapes()
        self.paints = Paints()
        self.polygons = Specs(Polygon)
        """Every shape that is a figure. A solid region's row is no Polygon: see `figures`."""
        self.styles, self.visibility = Specs(Style), Specs(Visibility)
        self.properties = Properties()
        self.sounds, self.contact_sounds = Specs(CarriedSound), Specs(ContactSound)
        self.colliders = Colliders()
        self.bodies = Bodies()
        self.motion = Motion()
        self.drags = Drags()
        self.characters = Characters()
        self.swimming = Swimming()
        self.joints = Joints()
        self.drawables: dict[str, Specs[Any]] = {
            key: (TimedSpecs if model.is_timed else Specs)(model)
            for key, model in DRAWABLES.items()
        }
        """The table of each drawn component, by its key in Entity."""
        self.tables: dict[str, Table] = {
            name: table for name, table in vars(self).items() if isinstance(table, Table)
        } | self.drawables
        self.table_names = {table: name for name, table in self.tables.items()}
        # Carving and merging go by the outlines of these two, so the core knows them by name.
        self.sprites, self.tiles = self.timed_table_of(Sprite), self.table_of(Tiles)
        self.library = library
        self.figures = Figures(self.polygons, 1 / library.art.pixels_per_unit)
        self.next_id = 1
        self.tick = 0
        self.clock = Clock(library.art.tick_hz)

        # Edits that physics has not yet applied.
        self.reshaped: set[int] = set()
        """Entities whose collider or body must be made again."""
        self.pushed: set[int] = set()
        """Bodies whose velocity was set."""
        self.teleported: set[int] = set()
        """Bodies whose position or rotation was set."""

        self._saved: dict[str, tuple[int, dict[str, Array]]] = {}
        """Each table's live columns, named for a checkpoint, as of a version."""
        self.paths = Paths()
        self.hierarchy = Hierarchy(self.tree, self.transforms, self.bodies, self.paths)
        self.carved_shapes = CarvedShapes(
            self.tree, self.transforms, self.shapes, self.figures, self.hierarchy
        )

    def table_of(self, model: type[D]) -> Specs[D]:
        return self.drawables[model.key]

    def timed_table_of(self, model: type[D]) -> TimedSpecs[D]:
        table = self.table_of(model)
        assert isinstance(table, TimedSpecs)
        return table

    def solid_forms(self, shape_rows: Ids) -> tuple[Array, dict[int, Figure]]:
        """Some shapes after carving: their boxes, and by ID those that are figures."""
        self.carved_shapes.update()
        ids, boxes = self.shapes.ids[shape_rows], self.shapes.box.take(shape_rows, axis=0)
        if left := self.carved_shapes.figures:
            boxes[places_in(sorted_ids(left), ids) >= 0] = FIGURE_BOX
        return boxes, {i: left.get(i) or self.figures[i] for i in ids[is_figure(boxes)].tolist()}

    def pieces(self, shape_rows: Ids) -> Pieces:
        boxes, figures = self.solid_forms(shape_rows)
        return Pieces.of(boxes, self.shapes.ids[shape_rows], figures)

    def outlines(self, shape_rows: Ids) -> tuple[Array, Ids]:
        """Where some shapes stand in the world, and the entity of each outline.

        A shape that is scaled to nothing has none.
        """
        shape_rows = shape_rows[~self.hierarchy.flat[self.tree.rows(self.shapes.ids[shape_rows])]]
        pieces = self.pieces(shape_rows)
        ids = self.shapes.ids[shape_rows][pieces.owners]
        return pieces.placed(self.hierarchy.matrices[self.tree.rows(ids)]), ids

    def step(self, tick: Tick) -> None:
        self.tick = tick.number

    def moved(self, entity_id: int, *, rescaled: bool = False) -> None:
        """Notes that an entity has moved. Call it after writing to its row of the transforms."""
        self.transforms.touch([entity_id])
        if self.bodies.row(entity_id) is not None and not rescaled:
            self.teleported.add(entity_id)
            return
        self.hierarchy.mark_moved_by_script(entity_id)
        self.reshaped.add(entity_id)

    def forget_edits(self) -> None:
        for edits in self.reshaped, self.pushed, self.teleported:
            edits.clear()

    def remove(self, ids: Ids) -> list[int]:
        """Removes some entities with their descendants and joints.

        Returns the removed IDs, in order.
        """
        gone = sorted(self.paths.top_down(ids.tolist()))
        ids = np.array(gone, np.int64)
        self.cut_joints(ids[self.bodies.rows(ids) >= 0])
        self.paths.remove(gone)
        for table in self.tables.values():
            table.remove(ids)
        self.figures.forget(gone)
        self.reshaped.update(gone)
        self.hierarchy.moved_by_scripts.difference_update(gone)
        return gone

    def cut_joints(self, body_ids: Ids) -> None:
        joints = self.joints
        if not (len(joints) and len(body_ids)):
            return
        if len(body_ids) > _FEW_BODIES:
            is_cut = np.isin(joints.body, body_ids) | np.isin(joints.other, body_ids)
        else:
            is_cut = np.zeros(len(joints), np.bool_)
            for body_id in body_ids.tolist():
                is_cut |= (joints.body == body_id) | (joints.other == body_id)
        joints.remove(joints.ids[is_cut])

    def save(self) -> Arrays:
        saved = {"counts": np.array([self.next_id, self.tick])}
        saved["restless"] = np.array(sorted(self.hierarchy.moved_by_scripts), np.int64)
        saved |= prefixed("regions", self.figures.save())
        saved |= prefixed("clock", self.clock.save(self.tick))
        for name, table in self.tables.items():
            if not len(table):
                continue
            if self._saved.get(name, (-1,))[0] != table.version:
                self._saved[name] = table.version, prefixed(name, table.save())
            saved |= self._saved[name][1]
        return saved

    def load(self, saved: Arrays) -> None:
        self.next_id, self.tick = saved["counts"].tolist()
        self.clock.load(part("clock", saved), self.tick)
        moved_by_scripts = saved["restless"].astype(np.int64, casting="equiv")
        self.hierarchy.moved_by_scripts = set(moved_by_scripts.tolist())
        places = self.tree.ids, self.tree.parent, self.tree.name
        self._saved.clear()
        for name, table in self.tables.items():
            table.load(part(name, saved) or table.save_empty())
        self.figures.load(part("regions", saved))
        twins = (self.tree, self.transforms), (self.bodies, self.motion)
        tree = self.tree
        if not all(map(np.array_equal, places, (tree.ids, tree.parent, tree.name))):
            self.paths.reset(zip(tree.ids.tolist(), tree.parent.tolist(), tree.name, strict=True))
        parts = (
            *(
                (table, self.paints)
                for table in (self.shapes, self.styles, *self.drawables.values())
            ),
            *((table, self.tree) for table in (self.paints, self.visibility, self.properties)),
            (self.polygons, self.shapes),
            (self.colliders, self.shapes),
            (self.sounds, self.tree),
            (self.contact_sounds, self.colliders),
            (self.characters, self.colliders),
            (self.characters, self.bodies),
            (self.swimming, self.characters),
            (self.drags, self.bodies),
        )
        if any(not np.array_equal(one.ids, other.ids) for one, other in twins) or any(
            (whole.rows(some.ids) < 0).any() for some, whole in parts
        ):
            raise ValueError("the tables disagree about which entities exist")
        self.hierarchy.update()
