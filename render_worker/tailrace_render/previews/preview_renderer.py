"""Making one preview: its snapshots come from a sim server, and are drawn and encoded here."""

import asyncio
import contextlib
import hashlib
from collections.abc import AsyncGenerator, Awaitable
from dataclasses import replace

import grpc
from cachetools import LRUCache

from tailrace.contract.channels import Peers, bearer
from tailrace.contract.errors import Error, ResourceExhausted, Unavailable, from_status
from tailrace.contract.preview_wire import preview_spec_from_wire
from tailrace.internal import preview_simulation_pb2, preview_simulation_pb2_grpc
from tailrace.v1 import preview_pb2
from tailrace_render.core.canvas import TooCostly
from tailrace_render.previews.makers import ChildMaker, OwnMaker
from tailrace_render.renderer import Renderer
from tailrace_render.serving.children.pool import Children
from tailrace_render.serving.children.process import again_if_ended
from tailrace_render.serving.frame_scheduler import FrameScheduler
from tailrace_render.serving.stream_pipeline import has_spare_cores
from tailrace_render.serving.time_budget import TooSlow
from tailrace_runtime.arrays import bytes_array
from tailrace_runtime.build import build_id
from tailrace_runtime.preview_overrides import with_overrides
from tailrace_runtime.sections.files import FileSection
from tailrace_runtime.sections.viewing import ChangesSection
from tailrace_runtime.serving.tracing import trace_headers
from tailrace_runtime.snapshot import MissingSection, Snapshot, snapshot_cache
from tailrace_runtime.store.members import Members
from tailrace_scene.core import limits
from tailrace_scene.preview_spec import PreviewSpec

_FILE_BYTES_KEPT, _FILES_KEPT = 64 * limits.MIB, 128
_SNAPSHOT_BYTES_KEPT = 32 * limits.MIB
_RETRY_S = 0.1
_SERVER_GONE = grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED

_Snapshots = AsyncGenerator[tuple[Snapshot, bool], None]
"""Each with whether its server has another build or other scripts than the job."""


class SimServerLost(Exception):
    """A sim server went away while it ran the job's world, which may be what crashed it."""

    def __init__(self, address: str) -> None:
        self.address = address


class PreviewRenderer:
    """Turns a job into its file. Snapshots come with it, or from a PreviewSimulationService.

    A child process draws it if the worker has streams, or if it proves slow.
    """

    def __init__(
        self,
        renderer: Renderer,
        scheduler: FrameScheduler,
        children: Children,
        members: Members,
        peers: Peers,
    ) -> None:
        self._renderer, self._scheduler, self._children = renderer, scheduler, children
        self._members, self._peers = members, peers
        self._files = LRUCache[str, FileSection](_FILE_BYTES_KEPT, _file_bytes)
        self._stills = snapshot_cache(_SNAPSHOT_BYTES_KEPT)
        """For the other sizes, cameras and titles of one tick."""

    async def make(self, job: preview_simulation_pb2.Job) -> preview_simulation_pb2.Result:
        """The job's result. It waits for as long as no sim server can be reached."""
        spec = preview_spec_from_wire(job.request)

        def in_child() -> Awaitable[preview_simulation_pb2.Result]:
            maker = ChildMaker(self._children.for_pictures, spec, job.tick_hz)
            return self._render(job, spec, maker)

        while True:
            with contextlib.suppress(Unavailable):
                if not self._scheduler.streams:
                    with contextlib.suppress(TooSlow):
                        maker = OwnMaker(self._renderer, self._scheduler, spec, job.tick_hz)
                        return await self._render(job, spec, maker)
                return await again_if_ended(in_child)
            await asyncio.sleep(_RETRY_S)
            await self._members.refresh()

    async def _render(
        self, job: preview_simulation_pb2.Job, spec: PreviewSpec, maker: OwnMaker | ChildMaker
    ) -> preview_simulation_pb2.Result:
        changes = ChangesSection(bytes_array(job.changes or b"{}")).changes
        is_foreign, ticks = False, []
        has_own_core = isinstance(maker, ChildMaker) and has_spare_cores()
        turn = contextlib.nullcontext if has_own_core else self._scheduler.preview_frame
        try:
            async with contextlib.aclosing(self._snapshots(job, spec)) as snapshots:
                async for plain, is_from_foreign in snapshots:
                    is_foreign |= is_from_foreign
                    ticks.append(plain.tick)
                    async with turn():
                        await maker.write(with_overrides(plain, spec, changes))
            data, (width, height), build = await maker.finish()
        except TooCostly as error:
            raise ResourceExhausted(str(error)) from None
        finally:
            maker.close()
        if len(data) > limits.PREVIEW_BYTES_MAX:
            limit_mib = limits.PREVIEW_BYTES_MAX // limits.MIB
            raise ResourceExhausted(f"the preview is larger than the limit of {limit_mib} MiB")
        made = preview_pb2.PreviewResponse(
            data=data.tobytes(), width=width, height=height, tick=ticks[0]
        )
        return preview_simulation_pb2.Result(preview=made, foreign=is_foreign or build != job.build)

    async def _snapshots(self, job: preview_simulation_pb2.Job, spec: PreviewSpec) -> _Snapshots:
        """Raises Unavailable, before the first, if no sim server can be reached."""
        snapshot_key = job.world, spec.tick, spec.field
        is_still = not (spec.is_clip or job.request.HasField("session_id"))
        if is_still and snapshot_key not in self._stills and (attached := self._attached(job)):
            self._stills[snapshot_key] = attached
        if is_still and snapshot_key in self._stills:
            yield self._stills[snapshot_key], False
            return
        for address in self._sim_servers(job.world):
            with contextlib.suppress(Unavailable):
                async with contextlib.aclosing(self._simulate(address, job)) as snapshots:
                    async for snapshot, is_foreign in snapshots:
                        if is_still and not is_foreign:
                            self._stills[snapshot_key] = snapshot
                        yield snapshot, is_foreign
                return
        raise Unavailable("no sim server makes previews")

    def _attached(self, job: preview_simulation_pb2.Job) -> Snapshot | None:
        """The snapshot that came with the job, if this worker can read it and has its files."""
        if not job.snapshot or job.build != build_id():
            return None
        try:
            snapshot = Snapshot.unpack(job.snapshot, self._known_files())
        except MissingSection:
            return None
        self._files.update(snapshot.all(FileSection))
        return replace(snapshot, source=job.source)

    def _known_files(self) -> Snapshot:
        return Snapshot(0, {(FileSection, key): file for key, file in list(self._files.items())})

    def _sim_servers(self, world: str) -> list[str]:
        """The servers to ask, idle ones first. Rendezvous hashing sends one world to one server."""
        loads = self._members.loads("sim-server", "previews")

        def rank(address: str) -> tuple[bool, bytes]:
            weight = hashlib.blake2b(f"{world} {address}".encode(), digest_size=8).digest()
            return not loads[address].is_idle, weight

        return sorted(loads, key=rank)

    async def _simulate(self, address: str, job: preview_simulation_pb2.Job) -> _Snapshots:
        snapshot = self._known_files()
        files = list(snapshot.all(FileSection))
        stub = preview_simulation_pb2_grpc.PreviewSimulationServiceStub(
            self._peers.channel(address)
        )
        request = preview_simulation_pb2.SimulateRequest(job=job, known_files=files)
        headers = (*bearer(self._peers.credentials.token), *trace_headers())
        call = stub.Simulate(request, metadata=headers)
        packed = bytearray()
        has_begun = False
        try:
            async for response in call:
                has_begun = True
                packed += response.chunk
                if response.chunk and not response.more:
                    snapshot = Snapshot.unpack(memoryview(packed).toreadonly(), snapshot)
                    packed = bytearray()
                    self._files.update(snapshot.all(FileSection))
                    yield replace(snapshot, source=response.source), response.foreign
        except grpc.aio.AioRpcError as failure:
            if failure.code() not in _SERVER_GONE:
                raise _as_the_callers(from_status(failure)) from None
            raise SimServerLost(address) if has_begun else Unavailable(address) from None
        finally:
            call.cancel()


def _as_the_callers(error: Error) -> Error:
    """The error as the preview's caller should see it, whose own token is not at fault."""
    if error.code in (grpc.StatusCode.UNAUTHENTICATED, grpc.StatusCode.PERMISSION_DENIED):
        return Error("a sim server refuses the worker; give them all the same secret")
    return error


def _file_bytes(file: FileSection) -> int:
    return min(max(file.content.nbytes, _FILE_BYTES_KEPT // _FILES_KEPT), _FILE_BYTES_KEPT)
