"""Dijkstra's search over a roadmap, outward from targets. With a goal it is A*.

No choice depends on a node's number, which differs with the order in which cells were made.
"""

import math

from tailrace_engine.features.pathfinding.records import (
    BOTTOM,
    LEFT,
    NONE,
    RIGHT,
    TOP,
    Roadmap,
    Search,
    signature,
)
from tailrace_engine.features.pathfinding.sight import cell_of, is_clear_in, within_grid
from tailrace_engine.features.physics.vectors import Record, length
from tailrace_runtime.jit import inline, kernel, routine

# What `spread_out` returns, if not a cell that must be made before it is called again.
FINISHED, NEEDS_HEAP = -1, -2

_LANDMARK_CELLS = 2  # between landmarks, along each axis


@inline
def _push(search: Search, key: float, node: int) -> None:
    heap, place = search.heap, search.progress[0].waiting
    search.progress[0].waiting += 1
    while place and heap[(place - 1) >> 1].key > key:
        above = (place - 1) >> 1
        heap[place].key, heap[place].node, place = heap[above].key, heap[above].node, above
    heap[place].key, heap[place].node = key, node


@inline
def _drop_first(search: Search) -> None:
    search.progress[0].waiting -= 1
    heap, count, place = search.heap, search.progress[0].waiting, 0
    key, node = heap[count].key, heap[count].node
    while 2 * place + 1 < count:
        below = 2 * place + 1
        below += heap[below + 1].key < heap[below].key
        if heap[below].key >= key:
            break
        heap[place].key, heap[place].node, place = heap[below].key, heap[below].node, below
    heap[place].key, heap[place].node = key, node


@inline
def _offer(roadmap: Roadmap, search: Search, node: int, distance: float, toward: int) -> None:
    progress, visit = search.progress[0], search.visits[node]
    if visit.stamp < progress.stamp or (
        visit.stamp == progress.stamp and distance < visit.distance
    ):
        visit.distance, visit.toward, visit.stamp = distance, toward, progress.stamp
        if progress.goal_cell != NONE:
            distance += length(progress.goal - roadmap.nodes[node].point)
        _push(search, distance, node)


@routine
def _cell_beyond(grid: Record, cell: int, side: int) -> int:
    if side == NONE:
        return NONE
    column = cell % grid.columns + (side == RIGHT) - (side == LEFT)
    row = cell // grid.columns + (side == TOP) - (side == BOTTOM)
    is_there = 0 <= column < grid.columns and 0 <= row < grid.rows
    return int(row * grid.columns + column) if is_there else NONE


@routine
def _is_landmark(roadmap: Roadmap, index: int) -> bool:
    grid, cell = roadmap.grid[0], roadmap.nodes[index].cell
    return bool(
        index == roadmap.cells[cell, LEFT]
        and (grid.column + cell % grid.columns) % _LANDMARK_CELLS == 0
        and (grid.row + cell // grid.columns) % _LANDMARK_CELLS == 0
    )


@kernel(signature("void(Roadmap, Search, c16, i8)"), allocates=False)
def add_target(roadmap: Roadmap, search: Search, point: complex, number: int) -> None:
    """Its cell must have been made, and the heap must have room for all of that cell's nodes."""
    near = within_grid(roadmap.grid[0], point)
    cell = cell_of(roadmap.grid[0], near)
    for index in range(roadmap.cells[cell, 0], roadmap.cells[cell, 5]):
        place = roadmap.nodes[index].point
        if is_clear_in(roadmap.grown, cell, near, place):
            _offer(roadmap, search, index, length(place - point), -1 - number)


@kernel(signature("i8(Roadmap, Search, b1)"), allocates=False)
def spread_out(roadmap: Roadmap, search: Search, seeks_landmark: bool) -> int:
    """Settles nodes as far as the search's reach, which shrinks once it finds what it is for.

    That is the node from which its goal is nearest, or else a landmark: one of a sparse few nodes.
    """
    grid, progress, nodes = roadmap.grid[0], search.progress[0], roadmap.nodes
    while progress.waiting and search.heap[0].key <= progress.reach:
        index = search.heap[0].node
        node, visit = nodes[index], search.visits[index]
        if visit.stamp > progress.stamp:
            _drop_first(search)
            continue
        twin, beyond = index, _cell_beyond(grid, node.cell, node.side)
        if beyond != NONE:
            if roadmap.cells[beyond, 0] == NONE:
                return beyond
            twin += roadmap.cells[beyond, node.side ^ 1] - roadmap.cells[node.cell, node.side]
        most = node.end_edge - node.first_edge + nodes[twin].end_edge - nodes[twin].first_edge
        if progress.waiting + most > len(search.heap):
            return NEEDS_HEAP
        _drop_first(search)
        visit.stamp, same = progress.stamp + 1, search.visits[twin]
        same.distance, same.toward, same.stamp = visit.distance, visit.toward, visit.stamp
        for turn in range(1 + (twin != index)):
            own = twin if turn else index
            for edge in range(nodes[own].first_edge, nodes[own].end_edge):
                further = visit.distance + roadmap.edges[edge].length
                _offer(roadmap, search, roadmap.edges[edge].to, further, own)
            if nodes[own].cell == progress.goal_cell:
                whole = visit.distance + length(progress.goal - node.point)
                near = within_grid(grid, progress.goal)
                if whole < progress.reach and is_clear_in(
                    roadmap.grown, progress.goal_cell, near, node.point
                ):
                    progress.found, progress.reach = own, whole
            elif seeks_landmark and progress.found == NONE and _is_landmark(roadmap, own):
                progress.found, progress.reach = own, -math.inf
    return FINISHED
