"""A QR code as pixels, at the size that it is shown."""

from typing import NamedTuple

import numpy as np

from tailrace_runtime.arrays import Array
from tailrace_scene.features.text.typesetting.assets import Assets


class ModulesBitmap(NamedTuple):
    size: tuple[int, int]
    rows: tuple[str, ...]

    def pixels(self, assets: Assets) -> Array:
        """Premultiplied white. Each pixel is of the module under its centre, so none is grey."""
        count = len(self.rows)
        is_set = np.frombuffer("".join(self.rows).encode(), np.uint8).reshape(count, -1) == ord("1")
        across, down = ((2 * np.arange(side) + 1) * count // (2 * side) for side in self.size)
        return np.repeat(is_set[np.ix_(down, across)][..., None] * np.uint8(255), 4, axis=2)
