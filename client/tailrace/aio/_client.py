"""The client: scenes, and the way in to sessions."""

import asyncio
import os
import uuid
from collections.abc import Generator, Mapping, Sequence
from pathlib import Path
from typing import Self

from tailrace._errors import Error, InvalidArgument, ResourceExhausted, located, wrong_scene
from tailrace._values import MODES, Mode, Scene, SessionInfo
from tailrace._wire import chunks
from tailrace.aio._connection import Connection
from tailrace.aio._roster import Roster
from tailrace.aio._session import Session
from tailrace.v1 import scene_pb2, session_pb2
from tailrace_scene import limits
from tailrace_scene.bundle import pack_bundle
from tailrace_scene.problems import SceneError
from tailrace_scene.readers.scene_file import SceneFile
from tailrace_scene.readers.validate import validate_scene

FilePath = str | os.PathLike[str]

RETRY_S = 30.0
_CONNECT_RETRY_S = 2.0


def connect(
    address: str | Sequence[str] = "localhost:7450", *, retry_s: float = RETRY_S
) -> "Client":
    """Reach a cluster by one or more sim servers. Use the result with `async with` or `await`.

    The client learns the cluster's other servers. While none can take a call, it keeps trying
    for `retry_s` seconds before it raises `Unavailable`.
    """
    addresses = address.split(",") if isinstance(address, str) else list(address)
    if not addresses or not all(addresses):
        raise InvalidArgument('give at least one address, such as "localhost:7450"')
    return Client(Connection([address.strip() for address in addresses], retry_s))


class Client:
    """A connection to a cluster. Closing it closes its viewers, but no session."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._roster = Roster()
        self._surveyor: asyncio.Task[None] | None = None

    def __await__(self) -> Generator[object, None, Self]:
        return self.__aenter__().__await__()

    async def __aenter__(self) -> Self:
        if self._surveyor is None:
            try:
                await self._connection.survey(min(self._connection.retry_s, _CONNECT_RETRY_S))
            except Error:
                await self._connection.close()
                raise
            self._surveyor = asyncio.create_task(self._connection.keep_learning())
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Leave every session that this client has joined, and disconnect."""
        await asyncio.gather(*(viewer.close() for viewer in list(self._roster.viewers)))
        if self._surveyor is not None:
            self._surveyor.cancel()
            await asyncio.wait([self._surveyor])
        await self._connection.close()

    async def put_scene(
        self,
        scene: FilePath | Mapping[str, object],
        *,
        name: str | None = None,
        root: FilePath | None = None,
    ) -> Scene:
        """Store a scene from a file or a dict. With `root`, refuse files outside that folder.

        A dict names no files unless it has a `root`, which its paths are relative to.
        """
        bundle, file = await asyncio.to_thread(_read_scene, scene, root)
        asset_id = await self._put_asset(bundle)
        request = scene_pb2.PutSceneRequest(name=name or "", bundle_asset_id=asset_id)
        try:
            response = await self._connection.call(lambda server: server.scenes.PutScene(request))
        except InvalidArgument as error:
            # Only the server knows its scripts, and only this end has the file's lines.
            raise (error if file is None else located(error, file)) from None
        return Scene._from_wire(response.scene)

    async def scene(self, name: str) -> Scene:
        """A stored scene, by name or revision."""
        request = scene_pb2.GetSceneRequest(scene=name)
        response = await self._connection.call(lambda server: server.scenes.GetScene(request))
        return Scene._from_wire(response.scene)

    async def scenes(self) -> list[Scene]:
        """The newest revision under each name."""
        request = scene_pb2.ListScenesRequest()
        scenes: list[Scene] = []
        while True:
            page = await self._connection.call(lambda server: server.scenes.ListScenes(request))
            scenes += map(Scene._from_wire, page.scenes)
            request.page_token = page.next_page_token
            if not request.page_token:
                return scenes

    async def delete_scene(self, name: str) -> None:
        """Remove a scene's name. Its sessions carry on."""
        request = scene_pb2.DeleteSceneRequest(name=name)
        await self._connection.call(lambda server: server.scenes.DeleteScene(request))

    async def create_session(
        self, scene: Scene | str, *, mode: Mode = "live", seed: int = 0
    ) -> Session:
        """Start a session of a stored scene, given as such or by name."""
        if not isinstance(scene, Scene | str):
            raise InvalidArgument(
                "a session needs a stored scene; give this one to put_scene first"
            )
        if not 0 <= seed < 2**64:
            raise InvalidArgument(f"a seed is a whole number from 0 to 2**64 - 1, not {seed}")
        source = scene.revision if isinstance(scene, Scene) else scene
        return await self._create(session_pb2.CreateSessionRequest(scene=source, seed=seed), mode)

    async def open_recording(self, path: FilePath, *, mode: Mode = "live") -> Session:
        """Start a session from the end of a recording, as from a saved game."""
        content = await asyncio.to_thread(read_recording_file, Path(path))
        asset_id = await self._put_asset(content)
        return await self._create(
            session_pb2.CreateSessionRequest(recording_asset_id=asset_id), mode
        )

    async def session(self, session_id: str) -> Session:
        """A session that exists, by its ID."""
        session = Session(self._connection, self._roster, session_id)
        await session.info()
        return session

    async def sessions(self) -> list[SessionInfo]:
        """Every session in the cluster."""
        request = session_pb2.ListSessionsRequest()
        sessions: list[SessionInfo] = []
        while True:
            page = await self._connection.call(lambda server: server.sessions.ListSessions(request))
            sessions += map(SessionInfo._from_wire, page.sessions)
            request.page_token = page.next_page_token
            if not request.page_token:
                return sessions

    async def _create(self, request: session_pb2.CreateSessionRequest, mode: Mode) -> Session:
        if mode not in MODES:
            raise InvalidArgument(f'mode must be "live" or "stepped", not {mode!r}')
        request.mode, request.request_id = MODES[mode], uuid.uuid4().hex
        response = await self._connection.call(
            lambda server: server.sessions.CreateSession(request)
        )
        self._roster.made[response.session.id] = None
        return Session(self._connection, self._roster, response.session.id)

    async def _put_asset(self, content: bytes) -> str:
        response = await self._connection.call(
            lambda server: server.scenes.PutAsset(
                scene_pb2.PutAssetRequest(chunk=chunk) for chunk, _ in chunks(content)
            )
        )
        return response.asset_id


def _read_scene(
    scene: FilePath | Mapping[str, object], root: FilePath | None
) -> tuple[bytes, SceneFile | None]:
    folder = None if root is None else Path(root)
    try:
        if isinstance(scene, Mapping):
            source = None if folder is None else SceneFile(folder / "(dict)", b"", folder)
            return pack_bundle(validate_scene(scene, source=source)), None
        file = SceneFile.open(Path(scene), folder)
        return pack_bundle(file.scene()), file
    except SceneError as error:
        raise wrong_scene(error) from None


def read_recording_file(path: Path) -> bytes:
    try:
        if path.stat().st_size > limits.ASSET_BYTES_MAX:
            limit_mib = limits.ASSET_BYTES_MAX // limits.MIB
            raise ResourceExhausted(f"{path}: is larger than the limit of {limit_mib} MiB")
        return path.read_bytes()
    except OSError as error:
        raise InvalidArgument(f"{path}: cannot be read: {error.strerror}") from None
