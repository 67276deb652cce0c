"""Tiles' collision shapes, united into as few colliders as their settings allow."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import affinity
from shapely.geometry.base import BaseGeometry

from tailrace_scene.core import limits
from tailrace_scene.core.outline import Ints
from tailrace_scene.features.tiles.cells import Cells
from tailrace_scene.features.tiles.grids import cell_outline, feet, placements
from tailrace_scene.features.tiles.solids import TileSolid
from tailrace_scene.readers.tiled.build import Build
from tailrace_scene.readers.tiled.figures import figure_of, polygon_shapes, sound
from tailrace_scene.readers.tiled.palette import PaletteTile
from tailrace_scene.readers.tiled.projection import along_grid
from tailrace_scene.readers.tiled.records import Properties
from tailrace_scene.readers.tiled.syntax import Keys

_STEPS_PER_PX = 1024  # on this lattice, moving a figure by whole cells rounds nothing


def tile_figures(
    build: Build, palette_tile: PaletteTile, properties: Properties
) -> Iterator[tuple[Keys, BaseGeometry]]:
    """Each collision shape's keys and figure, in pixels from the centre of the tile's picture."""
    group, grid = palette_tile.tile.objectgroup, palette_tile.tileset.grid
    width, height = palette_tile.size
    for item in group.objects if group else ():
        figure, x, y = figure_of(item), item.x, item.y
        keys = build.solidity(properties | item.properties, by_default=True)
        if not keys or figure.is_empty:
            continue
        if grid.orientation == "isometric" and grid.height:
            figure = shapely.transform(figure, lambda at: along_grid(at, grid.width, grid.height))
            x, y = along_grid(np.array([[x, y]]), grid.width, grid.height)[0]
            x, y = x + grid.width / 2, y + height - grid.height
        figure = affinity.rotate(figure, item.rotation, origin=(0, 0))
        yield keys, affinity.translate(figure, x - width / 2, y - height / 2)


def collider_entities(build: Build, solids: Sequence[tuple[Keys, BaseGeometry]]) -> list[Keys]:
    return [
        {"name": "collider", "color": "transparent", "shape": shape, **keys}
        for keys, figure in solids
        for shape in polygon_shapes(figure, build.pixels_per_unit)
    ]


def layer_colliders(
    build: Build, cells: Cells, used: Mapping[int, PaletteTile], properties: Properties
) -> list[Keys]:
    """The collider entities of a tile layer.

    `used` has the tile of each code that the cells hold.
    """
    # By their settings and then by their figure, since many tiles share both.
    codes: dict[str, dict[BaseGeometry, list[int]]] = defaultdict(lambda: defaultdict(list))
    for code, palette_tile in used.items():
        for keys, figure in _cell_figures(
            build, code, palette_tile, properties | palette_tile.properties
        ):
            codes[json.dumps(keys, sort_keys=True)][snapped(figure)].append(code)
    if not codes:
        return []
    columns, rows, held = cells.within(*cells.extent)
    solids = []
    for settings, by_figure in codes.items():
        copies = []
        for figure, own in by_figure.items():
            chosen = np.isin(held, np.array(own, np.uint32))
            copies.append(_copies(build, figure, columns[chosen], rows[chosen]))
            _check_count(sum(map(len, copies)))
        united = shapely.disjoint_subset_union_all(np.concatenate(copies))
        solids.append((json.loads(settings), united))
    return collider_entities(build, solids)


def tile_solids(build: Build, properties: Properties) -> list[TileSolid]:
    """The collision shapes that each of the map's tiles would have on a layer, used or not."""
    tiles: dict[str, list[int]] = defaultdict(list)
    for palette_tile in (tile for _, own in build.tilesets for tile in own.values()):
        group, own = palette_tile.tile.objectgroup, properties | palette_tile.properties
        if group is None or not group.objects:
            if own and (keys := build.solidity(own)):
                tiles[json.dumps([None, keys])].append(palette_tile.number)
            continue
        drawn, _ = palette_tile.in_cell(build.level.projection.tiles.cell)
        scale = np.divide(drawn, palette_tile.size)
        for keys, figure in tile_figures(build, palette_tile, own):
            for part in shapely.get_parts(figure):
                rings = [
                    (shapely.get_coordinates(it) * scale).tolist() for it in shapely.get_rings(part)
                ]
                tiles[json.dumps([rings, keys])].append(palette_tile.number)
    shapes = ((json.loads(shape), numbers) for shape, numbers in tiles.items())
    return [
        TileSolid(tiles=tuple(numbers), rings=rings, keys=keys)
        for (rings, keys), numbers in shapes
        if rings != []
    ]


def _cell_figures(
    build: Build, code: int, palette_tile: PaletteTile, properties: Properties
) -> Iterator[tuple[Keys, BaseGeometry]]:
    """A tile's figures, from its cell's bottom left. A solid tile with no shapes fills its cell."""
    projection, group = build.level.projection, palette_tile.tile.objectgroup
    if group is None or not group.objects:
        if keys := build.solidity(properties):
            yield keys, shapely.Polygon(cell_outline(projection.tiles))
        return
    drawn, (x, y) = palette_tile.in_cell(projection.tiles.cell)
    placed = placements(projection.tiles, np.array([code], np.uint32), np.array([drawn], float))
    a, b, c, d, e, f = placed[0].tolist()
    across, down = drawn[0] / palette_tile.size[0], drawn[1] / palette_tile.size[1]
    matrix = a * across, c * down, b * across, d * down, e + x, f + y
    for keys, figure in tile_figures(build, palette_tile, properties):
        yield keys, affinity.affine_transform(figure, matrix)


def snapped(figure: BaseGeometry) -> BaseGeometry:
    moved = shapely.transform(figure, lambda at: np.round(at * _STEPS_PER_PX) / _STEPS_PER_PX + 0.0)
    return sound(moved).normalize()


def _copies(build: Build, figure: BaseGeometry, columns: Ints, rows: Ints) -> NDArray[np.object_]:
    """A figure in each of some cells. Boxes that touch are joined first, as uniting is slow."""
    tiles = build.level.projection.tiles
    x0, y0, x1, y1 = figure.bounds
    if tiles.grid == "orthogonal" and figure.area == (x1 - x0) * (y1 - y0):
        last_columns, last_rows = columns, rows
        if x1 - x0 >= tiles.cell[0]:
            first, last = _runs(columns, rows)
            columns, last_columns = columns[first], columns[last]
            rows = last_rows = rows[first]
        if y1 - y0 >= tiles.cell[1]:
            first, last = _runs(rows, columns, last_columns)
            columns, last_columns = columns[first], last_columns[first]
            rows, last_rows = rows[first], rows[last]
        _check_count(len(columns))
        starts, ends = feet(tiles, columns, rows), feet(tiles, last_columns, last_rows)
        boxes = shapely.box(starts[:, 0] + x0, starts[:, 1] + y0, ends[:, 0] + x1, ends[:, 1] + y1)
        return np.asarray(boxes)
    _check_count(len(columns))
    shifts = np.repeat(feet(tiles, columns, rows), shapely.get_num_coordinates(figure), axis=0)
    return np.asarray(shapely.transform(np.full(len(columns), figure), lambda at: at + shifts))


def _runs(along: Ints, *alike: Ints) -> tuple[Ints, Ints]:
    """The indexes of the first and last of each run that counts up by one, with the rest alike."""
    order = np.lexsort((along, *alike))
    breaks = np.diff(along[order]) != 1
    for values in alike:
        breaks |= np.diff(values[order]) != 0
    return order[np.append(True, breaks)], order[np.append(breaks, True)]


def _check_count(pieces: int) -> None:
    if pieces > limits.ENTITIES_MAX:
        raise ValueError(f"has more than the limit of {limits.ENTITIES_MAX:,} collision shapes")
