"""The arrays that the kernels of pathfinding work on. Points are complex numbers."""

from typing import Any, NamedTuple

import numpy as np

from tailrace_runtime.arrays import Array
from tailrace_runtime.jit import Signature

NONE = -1
GRAZING = 1e-8  # units; a line may cut this deep into a polygon, so that it can run along a side
LEFT, RIGHT, BOTTOM, TOP = range(4)  # a side's opposite is `side ^ 1`


def _record(**fields: str) -> np.dtype[Any]:
    return np.dtype(list(fields.items()), align=True)


CORNER = _record(point="c16", normal="c16")
"""Counter-clockwise. The normal is that of the side which starts here."""

POLYGON = _record(first="i8", end="i8", x0="f8", y0="f8", x1="f8", y1="f8")

GRID = _record(
    side="f8",  # a power of two, so that neighbours agree on their shared side to the bit
    column="i8",  # of the first cell, counted from the world's origin
    row="i8",
    columns="i8",
    rows="i8",
    radius="f8",
    nodes="i8",  # how many are in use
    edges="i8",
)

NODE = _record(
    point="c16",
    corner="i4",  # while its cell is made: its row among the grown corners
    cell="i4",
    side="i4",  # or NONE for a corner
    first_edge="i4",
    end_edge="i4",
)

EDGE = _record(to="i4", length="f4")

VISIT = _record(
    distance="f8",
    toward="i4",  # the next node, or -1 less the index of the target that comes next
    stamp="i4",  # the search's own once it is reached, and 1 more once it is settled
)

PROGRESS = _record(
    stamp="i8",
    waiting="i8",  # how much of the heap is in use
    reach="f8",  # it stops at this distance
    found="i8",  # the node that it was looking for, or NONE
    goal="c16",
    goal_cell="i8",  # or NONE
)

ENTRY = _record(key="f8", node="i8")


class Polygons(NamedTuple):
    """Convex polygons, and which of them reach into each cell."""

    polygons: Array
    corners: Array
    starts: Array
    """For each cell, and one more: where its polygons start in `members`."""
    members: Array


class Roadmap(NamedTuple):
    """The ways round some obstacles, for one radius."""

    grid: Array
    grown: Polygons
    solid: Polygons
    """The same pieces, as large as they really are."""
    cells: Array
    """(cells, 6): the first node of each side and of the corners, and the end. NONE until made."""
    nodes: Array
    edges: Array


class Search(NamedTuple):
    """Dijkstra's search outward from some targets."""

    progress: Array
    visits: Array
    """For each node."""
    heap: Array


def no_polygons() -> Polygons:
    indices = np.zeros(0, np.int64)
    return Polygons(np.zeros(0, POLYGON), np.zeros(0, CORNER), indices, indices)


def empty_roadmap() -> Roadmap:
    parts = np.zeros((0, 6), np.int64), np.zeros(1024, NODE), np.zeros(8192, EDGE)
    return Roadmap(np.zeros(1, GRID), no_polygons(), no_polygons(), *parts)


def empty_search() -> Search:
    return Search(np.zeros(1, PROGRESS), np.zeros(0, VISIT), np.zeros(4096, ENTRY))


_SAMPLES = {"Roadmap": empty_roadmap(), "Search": empty_search(), "Polygons": no_polygons()}


def signature(text: str) -> Signature:
    """A kernel's signature, from text in which these tuples' names stand for their types."""
    return Signature(text, {name: it for name, it in _SAMPLES.items() if name in text})
