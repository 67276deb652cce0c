"""All that a worker needs to draw one tick, for any view."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from cachetools import LRUCache

from tailrace_runtime.arrays import Array, pack_arrays, pack_in_chunks, unpack_arrays
from tailrace_runtime.sounding import Sounding
from tailrace_scene.core import limits

_versions = itertools.count(1)


@dataclass(frozen=True, eq=False)
class Section:
    """One part of a snapshot: arrays that nobody changes. Each new section has a new version."""

    KINDS: ClassVar[dict[str, type["Section"]]] = {}

    version: int = field(default_factory=lambda: next(_versions), kw_only=True)

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        Section.KINDS[cls.__name__] = cls

    def arrays(self) -> dict[str, Array]:
        names = (name for name in self.__dataclass_fields__ if name not in ("KINDS", "version"))
        return {name: getattr(self, name) for name in names}

    def is_like(self, other: "Section") -> bool:
        pairs = zip(self.arrays().values(), other.arrays().values(), strict=True)
        return all(
            mine.shape == theirs.shape and mine.tobytes() == theirs.tobytes()
            for mine, theirs in pairs
        )

    def unless_like(self, old: Self | None) -> Self:
        """The old section if its content is the same, so that it is not sent again, or the new."""
        return old if old is not None and self.is_like(old) else self


class MissingSection(KeyError):
    """A packed snapshot leaves out a section that its receiver does not have."""


S = TypeVar("S", bound=Section)

Key = tuple[type[Section], str]
Versions = Mapping[Key, int]

_OVERHEAD_BYTES = 50_000  # roughly, of a snapshot's objects and what is worked out from them


@dataclass(frozen=True)
class Snapshot:
    """A tick's sections, by kind and name."""

    tick: int
    sections: Mapping[Key, Section]
    source: str = ""
    """The process that made it, if that could be any of several.

    Versions are unique only within one.
    """
    sounding: Sounding | None = None
    """None in a scene with no sounds. It is no section, so no worker gets it or draws for it."""

    def one(self, kind: type[S], name: str = "") -> S:
        section = self.sections[kind, name]
        assert isinstance(section, kind)
        return section

    def for_player(self, kind: type[S], player: int) -> S:
        """A player's own section if there is one, and otherwise the shared one."""
        return self.one(kind, str(player) if (kind, str(player)) in self.sections else "")

    def all(self, kind: type[S]) -> Mapping[str, S]:
        return self._by_kind.get(kind, {})

    @cached_property
    def _by_kind(self) -> dict[type, dict[str, Any]]:
        kinds: dict[type, dict[str, Any]] = {}
        for (kind, name), section in self.sections.items():
            kinds.setdefault(kind, {})[name] = section
        return kinds

    def versions(self) -> Versions:
        return {key: section.version for key, section in self.sections.items()}

    def pack(self, known: Versions) -> bytes:
        """The snapshot, less the arrays of sections that the receiver already has."""
        return pack_arrays(self._arrays(known))

    def pack_in_chunks(self, known: Versions) -> Iterator[tuple[bytes, bool]]:
        """As `pack`, in chunks that fit in messages, each with whether more follow."""
        return pack_in_chunks(self._arrays(known), limits.CHUNK_BYTES_MAX)

    def _arrays(self, known: Versions) -> dict[str, Array]:
        arrays: dict[str, Array] = {"tick": np.array(self.tick)}
        for (kind, name), section in self.sections.items():
            prefix = f"{kind.__name__}/{name}/"
            arrays[prefix + "version"] = np.array(section.version)
            if known.get((kind, name)) != section.version:
                arrays |= {prefix + column: array for column, array in section.arrays().items()}
        return arrays

    @classmethod
    def unpack(cls, packed: bytes | memoryview, previous: "Snapshot | None") -> "Snapshot":
        arrays = unpack_arrays(packed)
        tick = int(arrays.pop("tick"))
        grouped: dict[Key, dict[str, Array]] = {}
        for path, array in arrays.items():
            kind, name, column = path.split("/")
            grouped.setdefault((Section.KINDS[kind], name), {})[column] = array
        kept = previous.sections if previous else {}
        sections = {}
        for key, columns in grouped.items():
            version = int(columns.pop("version"))
            if not columns and key in kept:
                sections[key] = kept[key]
            elif columns or key[0].__dataclass_fields__.keys() <= {"KINDS", "version"}:
                sections[key] = key[0](**columns, version=version)
            else:
                raise MissingSection(key)
        return cls(tick, sections)


def snapshot_cache(bytes_max: int) -> LRUCache[Any, Snapshot]:
    def size(snapshot: Snapshot) -> int:
        arrays = (array for item in snapshot.sections.values() for array in item.arrays().values())
        return min(_OVERHEAD_BYTES + sum(array.nbytes for array in arrays), bytes_max)

    return LRUCache(bytes_max, size)
