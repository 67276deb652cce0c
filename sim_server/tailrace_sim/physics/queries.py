"""Asking the space what is where."""

from collections.abc import Iterable

import pymunk

from tailrace_scene.view import Point
from tailrace_sim.physics.colliders import collider_shape
from tailrace_sim.physics.space import QUERY, Space


class Query:
    """Results do not depend on the order of pymunk's index, which a rebuild changes."""

    def __init__(self, space: Space, layer_mask: int, sensors: bool) -> None:
        space.sync()
        self._space, self._sensors = space, sensors
        self._filter = pymunk.ShapeFilter(0, QUERY, layer_mask)

    def ray(self, start: Point, end: Point) -> tuple[int, pymunk.SegmentQueryInfo] | None:
        hits = self._space.pymunk.segment_query(start, end, 0, self._filter)
        wanted = [hit for hit in hits if hit.alpha > 0 and (self._sensors or not hit.shape.sensor)]
        found = [(self._space.entity_of[hit.shape], hit) for hit in wanted]
        return min(found, key=lambda item: (item[1].alpha, item[0]), default=None)

    def point(self, point: Point) -> list[int]:
        return self._ids(
            hit.shape for hit in self._space.pymunk.point_query(point, 0, self._filter)
        )

    def outline(self, outline: list[float]) -> list[int]:
        body = pymunk.Body(body_type=pymunk.Body.KINEMATIC)
        shape = collider_shape(body, outline)
        shape.filter = self._filter
        return self._ids(hit.shape for hit in self._space.pymunk.shape_query(shape))

    def _ids(self, shapes: Iterable[pymunk.Shape]) -> list[int]:
        return sorted(
            self._space.entity_of[shape] for shape in shapes if self._sensors or not shape.sensor
        )
