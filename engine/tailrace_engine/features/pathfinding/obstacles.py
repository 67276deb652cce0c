"""From physics' convex shapes to polygons that are grown by a radius, and indexed by cell."""

import math
from typing import NamedTuple, Self

import numpy as np

from tailrace_engine.features.pathfinding.records import (
    CORNER,
    GRAZING,
    POLYGON,
    Polygons,
    signature,
)
from tailrace_engine.features.physics.records import State
from tailrace_engine.features.physics.vectors import cross, dot, length
from tailrace_runtime.arrays import Array
from tailrace_runtime.jit import kernel, routine
from tailrace_scene.core.runs import spread

_EXCESS = 0.02  # of the traveller's radius: how far a polygon may stand out from a round corner
_STEP_LEAST = math.tau / 128  # radians, which bounds the corners of a very large circle
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Pieces(NamedTuple):
    """Convex pieces in the world, each the hull of some points, grown by a radius."""

    points: Array
    counts: Array
    radii: Array
    keys: Array
    """A hash of each one's form and place. It orders them, as their slots would not."""

    @classmethod
    def of(cls, state: State, slots: Array) -> Self:
        shapes, bodies = state.shapes, state.bodies
        firsts, radii = shapes["first"][slots], shapes["radius"][slots]
        counts = shapes["end"][slots] - firsts
        runs, rows = spread(firsts, counts)
        own = shapes["body"][slots][runs]
        points = state.corners["point"][rows] - bodies["local_centre"][own]
        points = points * bodies["turn"][own] + bodies["centre"][own] + 0j
        x, y = points.view(np.uint64).reshape(-1, 2).T
        codes = _mixed(_mixed(_mixed(x) + y) + radii.view(np.uint64)[runs])
        keys = np.add.reduceat(codes, counts.cumsum() - counts) if len(slots) else codes
        return cls(points, counts, radii, keys)

    def joined(self, other: "Pieces") -> "Pieces":
        """Both, in order of their keys, and with none twice."""
        points, counts, radii, keys = map(np.concatenate, zip(self, other, strict=True))
        keys, kept = np.unique(keys, return_index=True)
        _, rows = spread((counts.cumsum() - counts)[kept], counts[kept])
        return Pieces(points[rows], counts[kept], radii[kept], keys)

    def grown(self, by: float, radius: float) -> Polygons:
        """As polygons that hold all within `by` of them. They are in no cells yet."""
        radii = self.radii + by
        steps = np.maximum(2 * np.arccos(radii / (radii + _EXCESS * radius)), _STEP_LEAST)
        polygons = np.zeros(len(radii), POLYGON)
        corners = np.empty(len(self.points) + int(np.ceil(math.tau / steps).sum()), CORNER)
        made = Polygons(polygons, corners, self.counts[:0], self.counts[:0])
        _grow(self.points, self.counts, radii, steps, made)
        return made


def indexed(polygons: Polygons, grid: Array) -> Polygons:
    x0, y0, x1, y1 = cell_ranges(polygons.polygons, grid)
    across, columns = x1 - x0, grid["columns"][0]
    owners, places = spread(np.zeros_like(x0), across * (y1 - y0))
    down, along = np.divmod(places, across[owners])
    cells = (y0[owners] + down) * columns + x0[owners] + along
    starts = np.r_[0, np.bincount(cells, minlength=columns * grid["rows"][0]).cumsum()]
    return polygons._replace(starts=starts, members=owners[np.argsort(cells, kind="stable")])


def cell_ranges(polygons: Array, grid: Array) -> tuple[Array, ...]:
    """The first column and row that each polygon touches, and those after the last."""
    side, column, row = grid[["side", "column", "row"]][0].tolist()
    margin = 4 * GRAZING

    def cells(name: str, shift: float, first: int) -> Array:
        found: Array = np.floor((polygons[name] + shift) / side).astype(np.int64) - first
        return found

    lows = cells("x0", -margin, column), cells("y0", -margin, row)
    return *lows, cells("x1", margin, column - 1), cells("y1", margin, row - 1)


def _mixed(bits: Array) -> Array:
    bits = (bits ^ bits >> np.uint64(32)) * _MIXER
    mixed: Array = bits ^ bits >> np.uint64(29)
    return mixed


@routine
def _normal_after(ring: Array, place: int) -> complex:
    side = ring[(place + 1) % len(ring)] - ring[place]
    return complex(side.imag / length(side), -side.real / length(side)) if side else 1j


@kernel(signature("void(c16[::1], i8[::1], f8[::1], f8[::1], Polygons)"), allocates=False)
def _grow(points: Array, counts: Array, radii: Array, steps: Array, out: Polygons) -> None:
    """Sides move out by just the radius. Each corner becomes a few tangents of its arc."""
    start = used = 0
    for index in range(len(counts)):
        ring, polygon = points[start : start + counts[index]], out.polygons[index]
        start += len(ring)
        polygon.first = used
        polygon.x0 = polygon.y0 = math.inf
        polygon.x1 = polygon.y1 = -math.inf
        for place in range(len(ring)):
            before = _normal_after(ring, (place + len(ring) - 1) % len(ring))
            after = _normal_after(ring, place)
            turn = abs(math.atan2(cross(before, after), dot(before, after)))
            turn = math.tau if len(ring) == 1 else turn
            count = max(math.ceil(turn / steps[index]), 1) if radii[index] else 1
            half = complex(math.cos(turn / count / 2), math.sin(turn / count / 2))
            for step in range(count):
                point = ring[place]
                if radii[index]:
                    point += before * half * (radii[index] / half.real)
                before = after if step == count - 1 else before * half * half
                out.corners[used].point, out.corners[used].normal = point, before
                polygon.x0, polygon.x1 = min(polygon.x0, point.real), max(polygon.x1, point.real)
                polygon.y0, polygon.y1 = min(polygon.y0, point.imag), max(polygon.y1, point.imag)
                used += 1
        polygon.end = used
