"""The handles that scripts hold on fields and fluids."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from tailrace_runtime.arrays import Array
from tailrace_scene import limits
from tailrace_scene.color import rgba
from tailrace_scene.model.fields import Grid
from tailrace_scene.view import Point
from tailrace_sim.fluid import FluidGraph
from tailrace_sim.scripting.checks import check_number, check_point, check_points, check_size


class FieldHandle:
    """Implements `tailrace.script.Field`. `read` and `edit` give grids with row 0 at the bottom."""

    def __init__(self, grid: Grid, read: Callable[[], Array], edit: Callable[[], Array]) -> None:
        self._grid, self._read, self._edit = grid, read, edit

    @property
    def values(self) -> Array:
        return self._read()[::-1].copy()

    @values.setter
    def values(self, values: ArrayLike) -> None:
        values = np.asarray(values, np.float32)
        check_number("a field's values", float(np.abs(values).max()))
        self._edit()[::-1] = values

    def sample(self, points: ArrayLike) -> Array:
        values, cells = self._read(), np.array(self._grid.cells)
        place = (check_points("points", points) - self._grid.rect[:2]) / self._grid.cell_size - 0.5
        place = np.clip(place, 0, cells - 1)
        low = place.astype(np.int64)
        (x0, y0), (x1, y1) = low.T, np.minimum(low + 1, cells - 1).T
        across, up = (place - low).T[(..., *[None] * (values.ndim - 2))]
        below = values[y0, x0] * (1 - across) + values[y0, x1] * across
        above = values[y1, x0] * (1 - across) + values[y1, x1] * across
        sampled: Array = below * (1 - up) + above * up
        return sampled

    def paint(self, position: Point, radius: float, value: float, *, add: bool = False) -> None:
        grid, radius, value = self._grid, check_size("radius", radius), check_number("value", value)
        xs, ys = (
            origin + (np.arange(count) + 0.5) * size - centre
            for origin, count, size, centre in zip(
                grid.rect[:2],
                grid.cells,
                grid.cell_size,
                check_point("position", position),
                strict=True,
            )
        )
        columns, rows = (
            slice(*offsets.searchsorted([-radius, np.nextafter(radius, np.inf)]))
            for offsets in (xs, ys)
        )
        patch, inside = self._edit()[rows, columns], np.hypot(xs[columns], ys[rows, None]) <= radius
        patch[inside] = np.clip(value + patch[inside] * add, -limits.NUMBER_MAX, limits.NUMBER_MAX)


class FluidHandle:
    """Implements `tailrace.script.Fluid`."""

    def __init__(self, graph: FluidGraph) -> None:
        self._graph = graph

    def splat(
        self,
        position: Point,
        radius: float,
        *,
        to: Point | None = None,
        velocity: Point | None = None,
        color: str | None = None,
    ) -> None:
        self._graph.splat(
            check_point("position", position),
            check_point("to", position if to is None else to),
            check_size("radius", radius),
            None if velocity is None else check_point("velocity", velocity),
            None if color is None else rgba(color),
        )

    def velocity_at(self, point: Point) -> Point:
        x, y = self._graph.velocity_at(np.array([check_point("point", point)]))[0].tolist()
        return x, y
