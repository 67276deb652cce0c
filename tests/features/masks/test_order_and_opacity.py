"""Sorting by Y, and the opacity of a tree."""

import random

import numpy as np
import pytest

from tailrace_render.core.damage.history import FrameHistory
from tailrace_scene.core.view import Viewport, ViewSpec
from tests.pictures import art_world, flat, picture, shot
from tests.worlds import box, run

SQUARE = {"kind": "polygon", "points": [[-9, -9], [9, -9], [9, 9], [-9, 9]]}
WHITE = flat(18, 18, "white")
LOOKS = [{"shape": box(18, 18)}, {"shape": SQUARE}, {"sprite": {"image": WHITE}}]


def test_what_is_lower_is_drawn_and_picked_in_front_as_things_move(renderer):
    rng, history = random.Random(0), FrameHistory()

    def figure(n):
        hat = {
            "name": f"hat{n}",
            "position": [0, 6],
            "shape": box(6, 6),
            "color": f"rgb({n} 255 0)",
        }
        return {"name": f"it{n}", "color": f"rgb({n} 0 255)", **LOOKS[n % 3], "children": [hat]}

    nested = {"y_sort": True, "position": [0, 30], "children": [figure(n) for n in range(4, 8)]}
    yard = {"y_sort": True, "children": [*map(figure, range(4)), nested]}
    world = art_world({"shape": box(64, 64), "color": "black"}, yard)
    things = [world.handle.entity(f"it{n}") for n in range(8)]
    for turn in range(6):
        for thing, y in zip(things, rng.sample(range(-8, 8), 8), strict=True):
            thing.position = thing.parent.to_local((rng.randint(-8, 8), y))
        things[0].sort_order = turn % 2
        pixels = shot(renderer, world)
        kept = renderer.draw_next(world.snapshot(), ViewSpec(Viewport(64, 64)), "", history)
        assert np.array_equal(kept.pixels[..., :3], pixels)
        for x, y in [(rng.randint(-9, 8) + 0.5, rng.randint(-9, 8) + 0.5) for _ in range(25)]:
            over = [it for it in things if max(map(abs, it.to_local((x, y)))) < 9]
            if front := max(
                over, key=lambda it: (it.sort_order, -it.world_position.y), default=None
            ):
                (own_x, own_y), n = front.to_local((x, y)), things.index(front)
                on_hat = abs(own_x) < 3 and own_y > 3
                assert pixels[int(32 - y), int(32 + x)].tolist() == [
                    n,
                    255 * on_hat,
                    255 * (not on_hat),
                ]
                assert world.handle.entities_at((x, y))[0].name == f"{'hat' if on_hat else 'it'}{n}"


@pytest.mark.parametrize(
    "look",
    [
        *LOOKS,
        {"shape": box(18, 18), "color": "transparent", "contour": {"color": "white", "width": 4}},
        {"shape": box(18, 18), "fill": {"image": WHITE}},
        {
            "shape": box(18, 1),
            "color": "black",
            "grass": {"colors": ["white"], "height": 9, "width": 4, "density": 0.1},
        },
        {"web": {"anchors": [[-30, -30], [30, -30], [0, 30]], "rings": 1, "width": 3}},
        {"shape": box(18, 18), "mask": "m", "children": [{"name": "m", "shape": box(9, 9)}]},
        {"text": {"text": "I", "font_size": 50}},
        {"tiles": {"atlas": "a", "cell": [18, 18], "rows": [["0"]]}},
        {"particles": {"bursts": [{"count": 1}], "sizes": [18]}},
        {"particles": {"bursts": [{"count": 1}], "sizes": [18], "simulated": True}},
    ],
)
def test_opacities_multiply_down_a_tree(renderer, look):
    atlases = {"a": {"image": WHITE, "grid": {"cell": [18, 18]}}}
    world = art_world({"name": "top", "children": [look | {"opacity": 0.8}]}, atlases=atlases)
    whole = picture(renderer, look, atlases=atlases)

    def usual(pixels):  # a web's threads are brighter where they cross
        return 255 * np.median(pixels[whole > 100] / whole[whole > 100])

    assert usual(shot(renderer, world)) == pytest.approx(204, abs=2)
    world.handle.tween(world.handle.entity("top"), 4, opacity=0, ease="linear")
    assert usual(shot(renderer, run(world, 2))) == pytest.approx(102, abs=2)
    assert not shot(renderer, run(world, 2)).any()


def test_opacity_dims_a_light_and_colour_does_not(renderer):
    def lit(intensity=1, **keys):
        lamp = {"light": {"kind": "point", "radius": 40, "intensity": intensity}, **keys}
        return picture(renderer, lamp, lighting={}, background="white")

    assert np.abs(lit(opacity=0.4, color="transparent") - lit(0.4)).max() <= 1


@pytest.mark.parametrize("keys", [{}, {"simulated": True}])
def test_a_burst_goes_once_its_last_particle_has(renderer, keys):
    world = art_world()
    world.handle.time_scale = 0.5
    bursts = [{"count": 3}, {"count": 3, "at": 0.1}]
    sparks = {"bursts": bursts, "lifetime": 0.2, "sizes": [4], "destroy_when_done": True}
    burst = world.handle.spawn(particles=sparks | keys)
    assert shot(renderer, run(world, 35)).any() and burst.exists
    assert not run(world, 1).handle.find()
    with pytest.raises(ValueError, match="never done; give a duration"):
        world.handle.spawn(particles=sparks | {"rate": 5})
