"""The physics' own arrays, kept in step with the entities' tables."""

import math
from collections.abc import Hashable

import numpy as np

from tailrace_engine.core.entities import Entities
from tailrace_engine.core.tables.changes import ChangeReader
from tailrace_engine.core.tables.components import NO_ENTITY
from tailrace_engine.core.tables.table import Ids
from tailrace_engine.features.physics.bodies import (
    body_records,
    link_bodies,
    read_tables,
    refit_moving,
    tables_of,
    wake_in_boxes,
)
from tailrace_engine.features.physics.colliders import Hulls, figure_hulls, outline_hulls
from tailrace_engine.features.physics.ice import Ice
from tailrace_engine.features.physics.joints import (
    IMPULSES,
    foot_records,
    joint_records,
    link_joints,
)
from tailrace_engine.features.physics.records import MOTION, NEAR, NONE, STATIC
from tailrace_engine.features.physics.shapes import ShapeStore
from tailrace_runtime.arrays import Array
from tailrace_scene.core.matrices import has_area
from tailrace_scene.core.outline import outlines
from tailrace_scene.features.solids.figure import Figure
from tailrace_scene.model.scene import Scene

_MARGIN = 3 * NEAR * np.array([-1, -1, 1, 1])  # round an edit; more than a character keeps clear


class Space(ShapeStore):
    """The physics world: bodies, shapes and joints that mirror the entities' tables.

    Call `sync` before using it, since edits to the tables take effect only then.
    """

    def __init__(self, scene: Scene, entities: Entities, ice: Ice, old: "Space | None") -> None:
        """It takes over the convex pieces that an old space worked out for figures."""
        super().__init__()
        settings, ground = self.state.settings[0], self.state.bodies[0]
        settings["gravity"], settings["tick_s"] = complex(*scene.physics.gravity), 1 / scene.tick_hz
        settings["damping"] = scene.physics.damping
        settings["sleep_after_s"] = scene.physics.sleep_after or math.inf
        ground["kind"], ground["turn"], ground["place"] = STATIC, 1, NONE
        self.sleeps = scene.physics.sleep_after is not None
        self.slots: dict[int, dict[Hashable, list[int]]] = {}
        """Each collider's shapes, by the part of its figure that they make."""
        self._entities, self._ice, self._ice_bodies = entities, ice, ice.bodies.ids[:0]
        ice.edited = set(ice.colliders)
        self._body_entity_of: dict[int, int] = {}
        self._recipes: dict[int, bytes] = {}
        """All but its figure that a static region's shapes were made from."""
        self._hulls: dict[Hashable, Hulls] = {}
        self._old_hulls = {} if old is None else old._hulls
        self._joints_version = -1
        self._is_read = self._is_fitted = False
        entities.forget_edits()
        entities.carved_shapes.update()
        self._carved = ChangeReader(entities.carved_shapes.changes)
        self._carved.take()
        self._build(np.arange(len(entities.bodies)), np.arange(len(entities.colliders)), True)
        self._old_hulls = {}
        self.sync()

    @property
    def first_ice(self) -> int:
        """The index of the first body that is ice."""
        return len(self.state.bodies) - len(self._ice_bodies)

    def sync(self) -> None:
        """Applies the edits to the tables.

        What an edit touches is woken, and is as it would be had the world been made so.
        """
        entities = self._entities
        entities.carved_shapes.update()
        if (carved := self._carved.take()) is None or carved:
            entities.reshaped.update(entities.colliders.ids.tolist() if carved is None else carved)
        disturbed: list[Array] = []
        moved = sorted(entities.teleported) if self.sleeps else []
        if moved:
            disturbed.append(self.boxes(self._slots_of_bodies(moved)))
        if entities.reshaped:
            disturbed += self._rebuild(np.array(sorted(entities.reshaped)))
        if self._ice.edited:
            self._rebuild_ice()
        if self._joints_version != entities.joints.version:
            self._sync_joints()
        if entities.teleported:
            self._is_read = False
        if self.sleeps and (entities.pushed or moved):
            self.wake(self.indices([*entities.pushed, *moved]))
        entities.forget_edits()
        if disturbed:
            self.fit()
            disturbed.append(self.boxes(self._slots_of_bodies(moved)))
            wake_in_boxes(self.state, np.concatenate(disturbed) + _MARGIN)

    def read(self) -> None:
        """Take every body's place and motion from the tables."""
        read_tables(self.state, 1, *tables_of(self._entities))
        if len(self._ice_bodies) and not self._ice.edited:
            read_tables(self.state, self.first_ice, *self._ice.bodies.columns())
        self._is_read, self._is_fitted = True, False

    def fit(self) -> None:
        """Before a query: bring the tree of moving shapes to where the tables have them."""
        if not self._is_read:
            self.read()
        if not self._is_fitted:
            refit_moving(self.state)
            self._is_fitted = True

    def moved(self) -> None:
        """Call after a step has moved the bodies."""
        self._is_read = False

    def change_step(self, ratio: float) -> None:
        """Call before a step that is `ratio` times as long as the last.

        Contacts and joints start from their last impulses, which must stand for the same forces.
        """
        for name in "impulse0", "impulse1", "friction_impulse":
            self.state.contacts[name] *= ratio
        for name in IMPULSES:
            self.state.joints[name] *= ratio
        for name in "next_force", "next_torque":  # a character's shove is an impulse
            self.state.bodies[name] /= ratio

    def indices(self, entity_ids: list[int]) -> Ids:
        """The indices among the bodies, for those of some entities that have one."""
        known = self.state.bodies["entity"]
        places = np.minimum(known.searchsorted(entity_ids), len(known) - 1)
        found: Ids = places[known[places] == entity_ids]
        return found

    def wake(self, indices: Ids) -> None:
        self.state.bodies["asleep"][indices], self.state.bodies["idle_s"][indices] = False, 0

    def _slots_of_bodies(self, entity_ids: list[int]) -> Ids:
        movers = self.state.movers
        found: Ids = movers[np.isin(self.state.shapes["body_entity"][movers], entity_ids)]
        return found

    def _rebuild(self, edited: Ids) -> list[Array]:
        """Make again the colliders under some entities, and the whole of any body with one.

        Where bodies sleep, it returns the boxes of the shapes that went and came.
        """
        entities, hierarchy, tree = self._entities, self._entities.hierarchy, self._entities.tree
        rows = tree.rows(edited)
        rows = rows[rows >= 0]
        below = hierarchy.subtree(rows)
        # A body further down lives in the world's space, so it has not moved with them.
        below = below[np.isin(hierarchy.attached_bodies[below], hierarchy.attached_bodies[rows])]
        below = below[entities.colliders.rows(tree.ids[below]) >= 0]
        changed = list(dict.fromkeys([*edited.tolist(), *tree.ids[below].tolist()]))
        former = np.array([self._body_entity_of.get(entity_id, entity_id) for entity_id in changed])
        bodies = np.r_[
            hierarchy.attached_bodies[below], entities.bodies.rows(np.r_[edited, former])
        ]
        bodies = np.unique(bodies[bodies >= 0])
        has_bodies = bool(len(bodies) or len(self.indices(changed)))
        if not (has_bodies or len(below) or any(entity_id in self.slots for entity_id in changed)):
            return []  # mere scenery, which scripts move in every tick

        carried = hierarchy.subtree(hierarchy.body_rows[bodies])
        carried = carried[np.isin(hierarchy.attached_bodies[carried], bodies)]
        colliders = entities.colliders.rows(tree.ids[np.union1d(below, carried)])
        colliders = colliders[colliders >= 0]
        remade = entities.colliders.ids[colliders].tolist()
        # A static region keeps its shapes for now, since a carve leaves most of them as they are.
        kept = {i for i in remade if i in self._recipes and self._carved_figure(i)}
        gone: list[int] = []
        for entity_id in dict.fromkeys([*changed, *remade]):
            if entity_id not in kept:
                has_bodies |= self._body_entity_of.pop(entity_id, NO_ENTITY) != NO_ENTITY
                self._recipes.pop(entity_id, None)
                gone += (slot for part in self.slots.pop(entity_id, {}).values() for slot in part)
        return self._build(bodies, colliders, has_bodies, gone)

    def _rebuild_ice(self) -> None:
        """Applies the edits to ice.

        Only new pieces are made, since ice grows and melts a cell at a time.
        """
        ice, edited = self._ice, sorted(self._ice.edited)
        rows, ice.edited = ice.bodies.rows(np.array(edited)), set()
        has_bodies = bool((rows >= 0).any() or len(self.indices(edited)))
        gone: list[int] = []
        moving = [np.empty(0, np.int64)]
        for ice_id, row in zip(edited, rows.tolist(), strict=True):
            made, collider = self.slots.pop(ice_id, {}), ice.colliders.get(ice_id)
            keys = collider.hulls.pieces.tolist() if collider else []
            is_new = np.array([key not in made for key in keys], np.bool_)
            kept = {key: made.pop(key) for key in keys if key in made}
            gone += (slot for (slot,) in made.values())
            if collider and is_new.any():
                slots = self.add(hulls := collider.hulls.where(is_new))
                values = {
                    "entity": ice_id,
                    "body_entity": ice_id if row >= 0 else NO_ENTITY,
                    "layer": collider.layers,
                    "mask": collider.mask,
                    "friction": collider.friction,
                }
                for name, value in values.items():
                    self.state.shapes[name][slots] = value
                kept |= zip(hulls.pieces.tolist(), slots[:, None].tolist(), strict=True)
                if row >= 0:
                    moving.append(slots)
                else:
                    self.index_static(slots)
            if kept:
                self.slots[ice_id] = kept
        if gone:
            self.remove(np.array(gone))
        if has_bodies:
            self._ice_bodies = ice.bodies.ids.copy()
            self._put_bodies(ice.bodies.records(rows[rows >= 0]), gone, np.concatenate(moving))

    def _build(
        self, bodies: Ids, colliders: Ids, has_bodies: bool, gone: list[int] | None = None
    ) -> list[Array]:
        """Make rows of Bodies, and rows of Colliders with all of theirs among them."""
        entities = self._entities
        table = self._entities.colliders
        hierarchy = self._entities.hierarchy
        ids, gone = table.ids[colliders], gone or []
        rows = entities.tree.rows(ids)
        attached_bodies = hierarchy.attached_bodies[rows]
        matrices = hierarchy.matrices_in_bodies(rows)
        attached_body_ids = np.zeros(len(ids), np.int64)
        attached_body_ids[attached_bodies >= 0] = entities.bodies.ids[
            attached_bodies[attached_bodies >= 0]
        ]
        is_named = [bool(i) and entities.paths.has_name(i) for i in attached_body_ids.tolist()]
        has_sound = entities.contact_sounds.rows(ids) >= 0
        is_one_way, is_sensor = table.one_way[colliders], table.sensor[colliders]
        columns = {
            "entity": ids,
            "body_entity": attached_body_ids,
            "layer": 1 << entities.tree.layer[rows].astype(np.int64),
            "mask": table.mask[colliders],
            "friction": table.friction[colliders],
            "elasticity": table.elasticity[colliders],
            "up": _ups(matrices, is_one_way & ~is_sensor),
            "is_sensor": is_sensor,
            "has_listener": is_one_way | is_sensor | np.array(is_named, np.bool_) | has_sound,
        }
        hulls, owners, parts = self._hulls_of(ids, matrices, columns, gone)

        disturbed = []
        if gone:
            disturbed.append(self.boxes(np.array(gone)))
            self.remove(np.array(gone))
        slots = self.add(hulls)
        for name, values in columns.items():
            self.state.shapes[name][slots] = values[owners]
        each, start = slots.tolist(), 0
        for entity_id, key, count in parts:
            self.slots.setdefault(entity_id, {})[key] = each[start : (start := start + count)]
        is_carried = attached_bodies >= 0
        self._body_entity_of |= zip(
            ids[is_carried].tolist(), attached_body_ids[is_carried].tolist(), strict=True
        )

        is_static = ~is_carried[owners]
        if has_bodies or is_carried.any():
            made = body_records(entities, bodies, rows[is_carried & ~is_sensor])
            self._put_bodies(made, gone, slots[~is_static])
        if is_static.any():
            self.state.settings["static_sensors"] += is_sensor[owners][is_static].sum()
            self.index_static(slots[is_static])
        return [*disturbed, self.boxes(slots)] if self.sleeps else []

    def _hulls_of(
        self, ids: Ids, matrices: Array, columns: dict[str, Array], gone: list[int]
    ) -> tuple[Hulls, Ids, list[tuple[int, Hashable, int]]]:
        """The pieces to add, the index of each one's collider, and the parts that they make up.

        A carved region's parts that no longer stand are added to `gone`.
        """
        entities, is_there = self._entities, has_area(matrices)
        is_figure = entities.polygons.rows(ids) >= 0
        if entities.carved_shapes.figures:
            is_figure |= np.array([bool(self._carved_figure(i)) for i in ids.tolist()], np.bool_)
        plain = np.flatnonzero(is_there & ~is_figure)
        boxes = entities.shapes.box[entities.shapes.rows(ids[plain])]
        hulls = outline_hulls(outlines(matrices[plain], boxes))
        parts: list[tuple[int, Hashable, int]] = [(i, None, 1) for i in ids[plain].tolist()]

        figures, indices = [], []
        for index in np.flatnonzero(is_figure).tolist():
            entity_id = int(ids[index])
            carved = self._carved_figure(entity_id)
            wanted = (carved or entities.figures[entity_id]).parts if is_there[index] else {}
            if carved:
                recipe = b"".join(
                    values[index].tobytes() for values in (matrices, *columns.values())
                )
                is_same = self._recipes.pop(entity_id, None) == recipe
                made = self.slots.get(entity_id, {})
                for key in [key for key in made if not (is_same and key in wanted)]:
                    gone += made.pop(key)
                    if is_same:
                        self._hulls.pop(key, None)
                wanted = {key: wanted[key] for key in wanted if key not in made}
                if not columns["body_entity"][index]:
                    self._recipes[entity_id] = recipe
            for key, pieces in wanted.items():
                if key not in self._hulls:
                    self._hulls[key] = self._old_hulls.get(key) or figure_hulls(pieces)
                figures.append(self._hulls[key])
                indices.append(index)
                parts.append((entity_id, key, len(figures[-1].counts)))
        if not figures:
            return hulls, plain, parts
        owners = np.repeat(indices, [len(figure.counts) for figure in figures])
        hulls = Hulls.joined([hulls, Hulls.joined(figures).moved(matrices[owners])])
        return hulls, np.r_[plain, owners], parts

    def _carved_figure(self, entity_id: int) -> Figure | None:
        """A region, or what one has left of a collider in its tree. A buried sensor stays whole."""
        entities = self._entities
        left = entities.carved_shapes.figures.get(entity_id)
        if left and not entities.colliders.sensor[entities.colliders.row(entity_id)]:
            return left
        carving = entities.figures.regions.get(entity_id)
        return carving.solid if carving else None

    def _put_bodies(self, made: Array, gone: list[int], added: Ids) -> None:
        """Replaces the body records, with some made afresh and some moving shapes gone or added."""
        old, shapes, ids = self.state.bodies, self.state.shapes, self._entities.bodies.ids
        ids = np.r_[NO_ENTITY, ids, self._ice_bodies]
        bodies = old[np.minimum(old["entity"].searchsorted(ids), len(old) - 1)]
        bodies[ids.searchsorted(made["entity"])] = made
        movers = np.r_[self.state.movers[~np.isin(self.state.movers, gone)], added]
        movers = movers[
            np.lexsort([shapes[name][movers] for name in ("piece", "entity", "body_entity")])
        ]
        shapes["body"][movers] = ids.searchsorted(shapes["body_entity"][movers])
        joints = self.state.joints
        for name in "a", "b":  # the old joints are only to say whom to wake, and what they held
            was = old["entity"][joints[name]]
            joints[name] = np.minimum(ids.searchsorted(was), len(ids) - 1)
            joints[name] *= ids[joints[name]] == was
        motions, pushes = np.zeros((2, len(bodies)), MOTION)
        self.replace(bodies=bodies, motions=motions, pushes=pushes, movers=movers)
        self.grow(pending=len(bodies))
        link_bodies(self.state)
        self.read()
        self.index_moving()
        if len(joints) or len(self._entities.joints) or len(self._entities.characters):
            self._sync_joints()

    def _sync_joints(self) -> None:
        table, old = self._entities.joints, self.state.joints[self.state.joints["id"] > 0]
        self._joints_version = table.version
        joints = joint_records(table, self.state.bodies, old)
        for some, others in (old, joints), (joints, old):
            changed = some[~np.isin(some["id"], others["id"])]
            self.wake(np.r_[changed["a"], changed["b"]])
        links = link_joints(joints, self.state.bodies)
        feet = foot_records(len(self._entities.characters))
        self.replace(joints=np.concatenate([joints, feet]), links=links)


def _ups(matrices: Array, is_one_way: Array) -> Array:
    """The normal of each one-way collider's solid side, or 0."""
    a, b, c, d = matrices[:, :4].T
    ups: Array = (-b + 1j * a) * np.sign(a * d - b * c) * is_one_way
    np.divide(ups, np.abs(ups), out=ups, where=ups != 0)
    return ups
