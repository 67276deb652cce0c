"""The sim server as a process: worlds on the main thread, and all else on a second one."""

import asyncio
import gc
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import uvloop

from tailrace.internal import handover_pb2_grpc, reload_pb2_grpc
from tailrace.v1 import cluster_pb2_grpc, scene_pb2_grpc, session_pb2_grpc
from tailrace_runtime.serving.grpc_server import GrpcServer
from tailrace_runtime.serving.role import Role, announced
from tailrace_runtime.store.connection import Store
from tailrace_runtime.store.members import Members
from tailrace_runtime.store.scenes import Scenes
from tailrace_runtime.store.sessions import Sessions
from tailrace_sim.frames.workers import Workers
from tailrace_sim.jit import fill_cache, load_kernels
from tailrace_sim.scripting.registry import Registry
from tailrace_sim.service.cluster import ClusterService
from tailrace_sim.service.forwarding import Forwarding
from tailrace_sim.service.reload import Reloading, ReloadService
from tailrace_sim.service.scenes import SceneService
from tailrace_sim.service.sessions import SessionService
from tailrace_sim.sessions.directory import Directory
from tailrace_sim.sessions.handover import HandoverService, hand_over_all
from tailrace_sim.sessions.revival import Workshop
from tailrace_sim.sessions.scene_cache import SceneCache
from tailrace_sim.sessions.scheduler import Scheduler
from tailrace_sim.sessions.settings import SessionSettings
from tailrace_sim.sessions.watchdog import Watchdog

_PUBLIC_SERVICES = [f"tailrace.v1.{name}Service" for name in ("Cluster", "Scene", "Session")]
_SWITCH_INTERVAL_S = (
    0.0005  # at Python's 5 ms, each step of a call waits that long for a busy world
)
_GRACE_S = 0.2
_PEER_POLL_S = 0.25


def run_sim_server(
    role: Role, registry: Registry, settings: SessionSettings, reloading: Reloading | None = None
) -> None:
    """Serve until SIGTERM or SIGINT, then hand every session over and return."""
    fill_cache()
    load_kernels("tailrace_sim.world", "tailrace_sim.physics")  # those that any scene needs
    sys.setswitchinterval(_SWITCH_INTERVAL_S)
    gc.freeze()  # or each full collection would walk all of Numba, and stall a tick
    scheduler, loop, stop = Scheduler(), uvloop.new_event_loop(), asyncio.Event()
    for number in signal.SIGTERM, signal.SIGINT:
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    with ThreadPoolExecutor(1, "network") as thread:
        serving = thread.submit(
            loop.run_until_complete, _serve(role, registry, settings, reloading, scheduler, stop)
        )
        serving.add_done_callback(lambda _: scheduler.stop())
        try:
            with Watchdog(
                scheduler.running_hook, settings.script_timeout_s, settings.hang_timeout_s
            ):
                scheduler.run()
        finally:
            loop.call_soon_threadsafe(stop.set)
    serving.result()


async def _serve(
    role: Role,
    registry: Registry,
    settings: SessionSettings,
    reloading: Reloading | None,
    scheduler: Scheduler,
    stop: asyncio.Event,
) -> None:
    async with Store(role.redis_url) as store:
        forwarding = Forwarding()
        server = GrpcServer(role.listen, forwarding)
        address = role.address(server.port)
        members = Members(store, "sim-server", address)
        workers = Workers(lambda: members.loads("render-worker"))
        scenes = Scenes(store)
        sessions = Sessions(store, address, settings.lease_s)
        workshop = Workshop(sessions, SceneCache(scenes), registry, scheduler, settings)
        directory = Directory(workshop, lambda session: workers.forget_world(session.world_key))

        grpc = server.grpc
        cluster_pb2_grpc.add_ClusterServiceServicer_to_server(ClusterService(members), grpc)
        scene_pb2_grpc.add_SceneServiceServicer_to_server(SceneService(scenes, registry), grpc)
        session_pb2_grpc.add_SessionServiceServicer_to_server(
            SessionService(directory, workers), grpc
        )
        handover_pb2_grpc.add_HandoverServiceServicer_to_server(HandoverService(directory), grpc)
        if reloading is not None:
            reload_pb2_grpc.add_ReloadServiceServicer_to_server(
                ReloadService(registry, reloading), grpc
            )
        await server.start(_PUBLIC_SERVICES)

        async with asyncio.TaskGroup() as tasks:
            chores = tasks.create_task(directory.run())
            async with announced(members, lambda: len(directory.sessions)):
                warming = tasks.create_task(_warm_up(members))
                if _has_peer(members):
                    await warming
                role.ready(server.port)
                await stop.wait()
                directory.draining = True
                await server.drain()
                await members.refresh()
            await hand_over_all(directory, list(members.loads("sim-server")))
            await server.stop(_GRACE_S)
            chores.cancel()
            warming.cancel()
        await workers.close()
        await forwarding.close()


async def _warm_up(members: Members) -> None:
    """A server with a peer may be handed a fluid at any moment, and needs its kernels by then."""
    while not _has_peer(members):  # noqa: ASYNC110
        await asyncio.sleep(_PEER_POLL_S)
    await asyncio.to_thread(load_kernels, "tailrace_sim")


def _has_peer(members: Members) -> bool:
    return len(members.loads("sim-server")) > 1
