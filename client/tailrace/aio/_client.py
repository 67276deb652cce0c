"""The client: scenes, and the way in to sessions."""

import asyncio
import json
import os
import uuid
from collections.abc import AsyncGenerator, Generator, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import grpc

from tailrace._preview import Preview, PreviewRequest, PreviewResult, Source
from tailrace._values import MODES, Mode, Scene, SessionEvent, SessionInfo
from tailrace.aio._addresses import read_addresses, with_advice
from tailrace.aio._client_state import ClientState
from tailrace.aio._previews import Previews
from tailrace.aio._session import Session
from tailrace.aio._uploads import FilePath, put_asset, read_file, read_scene
from tailrace.contract.connection import Backoff, Connection
from tailrace.contract.errors import Error, InvalidArgument, located
from tailrace.contract.preview_urls import preview_address
from tailrace.contract.wire import json_to_wire
from tailrace.script import Score
from tailrace.v1 import player_pb2, scene_pb2, session_pb2
from tailrace_scene.core import limits
from tailrace_scene.core.view import Viewport
from tailrace_scene.features.saves.model import whole_if_can
from tailrace_scene.preview_spec import DEFAULT_VIEWPORT, Format

RETRY_S = 30.0
_CONNECT_RETRY_S = 2.0


def connect(
    address: str | Sequence[str] = "localhost:7450",
    *,
    token: str | None = None,
    tls_ca: FilePath | None = None,
    retry_s: float = RETRY_S,
) -> "Client":
    """Connect to a cluster from asyncio. Use the result with `async with`, or `await` it.

    The arguments and the retries are those of `tailrace.connect`. The client belongs to the event
    loop that it connected on.
    """
    token = os.environ.get("TAILRACE_TOKEN", "") if token is None else token
    addresses, credentials = read_addresses(address, token, tls_ca)
    return Client(Connection(addresses, retry_s, credentials))


class Client:
    """A connection to a cluster, from `connect`: it stores scenes, and starts and finds sessions.

    As a context manager, it closes at the end of the block.
    """

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._client_state = ClientState()
        self._previews = Previews(connection)
        self._web_url = ""
        self._server_watcher: asyncio.Task[None] | None = None

    def __await__(self) -> Generator[object, None, Self]:
        return self.__aenter__().__await__()

    async def __aenter__(self) -> Self:
        if self._server_watcher is None:
            try:
                await self._connection.discover(min(self._connection.retry_s, _CONNECT_RETRY_S))
            except Error as error:
                await self._connection.close()
                raise with_advice(error, self._connection.credentials) from None
            self._server_watcher = asyncio.create_task(self._connection.watch_servers())
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Close this client's viewers, and disconnect. Its sessions carry on.

        Calls that are still waiting raise `FailedPrecondition`.
        """
        await asyncio.gather(*(viewer.close() for viewer in list(self._client_state.viewers)))
        # In a forked child, that task belongs to the parent.
        if (
            self._server_watcher is not None
            and self._server_watcher.get_loop() is asyncio.get_running_loop()
        ):
            self._server_watcher.cancel()
            await asyncio.wait([self._server_watcher])
        await self._connection.close()

    async def put_scene(
        self,
        scene: FilePath | Mapping[str, object],
        *,
        name: str | None = None,
        root: FilePath | None = None,
        metadata: Mapping[str, object] | None = None,
    ) -> Scene:
        """Store a scene from a file or a dict, and return its `Scene`.

        `name` replaces the scene's own name, and cannot be 64 hexadecimal digits, as a revision is.
        A file may name other files only within the folder `root`, which is by default its own. A
        dict can name files only if you give a `root`, which its paths are then relative to.
        `metadata` is as for `update_scene`.

        An author's scene is stored as "AUTHOR/NAME", and is private until it is shared. An
        administrator can store one for an author, by giving such a `name`.
        """
        bundle, trace = await asyncio.to_thread(read_scene, scene, root, self._previews.project)
        asset_id = await put_asset(self._connection, await asyncio.to_thread(bundle.packed))
        request = scene_pb2.PutSceneRequest(
            name=name or "", bundle_asset_id=asset_id, metadata_json=_metadata(metadata)
        )
        try:
            response = await self._connection.call(lambda server: server.scenes.PutScene(request))
        except InvalidArgument as error:
            # Only the server knows its scripts, and only this end has the file's lines.
            raise located(error, trace) from None
        return Scene._from_wire(response.scene)

    async def scene(self, name: str) -> Scene:
        """Find a stored `Scene` by its name or its revision."""
        request = scene_pb2.GetSceneRequest(scene=name)
        response = await self._connection.call(lambda server: server.scenes.GetScene(request))
        return Scene._from_wire(response.scene)

    async def update_scene(
        self,
        name: Scene | str,
        *,
        shared: bool | None = None,
        metadata: Mapping[str, object] | None = None,
    ) -> Scene:
        """Share a scene that has an owner or make it private, or replace any scene's `metadata`.

        That is up to 4096 bytes of JSON, for a site's own use. Both stay through new revisions.
        """
        request = scene_pb2.UpdateSceneRequest(
            name=_name_of(name), shared=shared, metadata_json=_metadata(metadata)
        )
        response = await self._connection.call(lambda server: server.scenes.UpdateScene(request))
        return Scene._from_wire(response.scene)

    async def scenes(
        self, *, owner: str = "", prefix: str = "", after: str = "", count: int | None = None
    ) -> list[Scene]:
        """List the scenes that this client may see, by name: the newest revision of each.

        `owner` keeps that author's, and `prefix` the names that start so, after the owner if one is
        given. For pages, give a `count`, and as `after` the last name of the page before.
        """
        request = scene_pb2.ListScenesRequest(owner=owner, prefix=prefix, page_token=after)
        scenes: list[Scene] = []
        while count is None or len(scenes) < count:
            request.page_size = (
                0 if count is None else min(count - len(scenes), limits.PAGE_SIZE_MAX)
            )
            page = await self._connection.call(lambda server: server.scenes.ListScenes(request))
            scenes += map(Scene._from_wire, page.scenes)
            request.page_token = page.next_page_token
            if not request.page_token:
                break
        return scenes

    async def delete_scene(self, name: Scene | str, *, purge: bool = False) -> None:
        """Remove a scene, with its revisions and previews. Its sessions carry on.

        `purge` closes them too, and erases its revisions and files now, and not an hour later.
        """
        request = scene_pb2.DeleteSceneRequest(name=_name_of(name), purge=purge)
        await self._connection.call(lambda server: server.scenes.DeleteScene(request))

    async def create_session(
        self,
        scene: Scene | str,
        *,
        mode: Mode = "live",
        seed: int = 0,
        params: Mapping[str, object] | None = None,
    ) -> Session:
        """Start a `Session` of a stored scene, given as a `Scene` or by name.

        A "live" session ticks by the clock while it has a viewer. A "stepped" one ticks only in
        `Session.step`. `seed` decides all of its random numbers. `params` has values for some of
        the scene's parameters.
        """
        source, given = _stored(scene), json_to_wire("params", dict(params or {}))
        if not 0 <= seed < 2**64:
            raise InvalidArgument(f"a seed is a whole number from 0 to 2**64 - 1, not {seed}")
        request = session_pb2.CreateSessionRequest(scene=source, seed=seed, params_json=given)
        return await self._create(request, mode)

    async def join_or_create(
        self, scene: Scene | str, *, params: Mapping[str, object] | None = None
    ) -> Session:
        """Return a live `Session` of a scene in which a seat is kept for one player, for 20 s.

        Calls with the same scene and `params` fill one session before they start another. The
        session's next `join`, `ticket` or `link` is for the seat that is kept.
        """
        request = player_pb2.JoinOrCreateRequest(
            request_id=uuid.uuid4().hex,
            scene=_stored(scene),
            params_json=json_to_wire("params", dict(params or {})),
        )
        found = await self._connection.call(lambda server: server.players.JoinOrCreate(request))
        self._client_state.made[found.session.id] = None
        return Session(self._connection, self._client_state, found.session.id, found.player)

    async def session_by_code(self, code: str, *, guesser: str = "") -> Session:
        """Find the `Session` that has a join code.

        Wrong codes are rate-limited for each `guesser`, such as the address of whoever typed it.
        """
        request = player_pb2.RedeemCodeRequest(code=code, guesser=guesser)
        found = await self._connection.call(lambda server: server.players.RedeemCode(request))
        return Session(self._connection, self._client_state, found.session_id)

    async def leaderboard(
        self, scene: Scene | str, name: str, *, count: int | None = None
    ) -> list[Score]:
        """List the best `Score`s of one of a scene's leaderboards: `count`, or else its `size`."""
        if count is not None and not 1 <= count <= limits.PAGE_SIZE_MAX:
            raise InvalidArgument(f"count is from 1 to {limits.PAGE_SIZE_MAX}, not {count}")
        request = player_pb2.GetLeaderboardRequest(
            scene=_stored(scene), name=name, count=count or 0
        )
        board = await self._connection.call(lambda server: server.players.GetLeaderboard(request))
        return [Score(it.rank, it.name, it.user, whole_if_can(it.score)) for it in board.scores]

    async def export_user(self, user: str) -> dict[str, Any]:
        """Return all that is kept for a user, as JSON data.

        It has their `saved` data by scene, and their `scores` by scene and leaderboard.
        """
        request = player_pb2.ExportUserRequest(user=user)
        kept = await self._connection.call(lambda server: server.players.ExportUser(request))
        saved = {
            item.scene: {key: json.loads(text) for key, text in sorted(item.values_json.items())}
            for item in kept.saved
        }
        scores: dict[str, dict[str, object]] = {}
        for line in kept.scores:
            own = {"name": line.name, "score": whole_if_can(line.score)}
            scores.setdefault(line.scene, {})[line.board] = own
        return {"user": user, "saved": saved, "scores": scores}

    async def erase_user(self, user: str) -> None:
        """Remove a user's saved data and scores, in every scene."""
        request = player_pb2.EraseUserRequest(user=user)
        await self._connection.call(lambda server: server.players.EraseUser(request))

    async def open_recording(self, path: FilePath, *, mode: Mode = "live") -> Session:
        """Start a `Session` from the end of a recording, as from a saved game."""
        content = await asyncio.to_thread(read_file, Path(path))
        asset_id = await put_asset(self._connection, content)
        return await self._create(
            session_pb2.CreateSessionRequest(recording_asset_id=asset_id), mode
        )

    async def session(self, session_id: str) -> Session:
        """Find an existing `Session` by its ID."""
        session = Session(self._connection, self._client_state, session_id)
        await session.info()
        return session

    async def sessions(self) -> list[SessionInfo]:
        """List a `SessionInfo` for every session that this client's token may use."""
        request = session_pb2.ListSessionsRequest()
        sessions: list[SessionInfo] = []
        while True:
            page = await self._connection.call(lambda server: server.sessions.ListSessions(request))
            sessions += map(SessionInfo._from_wire, page.sessions)
            request.page_token = page.next_page_token
            if not request.page_token:
                return sessions

    async def follow_sessions(
        self, after: str | None = None, *, wait: bool = True
    ) -> AsyncGenerator[SessionEvent, None]:
        """Yield a `SessionEvent` for each start and end of this token's sessions, oldest first.

        It begins after the cursor `after`, or else with the oldest that is kept. It waits for more,
        through lost servers, unless `wait` is false. It raises `OutOfRange` if any were missed.
        """
        request = session_pb2.FollowSessionsRequest(after=after or "", no_wait=not wait)
        backoff = Backoff(self._connection.retry_s)
        while True:
            call = (server := self._connection.server()).sessions.FollowSessions(request)
            try:
                async for response in call:
                    request.after = response.cursor
                    backoff.reset()
                    if response.HasField("event"):
                        yield SessionEvent._from_wire(response)
                return
            except grpc.aio.AioRpcError as failure:
                await self._connection.recover(server, failure, backoff)
            finally:
                call.cancel()

    async def revoke(
        self,
        token: str | None = None,
        *,
        name: str | None = None,
        user: str | None = None,
        lift: bool = False,
    ) -> None:
        """Refuse one of: a ticket or a `token`, all the tokens of a `name`, or a `user`.

        Within a second their streams have ended and their seats are free, on every server. A
        token's tickets go with it. `lift` undoes the same call.
        """
        given = {"token": token, "name": name, "user": user}
        if len(subject := {key: text for key, text in given.items() if text}) != 1:
            raise InvalidArgument("give one of a token, a name and a user")
        request = player_pb2.RevokeRequest(**subject, lift=lift)
        await self._connection.call(lambda server: server.players.Revoke(request))

    async def preview(
        self,
        scene: Source,
        viewport: Viewport = DEFAULT_VIEWPORT,
        *,
        format: Format = "png",
        tick: int = 0,
        until_tick: int | None = None,
        fps: int | None = None,
        seed: int = 0,
        camera: Mapping[str, object] | None = None,
        overrides: Mapping[str, object] | None = None,
        template: Scene | str | None = None,
        hud: bool = True,
        field: str | None = None,
        quality: int | None = None,
        root: FilePath | None = None,
        timeout_s: float | None = None,
    ) -> Preview:
        """Draw a picture, a clip or a field with no session, and return it as a `Preview`.

        `scene` is a stored scene or its name, or a file or a dict, which is not stored. It may also
        be a session, which is shown at its current tick. `PreviewRequest` describes the settings.
        """
        request = PreviewRequest(
            scene,
            viewport,
            format=format,
            tick=tick,
            until_tick=until_tick,
            fps=fps,
            seed=seed,
            camera=camera,
            overrides=overrides,
            template=template,
            hud=hud,
            field=field,
            quality=quality,
            root=root,
            timeout_s=timeout_s,
        )
        return await self._previews.one(request)

    def previews(self, requests: Iterable[PreviewRequest]) -> AsyncGenerator[PreviewResult, None]:
        """Make many previews, and yield a `PreviewResult` for each as it is done, in any order.

        Requests are read only as they are needed. One that fails has an `error`, and the others go
        on. When the cluster's queue is full, it waits.
        """
        return self._previews.many(requests)

    async def preview_url(
        self,
        /,
        scene: Source,
        viewport: Viewport = DEFAULT_VIEWPORT,
        *,
        expires_in_s: float | None = None,
        **settings: Any,
    ) -> str:
        """Return a gateway's URL for a preview of a stored scene or a session, as for an `<img>`.

        `settings` are those of `Client.preview`. The URL is signed with this client's token. It
        works until that token expires, or for `expires_in_s` seconds.
        """
        spec = await self._previews.spec_of(PreviewRequest(scene, viewport, **settings))
        if isinstance(scene, Scene):
            kind, name = "scene", scene.revision
        elif isinstance(scene, str) and await self._previews.is_name(scene):
            kind, name = "scene", scene
        elif hasattr(scene, "id"):
            kind, name = "session", scene.id
        else:
            raise InvalidArgument("an address needs a stored scene; give this to put_scene first")
        self._web_url = self._web_url or await self._connection.web_url()
        token = self._connection.credentials.token
        return self._web_url + preview_address(kind, name, spec, token, expires_in_s)

    async def _create(self, request: session_pb2.CreateSessionRequest, mode: Mode) -> Session:
        if mode not in MODES:
            raise InvalidArgument(f'mode must be "live" or "stepped", not {mode!r}')
        request.mode, request.request_id = MODES[mode], uuid.uuid4().hex
        response = await self._connection.call(
            lambda server: server.sessions.CreateSession(request)
        )
        self._client_state.made[response.session.id] = None
        return Session(self._connection, self._client_state, response.session.id)


def _metadata(given: Mapping[str, object] | None) -> str:
    return "" if given is None else json_to_wire("metadata", dict(given))


def _name_of(scene: Scene | str) -> str:
    return scene.name if isinstance(scene, Scene) else scene


def _stored(scene: Scene | str) -> str:
    if not isinstance(scene, Scene | str):
        raise InvalidArgument("a session needs a stored scene; give this one to put_scene first")
    return scene.revision if isinstance(scene, Scene) else scene
