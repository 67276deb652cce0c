"""The worker as a process: it draws for the sim servers that link to it."""

import asyncio
import logging
from collections.abc import AsyncIterator

import grpc

from tailrace._wire import chunks, hud_mode_from_wire, viewport_from_wire
from tailrace.internal import render_pb2, render_pb2_grpc
from tailrace.v1 import view_pb2
from tailrace_render.encoders import H264Stream, encode_jpeg, encode_png
from tailrace_render.renderer import Renderer
from tailrace_runtime.serving.grpc_server import GrpcServer
from tailrace_runtime.serving.role import Role, announced
from tailrace_runtime.snapshot import Snapshot
from tailrace_runtime.store.connection import Store
from tailrace_runtime.store.members import Members
from tailrace_scene.view import Onlooker

log = logging.getLogger(__name__)


class _Link:
    """What one sim server has told this worker."""

    def __init__(self, renderer: Renderer) -> None:
        self.streams: dict[int, H264Stream | None] = {}
        self._renderer = renderer
        self._snapshots: dict[str, Snapshot] = {}
        self._chunks: list[bytes] = []

    def take(self, request: render_pb2.LinkRequest) -> list[render_pb2.LinkResponse]:
        match request.WhichOneof("message"):
            case "snapshot":
                self._chunks.append(request.snapshot.chunk)
                if not request.snapshot.more:
                    world, packed = request.snapshot.world, b"".join(self._chunks)
                    self._chunks.clear()
                    self._snapshots[world] = Snapshot.unpack(packed, self._snapshots.get(world))
            case "draw":
                return self._answer(request.draw)
            case "forget_stream":
                self.streams.pop(request.forget_stream, None)
            case "forget_world":
                self._snapshots.pop(request.forget_world, None)
        return []

    def _answer(self, draw: render_pb2.Draw) -> list[render_pb2.LinkResponse]:
        try:
            data, key_frame = self._draw(draw)
        except Exception as error:  # one viewer's frame must not end every other viewer's
            log.exception("cannot draw %s", draw.world)
            return [render_pb2.LinkResponse(draw_id=draw.id, error=repr(error))]
        return [
            render_pb2.LinkResponse(draw_id=draw.id, chunk=chunk, more=more, key_frame=key_frame)
            for chunk, more in chunks(data)
        ]

    def _draw(self, draw: render_pb2.Draw) -> tuple[bytes, bool]:
        lossless = draw.encoding in (view_pb2.ENCODING_RAW, view_pb2.ENCODING_PNG)
        snapshot, viewport = self._snapshots[draw.world], viewport_from_wire(draw.viewport)
        onlooker = Onlooker(viewport, draw.player, hud_mode_from_wire(draw.hud))
        pixels = self._renderer.draw(snapshot, onlooker, draw.world, keep_alpha=lossless)
        if draw.stream:
            self.streams.setdefault(draw.stream, None)
        match draw.encoding:
            case view_pb2.ENCODING_H264:
                stream = self.streams[draw.stream] = self.streams[draw.stream] or H264Stream()
                return stream.encode(pixels)
            case view_pb2.ENCODING_JPEG:
                return encode_jpeg(pixels), True
            case view_pb2.ENCODING_PNG:
                return encode_png(pixels), True
        return pixels.tobytes(), True


class _RenderService(render_pb2_grpc.RenderServiceServicer):
    def __init__(self, renderer: Renderer) -> None:
        self._renderer = renderer
        self._links: set[_Link] = set()

    def load(self) -> int:
        return sum(len(link.streams) for link in self._links)

    async def Link(
        self,
        request_iterator: AsyncIterator[render_pb2.LinkRequest],
        context: grpc.aio.ServicerContext[object, object],
    ) -> AsyncIterator[render_pb2.LinkResponse]:
        link = _Link(self._renderer)
        self._links.add(link)
        try:
            async for request in request_iterator:
                for response in link.take(request):
                    yield response
        finally:
            self._links.remove(link)


async def serve_worker(role: Role, renderer: Renderer, stop: asyncio.Event) -> None:
    """Draws on the event loop's own thread, since moderngl holds the GIL in any case."""
    log.info("drawing on %s", renderer.device)
    service = _RenderService(renderer)
    async with Store(role.redis_url) as store:
        server = GrpcServer(role.listen)
        render_pb2_grpc.add_RenderServiceServicer_to_server(service, server.grpc)
        await server.start(public_services=())
        async with announced(
            Members(store, "render-worker", role.address(server.port)), service.load
        ):
            role.ready(server.port)
            await stop.wait()
        # Sim servers turn to another worker as soon as their link ends.
        await server.stop(grace_s=0)
