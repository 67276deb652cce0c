"""Named arrays as bytes, for snapshots and checkpoints.

The layout is a 4-byte little-endian length, that much JSON listing [name, dtype, shape] for each
array, and then the arrays in that order, each starting on a multiple of 8 bytes.
"""

import functools
import json
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import NonNegativeInt, TypeAdapter

Array = NDArray[Any]
Arrays = Mapping[str, Array]

_ALIGNMENT = 8
_DTYPES = frozenset({"|b1", "|u1", "<u4", "<i4", "<i8", "<u8", "<f2", "<f4", "<f8"})
_INDEX = TypeAdapter(list[tuple[str, str, tuple[NonNegativeInt, ...]]])


def pack_arrays(arrays: Arrays) -> bytes:
    return b"".join(_parts(arrays))


def pack_in_chunks(arrays: Arrays, chunk_bytes: int) -> Iterator[tuple[bytes, bool]]:
    """What `pack_arrays` gives, copied a chunk at a time, each with whether more follow."""
    parts = _parts(arrays)
    if len(parts[0]) + sum(it.nbytes + _ALIGNMENT for it in arrays.values()) <= chunk_bytes:
        yield b"".join(parts), False
        return
    chunk = bytearray()
    for part in parts:
        rest = np.frombuffer(part, np.uint8).data
        while rest:
            if len(chunk) == chunk_bytes:
                yield bytes(chunk), True
                chunk.clear()
            room = chunk_bytes - len(chunk)
            chunk += rest[:room]
            rest = rest[room:]
    yield bytes(chunk), False


def _parts(arrays: Arrays) -> list[Any]:
    parts: list[Any] = [_head(tuple([(name, a.dtype, a.shape) for name, a in arrays.items()]))]
    for array in arrays.values():
        if size := array.nbytes:
            parts.append(np.ascontiguousarray(array))
            if size % _ALIGNMENT:
                parts.append(bytes(-size % _ALIGNMENT))
    return parts


@functools.lru_cache(maxsize=256)
def _head(index: tuple[tuple[str, np.dtype[Any], tuple[int, ...]], ...]) -> bytes:
    """Cached, since a world's index is most often the one that it had a tick ago."""
    text = json.dumps([(name, dtype.str, shape) for name, dtype, shape in index]).encode()
    return len(text).to_bytes(4, "little") + text + bytes(-(4 + len(text)) % _ALIGNMENT)


def unpack_arrays(packed: bytes | bytearray | memoryview) -> dict[str, Array]:
    """Views of the bytes. Raises ValueError if they are not what `pack_arrays` writes."""
    offset = 4 + int.from_bytes(packed[:4], "little")
    arrays = {}
    for name, dtype, shape in _INDEX.validate_json(bytes(packed[4:offset])):
        offset += -offset % _ALIGNMENT
        if dtype not in _DTYPES or math.prod(shape) > len(packed):
            raise ValueError(f"{name} cannot be an array of {shape} {dtype}")
        arrays[name] = np.frombuffer(packed, dtype, math.prod(shape), offset).reshape(shape)
        offset += arrays[name].nbytes
    return arrays


def bytes_array(content: bytes) -> Array:
    """For state that is text, such as JSON."""
    return np.frombuffer(content, np.uint8)
