"""Distance fields. They follow from the shapes, so they are redrawn and never saved."""

from collections.abc import Iterator, Sequence

import numpy as np

from tailrace_runtime.arrays import Array, Arrays
from tailrace_runtime.sections import DistanceSection, Section
from tailrace_scene.model.fields import Distance, ScalarField
from tailrace_scene.model.scene import Scene
from tailrace_scene.outline import outlines
from tailrace_sim.systems.painted_fields import style_sections
from tailrace_sim.systems.shapes import ShapeGroup, ShapeGroups
from tailrace_sim.world.distance import draw_distances
from tailrace_sim.world.system import System, Tick


class DrawnField:
    """One field. Still shapes are kept in a picture of their own, under the moving ones."""

    def __init__(self, spec: ScalarField, distance: Distance, layer_mask: int) -> None:
        columns, rows = spec.cells
        self.rect = np.array(spec.rect, np.float64)
        self.layer_mask = layer_mask
        self.values = np.full((rows, columns), distance.far, np.float32)
        self._far = distance.far
        self._reach = min(distance.reach or self._far, self._far)
        self._still_values = self.values.copy()
        self._still_versions = (0, 0)
        self._moving_outlines: Array | None = None
        self.sections = list(self._sections(spec))

    def on_layers(self, group: ShapeGroup) -> Array:
        """Which of a group's shapes count."""
        counts: Array = (self.layer_mask >> group.shapes.layers.astype(np.int64)) & 1 == 1
        return counts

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
        counts = self.on_layers(group)
        return outlines(group.poses.matrices[counts], group.shapes.boxes[counts])

    def _sections(self, spec: ScalarField) -> Iterator[Section]:
        numbers = spec.cells, self.layer_mask, float(self._far), float(self._reach)
        yield DistanceSection(self.rect, *map(np.array, numbers))
        yield from style_sections(spec)


class DistanceFields(System):
    name = "distance fields"

    def __init__(self, scene: Scene, shapes: ShapeGroups) -> None:
        self._shapes = shapes
        self.drawn = {
            name: DrawnField(spec, spec.distance, scene.layer_mask(spec.distance.layers))
            for name, spec in scene.fields.items()
            if spec.distance is not None
        }

    def start(self) -> None:
        for field in self.drawn.values():
            field.redraw(*self._shapes.current())

    def step(self, tick: Tick) -> None:
        self.start()

    def load(self, saved: Arrays) -> None:
        self.start()

    def extract(self) -> Iterator[tuple[str, Section]]:
        return ((name, section) for name, field in self.drawn.items() for section in field.sections)

    def fields(self) -> Sequence[str]:
        return list(self.drawn)

    def read_field(self, name: str) -> Array:
        self.drawn[name].redraw(*self._shapes.current())  # a script may have just moved a shape
        return self.drawn[name].values
