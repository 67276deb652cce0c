"""The cells of a tile layer, in square chunks, and the file that holds them in a bundle."""

import base64
import functools
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tailrace_scene.core import limits
from tailrace_scene.core.outline import Ints

Codes = NDArray[np.uint32]

# A cell is 0, or 1 + its frame's index in the atlas, with Tiled's flags above that.
FLIP_X, FLIP_Y, FLIP_DIAGONAL, TURN_120 = 1 << 31, 1 << 30, 1 << 29, 1 << 28
FRAME_BITS = TURN_120 - 1
SIDE = 32

_MAGIC = b"TRC1"
_CHUNK_BYTES = 4 * (2 + SIDE * SIDE)
CHUNKS_MAX = limits.TILE_CELLS_MAX // SIDE**2


@dataclass(frozen=True, eq=False)
class Cells:
    """A layer's cells, in chunks."""

    places: NDArray[np.int32]
    """Each chunk's column and row, counted in chunks."""
    chunks: Codes
    """(chunks, SIDE, SIDE), by row and then column."""

    @classmethod
    def of(cls, blocks: Iterable[tuple[int, int, Codes]]) -> Self:
        """Makes chunks from (first column, first row, rows of cells).

        Raises ValueError past the limit.
        """
        found: dict[tuple[int, int], Codes] = {}
        for x, y, block in blocks:
            height, width = block.shape
            for row in range(y // SIDE, -(-(y + height) // SIDE)):
                for column in range(x // SIDE, -(-(x + width) // SIDE)):
                    left, top = column * SIDE - x, row * SIDE - y
                    part = block[max(top, 0) : top + SIDE, max(left, 0) : left + SIDE]
                    if part.any():
                        chunk = found.setdefault((column, row), np.zeros((SIDE, SIDE), np.uint32))
                        corner = chunk[max(-top, 0) :, max(-left, 0) :]
                        corner[: part.shape[0], : part.shape[1]] = part
                if len(found) > CHUNKS_MAX:
                    raise ValueError(f"has more than the limit of {limits.TILE_CELLS_MAX:,} cells")
        places = np.array(list(found), np.int32).reshape(-1, 2)
        return cls(places, np.array(list(found.values()), np.uint32).reshape(-1, SIDE, SIDE))

    def pack(self) -> bytes:
        """As a file: the magic, then the places and chunks, little-endian, with zlib."""
        body = self.places.astype("<i4").tobytes() + self.chunks.astype("<u4").tobytes()
        return _MAGIC + zlib.compress(body, 1)

    @classmethod
    def unpack(cls, content: bytes) -> Self:
        inflater = zlib.decompressobj()
        try:
            body = inflater.decompress(content[len(_MAGIC) :], CHUNKS_MAX * _CHUNK_BYTES + 1)
        except zlib.error:
            body = b""
        if not content.startswith(_MAGIC) or not inflater.eof or len(body) % _CHUNK_BYTES:
            raise ValueError("is not a layer of tiles, or is over the limit")
        count = len(body) // _CHUNK_BYTES
        places = np.frombuffer(body, "<i4", 2 * count).reshape(-1, 2)
        return cls(places, np.frombuffer(body, "<u4", offset=8 * count).reshape(-1, SIDE, SIDE))

    @cached_property
    def highest(self) -> int:
        return int((self.chunks & FRAME_BITS).max(initial=0))

    @cached_property
    def indices(self) -> dict[tuple[int, int], int]:
        """Of the chunks, by their places."""
        return {(x, y): index for index, (x, y) in enumerate(self.places.tolist())}

    @cached_property
    def extent(self) -> tuple[int, int, int, int]:
        """Columns and rows from the first pair up to the second hold every tile."""
        if not len(self.places):
            return 0, 0, 0, 0
        (x0, y0), (x1, y1) = self.places.min(0).tolist(), self.places.max(0).tolist()
        return x0 * SIDE, y0 * SIDE, (x1 + 1) * SIDE, (y1 + 1) * SIDE

    @property
    def size(self) -> int:
        return self.chunks.size

    def within(self, x0: int, y0: int, x1: int, y1: int) -> tuple[Ints, Ints, Codes]:
        """The column, row and cell of each tile from (x0, y0) up to (x1, y1)."""
        lefts, tops = self.places.T.astype(np.int64) * SIDE
        near = np.flatnonzero((lefts < x1) & (lefts + SIDE > x0) & (tops < y1) & (tops + SIDE > y0))
        chunks = self.chunks[near]
        chunk, down, across = np.nonzero(chunks)
        columns, rows = lefts[near][chunk] + across, tops[near][chunk] + down
        kept = (columns >= x0) & (columns < x1) & (rows >= y0) & (rows < y1)
        return columns[kept], rows[kept], chunks[chunk, down, across][kept]


Chunk = tuple[int, int, str]
"""A chunk's column and row, and its cells as text."""


def chunk_text(codes: Codes) -> str:
    return base64.b64encode(zlib.compress(codes.astype("<u4").tobytes(), 1)).decode()


@functools.lru_cache(CHUNKS_MAX)
def chunk_codes(text: str) -> Codes:
    """Undoes `chunk_text`. Raises ValueError."""
    try:
        body = zlib.decompressobj().decompress(base64.b64decode(text), 4 * SIDE * SIDE)
        return np.frombuffer(body, "<u4").reshape(SIDE, SIDE)
    except (ValueError, zlib.error):
        raise ValueError("changed cells are damaged") from None


class ChangedCells:
    """Some cells, with other chunks in place of a few. It shares them, and copies none."""

    def __init__(self, cells: Cells, changed: Sequence[Chunk]) -> None:
        self._cells, self._changed = cells, {(x, y): text for x, y, text in changed}
        self.size = cells.size + len(changed) * SIDE * SIDE
        places = np.concatenate([cells.places, np.reshape(list(self._changed), (-1, 2))])
        self.extent = Cells(places.astype(np.int32), cells.chunks).extent

    def chunk(self, column: int, row: int) -> Codes:
        if (text := self._changed.get((column, row))) is not None:
            return chunk_codes(text)
        index = self._cells.indices.get((column, row))
        return np.zeros((SIDE, SIDE), np.uint32) if index is None else self._cells.chunks[index]

    def within(self, x0: int, y0: int, x1: int, y1: int) -> tuple[Ints, Ints, Codes]:
        """As `Cells.within`."""
        if not self._changed:
            return self._cells.within(x0, y0, x1, y1)
        near = [
            (x, y)
            for x, y in self._cells.indices | self._changed
            if x0 - SIDE < x * SIDE < x1 and y0 - SIDE < y * SIDE < y1
        ]
        chunks = np.array([self.chunk(*place) for place in near], np.uint32)
        merged = Cells(np.array(near, np.int32).reshape(-1, 2), chunks.reshape(-1, SIDE, SIDE))
        return merged.within(x0, y0, x1, y1)
