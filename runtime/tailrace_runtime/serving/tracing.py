"""OpenTelemetry traces. Unless an endpoint is configured, nothing of it is even imported."""

import contextlib
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from tailrace.contract.errors import Error

if TYPE_CHECKING:
    from opentelemetry.trace import Tracer

TRACEPARENT = "traceparent"
"""The W3C header that names a caller's span."""

_ENDPOINTS = "OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"
_tracers: "list[Tracer]" = []


def start_tracing(role: str) -> None:
    """The standard OTEL_* variables set the rest, such as sampling and headers."""
    if not any(map(os.environ.get, _ENDPOINTS)):
        return
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    name = os.environ.get("OTEL_SERVICE_NAME") or f"tailrace-{role}"
    provider = TracerProvider(resource=Resource.create({"service.name": name}))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    _tracers[:] = [provider.get_tracer("tailrace")]


def is_tracing() -> bool:
    return bool(_tracers)


def span(
    name: str, parent: str = "", kind: Literal["SERVER", "CONSUMER", "INTERNAL"] = "INTERNAL"
) -> contextlib.AbstractContextManager[None]:
    """A span for the length of a block, under a `traceparent` or else under the current one."""
    return _span(name, parent, kind) if _tracers else contextlib.nullcontext()


def annotate(key: str, value: str | int) -> None:
    if _tracers:
        from opentelemetry import trace

        trace.get_current_span().set_attribute(key, value)


def traceparent() -> str:
    """Of the current span, or empty."""
    carrier: dict[str, str] = {}
    if _tracers:
        from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

        TraceContextTextMapPropagator().inject(carrier)
    return carrier.get(TRACEPARENT, "")


def trace_headers() -> tuple[tuple[str, str], ...]:
    """For a call that carries the current span's work on."""
    return ((TRACEPARENT, parent),) if (parent := traceparent()) else ()


@contextlib.contextmanager
def _span(name: str, parent: str, kind: str) -> Iterator[None]:
    from opentelemetry import trace
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    context = TraceContextTextMapPropagator().extract({TRACEPARENT: parent}) if parent else None
    # Only a failure's code is recorded. Its message may quote a scene or a script.
    with _tracers[0].start_as_current_span(
        name, context, trace.SpanKind[kind], record_exception=False, set_status_on_exception=False
    ) as current:
        try:
            yield
        except Exception as failure:
            code = failure.code.name if isinstance(failure, Error) else "UNKNOWN"
            current.set_status(trace.StatusCode.ERROR, code)
            raise
