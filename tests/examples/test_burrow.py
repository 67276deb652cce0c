"""Each level of the burrow puzzle is won by its recorded strokes, and not by careless ones."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from ruamel.yaml import YAML

from tailrace import Viewport
from tailrace_cli.sources import open_scene
from tests.examples import players
from tests.worlds import handle, run

LEVELS = list(open_scene("burrow").scene().worldspaces)
SOLUTIONS = YAML(typ="safe").load(Path(__file__).with_name("burrow_solutions.yaml"))
PHONE, DESKTOP = Viewport(390, 844, 3, (47, 0, 34, 0)), Viewport(1280, 720)
TICKS_MAX = 1800


class Player(players.Player):
    def __init__(self, level, viewport=PHONE, saved=None):
        super().__init__("burrow", viewport, worldspace=level, saved=saved)

    def play(self, strokes):
        scripts, to_screen = handle(self.world), self.to_screen
        began = scripts.tick
        for stroke in strokes:
            run(self.world, began + stroke["tick"] - scripts.tick)
            points = [to_screen(*point) for point in stroke["points"]]
            self.point("DOWN", *points[0])
            for start, end in pairwise(points):
                for x, y in np.linspace(start, end, 4)[1:]:
                    self.point("MOVE", x, y)
            self.point("UP", *points[-1])

    def verdict(self, ticks_max=TICKS_MAX):
        """Waits for the game to say "won", or why the level is lost."""
        for _ in range(0, ticks_max, 12):
            run(self.world, 12)
            layout = self.layout
            if "won" in layout.variants:
                return "won"
            if "lost" in layout.variants:
                return layout.elements["loss"].text
        return None

    def earth_area(self):
        return handle(self.world).entity("earth").region.area

    def volume(self):
        return float(handle(self.world).field("water.level").values.sum()) * 0.05**2


@pytest.mark.parametrize(("index", "level"), list(enumerate(LEVELS)))
def test_the_recorded_solution_of_each_level_wins(index, level):
    player = Player(level, (PHONE, DESKTOP)[index % 2])
    player.play(SOLUTIONS[level])
    assert player.verdict() == "won"
    assert player.saved == {"solved": [level]}
    player.press("onward")
    assert handle(player.world).game.worldspace == LEVELS[(index + 1) % len(LEVELS)]
    assert "won" not in player.layout.variants


def test_doing_nothing_neither_wins_nor_loses_any_level():
    player = Player(LEVELS[0])
    for level in LEVELS:
        assert handle(player.world).game.worldspace == level
        assert player.verdict(ticks_max=72) is None
        assert player.layout.elements["percent"].text == "0%"
        player.press("following")


def test_all_of_both_colours_spoils_a_mix_of_two_to_one():
    player = Player("fourth")
    trunk, _, all_the_yellow = SOLUTIONS["fourth"]
    all_the_red = {"tick": 10, "points": [[0, 2.4], [1.15, 3.45]]}
    player.play([trunk, all_the_red, all_the_yellow])
    assert player.verdict() == "The mix is spoilt"


def test_a_drain_leaves_too_little_and_trying_again_brings_all_back():
    player = Player("second")
    earth, pond = player.earth_area(), player.volume()
    player.play([{"tick": 1, "points": [[-0.95, 4.1], [-0.95, 1.6]]}])
    assert player.verdict() == "Not enough water left"
    assert player.layout.elements["percent"].text == "0%", "the rock was dug through"
    player.press("retry")
    assert player.verdict(ticks_max=72) is None
    assert player.earth_area() == earth
    assert player.volume() == pytest.approx(pond, rel=0.03)


def test_each_touch_of_the_tap_pours_one_measure():
    player = Player("fifth")
    pond = player.volume()
    player.play([{"tick": tick, "points": [[-1, 5.7]]} for tick in (1, 10)])
    run(player.world, 80)
    assert player.volume() - pond == pytest.approx(2 * 0.12, rel=0.05)


def test_a_player_comes_back_to_their_level_and_a_double_tap_digs_no_hole_in_the_next():
    player = Player(None, saved={"solved": ["first"]})
    assert player.text("standing") == "Level 2 of 5"
    player.press("following")
    earth, spot = player.earth_area(), player.to_screen(0, 2.2)
    player.tap(*spot)
    assert player.earth_area() == earth
    run(player.world, 30)
    player.tap(*spot)
    assert player.earth_area() < earth
