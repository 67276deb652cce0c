"""The store of convex shapes: their slots, their corners and their places in the trees."""

import math

import numpy as np

from tailrace_engine.core.tables.table import Ids
from tailrace_engine.features.physics.colliders import Hulls
from tailrace_engine.features.physics.collision.tree import (
    NOWHERE,
    box_of,
    pack_leaves,
    packed_tree,
    put_box,
    refit,
)
from tailrace_engine.features.physics.records import GROUND, NONE, State, empty_state, signature
from tailrace_engine.features.physics.vectors import Record, cross, dot, length, pose_of, scaled
from tailrace_runtime.arrays import Array
from tailrace_runtime.jit import kernel, routine
from tailrace_scene.core.runs import spread


class ShapeStore:
    """Allocates shapes in the physics State, and replaces its arrays as they grow.

    A shape keeps its slot.
    """

    def __init__(self) -> None:
        self.state = empty_state()
        self.static_version = 0
        """It rises whenever a static shape comes or goes."""
        self._free: list[int] = []
        self._slots = self._corners = self._dead_corners = 0
        self._sorted_leaves = self._leaves = 0
        """The static tree has leaves in order, and then a short run that was added since."""
        self.grow(bodies=1)
        point = Hulls(
            np.zeros(1, complex), np.ones(1, np.int64), np.zeros(1), np.zeros(1, np.int64)
        )
        self.add(point)  # the probe, in the first slot

    def grow(self, **sizes: int) -> None:
        """See that some arrays have at least these sizes."""
        for name, size in sizes.items():
            if len(array := getattr(self.state, name)) < size:
                larger = np.zeros(max(size, 2 * len(array)), array.dtype)
                larger[: len(array)] = array
                self.replace(**{name: larger})

    def replace(self, **arrays: object) -> None:
        self.state = self.state._replace(**arrays)  # type: ignore[arg-type]

    def add(self, hulls: Hulls) -> Ids:
        """Adds shapes, and returns their slots.

        The caller fills in all but their geometry, and indexes them.
        """
        count = len(hulls.counts)
        reused = [self._free.pop() for _ in range(min(count, len(self._free)))]
        slots: Ids = np.r_[reused, self._slots + np.arange(count - len(reused))].astype(np.int64)
        self._slots += count - len(reused)
        if self._dead_corners > max(self._corners // 2, 1024):
            self._drop_dead_corners()
        self.grow(
            shapes=self._slots, found=2 * self._slots + 2, corners=self._corners + len(hulls.points)
        )
        shapes = self.state.shapes
        shapes[slots] = np.zeros(1, shapes.dtype)
        shapes["radius"][slots], shapes["piece"][slots] = hulls.radii, hulls.pieces
        self._corners = _put_corners(self.state, slots, hulls.points, hulls.counts, self._corners)
        return slots

    def remove(self, slots: Ids) -> None:
        shapes = self.state.shapes
        self._dead_corners += int((shapes["end"][slots] - shapes["first"][slots]).sum())
        self._free += slots.tolist()
        is_static = (shapes["body_entity"][slots] == 0) & (shapes["entity"][slots] > 0)
        self.static_version += bool(is_static.any())
        _release(self.state, slots)

    def index_static(self, slots: Ids) -> None:
        """Adds shapes to the static tree.

        It costs by how many are new, and only seldom by the total.
        """
        self.static_version += 1
        tree = self.state.static
        spare = 32 + 4 * math.isqrt(self._sorted_leaves)
        is_short = self._leaves + len(slots) <= min(self._sorted_leaves + spare, len(tree.shapes))
        first = self._sorted_leaves if is_short else 0
        kept = tree.shapes[first : self._leaves]
        slots = np.concatenate([kept[kept != NONE], slots])
        if is_short:
            tree.shapes[first : self._leaves] = NONE
            tree.boxes[len(tree.shapes) :][first : self._leaves] = NOWHERE
            pack_leaves(tree, first, slots, self.boxes(slots), self._leaves)
        else:
            spare = 32 + 4 * math.isqrt(len(slots))
            self.replace(static=(tree := packed_tree(slots, self.boxes(slots), spare)))
            self._sorted_leaves = len(slots)
        self._leaves = first + len(slots)
        self.state.shapes["leaf"][tree.shapes[first : self._leaves]] = range(first, self._leaves)

    def index_moving(self) -> None:
        """Rebuilds the moving tree.

        Between calls it is only refitted, and slowly grows less efficient.
        """
        movers = self.state.movers
        self.replace(moving=(tree := packed_tree(movers, self.boxes(movers))))
        self.state.shapes["leaf"][tree.shapes[: len(movers)]] = np.arange(len(movers))

    def boxes(self, slots: Ids) -> Array:
        boxes = np.empty((len(slots), 4))
        _measure(self.state, slots, boxes)
        return boxes

    def _drop_dead_corners(self) -> None:
        shapes = self.state.shapes
        counts = shapes["end"] - shapes["first"]
        self.replace(corners=self.state.corners[spread(shapes["first"], counts)[1]])
        shapes["end"] = np.cumsum(counts)
        shapes["first"] = shapes["end"] - counts
        self._corners, self._dead_corners = int(counts.sum()), 0


@kernel(signature("void(State, i8[::1], f8[:,::1])"), allocates=False)
def _measure(state: State, slots: Array, boxes: Array) -> None:
    for index, slot in enumerate(slots):
        shape = state.shapes[slot]
        box = box_of(state.corners, shape, pose_of(state.bodies[shape.body]))
        boxes[index, 0], boxes[index, 1], boxes[index, 2], boxes[index, 3] = box


@kernel(signature("void(State, i8[::1])"), allocates=False)
def _release(state: State, slots: Array) -> None:
    """Frees some shapes' slots, and drops their contacts."""
    settings, shapes, tree = state.settings[0], state.shapes, state.static
    for slot in slots:
        shape = shapes[slot]
        shape.first = shape.end = 0
        if shape.body == GROUND and tree.shapes[shape.leaf] == slot:
            settings.static_sensors -= shape.is_sensor
            tree.shapes[shape.leaf] = NONE
            put_box(tree, shape.leaf, NOWHERE)
            refit(tree, shape.leaf, shape.leaf + 1)
    kept = 0
    for index in range(settings.contacts):
        a, b = shapes[state.contacts[index].a], shapes[state.contacts[index].b]
        if a.end and b.end:
            state.contacts[kept] = state.contacts[index]
            kept += 1
        else:
            for body in state.bodies[a.body], state.bodies[b.body]:
                body.asleep, body.idle_s = False, 0.0
    settings.contacts = kept


@kernel(signature("i8(State, i8[::1], c16[::1], i8[::1], i8)"), allocates=False)
def _put_corners(state: State, slots: Array, points: Array, counts: Array, used: int) -> int:
    """Stores corners counter-clockwise, less those that repeat or lie on a side.

    Returns how many are in use.
    """
    corners, start = state.corners, 0
    for index, slot in enumerate(slots):
        ring, shape = points[start : start + counts[index]], state.shapes[slot]
        start += len(ring)
        turning = 0.0
        for place in range(1, len(ring) - 1):
            turning += cross(ring[place] - ring[0], ring[place + 1] - ring[0])
        shape.first = used
        for place in range(len(ring)):
            if _is_corner(ring, place if turning >= 0 else len(ring) - 1 - place):
                corners[used].point = ring[place if turning >= 0 else len(ring) - 1 - place]
                used += 1
        if used == shape.first:
            corners[used].point = ring[0]
            used += 1
        shape.end = used
        _put_normals(corners, shape)
    return used


@routine
def _is_corner(ring: Array, place: int) -> bool:
    point, after = ring[place], ring[(place + 1) % len(ring)]
    if point == after:
        return False
    while ring[place] == point:
        place = (place - 1) % len(ring)
    one, other = point - ring[place], after - point
    return dot(one, other) < 0 or abs(cross(one, other)) > 1e-12 * length(one) * length(other)


@routine
def _put_normals(corners: Array, shape: Record) -> None:
    width = math.inf
    for index in range(shape.first, shape.end):
        corner = corners[index]
        side = corners[index + 1 if index + 1 < shape.end else shape.first].point - corner.point
        corner.normal = scaled(complex(side.imag, -side.real), 1 / length(side)) if side else 1j
        low, high = math.inf, -math.inf
        for other in range(shape.first, shape.end):
            height = dot(corners[other].point, corner.normal)
            low, high = min(low, height), max(high, height)
        width = min(width, high - low)
    shape.half_width = width / 2 + shape.radius
