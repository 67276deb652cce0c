"""Runs previews' worlds for workers. See `proto/tailrace/internal/preview_simulation.proto`."""

import asyncio
import contextlib
import secrets
import weakref
from collections.abc import AsyncGenerator, AsyncIterator, Generator, Mapping
from functools import partial

from cachetools import LRUCache

from tailrace.contract.errors import InvalidArgument, SessionFailed
from tailrace.internal import preview_simulation_pb2, preview_simulation_pb2_grpc
from tailrace_engine.core.system import WorldError
from tailrace_engine.world import World, create_world
from tailrace_runtime.build import build_id
from tailrace_runtime.sections.files import FileSection
from tailrace_runtime.serving.grpc_server import Context
from tailrace_runtime.snapshot import Snapshot, Versions, snapshot_cache
from tailrace_runtime.store.members import Members
from tailrace_scene.core import limits
from tailrace_scene.cost import cost_of
from tailrace_scene.model.scene import Scene
from tailrace_scene.preview_spec import PreviewSpec
from tailrace_sim import metrics
from tailrace_sim.history.fingerprint import scripts_id
from tailrace_sim.hosting.host import SessionHost
from tailrace_sim.previews.background_task import run_in_background
from tailrace_sim.previews.pending import PackedJob
from tailrace_sim.previews.plan import PreviewPlan, PreviewSpecError
from tailrace_sim.previews.resolved_request import ResolvedRequest
from tailrace_sim.previews.soundtrack import Soundtrack
from tailrace_sim.sessions.server_context import ServerContext
from tailrace_sim.stepping.kernels import prepare_kernels

_SNAPSHOT_BYTES_KEPT = 48 * limits.MIB
_WORLD_BYTES_KEPT = 96 * limits.MIB
_WORLD_BYTES, _ENTITY_BYTES, _CELL_BYTES = 4_000_000, 3000, 100  # roughly, in memory
_QUICK_LOAD_S = 0.01  # a slower world is built on a thread, since that cannot be done in slices
_ATTACHING_MAX = 8  # more requests than this wait in the queue, which is bounded and shared
_ATTACHED_BYTES_MAX = 128 * 1024

_SnapshotKey = tuple[str, int, str | None]
"""A world's key, a tick, and the field that is read out."""


class PreviewSimulationService(preview_simulation_pb2_grpc.PreviewSimulationServiceServicer):
    """Streams the snapshots of a preview's frames to the worker that draws them.

    It keeps recent snapshots and worlds, so that other sizes and later ticks cost little. A job
    that this server queues may instead carry its snapshot, where that is cheaper than the call.
    """

    def __init__(self, server_context: ServerContext, host: SessionHost, members: Members) -> None:
        self._host, self._server_context, self._members = host, server_context, members
        self._attaching = 0
        self._source = secrets.token_hex(8)
        self._snapshots: LRUCache[_SnapshotKey, Snapshot] = snapshot_cache(_SNAPSHOT_BYTES_KEPT)
        self._worlds = LRUCache[str, World](_WORLD_BYTES_KEPT, _world_bytes)
        self._making = weakref.WeakValueDictionary[_SnapshotKey, asyncio.Lock]()

    async def packed_job(self, resolved: ResolvedRequest, cache_bytes: int) -> PackedJob:
        """The job for a request that this server has taken."""
        job, scene = await resolved.job(cache_bytes), await resolved.scene()
        is_new = (job.world, 0, None) not in self._snapshots
        if is_new and _is_quick(resolved, scene) and self._would_be_chosen():
            return PackedJob(
                job.SerializeToString(), partial(self._attachment, resolved, job.world)
            )
        return PackedJob(job.SerializeToString())

    async def Simulate(
        self, request: preview_simulation_pb2.SimulateRequest, context: Context
    ) -> AsyncIterator[preview_simulation_pb2.SimulateResponse]:
        known: Versions | None = None
        job, own = request.job, (build_id(), scripts_id(self._server_context.registry))
        if is_foreign := (job.build, job.scripts) != own:
            job.world += repr(own)  # so that it is never taken for the world that was asked for
        async with contextlib.aclosing(self._snapshots_for(job)) as snapshots:
            async for snapshot in snapshots:
                if snapshot is None:
                    yield preview_simulation_pb2.SimulateResponse()
                    continue
                versions = snapshot.versions()
                if known is None:
                    files = ((FileSection, name) for name in request.known_files)
                    known = {key: versions[key] for key in files if key in versions}
                for chunk, more in snapshot.pack_in_chunks(known):
                    yield preview_simulation_pb2.SimulateResponse(
                        chunk=chunk, more=more, source=self._source, foreign=is_foreign
                    )
                known = versions

    def _would_be_chosen(self) -> bool:
        """Whether a worker would as soon ask this server as any other."""
        loads = self._members.loads("sim-server", "previews")
        own = loads.get(self._server_context.store.owner)
        return own is not None and (own.is_idle or not any(it.is_idle for it in loads.values()))

    async def _attachment(self, resolved: ResolvedRequest, world: str) -> bytes:
        """The fields of a job that hold its snapshot. Empty if it had better be asked for."""
        if self._attaching >= _ATTACHING_MAX:
            return b""
        self._attaching += 1
        try:
            scene = await resolved.scene()
            async with self._making.setdefault((world, 0, None), asyncio.Lock()):
                if (snapshot := self._snapshots.get((world, 0, None))) is None:
                    plan = await resolved.plan(scene)
                    _, snapshot = await self._run(None, scene, resolved.spec.seed, plan, 0)
                    self._snapshots[world, 0, None] = snapshot
        finally:
            self._attaching -= 1
        files = {key: it for key, it in snapshot.versions().items() if key[0] is FileSection}
        if len(packed := snapshot.pack(files)) > _ATTACHED_BYTES_MAX:
            return b""
        return preview_simulation_pb2.Job(snapshot=packed, source=self._source).SerializeToString()

    async def _snapshots_for(
        self, job: preview_simulation_pb2.Job
    ) -> AsyncGenerator[Snapshot | None, None]:
        """The snapshot of each frame. None comes first if a world has to be run for them."""
        resolved = await ResolvedRequest.of_job(self._server_context, job.request)
        scene = await resolved.scene()
        plan = await resolved.plan(scene)
        if not resolved.is_cacheable:
            session = await self._host.find(job.request.session_id)
            session.check()
            yield await session.runner.call(plan.snapshot)
            return
        world: World | None = None
        soundtrack = Soundtrack.of(scene, resolved.spec, plan)
        for tick in plan.ticks:
            snapshot_key = job.world, tick, plan.field
            if tick == plan.ticks[0] and snapshot_key not in self._snapshots:
                yield None
            async with self._making.setdefault(snapshot_key, asyncio.Lock()):
                if (snapshot := self._snapshots.get(snapshot_key)) is None:
                    world = self._nearest(world, job.world, tick)
                    world, snapshot = await self._run(world, scene, resolved.spec.seed, plan, tick)
                    self._snapshots[snapshot_key] = snapshot
            if tick == plan.ticks[-1] and world is not None and tick:
                self._worlds[job.world] = world
            yield await asyncio.to_thread(soundtrack.added_to, snapshot) if soundtrack else snapshot

    def _nearest(self, own: World | None, key: str, tick: int) -> World | None:
        """The world with the fewest ticks to run: the caller's own, or one from the cache."""
        kept = self._worlds.get(key)
        if kept is not None and (own.tick if own else -1) < kept.tick <= tick:
            return self._worlds.pop(key)
        return own

    async def _run(
        self, world: World | None, scene: Scene, seed: int, plan: PreviewPlan, tick: int
    ) -> tuple[World, Snapshot]:
        def build() -> World:
            return create_world(scene, seed, self._server_context.registry)

        def steps(
            world: World | None, is_new: bool
        ) -> Generator[World, None, tuple[World, Snapshot]]:
            world = world or build()
            yield world
            if is_new:
                metrics.PREVIEW_WORLDS.inc()
                plan.start(world)
            while world.tick < tick:
                yield world
                world.step()
                metrics.PREVIEW_TICKS.inc()
            return world, plan.snapshot(world)

        is_new = world is None
        await prepare_kernels(scene, is_urgent=False)
        try:
            if is_new and not _builds_quickly(scene):
                world = await asyncio.to_thread(build)
            return await run_in_background(self._server_context.scheduler, steps(world, is_new))
        except PreviewSpecError as error:
            raise InvalidArgument(str(error)) from None
        except WorldError as error:
            raise SessionFailed(str(error)) from None


def _builds_quickly(scene: Scene) -> bool:
    cost = cost_of(scene)
    return cost.load_s - cost.decoding_s <= _QUICK_LOAD_S and not (
        cost.cells or cost.has_simulated_parts
    )


def _is_quick(resolved: ResolvedRequest, scene: Scene) -> bool:
    """Whether it is one picture of a small world's start, in which no author's code has a part.

    Only the queue counts the processes that a job crashes, so all else must wait there.
    """
    spec = resolved.spec
    if not resolved.is_cacheable or spec.tick or spec.is_clip or spec.field is not None:
        return False
    return _builds_quickly(scene) and not scene.all_scripts() and not _adds_scripts(spec)


def _adds_scripts(spec: PreviewSpec) -> bool:
    return any(isinstance(keys, Mapping) and "scripts" in keys for keys in spec.overrides.values())


def _world_bytes(world: World) -> int:
    entities, cells = len(world.entities.tree.ids), cost_of(world.scene).cells
    return min(_WORLD_BYTES + _ENTITY_BYTES * entities + _CELL_BYTES * cells, _WORLD_BYTES_KEPT)
