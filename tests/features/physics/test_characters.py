import math

import pytest

from tailrace_engine.features.events.log import EventLog
from tests.worlds import ball, block, box, circle, floor, handle, make_world, run

SHAPES = {
    "capsule": {"kind": "capsule", "size": [0.6, 1]},
    "box": box(0.6, 1),
    "circle": circle(0.5),
}


@pytest.fixture(params=SHAPES)
def stage(request):
    def make(*entities, at=(0, 0.6), **keys):
        hero = {
            "name": "hero",
            "position": at,
            "shape": SHAPES[request.param],
            "collider": keys.pop("collider", {}),
            "character": {},
        }
        world = make_world(hero, *entities, period=40, **keys)
        return run(world, 30), handle(world).entity("hero")

    return make


def walk(world, hero, speed, ticks):
    """Returns whether it was on the ground all the way."""
    grounded = True
    for _ in range(ticks):
        hero.velocity = (speed, hero.velocity[1])
        world.step()
        grounded &= hero.ground is not None
    return grounded


def ramp(degrees):
    return {"position": [1, 0], "rotation_deg": degrees, "children": [block(0, -1, 20, 0)]}


def test_it_crosses_seams_at_its_full_speed(stage):
    world, hero = stage(*(block(x / 2, -1, x / 2 + 0.5, 0) for x in range(-4, 30)))
    assert walk(world, hero, 3.7, 120)
    assert hero.position == pytest.approx((7.4, 0.5), abs=0.006)


def test_it_slides_down_a_wall_of_tiles_without_catching(stage):
    world, hero = stage(*(block(0.51, -y - 1, 2, -y) for y in range(-2, 30)), at=(0, 1))
    walk(world, hero, 3, 60)
    assert hero.velocity[1] == pytest.approx(-9.81 * 1.5)


def test_a_jump_peaks_where_it_should_and_a_ceiling_stops_it(stage):
    for ceiling, peak in (9, 0.5 + 5**2 / (2 * 9.81)), (1.5, 1):
        world, hero = stage(floor(), block(-5, ceiling, 5, 10))
        hero.velocity = (0, 5)
        assert max(run(world, 1) and hero.position[1] for _ in range(80)) == pytest.approx(
            peak, abs=0.05
        )
        assert hero.ground.name == "floor"


def test_it_walks_up_and_down_a_slope_and_stands_on_it(stage):
    world, hero = stage(floor(), ramp(40))
    assert walk(world, hero, 3, 120)
    x, y = hero.position
    assert 5.4 < x < 6.1
    assert y > (x - 1) * math.tan(math.radians(40))
    walk(world, hero, 0, 60)
    assert hero.position == pytest.approx((x, y), abs=1e-6)
    assert walk(world, hero, -3, 130)
    assert hero.position[1] == pytest.approx(0.5, abs=0.006)


@pytest.mark.parametrize(("degrees", "speed"), [(10, 0.5), (30, 0.2), (44, 0.02)])
def test_however_slowly_it_walks_a_slope_takes_none_of_its_speed_across(stage, degrees, speed):
    world, hero = stage(ramp(degrees), at=(3, 1 + 2 * math.tan(math.radians(degrees))))
    start = hero.position
    assert walk(world, hero, speed, 60)
    rise = speed * math.tan(math.radians(degrees))
    assert hero.position - start == pytest.approx((speed, rise), rel=0.01)


def test_it_cannot_climb_a_steep_slope_and_slides_off_one(stage):
    world, hero = stage(floor(), ramp(60))
    walk(world, hero, 3, 120)
    assert hero.position[1] < 0.55
    hero.position = (3, 5)
    assert hero.position[1] == 5
    run(world, 180)
    assert (hero.ground.name, hero.position[1]) == ("floor", pytest.approx(0.5, abs=0.01))


@pytest.mark.parametrize("speed", [0.8, 5])
def test_it_takes_steps_up_and_down_but_not_one_that_is_too_high(stage, speed):
    world, hero = stage(floor(), block(1, 0, 9, 0.28), block(2, 0, 9, 0.56), block(4, 0, 9, 0.9))
    assert walk(world, hero, speed, round(330 / speed))
    assert 3.45 < hero.position[0] < 3.71
    assert hero.position[1] == pytest.approx(1.06, abs=0.006)
    assert walk(world, hero, -speed, round(240 / speed))
    assert hero.position[1] == pytest.approx(0.5, abs=0.006)


@pytest.mark.parametrize("one_way", [False, True])
@pytest.mark.parametrize("velocity", [(2, 0), (0, 3), (-1, -2)])
def test_a_moving_platform_carries_it(stage, velocity, one_way):
    lift = block(
        -3, -0.2, 3, 0, name="lift", collider={"one_way": one_way}, body={"kind": "kinematic"}
    )
    world, hero = stage(lift)
    handle(world).entity("lift").velocity = velocity
    assert walk(world, hero, 0, 120)
    assert hero.position == pytest.approx((2 * velocity[0], 0.5 + 2 * velocity[1]), abs=0.006)


def test_it_jumps_up_through_a_one_way_platform_and_drops_through_only_that(stage):
    world, hero = stage(floor(), block(-3, 1.3, 3, 1.5, name="shelf", collider={"one_way": True}))
    hero.velocity = (0, 6.5)
    assert run(world, 90) and hero.ground.name == "shelf"
    for _ in range(90):
        hero.drop_through()
        world.step()
    assert (hero.ground.name, hero.position[1]) == ("floor", pytest.approx(0.5, abs=0.006))


def test_it_passes_what_its_mask_leaves_out_and_trips_sensors(stage):
    scenery = (
        block(1, 0, 2, 3, layer="scenery"),
        block(3, 0, 4, 3, name="gate", collider={"sensor": True}),
    )
    world, hero = stage(floor(), *scenery, layers={"scenery": 2}, collider={"mask": ["default"]})
    walk(world, hero, 3, 120)
    assert hero.position[0] == pytest.approx(6)
    heard = [(touch.paths[1], touch.began) for touch in world.get(EventLog).contacts]
    assert heard == [("floor", True), ("gate", True), ("gate", False)]


def test_it_pushes_a_crate_and_is_pushed_by_a_moving_wall(stage):
    ram = block(-3, 0.05, -2, 3, name="ram", body={"kind": "kinematic"})
    world, hero = stage(floor(), block(1, 0, 2, 1, name="crate", body={"mass": 1}), ram)
    walk(world, hero, 2, 120)
    assert handle(world).entity("crate").position[0] > 3
    hero.position, hero.velocity = (0, 0.504), (0, 0)
    handle(world).entity("ram").velocity = (3, 0)
    run(world, 60)
    assert 1.29 < hero.position[0] < 1.52


def test_it_crosses_a_chain_bridge(stage):
    bridge = {
        "position": [1, -0.1],
        "chain": {"end": [5, 0], "links": 10, "thickness": 0.2, "sag": 0.2, "density": 6},
    }
    world, hero = stage(block(-2, -3, 0.9, 0), block(6.1, -3, 20, 0), bridge, ball(at=(15, 0.5)))
    walk(world, hero, 2.5, 200)
    assert hero.position[0] > 7
    assert hero.position[1] == pytest.approx(0.5, abs=0.006)


def test_a_falling_crate_lands_on_it_and_does_not_drive_it_through_the_floor(stage):
    world, hero = stage(block(-5, -0.1, 5, 0), block(-0.4, 4, 0.4, 4.8, name="crate", body={}))
    run(world, 60)
    assert hero.position == pytest.approx((0, 0.5), abs=0.006)
    assert handle(world).entity("crate").position[1] > 1.3


def test_pushing_a_crate_is_one_contact(stage):
    world, hero = stage(floor(), block(1, 0, 2, 1, name="crate", body={"mass": 1}))
    walk(world, hero, 2, 180)
    assert [t.began for t in world.get(EventLog).contacts if t.paths == ("hero", "crate")] == [True]


def test_changing_its_settings_in_a_jump_keeps_its_velocity(stage):
    _, hero = stage(floor())
    hero.velocity = (1, 5)
    hero.set(character={"mass": 2})
    assert hero.velocity == (1, 5)
