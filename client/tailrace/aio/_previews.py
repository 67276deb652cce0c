"""Asking for previews: one, or a stream of them."""

import asyncio
import itertools
import os
import random
import time
from collections.abc import AsyncGenerator, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import grpc
from cachetools import TTLCache

from tailrace._preview import Preview, PreviewRequest, PreviewResult
from tailrace._values import Scene
from tailrace.aio._uploads import put_asset, read_file, read_scene
from tailrace.contract.connection import Backoff, Connection, Server
from tailrace.contract.errors import (
    DeadlineExceeded,
    Error,
    InvalidArgument,
    NotFound,
    ResourceExhausted,
    Trace,
    Unavailable,
    located,
)
from tailrace.contract.preview_wire import failure_from_wire, preview_spec_to_wire
from tailrace.v1 import preview_pb2, scene_pb2
from tailrace_scene.core import limits
from tailrace_scene.core.files.keys import content_id
from tailrace_scene.preview_spec import PreviewSpec
from tailrace_scene.readers.bundle import SCENE_SUFFIXES, Bundle

_SENT_FILES_KEPT_S = 1800  # half the time that a server keeps one which nothing names
_BATCH, _BATCH_BYTES = 64, 3 * limits.MIB
_LANES = 2  # so that one batch's slowest preview leaves no worker idle

_Waiting = dict[int, tuple[PreviewRequest, preview_pb2.PreviewRequest]]


class Previews:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._sent_files: TTLCache[str, None] = TTLCache(limits.FILES_MAX, _SENT_FILES_KEPT_S)
        self.project: Path | None = None
        """The default `root` of the scene files in it. Only the test kit sets one."""

    async def is_name(self, text: str) -> bool:
        """Whether text is to be taken for a stored scene. "my.json" is, if there is such a one."""
        if text.count("/") > 1 or text.startswith(("/", "./", "../")):
            return False
        if Path(text).suffix.lower() not in SCENE_SUFFIXES:
            return True
        if "/" in text and await asyncio.to_thread(Path(text).exists):
            return False
        request = scene_pb2.GetSceneRequest(scene=text)
        try:
            await self._connection.call(lambda server: server.scenes.GetScene(request))
        except NotFound:
            return False
        return True

    async def spec_of(self, request: PreviewRequest) -> PreviewSpec:
        """Its settings. Images among its overrides are sent, and named by their hashes."""
        spec = request._spec()
        overrides = dict(spec.overrides)
        for name, keys in spec.overrides.items():
            if isinstance(keys, Mapping) and isinstance(image := keys.get("image"), bytes | Path):
                content = (
                    await asyncio.to_thread(read_file, image) if isinstance(image, Path) else image
                )
                await self._send_file(key := content_id(content), content)
                overrides[name] = {**keys, "image": f"sha256:{key}"}
        return replace(spec, overrides=overrides) if overrides else spec

    async def one(self, request: PreviewRequest) -> Preview:
        async def read(server: Server) -> list[preview_pb2.PreviewResponse]:
            return [chunk async for chunk in server.previews.Preview(message)]

        message, trace = await self._message(request)
        try:
            async with asyncio.timeout(request.timeout_s):
                return Preview._of(await self._connection.call(read), request.format)
        except TimeoutError:
            raise DeadlineExceeded(
                f"the preview took longer than {request.timeout_s:g} s"
            ) from None
        except InvalidArgument as error:
            raise (error if trace is None else located(error, trace)) from None

    async def many(self, requests: Iterable[PreviewRequest]) -> AsyncGenerator[PreviewResult, None]:
        results: asyncio.Queue[PreviewResult | None] = asyncio.Queue(_BATCH)
        numbered, reading = enumerate(requests), asyncio.Lock()

        async def lane() -> None:
            while True:
                async with reading:  # on a thread, since the caller's generator may block
                    batch = await asyncio.to_thread(_take, numbered)
                if not batch:
                    return
                await self._batch(batch, results)

        async def run() -> None:
            lanes = [asyncio.create_task(lane()) for _ in range(_LANES)]
            try:
                await asyncio.gather(*lanes)
            except Exception:
                await results.put(None)
                raise
            finally:
                for task in lanes:
                    task.cancel()
            await results.put(None)

        running = asyncio.create_task(run())
        try:
            while result := await results.get():
                yield result
            await running
        finally:
            running.cancel()

    async def _batch(
        self, batch: list[tuple[int, PreviewRequest]], results: asyncio.Queue[PreviewResult | None]
    ) -> None:
        waiting: _Waiting = {}
        size = 0
        for index, request in batch:
            try:
                message = await self._message_with_retries(request)
            except (InvalidArgument, ResourceExhausted) as error:
                await results.put(PreviewResult(index, request, None, error))
                continue
            if (size := size + message.ByteSize()) > _BATCH_BYTES:
                await self._finish(waiting, results)
                size = message.ByteSize()
            waiting[index] = request, message
        await self._finish(waiting, results)

    async def _message_with_retries(self, request: PreviewRequest) -> preview_pb2.PreviewRequest:
        gives_up_at = time.monotonic() + self._connection.retry_s
        while True:
            try:
                return (await self._message(request))[0]
            except ResourceExhausted as error:
                if (error.retry_after_s or float("inf")) > gives_up_at - time.monotonic():
                    raise
                await asyncio.sleep(error.retry_after_s or 0)

    async def _finish(
        self, waiting: _Waiting, results: asyncio.Queue[PreviewResult | None]
    ) -> None:
        """Sends again what was refused for now, or lost with its server, until none is waiting."""
        backoff = Backoff(self._connection.retry_s)
        while waiting:
            server, before = self._connection.server(), len(waiting)
            try:
                later = await self._attempt(server, waiting, results)
            except grpc.aio.AioRpcError as failure:
                if len(waiting) < before:
                    backoff.reset()
                await self._connection.recover(server, failure, backoff)
                continue
            if len(waiting) < before:
                backoff.reset()
            if isinstance(later, ResourceExhausted):
                await asyncio.sleep((later.retry_after_s or 0) * random.uniform(1, 1.5))
            elif later is not None:
                await backoff.pause(later)

    async def _attempt(
        self, server: Server, waiting: _Waiting, results: asyncio.Queue[PreviewResult | None]
    ) -> Error | None:
        """Send the waiting requests once. Returns the error that deferred those still waiting."""
        indices, later, chunks = list(waiting), None, []
        messages = (message for _, message in waiting.values())
        call = server.previews.PreviewBatch(preview_pb2.PreviewBatchRequest(requests=messages))
        try:
            async for response in call:
                index, preview, error = indices[response.index], None, None
                if response.HasField("failure"):
                    error = failure_from_wire(response.failure)
                    if isinstance(error, Unavailable) or response.failure.HasField("retry_after_s"):
                        later = error
                        continue
                else:
                    chunks.append(response.preview)
                    if response.preview.more:
                        continue
                    preview, chunks = Preview._of(chunks, waiting[index][0].format), []
                await results.put(PreviewResult(index, waiting.pop(index)[0], preview, error))
        finally:
            call.cancel()
        return later

    async def _message(
        self, request: PreviewRequest
    ) -> tuple[preview_pb2.PreviewRequest, Trace | None]:
        message = preview_spec_to_wire(await self.spec_of(request))
        scene, trace = request.scene, None
        if request.timeout_s is not None and not request.timeout_s > 0:
            raise InvalidArgument(f"timeout_s must be above 0, not {request.timeout_s}")
        message.timeout_s = request.timeout_s or 0
        if isinstance(scene, Scene):
            message.scene = scene.revision
        elif isinstance(scene, str) and not _is_file_here(scene) and await self.is_name(scene):
            message.scene = scene
        elif isinstance(scene, Bundle):
            await self._send(scene, message)
        elif isinstance(scene, str | os.PathLike | Mapping):
            bundle, trace = await asyncio.to_thread(read_scene, scene, request.root, self.project)
            await self._send(bundle, message)
        elif hasattr(scene, "id"):
            message.session_id = scene.id
        else:
            raise InvalidArgument("a preview is of a scene, its name, a file, a dict or a session")
        return message, trace

    async def _send(self, bundle: Bundle, message: preview_pb2.PreviewRequest) -> None:
        """Levels often share their art, so each file is sent once and the document each time."""
        if len(bundle.document) > limits.PREVIEW_JSON_BYTES_MAX:
            packed = await asyncio.to_thread(bundle.packed)
            message.bundle_asset_id = await put_asset(self._connection, packed)
            return
        for key, content in bundle.files.items():
            await self._send_file(key, content)
        message.json = bundle.document.decode()

    async def _send_file(self, key: str, content: bytes) -> None:
        if key not in self._sent_files:
            await put_asset(self._connection, content)
            self._sent_files[key] = None


def _is_file_here(text: str) -> bool:
    is_scene = Path(text).suffix.lower() in SCENE_SUFFIXES
    return is_scene and os.path.isfile(text)  # noqa: PTH113 - never raises


def _take(numbered: Iterator[tuple[int, PreviewRequest]]) -> list[tuple[int, PreviewRequest]]:
    batch = list(itertools.islice(numbered, _BATCH))
    for _, request in batch:
        if not isinstance(request, PreviewRequest):
            raise TypeError(f"previews takes PreviewRequests, not a {type(request).__name__}")
    return batch
