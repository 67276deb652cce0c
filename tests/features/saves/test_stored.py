"""Saved data and leaderboards, through a cluster."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

import tailrace
from tests.served import SCRIPTS, party, start, tailrace_in_process, until


def joined(session):
    return session.step().scripts["Party"]["joined"]


def saved(client, scene, user):
    return client.export_user(user)["saved"].get(scene["name"], {})


def lines(client, scene, board):
    return [
        (it.rank, it.name, it.score) for it in client.leaderboard(scene["name"], board, count=99)
    ]


def test_saved_data_follows_a_user_and_a_scenes_name_through_revisions(client):
    scene = party()
    with start(client, scene) as first:
        first.join(name="Zoe\u0308", user="u-17").send("save", {"coins": 5, "bag": ["é"]})
        assert joined(first) == [[1, "Zoë", "u-17", {}]]
    with start(client, scene | {"background": "red"}) as second:
        second.join(user="u-17"), second.join(name="Zoë", user="u-18"), second.join()
        assert joined(second) == [
            [1, "Player 1", "u-17", {"bag": ["é"], "coins": 5}],
            [2, "Zoë", "u-18", {}],
            [3, "Player 3", None, {}],
        ]
    with start(client, party()) as other_scene:
        other_scene.join(user="u-17")
        assert joined(other_scene)[0][3] == {}


@pytest.mark.parametrize("mode", ["live", "stepped"])
def test_what_is_saved_on_leaving_is_there_on_coming_straight_back(client, mode):
    scene = party()
    with start(client, scene, mode) as session:
        for _ in range(4):
            session.join(user="regular").close()
        session.join(user="regular")
        if mode == "live":
            session.pause()
        assert [line[3].get("visits") for line in joined(session)] == [None, 1, 2, 3, 4]


def test_the_last_player_to_leave_a_live_session_is_saved_before_their_close_returns(client):
    scene = party()
    with start(client, scene, "live") as session:
        session.join(user="last").close()
        assert saved(client, scene, "last") == {"visits": 1}


def test_two_sessions_of_one_user_keep_each_others_keys(client):
    scene = party()
    with start(client, scene) as one, start(client, scene) as two:
        one.join(user="both").send("save", {"a": 1, "c": 1})
        two.join(user="both").send("save", {"b": 2, "c": 2})
        one.step(), two.step()
    assert saved(client, scene, "both") == {"a": 1, "b": 2, "c": 2}


def test_a_fork_a_recording_a_replay_and_a_preview_store_nothing(client, tmp_path):
    scene = party(earns=True)
    with start(client, scene) as session:
        session.join(name="Ann", user="once")
        session.step(10)
        session.save(path := tmp_path / "run.trec")
        with session.fork(5) as fork, client.open_recording(path, mode="stepped") as opened:
            for copy in fork, opened:
                copy.join(user="another", player=2)
                assert copy.step(20).scripts["Party"]["boards"]["total"][0][2] > 20
        client.preview(session), client.preview(scene["name"], tick=30)
        replay = tailrace_in_process("replay", path, "--scripts", *SCRIPTS, "--json", check=True)
        assert json.loads(replay.stdout)["outcome"] == "verified"
    assert saved(client, scene, "once") == {"coins": 10}
    assert saved(client, scene, "another") == {}
    assert lines(client, scene, "total") == [(1, "Ann", 10)]


def test_a_fork_stays_equal_to_its_origin_while_both_post(client):
    with start(client, party(earns=True)) as session:
        session.join(user="twin")
        session.step(3)
        with session.fork() as fork:
            assert fork.step(40).digest == [session.step(10) for _ in range(4)][-1].digest


def test_sessions_that_post_at_once_lose_nothing(client):
    scene, chance = party(), random.Random(4)
    stored = client.put_scene(scene)
    plans = [[(chance.randrange(3), chance.randrange(1, 500)) for _ in range(12)] for _ in range(6)]

    def play(plan):
        with client.create_session(stored, mode="stepped") as session:
            viewers = [session.join(name=f"P{n}", user=f"racer{n}") for n in range(3)]
            for who, score in plan:
                for board in scene["leaderboards"]:
                    viewers[who].send("post", [board, score])
                session.step()

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(play, plans))
    posts = {f"P{n}": [s for plan in plans for who, s in plan if who == n] for n in range(3)}
    for board, keep, sign in ("best", max, -1), ("fastest", min, 1), ("total", sum, -1):
        wanted = sorted(((name, keep(s)) for name, s in posts.items()), key=lambda it: sign * it[1])
        assert [line[1:] for line in lines(client, scene, board)] == wanted


def test_a_script_reads_the_top_with_ties_and_its_players_ranks_below_it(client):
    scene = party(players=6)
    with start(client, scene) as session:
        for name, score in zip("ABCDEF", (7, 9, 9, 1.5, 3, 2), strict=True):
            session.join(name=name, user=f"ranked {name}").send("post", ["best", score])
        at_once = session.step(2).scripts["Party"]["boards"]["best"]
    with start(client, scene) as later:
        later.join(name="D", user="ranked D"), later.join(name="new", user="unranked")
        later.step()
        later.join(name="E", user="ranked E").send("post", ["best", 2])
        state = later.step().scripts["Party"]
    assert state["boards"]["best"] == at_once == [[1, "C", 9], [1, "B", 9], [3, "A", 7]]
    assert state["own"] == {"D": 6, "new": None}
    assert lines(client, scene, "best")[3:] == [(4, "E", 3), (5, "F", 2), (6, "D", 1.5)]


def test_a_live_session_hears_of_another_sessions_score(client):
    scene = party()
    with start(client, scene, "live") as waiting, start(client, scene) as playing:
        viewer = waiting.join()
        playing.join(name="Guest").send("post", ["best", 12])
        playing.step()
        assert viewer.receive(timeout_s=60).data == [[1, "Guest", 12]]


def test_an_operator_exports_and_erases_one_user(client, tailrace_cluster):
    scenes, user = [party(), party()], "{odd} user:*"
    for scene in scenes:
        with start(client, scene) as session:
            for who in user, "stays":
                viewer = session.join(name=who[:5], user=who)
                viewer.send("save", {"level": 2}), viewer.send("post", ["best", 8])
            session.step()
    server = "--server", tailrace_cluster.address
    assert json.loads(tailrace_in_process("users", "export", user, *server, check=True).stdout) == {
        "user": user,
        "saved": {scene["name"]: {"level": 2} for scene in scenes},
        "scores": {scene["name"]: {"best": {"name": "{odd}", "score": 8}} for scene in scenes},
    }
    tailrace_in_process("users", "erase", user, *server, check=True)
    assert client.export_user(user) == {"user": user, "saved": {}, "scores": {}}
    assert lines(client, scenes[0], "best") == [(1, "stays", 8)]
    assert saved(client, scenes[1], "stays") == {"level": 2}


def test_a_script_that_fails_loses_nothing_that_it_had_saved(client):
    scene = party()
    with start(client, scene, "live") as session:
        viewer = session.join(user="unlucky")
        viewer.send("save", {"coins": 1})
        viewer.send("post", ["best", 1])
        viewer.receive(timeout_s=60)
        viewer.send("post", ["best", "many"])
        until(lambda: session.info().status == "failed")
    assert saved(client, scene, "unlucky") == {"coins": 1}


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"name": "x" * 33}, "at most 32 characters"),
        ({"user": "browser:" + "0" * 32}, "cannot be claimed"),
        ({"user": "guest:Ann"}, "cannot be claimed"),
        ({"user": "a\nb"}, "no controls"),
    ],
)
def test_a_wrong_name_or_user_is_refused(client, keys, words):
    with start(client, party()) as session, pytest.raises(tailrace.InvalidArgument, match=words):
        session.join(**keys)
