"""Where a world's entities are drawn, for picking them and for their handles."""

import numpy as np
import shapely

from tailrace_engine.core.extract.visibility import TreeVisibility
from tailrace_engine.core.extract.y_sort import YSort
from tailrace_engine.core.tables.components import ALL_LAYERS
from tailrace_engine.features.picking.hits import Hits
from tailrace_engine.features.picking.spatial_index import own_rects
from tailrace_engine.world import World
from tailrace_render.features.text.quads import set_text
from tailrace_runtime.arrays import Array
from tailrace_scene.core.matrices import apply, bounds_of, compose, inverse
from tailrace_scene.core.spec import Spec
from tailrace_scene.core.view import Affine, Point
from tailrace_scene.features.text.model import WorldText
from tailrace_scene.features.tiles import grids
from tailrace_scene.features.tiles.model import Tiles

_NOWHERE = np.inf, np.inf, -np.inf, -np.inf
_MEASURED_TILES_MAX = 200_000  # a larger layer has a loose rectangle


class Geometry:
    """`centre` is where the camera looks, which decides how far parallax moves things."""

    def __init__(self, world: World) -> None:
        self.entities = entities = world.entities
        self._visibility = TreeVisibility(entities)
        self._hits = Hits(entities, self._visibility, YSort(entities, self._visibility))
        self._texts = entities.table_of(WorldText)
        self._map_rects: dict[Spec[Tiles], Array] = {}
        self._text_rects: dict[Spec[WorldText], Array] = {}

    def to_world(self, entity_id: int) -> Affine:
        """With no parallax."""
        return Affine(*self.entities.hierarchy.matrices[self.entities.tree.row(entity_id)].tolist())

    def matrices(self, ids: Array, centre: Point) -> Array:
        rows = self.entities.tree.rows(ids)
        matrices: Array = self.entities.hierarchy.matrices[rows]
        if (groups := self._visibility.section()) is not None:
            matrices[:, 4:] += groups.shifts(centre)[self._visibility.groups[rows]]
        return matrices

    def are_visible(self, ids: Array) -> Array:
        self._visibility.update()
        visible: Array = self._visibility.visible[self.entities.tree.rows(ids)]
        return visible

    def rects(self, ids: Array) -> Array:
        """Round what each draws itself, in its own space. For nothing, x0 is above x1."""
        entities, rects = self.entities, own_rects(self.entities, ids)
        for index in np.flatnonzero((rows := entities.tiles.rows(ids)) >= 0).tolist():
            rects[index] = self._tiles_rect(entities.tiles.at(rows[index]))
        for index in np.flatnonzero((rows := self._texts.rows(ids)) >= 0).tolist():
            rects[index] = _union(np.array([rects[index], self._text_rect(rows[index])]))
        return rects

    def tree_rect(self, entity_id: int) -> Array:
        """Round all that its tree draws, in its own space."""
        tree, hierarchy = self.entities.tree, self.entities.hierarchy
        root = tree.rows(np.array([entity_id]))
        rows = hierarchy.subtree(root)
        rects = self.rects(tree.ids[rows])
        draws = (rects[:, 0] <= rects[:, 2]) & ~hierarchy.flat[root[0]]
        if not draws.any():
            return np.array(_NOWHERE)
        matrices = compose(inverse(hierarchy.matrices[root[0]]), hierarchy.matrices[rows[draws]])
        return _union(bounds_of(matrices, rects[draws]))

    def bounds(self, ids: Array, centre: Point) -> Array:
        """In the world. One that draws nothing is a point."""
        rects = self.rects(ids)
        rects[rects[:, 0] > rects[:, 2]] = 0
        return bounds_of(self.matrices(ids, centre), rects)

    def at(self, point: Point, reach: float, centre: Point) -> list[int]:
        """Topmost first: those drawn at a point, those near it, and then unpainted shapes there."""
        probe = shapely.Point(point)
        there = self._hits.within(probe, "pixels", ALL_LAYERS, centre) + self._texts_at(
            point, centre
        )
        order = self.entities.hierarchy.sort_orders[self.entities.tree.rows(np.array(there, int))]
        ties = self._hits.ties(np.array(there, int))
        there = [there[index] for index in np.lexsort((ties, order))[::-1]]
        near = (
            [] if there else self._hits.within(probe.buffer(reach, 2), "rect", ALL_LAYERS, centre)
        )
        return sorted(dict.fromkeys(there + near), key=self._is_unpainted)

    def _is_unpainted(self, entity_id: int) -> bool:
        values = self.entities.paints.values(entity_id)
        return not values or not (values[0][3] or values[1])

    def _texts_at(self, point: Point, centre: Point) -> list[int]:
        ids = self._texts.ids[self.are_visible(self._texts.ids)]
        found = []
        for entity_id, matrix in zip(ids.tolist(), self.matrices(ids, centre), strict=True):
            row = self._texts.row(entity_id)
            assert row is not None
            rect, own = self._text_rect(row), apply(inverse(matrix), np.array(point))
            found += [entity_id] * bool(((rect[:2] <= own) & (own <= rect[2:])).all())
        return found

    def _tiles_rect(self, spec: Spec[Tiles]) -> Array:
        library = self.entities.library
        if spec.value.rows is not None:
            rect: Array = _rect_of_rows(spec.value) / library.art.pixels_per_unit
            return rect
        if spec not in self._map_rects:
            layer = library.layer(spec)
            is_small = layer.count_about(layer.rect) <= _MEASURED_TILES_MAX
            tiles = layer.patches(layer.rect, 0).matrices if is_small else np.empty((0, 6))
            square = np.array([0, 0, 1, 1])
            self._map_rects[spec] = _union(bounds_of(tiles, square)) if len(tiles) else layer.rect
        return self._map_rects[spec]

    def _text_rect(self, row: int) -> Array:
        if (spec := self._texts.at(row)) not in self._text_rects:
            words, to_own = set_text(spec.value, self.entities.library)
            rect = bounds_of(to_own, np.array(words.bounds)) if words.runs else np.array(_NOWHERE)
            self._text_rects[spec] = rect
        return self._text_rects[spec]


def _union(rects: Array) -> Array:
    return np.concatenate([rects[:, :2].min(axis=0), rects[:, 2:].max(axis=0)])


def _rect_of_rows(tiles: Tiles) -> Array:
    """In pixels."""
    rows = tiles.rows or ()
    last_x, last_y = (max(count - 1, 0) for count in (max(map(len, rows), default=0), len(rows)))
    feet = grids.feet(tiles, np.array([0, last_x] * 2), np.array([0, 0, last_y, last_y]))
    (left, top), (right, bottom) = feet.min(axis=0), feet.max(axis=0)
    return np.array([left, -bottom, right + tiles.cell[0], tiles.cell[1] - top])
