"""What calls return."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Literal, Self

from tailrace._errors import NotFound
from tailrace.v1 import scene_pb2, session_pb2, state_pb2
from tailrace_scene.problems import unknown
from tailrace_scene.view import Point

Mode = Literal["live", "stepped"]
Status = Literal["running", "idle", "paused", "stalled", "failed"]

MODES: dict[Mode, session_pb2.Mode.ValueType] = {
    "live": session_pb2.MODE_LIVE,
    "stepped": session_pb2.MODE_STEPPED,
}
_STATUSES: dict[session_pb2.Status.ValueType, Status] = {
    session_pb2.STATUS_RUNNING: "running",
    session_pb2.STATUS_IDLE: "idle",
    session_pb2.STATUS_PAUSED: "paused",
    session_pb2.STATUS_STALLED: "stalled",
    session_pb2.STATUS_FAILED: "failed",
}


@dataclass(frozen=True)
class Scene:
    """One immutable revision of a stored scene."""

    name: str
    revision: str
    tick_hz: int
    players: int

    @classmethod
    def _from_wire(cls, message: scene_pb2.Scene) -> Self:
        return cls(message.name, message.revision, message.tick_hz, message.players)


@dataclass(frozen=True)
class SessionInfo:
    """A session at one moment. `cause` says why it has stalled or failed."""

    id: str
    scene: Scene
    mode: Mode
    seed: int
    tick: int
    status: Status
    cause: str
    players: tuple[int, ...]
    viewers: int
    server: str
    epoch: int
    created: datetime

    @classmethod
    def _from_wire(cls, message: session_pb2.Session) -> Self:
        return cls(
            message.id,
            Scene._from_wire(message.scene),
            "stepped" if message.mode == session_pb2.MODE_STEPPED else "live",
            message.seed,
            message.tick,
            _STATUSES[message.status],
            message.cause,
            tuple(message.players),
            message.viewers,
            message.server,
            message.epoch,
            message.create_time.ToDatetime(UTC),
        )


@dataclass(frozen=True)
class EntityState:
    """An entity's place and motion in the world."""

    path: str
    position: Point
    rotation_deg: float
    velocity: Point
    angular_velocity_deg: float


class _NoSuchEntity(NotFound, KeyError):
    __str__ = Exception.__str__  # KeyError's own would put the message in quotes


class _Entities(Mapping[str, EntityState]):
    """Keyed by path. A bare name that only one entity has finds it too."""

    def __init__(self, messages: Sequence[state_pb2.EntityState]) -> None:
        self._messages = messages

    @cached_property
    def _by_path(self) -> dict[str, state_pb2.EntityState]:
        return {message.path: message for message in self._messages}

    @cached_property
    def _by_name(self) -> dict[str, state_pb2.EntityState | None]:
        names = [path.rpartition("/")[2] for path in self._by_path]
        counts = Counter(names)
        return {
            name: message if counts[name] == 1 else None
            for name, message in zip(names, self._by_path.values(), strict=True)
        }

    def __getitem__(self, key: str) -> EntityState:
        message = self._by_path.get(key) or self._by_name.get(key)
        if message is not None:
            return EntityState(
                message.path,
                (message.position.x, message.position.y),
                message.rotation_deg,
                (message.velocity.x, message.velocity.y),
                message.angular_velocity_deg,
            )
        if key in self._by_name:
            paths = [path for path in self._by_path if path.endswith(f"/{key}")]
            raise _NoSuchEntity(f'"{key}" could be any of {", ".join(paths[:8])}; give its path')
        raise _NoSuchEntity(unknown("entity", str(key), self._by_path))

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_path)

    def __len__(self) -> int:
        return len(self._messages)

    def __repr__(self) -> str:
        return f"<{len(self)} entities>"


@dataclass(frozen=True)
class State:
    """A world between two ticks. `entities` has those with a name, by path or unique name."""

    tick: int
    digest: str
    entities: Mapping[str, EntityState]

    @classmethod
    def _from_wire(cls, message: state_pb2.State) -> Self:
        return cls(message.tick, message.digest, _Entities(message.entities))
