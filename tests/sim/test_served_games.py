"""Edits, events and worldspaces, through the SDK."""

import itertools
import json

import pytest

import tailrace
from tests.served import SCRIPTS, VIEW, start, tailrace_cli
from tests.worlds import ball, box, floor

GAME = {
    "format": 1,
    "scripts": [{"use": "Parrot"}],
    "prefabs": {"ball": ball()},
    "entities": [floor()],
    "worldspaces": {
        "day": {"background": "white", "rooms": {"yard": {"rect": [0, 0, 100, 50]}}},
        "night": {"background": "black", "entities": [{"shape": box(99, 99), "color": "blue"}]},
    },
}


def test_edits_are_journalled_and_show_in_state_contacts_and_replays(client, tmp_path):
    session = start(client, GAME)
    session.spawn("ball", name="one", position=(0, 1), body={"mass": 2})
    session.set("one", body={"velocity": [0, -5]})
    state = session.step(30)
    (contact,) = state.contacts
    assert (contact.began, contact.entities, contact.normal) == (True, ("floor", "day/one"), (0, 1))
    assert contact.impulse == pytest.approx(2 * (5 + 9.81 * contact.tick / 60))
    session.destroy("one")
    state = session.step()
    assert ("one" in state.entities, [contact.began for contact in state.contacts]) == (
        False,
        [False],
    )

    assert session.fork().state().digest == state.digest
    session.save(tmp_path / "a.trec")
    report = json.loads(
        tailrace_cli("replay", tmp_path / "a.trec", "--scripts", SCRIPTS[0], "--json").stdout
    )
    assert (report["outcome"], report["digest"]) == ("verified", state.digest)


def test_a_wrong_edit_is_refused_or_skipped_and_never_fails_the_session(client):
    session = start(client, GAME)
    with pytest.raises(tailrace.InvalidArgument, match='did you mean "floor"'):
        session.destroy("flor")
    with pytest.raises(tailrace.InvalidArgument, match="must be above 0"):
        session.spawn("ball", shape={"radius": -1})
    with pytest.raises(tailrace.InvalidArgument, match="needs a shape"):
        session.set("floor", shape=None)
    session.destroy("floor")
    session.set("floor", color="red")
    session.spawn(name="odd", scripts=[{"use": "Grab"}])
    assert [event.name for event in session.step().events] == ["tailrace.edit_failed"]


def test_events_go_to_scripts_and_back_to_the_viewers_that_they_are_for(client):
    session = start(client, GAME)
    speaker, listener = session.join(VIEW), session.join(VIEW)
    speaker.send("say", {"text": "héllo", "n": [1.5]})
    state = session.step(3)
    assert [(e.tick, e.name, e.player) for e in state.events] == [
        (1, "echo", 1),
        (1, "someone spoke", None),
    ]
    assert (state.scripts["Parrot"]["heard"], session.step().events) == (1, [])
    assert speaker.receive().data == {"text": "héllo", "n": [1.5]}
    assert listener.receive().name == speaker.receive().name == "someone spoke"
    for wrong in "x" * 5000, float("nan"), json.loads("[" * 100 + "]" * 100):
        with pytest.raises(tailrace.InvalidArgument):
            speaker.send("say", wrong)


def test_a_viewer_sees_one_worldspace_and_then_the_next_with_no_blank_between(client):
    session = start(client, {**GAME, "entities": []}, mode="live")
    viewer = session.join(VIEW)
    assert viewer.layout().screen_to_world(0, VIEW.height) == pytest.approx((0, 0))
    frames = viewer.frames()
    seen = [next(frames)]
    viewer.send("travel", "night")
    colors = (tuple(frame.pixels[60, 80, :3]) for frame in itertools.chain(seen, frames))
    assert next(color for color in colors if color != (255, 255, 255)) == (0, 0, 255)
    assert (session.state().worldspace, session.state().room) == ("night", None)


def test_sessions_share_no_script_parameters(client):
    scene = {"format": 1, "scripts": [{"use": "Parrot", "params": {"waves": [{"left": [1, 2]}]}}]}
    waves = [start(client, scene).state().scripts["Parrot"]["waves"] for _ in range(2)]
    assert waves == [[{"left": [1]}]] * 2
