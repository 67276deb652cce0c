"""Passes a call on to the server that holds its session, so that a client needs one address."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Iterator
from typing import Any

import grpc
from google.protobuf import descriptor_pool, message_factory

from tailrace.contract.channels import AUTHORIZATION, Peers
from tailrace.contract.errors import Unavailable, from_status
from tailrace_runtime.serving.access import header
from tailrace_runtime.serving.grpc_server import (
    Behaviour,
    Context,
    Handler,
    WrappingInterceptor,
    call_kind,
)
from tailrace_runtime.serving.tracing import trace_headers
from tailrace_sim.hosting.host import HeldElsewhere
from tailrace_sim.service.authorization import FORWARDED

_SERVICES = "/tailrace.v1.SessionService/", "/tailrace.internal.PreviewSimulationService/"


def forwarded_headers(peers: Peers, context: Context) -> tuple[tuple[str, str], ...]:
    """The headers of a call that is passed on: the caller's token, and this server's."""
    authorization = header(context.invocation_metadata(), AUTHORIZATION)
    own = FORWARDED, peers.credentials.token or "1"
    return (AUTHORIZATION, authorization), own, *trace_headers()


class Forwarding(WrappingInterceptor):
    """An interceptor that catches HeldElsewhere, and repeats the call at the session's server.

    A handler must raise it before it has done anything, or read past its first request.
    """

    def __init__(self, peers: Peers) -> None:
        super().__init__()
        self._peers = peers

    def wrap(self, method: str, handler: "Handler[Any, Any]", behaviour: Behaviour) -> Behaviour:
        if not method.startswith(_SERVICES):
            return behaviour
        described = descriptor_pool.Default().FindMethodByName(method[1:].replace("/", "."))
        response_type = message_factory.GetMessageClass(described.output_type)

        def call(address: str, context: Context, *request: Any) -> Any:
            if header(context.invocation_metadata(), FORWARDED):
                raise Unavailable("the session is moving between servers")
            stub = getattr(self._peers.channel(address), call_kind(handler))(
                method, lambda message: message.SerializeToString(), response_type.FromString
            )
            return stub(*request, metadata=forwarded_headers(self._peers, context))

        async def single(request: Any, context: Context) -> Any:
            try:
                return await behaviour(request, context)
            except HeldElsewhere as elsewhere:
                with _relaying(call(elsewhere.address, context, request)) as forwarded:
                    return await forwarded

        async def stream(request: Any, context: Context) -> AsyncIterator[Any]:
            requests = _Replayable(request) if handler.request_streaming else None
            try:
                async with contextlib.aclosing(
                    behaviour(requests or request, context)
                ) as responses:
                    async for response in responses:
                        yield response
                return
            except HeldElsewhere as elsewhere:
                address = elsewhere.address
            arguments = () if requests else (request,)
            with _relaying(call(address, context, *arguments), requests) as forwarded:
                async for response in forwarded:
                    yield response

        return stream if handler.response_streaming else single


class _Replayable:
    """A stream of requests that remembers its first."""

    def __init__(self, requests: AsyncIterator[Any]) -> None:
        self._requests = aiter(requests)
        self._first: Any = None

    def __aiter__(self) -> "_Replayable":
        return self

    async def __anext__(self) -> Any:
        request = await anext(self._requests)
        if self._first is None:
            self._first = request
        return request

    async def copy_to(self, call: grpc.aio.StreamStreamCall[Any, Any]) -> None:
        # The responses tell why a call ended.
        with contextlib.suppress(grpc.aio.AioRpcError, asyncio.InvalidStateError):
            await call.write(self._first)
            async for request in self:
                await call.write(request)
            await call.done_writing()


@contextlib.contextmanager
def _relaying(call: Any, requests: _Replayable | None = None) -> Iterator[Any]:
    copier = asyncio.create_task(requests.copy_to(call)) if requests else None
    try:
        yield call
    except grpc.aio.AioRpcError as failure:
        if failure.code() == grpc.StatusCode.CANCELLED:
            raise Unavailable("the session's server is stopping") from None
        raise from_status(failure) from None
    finally:
        if copier is not None:
            copier.cancel()
        call.cancel()
