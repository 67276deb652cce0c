"""Lossless compression of a checkpoint, most of which is often grids of floats."""

import sys
from collections.abc import Iterator

import numpy as np

from tailrace_runtime.arrays import Array, unpack_arrays
from tailrace_scene.core import limits

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_GRID_SIDE_MIN = 16
_LEVEL = 1


def compressed(state: bytes) -> bytes:
    """Neighbouring cells are alike, so a grid is stored as differences, a plane for each byte."""
    buffer = bytearray(state)
    for grid in _grids(buffer):
        steps = np.diff(np.diff(grid, axis=-1, prepend=np.int32(0)), axis=-2, prepend=np.int32(0))
        small = (steps << 1) ^ (steps >> 31)  # zigzag: -1 is 1, and not all ones
        _bytes_of(grid).reshape(4, -1)[:] = _bytes_of(small).reshape(-1, 4).T
    return zstd.compress(buffer, _LEVEL)


def decompressed(packed: bytes) -> bytes:
    """Raises ValueError."""
    try:
        reader = zstd.ZstdDecompressor()
        buffer = bytearray(reader.decompress(packed, limits.RECORDING_BYTES_MAX))
    except zstd.ZstdError as error:
        raise ValueError(str(error)) from None
    if not reader.eof:
        raise ValueError("it is cut short, or too large")
    for grid in _grids(buffer):
        small = np.ascontiguousarray(_bytes_of(grid).reshape(4, -1).T).view("<u4")
        steps = ((small >> 1) ^ (0 - (small & 1))).view("<i4").reshape(grid.shape)
        grid[:] = steps.cumsum(-2, np.int32).cumsum(-1, np.int32)
    return bytes(buffer)


def _grids(buffer: bytearray) -> Iterator[Array]:
    """Writable views of its grids of floats, as integers."""
    for array in unpack_arrays(buffer).values():
        if array.dtype == "<f4" and array.ndim > 1 and min(array.shape[-2:]) >= _GRID_SIDE_MIN:
            yield array.view("<i4")


def _bytes_of(array: Array) -> Array:
    return array.reshape(-1).view(np.uint8)
