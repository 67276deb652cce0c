"""PreviewService. `proto/tailrace/v1/preview.proto` says what each call does."""

import asyncio
import itertools
import logging
import time
from collections.abc import AsyncIterator
from functools import partial

from tailrace.contract.errors import DeadlineExceeded, Error, InvalidArgument, ResourceExhausted
from tailrace.contract.preview_wire import failure_from_wire, failure_to_wire, in_chunks
from tailrace.contract.tokens import Grant
from tailrace.internal import preview_simulation_pb2
from tailrace.v1 import preview_pb2 as pb
from tailrace.v1 import preview_pb2_grpc
from tailrace_runtime.serving.grpc_server import Context
from tailrace_runtime.serving.tracing import annotate, span
from tailrace_scene.core import limits
from tailrace_sim import metrics
from tailrace_sim.previews.pending import PendingPreviews
from tailrace_sim.previews.resolved_request import ResolvedRequest
from tailrace_sim.previews.simulation import PreviewSimulationService
from tailrace_sim.service.authorization import Authorizer
from tailrace_sim.sessions.server_context import ServerContext

log = logging.getLogger(__name__)

_TIMEOUT_S = 120.0
_BATCH_JOBS_PER_WORKER = 8  # keeps each busy, and leaves the queue to other callers too


class PreviewService(preview_pb2_grpc.PreviewServiceServicer):
    """Resolves each request to its cache key, and waits for the result in `PendingPreviews`."""

    def __init__(
        self,
        server_context: ServerContext,
        pending: PendingPreviews,
        simulation: PreviewSimulationService,
        authorizer: Authorizer,
    ) -> None:
        self._server_context, self._pending, self._authorizer = server_context, pending, authorizer
        self._simulation = simulation

    async def Preview(
        self, request: pb.PreviewRequest, context: Context
    ) -> AsyncIterator[pb.PreviewResponse]:
        for chunk in in_chunks(await self._measured(self._authorizer.caller(context), request)):
            yield chunk

    async def PreviewBatch(
        self, request: pb.PreviewBatchRequest, context: Context
    ) -> AsyncIterator[pb.PreviewBatchResponse]:
        if len(request.requests) > limits.PREVIEW_BATCH_MAX:
            raise InvalidArgument(f"a batch has at most {limits.PREVIEW_BATCH_MAX} previews")
        grant, waiting = self._authorizer.caller(context), enumerate(request.requests)
        in_flight: dict[asyncio.Task[pb.PreviewResponse | Error], int] = {}
        try:
            while True:
                window = min(
                    _BATCH_JOBS_PER_WORKER * self._pending.workers,
                    self._pending.depth_limits.usual // 2,
                )
                for index, item in itertools.islice(waiting, max(window - len(in_flight), 1)):
                    in_flight[asyncio.create_task(self._batched(grant, item))] = index
                if not in_flight:
                    return
                done, _ = await asyncio.wait(in_flight, return_when=asyncio.FIRST_COMPLETED)
                for task in done:
                    index, outcome = in_flight.pop(task), task.result()
                    if isinstance(outcome, Error):
                        yield pb.PreviewBatchResponse(index=index, failure=failure_to_wire(outcome))
                    else:
                        for chunk in in_chunks(outcome):
                            yield pb.PreviewBatchResponse(index=index, preview=chunk)
        finally:
            for task in in_flight:
                task.cancel()

    async def _batched(
        self, grant: Grant, request: pb.PreviewRequest
    ) -> pb.PreviewResponse | Error:
        try:
            await self._authorizer.admit(grant, request)
            with span("preview"):
                return await self._measured(grant, request)
        except Error as error:
            return error
        except Exception:
            log.exception("a preview failed")
            return Error("the server has a fault; see its log")

    async def _measured(self, grant: Grant, request: pb.PreviewRequest) -> pb.PreviewResponse:
        """Answer within the request's timeout, and count the outcome in the metrics."""
        if not 0 <= request.timeout_s <= limits.PREVIEW_TIMEOUT_MAX_S:
            raise InvalidArgument(f"timeout_s is from 0 to {limits.PREVIEW_TIMEOUT_MAX_S}")
        began_s, timeout_s, outcome = time.monotonic(), request.timeout_s or _TIMEOUT_S, "failed"
        try:
            async with asyncio.timeout(timeout_s):
                resolved = await ResolvedRequest.read(self._server_context, request, grant)
                response, outcome = await self._answer(resolved)
            response.owned, response.private = resolved.has_owner, not resolved.is_shared
            metrics.PREVIEW_S.observe(time.monotonic() - began_s)
            return response
        except TimeoutError:
            raise DeadlineExceeded(f"the preview took longer than {timeout_s:g} s") from None
        except asyncio.CancelledError:
            outcome = "cancelled"
            raise
        except ResourceExhausted:
            outcome = "refused"
            raise
        finally:
            metrics.PREVIEWS.labels(outcome).inc()
            annotate("tailrace.preview.outcome", outcome)

    async def _answer(self, resolved: ResolvedRequest) -> tuple[pb.PreviewResponse, str]:
        key = resolved.key()
        if key in resolved.request.known_etags:
            return pb.PreviewResponse(etag=key, cached=True, not_modified=True), "cached"
        packed, outcome = await self._pending.result(
            key,
            partial(self._simulation.packed_job, resolved),
            look_first=resolved.content not in self._server_context.scenes,
            owner=resolved.owner,
        )
        result = preview_simulation_pb2.Result.FromString(packed)
        if result.HasField("failure"):
            raise failure_from_wire(result.failure)
        result.preview.etag = key if resolved.is_cacheable and not result.foreign else ""
        result.preview.cached = outcome == "cached"
        return result.preview, "drawn" if outcome == "queued" else outcome
