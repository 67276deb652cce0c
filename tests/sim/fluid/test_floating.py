"""Bodies at a free surface."""

import numpy as np
import pytest

from tests.sim.fluid.basins import G, amount, basin, crate
from tests.worlds import ball, handle, run


def share_under_water(world):
    """Of the crate, over two seconds. The waterline follows from the water's volume."""
    body = handle(world).entity("crate")
    bottom = np.mean([body.position[1] - 0.1 for _ in range(120) if run(world, 1)])
    return (amount(world) / 2 - 0.64 - bottom) / (1 - 0.6 / 2) / 0.2


@pytest.mark.parametrize("density", [0.02, 0.25, 0.5, 0.75])
def test_a_wide_box_floats_as_archimedes_says(density):
    world = run(basin(crate(density, 0.11)), 180)
    assert share_under_water(world) == pytest.approx(density, abs=0.05)


def test_a_box_falls_at_g_then_splashes_rights_itself_and_settles():
    world = basin(crate(0.5, 0.4, 40), line=-0.2, viscosity=0.002)
    body, start = handle(world).entity("crate"), amount(world)
    assert run(world, 12) and body.velocity == pytest.approx((0, -G * 0.2), abs=1e-6)
    assert max(run(world, 2).field("water.level")[:18].max() for _ in range(30)) > 0.5
    run(world, 480)
    assert abs((body.rotation_deg + 90) % 180 - 90) < 4 and np.hypot(*body.velocity) < 0.1
    assert amount(world) == pytest.approx(start, rel=0.02)


def test_a_dense_box_sinks_and_a_light_one_lifts_off_the_floor():
    world = run(basin(crate(2, 0.1)), 150)
    assert handle(world).entity("crate").position[1] == pytest.approx(-0.54, abs=0.01)
    world = run(basin(crate(0.4, -0.54)), 180)
    assert share_under_water(world) == pytest.approx(0.4, abs=0.1)


def test_a_grain_falls_through_the_air_and_floats_on_the_water():
    world = run(basin(ball(at=(0, 0.5), radius=0.02, density=0.5)), 12)
    grain = handle(world).entity("ball")
    assert grain.velocity[1] == pytest.approx(-G * 0.2)
    assert run(world, 180) and grain.position[1] == pytest.approx(0, abs=0.03)


def test_only_water_carries_a_drifting_body():
    world = run(basin(ball(at=(0, 0.5), radius=0.05, carried_by="water")), 12)
    drifter = handle(world).entity("ball")
    assert drifter.velocity[1] == pytest.approx(-G * 0.2)
    assert run(world, 16) and drifter.velocity[1] > -G * 0.2
