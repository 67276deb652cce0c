"""A tile layer's single cells: what they hold, and where they are."""

import math

import numpy as np
import shapely

from tailrace_scene.core.view import Point
from tailrace_scene.features.tiles import grids
from tailrace_scene.features.tiles.cells import CHUNKS_MAX, SIDE, chunk_text
from tailrace_scene.features.tiles.layer import TileLayer
from tailrace_scene.features.tiles.model import Tiles

Cell = tuple[int, int]


def code_at(layer: TileLayer, cell: Cell) -> int:
    (x, across), (y, down) = divmod(cell[0], SIDE), divmod(cell[1], SIDE)
    return int(layer.cells.chunk(x, y)[down, across])


def with_code(layer: TileLayer, cell: Cell, code: int) -> Tiles:
    """The layer's keys with one cell changed. Raises ValueError past the limit on cells."""
    spec, (x, across), (y, down) = layer.spec, divmod(cell[0], SIDE), divmod(cell[1], SIDE)
    changed = {(column, row): text for column, row, text in spec.changed}
    if spec.rows:  # they are packed once, or each change would have to read them all
        for place in layer.tileset.cells_of(spec.rows).indices:
            changed[place] = chunk_text(layer.cells.chunk(*place))
    chunk = layer.cells.chunk(x, y).copy()
    chunk[down, across] = code
    changed[x, y] = chunk_text(chunk)
    if len(changed) > CHUNKS_MAX:
        raise ValueError(
            f"a layer has tiles in at most {CHUNKS_MAX:,} squares of {SIDE} cells a side"
        )
    chunks = tuple((*place, changed[place]) for place in sorted(changed))
    return spec.model_copy(update={"changed": chunks, "rows": None if spec.cells else ()})


def outline_of(spec: Tiles, cell: Cell) -> shapely.Polygon:
    """In pixels, right and down from the layer's origin."""
    return shapely.Polygon(grids.feet(spec, *np.reshape(cell, (2, 1))) + grids.cell_outline(spec))


def cell_at(spec: Tiles, point: Point) -> Cell:
    """The point is in pixels, as for `outline_of`."""
    (x, y), (width, height) = point, spec.cell
    if spec.grid == "orthogonal":
        return math.floor(x / width), math.floor(y / height)
    x0, y0, x1, y1 = grids.cells_about(spec, x - width, y, x, y + height)
    columns, rows = np.mgrid[x0:x1, y0:y1].reshape(2, -1)
    outlines = shapely.polygons(grids.feet(spec, columns, rows)[:, None] + grids.cell_outline(spec))
    nearest = np.argmin(shapely.distance(outlines, shapely.Point(x, y)))
    return int(columns[nearest]), int(rows[nearest])
