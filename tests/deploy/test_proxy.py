"""The SDK behind nginx, which answers pings itself, and tells of a dead server in its own way."""

import contextlib
import socket
import subprocess

import pytest

import tailrace
import tailrace.testing
from benchmarks.shaper import Shaper
from tests.deploy.containers import nginx_program

# Started by root, nginx looks up a user for its workers, and the default one may not exist.
CONFIG = """
daemon off; master_process off; pid pid; user root root; events {{}}
http {{
    access_log off; client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; scgi_temp_path scgi; uwsgi_temp_path uwsgi;
    upstream sims {{ {} }}
    server {{ listen {address}; http2 on; location / {{ grpc_pass grpc://sims; }} }}
}}
"""


@pytest.fixture(scope="module")
def address():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return f"127.0.0.1:{free.getsockname()[1]}"


@pytest.fixture(scope="module")
def cluster(address):
    settings = {"TAILRACE_PUBLIC_ADDRESS": address}
    with tailrace.testing.cluster(sims=2, gateways=0, env=settings) as made:
        yield made


@contextlib.contextmanager
def proxy(folder, address, *upstreams):
    servers = " ".join(f"server {upstream};" for upstream in upstreams)
    (folder / "nginx.conf").write_text(CONFIG.format(servers, address=address))
    line = [nginx_program(), "-e", "stderr", "-p", folder, "-c", "nginx.conf"]
    with subprocess.Popen(line) as process:
        try:
            yield
        finally:
            process.kill()


@contextlib.contextmanager
def a_viewer_that_resumes(address):
    with tailrace.connect(address) as client:
        session = client.create_session(client.put_scene({"format": 1, "name": "empty"}))
        viewer = session.join(tailrace.Viewport(64, 48))
        frames = viewer.frames()
        next(frames)
        yield
        viewer.key_down("KeyA")
        assert any(frame.input_sequence for frame in frames)
        assert list(session.info().players) == [1]
        session.close()


def test_a_call_to_a_frozen_server_ends(cluster, address, tmp_path):
    with proxy(tmp_path, address, cluster.sims[0].address):
        tailrace.connect(address).close()  # once nginx listens
        with (
            tailrace.connect(address, retry_s=0) as client,
            cluster.frozen(cluster.sims[0]),
            pytest.raises(tailrace.Unavailable, match="does not answer"),
        ):
            client.scenes()


def test_a_viewer_leaves_a_frozen_server_that_gets_no_new_calls(cluster, address, tmp_path):
    """As when it has failed its readiness probe: every check then reaches a sound server."""
    first, second = cluster.sims
    with (
        Shaper(first.address) as service,
        proxy(tmp_path, address, service.address),
        contextlib.ExitStack() as later,
        a_viewer_that_resumes(address),
    ):
        service.target = second.address
        later.enter_context(cluster.frozen(first))


def test_a_viewer_resumes_when_its_server_is_killed(cluster, address, tmp_path):
    first, second = cluster.sims
    with (
        proxy(tmp_path, address, first.address, f"{second.address} backup"),
        a_viewer_that_resumes(address),
    ):
        cluster.kill(first)
    cluster.restart(first)
