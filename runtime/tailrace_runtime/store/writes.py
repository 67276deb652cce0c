"""Changes to one session, as an operation takes them and as its tail holds them."""

import itertools
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

from tailrace_runtime.store.commands import Argument

VIEWER = "viewer:"

_ARGUMENTS_MAX = 1000  # of one command; Lua's stack is small
_POSITION = struct.Struct("<Q")
_ITEM = struct.Struct("<QHI")  # a record's tick, and the lengths of a field's name and of the value


@dataclass
class Writes:
    """They apply together or not at all, and applying them twice changes nothing."""

    fields: dict[str, bytes | None] = field(default_factory=dict)
    """Of its entry. None removes one."""
    records: list[tuple[int, bytes]] = field(default_factory=list)
    checkpoints: dict[int, bytes | None] = field(default_factory=dict)
    dropped_through_tick: int | None = None

    def set_head(self, head: bytes) -> None:
        self.fields["head"] = head

    def clear_attempts(self) -> None:
        self.fields["attempts"] = b"0"

    def set_viewer(self, viewer_id: str, record: bytes | None) -> None:
        self.fields[VIEWER + viewer_id] = record

    def add_record(self, tick: int, record: bytes) -> None:
        self.records.append((tick, record))

    def drop_records(self, through_tick: int) -> None:
        self.dropped_through_tick = through_tick

    def set_checkpoint(self, tick: int, checkpoint: bytes | None) -> None:
        self.checkpoints[tick] = checkpoint

    def add(self, later: "Writes") -> None:
        self.fields |= later.fields
        self.records += later.records
        self.checkpoints |= later.checkpoints
        if later.dropped_through_tick is not None:
            self.dropped_through_tick = later.dropped_through_tick

    @property
    def size(self) -> int:
        values = *self.fields.values(), *self.checkpoints.values(), *(it[1] for it in self.records)
        return sum(len(value) for value in values if value)

    @property
    def fits_tail(self) -> bool:
        removes = self.dropped_through_tick is not None or None in self.fields.values()
        return not (removes or self.checkpoints)

    def arguments(self) -> list[Argument]:
        """For `apply_writes`, in the Lua. Removals come last, so that a full Redis refuses all."""
        hashes = ("entry", self.fields.items()), ("checkpoints", self.checkpoints.items())
        found = list(_commands("ZADD", "journal", [part for it in self.records for part in it]))
        for name, items in hashes:
            found += _commands("HSET", name, [x for k, v in items if v is not None for x in (k, v)])
        for name, items in hashes:
            found += _commands("HDEL", name, [k for k, v in items if v is None])
        if self.dropped_through_tick is not None:
            found += _commands("ZREMRANGEBYSCORE", "journal", ["-inf", self.dropped_through_tick])
        return found

    def packed(self, position: int) -> bytes:
        """As an item of the tail."""
        fields = ((0, name.encode(), value or b"") for name, value in self.fields.items())
        records = ((tick, b"", record) for tick, record in self.records)
        return _POSITION.pack(position) + b"".join(
            _ITEM.pack(tick, len(name), len(value)) + name + value
            for tick, name, value in itertools.chain(fields, records)
        )

    @classmethod
    def of_tail(cls, items: Sequence[bytes], position: int) -> tuple[Self, int]:
        """The writes that follow a position with no gap, and the last position among them."""
        writes = cls()
        for item in items:
            if item[: _POSITION.size] == _POSITION.pack(position + 1):
                position, offset = position + 1, _POSITION.size
                while offset + _ITEM.size <= len(item):
                    tick, name_length, length = _ITEM.unpack_from(item, offset)
                    start = offset + _ITEM.size + name_length
                    name, offset = item[start - name_length : start], start + length
                    if name:
                        writes.fields[name.decode(errors="replace")] = item[start:offset]
                    else:
                        writes.add_record(tick, item[start:offset])
        return writes, position


def _commands(command: str, key: str, arguments: Sequence[Argument]) -> Iterator[Argument]:
    for first in range(0, len(arguments), _ARGUMENTS_MAX):
        part = arguments[first : first + _ARGUMENTS_MAX]
        yield from (command, key, len(part), *part)
