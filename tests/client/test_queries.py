"""What a test can ask of a world."""

import contextlib
import random

import pytest

import tailrace
from tailrace.v1 import session_pb2 as pb
from tailrace_cli.sources import EXAMPLES
from tests.contract.stubs import Api
from tests.served import party, start
from tests.worlds import ball, block, circle, floor

COIN = {"shape": circle(0.2), "color": "gold", "layer": "loot", "collider": {"sensor": True}}
HOARD = {
    "format": 1,
    "layers": {"loot": 1},
    "prefabs": {"coin": COIN},
    "entities": [
        {"name": "chest", "position": [5, 0], "children": [{"prefab": "coin", "position": [0, 1]}]},
        {
            "prefab": "coin",
            "position": [2, 1],
            "properties": {"worth": 3},
            "scripts": [{"use": "Party"}],
        },
        block(8, 0, 9, 3),
        floor(),
        ball(at=(0, 4)),
    ],
}


def test_entities_are_found_by_prefab_layer_and_parent_whether_named_or_not(client):
    session = start(client, HOARD)
    session.spawn("coin", position=(-1, 1), color="red")
    session.step(30)
    coins = session.entities(prefab="coin")
    assert [(it.position, it.keys["color"]) for it in coins] == [
        ((5, 1), "#ffd700ff"), ((2, 1), "#ffd700ff"), ((-1, 1), "#ff0000ff")
    ]  # fmt: skip
    assert session.entities(layer="loot") == coins
    assert session.entities(prefab="coin", under="chest") == coins[:1]
    assert coins[1].keys["properties"] == {"worth": 3} and coins[1].scripts["Party"]["joined"] == []
    assert session.entity("ball").velocity == pytest.approx((0, -9.81 / 2))
    session.destroy(coins[0].path)
    session.step()
    assert len(session.entities()) == 6
    for wrong in {"prefab": "coins"}, {"layer": "lot"}, {"under": "box"}:
        with pytest.raises(tailrace.NotFound):
            session.entities(**wrong)


def test_a_sprites_frame_is_read_and_a_large_answer_comes_whole(client):
    session = client.create_session(client.put_scene(EXAMPLES["grotto"]), mode="stepped")
    session.join()
    session.step()
    animated = next(it for it in session.entities() if it.animation)
    frames = {session.step(4) and session.entity(animated.path).frame for _ in range(12)}
    assert len(frames) > 1 and None not in frames

    wordy = [{"properties": {"text": "x" * 60_000}}] * 80
    assert len(start(client, {"format": 1, "entities": wordy}).entities()) == 80


def test_a_ray_meets_what_a_scripts_would(client):
    session = start(client, HOARD)
    hit = session.raycast((0, 1), (20, 1))
    assert (hit.point, hit.normal, hit.distance) == ((8, 1), (-1, 0), 8)
    assert session.entity(hit.entity).position == (8.5, 1.5)
    coin = session.raycast((0, 1), (20, 1), layers=["loot"], sensors=True)
    assert coin.distance == pytest.approx(1.8) and session.raycast((0, 9), (20, 9)) is None
    with pytest.raises(tailrace.InvalidArgument, match="finite"):
        session.raycast((0, float("nan")), (1, 1))


def test_asking_changes_nothing(client):
    asked = client.create_session(client.put_scene(EXAMPLES["pinball"]), mode="stepped")
    left_alone, chance, ticks = asked.fork(), random.Random(1), 0
    for session in asked, left_alone:
        session.join().key_down("Space")
    for _ in range(12):
        asked.entities(), asked.raycast((-9, chance.uniform(0, 9)), (9, 3))
        ticks += (count := chance.randrange(1, 20))
        digest = asked.step(count).digest
    assert left_alone.step(ticks).digest == digest


def test_a_step_runs_until_an_event_or_its_bound(client):
    session = start(client, party(keys={"scripts": [{"use": "Chime"}]}))
    assert [session.step(5000, until="chime").tick for _ in range(3)] == [700, 1400, 2100]
    state = session.step(30, until="chime")
    assert (state.tick, state.events) == (2130, [])
    assert session.step(700).digest == session.fork(0).step(2830).digest


def test_a_step_that_stopped_at_an_event_is_not_run_again_by_its_retry(client, tailrace_cluster):
    session = start(client, party(keys={"scripts": [{"use": "Chime"}]}))
    session.step(701)
    request = pb.StepRequest(
        session_id=session.id, request_id="once", ticks=5000, until_event="chime"
    )
    with contextlib.closing(Api(tailrace_cluster.address)) as api:
        for _ in range(2):
            state = api.sessions.Step(request).state
            assert (state.tick, [event.tick for event in state.events]) == (1400, [1400])


def test_printing_a_state_shows_its_scripts(client, capsys):
    print(start(client, party()).state().scripts)
    assert "{'Party': {'lock_at': 0," in capsys.readouterr().out
