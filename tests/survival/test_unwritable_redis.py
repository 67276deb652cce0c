"""A Redis that answers, but takes no writes: it was demoted, or its disk is full."""

import contextlib
import socket
import subprocess

import psutil
import pytest
import redis

import tailrace
import tailrace.testing
from benchmarks.shaper import Shaper
from tailrace._stack.private_redis import redis_program
from tests.metrics import MONITORED, probe
from tests.served import DRY_POND, SCRIPTS, start, until


@contextlib.contextmanager
def redis_server(folder, *options):
    folder.mkdir()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    line = [redis_program(), "--bind", "127.0.0.1", "--port", str(port), "--save", "", *options]
    # It inherits Python's way of ignoring SIGXFSZ, so a limit on a file's size acts as a full disk.
    with (
        subprocess.Popen(line, cwd=folder, stdout=subprocess.DEVNULL, restore_signals=False) as run,
        redis.Redis("127.0.0.1", port) as database,
    ):

        def answers():
            with contextlib.suppress(redis.ConnectionError):
                return database.ping()

        try:
            until(answers)
            yield port, database, psutil.Process(run.pid)
        finally:
            run.kill()


def cluster_on(address):
    url = f"redis://{address}"
    return tailrace.testing.cluster(redis=url, scripts=SCRIPTS, env=MONITORED)


def readiness(cluster):
    return {probe(each, "/readyz") for each in (*cluster.sims, *cluster.workers, *cluster.gateways)}


def test_servers_leave_a_demoted_redis_and_say_so_until_they_reach_the_new_one(tmp_path):
    at_once = "--repl-diskless-sync-delay", "0"
    with (
        redis_server(tmp_path / "first", *at_once) as (first_port, first, _),
        redis_server(tmp_path / "second", *at_once) as (second_port, second, _),
        Shaper(f"127.0.0.1:{first_port}") as name,
        cluster_on(name.address) as cluster,
    ):
        second.replicaof("127.0.0.1", first_port)
        session = start(cluster.connect(), DRY_POND)
        session.step(5)
        expected = session.fork().step(5).digest
        first.set("copied", 1)
        until(lambda: second.get("copied"))

        second.replicaof("no", "one")
        first.replicaof("127.0.0.1", second_port)
        until(lambda: readiness(cluster) == {503})
        assert cluster.log().count("Redis is a read-only replica") >= 3

        name.target = f"127.0.0.1:{second_port}"  # connections that are open stay as they are
        until(lambda: readiness(cluster) == {200})
        assert session.step(5).digest == expected
        assert cluster.connect().preview(session, tailrace.Viewport(32, 32)).pixels.any()
        assert "Traceback" not in cluster.log()


def test_a_full_disk_is_named_and_loses_nothing(tmp_path):
    with (
        redis_server(tmp_path / "data", "--appendonly", "yes") as (port, _, process),
        cluster_on(f"127.0.0.1:{port}") as cluster,
    ):
        client = cluster.connect()
        session = start(client, DRY_POND)
        expected = session.fork().step(5).digest

        process.rlimit(psutil.RLIMIT_FSIZE, (1, psutil.RLIM_INFINITY))
        until(lambda: readiness(cluster) == {503})
        for call in session.step, lambda: client.put_scene({"format": 1, "name": "late"}):
            with pytest.raises(tailrace.ResourceExhausted, match="disk, which may be full"):
                call()
        assert "does not answer" not in cluster.log()

        process.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY,) * 2)
        until(lambda: readiness(cluster) == {200})
        assert session.step(5 - session.step(0).tick).digest == expected
        assert "Traceback" not in cluster.log()
