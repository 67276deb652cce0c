"""Ray casts, and point and shape queries, on the physics space."""

from typing import NamedTuple

import numpy as np

from tailrace_engine.features.physics.colliders import figure_hulls, outline_hulls
from tailrace_engine.features.physics.collision.impacts import advance_to_gap
from tailrace_engine.features.physics.collision.manifolds import collide
from tailrace_engine.features.physics.collision.tree import box_of, grown, search
from tailrace_engine.features.physics.ice import FIRST_ICE_ID
from tailrace_engine.features.physics.records import PROBE, State, Tree, signature
from tailrace_engine.features.physics.space import Space
from tailrace_engine.features.physics.vectors import Pose, cross, length, pose_of, resting, shifting
from tailrace_runtime.arrays import Array
from tailrace_runtime.jit import kernel, routine
from tailrace_scene.core.outline import outlines
from tailrace_scene.core.view import Point
from tailrace_scene.features.shapes.model import Polygon, Rounded
from tailrace_scene.features.solids.figure import Figure

_ON = 1e-9  # units; a point this near a surface is on it


class RayHit(NamedTuple):
    """Where a ray met a collider."""

    share: float
    entity_id: int
    normal: Point


class Query:
    """Queries on the colliders of some layers, with or without sensors."""

    def __init__(self, space: Space, layer_mask: int, sensors: bool) -> None:
        space.sync()
        space.fit()
        self._space, self._layer_mask, self._sensors = space, layer_mask, sensors

    def ray(self, start: Point, end: Point) -> RayHit | None:
        """The first collider that a ray meets, leaving out those that contain its start."""
        state, origin, hits = self._space.state, complex(*start), []
        way = complex(*end) - origin
        for slot in self._wanted(_near_ray(state, origin, way)):
            share, normal = ray_to_shape(state, slot, origin, way)
            if share <= 1:
                hits.append(
                    RayHit(share, int(state.shapes[slot]["entity"]), (normal.real, normal.imag))
                )
        holding = {hit.entity_id for hit in hits if hit.share == 0}
        return min((hit for hit in hits if hit.entity_id not in holding), default=None)

    def point(self, point: Point) -> list[int]:
        return self._ids(self._wanted(_overlapping(self._space.state, PROBE, complex(*point))))

    def shape(self, model: Rounded | Polygon, matrix: Array) -> list[int]:
        if isinstance(model, Polygon):
            (pieces,) = Figure.of(model).parts.values()
            hulls = figure_hulls(pieces).moved(np.tile(matrix, (len(pieces), 1)))
        else:
            hulls = outline_hulls(outlines(matrix[None], np.array([model.rounded_box()], float)))
        probes, found = self._space.add(hulls), []
        for probe in probes.tolist():
            found += self._wanted(_overlapping(self._space.state, probe, 0j))
        self._space.remove(probes)
        return self._ids(found)

    def _wanted(self, count: int) -> list[int]:
        shapes, slots = self._space.state.shapes, self._space.state.found[:count]
        is_wanted = shapes["layer"][slots] & self._layer_mask != 0
        is_wanted &= shapes["entity"][slots] < FIRST_ICE_ID
        if not self._sensors:
            is_wanted &= ~shapes["is_sensor"][slots]
        wanted: list[int] = slots[is_wanted].tolist()
        return wanted

    def _ids(self, slots: list[int]) -> list[int]:
        return sorted(set(self._space.state.shapes["entity"][slots].tolist()))


def shapes_covering(space: Space, slots: Array, points: Array) -> Array:
    """Which of some shapes cover any of some points. The space must be fitted."""
    covers = np.zeros(len(slots), np.bool_)
    _mark_covering(space.state, slots, points, covers)
    return covers


@kernel(signature("void(State, i8[::1], c16[::1], b1[::1])"), allocates=False)
def _mark_covering(state: State, slots: Array, points: Array, covers: Array) -> None:
    for index, slot in enumerate(slots):
        shape, probe = state.shapes[slot], state.shapes[PROBE]
        pose = pose_of(state.bodies[shape.body])
        x0, y0, x1, y1 = box_of(state.corners, shape, pose)
        for point in points:
            if x0 <= point.real <= x1 and y0 <= point.imag <= y1:
                gap = collide(state.corners, probe, Pose(point, 1 + 0j), shape, pose).gap
                covers[index] |= gap < -_ON


@kernel(signature("i8(State, i8, c16)"), allocates=False)
def _overlapping(state: State, slot: int, offset: complex) -> int:
    """Puts the shapes that overlap the probe in `state.found`, and returns how many there are."""
    probe, pose, found, kept = state.shapes[slot], Pose(offset, 1 + 0j), state.found, 0
    box = grown(box_of(state.corners, probe, pose), _ON)
    for index in range(search(state.static, box, found, search(state.moving, box, found, 0))):
        other = state.shapes[found[index]]
        if collide(state.corners, probe, pose, other, pose_of(state.bodies[other.body])).gap <= _ON:
            found[kept] = found[index]
            kept += 1
    return kept


@kernel(signature("Tuple((f8, c16))(State, i8, c16, c16)"), allocates=False)
def ray_to_shape(state: State, slot: int, start: complex, way: complex) -> tuple[float, complex]:
    """The share of the way, which is 0 from inside and inf for a miss, and the shape's normal."""
    shape, ray = state.shapes[slot], shifting(Pose(start, 1 + 0j), way)
    still = resting(pose_of(state.bodies[shape.body]))
    on = _ON * max(1.0, 1e-4 * (length(start) + length(way)))
    share, manifold = advance_to_gap(
        state.corners, state.shapes[PROBE], ray, shape, still, 0.0, 1.0, 0.0, on
    )
    return share, 0j - manifold.normal


@kernel(signature("i8(State, c16, c16)"), allocates=False)
def _near_ray(state: State, start: complex, way: complex) -> int:
    count = _search_ray(state.moving, start, way, state.found, 0)
    return _search_ray(state.static, start, way, state.found, count)


@routine
def _search_ray(tree: Tree, start: complex, way: complex, found: Array, count: int) -> int:
    boxes, stack, leaves, middle = tree.boxes, tree.stack, len(tree.shapes), start + way / 2
    stack[0], depth = 1, 1
    while depth:
        depth -= 1
        node = stack[depth]
        half_x = (boxes[node, 2] - boxes[node, 0]) / 2 + _ON
        half_y = (boxes[node, 3] - boxes[node, 1]) / 2 + _ON
        offset = complex(boxes[node, 0] + boxes[node, 2], boxes[node, 1] + boxes[node, 3]) / 2
        offset -= middle
        if not (
            abs(offset.real) <= half_x + abs(way.real) / 2
            and abs(offset.imag) <= half_y + abs(way.imag) / 2
            and abs(cross(offset, way)) <= half_x * abs(way.imag) + half_y * abs(way.real)
        ):
            continue
        if node < leaves:
            stack[depth], stack[depth + 1] = 2 * node, 2 * node + 1
            depth += 2
        else:
            found[count] = tree.shapes[node - leaves]
            count += 1
    return count
