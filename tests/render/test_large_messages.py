"""A sim server's link to a worker, over gRPC, when one world's snapshot or frame is large."""

import asyncio

import grpc
import numpy as np

from tailrace import Viewport
from tailrace.contract.channels import Credentials
from tailrace.internal import render_pb2_grpc
from tailrace.v1.view_pb2 import ENCODING_RAW
from tailrace_render.serving.children.pool import Children
from tailrace_render.serving.frame_scheduler import FrameScheduler
from tailrace_render.serving.links import RenderService
from tailrace_runtime.sections.files import FileSection
from tailrace_runtime.snapshot import Snapshot
from tailrace_scene.core.view import ViewSpec
from tailrace_sim.streaming.worker_link import DrawRequest, WorkerLink
from tests.worlds import circle, make_world

SMALL, LARGE = ViewSpec(Viewport(64, 64)), ViewSpec(Viewport(2048, 2048))


async def in_order_of_arrival(renderer, requests):
    server = grpc.aio.server()
    service = RenderService(renderer, FrameScheduler(), Children(renderer.device.index, 30))
    render_pb2_grpc.add_RenderServiceServicer_to_server(service, server)
    link = WorkerLink(f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}", Credentials())
    await server.start()
    try:
        draws = [asyncio.create_task(link.draw(request)) for request in requests]
        return [b"".join((await draw).chunks) for draw in asyncio.as_completed(draws)]
    finally:
        link.task.cancel()
        await asyncio.wait([link.task])
        await server.stop(0)


def test_a_small_picture_overtakes_a_large_snapshot_and_a_large_frame(renderer, monkeypatch):
    monkeypatch.setattr("tailrace_render.serving.stream_pipeline.has_spare_cores", lambda: False)
    one, other = (make_world({"shape": circle(radius)}).snapshot() for radius in (1, 2))
    ballast = {(FileSection, "unused"): FileSection(np.zeros(20 * 2**20, np.uint8))}
    quick = DrawRequest("quick", one, SMALL, ENCODING_RAW)
    for snapshot, view_spec in (Snapshot(0, other.sections | ballast), SMALL), (other, LARGE):
        expected = [renderer.draw(one, SMALL).tobytes(), renderer.draw(other, view_spec).tobytes()]
        requests = DrawRequest("large", snapshot, view_spec, ENCODING_RAW), quick
        assert asyncio.run(in_order_of_arrival(renderer, requests)) == expected
