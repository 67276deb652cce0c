"""Where a grid puts its tiles, as Tiled does. In pixels, right and down from the layer's origin."""

import math

import numpy as np

from tailrace_scene.core.outline import Floats, Ints
from tailrace_scene.features.tiles.cells import FLIP_DIAGONAL, FLIP_X, FLIP_Y, TURN_120, Codes
from tailrace_scene.features.tiles.model import Tiles


def feet(tiles: Tiles, columns: Ints, rows: Ints) -> Floats:
    """The bottom left of the box round each cell. An isometric grid starts at its top corner."""
    width, height = tiles.cell
    if tiles.grid == "orthogonal":
        x, y = columns * width, (rows + 1) * height
    elif tiles.grid == "isometric":
        x, y = (columns - rows - 1) * width / 2, (columns + rows + 2) * height / 2
    else:
        across, down, half = _staggered_steps(tiles)
        is_along_x = tiles.stagger_axis == "x"
        shift = half * ((columns if is_along_x else rows) % 2 == (tiles.stagger_index == "odd"))
        x = columns * across + (0 if is_along_x else shift)
        y = rows * down + (shift if is_along_x else 0) + height // 2 * 2
    return np.stack([x, y], axis=1).astype(np.float64)


def cell_outline(tiles: Tiles) -> list[tuple[float, float]]:
    """A cell's outline, from the bottom left of the box round it."""
    width, height = tiles.cell
    if tiles.grid == "orthogonal":
        return [(0, 0), (width, 0), (width, -height), (0, -height)]
    is_isometric = tiles.grid == "isometric"
    if not is_isometric:
        width, height = width // 2 * 2, height // 2 * 2
    is_along_x, side = tiles.stagger_axis == "x", tiles.side
    long, short = (width, height) if is_along_x else (height, width)
    near = (long - side) / 2 if is_isometric else (long - side) // 2
    far, end = near + side, 2 * near + side
    ring = [(0, short / 2), (near, 0), (far, 0), (end, short / 2), (far, short), (near, short)]
    return [(a, b - height) if is_along_x else (b, a - height) for a, b in ring]


def drawing_order(tiles: Tiles, places: Floats) -> Ints:
    """The order in which to draw the cells whose `feet` are given."""
    order = tiles.order if tiles.grid == "orthogonal" else "right-down"
    x, y = places.T
    return np.lexsort((-x if "left" in order else x, -y if "up" in order else y))


def cells_about(tiles: Tiles, x0: float, y0: float, x1: float, y1: float) -> tuple[int, ...]:
    """Columns and rows, from the first pair up to the second, with every foot in a rectangle."""
    across, down = tiles.cell
    if tiles.grid == "isometric":
        left, right, top, bottom = x0 / across, x1 / across, y0 / down, y1 / down
        x0, y0, x1, y1 = top + left, top - right, bottom + right, bottom - left
    else:
        if tiles.grid != "orthogonal":
            across, down, _ = _staggered_steps(tiles)
            x0, y0 = x0 - across, y0 - tiles.cell[1] - down
        x0, y0, x1, y1 = x0 / across, y0 / down, x1 / across, y1 / down
    return math.floor(x0) - 1, math.floor(y0) - 2, math.ceil(x1) + 1, math.ceil(y1) + 1


def placements(tiles: Tiles, codes: Codes, sizes: Floats) -> Floats:
    """For each tile of a drawn size, (a, b, c, d, e, f): from offsets about its picture's centre
    to offsets from its cell's foot."""
    flip_x, flip_y, diagonal = ((codes & flag) != 0 for flag in (FLIP_X, FLIP_Y, FLIP_DIAGONAL))
    sign_x, sign_y = np.where(flip_x, -1.0, 1.0), np.where(flip_y, -1.0, 1.0)
    width, height = sizes.T
    if tiles.grid == "hexagonal":
        turn = np.radians(60 * diagonal + 120 * ((codes & TURN_120) != 0))
        cos, sin = np.cos(turn), np.sin(turn)
        linear = cos * sign_x, sin * sign_x, -sin * sign_y, cos * sign_y
    else:
        # The diagonal flip comes first, and the tile keeps its bottom left corner.
        linear = sign_x * ~diagonal, sign_y * diagonal, sign_x * diagonal, sign_y * ~diagonal
        width, height = np.where(diagonal, height, width), np.where(diagonal, width, height)
    return np.stack([*linear, width / 2, -height / 2], axis=1)


def _staggered_steps(tiles: Tiles) -> tuple[float, float, float]:
    """Between columns, between rows, and the shift of every other one."""
    width, height = (max(side // 2 * 2, 2) for side in tiles.cell)
    side = tiles.side if tiles.grid == "hexagonal" else 0
    if tiles.stagger_axis == "x":
        return (width - side) // 2 + side, height, height / 2
    return width, (height - side) // 2 + side, width / 2
