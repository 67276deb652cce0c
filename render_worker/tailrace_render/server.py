"""The worker as a process: it draws for sim servers, and makes previews."""

import asyncio
import logging

from tailrace.contract.channels import Peers
from tailrace.internal import render_pb2_grpc
from tailrace_render.core.kernels import load_in_background
from tailrace_render.previews.consumer import Consumer
from tailrace_render.previews.preview_renderer import PreviewRenderer
from tailrace_render.renderer import Renderer
from tailrace_render.serving import metrics
from tailrace_render.serving.allocator import keep_freed_memory
from tailrace_render.serving.children.pool import Children
from tailrace_render.serving.frame_scheduler import FrameScheduler
from tailrace_render.serving.gl_watchdog import watch_gl_context
from tailrace_render.serving.links import RenderService
from tailrace_render.serving.settings import WorkerSettings
from tailrace_runtime.build import build_id
from tailrace_runtime.jit.compilers import COMPILERS
from tailrace_runtime.serving.grpc_server import GrpcServer
from tailrace_runtime.serving.role import Role, announced
from tailrace_runtime.store.connection import Store
from tailrace_runtime.store.members import Load, Members
from tailrace_runtime.store.previews import Jobs

log = logging.getLogger(__name__)


async def serve_worker(
    role: Role, renderer: Renderer, settings: WorkerSettings, stop: asyncio.Event
) -> None:
    """Draws on the event loop's own thread, since moderngl holds the GIL in any case."""
    log.info("drawing on %s", renderer.device)
    keep_freed_memory()
    build_id()  # of the code as it was loaded
    load_in_background()
    scheduler, peers = FrameScheduler(), Peers(role.security.for_peers())
    children = Children(renderer.device.index, settings.draw_timeout_s)
    service = RenderService(renderer, scheduler, children)

    def load() -> Load:
        busy, streams = max(scheduler.busy, children.busy), service.streams
        metrics.LOAD.set(busy)
        metrics.STREAMS.set(streams)
        metrics.GL_OBJECTS.set(renderer.gl_objects)
        is_full = streams > 0 and 0 < settings.load_max <= busy
        kernels = COMPILERS.progress()
        return Load(busy, streams, is_full, settings.only, settings.streams_max, kernels)

    async with Store(role.redis_url) as store, asyncio.TaskGroup() as tasks:
        server = GrpcServer(role)
        render_pb2_grpc.add_RenderServiceServicer_to_server(service, server.grpc)
        await server.start(public_services=())
        address = role.address(server.port)
        members = Members(store, "render-worker", address)
        background = [tasks.create_task(watch_gl_context(renderer, settings.draw_timeout_s))]
        background.append(tasks.create_task(children.run()))
        async with announced(role, members, load):
            if settings.only != "play":
                preview_renderer = PreviewRenderer(renderer, scheduler, children, members, peers)
                consumer = Consumer(Jobs(store), preview_renderer, scheduler, members, address)
                background.append(tasks.create_task(consumer.run()))
            role.ready(server.port)
            await stop.wait()
        # Sim servers turn to another worker as soon as their link ends.
        await server.stop(grace_s=0)
        for task in background:
            task.cancel()
    await peers.close()
