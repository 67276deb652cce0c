"""The pipes puzzle is won as it says, by taps or by keys, and remembers each player's best."""

import pytest

from tailrace_examples.pipes import Pipes
from tests.examples.players import DESKTOP, PHONE, Player
from tests.worlds import run

# Quarter turns from the whole solution. Every flower has water, though two pipes have none.
SHORT_CUTS = {4: "0001200013000000000202000", 5: "000130000220020010000000000002002020"}


def board_of(player, level):
    return player.game.script(Pipes).boards[level - 1]


def tap_tile(player, board, tile):
    x, y = ((at + 0.5) * 2 / board.side - 1 for at in reversed(divmod(tile, board.side)))
    level = player.game.entity(player.text("level").replace("Level ", "level"))
    player.tap(*player.layout.world_to_screen(*level.to_world((x, y)), element="board"))


def playing(level, viewport=PHONE, saved=None):
    player = Player("pipes", viewport, saved=saved)
    player.press(f"card{level}")
    run(player.world, 30)
    return player


def won(saved=None):
    player = playing(1, saved=saved)
    while not board_of(player, 1).is_solved:
        player.press("hint")
    run(player.world, 40)
    return player


@pytest.mark.parametrize("level", SHORT_CUTS)
def test_watering_every_flower_wins_though_a_pipe_is_dry(level):
    player = playing(level)
    for tile, wanted in enumerate(SHORT_CUTS[level]):
        for _ in range((board_of(player, level).turns[tile] - int(wanted)) % 4):
            tap_tile(player, board_of(player, level), tile)
    run(player.world, 40)
    assert len(board_of(player, level).wet()) < len(SHORT_CUTS[level])
    assert "solved" in player.layout.variants


@pytest.mark.parametrize(("button", "level"), [("next", 2), ("again", 1)])
def test_a_double_tap_on_the_dialog_turns_no_tile(button, level):
    player = won()
    spot = player.centre(button)
    player.tap(*spot)
    run(player.world, 12)
    player.tap(*spot)
    assert (player.text("level"), player.text("moves")) == (f"Level {level}", "0 moves")
    run(player.world, 30)
    player.tap(*spot)
    assert player.text("moves") == "1 move"


@pytest.mark.parametrize("before", [None, 2, 99])
def test_the_dialog_leads_to_the_levels_which_show_the_fewest_moves_ever(before):
    player = won(before and {"best1": before})
    best = min(board_of(player, 1).moves, before or 99)
    player.press("menu")
    assert list(player.layout.variants) == ["title"]
    assert (player.saved, player.text("best1")) == ({"best1": best}, f"Solved in {best}")
    assert player.layout.rect("best2") is None


@pytest.mark.parametrize(
    ("viewport", "way", "turn", "back", "below"),
    [
        (DESKTOP, "Arrow", "Space", "Escape", 4),
        (PHONE, "Gamepad", "GamepadSouth", "GamepadEast", 3),
    ],
)
def test_keys_alone_choose_a_level_solve_it_and_go_on(viewport, way, turn, back, below):
    player = Player("pipes", viewport)
    player.key(f"{way}Down", turn)
    assert player.text("level") == f"Level {below}"
    player.key(back, f"{way}Up", turn, f"{way}Down", f"{way}Down", f"{way}Left")
    steps = "Right", "Right", "Up", "Left", "Left", "Up", "Right", "Right", "Right"
    for tile, step in zip((0, 1, 2, 5, 4, 3, 6, 7, 8), steps, strict=True):
        player.key(*[turn] * board_of(player, 1).scramble[tile], way + step)
    assert "solved" in run(player.world, 40).handle.players[1].layout.variants
    assert [it for it in player.game.find() if it.get().get("contour")]
    player.key(turn)
    assert (player.text("level"), player.text("moves")) == ("Level 2", "0 moves")
    assert not [it for it in player.game.find() if it.get().get("contour")], "the cursor has gone"
