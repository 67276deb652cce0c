"""Each role on a host of its own, which shares no network and no writable folder with another."""

import json
import re
import signal
import sys
from urllib.parse import urlsplit

import pytest
import segno

import tailrace
from tests.deploy import containers, manifests
from tests.deploy.containers import Running
from tests.deploy.manifests import HOST, may_connect, of_kind
from tests.deploy.network import Host, Network
from tests.redis_keys import session_key

FETCH = """
import json, sys, urllib.error, urllib.request
def fetch(url, token="", method="GET"):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    try:
        with urllib.request.urlopen(urllib.request.Request(url, None, headers, method=method)) as r:
            return r.status, r.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, ""
    except urllib.error.URLError as error:
        return type(error.reason).__name__, ""
print(json.dumps([fetch(*request) for request in json.loads(sys.argv[1])]))
"""


def fetch(host, *requests):
    """The status and text of each (url, token, method)."""
    run = host.run(sys.executable, "-Sc", FETCH, json.dumps(requests))
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


@pytest.fixture
def tls(tmp_path):
    return containers.make_certificate(tmp_path / "tls")


def start(network, described):
    cluster = {name: Running(network, name, container) for name, container in described.items()}
    cluster["redis"].start()
    cluster["redis"].await_healthy()
    others = [running for name, running in cluster.items() if name != "redis"]
    for running in others:
        running.start()
    for running in others:
        running.await_healthy()
    return cluster


def visit(network, tls, port):
    """Plays a session and makes previews. Returns the visitor's host, and the session's ID."""
    token = tailrace.make_token(manifests.SECRET, "visitor", ["administer"])
    files, variables = {"/ca.pem": tls / "ca.pem"}, {"TAILRACE_TOKEN": token}
    visitor = Host(network, "visitor", ["/tmp"], files, variables)
    run = visitor.run(
        sys.executable, "-m", "tests.deploy.visitor", f"https://{HOST}:{port}", "/ca.pem"
    )
    assert run.returncode == 0, run.stderr
    seen = json.loads(run.stdout)
    session_id = seen.pop("session")
    assert seen == {
        "frame": [0, 0, 255, 255],
        "preview": [0, 0, 255, 255],
        "image": "image/jpeg",
        "page": 200,
        "large upload": "noise",
        "browser got a JPEG": True,
        "idle stream ends with": "NotFound",
        "public": "UNAUTHENTICATED",
        "internal": "UNIMPLEMENTED",
    }
    return visitor, session_id


def connections(cluster):
    return {
        (caller, name, port)
        for name, running in cluster.items()
        for caller, port in running.host.callers()
        if caller != "visitor"
    }


def test_what_compose_names_serves_at_one_address_and_keeps_its_data(tmp_path, tls):
    # Nothing here publishes ports, so the public one is the proxy's own.
    services = manifests.compose("compose.yaml", PUBLIC_PORT="8443")["services"]
    assert [(p["published"], p["target"]) for p in services["proxy"]["ports"]] == [("8443", 8443)]
    network = Network(tmp_path, [*services, "visitor"])
    network.aliases[HOST] = "proxy"
    with network.cleanup:
        described = {name: containers.from_compose(item, tls) for name, item in services.items()}
        cluster = start(network, described)
        _, session_id = visit(network, tls, 8443)

        made = connections(cluster)
        assert ("sim-server", "render-worker", 7452) in made
        for caller, name, _ in made:
            assert services[caller]["networks"].keys() & services[name]["networks"].keys()
        sim_server, redis = cluster["sim-server"].host, cluster["redis"]
        assert "kernels will be compiled" not in sim_server.log()
        kernels = "/opt/tailrace/cache/tailrace", "/tmp/cache/tailrace"
        compared = sim_server.run("diff", "-r", *kernels)
        assert compared.returncode == 0, compared.stdout
        assert "Read-only" in sim_server.run("touch", "/file").stderr

        redis.process.kill()
        redis.process.wait()
        redis.start()
        redis.await_healthy()
        exists = "redis-cli", "exists", session_key(session_id, "entry")
        assert redis.host.run(*exists).stdout == "1\n"
        assert "NOAUTH" in redis.host.run("env", "-u", "REDISCLI_AUTH", *exists).stdout
        assert "maxmemory_policy:noeviction" in redis.host.run("redis-cli", "info").stdout


def test_what_kubernetes_names_serves_within_its_network_policy_and_stops(tmp_path, tls):
    objects = manifests.kubernetes("cpu", "keda")
    pods = manifests.pods(objects)
    network = Network(tmp_path, [*pods, "nginx-ingress", "visitor"])
    network.aliases[HOST] = "nginx-ingress"
    with network.cleanup:
        described = {
            name: containers.from_pod(objects, pod, network.addresses[name])
            for name, pod in pods.items()
        }
        cluster = start(
            network, described | {"nginx-ingress": containers.from_ingress(objects, tls)}
        )
        visitor, _ = visit(network, tls, 443)

        made = connections(cluster)
        assert {("sim-server", "play-worker", 7452), ("preview-worker", "sim-server", 7450)} <= made
        assert [each for each in made if not may_connect(objects, *each)] == []

        probes = [[url] for container in described.values() for url in container.urls]
        scrapes = [
            [f"http://{name}:{pod['metadata']['annotations']['prometheus.io/port']}/metrics"]
            for name, pod in pods.items()
            if name != "redis"
        ]
        answers = fetch(visitor, *probes, *scrapes)
        assert [status for status, _ in answers] == [200] * 16
        metrics = "".join(text for _, text in answers)
        for scaler in of_kind(objects, "ScaledObject").values():
            (trigger,) = scaler["spec"]["triggers"]
            name = re.search(r"tailrace_\w+", trigger["metadata"]["query"])[0]
            assert f"\n{name} " in metrics

        roles = [cluster[name] for name in of_kind(objects, "Deployment")]
        for running in roles:
            running.process.terminate()
        for running in roles:
            running.await_clean_exit()


def test_a_shared_link_works_from_another_host_and_only_with_its_token(tmp_path):
    network = Network(tmp_path, ["laptop", "phone"])
    with network.cleanup:
        entry_point, variables, files = containers.tailrace_image()
        laptop = Host(network, "laptop", readable=files, environment=variables)
        phone = Host(network, "phone")
        laptop.run("cp", "-R", "/opt/tailrace/cache", variables["XDG_CACHE_HOME"])
        up = laptop.start(*entry_point, "up", "stack", "--share", "--workers=0")
        try:
            printed = ""
            while "TAILRACE_TOKEN=" not in printed:
                printed += (line := up.stdout.readline())
                assert line, laptop.log()
            link = re.search(r"^Play +(\S+)", printed, re.M)[1]
            page, _, token = link.partition("#token=")
            assert page == f"http://{laptop.address}:7451/live/stack"
            assert modules_in(printed) == [list(row) for row in segno.make(link, "l").matrix]

            live = f"http://{urlsplit(link).netloc}/api/live?scene=stack"
            forged = tailrace.make_token(manifests.SECRET, "local", ["play"])
            answers = fetch(
                phone,
                [page],
                *([live, offered, "POST"] for offered in (token, "", forged)),
                [f"http://{laptop.address}:7450"],
            )
            statuses = [status for status, _ in answers]
            assert statuses == [200, 200, 401, 401, "ConnectionRefusedError"]
        finally:
            up.send_signal(signal.SIGINT)
        assert up.wait(30) == 0


def modules_in(printed):
    """The QR code's, where 1 is dark. A character holds two, and its ink is light."""
    lines = [line for line in printed.splitlines() if line and set(line) <= set(" ▀▄█")]
    rows = [[int(mark not in ink) for mark in line] for line in lines for ink in ("▀█", "▄█")]
    size = len(rows[0])
    return [row[2:-2] for row in rows[2 : size - 2]]
