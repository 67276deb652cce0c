"""Brings what is solid into line with a changed tile: a map's colliders, and solid regions."""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely
from shapely import affinity

from tailrace_engine.core.editing.editor import Editor
from tailrace_engine.core.entities import Entities
from tailrace_engine.core.geometry.figures import Carving
from tailrace_engine.core.silhouettes import make_region
from tailrace_engine.features.tiles.cells import Cell, outline_of
from tailrace_runtime.arrays import Array
from tailrace_scene.core import limits
from tailrace_scene.core.matrices import apply, compose, inverse
from tailrace_scene.core.spec import Spec
from tailrace_scene.features.shapes.model import Polygon
from tailrace_scene.features.solids.figure import Figure, Geometry, moved
from tailrace_scene.features.tiles import grids
from tailrace_scene.features.tiles.cells import FRAME_BITS
from tailrace_scene.features.tiles.layer import TileLayer
from tailrace_scene.readers.tiled.colliders import snapped
from tailrace_scene.readers.tiled.figures import polygon_shapes

Keys = dict[str, object]

_COLLIDER = re.compile(r"collider(_\d+)*")  # as the reader of maps names them
_SLIVER_PX2 = 1e-3


class ColliderEdits(NamedTuple):
    """What must become of a layer's children."""

    reshaped: dict[int, Keys | None]
    """Each one's new shape, or None if nothing is left of it."""
    added: list[Keys]
    """The keys of new ones."""


class TileColliders:
    """The colliders of one layer of a Tiled map. They are its children, and span many cells."""

    def __init__(
        self, entities: Entities, editor: Editor, entity_id: int, layer: TileLayer
    ) -> None:
        self._editor = editor
        self._entities, self._id, self._layer = entities, entity_id, layer
        self._solids = entities.library.solids(layer.spec.solids) if layer.spec.solids else {}
        self._scale = entities.library.art.pixels_per_unit

    def edits(self, cell: Cell, old: int, new: int) -> ColliderEdits:
        """For a cell whose code changes. Call it while the layer is as it was."""
        before, after = list(self._figures(cell, old)), list(self._figures(cell, new))
        edits = ColliderEdits({}, [])
        if before == after:
            return edits
        hole = shapely.union_all([figure for _, figure in before])
        for child, figure in self._children_in(hole) if before else ():
            left = self._shapes(figure - hole)
            edits.reshaped[child] = left[0] if left else None
            edits.added.extend(self._keys_of(child) | {"shape": shape} for shape in left[1:])
        for keys, figure in (*after, *self._overhangs(cell, hole)):
            edits.added.extend({**keys, "shape": shape} for shape in self._shapes(figure))
        return edits

    def _figures(self, cell: Cell, code: int) -> Iterator[tuple[Keys, Geometry]]:
        """A tile's collision shapes, in pixels right and down from the layer's origin."""
        spec, tileset, frame = self._layer.spec, self._layer.tileset, (code & FRAME_BITS) - 1
        for solid in self._solids.get(code & FRAME_BITS, ()):
            keys: Keys = {str(key): value for key, value in solid.keys.items()}
            if solid.rings is None:
                yield keys, outline_of(spec, cell)
                continue
            (matrix,) = grids.placements(spec, np.array([code], np.uint32), tileset.sizes[[frame]])
            matrix[4:] += tileset.shifts[frame]
            figure = snapped(moved(shapely.Polygon(solid.rings[0], solid.rings[1:]), matrix))
            yield keys, affinity.translate(figure, *grids.feet(spec, *np.reshape(cell, (2, 1)))[0])

    def _overhangs(self, cell: Cell, hole: Geometry) -> Iterator[tuple[Keys, Geometry]]:
        """The parts of other tiles' shapes that reach into a hole, and so must be put back."""
        if hole.is_empty:
            return
        near = self._layer.cells.within(*self._layer.cells_about(self._rect_of(hole)))
        for column, row, code in zip(*(values.tolist() for values in near), strict=True):
            is_whole = all(it.rings is None for it in self._solids.get(code & FRAME_BITS, ()))
            if (column, row) == cell or (
                is_whole and hole.within(outline_of(self._layer.spec, cell))
            ):
                continue
            for keys, figure in self._figures((column, row), code):
                yield keys, figure & hole

    def _children_in(self, hole: Geometry) -> Iterator[tuple[int, Geometry]]:
        entities, (x0, y0, x1, y1) = self._entities, self._rect_of(hole).tolist()
        ids = entities.tree.ids[entities.tree.parent == self._id]
        ids = ids[(entities.polygons.rows(ids) >= 0) & (entities.colliders.rows(ids) >= 0)]
        specs, to_pixels = (
            entities.polygons.spec[entities.polygons.rows(ids)],
            (self._scale, -self._scale),
        )
        for child, (left, bottom, right, top) in zip(
            ids.tolist(), map(_bounds, specs), strict=True
        ):
            is_near = left < x1 and right > x0 and bottom < y1 and top > y0
            if is_near and _COLLIDER.fullmatch(str(entities.tree.name[entities.tree.row(child)])):
                own = entities.figures[child].geometry
                figure = snapped(shapely.transform(own, lambda at: at * to_pixels))
                if (figure & hole).area > _SLIVER_PX2:
                    yield child, figure

    def _keys_of(self, child: int) -> Keys:
        keys = self._editor.describe(child)
        return {key: keys[key] for key in ("collider", "layer") if key in keys}

    def _shapes(self, figure: Geometry) -> list[Keys]:
        parts = shapely.get_parts(shapely.get_parts(figure))
        kept = shapely.MultiPolygon(list(parts[shapely.area(parts) > _SLIVER_PX2]))
        return polygon_shapes(kept, self._scale)

    def _rect_of(self, figure: Geometry) -> Array:
        x0, y0, x1, y1 = figure.bounds
        rect: Array = np.array([x0, -y1, x1, -y0]) / self._scale
        return rect


@functools.lru_cache(limits.ENTITIES_MAX // 4)
def _bounds(spec: Spec[Polygon]) -> tuple[float, ...]:
    points = np.array(spec.value.points)
    return *points.min(axis=0).tolist(), *points.max(axis=0).tolist()


def remake_regions(entities: Entities, entity_id: int, cell: Geometry) -> None:
    """Makes again the solid regions that a layer is part of. `cell` is in the layer's space.

    What has been carved stays so, but in that cell.
    """
    hierarchy, row = entities.hierarchy, entities.tree.row(entity_id)
    for owner in entities.paths.ancestry(entity_id):
        if (old := entities.figures.regions.get(owner)) is None:
            continue
        solid, carved = make_region(entities, owner)
        if old.carved.tree.root:
            holes = old.carved
            if not hierarchy.flat[row]:
                above = hierarchy.matrices[entities.tree.row(owner)]
                to_owner = compose(inverse(above), hierarchy.matrices[row])
                holes = holes.painted(apply(to_owner, Figure(cell).segments), solid=False)
            if holes.tree.root:
                solid = solid.painted(holes.segments, solid=False)
                carved = carved.painted(holes.segments, solid=True)
        entities.figures.put_region(owner, Carving(solid, carved))
        entities.figures.remade.touch([owner])
        entities.reshaped.add(owner)
