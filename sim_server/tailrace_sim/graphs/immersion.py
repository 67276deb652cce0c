"""Bodies in flows: what each flow feels of them, and what they feel of it.

Its stage comes before physics, to which it gives the load of the water on each body.
"""

import math
from dataclasses import replace

import numpy as np

from tailrace_runtime.arrays import Array, Arrays
from tailrace_scene.model.fields import FieldSpec
from tailrace_scene.model.scene import Scene
from tailrace_scene.outline import CENTRE, on_layers, outlines
from tailrace_sim.fluid.flow import Flow
from tailrace_sim.fluid.pressure.coupling import Bodies
from tailrace_sim.fluid.readout import sample_velocity
from tailrace_sim.fluid.solids import FIXED, Obstacles
from tailrace_sim.graphs.afloat import Afloat
from tailrace_sim.graphs.cells import sample
from tailrace_sim.graphs.fields import Fields
from tailrace_sim.graphs.obstacles import SolidCells
from tailrace_sim.physics.system import Physics
from tailrace_sim.systems.shapes import ShapeGroups
from tailrace_sim.world.entities import Entities
from tailrace_sim.world.system import System, Tick, part, prefixed
from tailrace_sim.world.table import Table, column

_CARRY_RATE = 8.0  # per second: a carried body takes up most of the flow within a quarter second
# In cells. A smaller body is a grain: too small to go round, so it only feels drag and buoyancy.
_GRAIN_AREA_MAX = 3
_GRAIN_DRAG = 0.6  # half of a cylinder's drag coefficient


class _Loads(Table):
    """From the last tick, in the lattice's units."""

    pressure: Array = column(np.float64, 3)
    friction: Array = column(np.float64, 3)
    wetness: Array = column(np.float64)
    is_stuck: Array = column(np.bool_)


class _Immersion:
    """For one flow."""

    def __init__(self, spec: FieldSpec, flow: Flow, index: int, layer_mask: int) -> None:
        assert spec.flow is not None
        self.flow, self.index, self.layer_mask = flow, index, layer_mask
        self.density, self.rect = spec.flow.density, np.array(spec.rect)
        self.level, self.obstacles = spec.flow.level, spec.flow.obstacles
        self.cells = SolidCells(spec) if layer_mask else None
        self.still_versions = 0, 0
        self.loads = _Loads()
        self.afloat: Afloat | None = None
        self.pushed: tuple[Array, Array, Bodies] | None = None
        """This tick's: which of those afloat are not grains, where they turn, and their state."""

        side, dt_s = flow.lattice.cell_side, flow.lattice.dt_s
        self.unit_mass = self.density * side**2 * np.array([1, 1, side**2])
        self.unit_motion = np.array([side, side, 1]) / dt_s
        self.unit_load = self.unit_mass * self.unit_motion / dt_s


class Immersions(System):
    name = "immersion"

    def __init__(
        self,
        scene: Scene,
        fields: Fields,
        entities: Entities,
        physics: Physics,
        shapes: ShapeGroups,
    ) -> None:
        self._entities, self._physics, self._shapes = entities, physics, shapes
        self._fields = fields
        self._gravity, self._dt_s = np.array(scene.physics.gravity), 1 / scene.tick_hz
        self._each: dict[str, _Immersion] = {}
        for index, name in enumerate(scene.flows().values()):
            spec = fields.specs[name]
            obstacles = (
                fields.specs[spec.flow.obstacles].distance
                if spec.flow and spec.flow.obstacles
                else None
            )
            mask = scene.layer_mask(obstacles.layers) if obstacles else 0
            self._each[name] = _Immersion(spec, fields.flows[name].flow, index, mask)

    def step(self, tick: Tick) -> None:
        if not self._each:
            return
        bodies = self._entities.bodies
        total = np.zeros((len(bodies), 3))
        for item in self._each.values():
            if item.cells is not None and (len(item.loads) or self._gravity.any()):
                *_, afloat = self._moving(item)
                last = item.loads.rows(bodies.ids[afloat.rows])
                water = _rows_or_zeros(item.loads.pressure + item.loads.friction, last)
                total[afloat.rows] += afloat.load(water * item.unit_load, self._gravity)
        loaded = np.flatnonzero(total.any(axis=1) & ~bodies.kinematic)
        self._physics.loads = dict(
            zip(bodies.ids[loaded].tolist(), total[loaded].tolist(), strict=True)
        )

    def place(self, name: str) -> tuple[Obstacles | None, Bodies | None]:
        """A flow's solids, as they stand after physics."""
        item, (still, _) = self._each[name], self._shapes.current()
        if item.cells is None:
            return None, None
        if item.still_versions != (still.shapes.version, still.poses.version):
            item.still_versions = still.shapes.version, still.poses.version
            counts = on_layers(still.shapes.layers, item.layer_mask)
            item.cells.set_still(outlines(still.poses.matrices[counts], still.shapes.boxes[counts]))

        placed, carriers, is_dynamic, afloat = self._moving(item)
        item.afloat = afloat
        is_large = _is_large(item, afloat)
        is_solid = ~np.isin(carriers, afloat.rows[~is_large])
        labels = np.where(is_dynamic, afloat.rows[is_large].searchsorted(carriers) + 1, FIXED)
        motions, is_borne = np.zeros((len(placed), 3)), carriers >= 0
        motions[is_borne] = self._physics.motion_at(carriers[is_borne], placed[is_borne, CENTRE])
        obstacles = item.cells.with_moving(placed[is_solid], labels[is_solid], motions[is_solid])
        item.pushed = self._pushed(item, afloat, is_large)
        if item.level and item.obstacles and is_large.any():
            obstacles = replace(obstacles, distances=self._fields.read(item.obstacles)[0])
        return obstacles, item.pushed[2] if is_large.any() else None

    def push_bodies(self) -> None:
        """Call once the graphs have run."""
        bodies = self._entities.bodies
        for item in self._each.values():
            if item.afloat is not None and item.pushed is not None:
                self._push(item, item.afloat, *item.pushed)
                self._drag_grains(item, item.afloat, ~item.pushed[0])
            carried = np.flatnonzero((bodies.carried_by == item.index) & ~bodies.kinematic)
            if len(carried):
                share = -math.expm1(-_CARRY_RATE * self._dt_s)
                shares = share * self._wetness(item, carried)[:, None]
                self._kick(carried, shares * self._slip(item, carried))

    def save(self) -> Arrays:
        saved: dict[str, Array] = {}
        for name, item in self._each.items():
            saved |= prefixed(name, item.loads.save())
        return saved

    def load(self, saved: Arrays) -> None:
        for name, item in self._each.items():
            item.loads.load(part(name, saved))

    def _moving(self, item: _Immersion) -> tuple[Array, Array, Array, Afloat]:
        """Outlines, each one's body's row or -1, whether that is dynamic, and those that are."""
        (_, moving), entities = self._shapes.current(), self._entities
        carriers = entities.hierarchy.carriers[moving.rows]
        drifts = np.append(entities.bodies.carried_by == item.index, False)[carriers]
        counts = on_layers(moving.shapes.layers, item.layer_mask) & ~drifts
        placed = outlines(moving.poses.matrices[counts], moving.shapes.boxes[counts])
        carriers, collides = (
            carriers[counts],
            entities.colliders.rows(moving.shapes.ids[counts]) >= 0,
        )
        is_dynamic = np.append(~entities.bodies.kinematic, False)[carriers]
        # As for its mass, the markings on a body that has colliders add nothing to its bulk.
        bulk = is_dynamic & (collides | ~np.isin(carriers, carriers[collides]))
        afloat = Afloat(self._physics, placed[bulk], carriers[bulk], item.rect, item.density)
        if item.level:
            last = item.loads.rows(entities.bodies.ids[afloat.rows])
            is_grain, wetness = ~_is_large(item, afloat), np.append(item.loads.wetness, 0)[last]
            if is_grain.any():
                wetness[is_grain] = self._wetness(item, afloat.rows[is_grain])
            afloat.surface(wetness, is_grain, np.append(item.loads.is_stuck, False)[last])
        return placed, carriers, is_dynamic, afloat

    def _pushed(
        self, item: _Immersion, afloat: Afloat, is_large: Array
    ) -> tuple[Array, Array, Bodies]:
        lattice, entities, rows = item.flow.lattice, self._entities, afloat.rows[is_large]
        centres, lightness = (column[is_large] for column in afloat.freedom(entities))
        last = item.loads.rows(entities.bodies.ids[rows])
        bodies = Bodies(
            (centres - item.rect[:2]) / (lattice.cell_width, lattice.cell_height) + 0.5,
            entities.motion.spin[rows] * self._dt_s,
            lightness * item.unit_mass,
            _rows_or_zeros(item.loads.friction, last),
            np.zeros((len(rows), 3)),
            _rows_or_zeros(item.loads.pressure, last),
            np.ones(len(rows)),
            np.zeros(len(rows), np.bool_),
        )
        return is_large, centres, bodies

    def _push(
        self, item: _Immersion, afloat: Afloat, is_large: Array, centres: Array, pushed: Bodies
    ) -> None:
        rows, is_free = afloat.rows[is_large], pushed.lightness > 0  # a pivot bears the rest
        item.loads.ids = self._entities.bodies.ids[rows]
        item.loads.pressure, item.loads.friction = pushed.loads * is_free, pushed.friction * is_free
        item.loads.wetness, item.loads.is_stuck = pushed.wetness, pushed.is_stuck
        kicks, (arm_x, arm_y) = (
            pushed.kicks * item.unit_motion,
            (afloat.centres[is_large] - centres).T,
        )
        kicks[:, :2] += kicks[:, 2:] * np.column_stack([-arm_y, arm_x])
        if pushed.is_stuck.any():
            motion, stuck = self._entities.motion, rows[pushed.is_stuck]
            kicks[pushed.is_stuck] = -np.column_stack([motion.velocity[stuck], motion.spin[stuck]])
        self._kick(rows, kicks)

    def _drag_grains(self, item: _Immersion, afloat: Afloat, is_grain: Array) -> None:
        if is_grain.any():
            rows = afloat.rows[is_grain]
            slip, lightness = self._slip(item, rows), self._physics.inertia(rows)[1][:, 0]
            front = (afloat.displaced[:, 0] * afloat.yields / np.sqrt(afloat.areas))[is_grain]
            rate = _GRAIN_DRAG * front * np.linalg.norm(slip, axis=1) * lightness
            self._kick(rows, slip * (1 - 1 / (1 + rate * self._dt_s))[:, None])

    def _wetness(self, item: _Immersion, rows: Array) -> Array:
        """The level of the water at each body's position."""
        if item.level is None:
            return np.ones(len(rows))
        entities, fields = self._entities, self._fields
        x, y = entities.transforms.position[entities.hierarchy.body_rows[rows]].T
        x0, y0, x1, y1 = item.rect
        levels: Array = sample(fields.read(item.level), fields.specs[item.level], x, y)[0]
        return np.where((x0 <= x) & (x <= x1) & (y0 <= y) & (y <= y1), levels, 0)

    def _slip(self, item: _Immersion, rows: Array) -> Array:
        """As a motion, with no turn."""
        entities = self._entities
        positions = entities.transforms.position[entities.hierarchy.body_rows[rows]]
        water = sample_velocity(item.flow.lattice, item.flow.velocity, positions)
        return np.pad(water - entities.motion.velocity[rows], ((0, 0), (0, 1)))

    def _kick(self, rows: Array, kicks: Array) -> None:
        entities, moves = self._entities, kicks.any(axis=1)
        entities.motion.velocity[rows] += kicks[:, :2]
        entities.motion.spin[rows] += kicks[:, 2]
        entities.motion.version += 1
        entities.pushed.update(entities.bodies.ids[rows[moves]].tolist())


def _is_large(item: _Immersion, afloat: Afloat) -> Array:
    return afloat.areas >= _GRAIN_AREA_MAX * item.flow.lattice.cell_side**2


def _rows_or_zeros(loads: Array, rows: Array) -> Array:
    """A row of -1 gives zeros."""
    found: Array = np.append(loads, np.zeros((1, 3)), axis=0)[rows]
    return found
