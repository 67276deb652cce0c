"""The handle that scripts hold on an entity."""

import math
from collections.abc import Mapping, MutableMapping
from typing import Literal

import numpy as np
from pydantic import JsonValue

from tailrace.contract.scripts import Color
from tailrace.script import Entity, Vec
from tailrace_engine.core.editing.joints import sense_of
from tailrace_engine.core.editing.rows import layer_name
from tailrace_engine.core.editing.spec_rows import set_opacity, sprite_row
from tailrace_engine.core.silhouettes import sprite_now
from tailrace_engine.core.tables.components import JOINT_KINDS, NO_ENTITY
from tailrace_engine.core.tables.table import Ids, Table
from tailrace_engine.features.physics.contacts import ContactSide
from tailrace_engine.features.physics.ice import FIRST_ICE_ID, fluid_of
from tailrace_engine.features.scripting.checks import (
    check_color,
    check_name,
    check_number,
    check_point,
    check_share,
    check_str,
    shown,
)
from tailrace_engine.features.scripting.context import ScriptContext
from tailrace_engine.features.scripting.handles.copies import refuse_lost_write
from tailrace_engine.features.scripting.handles.properties import read_properties, write_properties
from tailrace_engine.features.scripting.handles.region import RegionHandle
from tailrace_engine.features.scripting.handles.scripts import S, find_script, no_script
from tailrace_engine.features.scripting.handles.tiles import TileLayerHandle
from tailrace_engine.features.scripting.keys import NO_TURNING, Motion
from tailrace_scene.core.color import rgba_bytes
from tailrace_scene.core.matrices import THINNEST
from tailrace_scene.core.problems import unknown
from tailrace_scene.core.view import Affine, Point
from tailrace_scene.features.text.model import WorldText


class EntityHandle:
    """Implements `tailrace.script.Entity`. It holds no state, so it outlives a checkpoint."""

    __slots__ = ("_context", "_entities", "_id", "_last_seen")

    def __init__(
        self, context: ScriptContext, entity_id: int, last_seen: ContactSide | None = None
    ) -> None:
        self._id = entity_id
        self._context, self._entities, self._last_seen = context, context.entities, last_seen

    def __repr__(self) -> str:
        return f"<Entity {self.path if self.exists else self._id}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, EntityHandle) and other.id == self._id

    def __hash__(self) -> int:
        return self._id

    @property
    def id(self) -> int:
        return self._id

    @property
    def exists(self) -> bool:
        return self._entities.tree.row(self._id) is not None

    @property
    def name(self) -> str | None:
        name = self.path.rpartition("/")[2]
        return None if name.startswith("#") else name

    @property
    def path(self) -> str:
        if self._last_seen and not self.exists:
            return self._last_seen.path
        return self._entities.paths.path(int(self._entities.tree.ids[self._row]))

    @property
    def prefab(self) -> str | None:
        if self._last_seen and not self.exists:
            return self._last_seen.prefab or None
        return self._entities.tree.prefab[self._row] or None

    @property
    def layer(self) -> str:
        if self._last_seen and not self.exists:
            return layer_name(self._context.scene, self._last_seen.layer)
        return layer_name(self._context.scene, self._entities.tree.layer[self._row])

    @property
    def parent(self) -> "EntityHandle | None":
        parent = int(self._entities.tree.parent[self._row])
        return None if parent == NO_ENTITY else EntityHandle(self._context, parent)

    @property
    def children(self) -> list["EntityHandle"]:
        return [EntityHandle(self._context, i) for i in self._entities.paths.children(self._id)]

    def child(self, path: str) -> "EntityHandle":
        found = self._entities.paths.child(self._living_id, check_str("a child's path", path))
        if found is None:
            raise LookupError(f'{self.path} has no child "{path}"')
        return EntityHandle(self._context, found)

    def script(self, kind: type[S]) -> S:
        scripts = self._context.scripts.owned_by(self._living_id)
        if (found := find_script(scripts, kind)) is None:
            raise no_script(self.path, scripts, kind)
        return found

    def has_script(self, kind: type) -> bool:
        return find_script(self._context.scripts.owned_by(self._id), kind) is not None

    def get(self) -> Mapping[str, object]:
        refuse_lost_write("what get() returns", "use set(key=value)")
        return self._context.editor.describe(self._living_id)

    def set(self, /, **keys: object) -> None:
        if "layer" in keys and keys["layer"] is None and (parent := self.parent):
            keys["layer"] = parent.layer
        wanted, motion = self._context.keys.changed(self.get(), keys), Motion.of(keys)
        if "mask" in keys and wanted.mask is not None:
            self.child(wanted.mask.by)
        with self._context.scripts.starting_afterwards():
            self._context.editor.change(self._id, wanted, keys)
            self._move(motion)

    def reparent(self, parent: Entity | None) -> None:
        above = NO_ENTITY if parent is None else living_id("parent", parent)
        self._context.editor.reparent(self._living_id, above)

    def destroy(self) -> None:
        self._context.editor.destroy(np.array([self._id]))

    @property
    def position(self) -> Vec:
        x, y = self._entities.transforms.position[self._row].tolist()
        return Vec(x, y)

    @position.setter
    def position(self, position: Point) -> None:
        self._entities.transforms.position[self._row] = check_point("position", position)
        self._entities.moved(self._id)

    @property
    def rotation_deg(self) -> float:
        return math.degrees(self._entities.transforms.rotation[self._row])

    @rotation_deg.setter
    def rotation_deg(self, degrees: float) -> None:
        radians = math.radians(check_number("rotation_deg", degrees))
        self._entities.transforms.rotation[self._row] = radians
        self._entities.moved(self._id)

    @property
    def scale(self) -> Vec:
        x, _, _, y = self._entities.transforms.stretch[self._row].tolist()
        return Vec(x, y)

    @scale.setter
    def scale(self, scale: Point) -> None:
        x, y = check_point("scale", scale)
        self._entities.transforms.stretch[self._row] = x, 0, 0, y
        self._entities.moved(self._id, rescaled=True)

    @property
    def color(self) -> str:
        paints = self._entities.paints
        digits: str = paints.color[self._row_in(paints, "shape or art")].tobytes().hex()
        return f"#{digits}"

    @color.setter
    def color(self, color: Color) -> None:
        paints = self._entities.paints
        paints.color[self._row_in(paints, "shape or art")] = rgba_bytes(check_color("color", color))
        paints.touch([self._id])

    @property
    def visible(self) -> bool:
        own = self._entities.visibility.get(self._living_id)
        return own is None or own.visible

    @visible.setter
    def visible(self, visible: bool) -> None:
        if visible is not self.visible:
            self.set(visible=visible)

    @property
    def opacity(self) -> float:
        own = self._entities.visibility.get(self._living_id)
        return 1.0 if own is None else float(own.opacity)

    @opacity.setter
    def opacity(self, opacity: float) -> None:
        set_opacity(self._entities, self._living_id, check_share("opacity", opacity))

    @property
    def sort_order(self) -> int:
        return int(self._entities.tree.sort_order[self._row])

    @sort_order.setter
    def sort_order(self, sort_order: int) -> None:
        if type(sort_order) is not int or sort_order != self.sort_order:
            self.set(sort_order=sort_order)

    @property
    def text(self) -> str | None:
        spec = self._entities.table_of(WorldText).get(self._living_id)
        return None if spec is None else spec.text

    @text.setter
    def text(self, text: str | float | None) -> None:
        if not isinstance(text, str) or text != self.text:
            self.set(text=text)

    @property
    def properties(self) -> MutableMapping[str, JsonValue]:
        return read_properties(self._entities, self._living_id)

    @properties.setter
    def properties(self, properties: Mapping[str, JsonValue]) -> None:
        write_properties(self._entities, self._living_id, properties)

    @property
    def animation(self) -> str | None:
        sprite = sprite_now(self._entities, self._id)
        return None if sprite is None else sprite[0].spec.animation

    @property
    def frame(self) -> str | None:
        sprite = sprite_now(self._entities, self._id)
        return None if sprite is None else sprite[0].names[sprite[1]]

    def play(self, animation: str, *, restart: bool = False) -> None:
        entities, sprites = self._entities, self._entities.sprites
        spec = sprites.at(self._row_in(sprites, "sprite")).value
        known = self._context.scene.atlases[spec.atlas].animations if spec.atlas else {}
        if (animation := check_name("an animation's name", animation)) not in known:
            raise LookupError(unknown("animation", animation, known))
        if restart or animation != spec.animation:
            wanted = spec.model_copy(update={"animation": animation, "frame": None})
            sprites.put(self._id, sprite_row(entities, wanted))

    def overlaps(self, other: Entity) -> bool:
        other = check_entity("other", other)
        return self.exists and other.exists and self._context.hits.overlap(self._id, other.id)

    @property
    def region(self) -> RegionHandle:
        return RegionHandle(self._context, self)

    @property
    def tiles(self) -> TileLayerHandle:
        return TileLayerHandle(self._context, self)

    @property
    def body_kind(self) -> Literal["dynamic", "kinematic", "character"] | None:
        if self._entities.characters.row(self._id) is not None:
            return "character"
        row = self._entities.bodies.row(self._id)
        if row is None:
            return None
        return "kinematic" if self._entities.bodies.kinematic[row] else "dynamic"

    @property
    def velocity(self) -> Vec:
        row = self._entities.motion.row(self._id)
        x, y = (0.0, 0.0) if row is None else self._entities.motion.velocity[row].tolist()
        return Vec(x, y)

    @velocity.setter
    def velocity(self, velocity: Point) -> None:
        self._entities.motion.velocity[self._pushed_row()] = check_point("velocity", velocity)

    @property
    def angular_velocity_deg(self) -> float:
        row = self._entities.motion.row(self._id)
        return 0.0 if row is None else math.degrees(self._entities.motion.spin[row])

    @angular_velocity_deg.setter
    def angular_velocity_deg(self, degrees: float) -> None:
        radians = math.radians(check_number("angular_velocity_deg", degrees))
        if radians and self.body_kind == "character":
            raise ValueError(NO_TURNING)
        self._entities.motion.spin[self._pushed_row()] = radians

    @property
    def motor_speed_deg(self) -> float:
        speed = self._entities.joints.numbers[self._motor_rows()[0], 0]
        return sense_of(self._entities, self._id) * math.degrees(speed)

    @motor_speed_deg.setter
    def motor_speed_deg(self, degrees: float) -> None:
        joints, rows = self._entities.joints, self._motor_rows()
        speed = math.radians(check_number("motor_speed_deg", degrees))
        speed *= sense_of(self._entities, self._id)
        if (joints.numbers[rows, 0] != speed).any():
            joints.numbers[rows, 0] = speed
            joints.touch(joints.ids[rows].tolist())
            self._entities.pushed.add(self._id)  # which wakes it

    @property
    def mass(self) -> float:
        return self._context.physics.mass(self._dynamic_row())

    @property
    def sleeping(self) -> bool:
        return self.body_kind == "dynamic" and self._context.physics.is_asleep(self._dynamic_row())

    def apply_impulse(self, impulse: Point, *, at: Point | None = None) -> None:
        (x, y), mass = check_point("impulse", impulse), self.mass
        if at is not None:
            (centre,), (inverse_mass,) = self._context.physics.inertia(
                np.array([self._dynamic_row()])
            )
            arm_x, arm_y = check_point("at", at) - centre
            self.angular_velocity_deg += math.degrees((arm_x * y - arm_y * x) * inverse_mass[2])
        velocity_x, velocity_y = self.velocity
        self.velocity = velocity_x + x / mass, velocity_y + y / mass

    def apply_force(self, force: Point, *, at: Point | None = None) -> None:
        (x, y), tick_hz = check_point("force", force), self._context.scene.tick_hz
        span = self._entities.clock.span
        self.apply_impulse((x * span / tick_hz, y * span / tick_hz), at=at)

    def apply_torque(self, torque: float) -> None:
        torque = check_number("torque", torque)
        _, (inverse_mass,) = self._context.physics.inertia(np.array([self._dynamic_row()]))
        turn = torque * self._entities.clock.span / self._context.scene.tick_hz * inverse_mass[2]
        self.angular_velocity_deg += math.degrees(turn)

    @property
    def ground(self) -> "EntityHandle | None":
        characters = self._entities.characters
        ground_id = int(characters.ground[self._row_in(characters, "character")])
        if ground_id >= FIRST_ICE_ID:
            fluid = list(self._context.scene.flows())[fluid_of(ground_id)]
            return EntityHandle(self._context, ground_id, ContactSide(f"{fluid}.ice", 0, "", []))
        ground = EntityHandle(self._context, ground_id)
        return ground if ground.exists else None

    @property
    def submerged(self) -> float:
        return self._context.fluid.depth_of(self._row_in(self._entities.bodies, "body"))[0]

    @property
    def water_depth(self) -> float:
        return self._context.fluid.depth_of(self._row_in(self._entities.bodies, "body"))[1]

    @property
    def crushed_by(self) -> "EntityHandle | None":
        characters = self._entities.characters
        row = self._row_in(characters, "character")
        crusher = EntityHandle(self._context, int(characters.crusher[row]))
        return crusher if crusher.exists else None

    def drop_through(self) -> None:
        characters = self._entities.characters
        characters.dropping[self._row_in(characters, "character")] = True

    @property
    def world_position(self) -> Vec:
        return self.to_world((0, 0))

    def to_world(self, point: Point) -> Vec:
        return Vec(*self._matrix()(*check_point("point", point)))

    def to_local(self, point: Point) -> Vec:
        matrix, point = self._matrix(), check_point("point", point)
        if not self._entities.hierarchy.flat[self._row]:
            return Vec(*matrix.inverse()(*point))
        # Of the points that land nearest, the one nearest its origin: an axis scaled to 0 reads 0.
        linear = np.reshape(matrix[:4], (2, 2)).T
        x, y = (np.linalg.pinv(linear, THINNEST) @ np.subtract(point, matrix[4:])).tolist()
        return Vec(x, y)

    @property
    def _row(self) -> int:
        row = self._entities.tree.row(self._id)
        if row is None:
            known_as = self._last_seen.path if self._last_seen else self._id
            raise LookupError(f"the entity {known_as} has been destroyed")
        return row

    @property
    def _living_id(self) -> int:
        return int(self._entities.tree.ids[self._row])

    def _has_color(self) -> bool:
        return self._entities.paints.row(self._id) is not None

    def _move(self, motion: Motion) -> None:
        if motion.velocity is not None:
            self.velocity = motion.velocity
        if motion.angular_velocity_deg is not None:
            self.angular_velocity_deg = motion.angular_velocity_deg

    def _row_in(self, table: Table, component: str) -> int:
        row = table.row(self._id)
        if row is None:
            raise LookupError(f"{self.path} has no {component}")
        return row

    def _motor_rows(self) -> Ids:
        joints = self._entities.joints
        is_motor = joints.kind == JOINT_KINDS.index("motor")
        if not len(rows := np.flatnonzero(is_motor & (joints.body == self._id))):
            raise LookupError(f"{self.path} has no motor among its joints")
        return rows

    def _pushed_row(self) -> int:
        row = self._row_in(self._entities.motion, "body")
        self._entities.motion.version += 1
        self._entities.pushed.add(self._id)
        return row

    def _dynamic_row(self) -> int:
        if self.body_kind != "dynamic":
            raise LookupError(f"{self.path} has no dynamic body")
        return self._row_in(self._entities.bodies, "body")

    def _matrix(self) -> Affine:
        return Affine(*self._entities.hierarchy.matrices[self._row].tolist())


def check_entity(name: str, entity: object) -> EntityHandle:
    if not isinstance(entity, EntityHandle):
        raise ValueError(f"{name} must be an entity, as world.entity gives, not {shown(entity)}")
    return entity


def living_id(name: str, entity: object) -> int:
    """The ID of an argument that must be an entity which still exists."""
    return check_entity(name, entity)._living_id
