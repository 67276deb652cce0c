"""One trace follows a preview through all three roles, to a collector on loopback."""

import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

import tailrace
import tailrace.testing
from tests.served import DRY_POND, SCRIPTS, VIEW, until

TRACE, CALLER = "ab" * 16, "cd" * 8


@pytest.fixture
def collector():
    spans = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            for sent in ExportTraceServiceRequest.FromString(body).resource_spans:
                service = {it.key: it.value.string_value for it in sent.resource.attributes}
                spans.extend((service["service.name"], it) for it in sent.scope_spans[0].spans)
            self.send_response(200)
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", spans
        server.shutdown()


def test_a_preview_is_one_trace_and_a_failure_gives_only_its_code(collector):
    address, spans = collector
    settings = {
        "OTEL_EXPORTER_OTLP_ENDPOINT": address,
        "OTEL_BSP_SCHEDULE_DELAY": "50",
        "NO_PROXY": "*",
    }
    with tailrace.testing.cluster(scripts=SCRIPTS, env=settings) as cluster:
        client = cluster.connect()
        url = client.preview_url(client.put_scene(DRY_POND), VIEW, tick=2)
        headers = {"traceparent": f"00-{TRACE}-{CALLER}-01"}
        httpx.get(url, headers=headers, trust_env=False, timeout=60).raise_for_status()
        with pytest.raises(tailrace.NotFound):
            client.scene("a secret name")
        until(
            lambda: sum(it.trace_id.hex() == TRACE or bool(it.status.code) for _, it in spans) == 5
        )
        assert "Traceback" not in cluster.log()

    chain, parent = [], CALLER
    while child := next((it for it in spans if it[1].parent_span_id.hex() == parent), None):
        chain.append((child[0], child[1].name.rpartition(".")[2]))
        parent = child[1].span_id.hex()
    assert chain == [
        ("tailrace-gateway", "GET /preview"),
        ("tailrace-sim-server", "PreviewService/Preview"),
        ("tailrace-render-worker", "make preview"),
        ("tailrace-sim-server", "PreviewSimulationService/Simulate"),
    ]
    assert [it.status.message for _, it in spans if it.status.code] == ["NOT_FOUND"]
    assert "secret" not in str(spans)


def test_with_no_endpoint_the_library_is_not_loaded():
    code = (
        "import sys; from tailrace_runtime.serving import tracing\n"
        "tracing.start_tracing('gateway')\n"
        "with tracing.span('call'): print(tracing.trace_headers(), 'opentelemetry' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "() False\n"
