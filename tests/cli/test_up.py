"""`up`, and the commands that look after a running cluster."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import urllib.request

import psutil
import pytest
import redis

import tailrace
from tailrace_cli.sources import EXAMPLES
from tests.served import VIEW, command, start, tailrace_cli, tailrace_in_process, until


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextlib.contextmanager
def up(data, *arguments, ending=signal.SIGINT, env=None):
    line = command("up", "--port", 0, "--web-port", 0, "--data", data, "--json", *arguments)
    with (data.parent / "log").open("w") as log:
        process = subprocess.Popen(line, stdout=subprocess.PIPE, stderr=log, env=env)
    with process:
        try:
            addresses = json.loads(process.stdout.readline())
            children = psutil.Process(process.pid).children(recursive=True)
            assert len(children) == 4
            yield addresses, children
        finally:
            process.send_signal(ending)
    assert process.returncode == (-ending if ending == signal.SIGKILL else 0)
    until(lambda: all(map(has_ended, children)))
    assert "Traceback" not in (data.parent / "log").read_text()


def test_scenes_and_sessions_outlast_ctrl_c_and_a_kill_and_no_process_does(tmp_path):
    with (
        up(tmp_path / "data") as (addresses, children),
        tailrace.connect(addresses["address"]) as client,
    ):
        assert [scene.name for scene in client.scenes()] == sorted(EXAMPLES)
        assert addresses["play_url"] == addresses["web_url"] + "/live/lanterns"
        assert urllib.request.urlopen(addresses["play_url"]).status == 200
        listening = [
            c.laddr.ip
            for child in children
            for c in child.net_connections()
            if c.status == "LISTEN"
        ]
        assert {ip.removeprefix("::ffff:") for ip in listening} == {"127.0.0.1"}
        assert "another Tailrace is using" in tailrace_cli("up", "--data", tmp_path / "data").stderr
        session = client.create_session("stack", mode="stepped")
        state = session.step(40)

    for ending in signal.SIGKILL, signal.SIGTERM:
        with (
            up(tmp_path / "data", "tank", ending=ending) as (addresses, _),
            tailrace.connect(addresses["address"]) as client,
        ):
            assert len(client.scenes()) == len(EXAMPLES)
            assert client.session(session.id).state().digest == state.digest
            state = client.session(session.id).step(7)


def test_a_log_whose_end_a_power_cut_left_as_zeros_is_copied_and_repaired(tmp_path):
    with (
        up(tmp_path / "data", "stack") as (addresses, children),
        tailrace.connect(addresses["address"]) as client,
    ):
        url = next(filter(None, (child.environ().get("TAILRACE_REDIS") for child in children)))
        with redis.Redis.from_url(url) as database:
            assert database.config_get("appendfsync") == {"appendfsync": "everysec"}
        session = client.create_session("stack", mode="stepped")
        state = session.step(40)
    log = max((tmp_path / "data").rglob("*.aof"), key=lambda path: path.stat().st_size)
    log.write_bytes(damaged := log.read_bytes() + bytes(4096))

    with (
        up(tmp_path / "data", "stack") as (addresses, _),
        tailrace.connect(addresses["address"]) as client,
    ):
        assert client.session(session.id).state().digest == state.digest
    (copy,) = (tmp_path / "data").glob(f"damaged-*/{log.name}")
    assert copy.read_bytes() == damaged
    assert "last 4,096 bytes are lost" in " ".join((tmp_path / "log").read_text().split())


def test_a_game_that_was_played_stays_and_costs_no_server_anything_while_idle(tmp_path):
    hasty = {**os.environ, "TAILRACE_EXPIRE_AFTER": "3"}
    with (
        up(tmp_path / "data", "stack", env=hasty) as (addresses, _),
        tailrace.connect(addresses["address"]) as client,
    ):
        played = client.create_session("stack", mode="stepped")
        with played.join() as viewer:
            viewer.key_down("KeyA")
            played.step(5)
        state = played.step(5)
        client.create_session("stack", mode="stepped")
        until(lambda: [(info.id, info.server) for info in client.sessions()] == [(played.id, "")])

    with (
        up(tmp_path / "data", "stack", env=hasty) as (addresses, _),
        tailrace.connect(addresses["address"]) as client,
    ):
        assert client.session(played.id).state().digest == state.digest
        client.session(played.id).close()
        assert played.id not in [info.id for info in client.sessions()]


def test_without_redis_it_serves_from_memory_and_says_so(tmp_path):
    no_programs = {**os.environ, "PATH": str(tmp_path)}
    with (
        up(tmp_path / "data", "stack", env=no_programs) as (addresses, _),
        tailrace.connect(addresses["address"]) as client,
    ):
        session = client.create_session("stack", mode="stepped")
        viewer = session.join(VIEW)
        assert session.step(1300).digest == session.fork().state().digest
        assert viewer.frame().tick == 1300
        assert (client.preview(session, VIEW).pixels == viewer.frame(hud=False).pixels).all()
        assert [client.preview("stack", tick=9).cached for _ in range(2)] == [False, True]
        session.close()
        assert len(client.sessions()) == 1
    assert "nothing will be kept" in (tmp_path / "log").read_text()


def test_a_port_in_use_is_named_and_nothing_stays_running(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = tailrace_cli("up", "--port", 0, "--web-port", port, "--data", tmp_path)
    assert done.returncode == 1
    assert f"cannot listen on 127.0.0.1:{port}: Address already in use" in done.stderr


def test_scenes_and_sessions_are_listed_shown_and_removed(client, tailrace_address, tmp_path):
    def run(*arguments):
        return tailrace_in_process(*arguments, "--server", tailrace_address, check=True).stdout

    run("scenes", "upload", "stack", "--name", "my stack")
    assert "my stack" in run("scenes")
    session = start(client, EXAMPLES["stack"])
    session.step(3)
    (listed,) = (
        row for row in json.loads(run("sessions", "list", "--json")) if row["id"] == session.id
    )
    assert (listed["tick"], listed["scene"]["name"]) == (3, "stack")
    assert ["mode", "stepped"] in map(str.split, run("sessions", "show", session.id).splitlines())
    run("sessions", "save", session.id, "-o", tmp_path / "a.trec")
    assert client.open_recording(tmp_path / "a.trec").info().tick == 3
    run("sessions", "close", session.id)
    run("scenes", "delete", "my stack")
    for gone in session.info, lambda: client.scene("my stack"):
        with pytest.raises(tailrace.NotFound):
            gone()
