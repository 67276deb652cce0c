"""The one stream to a render worker, which all of this server's sessions share."""

import asyncio
import contextlib
import itertools
import logging
from collections import OrderedDict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field

import grpc

from tailrace.contract.channels import Credentials, open_channel
from tailrace.contract.errors import Error, ResourceExhausted
from tailrace.contract.wire import HUD_MODES, viewport_to_wire
from tailrace.internal import render_pb2, render_pb2_grpc
from tailrace.v1 import view_pb2
from tailrace_runtime.snapshot import Snapshot, Versions
from tailrace_scene.core.view import ViewSpec

log = logging.getLogger(__name__)

_REFUSALS = grpc.StatusCode.UNAUTHENTICATED, grpc.StatusCode.PERMISSION_DENIED
_REFUSED_PAUSE_S = 1.0
_WORLDS_KEPT = 128  # by each worker; one that was dropped is simply sent whole again

_Call = grpc.aio.StreamStreamCall[render_pb2.LinkRequest, render_pb2.LinkResponse]
_Messages = Iterator[render_pb2.LinkRequest]


class LinkLost(Exception):
    """The worker has gone. Another can draw the same."""


@dataclass(frozen=True)
class DrawRequest:
    """A snapshot to draw, and how. See `Draw` in `proto/tailrace/internal/render.proto`."""

    world: str
    snapshot: Snapshot
    view_spec: ViewSpec
    encoding: view_pb2.Encoding.ValueType
    budget: render_pb2.Budget | None = None
    key_frame: bool = False
    still: bool = False


@dataclass
class DrawResult:
    """The encoded picture that a worker sent back, in chunks that each fit in a message."""

    chunks: list[bytes] = field(default_factory=list)
    key_frame: bool = False
    size: tuple[int, int] = (0, 0)
    unchanged: bool = False
    """It looks like its stream's last, and so has no data."""
    cost_s: float = 0
    pixel_ratio: float = 0
    art_rect: view_pb2.ArtRect | None = None


class WorkerLink:
    """One gRPC Link call to a worker. `tailrace_render.serving.links` is its other end.

    Before each draw it sends the sections of the snapshot that the worker lacks, as `known` tells.
    """

    def __init__(self, address: str, credentials: Credentials) -> None:
        self.address, self._credentials = address, credentials
        self.streams: set[int] = set()
        self.known: OrderedDict[str, Versions] = OrderedDict()
        # Bounded by its callers, who each wait for a picture or two at a time.
        self._outbox: dict[str, deque[_Messages]] = {}
        """By world. Messages are made as they are sent."""
        self._has_mail = asyncio.Event()
        self._draw_ids = itertools.count()
        self._awaited: set[asyncio.Future[DrawResult]] = set()
        self._sent: dict[int, tuple[DrawResult, asyncio.Future[DrawResult]]] = {}
        self.task = asyncio.create_task(self._run())
        self.task.add_done_callback(self._fail_awaited)

    async def draw(self, request: DrawRequest, stream: int = 0) -> DrawResult:
        if self.task.done():
            raise LinkLost
        result: asyncio.Future[DrawResult] = asyncio.get_running_loop().create_future()
        self._awaited.add(result)
        self._post(request.world, self._drawing(request, stream, result))
        try:
            return await result
        finally:
            self._awaited.discard(result)

    def forget_stream(self, stream: int) -> None:
        self.streams.discard(stream)
        self._post("", iter([render_pb2.LinkRequest(forget_stream=stream)]))

    def forget_world(self, world: str) -> None:
        if world in self.known:
            self._post(world, self._forgetting(world))

    async def _run(self) -> None:
        async with contextlib.AsyncExitStack() as cleanup:
            channel = open_channel(self.address, self._credentials)
            cleanup.push_async_callback(channel.close)
            call = render_pb2_grpc.RenderServiceStub(channel).Link()
            sides = [asyncio.create_task(self._write(call)), asyncio.create_task(self._read(call))]
            try:
                await asyncio.wait(sides, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for side in sides:
                    side.cancel()
                for end in await asyncio.gather(*sides, return_exceptions=True):
                    if isinstance(end, grpc.aio.AioRpcError) and end.code() in _REFUSALS:
                        log.warning("the worker at %s refuses: %s", self.address, end.details())
                        await asyncio.sleep(_REFUSED_PAUSE_S)

    def _fail_awaited(self, task: asyncio.Task[None]) -> None:
        for result in self._awaited:
            if not result.done():
                result.set_exception(LinkLost())

    async def _write(self, call: _Call) -> None:
        """Worlds take turns, a message each, so that one's large snapshot holds up no other."""
        while True:
            await self._has_mail.wait()
            self._has_mail.clear()
            while self._outbox:
                for world, queue in list(self._outbox.items()):
                    if (message := next(queue[0], None)) is not None:
                        await call.write(message)
                        continue
                    queue.popleft()
                    if not queue:
                        del self._outbox[world]

    def _post(self, world: str, messages: _Messages) -> None:
        self._outbox.setdefault(world, deque()).append(messages)
        self._has_mail.set()

    def _forgetting(self, world: str) -> _Messages:
        if self.known.pop(world, None) is not None:
            yield render_pb2.LinkRequest(forget_world=world)

    def _drawing(
        self, request: DrawRequest, stream: int, result: asyncio.Future[DrawResult]
    ) -> _Messages:
        """What the worker lacks of the snapshot, and then the draw, which has the last chunk."""
        if result.done():
            return
        world, last_chunk = request.world, b""
        known, versions = self.known.pop(world, {}), request.snapshot.versions()
        self.known[world] = versions
        if len(self.known) > _WORLDS_KEPT:
            self.forget_world(next((it for it in self.known if it not in self._outbox), ""))
        for chunk, more in request.snapshot.pack_in_chunks(known) if known != versions else ():
            if more or result.done():
                part = render_pb2.SnapshotChunk(world=world, chunk=chunk, more=more)
                yield render_pb2.LinkRequest(snapshot=part)
            else:
                last_chunk = chunk
        if result.done():  # its stream may have been forgotten meanwhile
            return
        self._sent[draw_id := next(self._draw_ids)] = DrawResult(), result
        draw = render_pb2.Draw(
            id=draw_id,
            world=world,
            stream=stream,
            viewport=viewport_to_wire(request.view_spec.viewport),
            player=request.view_spec.player,
            hud=HUD_MODES[request.view_spec.hud],
            encoding=request.encoding,
            budget=request.budget,
            key_frame=request.key_frame,
            still=request.still,
            snapshot=last_chunk,
        )
        yield render_pb2.LinkRequest(draw=draw)

    async def _read(self, call: _Call) -> None:
        async for response in call:
            drawn, result = self._sent[response.draw_id]
            drawn.chunks.append(response.chunk)
            drawn.key_frame, drawn.unchanged = response.key_frame, response.unchanged
            drawn.size = response.width, response.height
            drawn.art_rect = response.art_rect if response.HasField("art_rect") else None
            if response.more:
                continue
            drawn.cost_s, drawn.pixel_ratio = response.cost_s, response.pixel_ratio
            del self._sent[response.draw_id]
            if result.done():
                continue
            if response.refusal:
                result.set_exception(ResourceExhausted(response.refusal))
            elif response.error:
                result.set_exception(Error(f"the render worker failed: {response.error}"))
            else:
                result.set_result(drawn)
