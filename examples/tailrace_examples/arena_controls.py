"""What a fighter wants to do, from any of a player's devices or from the computer."""

from typing import NamedTuple

from tailrace.script import Player, Vec, World
from tailrace_examples.arena_monsters import SOLID

AIM_ASSIST_DEG = 16


class Intent(NamedTuple):
    move: Vec
    aim: Vec
    """The way to fire, or (0, 0) to hold fire."""


def player_intent(world: World, player: Player, here: Vec) -> Intent:
    def keys(right: str, left: str, up: str, down: str) -> Vec:
        held = player.keys
        return Vec((right in held) - (left in held), (up in held) - (down in held))

    move = (
        player.stick("move") + player.stick("gamepad.left") + keys("KeyD", "KeyA", "KeyW", "KeyS")
    )
    aim = player.stick("aim") + player.stick("gamepad.right")
    aim += keys("ArrowRight", "ArrowLeft", "ArrowUp", "ArrowDown")
    if aim.length > 0.25:
        # A thumb is less exact than a mouse, so it gets help.
        ways = _ways_to_monsters(world, here)
        ahead = (way for way in ways if abs(way.rotated(-aim.angle_deg).angle_deg) < AIM_ASSIST_DEG)
        return Intent(move.limited(1), next(ahead, aim))
    ways = [point - here for point in player.pointers.values()]
    return Intent(move.limited(1), ways[0] if ways else Vec(0, 0))


def computer_intent(world: World, here: Vec, post: Vec) -> Intent:
    """Keeps near a post, backs away from monsters, and fires at the nearest in sight."""
    ways = _ways_to_monsters(world, here)[:4]
    move = (post - here).limited(2) * 0.25
    for way in ways:
        move -= way.normalized().rotated(25) * max(0, 1.5 - way.length / 2.5)
    seen = (way for way in ways if not world.raycast(here, here + way, layers=SOLID))
    return Intent(move.limited(1), next(seen, Vec(0, 0)))


def _ways_to_monsters(world: World, here: Vec) -> list[Vec]:
    """Nearest first."""
    ways = map(Vec, (world.find(layer="monsters").positions - here).tolist())
    return sorted(ways, key=lambda way: way.length)
