"""Sim servers and workers that die, freeze or are told to stop."""

from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import av
import pytest

import tailrace
from tests.redis_keys import session_key
from tests.served import POND, VIEW, act, mishap, start, until


def play(client, disturb=lambda session: None):
    """Passes a checkpoint, and is disturbed with inputs stored but not yet applied."""
    session = start(client)
    viewer = session.join(VIEW, player=2)
    for turn in range(3):
        act(viewer, turn)
        session.step(450)
    act(viewer, 3)
    session.step(0)
    disturb(session)
    act(viewer, 4)
    return session, viewer, session.step(100)


@pytest.mark.parametrize("how", ["kill", "stop"])
def test_a_stepped_session_ends_on_the_undisturbed_digest(cluster, client, how):
    _, _, calm = play(client)
    session, viewer, state = play(client, lambda s: getattr(cluster, how)(cluster.owner_of(s)))
    assert (state.tick, state.digest) == (1450, calm.digest)
    assert state.entities["tally"].position == (5, 1)
    assert (viewer.player, session.info().epoch) == (2, 2)


def test_events_reach_a_viewer_once_each_across_a_takeover(cluster, client):
    session = start(client, {"format": 1, "scripts": [{"use": "Parrot"}]})
    viewer = session.join(VIEW)
    for turn in range(3):
        viewer.send("say", turn)
        session.step()
        if turn == 1:
            cluster.stop(cluster.owner_of(session))
    assert [viewer.receive(timeout_s=30).data for _ in range(6)] == [0, None, 1, None, 2, None]


def test_a_long_step_that_loses_the_one_server_it_was_given_runs_exactly_its_ticks(cluster, client):
    expected, session = start(client).step(2500).digest, start(client)
    owner = cluster.owner_of(session)
    with tailrace.connect(owner.address) as through_it, ThreadPoolExecutor() as pool:
        session = through_it.session(session.id)
        stepping = pool.submit(session.step, 2500)
        until(lambda: session.info().tick > 0)
        cluster.kill(owner)
        assert (stepping.result().tick, stepping.result().digest) == (2500, expected)


@pytest.mark.parametrize("how", ["kill", "stop"])
def test_a_live_session_takes_each_input_once_and_its_frames_never_go_back(cluster, client, how):
    session = start(client, mode="live")
    viewer = session.join(VIEW)
    owner, ticks = cluster.owner_of(session), []
    with ThreadPoolExecutor() as pool:
        for turn, frame in enumerate(islice(viewer.frames(), 150)):
            ticks.append(frame.tick)
            act(viewer, turn)
            if turn == 20:
                ending = pool.submit(getattr(cluster, how), owner)
        ending.result()
    session.pause()
    assert session.step(1).entities["tally"].position == (150, 1)
    assert ticks == sorted(ticks)
    assert cluster.owner_of(session) is not owner


def test_a_frozen_server_that_wakes_can_write_nothing(cluster, client, database):
    session = start(client, mode="live")
    viewer = session.join(VIEW)
    owner = cluster.owner_of(session)
    until(lambda: session.info().tick > 5)
    with cluster.frozen(owner):
        act(viewer, 0)
        session.pause()
        state = session.step(1)
        viewer.close()
        session.step(0)
        keys = [session_key(session.id, kind) for kind in ("entry", "journal")]
        stored = database.hgetall(keys[0]), database.zrange(keys[1], 0, -1)
    until(lambda: f"session {session.id}: no longer held here" in cluster.log())
    assert (database.hgetall(keys[0]), database.zrange(keys[1], 0, -1)) == stored
    with tailrace.connect(owner.address) as through_it:
        assert through_it.session(session.id).state().digest == state.digest
    assert state.entities["tally"].position == (1, 1)


@pytest.mark.parametrize("how", ["kill", "stop"])
def test_video_carries_on_from_another_worker(cluster, client, how):
    first, second = cluster.workers
    cluster.stop(second)
    frames = start(client, mode="live").join(VIEW).frames(encoding="h264")
    decoder = av.CodecContext.create("h264", "r")

    def decode(count):
        return [
            decoder.decode(av.Packet(frame.data))[0].key_frame for frame in islice(frames, count)
        ]

    assert decode(3) == [True, False, False]
    cluster.restart(second)
    getattr(cluster, how)(first)
    assert decode(10).count(True) == 1


def test_a_session_that_crashes_its_servers_is_set_aside_and_its_neighbours_are_not(
    cluster, client
):
    neighbour = start(client)
    digest = neighbour.step(30).digest
    with pytest.raises(
        tailrace.SessionFailed, match="ended 2 servers in a row as they ran it up to tick 9"
    ):
        start(client, mishap("crash")).step(9)
    assert sorted(info.status for info in client.sessions()) == ["failed", "idle"]
    assert neighbour.state().digest == digest


def test_a_hang_in_native_code_ends_the_process_and_frees_its_other_sessions(cluster, client):
    stuck = start(client, mishap("hang"))
    neighbour, owner = start(client, POND), cluster.owner_of(stuck)
    pid = owner.pid
    with ThreadPoolExecutor() as pool:
        pool.submit(stuck.step, 9)
        until(lambda: "about to hang" in cluster.log())
        stuck.close()
    assert neighbour.step(2).tick == 2
    until(lambda: owner.pid != pid)
    assert "mishaps.py" in cluster.log()


def test_a_step_whose_server_dies_at_its_event_still_ends_there(client, tmp_path):
    (crash := tmp_path / "crash").touch()
    scripts = [{"use": "Chime", "params": {"crash": str(crash)}}]
    session = start(client, {"format": 1, "scripts": scripts})
    state = session.step(1100, until="chime")
    assert (state.tick, len(state.events), session.info().epoch) == (700, 1, 2)
    assert session.step().tick == 701
