"""The examples as a release stored them still play with today's scripts."""

import random
import zipfile

import pytest

from tailrace.script import KeyEvent, PressEvent
from tailrace_engine.world import World
from tailrace_examples.lanterns import LanternLevel
from tailrace_examples.platforming import Goal
from tailrace_scene.readers.scene_file import SceneFile
from tests.examples.players import DESKTOP, Player
from tests.worlds import registry_of, run
from tools.baselines.stored import folder_of

KEYS = "ArrowLeft", "ArrowRight", "ArrowUp", "Space", "Enter", "KeyH", "KeyC"


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    with zipfile.ZipFile(folder_of(1) / "scenes.zip") as archive:
        archive.extractall(folder := tmp_path_factory.mktemp("stored"))

    def player(name, **keys):
        scene = SceneFile.open(folder / "examples" / f"{name}.yaml").scene()
        return Player(World(scene, 0, registry_of(), None), **keys)

    return player


@pytest.mark.parametrize("name", ["castle", "grotto", "lanterns", "pipes", "playground"])
def test_random_play_raises_nothing(stored, name):
    player, chance = stored(name), random.Random(name)
    for _ in range(30):
        shown = [player.centre(element) for element in player.layout.elements]
        anywhere = chance.uniform(0, DESKTOP.width), chance.uniform(0, DESKTOP.height)
        player.drag(start := chance.choice([*shown, anywhere]), chance.choice([start, anywhere]))
        player.world.step([KeyEvent(1, chance.choice(KEYS), chance.random() < 0.7)])
    assert player.world.tick > 120


def test_the_puzzles_are_won(stored):
    pipes = stored("pipes")
    for element in "card1", *["hint"] * 9:
        pipes.world.step([PressEvent(1, element)])
        run(pipes.world, 35)
    assert "solved" in pipes.layout.variants

    pond = stored("lanterns")
    ((kind, x, y, rotation_deg),) = pond.game.script(LanternLevel).solution
    pond.drag(pond.centre(kind), pond.to_screen(x, y))
    pond.game.entity("wall1").rotation_deg = rotation_deg
    assert any(run(pond.world, 30) and "won" in pond.layout.variants for _ in range(36))
    pond.press("onward")
    assert pond.game.game.worldspace == "second"


def test_the_playgrounds_goal_is_reached(stored):
    player = stored("playground", worldspace="cavern")
    (goal,) = [it for it in player.game.find() if it.has_script(Goal)]
    (hero,) = [it for it in player.game.find() if it.body_kind == "character"]
    hero.position = goal.world_position
    run(player.world, 5)
    assert goal.script(Goal).reached
