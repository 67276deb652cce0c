"""From the world to a target's pixels."""

import math
from dataclasses import dataclass
from typing import Self

from tailrace_scene.view import Affine, Layout, Point


@dataclass(frozen=True)
class Projection:
    """Shaders take world points less `origin`, which keeps float32 exact far from (0, 0)."""

    size: tuple[int, int]
    to_pixels: Affine

    @classmethod
    def of_layout(cls, layout: Layout) -> Self:
        """The top of the picture is the target's first row, so a frame reads back unflipped."""
        viewport, to_screen = layout.viewport, layout.world_transform
        width_px, height_px = viewport.frame_size
        x, y = width_px / viewport.width, height_px / viewport.height
        a, b, c, d, e, f = vars(to_screen).values()
        return cls((width_px, height_px), Affine(a * x, b * y, c * x, d * y, e * x, f * y))

    @classmethod
    def of_grid(cls, cells: tuple[int, int], rect: list[float]) -> Self:
        x0, y0, x1, y1 = rect
        x, y = cells[0] / (x1 - x0), cells[1] / (y1 - y0)
        return cls(cells, Affine(x, 0, 0, y, -x0 * x, -y0 * y))

    @property
    def origin(self) -> Point:
        return self.to_pixels.inverse()(self.size[0] / 2, self.size[1] / 2)

    @property
    def half_extent(self) -> Point:
        """Of the world rectangle that the target shows."""
        (x, y), (corner_x, corner_y) = self.origin, self.to_pixels.inverse()(0, 0)
        return abs(corner_x - x), abs(corner_y - y)

    @property
    def pixel_size(self) -> float:
        """In world units."""
        to_pixels = self.to_pixels
        return 1 / math.sqrt(abs(to_pixels.a * to_pixels.d - to_pixels.b * to_pixels.c))

    @property
    def to_clip(self) -> tuple[float, float, float, float]:
        """A mat2, column by column."""
        x, y, to_pixels = 2 / self.size[0], 2 / self.size[1], self.to_pixels
        return to_pixels.a * x, to_pixels.b * y, to_pixels.c * x, to_pixels.d * y
