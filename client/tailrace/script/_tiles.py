"""A layer of tiles, as scripts see it."""

from collections.abc import Sequence
from typing import Protocol

from tailrace.script._handle import Handle
from tailrace.script._vec import Vec
from tailrace_scene.core.view import Point


class TileLayer(Handle, Protocol):
    """The cells of an entity's `tiles`, or of a Tiled map's layer, from `entity.tiles`.

    A cell is `(column, row)`, counted right and down from 0. A tile is the name of a frame of the
    layer's atlas, which in a Tiled map is `TILESET/ID`.
    """

    def __getitem__(self, cell: tuple[int, int]) -> str | None:
        """Read a cell's tile. It is None if the cell is empty, as all beyond the layer are."""

    def __setitem__(self, cell: tuple[int, int], tile: str | None) -> None:
        """Change a cell's tile, or empty it with None. Its colliders and shadows change too."""

    def set(
        self,
        cell: tuple[int, int],
        tile: str,
        *,
        flip_x: bool = False,
        flip_y: bool = False,
        flip_diagonal: bool = False,
    ) -> None:
        """Change a cell's tile to one that is flipped, as in Tiled: the diagonal comes first."""

    def cells(self, tile: str | None = None) -> Sequence[tuple[int, int]]:
        """Return the cells that hold a tile, or else all that are not empty, row by row."""

    def cell_at(self, point: Point) -> tuple[int, int]:
        """Return the cell that a world point is in."""

    def position_of(self, cell: tuple[int, int]) -> Vec:
        """Return the world point at the middle of a cell."""
