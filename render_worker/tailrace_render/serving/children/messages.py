"""What a worker and its child send each other, over a socket that only they have.

Arrays travel beside the pickle, so that nothing large is copied while the GIL is held.
"""

import pickle
import socket
import struct
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tailrace_render.renderer import Renderer
from tailrace_runtime.arrays import Arrays
from tailrace_runtime.snapshot import Key, Snapshot, Versions

_SIZE = struct.Struct("<Q")


@dataclass
class ChildState:
    """What a function that runs in a child is given."""

    renderer: Renderer
    snapshots: dict[Hashable, Snapshot] = field(default_factory=dict)
    kept: dict[Hashable, Any] = field(default_factory=dict)
    """What lasts from one call to the next, such as an encoder, until its key is forgotten."""


@dataclass(frozen=True)
class SnapshotUpdate:
    """A snapshot, with the arrays of only those sections that the child lacks."""

    key: Hashable
    tick: int
    source: str
    sections: Mapping[Key, tuple[int, Arrays] | None]

    @classmethod
    def of(cls, key: Hashable, snapshot: Snapshot, known: Versions) -> "SnapshotUpdate":
        sections = {
            name: None if known.get(name) == item.version else (item.version, item.arrays())
            for name, item in snapshot.sections.items()
        }
        return cls(key, snapshot.tick, snapshot.source, sections)

    def apply(self, snapshots: dict[Hashable, Snapshot]) -> None:
        sections = {
            name: name[0](**new[1], version=new[0]) if new else snapshots[self.key].sections[name]
            for name, new in self.sections.items()
        }
        snapshots[self.key] = Snapshot(self.tick, sections, self.source)


@dataclass(frozen=True)
class Call:
    work: Callable[[ChildState], object]
    snapshot: SnapshotUpdate | None
    forgotten: list[Hashable]


def send(connection: socket.socket, message: object) -> None:
    buffers: list[pickle.PickleBuffer] = []
    parts = [memoryview(pickle.dumps(message, 5, buffer_callback=buffers.append))]
    parts += (buffer.raw() for buffer in buffers)
    connection.sendall(b"".join(map(_SIZE.pack, (len(parts), *map(len, parts)))))
    for part in parts:
        connection.sendall(part)


def receive(connection: socket.socket) -> Any:
    """Raises EOFError if the other process has ended."""
    (count,) = _SIZE.unpack(_read(connection, _SIZE.size))
    sizes = _SIZE.iter_unpack(_read(connection, _SIZE.size * count))
    pickled, *buffers = (_read(connection, size) for (size,) in sizes)
    return pickle.loads(pickled, buffers=buffers)


def _read(connection: socket.socket, size: int) -> memoryview:
    whole = rest = np.empty(size, np.uint8).data  # a bytearray would be cleared, under the GIL
    while rest:
        if not (count := connection.recv_into(rest)):
            raise EOFError
        rest = rest[count:]
    return whole
