"""One roadmap, kept in step with its obstacles, and the searches on it."""

import math
from collections.abc import Sequence

import numpy as np

from tailrace_engine.features.pathfinding import cells, routes, search
from tailrace_engine.features.pathfinding.obstacles import Pieces, cell_ranges, indexed
from tailrace_engine.features.pathfinding.records import (
    GRID,
    NONE,
    VISIT,
    Polygons,
    Roadmap,
    Search,
    empty_roadmap,
    empty_search,
)
from tailrace_runtime.arrays import Array

_SIDE_RADII = 8  # a cell is at least this wide
_CELLS_MAX, _COLUMNS_MAX = 6000, 1024  # roughly; a larger world has larger cells
_GRID_STEP = 4  # cells, so that what moves near the edge seldom makes a new grid
_NEAR_CELLS = 2  # how far beyond its landmarks a crowd's way is exact
_FAR_GROWTH = 1.2
_STAMP_MAX = 2**30


class Navigator:
    """Finds ways for one radius. Cells are made when a search first comes to them."""

    def __init__(self, radius: float) -> None:
        self._radius, self._roadmap = radius, empty_roadmap()
        self._keys: Array | None = None
        self._near, self._far = _Searcher(self), _Searcher(self)
        self._far_from: bytes | None = None
        """The landmarks that the far search spreads from, as far as it has been needed."""

    def set_obstacles(self, pieces: Pieces) -> None:
        if self._keys is not None and np.array_equal(pieces.keys, self._keys):
            return
        old, grown = self._roadmap, pieces.grown(self._radius, self._radius)
        grid = _grid_round(grown, self._radius)
        layout, own = ["side", "column", "row", "columns", "rows"], old.cells
        in_use = (own[:, 5] - own[:, 0]).sum()
        is_mostly_dead = old.grid["nodes"][0] > 2 * in_use + cells.CELL_NODES_MAX
        if self._keys is None or is_mostly_dead or grid[layout] != old.grid[layout]:
            own = np.full((grid["rows"][0] * grid["columns"][0], 6), NONE)
        else:
            grid, table = old.grid, own.reshape(grid["rows"][0], -1, 6)
            gone = old.grown.polygons[~np.isin(self._keys, pieces.keys, assume_unique=True)]
            come = grown.polygons[~np.isin(pieces.keys, self._keys, assume_unique=True)]
            for x0, y0, x1, y1 in zip(*cell_ranges(np.r_[gone, come], grid), strict=True):
                table[y0:y1, x0:x1] = NONE
        solid = indexed(pieces.grown(0, self._radius), grid)
        self._roadmap = old._replace(grid=grid, grown=indexed(grown, grid), solid=solid, cells=own)
        self._keys, self._far_from = pieces.keys, None

    def path(self, start: complex, end: complex) -> list[complex] | None:
        places, in_cells = self.room_at(np.array([start, end]))
        if NONE in in_cells:
            return None
        points: list[complex] = places.tolist()
        first, last = points
        if not routes.is_straight(self._roadmap, first, last):
            searcher = self._near
            searcher.begin([last], goal=(first, int(in_cells[0])))
            if searcher.spread(math.inf) == NONE:
                return None
            room = np.empty(self._roadmap.grid["nodes"][0] + 4, complex)
            points = room[: routes.trace_path(self._roadmap, searcher.state, last, room)].tolist()
        return [start] * (start != first) + points + [end] * (end != last)

    def directions(self, targets: Array, points: Array) -> Array:
        """Which way to go from each point.

        Near the targets the search is exact, and is made in each call. Further off it leads to the
        landmark nearest each, which stays the same while a target moves a little.
        """
        targets, _ = self.room_at(targets)
        targets = targets[~np.isnan(targets)]
        places, in_cells = self.room_at(points)
        aims, landmarks, furthest = np.full(len(points), math.nan, complex), [], 0.0
        for target in targets.tolist():
            self._near.begin([target])
            if (node := self._near.spread(math.inf, seeks_landmark=True)) == NONE:
                furthest = math.inf
            else:
                landmarks.append(complex(self._roadmap.nodes["point"][node]))
                furthest = max(furthest, self._near.state.visits["distance"][node])
        self._near.begin(targets.tolist())
        self._near.spread(2 * furthest + _NEAR_CELLS * self._roadmap.grid["side"][0])
        routes.find_aims(self._roadmap, self._near.state, targets, places, in_cells, aims)
        if landmarks:
            self._aim_from_afar(np.array(landmarks), places, in_cells, aims)
        # One that is pressed against a wall also eases away from it.
        ways = np.nan_to_num(aims - places)
        ways = ways * (self._radius / np.maximum(abs(ways), self._radius)) + (places - points)
        ways[np.isnan(aims)] = 0
        directions: Array = ways / np.maximum(abs(ways), 1e-300)
        return directions

    def _aim_from_afar(self, landmarks: Array, places: Array, in_cells: Array, aims: Array) -> None:
        """Fills in the aims that are NaN. How far the search had come before changes none."""
        if self._far_from != landmarks.tobytes():
            self._far.begin(landmarks.tolist())
            self._far.spread(0)
            self._far_from = landmarks.tobytes()
        side = self._roadmap.grid["side"][0]
        while True:
            routes.find_aims(self._roadmap, self._far.state, landmarks, places, in_cells, aims)
            reach, waiting = self._far.state.progress[["reach", "waiting"]][0].tolist()
            if reach == math.inf or not (np.isnan(aims) & (in_cells != NONE)).any():
                return
            self._far_from = None  # in case a cell is refused
            self._far.spread(_FAR_GROWTH * reach + _NEAR_CELLS * side if waiting else math.inf)
            self._far_from = landmarks.tobytes()

    @property
    def roadmap(self) -> Roadmap:
        return self._roadmap

    def make_cell(self, cell: int) -> None:
        while (outcome := cells.make_cell(self._roadmap, cell)) != cells.MADE:
            if outcome == cells.TOO_INTRICATE:
                raise ValueError(
                    f"the obstacles have over {cells.CELL_NODES_MAX // 4:,} corners in a square of "
                    f"{self._roadmap.grid['side'][0]:g} units; leave some out with layers"
                )
            if outcome == cells.NEEDS_NODES:
                self._roadmap = self._roadmap._replace(nodes=_doubled(self._roadmap.nodes))
            else:
                self._roadmap = self._roadmap._replace(edges=_doubled(self._roadmap.edges))

    def room_at(self, points: Array) -> tuple[Array, Array]:
        places, in_cells = np.empty_like(points), np.empty(len(points), np.int64)
        routes.find_room(self._roadmap, points, places, in_cells)
        return places, in_cells


class _Searcher:
    """One search at a time. It makes the cells and the room that the kernels ask for."""

    def __init__(self, navigator: Navigator) -> None:
        self._navigator, self._state = navigator, empty_search()

    @property
    def state(self) -> Search:
        if (more := len(self._navigator.roadmap.nodes) - len(self._state.visits)) > 0:
            visits = np.concatenate([self._state.visits, np.zeros(more, VISIT)])
            self._state = self._state._replace(visits=visits)
        return self._state

    def begin(self, targets: Sequence[complex], goal: tuple[complex, int] = (0j, NONE)) -> None:
        """The targets must be places with room. A goal comes with its cell."""
        navigator, progress = self._navigator, self._state.progress
        if (stamp := progress["stamp"][0] + 2) > _STAMP_MAX:
            self._state.visits["stamp"], stamp = 0, 2
        progress[0] = stamp, 0, math.inf, NONE, *goal
        for number, (target, cell) in enumerate(
            zip(targets, navigator.room_at(np.array(targets, complex))[1].tolist(), strict=True)
        ):
            if navigator.roadmap.cells[cell, 0] == NONE:
                navigator.make_cell(cell)
            first, *_, end = navigator.roadmap.cells[cell].tolist()
            while progress["waiting"][0] + end - first > len(self._state.heap):
                self._grow_heap()
            search.add_target(navigator.roadmap, self.state, target, number)

    def spread(self, reach: float, *, seeks_landmark: bool = False) -> int:
        """Returns the node that it found, or NONE."""
        navigator, progress = self._navigator, self._state.progress
        progress["reach"] = reach
        while (
            need := search.spread_out(navigator.roadmap, self.state, seeks_landmark)
        ) != search.FINISHED:
            if need == search.NEEDS_HEAP:
                self._grow_heap()
            else:
                navigator.make_cell(need)
        return int(progress["found"][0])

    def _grow_heap(self) -> None:
        self._state = self._state._replace(heap=_doubled(self._state.heap))


def _doubled(array: Array) -> Array:
    larger = np.zeros(2 * len(array), array.dtype)
    larger[: len(array)] = array
    return larger


def _grid_round(grown: Polygons, radius: float) -> Array:
    """Cells over all the polygons, with a ring of empty ones."""
    x0, y0, x1, y1 = 0.0, 0.0, 0.0, 0.0
    if len(boxes := grown.polygons):
        x0, y0, x1, y1 = boxes["x0"].min(), boxes["y0"].min(), boxes["x1"].max(), boxes["y1"].max()
    width, height = x1 - x0, y1 - y0
    least = math.sqrt(width * height / _CELLS_MAX), max(width, height) / _COLUMNS_MAX
    side = 2.0 ** math.ceil(math.log2(max(_SIDE_RADII * radius, *least)))
    column, row = ((math.floor(at / side) - 2) // _GRID_STEP * _GRID_STEP for at in (x0, y0))
    right, top = (-((math.floor(-at / side) - 2) // _GRID_STEP) * _GRID_STEP for at in (x1, y1))
    return np.array([(side, column, row, right - column, top - row, radius, 0, 0)], GRID)
