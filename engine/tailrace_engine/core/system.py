"""The base of every system, and what a tick gives it."""

import enum
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from tailrace_engine.core.inputs import Input
from tailrace_runtime.arrays import Array, Arrays
from tailrace_runtime.snapshot import Section


class WorldError(Exception):
    """The world cannot go on. The message is for the scene's author."""


class Tick(NamedTuple):
    """What a system's `step` is given: the tick's number and its inputs."""

    number: int
    inputs: Sequence[Input]
    span: float = 1
    """The game time to simulate, in ticks. It is 0 in a pause."""
    repeat: int = 0
    """Counts from 0, where the phases from FORCES to FIELDS run several times in a fast tick."""
    entered: int | None = None
    """In those phases: the tick of game time that this step enters, if it enters one."""


@dataclass(frozen=True)
class Seed:
    """The session's seed. All randomness in a world follows from it."""

    value: int

    @property
    def bits(self) -> int:
        """The seed as the 32 bits that noise functions take."""
        return (self.value ^ self.value >> 32) & 0xFFFFFFFF


class Phase(enum.IntEnum):
    """The parts of a tick, in order."""

    BEGIN = enum.auto()
    WORLDSPACE = enum.auto()
    """A worldspace or a room that a script asked for is entered."""
    INPUT = enum.auto()
    SCRIPTS = enum.auto()
    TIMERS = enum.auto()
    ANIMATION = enum.auto()
    FORCES = enum.auto()
    PHYSICS = enum.auto()
    CONTACTS = enum.auto()
    """Scripts' contact hooks run."""
    FIELDS = enum.auto()
    EFFECTS = enum.auto()
    """What depends on the bodies and the fields but affects neither, such as grass."""
    VIEW = enum.auto()
    """Cameras and screens. Their sections alone say where things are on a viewer's screen."""
    EXTRACT = enum.auto()
    """For systems that only fill snapshots."""


class System:
    """One step of the tick, with the state that it owns. It overrides what it needs.

    It is made once for each world, and is given whatever its constructor's annotations ask for: see
    `Container`. Its phase and what it reads and writes decide its place: see `schedule`. Every
    method is called on all systems in that one order.
    """

    name: ClassVar[str]
    """It labels the system in the debug view, and is the prefix of its keys in a checkpoint."""
    phase: ClassVar[Phase]
    reads: ClassVar[tuple[str, ...]] = ()
    writes: ClassVar[tuple[str, ...]] = ()
    adds: ClassVar[tuple[str, ...]] = ()
    """Sums that several systems may add to, such as the loads on bodies."""

    def populate(self) -> None:
        """Make the scene's entities. No author's code may run, so any thread can call this."""

    def prepare(self) -> None:
        """Set the first values that scripts may read as they start."""

    def start(self) -> None:
        """Make tick 0."""

    def step(self, tick: Tick) -> None:
        """Advance by one tick."""

    def save(self) -> Arrays:
        """All that later ticks depend on. The arrays may be live: the caller copies them."""
        return {}

    def load(self, saved: Arrays) -> None:
        """Continue from what `save` gave, and rebuild whatever is derived from it."""

    def extract(self) -> Iterator[tuple[str, Section]]:
        """The named sections that workers draw from. An unchanged one is the same object."""
        return iter(())


def prefixed(prefix: str, arrays: Arrays) -> dict[str, Array]:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def parts(arrays: Arrays) -> dict[str, dict[str, Array]]:
    """As `part`, for every prefix at once.

    Prefixes must have no slash, and a missing one is empty.
    """
    found: dict[str, dict[str, Array]] = defaultdict(dict)
    for name, array in arrays.items():
        prefix, _, rest = name.partition("/")
        found[prefix][rest] = array
    return found


def part(prefix: str, arrays: Arrays) -> dict[str, Array]:
    """Undoes `prefixed`."""
    start = prefix + "/"
    return {name[len(start) :]: array for name, array in arrays.items() if name.startswith(start)}
