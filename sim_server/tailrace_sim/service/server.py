"""The sim server as a process: threads that step worlds, and one for gRPC and Redis."""

import asyncio
import gc
import signal
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import uvloop
from PIL import Image

from tailrace.contract.channels import Peers
from tailrace.internal import (
    handover_pb2_grpc,
    preview_simulation_pb2_grpc,
    reload_pb2_grpc,
    reservation_pb2_grpc,
)
from tailrace.v1 import (
    cluster_pb2_grpc,
    player_pb2_grpc,
    preview_pb2_grpc,
    scene_pb2_grpc,
    session_pb2_grpc,
)
from tailrace_engine.features.scripting.registry import Registry
from tailrace_runtime.build import build_id
from tailrace_runtime.jit.backend.loading import target
from tailrace_runtime.jit.compilers import COMPILERS
from tailrace_runtime.jit.kernels import when_missing
from tailrace_runtime.serving.grpc_server import GrpcServer
from tailrace_runtime.serving.role import Role, announced
from tailrace_runtime.store.connection import Store
from tailrace_runtime.store.feed import SessionFeed
from tailrace_runtime.store.members import Load, Members
from tailrace_runtime.store.previews import Requests
from tailrace_runtime.store.revocations import RevocationStore
from tailrace_runtime.store.scenes import SceneStore
from tailrace_runtime.store.sessions import SessionStore
from tailrace_sim import metrics
from tailrace_sim.hosting.handover import HandoverService, hand_over_all
from tailrace_sim.hosting.host import SessionHost
from tailrace_sim.previews.pending import PendingPreviews
from tailrace_sim.previews.simulation import PreviewSimulationService
from tailrace_sim.service.authorization import Authorizer
from tailrace_sim.service.cluster import ClusterService
from tailrace_sim.service.forwarding import Forwarding
from tailrace_sim.service.matching import Matcher, ReservationService
from tailrace_sim.service.placement import Placement
from tailrace_sim.service.players import PlayerService
from tailrace_sim.service.previews import PreviewService
from tailrace_sim.service.reload import ReloadService, ReloadSettings
from tailrace_sim.service.scenes import SceneService
from tailrace_sim.service.sessions import SessionService
from tailrace_sim.sessions.scene_cache import SceneCache
from tailrace_sim.sessions.server_context import ServerContext
from tailrace_sim.sessions.settings import SimSettings
from tailrace_sim.stepping.kernels import (
    prepare_all_kernels,
    prepare_common_kernels,
    wait_for_kernel,
)
from tailrace_sim.stepping.scheduler import Scheduler
from tailrace_sim.stepping.slices import Slice
from tailrace_sim.stepping.timeouts import Timeouts
from tailrace_sim.streaming.worker_pool import WorkerPool

_PUBLIC_SERVICES = [
    f"tailrace.v1.{name}Service" for name in ("Cluster", "Player", "Preview", "Scene", "Session")
]
# At Python's 5 ms, each step of a call waits that long for a busy world.
_SWITCH_INTERVAL_S = 0.0005
# A tick lets go of the GIL dozens of times, and each time waits this long for a slow script.
_CONTENDED_SWITCH_INTERVAL_S = 0.00005
_LOADING_THREADS_MAX = 64  # with Python's handful, a restore would queue behind a few slow uploads
# Pillow's memory comes from the kernel at this size. Smaller blocks are cleared, under the GIL.
_IMAGE_BLOCK_BYTES = 64 * 1024 * 1024
_GRACE_S = 0.2


def run_sim_server(
    role: Role,
    registry: Registry,
    settings: SimSettings,
    reload_settings: ReloadSettings | None = None,
) -> None:
    """Serve until SIGTERM or SIGINT, then hand every session over and return."""
    target()  # so that loading the first kernel is as quick as any
    build_id()  # of the code as it was loaded
    sys.setswitchinterval(_SWITCH_INTERVAL_S)
    Image.core.set_block_size(_IMAGE_BLOCK_BYTES)  # type: ignore[attr-defined]
    gc.freeze()  # or each full collection would walk all of Numba, and stall a tick
    scheduler, loop, stop = Scheduler(), uvloop.new_event_loop(), asyncio.Event()
    loop.set_default_executor(ThreadPoolExecutor(_LOADING_THREADS_MAX, "loading"))
    for number in signal.SIGTERM, signal.SIGINT:
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    with (
        when_missing(partial(wait_for_kernel, scheduler)),
        ThreadPoolExecutor(1, "network") as thread,
    ):
        serving = thread.submit(
            loop.run_until_complete,
            _serve(role, registry, settings, reload_settings, scheduler, stop),
        )
        serving.add_done_callback(lambda _: scheduler.stop())
        try:
            with Timeouts(settings.script_timeout_s, settings.hang_timeout_s) as timeouts:
                scheduler.run(partial(_watch, timeouts))
        finally:
            loop.call_soon_threadsafe(stop.set)
    serving.result()


def _watch(timeouts: Timeouts, slow: Sequence[Slice]) -> None:
    timeouts.check(slow)
    is_contended = any(not (item.is_waiting or item.is_abandoned) for item in slow)
    sys.setswitchinterval(_CONTENDED_SWITCH_INTERVAL_S if is_contended else _SWITCH_INTERVAL_S)


async def _serve(
    role: Role,
    registry: Registry,
    settings: SimSettings,
    reload_settings: ReloadSettings | None,
    scheduler: Scheduler,
    stop: asyncio.Event,
) -> None:
    async with Store(role.redis_url) as store:
        peers, authorizer = (
            Peers(role.security.for_peers()),
            Authorizer(role.security.keyring, store),
        )
        server = GrpcServer(role, authorizer, Forwarding(peers))
        address = role.address(server.port)
        members = Members(store, "sim-server", address, role.security.keyring.revocations)
        workers = WorkerPool(lambda: members.loads("render-worker", "play"), peers.credentials)
        sessions = SessionStore(store, address, settings.lease_s)
        await sessions.lease.renew()
        await RevocationStore(store, role.security.keyring.revocations).refresh()
        scenes, feed = SceneStore(store), SessionFeed(store)
        server_context = ServerContext(
            sessions,
            SceneCache(scenes),
            registry,
            scheduler,
            settings,
            feed,
            members.web_url,
            role.security.keyring,
        )
        host = SessionHost(server_context, lambda session: workers.forget_world(session.world_key))
        pending = PendingPreviews(Requests(store), members, settings)
        simulation = PreviewSimulationService(server_context, host, members)

        grpc, placement = server.grpc, Placement(host, address, members, peers)
        cluster_pb2_grpc.add_ClusterServiceServicer_to_server(
            ClusterService(members, settings.public_address), grpc
        )
        scene_pb2_grpc.add_SceneServiceServicer_to_server(
            SceneService(server_context, authorizer, placement.close), grpc
        )
        session_service = SessionService(server_context, host, workers, authorizer, placement)
        session_pb2_grpc.add_SessionServiceServicer_to_server(session_service, grpc)
        matcher = Matcher(server_context, host, peers)
        player_pb2_grpc.add_PlayerServiceServicer_to_server(
            PlayerService(server_context, authorizer, matcher, session_service), grpc
        )
        reservation_pb2_grpc.add_ReservationServiceServicer_to_server(
            ReservationService(host), grpc
        )
        preview_pb2_grpc.add_PreviewServiceServicer_to_server(
            PreviewService(server_context, pending, simulation, authorizer), grpc
        )
        preview_simulation_pb2_grpc.add_PreviewSimulationServiceServicer_to_server(simulation, grpc)
        handover_pb2_grpc.add_HandoverServiceServicer_to_server(
            HandoverService(server_context, host), grpc
        )
        if reload_settings is not None:
            reload_pb2_grpc.add_ReloadServiceServicer_to_server(
                ReloadService(registry, reload_settings), grpc
            )

        async with asyncio.TaskGroup() as tasks:
            has_peer = asyncio.Event()
            members.listeners.append(partial(_look_for_peer, members, has_peer))
            warming = tasks.create_task(_warm_up(has_peer))
            loops = pending.run(), feed.run(), scenes.assets.keep_sweeping()
            background = [warming, *map(tasks.create_task, loops)]
            await server.start(_PUBLIC_SERVICES)
            background.append(tasks.create_task(host.run()))
            async with announced(role, members, partial(_load, host)):
                if has_peer.is_set():
                    await warming
                role.ready(server.port)
                await stop.wait()
                host.draining = True
                await server.drain()
                await members.refresh()
            others = members.loads("sim-server", "play")
            await hand_over_all(host, peers, sorted(others, key=lambda at: others[at].rank))
            await server.stop(_GRACE_S)
            for task in background:
                task.cancel()
        await workers.close()
        await peers.close()


def _load(host: SessionHost) -> Load:
    load = host.load()
    metrics.SESSIONS.set(load.count)
    metrics.LOAD.set(load.busy)
    return replace(load, kernels=COMPILERS.progress())


def _look_for_peer(members: Members, found: asyncio.Event) -> None:
    if len(members.loads("sim-server")) > 1:
        found.set()


async def _warm_up(has_peer: asyncio.Event) -> None:
    """A server with a peer may be handed a fluid at any moment, and needs its kernels by then."""
    await prepare_common_kernels()
    await has_peer.wait()
    await prepare_all_kernels()
