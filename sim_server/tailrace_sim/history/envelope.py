"""The envelope of everything that is stored: "TR", a kind, a format version and a CRC-32."""

import struct
import zlib
from typing import Generic, TypeVar

from pydantic import TypeAdapter, ValidationError

from tailrace_engine.world import Checkpoint
from tailrace_sim.history.compression import compressed, decompressed
from tailrace_sim.history.upgrade import upgraded

T = TypeVar("T")

FORMAT = 2

_HEADER = struct.Struct("<2scBI")


class CorruptData(ValueError):
    """Stored bytes are not as they were written."""


class FormatTooNew(Exception):
    """Stored bytes are in a format that a later release added."""


def wrap(kind: bytes, payload: bytes) -> bytes:
    return _HEADER.pack(b"TR", kind, FORMAT, _checksum(FORMAT, payload)) + payload


def unwrap(kind: bytes, encoded: bytes) -> bytes:
    return _parse(kind, encoded)[1]


def _parse(kind: bytes, encoded: bytes) -> tuple[int, bytes]:
    """Its format, and its payload."""
    if len(encoded) < _HEADER.size:
        raise CorruptData("it is cut short")
    magic, found_kind, version, checksum = _HEADER.unpack_from(encoded)
    payload = encoded[_HEADER.size :]
    if (magic, found_kind, checksum) != (b"TR", kind, _checksum(version, payload)):
        raise CorruptData("its checksum is wrong")
    if version > FORMAT:
        raise FormatTooNew(f"it was stored by a newer Tailrace, in format {version}")
    return version, payload


def _checksum(version: int, payload: bytes) -> int:
    return zlib.crc32(payload, version)  # so that a flipped bit cannot pass for a newer format


class StoredJson(Generic[T]):
    """Writes and reads one dataclass as JSON in an envelope."""

    def __init__(self, kind: bytes, model: type[T]) -> None:
        self._kind = kind
        self._adapter = TypeAdapter(model)

    def write(self, value: T) -> bytes:
        return wrap(self._kind, self._adapter.dump_json(value, exclude_none=True))

    def read(self, encoded: bytes) -> T:
        try:
            return self._adapter.validate_json(unwrap(self._kind, encoded))
        except ValidationError as error:
            raise CorruptData(error.errors()[0]["msg"]) from None


def encode_checkpoint(checkpoint: Checkpoint) -> bytes:
    return wrap(b"Z", compressed(checkpoint.state))


def decode_checkpoint(tick: int, encoded: bytes) -> Checkpoint:
    """A stored checkpoint, upgraded to the current format. Raises CorruptData or FormatTooNew."""
    is_compressed = encoded[2:3] == b"Z"  # format 1 has the kind "C", which is not
    stored_format, state = _parse(b"Z" if is_compressed else b"C", encoded)
    try:
        state = decompressed(state) if is_compressed else state
        return Checkpoint(tick, upgraded(state, stored_format))
    except ValueError as error:
        raise CorruptData(f"it is not as format {stored_format} had it: {error}") from None
