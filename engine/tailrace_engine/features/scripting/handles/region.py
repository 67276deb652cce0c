"""The handle that scripts hold on a solid region."""

import math
from collections.abc import Mapping

import numpy as np

from tailrace.script import Entity, Hit, Vec
from tailrace_engine.core.geometry.figures import Carving
from tailrace_engine.features.scripting.checks import check_point, check_pose
from tailrace_engine.features.scripting.context import ScriptContext
from tailrace_runtime.arrays import Array
from tailrace_scene.core.matrices import apply, compose, inverse
from tailrace_scene.core.view import Point
from tailrace_scene.features.solids.figure import Figure


class RegionHandle:
    """Implements `tailrace.script.Region`."""

    __slots__ = ("_context", "_entities", "_entity")

    def __init__(self, context: ScriptContext, entity: Entity) -> None:
        self._context, self._entities, self._entity = context, context.entities, entity
        self._carving()

    @property
    def area(self) -> float:
        a, b, c, d, _, _ = self._matrix().tolist()
        return float(self._carving().solid.area * abs(a * d - b * c))

    def is_solid(self, point: Point) -> bool:
        if self._is_flat():
            return False
        return self._carving().solid.tree.is_solid(*self._in_pixels("point", point))

    def raycast(self, start: Point, end: Point) -> Hit | None:
        if self._is_flat():
            return None
        ends = self._in_pixels("start", start), self._in_pixels("end", end)
        if (found := self._carving().solid.tree.ray(*ends)) is None:
            return None
        share, (x, y) = found
        a, b, c, d, _, _ = inverse(self._from_pixels()).tolist()
        x, y = a * x + b * y, c * x + d * y
        length = math.hypot(x, y) or 1
        point = start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])
        return Hit(self._entity, Vec(*point), Vec(x, y) / length, share * math.dist(start, end))

    def nearest_empty(self, point: Point) -> Vec:
        if not self.is_solid(point):
            return Vec(*check_point("point", point))
        found = self._carving().solid.tree.nearest_empty(*self._in_pixels("point", point))
        x, y = apply(self._from_pixels(), np.array(found)).tolist()
        return Vec(x, y)

    def segments(self) -> Array:
        if self._is_flat():
            return np.empty((0, 4))
        a, b, c, d, _, _ = matrix = self._matrix()
        segments = apply(matrix, self._carving().solid.segments)
        return segments if a * d > b * c else np.roll(segments, 2, axis=1)

    def carve(
        self, shape: Mapping[str, object], position: Point, *, rotation_deg: float = 0
    ) -> bool:
        if self._is_flat():
            return False
        solid, carved = self._carving()
        to_own = compose(inverse(self._matrix()), check_pose(position, rotation_deg))
        segments = apply(to_own, Figure.of(self._context.keys.shape(shape)).segments)
        left = solid.painted(segments, solid=False)
        if left.tree.root == solid.tree.root:
            return False
        self._entities.figures.put_region(
            self._entity.id, Carving(left, carved.painted(segments, solid=True))
        )
        self._entities.reshaped.add(self._entity.id)
        return True

    def _carving(self) -> Carving:
        if (found := self._entities.figures.regions.get(self._entity.id)) is None:
            raise LookupError(f"{self._entity.path} has no shape of the kind pixels")
        return found

    def _is_flat(self) -> bool:
        self._carving()
        return bool(self._entities.hierarchy.flat[self._entities.tree.row(self._entity.id)])

    def _matrix(self) -> Array:
        self._carving()
        matrix: Array = self._entities.hierarchy.matrices[self._entities.tree.row(self._entity.id)]
        return matrix

    def _from_pixels(self) -> Array:
        return compose(self._matrix(), self._carving().solid.from_pixels)

    def _in_pixels(self, name: str, point: Point) -> Point:
        x, y = apply(inverse(self._from_pixels()), np.array(check_point(name, point))).tolist()
        return x, y
