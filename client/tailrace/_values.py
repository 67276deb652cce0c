"""What calls return."""

import itertools
import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, Literal, Self, TypeVar

from tailrace.contract.errors import NotFound
from tailrace.v1 import scene_pb2, session_pb2, state_pb2
from tailrace_scene.core.normal_names import normal
from tailrace_scene.core.problems import unknown
from tailrace_scene.core.view import Point

_SHOWN_MAX = 20  # entries in a repr

T = TypeVar("T")

Mode = Literal["live", "stepped"]
Status = Literal["running", "idle", "paused", "stalled", "failed", "finished"]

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
    session_pb2.STATUS_FINISHED: "finished",
}
_EVENT_KINDS: dict[int, Literal["started", "finished", "failed", "closed"]] = {
    session_pb2.SESSION_EVENT_KIND_STARTED: "started",
    session_pb2.SESSION_EVENT_KIND_FINISHED: "finished",
    session_pb2.SESSION_EVENT_KIND_FAILED: "failed",
    session_pb2.SESSION_EVENT_KIND_CLOSED: "closed",
}


@dataclass(frozen=True)
class Scene:
    """One revision of a stored scene. A revision never changes."""

    name: str
    """The name that the scene is stored under. It is "OWNER/NAME" if it has an owner."""
    revision: str
    """The ID of this version of the scene: 64 hexadecimal digits."""
    tick_hz: int
    """Ticks in a second of game time."""
    players: int
    """The number of seats."""
    description: str = ""
    """What the scene says that it is."""
    owner: str | None = None
    """The name of the author token that it belongs to, or None."""
    shared: bool = field(default=False, compare=False)
    """Whether everyone may see it. A session's scene has no metadata, and if owned says False."""
    metadata: Mapping[str, Any] = field(default_factory=dict, compare=False)
    """The JSON data that was stored with its name."""

    @classmethod
    def _from_wire(cls, message: scene_pb2.Scene) -> Self:
        facts = message.tick_hz, message.players, message.description
        ownership = message.owner or None, message.shared, json.loads(message.metadata_json or "{}")
        return cls(message.name, message.revision, *facts, *ownership)


@dataclass(frozen=True)
class SessionInfo:
    """Facts about a session at one moment, from `Session.info` or `Client.sessions`."""

    id: str
    """The session's ID, for `Client.session`."""
    scene: Scene
    """The revision that it runs."""
    mode: Mode
    """Whether it ticks by the clock, or only when it is stepped."""
    seed: int
    """The seed of its random numbers."""
    tick: int
    """The tick that it has reached."""
    status: Status
    """What it is doing. `cause` explains "stalled" and "failed"."""
    cause: str
    """Why it has stalled or failed, and otherwise empty."""
    players: tuple[int, ...]
    """The seats that are taken."""
    viewers: int
    """The number of its players and spectators."""
    server: str
    """The HOST:PORT of the sim server that holds it."""
    epoch: int
    """A count that rises by one each time a server restores the session."""
    created: datetime
    """When it was created, in UTC."""
    params: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """Its value for each of the scene's parameters."""
    code: str | None = None
    """Its join code, if the scene has `join_code`."""
    locked: bool = False
    """Whether it lets nobody new take a seat."""
    result: Any = field(default=None, hash=False)
    """What a script gave to `world.finish`, once the status is "finished"."""
    unranked: bool = False
    """Whether it is a fork, from a recording, or an author's with no scope `play`. Such a
    session stores no saved data and no scores, and its result may be staged.
    """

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
            json.loads(message.params_json or "{}"),
            message.code or None,
            message.locked,
            json.loads(message.result_json or "null"),
            message.unranked,
        )


@dataclass(frozen=True)
class SessionEvent:
    """A session has started or ended, from `Client.follow_sessions`."""

    cursor: str
    """Keep this once the event has been dealt with, and give it as `after` to carry on."""
    kind: Literal["started", "finished", "failed", "closed"]
    """What happened. Only a session that has neither finished nor failed is "closed"."""
    session: SessionInfo
    """The session as it was then, with its `result` or `cause`."""
    time: datetime
    """When it was announced, in UTC."""

    @classmethod
    def _from_wire(cls, message: session_pb2.FollowSessionsResponse) -> Self:
        event = message.event
        session = SessionInfo._from_wire(event.session)
        return cls(message.cursor, _EVENT_KINDS[event.kind], session, event.time.ToDatetime(UTC))


@dataclass(frozen=True)
class EntityState:
    """One entity's place and motion, from `State`'s `entities`. All is in world space."""

    path: str
    """Its ancestors' names and its own, as in "room/torch"."""
    position: Point
    """Where it is, in units."""
    rotation_deg: float
    """Its rotation in degrees, counter-clockwise."""
    velocity: Point
    """Its velocity, in units a second."""
    angular_velocity_deg: float
    """How fast it turns, in degrees a second."""


@dataclass(frozen=True)
class Event:
    """An event that a script sent with `world.emit`."""

    tick: int
    """The tick in which it was sent."""
    name: str
    """The name that the script gave it."""
    data: Any
    """Its JSON data."""
    player: int | None
    """The seat that it was for, or None if it was for everyone."""

    @classmethod
    def _from_wire(cls, message: state_pb2.Event) -> Self:
        return cls(
            message.tick, message.name, json.loads(message.data_json), message.player or None
        )


@dataclass(frozen=True)
class Contact:
    """Two colliders began or ceased to touch."""

    tick: int
    """The tick in which it happened."""
    began: bool
    """True when they began to touch, and False when they parted."""
    entities: tuple[str, str]
    """The two entities' paths."""
    point: Point
    """Where they touched, in the world."""
    normal: Point
    """A unit vector from the first entity toward the second."""
    impulse: float
    """The impulse that it took to stop them. It is 0 for a sensor, and when they part."""


@dataclass(frozen=True)
class Sound:
    """One playing of a sound."""

    tick: int
    """The tick in which it began."""
    name: str
    """Its name in the scene."""
    voice: int
    """The number that `world.audio.play` gave it."""
    volume: float
    """Its volume, before its bus and its position have their effect."""
    pitch: float
    """What its speed is multiplied by."""
    position: Point | None
    """Where it is in the world, or None if it is heard everywhere."""
    player: int | None
    """The one seat that hears it, or None for everyone."""
    variant: int
    """The index of its file, among the sound's."""

    @classmethod
    def _from_wire(cls, message: state_pb2.Sound) -> Self:
        position = _point(message.position) if message.HasField("position") else None
        levels, player = (message.volume, message.pitch), message.player or None
        return cls(
            message.tick, message.name, message.voice, *levels, position, player, message.variant
        )


class _NoSuchKey(NotFound, KeyError):
    __str__ = Exception.__str__  # KeyError's own would put the message in quotes


class _ByPath(Mapping[str, T]):
    """Keyed by path. The end of only one path finds it too. Values are made when asked for."""

    def __init__(
        self, kind: str, paths: Callable[[], Iterable[str]], make: Callable[[int], T]
    ) -> None:
        self._kind, self._paths, self._make = kind, paths, make

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {path: index for index, path in enumerate(self._paths())}

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in self._indices:
            by_name.setdefault(path.rpartition("/")[2], []).append(path)
        return by_name

    def __getitem__(self, key: str) -> T:
        key = normal(key) if isinstance(key, str) else key
        if key in self._indices:
            return self._make(self._indices[key])
        namesakes = self._by_name.get(str(key).rpartition("/")[2], ())
        paths = [path for path in namesakes if path.endswith(f"/{key}")]
        if len(paths) == 1:
            return self[paths[0]]
        if paths:
            raise _NoSuchKey(f'"{key}" could be any of {", ".join(paths[:8])}; give its path')
        raise _NoSuchKey(unknown(self._kind, str(key), self._indices))

    def __iter__(self) -> Iterator[str]:
        return iter(self._indices)

    def __len__(self) -> int:
        return len(self._indices)

    def __repr__(self) -> str:
        shown = [f"{path!r}: {self[path]!r}" for path in itertools.islice(self, _SHOWN_MAX)]
        more = [f"and {len(self) - len(shown)} more"] * (len(self) > len(shown))
        return "{" + ", ".join(shown + more) + "}"


@dataclass(frozen=True)
class State:
    """A world between two ticks, from `Session.step` or `Session.state`."""

    tick: int
    """The last tick that has run."""
    digest: str
    """A hash of the whole world. Two runs that agree to the bit have the same digest."""
    entities: Mapping[str, EntityState]
    """The entities that have a name, by path ("room/torch") or by a name that no other has."""
    scripts: Mapping[str, dict[str, Any]]
    """Each script's fields as JSON, by "Name", or by "entity/Name" for one on an entity."""
    events: Sequence[Event]
    """What scripts emitted. From `Session.state`, it is the last 256 events. From `Session.step`,
    it is those of the ticks that ran, up to 2 MiB; if there were more, the event
    `tailrace.events_missed` comes first.
    """
    contacts: Sequence[Contact]
    """From `Session.state`, the last 256 contacts. From `Session.step`, those of the ticks that
    ran, up to some 14,000.
    """
    worldspace: str | None
    """The worldspace that the game is in, or None."""
    room: str | None
    """The room that the game is in, or None."""
    contacts_missed: int = 0
    """How many of a step's earlier contacts did not fit in `contacts`."""
    sounds: Sequence[Sound] = ()
    """The sounds that began. From `Session.state`, it is the last 256. From `Session.step`, it is
    the last 4096 of the ticks that ran, and the first step has those of tick 0 too.
    """
    playing: Sequence[Sound] = ()
    """The sounds that are playing, with their volume, pitch and position now."""

    @classmethod
    def _from_wire(cls, message: state_pb2.State) -> Self:
        entities, scripts = message.entities, message.scripts

        def entity(index: int) -> EntityState:
            item = entities[index]
            position, velocity = _point(item.position), _point(item.velocity)
            return EntityState(
                item.path, position, item.rotation_deg, velocity, item.angular_velocity_deg
            )

        def script_paths() -> Iterator[str]:
            return _numbered(f"{item.entity}/{item.name}".lstrip("/") for item in scripts)

        contacts = [
            Contact(
                c.tick, c.began, (c.first, c.second), _point(c.point), _point(c.normal), c.impulse
            )
            for c in message.contacts
        ]
        return cls(
            message.tick,
            message.digest,
            _ByPath("entity", lambda: (item.path for item in entities), entity),
            _ByPath("script", script_paths, lambda index: json.loads(scripts[index].fields_json)),
            list(map(Event._from_wire, message.events)),
            contacts,
            message.worldspace or None,
            message.room or None,
            message.contacts_missed,
            list(map(Sound._from_wire, message.sounds)),
            list(map(Sound._from_wire, message.playing)),
        )


def _numbered(names: Iterable[str]) -> Iterator[str]:
    """Each name, with "#2" and so on after one that has come before."""
    seen = Counter[str]()
    for name in names:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name}#{seen[name]}"


def _point(vector: state_pb2.Vector) -> Point:
    return vector.x, vector.y
