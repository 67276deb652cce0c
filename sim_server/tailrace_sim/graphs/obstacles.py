"""The shapes that a flow goes round, as solid cells."""

import numpy as np

from tailrace_runtime.arrays import Array
from tailrace_scene.model.fields import Grid
from tailrace_scene.outline import HALF_SIZE, X_AXIS, Y_AXIS
from tailrace_sim.fluid.solids import FIXED, Obstacles
from tailrace_sim.world.distance import draw_solids

# In cells. A centre this near a fixed shape is solid, which shuts the seam between two that abut.
_SKIN = 0.1
# A thinner shape is taken to be this thick, so that its cells make an unbroken chain at any angle.
_THICKNESS_LEAST = 1.02


class SolidCells:
    """Still shapes are kept in a picture of their own, and win where a moving one overlaps them."""

    def __init__(self, grid: Grid) -> None:
        shape = grid.cells[::-1]
        self._rect, self._cell = np.array(grid.rect, np.float64), max(grid.cell_size)
        self._still = np.zeros(shape, np.int32)
        self._obstacles = Obstacles(np.zeros(shape, np.int32), np.zeros((2, *shape), np.float32))

    def set_still(self, placed: Array) -> None:
        self._still.fill(0)
        labels, motions = np.full(len(placed), FIXED, np.int32), np.zeros((len(placed), 3))
        self._obstacles.velocity.fill(0)
        self._draw(self._still, placed, labels, motions)

    def with_moving(self, placed: Array, labels: Array, motions: Array) -> Obstacles:
        """A motion is the velocity of an outline's centre, and its spin in radians per second."""
        np.copyto(self._obstacles.labels, self._still)
        self._draw(self._obstacles.labels, placed, labels.astype(np.int32), motions)
        return self._obstacles

    def _draw(self, cells: Array, placed: Array, labels: Array, motions: Array) -> None:
        (a, b), (c, d) = placed[:, X_AXIS].T, placed[:, Y_AXIS].T
        widths = 2 * placed[:, HALF_SIZE] * np.abs(a * d - b * c)[:, None]
        thickness = np.minimum(widths[:, 0] / np.hypot(c, d), widths[:, 1] / np.hypot(a, b))
        skins = np.maximum(
            (_THICKNESS_LEAST * self._cell - thickness) / 2, _SKIN * self._cell * (labels == FIXED)
        )
        draw_solids(cells, self._obstacles.velocity, self._rect, placed, labels, motions, skins)
