"""Which entities show at a point or in an area."""

import numpy as np
import shapely

from tailrace_engine.core.entities import Entities
from tailrace_engine.core.extract.visibility import TreeVisibility
from tailrace_engine.core.extract.y_sort import YSort
from tailrace_engine.core.silhouettes import By, Form, forms_of
from tailrace_engine.features.picking.spatial_index import SpatialIndex
from tailrace_runtime.arrays import Array
from tailrace_runtime.sections.art import GroupsSection, Role
from tailrace_scene.core.matrices import apply, bounds_of, compose, inverse
from tailrace_scene.core.outline import on_layers
from tailrace_scene.core.view import Point
from tailrace_scene.features.solids.figure import Figure, Geometry, moved
from tailrace_scene.features.solids.region import Region

_SLIVER_PX2 = 1e-6  # areas that only touch share less than this
_STRENGTH_LEAST = 0.5  # of a mask that hides things from a hit test


class Hits:
    """Hit tests against what entities show, with scissors, masks and parallax applied."""

    def __init__(self, entities: Entities, visibility: TreeVisibility, y_sort: YSort) -> None:
        self._entities, self._visibility, self._y_sort = entities, visibility, y_sort
        self._index = SpatialIndex(entities, visibility)

    def within(self, probe: Geometry, by: By, layer_mask: int, centre: Point) -> list[int]:
        """The entities in an area, topmost first, as a camera at `centre` shows them."""
        entities, section = self._entities, self._visibility.section()
        test = _Test(entities, self._visibility, section, centre)
        rows = self._index.near(np.array(probe.bounds), test.shifts)
        rows = rows[
            on_layers(entities.tree.layer[rows], layer_mask) & self._visibility.visible[rows]
        ]
        ties = self.ties(entities.tree.ids[rows])
        rows = rows[np.lexsort((ties, entities.hierarchy.sort_orders[rows]))[::-1]]
        return [
            int(entities.tree.ids[row]) for row in rows.tolist() if test.seen(row, by, probe, 0)
        ]

    def ties(self, ids: Array) -> Array:
        """For some entities, numbers that give their drawing order within a sort order."""
        order = self._y_sort.section()
        return ids if order is None else order.reordered(ids)

    def overlap(self, one: int, other: int) -> bool:
        """Whether two entities overlap, by their opaque pixels."""
        entities = self._entities
        rows = entities.tree.rows(np.array([one, other]))
        if entities.hierarchy.flat[rows].any() or (rect := self._index.bounds(other)) is None:
            return False
        own, theirs = entities.hierarchy.matrices[rows]
        parts = _covered(entities, one, "pixels", own, shapely.box(*rect))
        return any(_covered(entities, other, "pixels", theirs, part) for part in parts)


class _Test:
    """One hit test, with the parallax shifts of one camera."""

    def __init__(
        self,
        entities: Entities,
        visibility: TreeVisibility,
        section: GroupsSection | None,
        centre: Point,
    ) -> None:
        self._entities, self._visibility, self._section = entities, visibility, section
        self.shifts = np.zeros((1, 2)) if section is None else section.shifts(centre)

    def seen(self, row: int, by: By, probe: Geometry, within: int) -> list[Geometry]:
        """The parts of a probe where an entity shows, as far as groups inside `within` decide."""
        entities, group = self._entities, int(self._visibility.groups[row])
        matrix = self._shifted(row, group)
        while group != within and not probe.is_empty:
            if self._visibility.all[group].role == Role.MASK:
                return []
            probe, group = self._let_through(group, probe), self._visibility.all[group].parent
        if probe.is_empty:
            return []
        return _covered(entities, int(entities.tree.ids[row]), by, matrix, probe)

    def _let_through(self, index: int, probe: Geometry) -> Geometry:
        assert self._section is not None
        entities, visibility, group = self._entities, self._visibility, self._visibility.all[index]
        if group.visibility.scissor:
            corners = self._section.scissors[index].reshape(4, 2) + self.shifts[group.parent]
            window = shapely.MultiPoint(corners).envelope
            return probe & window if window.area else shapely.Polygon()
        strength, _, is_inverted = group.mask
        if strength < _STRENGTH_LEAST:
            return probe
        mask = next(
            n for n, it in enumerate(visibility.all) if (it.parent, it.role) == (index, Role.MASK)
        )
        rows = entities.tree.rows(np.array([visibility.all[mask].entity_id]))
        if visibility.all[mask].entity_id == group.entity_id:
            carved = entities.figures.regions[group.entity_id].carved
            form = Form(carved, self._shifted(rows[0], mask)[None])
            parts = [] if entities.hierarchy.flat[rows[0]] else _parts_in(entities, form, probe)
        else:
            rows = entities.hierarchy.subtree(rows)
            rows = rows[visibility.visible[rows]]
            parts = [part for r in rows.tolist() for part in self.seen(r, "pixels", probe, mask)]
        return probe - shapely.union_all(parts) if is_inverted else shapely.union_all(parts)

    def _shifted(self, row: int, group: int) -> Array:
        matrix: Array = self._entities.hierarchy.matrices[row] + (0, 0, 0, 0, *self.shifts[group])
        return matrix


def _covered(
    entities: Entities, entity_id: int, by: By, matrix: Array, probe: Geometry
) -> list[Geometry]:
    near = bounds_of(inverse(matrix), np.array(probe.bounds))
    return [
        part
        for figure, matrices in forms_of(entities, entity_id, by, near)
        for part in _parts_in(entities, Form(figure, compose(matrix, matrices)), probe)
    ]


def _parts_in(entities: Entities, form: Form, probe: Geometry) -> list[Geometry]:
    """The parts of a probe that overlap copies of a figure."""
    (figure, matrices), rect = form, np.array(probe.bounds)
    if isinstance(probe, shapely.Point):
        points = (apply(inverse(matrix), rect[:2]) for matrix in matrices)
        return [probe] if any(_holds(figure, *point) for point in points) else []
    bounds = bounds_of(matrices, figure.rect)
    near = (bounds[:, :2] < rect[2:]).all(axis=1) & (bounds[:, 2:] > rect[:2]).all(axis=1)
    parts = (probe & moved(figure.geometry, matrix) for matrix in matrices[near])
    sliver = _SLIVER_PX2 / entities.library.art.pixels_per_unit**2
    return [part for part in parts if part.area > sliver]


def _holds(figure: Figure, x: float, y: float) -> bool:
    if isinstance(figure, Region):
        return figure.tree.is_solid(*apply(inverse(figure.from_pixels), np.array([x, y])))
    return bool(shapely.intersects_xy(figure.geometry, x, y))
