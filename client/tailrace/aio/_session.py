"""A handle on one session."""

import asyncio
import contextlib
import os
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Self
from urllib.parse import urlencode

import numpy as np
from numpy.typing import NDArray

from tailrace._queries import EntityDetails, RayHit
from tailrace._values import SessionInfo, State
from tailrace.aio._client_state import ClientState
from tailrace.aio._uploads import write_recording_file
from tailrace.aio._viewer import Viewer
from tailrace.contract.connection import Connection, Server
from tailrace.contract.errors import (
    DeadlineExceeded,
    Error,
    InvalidArgument,
    NotFound,
    SessionFailed,
)
from tailrace.contract.wire import json_to_wire, viewport_to_wire
from tailrace.v1 import session_pb2
from tailrace_scene.core import limits
from tailrace_scene.core.view import Point, Viewport

DEFAULT_VIEWPORT = Viewport(1280, 720)


class Session:
    """A running scene, from `Client.create_session`.

    As a context manager, it ends the session for everyone at the end of the block.
    """

    def __init__(
        self, connection: Connection, client_state: ClientState, session_id: str, kept_seat: int = 0
    ) -> None:
        self._id, self._kept_seat = session_id, kept_seat
        self._connection = connection
        self._client_state = client_state

    @property
    def id(self) -> str:
        """The ID that names this session throughout the cluster."""
        return self._id

    def __repr__(self) -> str:
        return f"<Session {self.id}>"

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def join(
        self,
        viewport: Viewport = DEFAULT_VIEWPORT,
        *,
        player: int | None = None,
        name: str | None = None,
        user: str | None = None,
    ) -> Viewer:
        """Join as a player, and return the `Viewer`.

        It takes the seat `player`, or else the first free one. With none free, or in a locked
        session, it spectates. Scripts get `name` and `user`, which says whose saved data and scores
        are this player's. A ticket that has them gives both.
        """
        hello = session_pb2.Hello(player=self._seat(player), name=name or "", user=user or "")
        return await self._enter(viewport, hello)

    async def watch(self, viewport: Viewport = DEFAULT_VIEWPORT) -> Viewer:
        """Join as a spectator, and return the `Viewer`. Scripts are not told of spectators."""
        return await self._enter(viewport, session_pb2.Hello(spectate=True))

    async def step(
        self, ticks: int = 1, *, until: str | None = None, timeout_s: float | None = None
    ) -> State:
        """Apply all the inputs that this client has sent, run some ticks, and return the `State`.

        The session must be stepped or paused. One call runs up to 1,000,000 ticks. After
        `timeout_s` it raises `DeadlineExceeded`, and the ticks that have already run stay.

        With `until`, it stops after the first tick in which a script emits an event of that name.
        `ticks` is then the most that it runs, and the state's `events` say whether the event came.
        """
        if not 0 <= ticks <= limits.STEP_TICKS_MAX:
            raise InvalidArgument(f"a step takes 0 to {limits.STEP_TICKS_MAX:,} ticks, not {ticks}")
        request = session_pb2.StepRequest(
            session_id=self.id, request_id=uuid.uuid4().hex, ticks=ticks, until_event=until or ""
        )
        try:
            async with asyncio.timeout(timeout_s):
                await self._flush()
                response = await self._connection.call(lambda server: server.sessions.Step(request))
        except TimeoutError:
            raise DeadlineExceeded(f"{ticks} ticks took longer than {timeout_s} s") from None
        return State._from_wire(response.state)

    async def spawn(
        self, prefab: str | None = None, /, *, parent: str | None = None, **keys: object
    ) -> None:
        """Add an entity at the next tick, from a scene's keys, over a prefab's if one is named.

        This, `set` and `destroy` are recorded like inputs, so they replay. An edit that is
        impossible when its tick comes is skipped, with the event `tailrace.edit_failed`.
        """
        whole = {**keys, "prefab": prefab} if prefab is not None else keys
        await self._edit(session_pb2.EDIT_ACTION_SPAWN, parent or "", whole)

    async def set(self, entity: str, /, **keys: object) -> None:
        """Change the keys of the entity with this name or path at the next tick.

        The keys merge as they do for a script's `entity.set`.
        """
        await self._edit(session_pb2.EDIT_ACTION_SET, entity, keys)

    async def destroy(self, entity: str) -> None:
        """Remove the entity with this name or path, and its children, at the next tick."""
        await self._edit(session_pb2.EDIT_ACTION_DESTROY, entity, {})

    async def state(self) -> State:
        """Return the world's `State` at the current tick."""
        request = session_pb2.GetStateRequest(session_id=self.id)
        response = await self._connection.call(lambda server: server.sessions.GetState(request))
        return State._from_wire(response.state)

    async def entities(
        self, *, prefab: str | None = None, layer: str | None = None, under: str | None = None
    ) -> list[EntityDetails]:
        """List the `EntityDetails` of the entities that match every filter given, named or not.

        `prefab` keeps the instances of that prefab, `layer` the entities on that layer, and `under`
        the descendants of the entity with that name or path.
        """
        return await self._find(
            session_pb2.FindEntitiesRequest(
                prefab=prefab or "", layer=layer or "", under=under or ""
            )
        )

    async def entity(self, path: str) -> EntityDetails:
        """Return the `EntityDetails` of the entity with this path, or a name that no other has."""
        if not path:
            raise InvalidArgument("give an entity's name or path")
        return (await self._find(session_pb2.FindEntitiesRequest(entity=path)))[0]

    async def raycast(
        self,
        start: Point,
        end: Point,
        *,
        layers: Sequence[str] | None = None,
        sensors: bool = False,
    ) -> RayHit | None:
        """Return a `RayHit` on the first collider from `start` to `end`, or None."""
        request = session_pb2.RaycastRequest(
            session_id=self.id,
            layers=[layers] if isinstance(layers, str) else layers,
            sensors=sensors,
        )
        (request.start.x, request.start.y), (request.end.x, request.end.y) = start, end
        response = await self._connection.call(lambda server: server.sessions.Raycast(request))
        is_hit = response.HasField("hit") and (layers is None or len(layers) > 0)
        return RayHit._from_wire(response.hit) if is_hit else None

    async def info(self) -> SessionInfo:
        """Return a `SessionInfo`, with the session's scene, status, players and server."""
        request = session_pb2.GetSessionRequest(session_id=self.id)
        response = await self._connection.call(lambda server: server.sessions.GetSession(request))
        return SessionInfo._from_wire(response.session)

    async def field(self, name: str) -> NDArray[np.float32]:
        """Return a field's values, as (height, width[, channels]) with row 0 at the top."""
        request = session_pb2.ReadFieldRequest(session_id=self.id, name=name)

        async def read(server: Server) -> list[session_pb2.ReadFieldResponse]:
            return [part async for part in server.sessions.ReadField(request)]

        parts = await self._connection.call(read)
        values = np.frombuffer(bytearray().join(part.chunk for part in parts), "<f4")
        height, width, channels = parts[0].height, parts[0].width, parts[0].channels
        return values.reshape((height, width) if channels == 1 else (height, width, channels))

    async def kick(self, player: int) -> None:
        """Remove the player in a seat. Their viewer raises `PermissionDenied` from then on.

        If their ticket names a seat or a user, it is revoked, and the error may be
        `Unauthenticated` instead.
        """
        _check_seat(player)
        request = session_pb2.KickRequest(
            session_id=self.id, player=player, request_id=uuid.uuid4().hex
        )
        await self._connection.call(lambda server: server.sessions.Kick(request))

    async def pause(self) -> None:
        """Stop a live session's clock. While it is paused, it can be stepped."""
        await self._set_paused(True)

    async def resume(self) -> None:
        """Start a paused session's clock again.

        Presses that no step has applied are dropped. Releases, and events from `Viewer.send`, are
        kept.
        """
        await self._set_paused(False)

    async def fork(self, tick: int | None = None) -> "Session":
        """Return a stepped copy of this session, from the current tick or an earlier one."""
        if tick is not None and tick < 0:
            raise InvalidArgument(f"ticks count from 0, so there is no tick {tick}")
        await self._flush()
        request = session_pb2.ForkSessionRequest(
            session_id=self.id, request_id=uuid.uuid4().hex, tick=tick
        )
        response = await self._connection.call(lambda server: server.sessions.ForkSession(request))
        self._client_state.made[response.session.id] = None
        return Session(self._connection, self._client_state, response.session.id)

    async def save(self, path: str | os.PathLike[str]) -> None:
        """Write the session's recording, for `tailrace replay` or `Client.open_recording`."""
        await asyncio.to_thread(write_recording_file, Path(path), await self._recording())

    async def ticket(
        self,
        *,
        player: int | None = None,
        spectate: bool = False,
        expires_in_s: float = 86_400,
        name: str | None = None,
        user: str | None = None,
    ) -> str:
        """Return a token that opens only this session, to give to a player or a spectator.

        It is for the seat `player`, or else the first free one, or with `spectate` for none.
        Whoever joins with it has that `name` and `user`. It is empty if the cluster has no secret.
        """
        if not expires_in_s > 0:
            raise InvalidArgument(f"expires_in_s must be above 0, not {expires_in_s}")
        request = session_pb2.CreateTicketRequest(
            session_id=self.id,
            player=self._seat(player, spectate),
            spectate=spectate,
            expires_in_s=expires_in_s,
            name=name or "",
            user=user or "",
        )
        response = await self._connection.call(lambda server: server.sessions.CreateTicket(request))
        return response.ticket

    async def link(
        self,
        *,
        player: int | None = None,
        spectate: bool = False,
        expires_in_s: float = 86_400,
        name: str | None = None,
        user: str | None = None,
    ) -> str:
        """Return a URL that opens this session in a browser, with a `ticket` if one is needed."""
        player = self._seat(player, spectate) or None
        ticket = await self.ticket(
            player=player, spectate=spectate, expires_in_s=expires_in_s, name=name, user=user
        )
        options = {"player": player} | ({} if ticket else {"name": name, "user": user})
        query = "spectate" if spectate else urlencode({k: v for k, v in options.items() if v})
        url = f"{await self._connection.web_url()}/session/{self.id}{query and '?'}{query}"
        return f"{url}#ticket={ticket}" if ticket else url

    async def close(self) -> None:
        """End the session for everyone. Closing it twice does no harm."""
        if (
            recordings := self._client_state.recordings
        ) is not None and self.id in self._client_state.made:
            with contextlib.suppress(Error):
                recordings[self.id] = await self._recording()
        request = session_pb2.CloseSessionRequest(session_id=self.id)
        with contextlib.suppress(NotFound):
            await self._connection.call(lambda server: server.sessions.CloseSession(request))
        await asyncio.gather(*(viewer.close() for viewer in self._own_viewers()))
        self._client_state.made.pop(self.id, None)

    def _seat(self, player: int | None, spectate: bool = False) -> int:
        """The seat to ask for, or 0 for any. One that `join_or_create` kept is used once."""
        _check_seat(player)
        if player or spectate:
            return player or 0
        seat, self._kept_seat = self._kept_seat, 0
        return seat

    async def _find(self, request: session_pb2.FindEntitiesRequest) -> list[EntityDetails]:
        async def read(server: Server) -> list[session_pb2.FindEntitiesResponse]:
            return [part async for part in server.sessions.FindEntities(request)]

        request.session_id = self.id
        parts = await self._connection.call(read)
        return [EntityDetails._from_wire(entity) for part in parts for entity in part.entities]

    async def _recording(self) -> bytes:
        request = session_pb2.SaveRecordingRequest(session_id=self.id)

        async def read(server: Server) -> bytes:
            return b"".join([part.chunk async for part in server.sessions.SaveRecording(request)])

        with contextlib.suppress(SessionFailed):  # a failed session's recording is the most wanted
            await self._flush()
        return await self._connection.call(read)

    async def _enter(self, viewport: Viewport, hello: session_pb2.Hello) -> Viewer:
        hello.session_id, hello.viewer_id = self.id, uuid.uuid4().hex
        hello.viewport.CopyFrom(viewport_to_wire(viewport))
        return await Viewer(self._connection, self._client_state.viewers, hello)._open()

    async def _edit(
        self, action: session_pb2.EditAction.ValueType, entity: str, keys: object
    ) -> None:
        request = session_pb2.EditWorldRequest(session_id=self.id, request_id=uuid.uuid4().hex)
        request.edits.add(
            action=action, entity=entity, keys_json=json_to_wire("an entity's keys", keys)
        )
        await self._connection.call(lambda server: server.sessions.EditWorld(request))

    async def _set_paused(self, paused: bool) -> None:
        await self._flush()
        request = session_pb2.SetPausedRequest(session_id=self.id, paused=paused)
        await self._connection.call(lambda server: server.sessions.SetPaused(request))

    def _own_viewers(self) -> list[Viewer]:
        return [viewer for viewer in self._client_state.viewers if viewer._session_id == self.id]

    async def _flush(self) -> None:
        for viewer in self._own_viewers():
            await viewer._link.deliver()


def _check_seat(player: int | None) -> None:
    if player is not None and not 1 <= player <= limits.PLAYERS_MAX:
        seats = f"seats count from 1 to at most {limits.PLAYERS_MAX}"
        raise InvalidArgument(f"{seats}, so there is no player {player}")
