"""Each pond of the lanterns puzzle is solved by a player's drags, and not by waiting."""

import math

import pytest

from tailrace import Viewport
from tailrace_cli.sources import open_scene
from tailrace_examples.lanterns import LanternLevel
from tests.examples import players
from tests.worlds import handle, run

PONDS = open_scene("lanterns").scene().worldspaces
VIEWS = Viewport(390, 844, 3, (47, 0, 34, 0)), Viewport(800, 800), Viewport(844, 390)
TICKS_MAX = 1080


class Player(players.Player):
    def __init__(self, pond, viewport=VIEWS[2], saved=None):
        super().__init__("lanterns", viewport, worldspace=pond, saved=saved)

    def pieces(self):
        return [handle.parent for handle in self.game.find(prefab="handle")]

    def placings(self):
        return [(it.prefab, *it.position, it.rotation_deg % 360) for it in self.pieces()]

    def knob(self):
        return self.to_screen(*self.pieces()[-1].child("handle").world_position)

    def place(self, kind, x, y, rotation_deg):
        self.drag(self.centre(kind), self.to_screen(x, y))
        angle = math.radians(rotation_deg + self.pieces()[-1].child("handle").rotation_deg)
        self.drag(self.knob(), self.to_screen(x + math.cos(angle), y + math.sin(angle)))

    def ghosts(self):
        self.press("hint")
        hint = self.game.entity(self.game.script(LanternLevel).hint)
        return [(it.prefab, *it.position) for it in hint.children]

    def ticks_to_win(self, most):
        for tick in range(0, most, 30):
            if "won" in self.layout.variants:
                return tick
            run(self.world, 30)
        return None


@pytest.mark.parametrize(("index", "pond"), list(enumerate(PONDS)))
def test_the_recorded_solution_of_each_pond_wins(index, pond):
    player = Player(pond, VIEWS[index % len(VIEWS)])
    level = PONDS[pond].scripts[-1].params
    for piece in level["solution"]:
        player.place(*piece)
    assert player.ticks_to_win(TICKS_MAX)
    assert player.saved == {"solved": [pond]}
    assert player.text("standing") == f"Level {index + 1} of 6 · Solved"
    if index == 1:
        player.press("again")
        assert (player.game.game.worldspace, player.pieces()) == (pond, [])
    else:
        player.key("Enter") if index == 2 else player.press("onward")
        assert player.game.game.worldspace == list(PONDS)[(index + 1) % 6]
    assert "won" not in player.layout.variants


@pytest.mark.parametrize(("pond", "pieces"), [("first", []), ("fourth", [("flap", 0.5, 0.92, 0)])])
def test_no_wall_or_a_flap_the_wrong_way_round_brings_nothing_home(pond, pieces):
    player = Player(pond, VIEWS[2])
    for piece in pieces:
        player.place(*piece)
    run(player.world, 480)
    assert player.layout.elements["progress"].value == 0


def test_the_tray_holds_only_its_stock_and_takes_pieces_back():
    player = Player("first", VIEWS[2])
    to_screen, scripts = player.to_screen, handle(player.world)
    for x in 1, -1:
        player.drag(player.centre("wall"), to_screen(x, -1))
    assert [
        wall.position for wall in scripts.find(prefab="wall", under=scripts.entity("first"))
    ] == [(1, -1)]
    assert player.layout.elements["wall_left"].text == "0"
    player.drag(to_screen(1, -1), player.centre("wall"))
    assert player.layout.elements["wall_left"].text == "1"
    player.drag(*[player.centre("hint")] * 2)
    assert len(scripts.find(prefab="wall_ghost")) == 1


@pytest.mark.parametrize(("wall_deg", "ghost"), [(90, "wall"), (0, "flap"), (180, "flap")])
def test_a_hint_shows_a_piece_that_is_in_its_place_at_the_wrong_angle(wall_deg, ghost):
    player = Player("sixth")
    player.place("wall", -1.68, 0, wall_deg)
    player.place("flap", 0, 0, 90)
    assert [name for name, _, _ in player.ghosts()] == [f"{ghost}_ghost"]


def test_with_all_in_place_a_hint_shows_the_whole_solution():
    player = Player("third")
    for piece in PONDS["third"].scripts[-1].params["solution"]:
        player.place(*piece)
    assert player.ghosts() == [("wall_ghost", -0.6, -0.98), ("wall_ghost", -0.5, 0)]


@pytest.mark.parametrize("viewport", VIEWS)
def test_a_handle_is_never_under_the_hud_and_turns_its_piece_from_any_side(viewport):
    player = Player("second", viewport)
    left, top, width, height = player.layout.game_area
    for x, y, rotation_deg in (1.9, 0, 0), (1.9, 1.2, 135), (-1.9, -1.2, 315), (0, -1.1, 270):
        player.place("pump", x, y, rotation_deg)
        assert player.placings() == [pytest.approx(("pump", x, y, rotation_deg))]
        knob_x, knob_y = player.knob()
        assert left < knob_x < left + width and top < knob_y < top + height
        player.press("clear")


def test_a_pumps_handle_stands_out_from_its_jet(renderer):
    player = Player("second", Viewport(1280, 720))
    player.place("pump", -1.2, 0.6, 0)
    run(player.world, 90)
    x, y = map(round, player.knob())
    around = player.picture(renderer)[y - 20 : y + 20, x, :3].mean(axis=1)
    assert around[20] > 240 and around[:20].min() < 40 and around[20:].min() < 40


def test_clear_can_be_undone_until_another_piece_is_taken():
    player = Player("sixth")
    player.place("wall", -1, 0.5, 45)
    player.place("pump", 1, -0.5, 200)
    before = player.placings()
    player.press("clear")
    assert (player.placings(), player.text("clear")) == ([], "Undo")
    player.press("clear")
    assert player.placings() == [pytest.approx(placing) for placing in before]
    player.press("clear")
    player.place("flap", 0, 0, 0)
    assert player.text("clear") == "Clear"


def test_a_player_comes_back_to_the_first_pond_that_they_have_not_solved():
    player = Player(None, saved={"solved": ["first", "second", "fourth"]})
    assert player.text("standing") == "Level 3 of 6"
    player.key("KeyN")
    assert player.text("standing") == "Level 4 of 6 · Solved"


@pytest.mark.parametrize(
    ("viewport", "keys"),
    [
        (VIEWS[2], ("Space", "ArrowLeft", "ArrowDown", "KeyQ")),
        (VIEWS[0], ("GamepadSouth", "GamepadUp", "GamepadLeft", "GamepadL1")),  # it is turned
    ],
)
def test_keys_alone_solve_a_pond(viewport, keys):
    player, (take, west, south, turn) = Player("first", viewport), keys
    player.key(take)
    (wall,) = player.pieces()
    player.key(west, until=lambda: wall.position.x < -0.49)
    player.key(south, until=lambda: wall.position.y < -0.89)
    player.key(turn, until=lambda: wall.rotation_deg > 89)
    assert player.placings() == [pytest.approx(("wall", -0.5, -0.9, 90))]
    assert player.ticks_to_win(TICKS_MAX)


def test_keys_go_round_the_pieces_and_put_one_back_even_from_under_a_finger():
    player = Player("sixth")
    player.key(*["Space"] * 5)
    player.point("DOWN", *player.to_screen(0, 0.3))
    player.key("KeyX")
    player.point("UP", *player.to_screen(1, 1))
    assert [piece.prefab for piece in player.pieces()] == ["wall", "pump"]
