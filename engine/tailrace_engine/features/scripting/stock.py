"""The scripts that every server has. They use only the public script API."""

import math

from pydantic import BaseModel, Field

from tailrace.script import Entity, InputEvent, PointerEvent, Script, World
from tailrace_scene.core.values import Color
from tailrace_scene.core.view import Point

_REACH_VIEWS = 0.012  # of the camera's height: a finger that just misses still catches
_FOLLOW_RATE = 24.0  # per second: how fast a held body closes on the pointer
_HELD_SPIN_DECAY = 6.0  # per second
_SPEED_MAX_VIEWS = 4.0  # camera heights per second
_THROW_MIN_VIEWS = 0.01  # camera heights per second; less would only creep, and never be still
_RADIUS_VIEWS = 0.035
_STROKE_GAP_MAX_S = 0.1  # a pointer that rested for longer starts a new stroke


def _grabbable(world: World, point: Point) -> Entity | None:
    entity = world.entity_at(point, within=_REACH_VIEWS * world.camera.height)
    while entity is not None and entity.body_kind is None:
        entity = entity.parent
    return entity if entity is not None and entity.body_kind == "dynamic" else None


def _limited(velocity: Point, speed_max: float) -> Point:
    share = speed_max / max(math.hypot(*velocity), speed_max)
    return velocity[0] * share, velocity[1] * share


def _finger(event: PointerEvent) -> str:
    return f"{event.player}:{event.pointer}"


def _pointing_at(world: World, finger: str) -> Point | None:
    """Where a finger is now. It changes with no event when the view moves under it."""
    seat, pointer = map(int, finger.split(":"))
    player = world.players.get(seat)
    return None if player is None else player.pointers.get(pointer)


class _Hold(BaseModel):
    """A body that a pointer is holding."""

    entity: int
    grip: Point  # in the entity's own space
    target: Point


class Grab(Script):
    """Lets players drag and throw dynamic bodies."""

    max_speed: float | None = Field(default=None, gt=0)
    """Units per second. By default, four camera heights."""
    holds: dict[str, _Hold] = Field(default_factory=dict)

    def on_input(self, world: World, event: InputEvent) -> None:
        if not isinstance(event, PointerEvent):
            return
        finger = _finger(event)
        if event.action == "down" and (entity := _grabbable(world, event.position)):
            grip = entity.to_local(event.position)
            self.holds[finger] = _Hold(entity=entity.id, grip=grip, target=event.position)
        elif finger in self.holds:
            self.holds[finger].target = event.position
            if event.action == "up":
                self._pull(world, self.holds[finger], is_last=True)
            if event.action in ("up", "cancel"):
                del self.holds[finger]

    def on_tick(self, world: World) -> None:
        for finger, hold in self.holds.items():
            hold.target = _pointing_at(world, finger) or hold.target
            self._pull(world, hold)

    def _pull(self, world: World, hold: _Hold, *, is_last: bool = False) -> None:
        try:
            entity = world.entity(hold.entity)
        except LookupError:
            return  # it was destroyed in the player's hand
        if entity.body_kind != "dynamic" or not world.dt:
            return
        x, y = entity.to_world(hold.grip)
        rate = min(_FOLLOW_RATE, 1 / world.dt)
        wanted = (hold.target[0] - x) * rate, (hold.target[1] - y) * rate
        if is_last and math.hypot(*wanted) < _THROW_MIN_VIEWS * world.camera.height:
            wanted = 0, 0
        entity.velocity = _limited(wanted, self.max_speed or _SPEED_MAX_VIEWS * world.camera.height)
        entity.angular_velocity_deg *= math.exp(-_HELD_SPIN_DECAY * world.dt)


class _Stroke(BaseModel):
    """One pointer's stroke through the fluid."""

    start: Point
    end: Point
    since_tick: int
    color: str | None


class Stir(Script):
    """Lets players stir a fluid and dye it. A pointer that lands on a dynamic body does not."""

    fluid: str | None = None
    """By default the scene's only fluid."""
    radius: float | None = Field(default=None, gt=0)
    """In units. By default 3.5% of the camera's height."""
    colors: list[Color] = Field(default=["#19d3ff", "#ff3d9a", "#ffc21a", "#7c5cff", "#2bf59b"])
    """Each stroke takes the next. With none, it only stirs."""
    strokes: dict[str, _Stroke] = Field(default_factory=dict)
    strokes_made: int = 0

    def on_start(self, world: World) -> None:
        world.fluid(self.fluid)  # a wrong name fails now, and not at the first touch

    def on_input(self, world: World, event: InputEvent) -> None:
        if not isinstance(event, PointerEvent):
            return
        finger, point = _finger(event), event.position
        if event.action == "down" and _grabbable(world, point) is None:
            color = self.colors[self.strokes_made % len(self.colors)] if self.colors else None
            self.strokes_made += 1
            self.strokes[finger] = _Stroke(
                start=point, end=point, since_tick=world.tick, color=color
            )
            if color is not None:
                world.fluid(self.fluid).splat(point, self._radius(world), color=color)
        elif finger in self.strokes:
            self.strokes[finger].end = point
            if event.action in ("up", "cancel"):
                self._paint(world, self.strokes.pop(finger))

    def on_tick(self, world: World) -> None:
        for finger, stroke in self.strokes.items():
            stroke.end = _pointing_at(world, finger) or stroke.end
            self._paint(world, stroke)

    def _paint(self, world: World, stroke: _Stroke) -> None:
        if not world.dt:  # water that stands still in a pause cannot be stirred
            stroke.start = stroke.end
        if stroke.start == stroke.end:
            return
        took_s = max(min((world.tick - stroke.since_tick) * world.dt, _STROKE_GAP_MAX_S), world.dt)
        (x0, y0), (x1, y1) = stroke.start, stroke.end
        speed_max = _SPEED_MAX_VIEWS / 2 * world.camera.height
        velocity = _limited(((x1 - x0) / took_s, (y1 - y0) / took_s), speed_max)
        world.fluid(self.fluid).splat(
            stroke.start, self._radius(world), to=stroke.end, velocity=velocity, color=stroke.color
        )
        stroke.start, stroke.since_tick = stroke.end, world.tick

    def _radius(self, world: World) -> float:
        return self.radius or _RADIUS_VIEWS * world.camera.height
