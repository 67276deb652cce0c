"""Where a shaken or offset camera puts the world."""

import numpy as np
import pytest

from tailrace_runtime.views import resolve_view
from tailrace_scene.core.view import Viewport, ViewSpec
from tests.pictures import art_world, shot
from tests.worlds import box, make_world, run

VIEW = ViewSpec(Viewport(64, 64))


def centre(world):
    return np.array(resolve_view(world.view(), VIEW).world_point(32, 32))


@pytest.mark.parametrize("bounds", [None, [-5, -5, 5, 5]])
def test_a_shake_keeps_within_its_strength_and_dies_away_even_at_the_bounds(bounds):
    world = make_world(camera={"height": 10, "bounds": bounds})
    world.handle.camera.shake(0.5, 30)
    world.handle.camera.shake(0.01, 300)
    reaches = [np.hypot(*centre(run(world, 1))) for _ in range(30)]
    assert 0.5 >= max(reaches[:10]) > 0.25 > max(reaches[10:]) > reaches[-1] == 0
    assert world.handle.camera.position == (0, 0)


@pytest.mark.parametrize("real_time", [False, True])
def test_a_pause_holds_a_shake_unless_it_is_in_real_time(real_time):
    world = make_world()
    world.handle.time_scale = 0
    world.handle.camera.shake(1, real_time=real_time)
    assert (centre(run(world, 1)) != centre(run(world, 1))).any() == real_time


def test_an_offset_adds_to_what_is_followed_and_keeps_to_the_bounds():
    camera = {"height": 10, "follow": "hero", "bounds": [-20, -20, 20, 8]}
    world = make_world({"name": "hero", "position": [1, 1]}, camera=camera)
    world.handle.camera.offset = 3, 4
    assert centre(run(world, 1)) == pytest.approx((4, 3))


def test_a_pointer_lands_on_what_a_shaken_picture_shows(renderer):
    world = art_world({"position": [5, -3], "shape": box(2, 2)})
    world.handle.camera.offset = 4, 2
    world.handle.camera.shake(20, 60)
    for _ in range(5):
        rows, columns = np.nonzero(shot(renderer, run(world, 2))[..., 0] > 127)
        point = resolve_view(world.view(), VIEW).world_point(
            columns.mean() + 0.5, rows.mean() + 0.5
        )
        assert point == pytest.approx((5, -3), abs=0.6)
