"""The arena's rules, on each kind of device, with players who come and go."""

import random

import numpy as np
import pytest

from tailrace import Viewport
from tailrace.script import KeyEvent, PointerEvent, PressEvent, StickEvent, TextEvent, Vec
from tailrace_cli.sources import open_scene
from tailrace_engine.core.inputs import Left, Profile, Seated
from tailrace_engine.world import World
from tailrace_examples.arena_controls import computer_intent
from tailrace_examples.arena_fighters import FULL_HEALTH, fighters
from tailrace_examples.arena_match import ArenaMatch
from tailrace_examples.arena_monsters import Monster
from tailrace_examples.arena_scores import Scoreboard
from tailrace_examples.arena_waves import Waves
from tailrace_scene.core.view import ViewSpec
from tests.worlds import handle, registry_of, run, started

DESKTOP = Viewport(1280, 720)
PHONE = Viewport(390, 700, touch=True)
CONTROLLER = Viewport(844, 390, controller=True)
NAMES = "Zoë 🦊", "<b>{join_code}</b>", "نور", ""


@pytest.fixture(scope="module")
def scene():
    return open_scene("arena").scene()


def joins(seat, viewport=DESKTOP):
    return Seated(seat, viewport, Profile(NAMES[seat - 1], f"user{seat}"))


def begun(scene, *viewports, rounds=1, period=None):
    world = started(World(scene, 3, registry_of(), period, {"rounds": rounds}))
    world.step([joins(seat, viewport) for seat, viewport in enumerate(viewports, 1)])
    world.step([PressEvent(1, "play")])
    world.step([PressEvent(1, "start")])
    return run(world, 2)


def quiet(scene, *viewports):
    """A match whose monsters never come, so that a test can place its own."""
    world = begun(scene, *viewports)
    handle(world).script(Waves).next_group = 1e9
    return world


def phase(world):
    return handle(world).script(ArenaMatch).phase


def shown(world, seat=1):
    return handle(world).players[seat].layout.elements


def thumbs(world):
    """What the computer would do for each player, as tilts of their gamepads."""
    for it in fighters(handle(world)):
        move, aim = computer_intent(handle(world), it.entity.position, it.post)
        yield StickEvent(it.seat, "gamepad.left", move)
        yield StickEvent(it.seat, "gamepad.right", aim.normalized())


def test_a_whole_match_is_won_ranked_and_restored_and_can_be_played_again(scene):
    world = begun(scene, DESKTOP, CONTROLLER, period=300)
    inputs, checkpoints = {}, []
    while phase(world) != "results":
        tick = handle(world).tick + 1
        assert tick < 2000
        inputs[tick] = [*thumbs(world)] if tick % 10 == 0 else []
        if tick in (290, 310):  # so one checkpoint is of a paused world
            inputs[tick] = [KeyEvent(1, "Escape", True), KeyEvent(1, "Escape", False)]
        checkpoints += filter(None, [world.step(inputs[tick])])

    game = handle(world)
    assert shown(world, 2)["outcome"].text == "The fire is out!"
    points = game.script(Scoreboard).points
    assert sum(points.values()) > 16 * 10, "sixteen crawlers, and a bonus for health"
    best = {it.name: it.score for it in game.leaderboard("points").top}
    assert best == {NAMES[0]: points[1], NAMES[1]: points[2]}

    restored = World(scene, 3, registry_of(), 300, {"rounds": 1})
    restored.restore(checkpoints[0])
    for tick in range(301, game.tick + 1):
        restored.step(inputs[tick])
    assert restored.digest() == world.digest()

    world.step([PressEvent(2, "again")])
    assert phase(run(world, 1)) == "playing"
    assert game.script(Scoreboard).points == {1: 0, 2: 0}
    assert [it.health for it in fighters(game)] == [FULL_HEALTH] * 2


@pytest.mark.parametrize(
    ("viewport", "inputs"),
    [
        (DESKTOP, [KeyEvent(1, "KeyS", True), KeyEvent(1, "ArrowLeft", True)]),
        (DESKTOP, [KeyEvent(1, "KeyS", True), PointerEvent(1, "down", (-12, 1))]),
        (
            DESKTOP,
            [StickEvent(1, "gamepad.left", (0, -1)), StickEvent(1, "gamepad.right", (-1, 0))],
        ),
        (PHONE, [StickEvent(1, "move", (0, -1)), StickEvent(1, "aim", (-1, 0))]),
        (CONTROLLER, [StickEvent(1, "move", (0, -1)), StickEvent(1, "aim", (-1, 0))]),
    ],
)
def test_each_device_moves_and_fires(scene, viewport, inputs):
    world = quiet(scene, viewport)
    world.step(inputs)
    game = handle(run(world, 6))
    assert fighters(game)[0].entity.velocity.normalized() == pytest.approx((0, -1))
    assert game.find(prefab="shot")[0].velocity.normalized() == pytest.approx((-1, 0), abs=0.05)
    assert (game.players[1].camera.follow is not None) == (viewport == PHONE)


def test_a_monster_goes_round_a_wall_to_bite_and_a_friend_raises_the_fallen(scene):
    world = quiet(scene, DESKTOP, DESKTOP)
    game = handle(world)
    victim, friend = fighters(game)
    victim.entity.position, victim.health, victim.safe_until = (-7, -1.8), 1, 0
    monster = game.spawn("spark", position=(-9, -1.8))
    run(world, 110)
    assert (victim.health, phase(world)) == (0, "playing")

    monster.destroy()
    friend.entity.position = victim.entity.position + Vec(1, 0)
    run(world, 95)
    assert victim.health == FULL_HEALTH / 2

    victim.health = friend.health = 0
    assert shown(run(world, 112))["outcome"].text == "Overrun in round 1"


def test_the_river_carries_fighters_and_pickups_and_doubles_damage(scene):
    world = quiet(scene, DESKTOP)
    game = handle(world)
    (fighter,) = fighters(game)
    wet, dry = (game.spawn("brute", position=(x, -5.5)).script(Monster) for x in (1, 9))
    for monster in wet, dry:
        monster.hurt(game, 1, 1)
    assert (wet.damage, dry.damage) == (2, 1)

    fighter.entity.position, fighter.health = (-1, 1), 1
    medicine = game.spawn("medicine", position=(1, 0))
    run(world, 45)
    assert fighter.entity.position.y < 0.5 and medicine.position.y < -0.3
    fighter.entity.position = medicine.position
    run(world, 2)
    assert (fighter.health, medicine.exists) == (4, False)


def test_a_pause_holds_the_picture_and_a_thumb_that_lifts_meanwhile_is_let_go(scene, renderer):
    world = begun(scene, PHONE)
    game = handle(world)
    game.spawn("crawler", position=(-1, 2)).script(Monster).hurt(game, 9, 1)
    world.step([StickEvent(1, "move", (1, 0)), StickEvent(1, "aim", (0, 1))])
    run(world, 5).step([PressEvent(1, "pause")])

    def picture():
        return renderer.draw(world.snapshot(), ViewSpec(Viewport(500, 200)))

    before = picture()
    world.step([StickEvent(1, "move", (0, 0)), KeyEvent(1, "Space", True)])
    run(world, 130)
    assert np.array_equal(picture(), before)
    world.step([PressEvent(1, "resume")])
    assert game.players[1].stick("move") == (0, 0)
    run(world, 3)
    assert not game.find(prefab="vent"), "the first monsters are still 2 s of play away"


def test_a_dash_is_quick_and_one_who_leaves_keeps_their_score(scene):
    world = quiet(scene, DESKTOP, PHONE)
    game = handle(world)
    world.step([KeyEvent(2, "Space", True)])
    assert fighters(run(world, 12).handle)[1].entity.position.x > 3.5 + 1.5
    game.script(Scoreboard).add(game, 2, 70)
    world.step([Left(2)])
    assert [(it.name, it.score) for it in game.leaderboard("points").top] == [(NAMES[1], 70)]
    assert (phase(world), len(fighters(game))) == ("playing", 1)


def test_a_typed_name_is_shown_and_saved(scene):
    world = started(World(scene, 0, registry_of()))
    world.step([Seated(1, CONTROLLER, Profile("", "u", {"name": '"Émile"'}))])
    assert shown(world)["seat1"].text == "Émile"
    world.step([TextEvent(1, "name", NAMES[0])])
    assert shown(world)["seat1"].text == handle(world).players[1].saved["name"] == NAMES[0]


def test_players_may_come_go_and_press_anything_at_any_moment(scene):
    rng, world, seen = random.Random(2), started(World(scene, 0, registry_of())), set()
    game = handle(world)
    buttons = "play", "start", "pause", "resume", "quit", "again", "to_lobby"
    for _ in range(500):
        inputs = []
        for seat in range(1, 5):
            if rng.random() < 0.02:
                inputs.append(joins(seat, rng.choice([DESKTOP, PHONE, CONTROLLER])))
            if seat in game.players and rng.random() < 0.2:
                inputs.append(PressEvent(seat, rng.choice(buttons)))
                inputs.append(KeyEvent(seat, rng.choice(["ArrowUp", "Space"]), rng.random() < 0.5))
            if seat in game.players and rng.random() < 0.03:
                inputs.append(Left(seat))
        world.step(inputs)
        seen.add(phase(world))
        if phase(world) in ("playing", "paused"):
            assert sorted(it.seat for it in fighters(game)) == list(game.players) != []
    assert seen == {"title", "lobby", "playing", "paused"}
