"""What several of the arena's scripts share: the river, bursts and shakes."""

from tailrace.script import Entity, Vec, World

RIVER_HALF_WIDTH = 2
WADING_SPEED = 0.6
"""The share of its speed that anything keeps in the river."""


def is_wet(entity: Entity) -> bool:
    return abs(entity.position.x) < RIVER_HALF_WIDTH


def steer(world: World, entity: Entity, velocity: Vec, grip: float) -> None:
    """Ease a body toward a velocity, at `grip` a second. The river slows it and carries it."""
    if is_wet(entity):
        velocity = velocity * WADING_SPEED + world.fluid().velocity_at(entity.position) * 0.8
    entity.velocity = entity.velocity.lerp(velocity, min(1, grip * world.dt))


def shake(world: World, strength: float) -> None:
    world.camera.shake(strength)
    for player in world.players.values():
        if player.camera.follow:
            player.camera.shake(strength)


def flash(world: World, at: Vec, color: str, size: float) -> None:
    """Light that swells and fades."""
    light = world.spawn("flash", position=at, color=color, scale=(size / 2, size / 2))
    world.tween(light, 18, scale=(size, size), opacity=0, ease="out")
    world.after(18, light.destroy)
