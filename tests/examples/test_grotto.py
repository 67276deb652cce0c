"""The grotto can be played to its end, alone or in a pair, by keys or by touch."""

import json
from pathlib import Path

import pytest

from tailrace import Viewport
from tailrace.script import KeyEvent, PressEvent
from tailrace_cli.sources import EXAMPLES
from tailrace_engine.core.inputs import Left, Seated
from tests.served import start, tailrace_in_process
from tests.worlds import example_world, handle, run

RUN = Path(__file__).with_name("grotto_run.txt")
DESKTOP = Viewport(640, 360)


def seated(*seats):
    world = example_world("grotto")
    world.start()
    world.step([Seated(seat, DESKTOP) for seat in seats])
    return world


def recorded_keys(seat):
    """By the tick after which each is sent."""
    keys = {}
    for line in RUN.read_text().splitlines()[1:]:
        tick, code, way = line.split()
        keys.setdefault(int(tick), []).append(KeyEvent(seat, code, way == "down"))
    return keys


def test_a_recorded_run_swims_and_digs_its_way_to_the_treasure():
    world, keys = seated(1), recorded_keys(1)
    game, poses, spaces = handle(world), set(), {}
    for tick in range(1, max(keys) + 30):
        world.step(keys.get(tick, []))
        poses.add(game.entity("party/fox/look").animation)
        spaces[game.game.worldspace] = True

    assert game.players[1].layout.elements["verdict"].text.startswith("Treasure found")
    assert list(spaces) == ["surface", "cave"]
    assert poses == {"idle", "run", "jump", "fall", "swim"}
    assert game.entity("chest").frame == "open_3"
    assert game.entity("rubble").region.area < 2 * 2 - 2 * 0.86  # less a tunnel of the fox's height

    gems = int(game.players[1].layout.elements["gems"].text.split()[1])
    assert game.players[1].saved["most_gems"] == gems > 0
    world.step([PressEvent(1, "again")])
    layout = handle(run(world, 2)).players[1].layout
    assert (layout.elements["gems"].text, layout.rect("again")) == ("Gems 0", None)
    assert game.entity("party/fox").position.distance_to(game.entity("start").world_position) < 1
    assert len(game.find(prefab="gem")) == len(handle(seated(1)).find(prefab="gem"))


def test_each_of_two_players_has_a_fox_and_a_camera_and_a_door_takes_both():
    world = seated(1, 2)
    game = handle(world)
    fox, friend = game.entity("party/fox"), game.entity("party/arctic")
    fox.position, friend.position = (15, 14.5), (54, 11.5)
    world.step([KeyEvent(2, "KeyD", True)])
    run(world, 20)
    assert fox.position[0] == 15
    assert friend.position[0] > 55
    assert game.players[1].camera.position[0] == pytest.approx(15)
    assert game.players[2].camera.position[0] > 50

    run(world, 60)
    assert game.game.worldspace == "cave"
    assert min(fox.position[0], friend.position[0]) > 100

    world.step([Left(2)])
    assert not friend.exists


def test_thorns_send_a_fox_back_to_the_last_lantern():
    world = seated(1)
    fox, lantern = handle(world).entity("party/fox"), handle(world).entity("lantern")
    fox.position = lantern.world_position[0], 12
    run(world, 5)
    fox.position = 49, 10
    run(world, 30)
    assert lantern.animation == "lit"
    assert fox.position[0] == lantern.world_position[0]


@pytest.mark.parametrize("home", ["start", "lantern"])
def test_one_who_joins_while_the_other_is_over_thorns_starts_and_comes_back_somewhere_safe(home):
    world = seated(1)
    game = handle(world)
    fox, place = game.entity("party/fox"), game.entity(home).world_position
    fox.position = place.x, 12
    run(world, 5)
    fox.position = 49, 10
    world.step([Seated(2, DESKTOP)])
    friend = game.entity("party/arctic")
    for _ in range(2):
        run(world, 40)
        assert friend.ground is not None
        assert friend.position.distance_to(place) < 1
        friend.position = 49, 10


def test_a_burst_removes_itself():
    world = seated(1)
    bursts = [handle(world).spawn(prefab) for prefab in ("dust", "splash", "sparks")]
    run(world, 50)
    assert not any(burst.exists for burst in bursts)


def test_two_thumbs_run_and_jump_up_a_step_and_the_recording_verifies(client, tmp_path):
    session = start(client, EXAMPLES["grotto"])
    viewer = session.join(Viewport(390, 700, touch=True))
    session.step(10)
    layout = viewer.layout()
    x, y, width, height = layout.rect("walk")
    viewer.pointer_down(x + width * 0.95, y + height / 2, pointer=1)
    x, y, width, height = layout.rect("jump")
    assert session.step(60).entities["party/fox"].position == pytest.approx((9.7, 11.43), abs=0.02)
    viewer.pointer_down(x + width / 2, y + height / 2, pointer=2)
    state = session.step(60)
    assert state.entities["party/fox"].position == pytest.approx((11.7, 13.43), abs=0.02)

    session.save(tmp_path / "run.trec")
    report = json.loads(tailrace_in_process("replay", tmp_path / "run.trec", "--json").stdout)
    assert (report["outcome"], report["digest"]) == ("verified", state.digest)
