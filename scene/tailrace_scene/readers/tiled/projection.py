"""Where a map's orientation puts its objects, and how large Tiled draws it."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from tailrace_scene.core.outline import Floats
from tailrace_scene.features.tiles.grids import cell_outline, feet
from tailrace_scene.features.tiles.model import Tiles
from tailrace_scene.readers.tiled.layer_data import Block
from tailrace_scene.readers.tiled.records import Layer, Map

Pair = tuple[float, float]
Bounds = tuple[int, int, int, int]

_EDITOR_CHUNK = 16  # Tiled grows an infinite map by squares of this many cells


class Projection:
    """Converts from one map's coordinates to pixels, by its orientation."""

    def __init__(self, level: Map) -> None:
        self._map = level
        self.is_isometric = level.orientation == "isometric"
        self.keys = {
            "cell": (level.tilewidth, level.tileheight),
            "grid": level.orientation,
            "stagger_axis": level.staggeraxis,
            "stagger_index": level.staggerindex,
            "side": level.hexsidelength if level.orientation == "hexagonal" else 0,
            "order": level.renderorder,
        }
        self.tiles = Tiles.model_validate({**self.keys, "atlas": "", "rows": ()})
        self.origin_x = level.height * level.tilewidth // 2 if self.is_isometric else 0
        """The x of the grid's origin, from the map's left."""

    def flat(self, offsets: Floats) -> Floats:
        """Pixels from objects' coordinates, which on an isometric map run along the grid."""
        return along_grid(offsets, *self.tiles.cell) if self.is_isometric else offsets

    def place(self, x: float, y: float) -> Pair:
        if self.is_isometric:
            x, y = self.flat(np.array([[x, y]]))[0].tolist()
        return x + self.origin_x, y

    def picture(self, blocks: Sequence[Block]) -> Bounds:
        """The pixels that tmxrasterizer draws: the grid, and room for each layer's offset."""
        cells = _used(blocks) if self._map.infinite else (0, 0, self._map.width, self._map.height)
        x0, y0, x1, y1 = self._around(*cells)
        across, down = zip((0, 0), *_offsets(self._map.layers, 0, 0), strict=True)
        x0, y0 = x0 + math.floor(min(across)), y0 + math.floor(min(down))
        x1, y1 = x1 + math.ceil(max(across)), y1 + math.ceil(max(down))
        return x0, y0, max(x1, x0 + 1), max(y1, y0 + 1)

    def _around(self, x0: int, y0: int, x1: int, y1: int) -> Bounds:
        width, height = self._map.tilewidth, self._map.tileheight
        if self.tiles.grid == "orthogonal":
            return x0 * width, y0 * height, x1 * width, y1 * height
        if self.is_isometric:
            left, top = int((x0 - y1) * width / 2) + self.origin_x, int((x0 + y0) * height / 2)
            side = x1 - x0 + y1 - y0
            return left, top, left + side * width // 2, top + side * height // 2
        # Two cells at each end take in both halves of the stagger.
        columns, rows = np.meshgrid(
            np.clip([x0, x0 + 1, x1 - 2, x1 - 1], x0, x1 - 1),
            np.clip([y0, y0 + 1, y1 - 2, y1 - 1], y0, y1 - 1),
        )
        places, outline = feet(self.tiles, columns.ravel(), rows.ravel()), cell_outline(self.tiles)
        left, top = map(int, places.min(axis=0) + np.min(outline, axis=0))
        right, bottom = map(int, places.max(axis=0) + np.max(outline, axis=0))
        return left, top, right, bottom


def along_grid(offsets: Floats, width: float, height: float) -> Floats:
    """On an isometric grid of this cell size, a cell's height is one step along either axis."""
    x, y = offsets.T
    return np.stack([(x - y) * width / height / 2, (x + y) / 2], axis=1)


def turned(offsets: Floats, clockwise_deg: float) -> Floats:
    cos, sin = math.cos(math.radians(clockwise_deg)), math.sin(math.radians(clockwise_deg))
    return np.asarray(offsets @ np.array([[cos, sin], [-sin, cos]]))


def _used(blocks: Sequence[Block]) -> Bounds:
    lows, highs = [], []
    for x, y, ids in blocks:
        columns, rows = np.flatnonzero(ids.any(axis=0)), np.flatnonzero(ids.any(axis=1))
        if len(columns):
            lows.append((x + columns[0], y + rows[0]))
            highs.append((x + columns[-1], y + rows[-1]))
    if not lows:
        return 0, 0, 1, 1
    x0, y0 = (np.min(lows, axis=0) // _EDITOR_CHUNK * _EDITOR_CHUNK).tolist()
    x1, y1 = ((np.max(highs, axis=0) // _EDITOR_CHUNK + 1) * _EDITOR_CHUNK).tolist()
    return x0, y0, x1, y1


def _offsets(layers: Sequence[Layer], x: float, y: float) -> Iterator[Pair]:
    for layer in layers:
        offset = x + layer.offset[0], y + layer.offset[1]
        yield from _offsets(layer.layers, *offset) if layer.type == "group" else [offset]
