"""A gRPC server with health and reflection, whose handlers fail by raising `tailrace.Error`."""

import contextlib
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection
from prometheus_client import Counter, Histogram

from tailrace.contract.errors import Error, to_status
from tailrace_runtime.serving.access import Access, header
from tailrace_runtime.serving.monitor import DURATIONS_S
from tailrace_runtime.serving.refusals import log_refusal
from tailrace_runtime.serving.role import Role, StartError
from tailrace_runtime.serving.tracing import TRACEPARENT, annotate, is_tracing, span
from tailrace_scene.core import limits

log = logging.getLogger(__name__)

Context = grpc.aio.ServicerContext[Any, Any]
Handler = grpc.RpcMethodHandler  # generic only in the type stubs
Behaviour = Callable[[Any, Context], Any]
"""A handler's function: a coroutine for one response, and an async generator for a stream."""

_OPTIONS = (
    ("grpc.so_reuseport", 0),  # or two servers would share a port in silence
    ("grpc.max_receive_message_length", limits.MESSAGE_BYTES_MAX),
    ("grpc.http2.max_ping_strikes", 0),  # our clients ping often, to notice a frozen server
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 20_000),
)


_ENDLESS = "/Join", "/Watch", "/Link", "/WatchCluster", "/FollowSessions"  # so they get no span
_CALL_S = Histogram(
    "tailrace_call_seconds", "Calls with one response.", ["method"], buckets=DURATIONS_S
)
_FAILURES = Counter("tailrace_call_failures", "Calls that failed.", ["method", "code"])


def _count_failure(method: str, error: Error) -> None:
    _FAILURES.labels(name := method.rpartition("/")[2], error.code.name).inc()
    log_refusal(name, error)


@contextlib.contextmanager
def _call_span(method: str, request: Any, context: Context) -> Iterator[None]:
    with span(method[1:], header(context.invocation_metadata(), TRACEPARENT), "SERVER"):
        annotate("rpc.system", "grpc")
        if session_id := getattr(request, "session_id", ""):
            annotate("tailrace.session", session_id[: limits.ID_LENGTH_MAX])
        yield


class WrappingInterceptor(grpc.aio.ServerInterceptor):
    """An interceptor that wraps each of our methods once, and not at every call."""

    def __init__(self) -> None:
        self._wrapped: dict[str, Handler[Any, Any]] = {}

    def wrap(self, method: str, handler: "Handler[Any, Any]", behaviour: Behaviour) -> Behaviour:
        raise NotImplementedError

    async def intercept_service(
        self,
        continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Any]],
        handler_call_details: grpc.HandlerCallDetails,
    ) -> Any:
        method = handler_call_details.method
        if method in self._wrapped:
            return self._wrapped[method]
        handler = await continuation(handler_call_details)
        if handler is None or not method.startswith("/tailrace."):
            return handler
        kind = call_kind(handler)
        wrapped = self.wrap(method, handler, getattr(handler, kind))
        self._wrapped[method] = handler._replace(**{kind: wrapped})
        return self._wrapped[method]


def call_kind(handler: "Handler[Any, Any]") -> str:
    """Such as "unary_stream", which is what gRPC's handlers and channels both call it."""
    sides = handler.request_streaming, handler.response_streaming
    return "_".join("stream" if streaming else "unary" for streaming in sides)


class _ErrorsToStatuses(WrappingInterceptor):
    """Turns a handler's exception into a gRPC status, and counts and times calls."""

    def wrap(self, method: str, handler: "Handler[Any, Any]", behaviour: Behaviour) -> Behaviour:
        def report(failure: Exception, context: Context) -> None:
            if not isinstance(failure, Error):
                log.error("%s failed", method, exc_info=failure)
            error = (
                failure
                if isinstance(failure, Error)
                else Error("the server has a fault; see its log")
            )
            _count_failure(method, error)
            message, metadata = to_status(error)
            context.set_code(error.code)
            context.set_details(message)
            context.set_trailing_metadata(metadata)

        def traced(request: Any, context: Context) -> contextlib.AbstractContextManager[None]:
            if not is_tracing() or method.endswith(_ENDLESS):
                return contextlib.nullcontext()
            return _call_span(method, request, context)

        async def single(request: Any, context: Context) -> Any:
            began_s = time.monotonic()
            try:
                with traced(request, context):
                    return await behaviour(request, context)
            except Exception as failure:
                report(failure, context)
            finally:
                took_s.observe(time.monotonic() - began_s)

        async def stream(request: Any, context: Context) -> AsyncIterator[Any]:
            try:
                with traced(request, context):
                    async with contextlib.aclosing(behaviour(request, context)) as responses:
                        async for response in responses:
                            yield response
            except Exception as failure:
                report(failure, context)

        if handler.response_streaming:
            return stream
        took_s = _CALL_S.labels(method.rpartition("/")[2])
        return single


class GrpcServer:
    """A role's server. A call passes `Access`, the mapping of errors, and then each of `inner`."""

    def __init__(self, role: Role, *inner: WrappingInterceptor) -> None:
        listen, security = role.listen, role.security
        listen.open_socket().close()  # gRPC's own failure to bind does not say why
        interceptors = [Access(security.keyring, _count_failure), _ErrorsToStatuses(), *inner]
        self.grpc = grpc.aio.server(interceptors=interceptors, options=_OPTIONS)
        address = f"{listen.host}:{listen.port}"
        try:
            self.port = (
                self.grpc.add_secure_port(address, security.certificate.for_grpc())
                if security.certificate
                else self.grpc.add_insecure_port(address)
            )
        except RuntimeError:
            raise StartError(f"cannot listen on {address}") from None
        self._role, self._health = role, health.aio.HealthServicer()

    async def start(self, public_services: Sequence[str]) -> None:
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self.grpc)
        names = [*public_services, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(names, self.grpc)

        async def report() -> None:
            status = health_pb2.HealthCheckResponse
            for name in ("", *public_services):
                await self._health.set(
                    name, status.SERVING if self._role.health.has_store else status.NOT_SERVING
                )

        self._role.health.listeners.append(report)
        await report()
        await self.grpc.start()

    async def drain(self) -> None:
        """Tell health checks that this server is on its way out."""
        await self._health.enter_graceful_shutdown()

    async def stop(self, grace_s: float) -> None:
        await self.drain()
        await self.grpc.stop(grace_s)
