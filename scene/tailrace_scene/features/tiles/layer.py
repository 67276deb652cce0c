"""The patches of a layer of tiles, for any part of it."""

from collections.abc import Sequence

import numpy as np

from tailrace_scene.core.matrices import compose
from tailrace_scene.core.outline import Floats
from tailrace_scene.features.sprites.atlases import Atlas
from tailrace_scene.features.sprites.cutouts import Cutout
from tailrace_scene.features.sprites.patches import Patches
from tailrace_scene.features.sprites.timeline import Timeline
from tailrace_scene.features.tiles import grids
from tailrace_scene.features.tiles.cells import FRAME_BITS, Cells, ChangedCells
from tailrace_scene.features.tiles.model import Tiles

_FAR_PX = 2.0**40  # further than any cell


class Tileset:
    """An atlas's frames, as arrays."""

    def __init__(self, atlas: Atlas) -> None:
        frames = list(atlas.frames.values())
        self.names = list(atlas.frames)
        self.numbers = {name: number for number, name in enumerate(atlas.frames)}
        self.cutouts = [
            Cutout.of(atlas.pages[frame.page], frame, 0, 0, *frame.whole_size) for frame in frames
        ]
        whole = np.array([frame.whole_size for frame in frames], float)
        self.sizes = np.array([frame.drawn or frame.whole_size for frame in frames], float)
        self.shifts = np.array([frame.shift for frame in frames], float)
        parts = np.array([cutout.part for cutout in self.cutouts]).reshape(-1, 2, 2)
        offsets = np.array([frame.offset for frame in frames])
        shares = (parts + offsets[:, None]) / np.maximum(whole, 1e-9)[:, None]
        self.spans = np.abs(shares - (0, 1)).reshape(-1, 4)
        self.matrices = np.zeros((len(frames), 6))
        """From each cutout's unit square to pixels about its picture's centre."""
        self.matrices[:, [0, 3]] = (shares[:, 1] - shares[:, 0]) * self.sizes
        self.matrices[:, 4:] = (shares[:, 0] - 0.5) * self.sizes
        self.animations = [
            (self.numbers[name], Timeline(item), [self.numbers[frame] for frame in item.frames])
            for name, item in atlas.animations.items()
            if name in atlas.frames
        ]

    def cells_of(self, rows: Sequence[Sequence[str | None]]) -> Cells:
        """A layer's cells, from the names of frames."""
        codes = ([0 if name is None else self.numbers[name] + 1 for name in row] for row in rows)
        return Cells.of((0, y, np.array([row], np.uint32)) for y, row in enumerate(codes))


class TileLayer:
    """A layer of tiles with its atlas, which gives the patches for any part of it."""

    def __init__(self, spec: Tiles, tileset: Tileset, cells: Cells, pixels_per_unit: float) -> None:
        self.spec, self.tileset, self.cells = spec, tileset, ChangedCells(cells, spec.changed)
        self._pixel = 1 / pixels_per_unit
        # A tile may be turned any way, so it may reach this far from its foot.
        self._reach = float(1.25 * tileset.sizes.max() + np.abs(tileset.shifts).max())
        x0, y0, x1, y1 = self.cells.extent
        feet = grids.feet(spec, np.array([x0, x1, x0, x1]), np.array([y0, y0, y1, y1]))
        margin = self._reach + max(spec.cell)
        (left, top), (right, bottom) = feet.min(axis=0) - margin, feet.max(axis=0) + margin
        self.rect: Floats = np.array([left, -bottom, right, -top]) * self._pixel
        """A loose rectangle round all of it, in the entity's space."""

    def count_about(self, rect: Floats) -> int:
        """At most this many tiles are near a rectangle of the entity's space."""
        x0, y0, x1, y1 = self.cells_about(rect)
        return min((x1 - x0) * (y1 - y0), self.cells.size)

    def animation_steps(self, time_ms: float) -> list[int]:
        """For each animated tile of its tileset: the step that it shows."""
        return [int(timeline.at(time_ms)) for _, timeline, _ in self.tileset.animations]

    def patches(self, rect: Floats, time_ms: float) -> Patches:
        """The patches of the tiles in or near a rectangle of the entity's space."""
        spec, tileset = self.spec, self.tileset
        columns, rows, codes = self.cells.within(*self.cells_about(rect))
        feet = grids.feet(spec, columns, rows)
        order = grids.drawing_order(spec, feet)
        feet, codes = feet[order], codes[order]
        shown = np.arange(len(tileset.cutouts))
        for number, timeline, frames in tileset.animations:
            shown[number] = frames[timeline.at(time_ms)]
        which = shown[(codes & FRAME_BITS).astype(np.int64) - 1]
        placed = grids.placements(spec, codes, tileset.sizes[which])
        placed[:, 4:] += feet + tileset.shifts[which]
        matrices = compose(placed, tileset.matrices[which]) * ([self._pixel, -self._pixel] * 3)
        return Patches(tileset.cutouts, which, matrices, tileset.spans[which])

    def cells_about(self, rect: Floats) -> tuple[int, ...]:
        """The cells, from the first pair up to the second, whose tiles may reach a rectangle."""
        x0, y0, x1, y1 = np.clip(rect / self._pixel, -_FAR_PX, _FAR_PX).tolist()
        reach = self._reach
        return grids.cells_about(self.spec, x0 - reach, -y1 - reach, x1 + reach, -y0 + reach)
