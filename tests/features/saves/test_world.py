"""Saved data and leaderboards in a world with no host."""

import numpy as np
import pytest

from tailrace import Viewport
from tailrace.script import Score
from tailrace_engine.core.inputs import Left, Profile, Seated, Standings
from tailrace_engine.core.system import WorldError
from tailrace_engine.features.saves.profiles import Profiles
from tailrace_engine.world import World
from tests.worlds import make_world, registry_of

VIEW = Viewport(100, 100)


def with_player(saved=None, **keys):
    world = make_world(leaderboards={"best": None, "total": {"keep": "total"}}, **keys)
    world.step([Seated(1, VIEW, Profile("Ann", "u", saved or {}))])
    return world, world.handle.players[1]


def written(world, inputs=()):
    world.step(inputs)
    return {change.key: change.text for change in world.get(Profiles).changes}


def test_changes_in_place_are_writes_and_the_same_value_is_none():
    world, player = with_player({"bag": '["rope"]', "same": "1", "old": "0"})
    player.saved["bag"].append("lamp")
    player.saved.setdefault("levels", {})["one"] = (np.int64(3), 0.5)
    player.saved["same"] = 1
    del player.saved["old"]
    assert written(world) == {"bag": '["rope","lamp"]', "levels": '{"one":[3,0.5]}', "old": None}
    assert player.saved == {"bag": ["rope", "lamp"], "levels": {"one": [3, 0.5]}, "same": 1}
    assert written(world) == {}


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("set", {1}, "plain data"),
        ("nan", float("nan"), "plain data"),
        ("half", "\ud800", "plain data"),
        ("stars", [{3: 1}], "has the key 3; use text"),
        (3, 1, "a key of saved data is text"),
        ("long", "é" * 33_000, "the limit is 65,536"),
    ],
)
def test_what_cannot_be_kept_is_refused_where_it_is_written(key, value, words):
    world, player = with_player()
    with pytest.raises(ValueError, match=words):
        player.saved[key] = value
    assert written(world) == {}


def test_growing_past_the_limit_in_place_fails_the_world_and_data_past_it_can_shrink():
    world, player = with_player({"a": f'"{"x" * 40_000}"', "b": f'"{"x" * 40_000}"', "c": "[]"})
    player.saved["a"] = "x" * 39_000
    assert list(written(world)) == ["a"]
    player.saved["c"].append(1)
    with pytest.raises(WorldError, match="the limit is 65,536"):
        world.step()


def test_two_seats_of_one_user_share_their_data_and_it_goes_with_the_last():
    world, player = with_player({"coins": "1"})
    player.saved["coins"] += 1
    world.step([Seated(2, VIEW, Profile("Ann", "u", {"coins": "1"})), Left(1)])
    assert world.handle.players[2].saved == {"coins": 2}
    world.step([Left(2), Seated(1, VIEW)])
    assert b"coins" not in world.checkpoint().state and world.handle.players[1].name == "Player 1"


def test_a_name_is_cleaned_and_cut():
    _, player = with_player()
    player.name = " \u202eZoe\u0308\t\x00 <b>  " + "y" * 40
    assert player.name == "Zoë <b> " + "y" * 24
    for emoji in "🇫🇷", "👩\u200d🚀", "👍🏽":
        player.name = "y" * 31 + emoji
        assert player.name == "y" * 31


def test_standings_that_were_read_before_a_post_do_not_undo_it():
    world, player = with_player()
    board = world.handle.leaderboard("total")
    world.step([Standings("total", (Score(1, "Ann", "u", 10),), 1)])
    board.post(player, 5)
    world.step([Standings("total", (Score(1, "Bo", "b", 12), Score(2, "Ann", "u", 10)), 1)])
    assert board.top == [Score(1, "Ann", "u", 15), Score(2, "Bo", "b", 12)]
    world.step([Standings("total", (Score(1, "Bo", "b", 12),), 3)])  # she has been erased
    assert board.score_of(1) is None


def test_all_of_it_is_in_the_digest_and_is_restored():
    world, player = with_player(params={"rounds": 3})
    world.step([Seated(2, VIEW)])
    handle, digests = world.handle, set()
    for change in (
        lambda: None,
        lambda: player.saved.update(coins=1),
        lambda: handle.players[2].saved.update(coins=2),
        lambda: setattr(player, "name", "Bo"),
        lambda: handle.leaderboard("best").post(2, 4.5),
        lambda: setattr(handle, "locked", True),
        lambda: handle.finish(),
    ):
        change()
        digests.add(world.checkpoint().digest)
        restored = World(world.scene, 0, registry_of(), params={"rounds": 9})
        restored.restore(world.checkpoint())
        assert restored.checkpoint() == world.checkpoint()
    assert len(digests) == 7
    assert (
        restored.handle.params == {"rounds": 3} and restored.handle.players[2].saved["coins"] == 2
    )
