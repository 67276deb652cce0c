"""The playground can be played to its end."""

import json
from pathlib import Path

import pytest

from tailrace import Viewport
from tailrace_cli.sources import EXAMPLES
from tests.examples.players import PHONE, Player
from tests.served import start, tailrace_in_process
from tests.worlds import example_world, handle, run

RUN = Path(__file__).with_name("playground_run.txt")


def test_a_recorded_run_reaches_the_goal_and_its_recording_verifies(client, tmp_path):
    session = start(client, EXAMPLES["playground"])
    viewer = session.join(Viewport(640, 360))
    state, rooms, touched = session.state(), {}, set()
    for line in RUN.read_text().splitlines()[1:]:
        tick, code, way = line.split()
        state = session.step(int(tick) - state.tick)
        (viewer.key_down if way == "down" else viewer.key_up)(code)
        rooms[state.worldspace, state.room] = True
        for contact in state.contacts:
            if "hero" in contact.entities:
                touched.update(path.split("/")[1] for path in contact.entities if path != "hero")
    state = session.step(30)

    assert state.scripts["cavern/star/Goal"]["reached"], f"the hero is at {state.entities['hero']}"
    assert viewer.receive(timeout_s=20).name == "goal"
    assert list(rooms) == [
        ("meadow", "hillside"),
        ("meadow", "gorge"),
        ("cavern", "gallery"),
        ("cavern", "summit"),
    ]
    assert touched >= {"crate", "bridge", "ferry", "hatch", "wheel", "lift"}

    session.save(tmp_path / "run.trec")
    report = json.loads(tailrace_in_process("replay", tmp_path / "run.trec", "--json").stdout)
    assert (report["outcome"], report["digest"]) == ("verified", state.digest)


def test_a_hero_who_falls_starts_that_room_again():
    world = example_world("playground")
    world.start()
    hero = handle(world).entity("hero")
    hero.position = 47, 0  # in the gorge, under the ferry's way
    run(world, 60)
    assert hero.position == pytest.approx((28.2, 3.28), abs=0.02)


@pytest.mark.parametrize(
    ("worldspace", "room"),
    [("meadow", "hillside"), ("meadow", "gorge"), ("cavern", "gallery"), ("cavern", "summit")],
)
def test_each_room_starts_on_safe_ground(worldspace, room):
    player = Player("playground", worldspace=worldspace)
    player.game.game.room = room
    hero = handle(run(player.world, 1)).entity("hero")
    start = hero.position
    run(player.world, 40)
    assert hero.ground is not None and hero.position.distance_to(start) < 0.1


@pytest.mark.parametrize("by_key", [False, True])
def test_the_star_offers_to_play_again(by_key):
    player = Player("playground", worldspace="cavern")
    hero = player.game.entity("hero")
    hero.position = 39, 7
    run(player.world, 3)
    player.key("Enter") if by_key else player.press("again")
    assert (player.game.game.room, player.layout.rect("again")) == ("hillside", None)
    assert hero.position == pytest.approx((2.5, 0.5), abs=0.1)


def test_an_upright_phone_sees_further_ahead_than_a_jump_goes():
    player = Player("playground", PHONE)
    player.game.entity("hero").position = 13, 3
    run(player.world, 2)
    jump = 6 * 2 * 10.5 / 25  # its speed, times its time in the air
    assert player.layout.screen_to_world(PHONE.width, 0)[0] > 13 + jump + 1
