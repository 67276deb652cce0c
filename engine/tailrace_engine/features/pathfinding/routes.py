"""Reads ways from a finished search: whole paths pulled tight, and the next step of each."""

import math

from tailrace_engine.features.pathfinding.records import NONE, Roadmap, Search, signature
from tailrace_engine.features.pathfinding.sight import (
    cell_of,
    is_clear,
    is_clear_in,
    nearest_room,
    within_grid,
)
from tailrace_engine.features.physics.vectors import length, scaled
from tailrace_runtime.arrays import Array
from tailrace_runtime.jit import kernel, routine

_PULLS = 6  # each from the other end; an even number
_HALVINGS = 8
_DETOUR_MAX = 1.2  # of a way by nodes, over a straight line in the open
_NODES_AHEAD = 4  # that a traveller in a crowd looks, to cut corners


@kernel(signature("void(Roadmap, c16[::1], c16[::1], i8[::1])"), allocates=False)
def find_room(roadmap: Roadmap, points: Array, places: Array, cells: Array) -> None:
    """Fills in where the traveller fits at or near each point, and that cell. Or NaN and NONE."""
    for index in range(len(points)):
        places[index] = place = nearest_room(roadmap, points[index])
        cells[index] = NONE if math.isnan(place.real) else cell_of(roadmap.grid[0], place)


@kernel(signature("b1(Roadmap, c16, c16)"), allocates=False)
def is_straight(roadmap: Roadmap, start: complex, end: complex) -> bool:
    return is_clear(roadmap.grid[0], roadmap.grown, start, end)


@routine
def _pull(roadmap: Roadmap, points: Array, count: int, halvings: int) -> int:
    """Leads each leg as far along the path as it can see, in place, and then reverses the path."""
    grid, kept = roadmap.grid[0], 0
    for index in range(1, count - 1):
        corner, after = points[index], points[index + 1]
        if not is_clear(grid, roadmap.grown, points[kept], after):
            for _ in range(halvings):
                middle = scaled(corner + after, 0.5)
                if is_clear(grid, roadmap.grown, points[kept], middle):
                    corner = middle
                else:
                    after = middle
            kept += 1
            points[kept] = corner
    kept += 1
    points[kept] = points[count - 1]
    for index in range((kept + 1) // 2):
        points[index], points[kept - index] = points[kept - index], points[index]
    return kept + 1


@kernel(signature("i8(Roadmap, Search, c16, c16[::1])"), allocates=False)
def trace_path(roadmap: Roadmap, search: Search, end: complex, points: Array) -> int:
    """Fills in the path from a search's goal to its target. Returns how many points it has."""
    grid, progress = roadmap.grid[0], search.progress[0]
    points[0], points[1] = progress.goal, within_grid(grid, progress.goal)
    count, node = 2, progress.found
    while node >= 0:
        points[count], count, node = (
            roadmap.nodes[node].point,
            count + 1,
            search.visits[node].toward,
        )
    points[count], points[count + 1] = within_grid(grid, end), end
    count += 2
    for turn in range(_PULLS):
        count = _pull(roadmap, points, count, _HALVINGS if 0 < turn < _PULLS - 1 else 0)
    return count


@routine
def _way_in(roadmap: Roadmap, search: Search, place: complex, cell: int) -> tuple[int, float]:
    """The settled node in sight by which a target is nearest, and how near that is."""
    near, visits, nodes = within_grid(roadmap.grid[0], place), search.visits, roadmap.nodes
    stamp, tried, tried_whole = search.progress[0].stamp, NONE, -math.inf
    while True:  # from the best on, since the first is nearly always in sight
        found, least = NONE, math.inf
        for index in range(roadmap.cells[cell, 0], roadmap.cells[cell, 5]):
            if visits[index].stamp > stamp and visits[index].distance < least:
                whole = visits[index].distance + length(nodes[index].point - place)
                is_new = whole > tried_whole or (whole == tried_whole and index > tried)
                if is_new and whole < least:
                    found, least = index, whole
        if found == NONE or is_clear_in(roadmap.grown, cell, near, nodes[found].point):
            return found, least
        tried, tried_whole = found, least


@routine
def _look_ahead(
    roadmap: Roadmap, search: Search, targets: Array, place: complex, node: int
) -> complex:
    """The furthest of the next few points on the way that is in sight."""
    grid, aim = roadmap.grid[0], roadmap.nodes[node].point
    for _ in range(_NODES_AHEAD):
        node = search.visits[node].toward
        point = roadmap.nodes[node].point if node >= 0 else targets[-1 - node]
        if not is_clear(grid, roadmap.grown, place, point):
            break
        aim = point
        if node < 0:
            break
    return complex(aim)


@kernel(signature("void(Roadmap, Search, c16[::1], c16[::1], i8[::1], c16[::1])"), allocates=False)
def find_aims(
    roadmap: Roadmap, search: Search, targets: Array, places: Array, cells: Array, aims: Array
) -> None:
    """For each place within the search's reach that has NaN for an aim: where to head."""
    grid, reach = roadmap.grid[0], search.progress[0].reach
    for index in range(len(places)):
        place, cell = places[index], cells[index]
        if cell == NONE or not math.isnan(aims[index].real):
            continue
        node, least = _way_in(roadmap, search, place, cell)
        least += 1e-3 * grid.side  # or rounding could hide a target that is in sight
        if node != NONE and least <= reach:
            aims[index] = _look_ahead(roadmap, search, targets, place, node)
        # A target that is far nearer than the way to it cannot be in sight.
        nearest = (least - grid.side) / _DETOUR_MAX if least <= reach else 0.0
        least = min(least, reach)
        for target in targets:
            if nearest <= length(target - place) <= least and is_clear(
                grid, roadmap.grown, place, target
            ):
                aims[index], least = target, length(target - place)
