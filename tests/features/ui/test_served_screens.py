"""Screens and their files through real servers."""

import json
import time

import numpy as np
import pytest
from PIL import Image

import tailrace
from tailrace import Viewport
from tailrace_cli.sources import EXAMPLES
from tests.features.ui.screens import element, screen


def test_the_puzzle_is_solved_by_presses_and_taps_on_a_phone(tailrace_client):
    session = tailrace_client.create_session(
        tailrace_client.put_scene(EXAMPLES["pipes"]), mode="stepped"
    )
    viewer, other = (session.join(Viewport(390, 700, 2)) for _ in range(2))
    x, y, width, height = viewer.layout().rect("card1")
    viewer.pointer_down(x + width / 2, y + height / 2)
    viewer.pointer_up()
    session.step(1)
    assert viewer.layout().variants == {"play": "upright"}
    assert viewer.layout().game_area == (0, 146, 390, 350)
    assert other.layout().variants == {"title": "upright"}

    viewer.resize(Viewport(844, 390, 2, (0, 47, 21, 47)))
    script = session.step(30).scripts["Pipes"]  # sooner, a tap would be half of a double tap
    for tile, turns in enumerate(script["boards"][0]["turns"]):
        centre = (tile % 3 - 1) * 2 / 3, (tile // 3 - 1) * 2 / 3
        for _ in range(turns):
            viewer.pointer_down(*viewer.layout().world_to_screen(*centre, element="board"))
            viewer.pointer_up()
    assert [event.name for event in session.step(60).events] == ["solved"]
    assert other.layout().elements["watered1"].value == 1
    assert not viewer.layout().elements["levels"].enabled

    viewer.press("next")
    session.step(1)
    assert viewer.layout().elements["level"].text == "Level 2"
    assert session.fork().step(5).digest == session.step(5).digest
    with pytest.raises(tailrace.InvalidArgument, match='did you mean "hint"'):
        viewer.press("hnit")


def test_an_image_travels_in_a_bundle_a_fork_and_a_recording(tailrace_client, tmp_path):
    client, scene = tailrace_client, tmp_path / "pictured.json"
    Image.new("RGB", (4, 4), (10, 200, 30)).save(tmp_path / "green.png")
    document = {"format": 1, "screens": [screen(element("image", image="green.png"))]}
    scene.write_text(json.dumps(document))
    stored = client.put_scene(scene)
    assert client.put_scene(document, name="pictured", root=tmp_path).revision == stored.revision
    with pytest.raises(tailrace.InvalidArgument, match="give put_scene a root"):
        client.put_scene(document)

    session = client.create_session(stored, mode="stepped")
    session.save(tmp_path / "run.trec")
    client.delete_scene("pictured")
    for copy in session.fork(), client.open_recording(tmp_path / "run.trec", mode="stepped"):
        viewer = copy.watch(Viewport(200, 100))
        assert viewer.frame().pixels[25, 50].tolist() == [10, 200, 30, 255]
        assert len(np.unique(viewer.frame(hud=False).pixels.reshape(-1, 4), axis=0)) == 1


def test_a_dropped_connection_lets_go_of_keys_in_a_live_session(tailrace_client):
    client = tailrace_client
    hud = screen(element("stick", "walk", keys="arrows"))
    scene = client.put_scene({"format": 1, "screens": [hud], "scripts": [{"use": "KeyLog"}]})
    session = client.create_session(scene)
    session.watch(Viewport(200, 100))
    viewer = session.join(Viewport(200, 100))
    viewer.tilt("walk", 1, 0)
    viewer.layout()
    task = viewer._inner._link._task
    task.get_loop().call_soon_threadsafe(task.cancel)  # the stream breaks, with no leave
    gives_up_at = time.monotonic() + 20
    while len(log := session.state().scripts["KeyLog"]["log"]) < 2:
        assert time.monotonic() < gives_up_at
        time.sleep(0.05)
    assert log == ["+ArrowRight", "-ArrowRight"]
    assert session.info().players == (1,)
