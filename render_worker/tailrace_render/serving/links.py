"""RenderService: drawing sessions' frames for the sim servers that link to this worker."""

import asyncio
import contextlib
import itertools
from collections import defaultdict
from collections.abc import AsyncGenerator, AsyncIterator
from typing import Any

import grpc

from tailrace.internal import render_pb2, render_pb2_grpc
from tailrace_render.renderer import Renderer
from tailrace_render.serving.children.pool import Children
from tailrace_render.serving.draws import Answer
from tailrace_render.serving.frame_scheduler import FrameScheduler
from tailrace_render.serving.stream_pipeline import StreamPipeline
from tailrace_runtime.snapshot import Snapshot

_link_numbers = itertools.count()


class _Link:
    """One sim server's Link call, with the snapshots and the streams that it has here.

    Each draw goes to a `StreamPipeline`, and the bytes go back to the sim server's `WorkerLink`.
    The chunks of a large snapshot or frame take turns with other messages.
    """

    def __init__(self, renderer: Renderer, scheduler: FrameScheduler, children: Children) -> None:
        self.streams: dict[int, StreamPipeline] = {}
        self._renderer, self._scheduler, self._children = renderer, scheduler, children
        self._number = next(_link_numbers)
        self._snapshots: dict[str, Snapshot] = {}
        self._received = defaultdict[str, bytearray](bytearray)
        self._deferred: set[asyncio.Future[Answer]] = set()

    async def answers(
        self, requests: AsyncIterator[render_pb2.LinkRequest]
    ) -> AsyncGenerator[render_pb2.LinkResponse, None]:
        reading: asyncio.Future[render_pb2.LinkRequest | None] | None = None
        try:
            while True:
                while self._deferred:
                    reading = reading or asyncio.ensure_future(anext(requests, None))
                    awaited: list[asyncio.Future[Any]] = [reading, *self._deferred]
                    await asyncio.wait(awaited, return_when=asyncio.FIRST_COMPLETED)
                    for done in [answer for answer in self._deferred if answer.done()]:
                        self._deferred.remove(done)
                        yield self._next_response(done.result())
                    if reading.done():
                        break
                request, reading = await (reading or anext(requests, None)), None
                if request is None:
                    return
                if (answer := self._take(request)) is not None:
                    yield self._next_response(answer)
        finally:
            if reading is not None:
                reading.cancel()
            for deferred in self._deferred:
                deferred.cancel()
            for pipeline in self.streams.values():
                pipeline.close()
            for world in self._snapshots:
                self._children.forget((self._number, world))

    def _next_response(self, answer: Answer) -> render_pb2.LinkResponse:
        if (response := answer.next_response()).more:
            self._deferred.add(asyncio.create_task(asyncio.sleep(0, answer)))
        return response

    def _take(self, request: render_pb2.LinkRequest) -> Answer | None:
        match request.WhichOneof("message"):
            case "snapshot":
                part = request.snapshot
                self._receive(part.world, part.chunk, more=part.more)
            case "draw":
                if last_chunk := request.draw.snapshot:
                    self._receive(request.draw.world, last_chunk, more=False)
                    request.draw.ClearField("snapshot")
                return self._draw(request.draw)
            case "forget_stream":
                if pipeline := self.streams.pop(request.forget_stream, None):
                    pipeline.close()
            case "forget_world":
                self._snapshots.pop(request.forget_world, None)
                self._children.forget((self._number, request.forget_world))
        return None

    def _receive(self, world: str, chunk: bytes, *, more: bool) -> None:
        packed: bytes | memoryview = chunk
        if more or world in self._received:
            self._received[world] += chunk
            if more:
                return
            packed = memoryview(self._received.pop(world)).toreadonly()
        self._snapshots[world] = Snapshot.unpack(packed, self._snapshots.get(world))

    def _draw(self, draw: render_pb2.Draw) -> Answer | None:
        if (pipeline := self.streams.get(draw.stream)) is None:
            pipeline = StreamPipeline(self._renderer, self._scheduler, self._children)
            if draw.stream and not draw.still:
                self.streams[draw.stream] = pipeline
                self._scheduler.streams.add(pipeline)
        answer = pipeline.answer(draw, self._snapshots[draw.world], (self._number, draw.world))
        if isinstance(answer, Answer):
            return answer
        self._deferred.add(answer)
        return None


class RenderService(render_pb2_grpc.RenderServiceServicer):
    def __init__(self, renderer: Renderer, scheduler: FrameScheduler, children: Children) -> None:
        self._renderer, self._scheduler, self._children = renderer, scheduler, children
        self._links: set[_Link] = set()

    @property
    def streams(self) -> int:
        return sum(len(link.streams) for link in self._links)

    async def Link(
        self,
        request_iterator: AsyncIterator[render_pb2.LinkRequest],
        context: grpc.aio.ServicerContext[object, object],
    ) -> AsyncIterator[render_pb2.LinkResponse]:
        link = _Link(self._renderer, self._scheduler, self._children)
        self._links.add(link)
        try:
            async with contextlib.aclosing(link.answers(request_iterator)) as responses:
                async for response in responses:
                    yield response
        finally:
            self._links.remove(link)
