"""A cluster with all that it takes to face the internet."""

import contextlib
import socket
import ssl
import subprocess
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest
import trustme

import tailrace.testing
from tailrace._stack.private_redis import redis_program
from tests.metrics import MONITORED
from tests.security.keys import OLD_SECRET, REDIS_PASSWORD, SECRET
from tests.served import SCRIPTS, until

_SECURED = pytest.StashKey["Secured"]()


@dataclass(frozen=True)
class Secured:
    cluster: tailrace.testing.Cluster
    ca: Path


@contextlib.contextmanager
def _secured(folder):
    authority = trustme.CA()
    issued = authority.issue_cert("127.0.0.1", "localhost")
    authority.cert_pem.write_to_path(ca := folder / "ca.pem")
    issued.cert_chain_pems[0].write_to_path(cert := folder / "cert.pem")
    issued.private_key_pem.write_to_path(key := folder / "key.pem")
    (folder / "secret").write_text(f"\ufeff{SECRET}\r\n{OLD_SECRET}\r\n")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {
        "port": 0,
        "bind": "127.0.0.1",
        "tls-port": port,
        "tls-cert-file": cert,
        "tls-key-file": key,
        "tls-auth-clients": "no",
        "requirepass": REDIS_PASSWORD,
        "save": "",
        "dir": folder,
        "logfile": (log := folder / "redis.log"),
    }
    options = [str(text) for name, value in settings.items() for text in (f"--{name}", value)]
    environment = MONITORED | {
        "TAILRACE_SECRET_FILE": str(folder / "secret"),
        "TAILRACE_REVOKED": "leaked, lost",
        "TAILRACE_TLS_CERT": str(cert),
        "TAILRACE_TLS_KEY": str(key),
        "TAILRACE_TLS_CA": str(ca),
        "TAILRACE_LOG_FORMAT": "json",
        "TAILRACE_MAX_TICK_MS": "20",
        "TAILRACE_MAX_STREAMS": "8",
    }
    url = f"rediss://:{REDIS_PASSWORD}@127.0.0.1:{port}?ssl_ca_certs={ca}"
    with subprocess.Popen([redis_program(), *options]) as redis:
        try:
            until(lambda: log.exists() and "Ready to accept" in log.read_text())
            with tailrace.testing.cluster(
                sims=2,
                scripts=SCRIPTS,
                redis=url,
                env=environment,
                allow_origins=["https://example.com"],
            ) as cluster:
                yield Secured(cluster, ca)
        finally:
            redis.terminate()


@pytest.fixture
def secured(request, tmp_path_factory):
    """It ends with this folder's last test."""
    folder = request.node.getparent(pytest.Dir)
    if _SECURED not in folder.stash:
        cleanup = contextlib.ExitStack()
        folder.addfinalizer(cleanup.close)
        folder.stash[_SECURED] = cleanup.enter_context(_secured(tmp_path_factory.mktemp("tls")))
    yield folder.stash[_SECURED]
    log = folder.stash[_SECURED].cluster.log()
    assert not [text for text in (SECRET, REDIS_PASSWORD, "eyJ", "Traceback") if text in log], log


@pytest.fixture
def cluster(secured):
    return secured.cluster


@pytest.fixture
def client(cluster):
    """An administrator, who leaves no session behind."""
    with cluster.connect() as client:
        yield client
        for info in client.sessions():
            client.session(info.id).close()


@pytest.fixture
def web(secured):
    trust = ssl.create_default_context(cafile=secured.ca)
    with httpx.Client(
        base_url=secured.cluster.web_url, verify=trust, trust_env=False, timeout=60
    ) as web:
        yield web
