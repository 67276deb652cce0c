"""The castle lives by itself, its sun rises, and a player's lantern lights it."""

import numpy as np
import pytest

from tailrace import Viewport
from tailrace.script import PointerEvent, SlideEvent
from tailrace_engine.core.inputs import Left, Seated
from tailrace_render.renderer import Renderer
from tailrace_scene.core.view import ViewSpec
from tests.examples.players import PHONE, Player
from tests.worlds import example_world, handle, run

ART = Viewport(480, 270)
CROWN = 1.5, 10.5  # of the oak, far from any fire


@pytest.fixture(scope="module")
def brightness():
    """From 0 to 255, of the square unit round a point."""
    renderer = Renderer()

    def measure(world, point):
        pixels = renderer.draw(world.snapshot(), ViewSpec(ART))
        column, row = round(16 * point[0]), round(270 - 16 * point[1])
        return pixels[row - 8 : row + 8, column - 8 : column + 8, :3].mean()

    yield measure
    renderer.release()


def castle(*seats, period=None):
    world = example_world("castle", period=period)
    world.start()
    world.step([Seated(seat, ART) for seat in seats])
    return world


def test_with_no_player_the_moon_sinks_the_lamps_hang_and_the_moat_stays_full():
    world = castle()
    game = handle(world)
    moon, lamps = (
        game.entity("moon"),
        [part.child("lamp") for part in game.entity("lamps").children],
    )
    moon_y, water = moon.position[1], game.field("moat.level").values.sum()
    hung = np.array([lamp.world_position for lamp in lamps])
    run(world, 60)
    assert moon.position[1] < moon_y
    assert np.array([lamp.world_position for lamp in lamps]) == pytest.approx(hung, abs=0.5)
    assert game.field("moat.level").values.sum() == pytest.approx(water, rel=0.01)


def test_the_wind_sways_the_lamps_outdoors_and_not_the_one_in_the_dungeon():
    world = castle()
    lamps = [handle(world).entity(f"lamps/{name}/lamp") for name in ("oak", "gate", "dungeon")]
    xs = [[lamp.world_position[0] for lamp in lamps] for _ in range(90) if run(world, 1)]
    oak_px, gate_px, dungeon_px = 16 * np.ptp(xs, axis=0)
    assert min(oak_px, gate_px) > 1.5
    assert dungeon_px < 1


def test_the_sunrise_brightens_the_sky_and_the_land(brightness):
    world, sky = castle(1), (28, 12)
    night = [brightness(world, point) for point in (sky, CROWN)]
    world.step([SlideEvent(1, "hour", 0.45)])
    run(world, 3)
    assert brightness(world, sky) > 2 * night[0]
    assert brightness(world, CROWN) > 1.4 * night[1]


def test_a_pointer_carries_a_lantern_to_a_dark_place_until_its_player_leaves(brightness):
    world = castle(1)
    dark = brightness(world, CROWN)
    world.step([PointerEvent(1, "move", (CROWN[0] + 1, CROWN[1]))])
    assert brightness(world, CROWN) > 1.4 * dark
    world.step([Left(1)])
    assert brightness(world, CROWN) == pytest.approx(dark, rel=0.1)


def test_a_pointer_swings_a_lamp_and_the_world_restores_to_the_same_digest():
    world, restored = castle(1, period=8), example_world("castle", period=8)
    lamp = handle(world).entity("lamps/west/lamp")
    x, y = lamp.world_position
    world.step([PointerEvent(1, "move", (x + 0.5, y)), PointerEvent(1, "move", (x, y))])
    restored.restore(run(world, 5).step())
    assert lamp.world_position[0] < x - 0.1
    assert run(restored, 10).digest() == run(world, 10).digest()


def test_on_an_upright_phone_it_stands_upright_and_a_finger_at_the_side_looks_along():
    player = Player("castle", PHONE)
    (foot_x, foot_y), (top_x, top_y) = player.to_screen(15, 6), player.to_screen(15, 16)
    assert top_x == pytest.approx(foot_x) and top_y < foot_y - 150
    assert player.to_screen(*CROWN)[0] < 0
    player.point("DOWN", 10, 500)
    run(player.world, 50)
    assert player.to_screen(*CROWN)[0] > 0
