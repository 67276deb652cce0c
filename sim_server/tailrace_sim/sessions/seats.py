"""A session's viewers, the seats that they hold, and the numbering of their inputs."""

import asyncio
import secrets
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from tailrace.contract.errors import AlreadyExists, InvalidArgument, NotFound, ResourceExhausted
from tailrace.contract.wire import check_control, check_input, viewport_from_wire
from tailrace.v1 import input_pb2, session_pb2
from tailrace_engine.core.inputs import Input, Left, Profile, Seated
from tailrace_runtime.snapshot import Snapshot
from tailrace_runtime.views import resolve_view
from tailrace_scene.core import limits
from tailrace_scene.core.view import Viewport, ViewSpec
from tailrace_scene.features.ui.layout.resolved_view import ResolvedView
from tailrace_sim.history.records import Identity, ViewerRecord
from tailrace_sim.sessions.input_translation import seen_frame, world_input

_VIEWPORTS_KEPT = 32
# A client that is only finding another server comes back within these, with its keys still down.
_DROPPED_GRACE_S = 1.0
_RESTORED_GRACE_S = 4.0
_RESERVED_S = 20.0  # for a page to load and connect
_UNSEEN_VIEWPORT = Viewport(1280, 720)  # for a player who has only ever sent keys in a step


@dataclass(eq=False)
class Viewer:
    """Someone who has joined a session, as a player or a spectator. It outlives a dropped stream.

    `sequence` numbers the last input received from it, and `acknowledged` the last one stored.
    """

    id: str
    player: int
    """0 for a spectator."""
    viewports: deque[tuple[int, Viewport]]
    """Recent ones with their versions, newest last."""
    sequence: int = 0
    acknowledged: int = 0
    identity: Identity = field(default_factory=Identity)
    stream: object | None = None
    """Whatever stands for its Join stream, while it has one."""
    away_since: float = field(default_factory=time.monotonic)
    release_keys_at: float | None = None
    """When its keys and pointers are to be released, unless it has a stream again by then."""
    has_left: bool = False
    is_restored: bool = False
    """Its last stream was to an earlier run of the session."""
    listeners: set[asyncio.Event] = field(default_factory=set)
    oldest_unshown_input: tuple[int, float] | None = None
    """An input that no frame has reflected yet: its number, and when it came."""
    _reflected: deque[tuple[int, int]] = field(default_factory=lambda: deque(maxlen=64))
    """Recent ticks, each with the number of the last input that it applied."""

    @classmethod
    def restored(cls, viewer_id: str, record: ViewerRecord) -> "Viewer":
        viewports = deque([(record.viewport_version, record.viewport)], _VIEWPORTS_KEPT)
        viewer = cls(viewer_id, record.player, viewports, record.sequence, is_restored=True)
        viewer.identity = record.identity
        viewer.stored(record.sequence, 0)
        viewer.release_keys_at = time.monotonic() + _RESTORED_GRACE_S
        return viewer

    @property
    def viewport(self) -> Viewport:
        return self.viewports[-1][1]

    def record(self) -> ViewerRecord:
        version = self.viewports[-1][0]
        return ViewerRecord(self.player, self.sequence, self.viewport, version, self.identity)

    def stored(self, sequence: int, tick: int) -> None:
        """Inputs up to a sequence number are in the journal, and apply by that tick."""
        self.acknowledged = sequence
        if self._reflected and self._reflected[-1][0] == tick:
            self._reflected.pop()
        self._reflected.append((tick, sequence))
        self.notify()

    def sequence_at(self, tick: int) -> int:
        """The number of its last input that a frame of that tick reflects."""
        return next((sequence for at, sequence in reversed(self._reflected) if at <= tick), 0)

    def attach_stream(self, stream: object) -> None:
        self.stream, self.release_keys_at = stream, None

    def lose_stream(self) -> None:
        self.stream, self.away_since = None, time.monotonic()
        self.release_keys_at = self.away_since + _DROPPED_GRACE_S

    def notify(self) -> None:
        for listener in self.listeners:
            listener.set()


class Seats:
    """Gives viewers their player numbers, and turns their messages into the engine's inputs.

    A method that returns inputs has already updated its state as if they had been applied, so the
    caller must add them to the journal.
    """

    def __init__(
        self,
        count: int,
        controls: Sequence[str],
        viewers: Mapping[str, ViewerRecord],
        seated: Mapping[int, Viewport],
        view_at: Callable[[int | None], Snapshot],
    ) -> None:
        self.viewers = {key: Viewer.restored(key, record) for key, record in viewers.items()}
        self.seated = dict(seated)
        """Each player's viewport. After a fork or a step's inputs, a player may have no viewer."""
        self.controls = controls
        self._count = count
        self._view_at = view_at
        self._reserved: dict[int, tuple[str, float]] = {}
        """The seats that join-or-create has promised: to which request, and until when."""

    def find(self, viewer_id: str) -> Viewer:
        if viewer_id not in self.viewers:
            raise NotFound("the session has no such viewer; it may have left")
        return self.viewers[viewer_id]

    def free(self) -> list[int]:
        """The seats that nobody has, or has been promised."""
        now = time.monotonic()
        self._reserved = {seat: item for seat, item in self._reserved.items() if item[1] > now}
        taken = {viewer.player for viewer in self.viewers.values()} | self._reserved.keys()
        return [seat for seat in range(1, self._count + 1) if seat not in taken]

    def reserve(self, request_id: str, *, is_open: bool) -> int:
        """Keep a seat for whoever asks for it by its number. Returns 0 if there is none."""
        free = self.free() if is_open else []
        own = [seat for seat, item in self._reserved.items() if item[0] == request_id]
        if seat := next(iter(own + free), 0):
            self._reserved[seat] = request_id, time.monotonic() + _RESERVED_S
        return seat

    def enter(
        self, hello: session_pb2.Hello, profile: Profile, *, is_locked: bool
    ) -> tuple[Viewer, list[Input]]:
        viewport = viewport_from_wire(hello.viewport)
        if len(hello.viewer_id) > limits.ID_LENGTH_MAX:
            raise InvalidArgument(f"a viewer_id has at most {limits.ID_LENGTH_MAX} characters")
        player = 0 if hello.spectate else self._free_seat(hello.player, is_locked)
        if not player and len(self.viewers) >= limits.VIEWERS_MAX:  # a free seat is always open
            raise ResourceExhausted(f"the session has its limit of {limits.VIEWERS_MAX} viewers")
        viewer_id = hello.viewer_id or secrets.token_hex(16)
        viewer = Viewer(viewer_id, player, deque([(0, viewport)], _VIEWPORTS_KEPT))
        self.viewers[viewer_id] = viewer
        self._reserved.pop(player, None)
        inputs = self._seat(player, viewport, self.seated)
        if player and profile != Profile():
            inputs = [Seated(player, viewport, profile)]
        return viewer, inputs

    def leave(self, viewer: Viewer) -> list[Input]:
        del self.viewers[viewer.id]
        viewer.has_left = True
        viewer.notify()
        return [Left(viewer.player)] if self.seated.pop(viewer.player, None) else []

    def receive(self, viewer: Viewer, message: session_pb2.SequencedInput) -> list[Input]:
        """Check a message's number and content, and translate it with `world_input`."""
        if message.sequence != viewer.sequence + 1:
            raise InvalidArgument(f"input {viewer.sequence + 1} is next, not {message.sequence}")
        check_input(message.input, spectator=not viewer.player)
        viewer.sequence += 1
        viewer.oldest_unshown_input = viewer.oldest_unshown_input or (
            viewer.sequence,
            time.monotonic(),
        )
        viewport = viewer.viewport
        if message.input.HasField("resize"):
            viewer.viewports.append((viewer.sequence, viewport_from_wire(message.input.resize)))
            viewer.notify()
        elif seen := seen_frame(message.input):
            viewport = dict(viewer.viewports).get(seen.viewport_version, viewport)
        return self._translate(viewer.player, message.input, viewport, self.seated)

    def receive_direct(self, messages: Sequence[session_pb2.PlayerInput]) -> list[Input]:
        """Translate the inputs that a Step call carries: all of them, or none if one is wrong."""
        seated = dict(self.seated)
        inputs: list[Input] = []
        for message in messages:
            player = self._existing_seat(message.player or 1)
            check_input(message.input)
            check_control(
                message.input, [*self.controls, *seated.get(player, _UNSEEN_VIEWPORT).elements]
            )
            if player not in seated and message.input.WhichOneof("event") in ("pointer", "wheel"):
                raise InvalidArgument(
                    f"player {player} has no viewport yet, so send a resize first"
                )
            if player not in seated and not message.input.HasField("resize"):
                inputs += self._seat(player, _UNSEEN_VIEWPORT, seated)
            viewport = seated.get(player, _UNSEEN_VIEWPORT)
            inputs += self._translate(player, message.input, viewport, seated)
        self.seated = seated
        return inputs

    def _translate(
        self,
        player: int,
        message: input_pb2.Input,
        viewport: Viewport,
        seated: dict[int, Viewport],
    ) -> list[Input]:
        if message.HasField("resize"):
            return self._seat(player, viewport_from_wire(message.resize), seated)
        seen = seen_frame(message)

        def resolved_view() -> ResolvedView:
            return resolve_view(
                self._view_at(seen.tick if seen else None), ViewSpec(viewport, player)
            )

        return [world_input(player, message, resolved_view)]

    @staticmethod
    def _seat(player: int, viewport: Viewport, seated: dict[int, Viewport]) -> list[Input]:
        if not player or seated.get(player) == viewport:
            return []
        seated[player] = viewport
        return [Seated(player, viewport)]

    def _free_seat(self, wanted: int, is_locked: bool) -> int:
        if not wanted:
            return 0 if is_locked else next(iter(self.free()), 0)
        if any(viewer.player == wanted for viewer in self.viewers.values()):
            raise AlreadyExists(f"seat {wanted} is taken")
        if is_locked:
            raise AlreadyExists(f"the session is locked, so seat {wanted} cannot be taken")
        return self._existing_seat(wanted)

    def _existing_seat(self, player: int) -> int:
        if player > self._count:
            raise InvalidArgument(
                f"the scene has {self._count} seats, so there is no player {player}"
            )
        return player
