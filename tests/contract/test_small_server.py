"""Promises that depend on how a server was started. This one has tight limits and no worker."""

import contextlib
import itertools

import pytest
import redis

import tailrace.testing
from tailrace.v1 import cluster_pb2
from tailrace.v1 import session_pb2 as pb
from tailrace_runtime.store.commands import SESSIONS, operation
from tailrace_scene.core import limits
from tests.contract.stubs import PATIENCE_S, VIEWPORT, Api, await_true, move, position, refused
from tests.redis_keys import session_key


@pytest.fixture(scope="module")
def cluster(pytestconfig, tmp_path_factory):
    # A slow machine cannot send inputs faster than the real limit.
    lower_rate = tmp_path_factory.mktemp("scripts") / "lower_rate.py"
    lower_rate.write_text(
        "from tailrace_scene.core import limits\nlimits.INPUTS_PER_SECOND_MAX = 50\n"
    )
    env = {
        "TAILRACE_MAX_SESSIONS": "2",
        "TAILRACE_SEAT_HOLD": "0.1",
        "TAILRACE_HISTORY": "1",
        "TAILRACE_JOURNAL_MIB": "0",
    }
    env["TAILRACE_LEASE"] = "3"
    scripts = [*pytestconfig.getini("tailrace_scripts"), lower_rate]
    with tailrace.testing.cluster(workers=0, gateways=0, scripts=scripts, env=env) as cluster:
        yield cluster


@pytest.fixture
def api(cluster):
    with contextlib.closing(Api(cluster.address)) as api:
        yield api


def test_a_full_server_refuses_new_sessions_but_not_a_retry(api):
    first = api.start()
    second = api.create(scene="witness", request_id="second")
    with refused("RESOURCE_EXHAUSTED", "2 sessions"):
        api.start()
    with refused("RESOURCE_EXHAUSTED", "2 sessions"):
        api.fork(first)
    assert api.create(scene="witness", request_id="second") == second
    api.end(second.id)
    assert api.fork(first).tick == 0


def test_a_flood_of_inputs_ends_a_live_viewers_stream(api):
    hello = pb.Hello(session_id=api.start(pb.MODE_LIVE), viewport=VIEWPORT)
    repeat = pb.JoinRequest(input=pb.SequencedInput(sequence=1, input=move(1)))
    requests = itertools.chain([pb.JoinRequest(hello=hello)], itertools.repeat(repeat))
    with refused("RESOURCE_EXHAUSTED", "50 inputs a second"):
        list(api.sessions.Join(requests, timeout=PATIENCE_S))
    assert limits.INPUTS_PER_SECOND_MAX == 2000  # on any other server


def test_a_server_that_stood_still_past_its_lease_answers_and_does_not_blame_redis(cluster, api):
    session = api.start()
    with redis.Redis.from_url(cluster.redis_url) as database, contextlib.ExitStack() as later:
        with cluster.frozen(cluster.sims[0]):
            call = api.sessions.GetState.future(pb.GetStateRequest(session_id=session))
            holder = database.hget(session_key(session, "entry"), "holder")
            await_true(
                lambda: not database.execute_command(*operation(SESSIONS, "is_leased", holder))
            )
            later.enter_context(cluster.frozen(cluster.redis))  # so that the call beats the renewal
        with refused("INVALID_ARGUMENT"):  # it needs no Redis, and follows the call
            api.step(session, 2**31 - 1)
    assert call.result(PATIENCE_S).state.tick == 0


def test_a_seat_is_freed_when_its_player_stays_away(api):
    session = api.start()
    api.join(session, viewer_id="mine").cut()
    await_true(lambda: not api.describe(session).players)
    assert position(api.step(session, 1), "door") == (1, 1)
    assert not api.join(session, viewer_id="mine").welcome.resumed


def test_a_fork_from_before_the_history_that_is_kept_is_out_of_range(api):
    session = api.start()
    api.step(session, 2500)
    with refused("OUT_OF_RANGE"):
        api.fork(session, tick=1)
    assert api.fork(session, tick=2450).tick == 2450


def test_with_no_worker_a_frame_is_refused_and_a_stream_waits_for_one(cluster, api):
    session = api.start(pb.MODE_STEPPED)
    feed = api.watch(session)
    with refused("FAILED_PRECONDITION", "no render worker"):
        api.frame(session)
    worker = cluster.add("render-worker")
    assert feed.next().number == 1
    cluster.stop(worker)


def test_a_listener_hears_of_each_sim_server_that_comes_and_goes(cluster, api):
    news = api.cluster.WatchCluster(cluster_pb2.WatchClusterRequest(), timeout=PATIENCE_S)
    assert next(news).addresses == [api.address]
    newcomer = cluster.add("sim-server")
    assert set(next(news).addresses) == {api.address, newcomer.address}
    cluster.stop(newcomer)
    assert next(news).addresses == [api.address]
