"""Each example says what it is, and tells its players what to do in words for what they hold."""

import re

import pytest

from tailrace import Viewport
from tailrace.script import KeyEvent
from tailrace_cli.sources import EXAMPLES, open_scene
from tailrace_engine.core.inputs import Left, Seated
from tailrace_runtime.views import resolve_view
from tailrace_scene.core.view import ViewSpec
from tests.examples.players import DESKTOP, PHONE, Player
from tests.worlds import example_world, run, started

SIDEWAYS = Viewport(844, 390, touch=True)


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_has_a_description_of_one_sentence(name):
    assert re.fullmatch(r"[A-Z][^.]{30,100}\.", open_scene(name).scene().description)


@pytest.mark.parametrize("name", ["castle", "grotto", "lanterns", "pinball", "pipes", "playground"])
def test_keys_and_the_mouse_are_named_only_to_those_who_have_them(name):
    player = Player(name)
    if name == "pipes":
        player.press("card1")
    for viewport in DESKTOP, PHONE, SIDEWAYS, Viewport(500, 900):
        player.viewport = viewport
        player.world.step([Seated(1, viewport)])
        words = player.text("controls")
        assert words and bool(re.search("Space|mouse", words)) != viewport.touch


def test_a_gamepad_gets_words_of_its_own_until_a_key_is_pressed():
    player = Player("playground")
    player.key("GamepadRight")
    assert "d-pad" in player.text("controls")
    player.key("KeyD")
    assert "Space" in player.text("controls")


def test_a_guide_stays_until_play_is_under_way_and_is_not_in_previews():
    player = Player("stack")
    assert resolve_view(player.world.view(), ViewSpec(DESKTOP)).layout.variants == {}
    player.tap(9, 9)
    player.world.step([Left(1)])
    player.world.step([Seated(1, DESKTOP)])
    run(player.world, 610)
    assert player.text("controls").startswith("Drag the ball")
    player.tap(*player.centre("controls"))  # it takes no pointer from the game
    run(player.world, 610)
    assert player.layout.variants == {}


@pytest.mark.parametrize("name", ["lanterns", "pipes"])
def test_a_game_by_keys_restores_to_the_same_digest(name):
    world, restored = started(example_world(name, period=8)), example_world(name, period=8)
    world.step([Seated(1, DESKTOP), KeyEvent(1, "Space", True), KeyEvent(1, "Space", False)])
    world.step([KeyEvent(1, "ArrowLeft", True)])
    restored.restore(run(world, 5).step())
    assert run(restored, 20).digest() == run(world, 20).digest()
