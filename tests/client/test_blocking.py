"""The blocking client, used as the manual shows it."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import tailrace
from tailrace import Viewport
from tests.contract.witness import BACKGROUND, ORANGE, witness_scene

VIEWPORT = Viewport(200, 100)


def test_a_scene_comes_from_a_file_or_a_dict_and_goes_by_its_stem_or_a_given_name(client, tmp_path):
    (tmp_path / "sdk-pond.yaml").write_text("format: 1\ntick_hz: 30\n")
    (tmp_path / "other.json").write_text(json.dumps({"format": 1, "tick_hz": 30}))
    scene = client.put_scene(tmp_path / "sdk-pond.yaml", root=tmp_path)
    assert (scene.name, scene.tick_hz) == ("sdk-pond", 30)
    assert client.put_scene(str(tmp_path / "other.json"), name="sdk-pond") == scene
    assert client.put_scene({"format": 1, "tick_hz": 30}, name="sdk-pond") == scene

    assert client.scene("sdk-pond") == scene
    assert scene in client.scenes()
    client.delete_scene("sdk-pond")
    assert scene not in client.scenes()


def test_a_session_is_live_unless_told_otherwise_and_is_found_by_its_id(client, scene):
    made = client.create_session(scene.name, seed=7)
    info = client.session(made.id).info()
    assert (info.id, info.scene, info.seed) == (made.id, scene, 7)
    assert (info.mode, info.status) == ("live", "idle")
    assert info in client.sessions()


def test_a_step_applies_all_that_the_client_has_sent_through_any_handle(client, session):
    viewer = session.join(VIEWPORT)
    viewer.pointer_down(0, 0, pointer=1)
    viewer.pointer_move(120, 20, pointer=1)
    viewer.pointer_down(0, 0, pointer=2, button=2)
    viewer.pointer_up(pointer=1)
    state = client.session(session.id).step(60)
    assert state.tick == 60
    assert state.entities["tape"].position == (1121, 4)
    assert state.entities["mark"].position == pytest.approx((2, 3))
    assert session.state() == state


def test_more_inputs_than_the_client_holds_unacknowledged_all_arrive_in_order(session):
    viewer = session.join(VIEWPORT)
    for number in range(1500):
        viewer.pointer_move(0, 0, pointer=number % 10)
    assert session.step().entities["tape"].position == (456789, 1500)


def test_entities_are_found_by_path_or_by_a_name_that_is_unique(client):
    rooms = [
        {"name": "hall", "position": [1, 0], "children": [{"name": "torch"}, {"name": "rug"}]},
        {"name": "cellar", "children": [{"name": "torch"}]},
    ]
    scene = client.put_scene(witness_scene(name="rooms", entities=rooms, scripts=[]))
    entities = client.create_session(scene).state().entities
    assert list(entities) == ["hall", "hall/torch", "hall/rug", "cellar", "cellar/torch"]
    assert entities["rug"] == entities["hall/rug"]
    assert entities["hall/torch"].position == (1, 0)
    assert "attic" not in entities
    with pytest.raises(tailrace.NotFound, match="hall/torch, cellar/torch"):
        entities["torch"]


def test_a_field_is_an_array_with_a_last_axis_only_for_channels(client):
    grid = {"cells": [16, 8], "rect": [-8, -4, 8, 4]}
    fields = {"gap": {**grid, "distance": {"layers": ["default"]}}}
    scene = client.put_scene(witness_scene(name="fields", fields=fields, fluids={"water": grid}))
    session = client.create_session(scene, mode="stepped")
    gap = session.field("gap")
    assert (gap.shape, gap.dtype) == ((8, 16), np.float32)
    assert gap[:, 8] == pytest.approx([-0.5, -0.5, 0.5, 1.5, 2.5, 3.5, 4, 4], abs=0.004)
    assert session.field("water.velocity").shape == (8, 16, 2)


def test_seats_fill_in_order_and_are_freed_by_a_with_block(session):
    with session.join(player=2) as second:
        viewers = [second, session.watch(), session.join(), session.join()]
        assert [viewer.player for viewer in viewers] == [2, None, 1, None]
    assert (session.info().players, session.info().viewers) == ((1,), 3)


def test_a_frame_and_a_layout_are_for_the_viewport_last_given(session):
    viewer = session.join(VIEWPORT)
    session.step(2)
    viewer.resize(Viewport(100, 200, pixel_ratio=2, safe_area=(47, 0, 34, 0)))
    frame, layout = viewer.frame(), viewer.layout()

    assert (frame.tick, frame.pixels.shape, frame.pixels.dtype) == (2, (400, 200, 4), np.uint8)
    assert (tuple(frame.pixels[80, 100]), tuple(frame.pixels[0, 0])) == (ORANGE, BACKGROUND)
    assert layout.game_area == (0, 47, 100, 119)
    assert layout.world_to_screen(0, 3) == pytest.approx((50, 40))
    assert layout.screen_to_world(70, 120) == pytest.approx((1, -1))


def test_a_frame_too_large_for_one_message_arrives_whole(session):
    viewer = session.watch(Viewport(1200, 1000))
    for frame in viewer.frame(), next(viewer.frames()):
        assert (tuple(frame.pixels[200, 600]), tuple(frame.pixels[-1, -1])) == (ORANGE, BACKGROUND)


@pytest.mark.parametrize("name", ["a.png", "a.webp"])
def test_a_frame_is_saved_without_loss(session, tmp_path, name):
    frame = session.watch(VIEWPORT).frame(encoding="png")
    frame.save(tmp_path / name)
    saved = Image.open(tmp_path / name).convert("RGBA")
    assert (saved.getpixel((100, 20)), saved.getpixel((0, 0))) == (ORANGE, BACKGROUND)


def test_a_slow_reader_of_frames_skips_ticks_until_its_viewer_closes(session):
    viewer = session.join(VIEWPORT)
    frames = viewer.frames()
    assert next(frames).tick == 0
    for _ in range(5):
        session.step()
    assert next(frames).tick == 5
    viewer.close()
    assert list(frames) == []


def test_a_live_session_streams_its_inputs_and_is_stepped_while_paused(client, scene):
    session = client.create_session(scene)
    viewer = session.join(VIEWPORT)
    viewer.key_down("KeyC")  # looks away from the box
    frame = next(frame for frame in viewer.frames() if frame.input_sequence == 1)
    assert tuple(frame.pixels[20, 100]) == BACKGROUND

    session.pause()
    tick = session.state().tick
    assert session.step(2).tick == tick + 2
    session.resume()
    assert session.info().status == "running"


def test_a_fork_and_a_saved_game_carry_on_as_the_original_does(client, session, tmp_path):
    viewer = session.join(VIEWPORT)
    early = session.step(5)
    session.step(5)
    viewer.pointer_down(0, 0, pointer=4)
    twin = session.fork()
    state = session.step(10)
    assert twin.step(10) == state
    assert session.fork(5).state() == early

    session.save(tmp_path / "run.trec")
    assert client.open_recording(tmp_path / "run.trec", mode="stepped").state() == state


def test_a_link_names_the_gateway_the_session_and_the_seat(tailrace_cluster, session):
    assert session.link(player=2) == f"{tailrace_cluster.web_url}/session/{session.id}?player=2"


def test_closing_a_client_frees_its_seats_and_keeps_its_sessions(tailrace_address, session):
    with tailrace.connect(tailrace_address) as other:
        other.session(session.id).join().pointer_down(0, 0, pointer=5)
    assert session.info().players == ()
    assert session.step().entities["tape"].position[0] == 55  # down, then cancelled


def test_a_with_block_closes_a_session_and_closing_again_does_no_harm(client, session):
    with session:
        session.join()
    session.close()
    assert session.id not in [info.id for info in client.sessions()]


def test_threads_may_share_a_client(session):
    with ThreadPoolExecutor(4) as pool:
        states = pool.map(session.step, [1] * 40)
    assert sorted(state.tick for state in states) == list(range(1, 41))


def test_a_recording_covers_a_run_of_far_more_than_ten_minutes(client, tmp_path, caplog):
    scene = client.put_scene({"format": 1, "name": "long", "tick_hz": 10})
    session = client.create_session(scene, mode="stepped")
    session.spawn(name="early")
    early, last = session.step(5), session.step(15_000)
    session.save(tmp_path / "run.trec")
    opened = client.open_recording(tmp_path / "run.trec", mode="stepped")
    assert opened.state().digest == last.digest
    assert opened.fork(tick=5).state().digest == early.digest
    assert "starts at tick" not in caplog.text


@pytest.mark.parametrize("stored", ["caf\u00e9", "cafe\u0301"])
@pytest.mark.parametrize("asked", ["caf\u00e9", "cafe\u0301"])
def test_a_stored_scene_answers_to_either_unicode_form_of_its_name(client, stored, asked):
    scene = client.put_scene({"format": 1}, name=stored)
    assert client.create_session(asked).info().scene == client.scene(asked) == scene
    client.delete_scene(asked)
    assert scene not in client.scenes()
