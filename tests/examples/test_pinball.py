"""The table holds its ball and its water by physics alone, and its rules and controls work."""

import math
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from tailrace import Viewport
from tailrace.script import KeyEvent, PressEvent
from tailrace_engine.core.inputs import Left, Profile, Seated
from tests.worlds import example_world, handle, run, started

RADIUS = 0.2
SIDES = {"left": "ArrowLeft", "right": "ArrowRight"}


def seated():
    world = started(example_world("pinball"))
    world.step([Seated(1, Viewport(390, 700))])
    return world


def place_ball(world, position, velocity=(0, 0)):
    ball = handle(world).entity("ball")
    ball.position, ball.velocity = position, velocity


def shown(world, name):
    return handle(world).players[1].layout.elements[name].text


def water(world):
    """In cells, and only what is within the bowl and its cover."""
    level = handle(world).field("water.level").values
    rows, columns = np.indices(level.shape) - 23.5
    return float(level[np.hypot(rows, columns) < 23].sum())


def is_on_table(x, y):
    reach = 3.25 - RADIUS + 0.01
    return y > 0.2 and math.hypot(x - 0.3, max(y - 10, 0)) < reach


def test_it_plays_itself_for_three_minutes():
    world = started(example_world("pinball", seed=1))
    full, paths, flashes, volumes = water(world), {}, Counter(), []
    for tick in range(3 * 60 * 60):
        world.step()
        table = handle(world)
        for ball in table.find(prefab="ball"):
            assert is_on_table(*ball.position), (tick, ball.position)
            paths.setdefault(ball.id, []).append(ball.position)
        if tick % 10 == 0:
            volumes.append(water(world))
            for name in "left_bumper", "middle_bumper", "right_bumper":
                flashes[name] += table.entity(f"{name}/flash").scale[0] > 0
            for name in "left", "middle", "right":
                flashes[name] += table.entity(f"rollovers/{name}/lamp").color == "#5dffc8ff"

    assert len(paths) > 3, "no second game began"
    assert all(flashes.values()), flashes
    visits = 0
    for path in map(np.array, paths.values()):
        for start in range(0, len(path) - 360, 60):
            assert np.ptp(path[start : start + 360], axis=0).max() > 2, f"stuck at {path[start]}"
        wet = (np.hypot(path[:, 0], path[:, 1] - 6.9) < 1.1) & (path[:, 1] < 6.5)
        visits += sum(before and not after for before, after in pairwise(wet))
    assert visits >= 2
    assert full > 400 and volumes == pytest.approx([full] * len(volumes), rel=0.12)  # in splashes
    assert np.median(volumes[-180:]) == pytest.approx(full, rel=0.005)


def test_a_bumper_scores_flashes_and_adds_speed():
    world = seated()
    place_ball(world, (-2.2, 9), (10, 0))
    table = handle(run(world, 2))
    assert shown(world, "score") == "100"
    assert table.entity("left_bumper/flash").scale[0] > 0.9
    assert table.entity("ball").velocity[0] == pytest.approx(-12.5, abs=0.1)


def test_thin_rollovers_score_a_fast_ball_and_all_three_give_a_bonus():
    world, scores = seated(), []
    for x in -0.9, 0, 0.9:
        place_ball(world, (x, 11.9), (0, -55))
        scores.append(shown(run(world, 1), "score"))
    assert scores == ["50", "100", "1,150"]


def test_the_pool_scores_splashes_and_gives_the_ball_back():
    world = seated()
    place_ball(world, (0.3, 7.8), (0, -6))
    table = handle(run(world, 20))
    assert shown(world, "score") == "250"
    assert table.field("water.level").values[:26].sum() > 1  # above the still surface
    assert any(handle(run(world, 1)).entity("ball").position[1] > 7.5 for _ in range(240))


@pytest.mark.parametrize("restart", [PressEvent(1, "restart"), KeyEvent(1, "Enter", True)])
def test_a_drained_ball_costs_a_life_and_the_last_ends_the_game(restart):
    world = seated()
    place_ball(world, (-2.2, 9), (10, 0))
    run(world, 2)
    for left in "210":
        assert handle(world).players[1].layout.rect("restart") is None
        place_ball(world, (0, 1.2), (0, -5))
        assert shown(run(world, 20), "balls") == left
    assert handle(world).players[1].layout.rect("restart") is not None
    assert (len(handle(world).find(prefab="ball")), shown(world, "score")) == (0, "100")

    world.step([restart])
    assert (shown(world, "balls"), shown(world, "score")) == ("3", "0")
    assert handle(world).players[1].layout.rect("restart") is None


def test_a_game_that_ends_or_is_left_goes_on_the_leaderboard_and_its_own_play_does_not():
    world = started(example_world("pinball"))

    def score(name, bumps):
        world.step([Seated(1, Viewport(800, 450), Profile(name, name))])
        for _ in range(bumps):
            place_ball(world, (-2.2, 9), (10, 0))
            run(world, 4)

    def drain():
        for _ in range(3):
            place_ball(world, (0, 1.2), (0, -5))
            run(world, 20)

    score("Ann", 1)
    world.step([Left(1)])
    place_ball(world, (-2.2, 9), (10, 0))
    run(world, 2)
    drain()
    score("Bo", 2)
    drain()
    rows = [(shown(world, f"name{row}"), shown(world, f"points{row}")) for row in (1, 2, 3)]
    assert rows == [("1. Bo", "200"), ("2. Ann", "100"), ("", "")]
    assert shown(world, "best") == "200"


def test_a_longer_pull_launches_faster():
    def launch(ticks):
        world = run(seated(), 40)
        world.step([KeyEvent(1, "Space", True)])
        run(world, ticks).step([KeyEvent(1, "Space", False)])
        return handle(run(world, 10)).entity("ball").velocity[1]

    assert 13 < launch(0) < launch(45) - 3


def throw(side):
    """The path of a ball that a flipper strikes, and that of the flipper's tip."""
    world, path = seated(), []
    place_ball(world, (-0.7 if side == "left" else 0.7, 1.9))
    run(world, 8).step([KeyEvent(1, SIDES[side], True)])
    for tick in range(24):
        table = handle(world)
        tip = table.entity(f"{side}_flipper/blade").to_world((1.1, 0))
        path.append((table.entity("ball").position, tip))
        world.step([KeyEvent(1, SIDES[side], False)] if tick == 10 else [])
    return np.array(path).transpose(1, 0, 2)


def test_a_flipper_throws_the_ball_and_stops_at_its_limits():
    ball, tip = throw("left")
    assert ball[:, 1].max() > 4.5
    rise = 1.1 * math.sin(math.radians(28))
    assert (tip[:, 1].max(), tip[-1, 1]) == pytest.approx((1.9 + rise, 1.9 - rise), abs=0.01)


def test_the_flippers_are_mirror_images():
    assert throw("right") * (-1, 1) == pytest.approx(throw("left"), abs=1e-3)
