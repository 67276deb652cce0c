"""Normal maps. A dome looks the same however it is turned or mirrored, which tests each axis."""

import numpy as np
import pytest
from PIL import Image

from tailrace_engine.world import World
from tailrace_render.core.damage.history import FrameHistory
from tailrace_scene.core.problems import SceneError
from tailrace_scene.core.view import Viewport, ViewSpec
from tests.features.tiles import small_maps
from tests.pictures import art_world, flat, picture, shot
from tests.worlds import box, registry_of, started

GREY = flat(32, 32, "#909090")
SUN = {"light": {"kind": "directional", "direction_deg": -150, "shadows": False}}
LAMP = {"position": [20, 12], "light": {"kind": "point", "radius": 200, "intensity": 1}}


def dome():
    x, y = np.meshgrid(np.linspace(-1, 1, 32), np.linspace(1, -1, 32))
    lean = np.stack([x, y], axis=2) * 0.8 * (np.hypot(x, y) < 1)[..., None]
    return np.dstack([lean * 127 + 128.5, np.full((32, 32, 2), 255)]).astype(np.uint8)


DOME = dome()
SPRITE = {"image": GREY, "normal_map": DOME}


def lit(renderer, *entities, light=SUN, **keys):
    return picture(renderer, *entities, light, **{"lighting": {}, **keys})


def test_the_sun_shades_by_lamberts_law(renderer):
    shown = (lit(renderer, {"sprite": SPRITE})[16:48, 16:48, 0] / 255 + 0.055) / 1.055
    lean = (DOME[..., :2] - 128.0) / 127
    toward = 1.25 * np.array([np.cos(np.radians(30)), np.sin(np.radians(30))])
    cosines = np.sqrt(1 - (lean**2).sum(axis=2)) + lean @ toward
    albedo = ((0x90 / 255 + 0.055) / 1.055) ** 2.4
    assert shown**2.4 == pytest.approx(albedo * np.maximum(cosines, 0), abs=0.012)


@pytest.mark.parametrize(
    "keys",
    [
        {"sprite": SPRITE | {"flip_x": True}},
        {"sprite": SPRITE | {"flip_y": True}, "rotation_deg": 90},
        {"sprite": SPRITE, "scale": [-1, 1], "rotation_deg": 37},
        {"sprite": {"atlas": "a"}, "rotation_deg": 180},
        {"tiles": {"atlas": "a", "cell": [32, 32], "rows": [["0"]]}, "position": [-16, 16]},
        {"mask": "m", "children": [{"sprite": SPRITE}, {"name": "m", "shape": box(40, 40)}]},
    ],
)
def test_a_dome_is_lit_alike_however_it_lies(renderer, keys):
    atlases = {"a": SPRITE | {"grid": {"cell": [32, 32]}}}
    plain, turned = (
        lit(renderer, it, light=LAMP, atlases=atlases) for it in ({"sprite": SPRITE}, keys)
    )
    assert np.abs(plain - turned)[23:41, 23:41].max() <= 4
    assert plain[26, 40, 0] > plain[38, 24, 0] + 50


@pytest.mark.parametrize("flags", [0, small_maps.FLIP_DIAGONAL | small_maps.FLIP_X])
def test_a_tileset_names_its_normal_map(renderer, tmp_path, flags):
    Image.fromarray(GREY).save(tmp_path / "sheet.png")
    Image.fromarray(DOME).save(tmp_path / "bumps.png")
    tileset = {"properties": small_maps.properties(normal_map="bumps.png")}
    layer = small_maps.tile_layer([[1 | flags]])
    path = small_maps.write_map(tmp_path, layer, tile=(32, 32), tileset=tileset, tileheight=32)
    keys = {"pixels_per_unit": 1, "camera": {"height": 64}, "lighting": {}, "background": "black"}
    entities = [{"map": path.name, "position": [-16, 16]}, SUN]
    scene = small_maps.holding(path, entities=entities, **keys).scene()
    shown = shot(renderer, started(World(scene, 0, registry_of())))
    assert np.abs(shown - lit(renderer, {"sprite": SPRITE})).max() <= 3


def test_what_is_flat_or_lies_in_front_is_lit_as_with_no_normal_map(renderer):
    def around(sprite):
        front = {"position": [8, 0], "shape": box(16, 32), "color": "tan"}
        return lit(renderer, {"sprite": sprite}, front, light=LAMP, background="gray")

    bare = around({"image": GREY})
    assert np.abs(around(SPRITE | {"normal_map": flat(32, 32, "#8080ff")}) - bare).max() <= 1
    assert np.abs(around(SPRITE) - bare)[:, 32:].max() <= 1


def test_an_occluder_shows_relief_in_the_light_that_seeps_in(renderer):
    keys = {"lighting": {"occluders": ["default"], "penetration": 30}}
    bare, bumpy = (
        lit(renderer, {"sprite": it}, light=LAMP, **keys) for it in ({"image": GREY}, SPRITE)
    )
    assert (bumpy - bare)[28, 40, 0] > 5 and (bumpy - bare)[38, 22, 0] < -5


def test_kept_frames_follow_a_sprite_and_its_lamp(renderer):
    world = art_world({"name": "it", "sprite": SPRITE}, LAMP | {"name": "lamp"}, lighting={})
    it, lamp, history = world.handle.entity("it"), world.handle.entity("lamp"), FrameHistory()
    for change in [
        lambda: None,
        lambda: it.set(rotation_deg=20),
        lambda: lamp.set(position=(-9, 0)),
        lambda: it.set(sprite={"normal_map": None}),
        lambda: it.set(sprite={"normal_map": it.get()["sprite"]["image"]}),
    ]:
        change()
        kept = renderer.draw_next(world.snapshot(), ViewSpec(Viewport(64, 64)), "", history)
        assert np.array_equal(kept.pixels[..., :3], shot(renderer, world))


def test_a_normal_map_of_another_size_is_refused():
    with pytest.raises(SceneError, match="the normal map is 4x4, and must be 32x32"):
        art_world({"sprite": SPRITE | {"normal_map": flat(4, 4, "blue")}})
