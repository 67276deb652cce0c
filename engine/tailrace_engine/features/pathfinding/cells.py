"""Makes one cell's nodes and edges."""

import math

import numpy as np

from tailrace_engine.features.pathfinding.records import (
    BOTTOM,
    GRAZING,
    LEFT,
    NONE,
    RIGHT,
    TOP,
    Roadmap,
    signature,
)
from tailrace_engine.features.pathfinding.sight import is_clear_in, misses_box, span_inside
from tailrace_engine.features.physics.vectors import dot, length
from tailrace_runtime.arrays import Array
from tailrace_runtime.jit import inline, kernel, routine

MADE, NEEDS_NODES, NEEDS_EDGES, TOO_INTRICATE = range(4)
CELL_NODES_MAX = 4096  # each is tried against every other

_NODES_ON_SIDE = 4  # with more, far ways are judged better and searched more slowly


@inline
def _add_node(roadmap: Roadmap, index: int, point: complex, cell: int, side: int) -> None:
    node = roadmap.nodes[index]
    node.point, node.cell, node.side, node.corner = point, cell, side, NONE


@routine
def _add_side(roadmap: Roadmap, cell: int, side: int, low: complex, used: int, spans: Array) -> int:
    """Adds nodes along a side's open parts. The cell beyond it finds the very same points."""
    grown, size, count = roadmap.grown, roadmap.grid[0].side, 0
    start = low + complex(size * (side == RIGHT), size * (side == TOP))
    way = complex(0, size) if side in (LEFT, RIGHT) else complex(size, 0)
    for place in range(grown.starts[cell], grown.starts[cell + 1]):
        polygon = grown.polygons[grown.members[place]]
        if not misses_box(polygon, start, start + way):
            enters, leaves = span_inside(grown.corners, polygon, start, way, GRAZING / 2)
            if enters < leaves:
                index, count = count, count + 1
                while index and spans[index - 1].real > enters:
                    spans[index], index = spans[index - 1], index - 1
                spans[index] = complex(enters, leaves)
    spans[count], opens = 1 + 1j, 0.0
    for index in range(count + 1):
        width = spans[index].real - opens
        nodes = math.ceil(width * _NODES_ON_SIDE) if width > 0 else 0
        for step in range(nodes):
            _add_node(
                roadmap, used, start + way * (opens + width * (step + 0.5) / nodes), cell, side
            )
            used += 1
        opens = max(opens, spans[index].imag)
    return used


@routine
def _is_tangent(corners: Array, before: complex, corner: int, way: complex) -> bool:
    """Whether a line only grazes a corner. No shortest path meets one in any other way."""
    one, other = dot(before, way), dot(corners[corner].normal, way)
    return bool(one * other <= 0 or min(abs(one), abs(other)) <= 4 * GRAZING)


@kernel(signature("i8(Roadmap, i8)"))
def make_cell(roadmap: Roadmap, cell: int) -> int:
    """Returns MADE, or else why it has changed nothing."""
    grid, grown, nodes = roadmap.grid[0], roadmap.grown, roadmap.nodes
    members = grown.members[grown.starts[cell] : grown.starts[cell + 1]]
    first = used = grid.nodes
    if first + CELL_NODES_MAX + 4 * (len(members) + 1 + _NODES_ON_SIDE) > len(nodes):
        return NEEDS_NODES
    low = complex(grid.column + cell % grid.columns, grid.row + cell // grid.columns) * grid.side
    spans, firsts = np.empty(len(members) + 1, np.complex128), np.empty(6, np.int64)
    for side in LEFT, RIGHT, BOTTOM, TOP:
        firsts[side] = used
        used = _add_side(roadmap, cell, side, low, used, spans)
    firsts[4], normals_before = used, np.empty(CELL_NODES_MAX, np.complex128)
    for member in members:
        polygon = grown.polygons[member]
        for corner in range(polygon.first, polygon.end):
            point = grown.corners[corner].point
            offset = point - low
            is_here = (
                min(offset.real, offset.imag) >= 0 and max(offset.real, offset.imag) <= grid.side
            )
            if is_here and is_clear_in(grown, cell, point, point):
                if used - first >= CELL_NODES_MAX:
                    return TOO_INTRICATE
                _add_node(roadmap, used, point, cell, NONE)
                before = corner - 1 if corner > polygon.first else polygon.end - 1
                nodes[used].corner, normals_before[used - first] = (
                    corner,
                    grown.corners[before].normal,
                )
                used += 1
    firsts[5], count = used, used - first

    sees, edges = np.zeros((count, count), np.bool_), grid.edges
    for a in range(count):
        one = nodes[first + a]
        one.first_edge = edges
        for b in range(count):
            other = nodes[first + b]
            way = other.point - one.point
            if b > a and (one.side != other.side or one.side == NONE):
                sees[a, b] = sees[b, a] = (
                    (
                        one.side != NONE
                        or _is_tangent(grown.corners, normals_before[a], one.corner, way)
                    )
                    and (
                        other.side != NONE
                        or _is_tangent(grown.corners, normals_before[b], other.corner, way)
                    )
                    and is_clear_in(grown, cell, one.point, other.point)
                )
            if sees[a, b]:
                if edges == len(roadmap.edges):
                    return NEEDS_EDGES
                roadmap.edges[edges].to, roadmap.edges[edges].length = first + b, length(way)
                edges += 1
        one.end_edge = edges
    grid.nodes, grid.edges = used, edges
    for index in range(6):
        roadmap.cells[cell, index] = firsts[index]
    return MADE
