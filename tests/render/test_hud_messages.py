"""What a client that shows the screens itself is told."""

from tailrace import Viewport
from tailrace_scene import limits
from tailrace_scene.view import Onlooker
from tailrace_sim.frames.client_hud import describe_hud
from tests.render.hud_gallery import HOLDS, at, scene_of, snapshot_of
from tests.worlds import handle, make_world

CLIENT = Onlooker(Viewport(200, 200), hud="client")


def test_the_message_is_the_same_object_until_something_looks_different():
    elements = [at(0, 0, 99, 30, "text", name=name, text="0", visible=name == "a") for name in "ab"]
    world = make_world(screens=[{"name": "hud", "elements": elements}])
    first = describe_hud(world.snapshot(), CLIENT)
    handle(world).hud.set_text("b", "hidden")
    world.step()
    assert describe_hud(world.snapshot(), CLIENT) is first
    handle(world).hud.set_text("a", "1")
    world.step()
    assert [item.text for item in describe_hud(world.snapshot(), CLIENT).elements] == ["1"]


def test_parts_in_the_frame_are_left_out_and_their_elements_are_not():
    scene = scene_of(
        at(0, 0, 100, 40, "button", name="buried", text="Buried"),
        at(0, 0, 100, 100, "button", name="card", text="Card", holds=HOLDS),
        at(100, 0, 100, 40, "button", name="free", text="Free", background="red", opacity=0.5),
        at(0, 0, 200, 200, name="group"),
    )
    elements = describe_hud(snapshot_of(scene), CLIENT).elements
    assert [(it.text, [part.WhichOneof("kind") for part in it.parts]) for it in elements] == [
        ("Buried", []),
        ("Card", ["text"]),
        ("Free", ["box", "text"]),
    ]
    assert elements[2].parts[0].box.fill == "#ff000080"


def test_a_message_leaves_room_for_a_chunk_of_a_frame():
    label = at(0, 0, 200, 200, "text", text="水" * 4096, label="水" * 4096, overflow="shrink")
    scene = scene_of(*[label] * 100, at(0, 0, 50, 50, "button", name="front"))
    hud = describe_hud(snapshot_of(scene), CLIENT)
    assert hud.ByteSize() + limits.CHUNK_BYTES_MAX < limits.MESSAGE_BYTES_MAX
    assert hud.elements[-1].name == "front"


def test_text_beyond_a_views_limit_is_left_out_from_the_back():
    label = at(0, 0, 200, 200, "text", text="0" * 4096, background="red")
    elements = describe_hud(snapshot_of(scene_of(*[label] * 10)), CLIENT).elements
    assert [len(element.parts) for element in elements] == [1] * 2 + [2] * 8
