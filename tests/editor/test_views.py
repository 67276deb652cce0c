"""What the scene view shows and picks."""

import shutil

import numpy as np
import pytest

from tailrace_cli.sources import EXAMPLES
from tailrace_editor.views.geometry import Geometry
from tailrace_editor.views.scene_view import looking_at
from tailrace_scene.core.view import Viewport, ViewSpec
from tests.editor.driver import Driver, Refused
from tests.worlds import box, example_world, make_world, started

LEVEL = """\
format: 1
prefabs:
  ring:
    shape:
      kind: polygon
      points: [[-2, -2], [2, -2], [2, 2], [-2, 2]]
      holes: [[[-1, -1], [1, -1], [0, 1]]]
    children: [{name: gem, position: [1.5, 1.5], shape: {kind: circle, radius: 0.4}}]
entities:
  - {name: wall, color: red, shape: {kind: box, size: [40, 40]}}
  - {name: ring, prefab: ring}
  - {name: trap, color: transparent, shape: {kind: box, size: [60, 60]}, collider: {}}
  - {name: sign, position: [5, 0], text: Hello}
  - name: far
    parallax: [0.5, 0.5]
    children: [{name: hill, position: [-8, 0], shape: {kind: circle, radius: 1}}]
  - {name: rope, position: [0, 9], chain: {end: [4, 0], links: 2}}
"""


def picked(page, at, **more):
    found = page.ask("pick", at=at, **more)
    return found and page.editor.workspace.saved.outline.by_id[found].path


def test_a_click_picks_by_what_is_drawn_and_a_prefabs_root_first(opened):
    page = opened(LEVEL)
    page.look(centre=[4, 0])
    places = (0, 0), (1.5, 1.5), (5.2, 0), (-6, 0), (-8, 0), (25, 0), (40, 0), (1, 9)
    found = ["wall", "ring", "sign", "far/hill", "wall", "trap", None, "rope"]
    assert [picked(page, at) for at in places] == found
    page.select("ring")
    assert picked(page, (1.5, 1.5), is_deeper=True) == "ring/gem"
    page.ask("mark", ids=[page.id("ring")], state="locked", is_on=True)
    page.ask("mark", ids=[page.id("wall")], state="hidden", is_on=True)
    assert picked(page, (1.5, 1.5)) == "trap" and page.scene.read_text() == LEVEL
    assert page.picture()[0, 0].tolist() == [0x0B, 0x16, 0x20]


def test_a_box_takes_what_lies_wholly_inside_it(opened):
    page = opened(LEVEL)
    page.ask("select", ids=page.ask("pick_box", rect=[-10, -3, 4.9, 3]))
    assert page.selected() == ["ring", "far/hill"]


def test_what_a_chain_or_a_map_makes_says_so_and_is_not_changed(opened, renderer, tmp_path):
    page = opened(LEVEL)
    assert page.select("rope/link1")["isReadOnly"]
    shutil.copytree(EXAMPLES["grotto"].parent, tmp_path / "examples")
    page = Driver(renderer, tmp_path / "examples/grotto.yaml")
    layer = next(
        row for row in page.editor.workspace.saved.outline.rows if row.item.source == "map"
    )
    assert "grotto/surface.tmx" in page.select(layer.path)["notes"][0]
    with pytest.raises(Refused, match="edit it in Tiled"):
        page.set(layer.path, "position", value=[1, 1])


@pytest.mark.parametrize("name", ["castle", "pinball", "pour", "stack"])
def test_the_scene_view_has_the_pixels_that_the_game_starts_with(renderer, name):
    page, world = Driver(renderer, EXAMPLES[name]), started(example_world(name))
    centre, height = world.scene.camera.position, world.scene.camera.height
    page.look(centre=centre, scale=160 / height)
    snapshot = looking_at(world.snapshot(), centre, height)
    wanted = renderer.draw(snapshot, ViewSpec(Viewport(240, 160), hud="none"), keep_alpha=False)
    assert np.array_equal(page.picture(), wanted[..., :3])


def test_what_a_script_makes_as_it_starts_shows_and_says_so(opened):
    script = (
        "from tailrace.script import Script\nclass Sow(Script):\n    def on_start(self, world):\n"
        "        world.spawn(color='lime', shape={'kind': 'circle', 'radius': 1})\n"
    )
    page = opened({"level.yaml": "format: 1\nscripts: [{use: Sow}]\n", "sow.py": script})
    page.look()
    assert page.picture()[80, 120].tolist() == [0, 255, 0]
    with pytest.raises(Refused, match="a script made that"):
        page.ask("pick", at=(0, 0), tells=True)
    (page.scene.parent / "sow.py").write_text(script.replace("lime", "yellow"))
    page.notice_saves()
    assert page.picture()[80, 120].tolist() == [255, 255, 0]
    page.look(starts_scripts=False)
    assert page.picture()[80, 120].tolist() == [0x0B, 0x16, 0x20]


def test_handles_reach_what_is_not_drawn(opened):
    page = opened("""\
format: 1
lighting: {}
fluids:
  pond: {cells: [16, 8], rect: [0, 0, 4, 2], emitters: [{entity: post, radius: 0.5, color: red}]}
entities:
  - {name: post, position: [3, 1], body: {}}
  - name: lamp
    scissor: [-1, -1, 1, 1]
    light: {kind: spot}
    body: {}
    joints: [{kind: spring, to: post, stiffness: 1}]
worldspaces: {cave: {rooms: {hall: {rect: [0, 0, 9, 9], start: [1, 1]}}}}
""")

    def handles(thing):
        page.select(thing)
        (selected,) = page.state["geometry"]["things"]
        return {".".join(map(str, it["keys"])): it.get("space") for it in selected["handles"]}

    at_post = [1, 0, 0, 1, 3, 1]
    assert handles("lamp") == dict.fromkeys(
        ["scissor", "light.radius", "light.direction_deg", "joints.0.anchor"]
    ) | {"joints.0.to_anchor": at_post}
    assert handles(("fluids", "pond")) == {"rect": None} | dict.fromkeys(
        ["emitters.0.position", "emitters.0.radius"], at_post
    )
    assert list(handles(("worldspaces", "cave", "rooms", "hall"))) == ["rect", "start"]
    kinds = {mark["kind"] for mark in page.state["geometry"]["marks"]}
    assert kinds == {"camera", "room", "fluid", "light", "empty"}


@pytest.mark.parametrize("mode", ["scene", "game"])
def test_each_overlay_changes_the_picture(opened, mode):
    page = opened("""\
format: 1
lighting: {ambient: grey}
fields: {near: {cells: [24, 16], rect: [-6, -4, 6, 4], distance: {layers: [default]}}}
entities:
  - shape: {kind: pixels}
    collider: {}
    children: [{color: brown, shape: {kind: circle, radius: 2}}]
""")
    page.look(mode=mode)
    pictures = [page.picture()]
    overlays = ["regions", "overdraw", "field:near", "texture:light"] + ["colliders"] * (
        mode == "game"
    )
    assert set(overlays) <= set(page.state["catalog"]["overlays"])
    for overlay in overlays:
        page.look(overlay=overlay)
        pictures.append(page.picture())
    assert len({picture.tobytes() for picture in pictures}) == len(pictures)


def test_every_offer_of_the_palette_can_be_added_and_most_have_a_thumbnail(opened):
    page = opened("format: 1\ncamera: {height: 2}\n")
    shapes = page.state["catalog"]["shapes"]
    blank = [name for name, keys in shapes.items() if not page.ask("thumbnail", entity=keys)]
    for keys in shapes.values():
        page.edit("add", entity=keys, at=[0, 0])
    assert blank == ["Light", "Particles", "Empty"]
    assert page.scene.read_text().count("position: [0, 0]") == len(shapes)
    assert shapes["Box"]["shape"]["size"] == [0.2, 0.2]


def test_of_entities_sorted_by_y_the_lower_is_on_top():
    pair = [
        {"name": name, "position": [0, y], "shape": box(2, 2)}
        for name, y in (("low", 0), ("high", 0.5))
    ]
    world = make_world({"name": "crowd", "y_sort": True, "children": pair})
    found = Geometry(world).at((0, 0.2), 0, (0, 0))
    assert [world.entities.paths.path(it) for it in found] == ["crowd/low", "crowd/high"]
