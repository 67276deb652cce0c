"""Rigid bodies. The tables hold the state, and the pymunk space is derived from them."""

import math

import numpy as np
import pymunk
from pymunk import batch

from tailrace_runtime.arrays import Array, Arrays
from tailrace_scene import limits
from tailrace_scene.model.scene import Scene
from tailrace_scene.outline import outlines
from tailrace_sim.jit import kernel
from tailrace_sim.systems.colliders import collider_shape, inertias
from tailrace_sim.world.entities import Entities
from tailrace_sim.world.system import System, Tick, WorldError
from tailrace_sim.world.table import Ids

_SLOP = 0.002  # units; at pymunk's 0.1, a ball of that radius sinks halfway into the floor
_ITERATIONS = 10
# A new space has no cached impulses, so its first step must find them. A pyramid of 15 rows sags
# by 0.024 units with 10 iterations, and by 0.016 with 100. The budget is some 20 ms of solving.
_COLD_ITERATIONS_RANGE = 100, 1500
_COLD_BODY_ITERATIONS = 200_000
_READ = (
    batch.BodyFields.BODY_ID
    | batch.BodyFields.ANGLE
    | batch.BodyFields.POSITION
    | batch.BodyFields.VELOCITY
    | batch.BodyFields.ANGULAR_VELOCITY
)  # packed as angle, x, y, velocity x, velocity y, spin
_SPEED_AND_PLACE_MAX = 1e3 * limits.NUMBER_MAX


class Physics(System):
    name = "physics"

    def __init__(self, scene: Scene, entities: Entities) -> None:
        self._settings = scene.physics
        self._dt_s = 1 / scene.tick_hz
        self._entities = entities
        self._buffer = batch.Buffer()
        self.load({})

    def load(self, saved: Arrays) -> None:
        self.space = pymunk.Space()
        self.space.solver_mode = pymunk.SolverMode.BASELINE
        self.space.gravity = self._settings.gravity
        self.space.damping = math.exp(-self._settings.damping)
        self.space.collision_slop = _SLOP
        affordable = _COLD_BODY_ITERATIONS // max(len(self._entities.bodies), 1)
        self.space.iterations = int(np.clip(affordable, *_COLD_ITERATIONS_RANGE))
        self._bodies: dict[int, pymunk.Body] = {}
        self._shapes: dict[int, pymunk.Shape] = {}
        self._centres = np.zeros((len(self._entities.bodies), 2))  # of mass, in each body's space
        self._read_order: tuple[bytes, Ids] | None = None
        entities = self._entities
        for edits in entities.reshaped, entities.pushed, entities.teleported:
            edits.clear()
        self._build(np.arange(len(entities.bodies)), np.arange(len(entities.colliders)))

    def step(self, tick: Tick) -> None:
        self._hear_edits()
        if self._bodies:
            self.space.step(self._dt_s)
            self.space.iterations = _ITERATIONS
            self._read_bodies()

    def motion_at(self, bodies: Ids, points: Array) -> Array:
        """The (velocity x, velocity y, spin) of world points fixed to rows of Bodies."""
        entities = self._entities
        rows = entities.hierarchy.body_rows[bodies]
        angle, spin = entities.transforms.rotation[rows], entities.motion.spin[bodies]
        (own_x, own_y), cos, sin = self._centres[bodies].T, np.cos(angle), np.sin(angle)
        arm_x, arm_y = (points - entities.transforms.position[rows]).T
        arm_x, arm_y = arm_x - (cos * own_x - sin * own_y), arm_y - (sin * own_x + cos * own_y)
        velocity_x, velocity_y = entities.motion.velocity[bodies].T
        return np.stack([velocity_x - spin * arm_y, velocity_y + spin * arm_x, spin], axis=1)

    def _hear_edits(self) -> None:
        entities = self._entities
        if entities.reshaped:
            self._rebuild(entities.tree.rows(np.array(sorted(entities.reshaped))))
        for entity_id in sorted(entities.teleported):
            self._set_pose(entity_id)
        for entity_id in sorted(entities.pushed):
            self._set_motion(entity_id)
        for edits in entities.reshaped, entities.pushed, entities.teleported:
            edits.clear()

    def _rebuild(self, edited_rows: Ids) -> None:
        """Make again the colliders under some entities, and the whole of any body with one."""
        entities = self._entities
        hierarchy = entities.hierarchy
        collider_rows = entities.tree.rows(entities.colliders.ids)
        edited = hierarchy.moved_with(edited_rows)[collider_rows]
        carriers = hierarchy.carriers[collider_rows]
        bodies = np.unique(carriers[edited & (carriers >= 0)])
        colliders = np.flatnonzero(edited | np.isin(carriers, bodies))
        self.space.remove(
            *(self._shapes.pop(i) for i in entities.colliders.ids[colliders].tolist())
        )
        self._build(bodies, colliders)

    def _build(self, bodies: Ids, colliders: Ids) -> None:
        """Make or update rows of Bodies, and make rows of Colliders, all of theirs among them."""
        entities = self._entities
        table, hierarchy = entities.colliders, entities.hierarchy
        collider_ids = table.ids[colliders]
        rows = entities.tree.rows(collider_ids)
        carriers = hierarchy.carriers[rows]
        placed = self._outlines(rows)
        self._build_bodies(bodies, placed[carriers >= 0], carriers[carriers >= 0])

        owners = [*map(self._bodies.get, entities.bodies.ids.tolist()), self.space.static_body]
        for entity_id, carrier, outline, layer, mask, friction, elasticity in zip(
            collider_ids.tolist(),
            carriers.tolist(),
            placed.tolist(),
            entities.tree.layer[rows].tolist(),
            table.mask[colliders].tolist(),
            table.friction[colliders].tolist(),
            table.elasticity[colliders].tolist(),
            strict=True,
        ):
            owner = owners[carrier]
            assert owner is not None
            shape = self._shapes[entity_id] = collider_shape(owner, outline)
            shape.friction, shape.elasticity = friction, elasticity
            shape.filter = pymunk.ShapeFilter(categories=1 << layer, mask=mask)
            self.space.add(shape)

    def _build_bodies(self, bodies: Ids, placed: Array, carriers: Ids) -> None:
        entities = self._entities
        table = entities.bodies
        # A body with no collider takes its mass from its own shape.
        bare = np.setdiff1d(bodies, carriers)
        bare = bare[entities.shapes.rows(table.ids[bare]) >= 0]
        placed = np.concatenate([placed, self._outlines(entities.hierarchy.body_rows[bare])])
        owners = bodies.searchsorted(np.concatenate([carriers, bare]))
        masses = inertias(placed, owners, table.density[bodies], table.mass[bodies])
        for row, inertia in zip(bodies.tolist(), masses, strict=True):
            entity_id = int(table.ids[row])
            if entity_id not in self._bodies:
                kind = pymunk.Body.KINEMATIC if table.kinematic[row] else pymunk.Body.DYNAMIC
                self._bodies[entity_id] = pymunk.Body(body_type=kind)
                self.space.add(self._bodies[entity_id])
            if not table.kinematic[row]:
                if not (0 < inertia.mass < math.inf and 0 < inertia.moment < math.inf):
                    raise WorldError(
                        f"{entities.paths.path(entity_id)} cannot weigh {inertia.mass}"
                    )
                body = self._bodies[entity_id]
                body.mass, body.moment = inertia.mass, inertia.moment
                body.center_of_gravity = self._centres[row] = inertia.centre
            self._set_pose(entity_id)
            self._set_motion(entity_id)

    def _outlines(self, rows: Ids) -> Array:
        """Of rows of the tree, each in its body's space, or in the world's if it has none."""
        entities = self._entities
        boxes = entities.shapes.box[entities.shapes.rows(entities.tree.ids[rows])]
        return outlines(entities.hierarchy.matrices_in_bodies(rows), boxes)

    def _set_pose(self, entity_id: int) -> None:
        transforms, body = self._entities.transforms, self._bodies[entity_id]
        row = transforms.row(entity_id)
        # pymunk turns a body about its centre of mass, which moves its origin.
        body.angle = float(transforms.rotation[row])
        body.position = transforms.position[row].tolist()

    def _set_motion(self, entity_id: int) -> None:
        motion, body = self._entities.motion, self._bodies[entity_id]
        row = motion.row(entity_id)
        body.velocity = motion.velocity[row].tolist()
        body.angular_velocity = float(motion.spin[row])

    def _read_bodies(self) -> None:
        entities = self._entities
        self._buffer.clear()
        batch.get_space_bodies(self.space, _READ, self._buffer)
        order = self._buffer.int_buf()[:]
        if self._read_order is None or self._read_order[0] != order:
            rows = {self._bodies[i].id: row for row, i in enumerate(entities.bodies.ids.tolist())}
            handles = np.frombuffer(order, np.uintp).tolist()
            self._read_order = order, np.array([rows.get(handle, -1) for handle in handles])
        transforms, motion = entities.transforms, entities.motion
        lost = _scatter(
            np.frombuffer(self._buffer.float_buf()).reshape(-1, 6),
            self._read_order[1], entities.hierarchy.body_rows,
            transforms.position, transforms.rotation, motion.velocity, motion.spin,
        )  # fmt: skip
        transforms.version += 1
        motion.version += 1
        if lost >= 0:
            path = entities.paths.path(int(entities.bodies.ids[lost]))
            raise WorldError(f"the body {path} has flown out of the range of numbers")


@kernel("i8(f8[:,::1], i8[::1], i8[::1], f8[:,::1], f8[::1], f8[:,::1], f8[::1])")
def _scatter(
    records: Array,
    bodies: Array,
    tree_rows: Array,
    positions: Array,
    rotations: Array,
    velocities: Array,
    spins: Array,
) -> int:
    """Copy pymunk's records into the tables. Returns a body that is out of range, or -1."""
    for index in range(len(records)):
        body, record = bodies[index], records[index]
        if body < 0:
            continue
        for value in record:
            if not abs(value) <= _SPEED_AND_PLACE_MAX:
                return int(body)
        row = tree_rows[body]
        rotations[row], positions[row, 0], positions[row, 1] = record[0], record[1], record[2]
        velocities[body, 0], velocities[body, 1], spins[body] = record[3], record[4], record[5]
    return -1
