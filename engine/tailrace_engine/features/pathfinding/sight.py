"""What can be seen from where, among convex polygons."""

import math

from tailrace_engine.features.pathfinding.records import GRAZING, Polygons, Roadmap
from tailrace_engine.features.physics.vectors import Record, dot
from tailrace_runtime.arrays import Array
from tailrace_runtime.jit import inline, routine

_DIRECTIONS = 16
_ESCAPE_RADII = 2.0  # from the very corner of a room it takes the square root of 2


@inline
def misses_box(polygon: Record, start: complex, end: complex) -> bool:
    return bool(
        max(start.real, end.real) <= polygon.x0
        or min(start.real, end.real) >= polygon.x1
        or max(start.imag, end.imag) <= polygon.y0
        or min(start.imag, end.imag) >= polygon.y1
    )


@routine
def span_inside(
    corners: Array, polygon: Record, start: complex, way: complex, depth: float
) -> tuple[float, float]:
    """The shares of a way between which it is over `depth` inside. If none, they are in reverse."""
    enters, leaves = 0.0, 1.0
    for index in range(polygon.first, polygon.end):
        corner = corners[index]
        height, rise = dot(start - corner.point, corner.normal) + depth, dot(way, corner.normal)
        if height >= 0:
            if height + rise >= 0:
                return 1.0, 0.0
            enters = max(enters, -height / rise)
        elif height + rise > 0:
            leaves = min(leaves, -height / rise)
        if enters >= leaves:
            return 1.0, 0.0
    return enters, leaves


@routine
def is_clear_in(among: Polygons, cell: int, start: complex, end: complex) -> bool:
    """Whether a line, which may be a point, keeps out of one cell's polygons."""
    for place in range(among.starts[cell], among.starts[cell + 1]):
        polygon = among.polygons[among.members[place]]
        if not misses_box(polygon, start, end):
            enters, leaves = span_inside(among.corners, polygon, start, end - start, GRAZING)
            if enters < leaves:
                return False
    return True


@inline
def _index(at: float, side: float, first: int, count: int) -> int:
    return int(min(max(math.floor(at / side) - first, 0), count - 1))


@routine
def cell_of(grid: Record, point: complex) -> int:
    row = _index(point.imag, grid.side, grid.row, grid.rows)
    return int(row * grid.columns + _index(point.real, grid.side, grid.column, grid.columns))


@routine
def is_clear(grid: Record, among: Polygons, start: complex, end: complex) -> bool:
    """As `is_clear_in`, through all the cells on the way."""
    left, right = (start, end) if start.real <= end.real else (end, start)
    first = _index(left.real, grid.side, grid.column, grid.columns)
    last = _index(right.real, grid.side, grid.column, grid.columns)
    y = left.imag
    for column in range(first, last + 1):
        before, y = y, right.imag
        if column < last:
            share = ((grid.column + column + 1) * grid.side - left.real) / (right - left).real
            y = left.imag + share * (right - left).imag
        low = _index(min(before, y), grid.side, grid.row, grid.rows)
        for row in range(low, _index(max(before, y), grid.side, grid.row, grid.rows) + 1):
            if not is_clear_in(among, row * grid.columns + column, start, end):
                return False
    return True


@routine
def within_grid(grid: Record, point: complex) -> complex:
    """The outermost cells are empty, so the way to here from a point beyond them is clear."""
    x = min(max(point.real, grid.column * grid.side), (grid.column + grid.columns) * grid.side)
    y = min(max(point.imag, grid.row * grid.side), (grid.row + grid.rows) * grid.side)
    return complex(x, y)


@routine
def _first_room(roadmap: Roadmap, start: complex, way: complex, most: float) -> float:
    """The least share of a way at which it is in no grown polygon, if that is under `most`."""
    grown, share, is_inside = roadmap.grown, 0.0, True
    while is_inside and share < most:
        point, is_inside = start + way * share, False
        cell = cell_of(roadmap.grid[0], point)
        for place in range(grown.starts[cell], grown.starts[cell + 1]):
            polygon = grown.polygons[grown.members[place]]
            if not misses_box(polygon, point, point):
                enters, leaves = span_inside(grown.corners, polygon, point, 0j, GRAZING)
                if enters < leaves:
                    _, leaves = span_inside(grown.corners, polygon, start, way, 0.0)
                    share, is_inside = leaves if leaves > share else 1.0, True
                    break
    return share


@routine
def nearest_room(roadmap: Roadmap, point: complex) -> complex:
    """The point itself, or the nearest where the traveller fits. NaN if it is shut in."""
    grid, found = roadmap.grid[0], complex(math.nan, math.nan)
    if is_clear_in(roadmap.grown, cell_of(grid, point), point, point):
        return point
    least = 1.0
    for index in range(_DIRECTIONS):
        angle = math.tau * index / _DIRECTIONS
        way = complex(math.cos(angle), math.sin(angle)) * (_ESCAPE_RADII * grid.radius)
        share = _first_room(roadmap, point, way, least)
        if share < least and is_clear(grid, roadmap.solid, point, point + way * share):
            least, found = share, point + way * share
    return found
