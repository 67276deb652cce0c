"""Distance fields. They follow from the shapes, so they are drawn when read, and never saved."""

from collections.abc import Iterator

import numpy as np

from tailrace_runtime.arrays import Array
from tailrace_runtime.sections import DistanceSection, Section
from tailrace_scene.model.fields import Distance, FieldSpec
from tailrace_scene.model.scene import Scene
from tailrace_scene.outline import on_layers, outlines
from tailrace_sim.systems.shapes import ShapeGroup, ShapeGroups
from tailrace_sim.world.distance import draw_distances
from tailrace_sim.world.system import System


class DrawnField:
    """One field. Still shapes are kept in a picture of their own, under the moving ones."""

    def __init__(self, spec: FieldSpec, distance: Distance, layer_mask: int) -> None:
        columns, rows = spec.cells
        self.rect = np.array(spec.rect, np.float64)
        self.layer_mask = layer_mask
        self.values = np.full((rows, columns), distance.far, np.float32)
        self._far = distance.far
        self._reach = min(distance.reach or self._far, self._far)
        self._still_values = self.values.copy()
        self._still_versions = (0, 0)
        self._moving_outlines: Array | None = None
        numbers = spec.cells, layer_mask, float(self._far), float(self._reach)
        self.section = DistanceSection(self.rect, *map(np.array, numbers))

    def redraw(self, still: ShapeGroup, moving: ShapeGroup) -> None:
        if self._still_versions != (still.shapes.version, still.poses.version):
            self._still_versions = still.shapes.version, still.poses.version
            self._still_values.fill(self._far)
            draw_distances(self._still_values, self.rect, self._outlines(still), self._reach)
            self._moving_outlines = None
        placed = self._outlines(moving)
        if self._moving_outlines is None or not np.array_equal(placed, self._moving_outlines):
            self._moving_outlines = placed
            np.copyto(self.values, self._still_values)
            draw_distances(self.values, self.rect, placed, self._reach)

    def _outlines(self, group: ShapeGroup) -> Array:
        counts = on_layers(group.shapes.layers, self.layer_mask)
        return outlines(group.poses.matrices[counts], group.shapes.boxes[counts])


class DistanceFields(System):
    name = "distance fields"

    def __init__(self, scene: Scene, shapes: ShapeGroups) -> None:
        self._shapes = shapes
        self._drawn = {
            name: DrawnField(spec, spec.distance, scene.layer_mask(spec.distance.layers))
            for name, spec in scene.fields.items()
            if spec.distance is not None
        }

    def values(self, name: str) -> Array:
        """(rows, columns), with row 0 at the bottom. It is redrawn now, if anything has moved."""
        self._drawn[name].redraw(*self._shapes.current())
        return self._drawn[name].values

    def extract(self) -> Iterator[tuple[str, Section]]:
        return ((name, field.section) for name, field in self._drawn.items())
