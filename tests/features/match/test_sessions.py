"""Parameters, locks, results, join codes and join-or-create, on two sim servers."""

import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

import tailrace
import tailrace.testing
from tests.served import SCRIPTS, party, start, tailrace_in_process, until


@pytest.fixture(scope="module")
def cluster():
    with tailrace.testing.cluster(sims=2, workers=0, gateways=0, scripts=SCRIPTS) as made:
        yield made
        assert "Traceback" not in made.log()


@pytest.fixture
def client(cluster):
    with cluster.connect() as client:
        yield client
        for info in client.sessions():
            client.session(info.id).close()


def test_parameters_reach_on_start_and_come_along_in_forks_and_recordings(client, tmp_path):
    session = client.create_session(client.put_scene(party()), mode="stepped", params={"rounds": 5})
    wanted = {"rounds": 5, "mode": "coop"}
    assert session.step(3).scripts["Party"]["params"] == session.info().params == wanted
    session.save(path := tmp_path / "run.trec")
    for copy in session.fork(0), client.open_recording(path, mode="stepped"):
        assert copy.state().scripts["Party"]["params"] == wanted
    replay = tailrace_in_process("replay", path, "--scripts", *SCRIPTS, "--json", check=True)
    assert json.loads(replay.stdout)["outcome"] == "verified"


def test_a_wrong_parameter_starts_nothing(client):
    scene = client.put_scene(party())
    for call in client.create_session, client.join_or_create:
        with pytest.raises(tailrace.InvalidArgument, match='"rounds" must be from 1 to 9, not 10'):
            call(scene, params={"rounds": 10})
    assert client.sessions() == []


def test_a_script_that_locks_as_the_second_joins_keeps_the_rest_out(client):
    session = start(client, party(lock_at=2), "live")
    with ThreadPoolExecutor(4) as threads:
        viewers = list(threads.map(lambda _: session.join(), range(4)))
    assert Counter(viewer.player for viewer in viewers) == {1: 1, 2: 1, None: 2}
    assert session.info().locked and client.sessions()[0].locked
    with pytest.raises(tailrace.AlreadyExists, match="locked"):
        session.join(player=4)
    next(viewer for viewer in viewers if viewer.player == 1).close()
    assert session.join().player == 1


def test_callers_on_two_servers_fill_as_few_sessions_as_hold_them(cluster, client):
    scene = client.put_scene(party(players=4))
    own = [tailrace.connect(sim.address) for sim in cluster.sims]

    def come(number):
        rounds = 2 if number < 3 else None
        session = own[number % 2].join_or_create(scene, params=rounds and {"rounds": rounds})
        return session.id, session.join().player

    with own[0], own[1], ThreadPoolExecutor(17) as threads:
        seats = list(threads.map(come, range(17)))
        infos = client.sessions()
    assert len(set(seats)) == 17 and all(player for _, player in seats)
    found = sorted((info.params["rounds"], len(info.players)) for info in infos)
    assert found == [(2, 3), (3, 2), (3, 4), (3, 4), (3, 4)]
    assert len({info.seed for info in infos}) == 5


def test_matching_refills_a_seat_and_passes_over_what_is_private_locked_or_closed(client):
    scene = client.put_scene(party(players=3, lock_at=2))
    private = client.create_session(scene)
    first = client.join_or_create(scene)
    assert first.id != private.id and first.join().player == 1
    again = client.join_or_create(scene.name, params={"rounds": "3"})
    assert again.id == first.id and client.session(first.id).join(player=2).player == 2
    until(lambda: first.info().locked)
    second = client.join_or_create(scene)
    assert second.id != first.id
    second.close()
    third = client.join_or_create(scene)
    assert third.id not in (first.id, second.id)

    scene = client.put_scene(party(players=2))
    viewers = [(session := client.join_or_create(scene)).join() for _ in range(2)]
    viewers[0].close()
    until(lambda: client.join_or_create(scene).id == session.id)


def test_a_kept_seat_is_not_given_to_whoever_comes_first(client):
    kept = client.join_or_create(client.put_scene(party(players=2)))
    others = [client.session(kept.id).join().player for _ in range(2)]
    assert others == [2, None] and kept.join().player == 1


def test_a_join_code_finds_its_session_until_that_is_closed(client):
    assert start(client, party()).info().code is None
    sessions = [start(client, party(keys={"join_code": True})) for _ in range(2)]
    codes = [session.info().code for session in sessions]
    assert codes[0] != codes[1] and codes[0].isupper() and len(codes[0]) == 6
    typed = f" {codes[1][:3].lower()}-{codes[1][3:]} "
    assert [client.session_by_code(it).id for it in (codes[0], typed)] == [s.id for s in sessions]
    sessions[0].close()
    with pytest.raises(tailrace.NotFound):
        client.session_by_code(codes[0])


def test_wrong_codes_are_limited_for_each_guesser_and_right_ones_are_free(client):
    code = start(client, party(keys={"join_code": True})).info().code
    for _ in range(30):
        client.session_by_code(code, guesser="a party")
    with pytest.raises(tailrace.ResourceExhausted, match="too many wrong codes"):
        for _ in range(30):
            with pytest.raises(tailrace.NotFound):
                client.session_by_code("AAAAAA", guesser="a stranger")
    with pytest.raises(tailrace.ResourceExhausted):
        for _ in range(2):  # one more try may have been earned
            with pytest.raises(tailrace.NotFound):
                client.session_by_code("AAAAAA", guesser="a stranger")
    client.session_by_code(code, guesser="a party")


def test_a_step_ends_where_the_match_finishes(client, tmp_path):
    session = start(client, party(finish_at=1300))
    viewer = session.join()
    viewer.send("post", ["best", 1])
    session.step(1250)
    state = session.step(5000)
    assert state.tick == 1300 and [event.name for event in state.events] == ["over"]
    for info in session.info(), client.sessions()[0]:
        assert (info.status, info.result, info.tick) == ("finished", {"winner": 1}, 1300)
    viewer.key_down("KeyA")
    for call in session.step, lambda: session.spawn(name="late"):
        with pytest.raises(tailrace.FailedPrecondition, match="finished at tick 1300"):
            call()
    assert session.join().player is None and session.state().digest == state.digest
    assert session.fork(1290).step(20).digest == state.digest
    session.save(path := tmp_path / "run.trec")
    replay = tailrace_in_process("replay", path, "--scripts", *SCRIPTS, "--json", check=True)
    assert json.loads(replay.stdout)["digest"] == state.digest


def test_a_live_match_stands_still_once_it_has_finished(client):
    session = start(client, party(), "live")
    viewer = session.join(user="winner")
    viewer.send("finish", None)
    until(lambda: viewer.status == "finished")
    before = session.info()
    viewer.close()
    assert (before.result, before.tick) == (None, session.state().tick)
