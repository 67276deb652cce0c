"""The handle that scripts hold on an entity."""

import math
from dataclasses import dataclass
from typing import Literal

from tailrace_scene.color import rgba_bytes
from tailrace_scene.view import Affine, Point
from tailrace_sim.scripting.checks import check_number, check_point, check_size
from tailrace_sim.world.components import NO_ENTITY
from tailrace_sim.world.entities import Entities
from tailrace_sim.world.table import Table


@dataclass(slots=True, unsafe_hash=True, repr=False)
class EntityHandle:
    """Implements `tailrace.script.Entity`. It holds no state, so it outlives a checkpoint."""

    _entities: Entities
    id: int

    def __repr__(self) -> str:
        return f"<Entity {self.path}>"

    @property
    def name(self) -> str | None:
        name: str = self._entities.tree.name[self._row]
        return None if name.startswith("#") else name

    @property
    def path(self) -> str:
        return self._entities.paths.path(self.id)

    @property
    def parent(self) -> "EntityHandle | None":
        parent = int(self._entities.tree.parent[self._row])
        return None if parent == NO_ENTITY else EntityHandle(self._entities, parent)

    @property
    def position(self) -> Point:
        x, y = self._entities.transforms.position[self._row].tolist()
        return x, y

    @position.setter
    def position(self, position: Point) -> None:
        self._entities.transforms.position[self._row] = check_point("position", position)
        self._entities.moved(self._row)

    @property
    def rotation_deg(self) -> float:
        return math.degrees(self._entities.transforms.rotation[self._row])

    @rotation_deg.setter
    def rotation_deg(self, degrees: float) -> None:
        radians = math.radians(check_number("rotation_deg", degrees))
        self._entities.transforms.rotation[self._row] = radians
        self._entities.moved(self._row)

    @property
    def scale(self) -> Point:
        x, _, _, y = self._entities.transforms.stretch[self._row].tolist()
        return x, y

    @scale.setter
    def scale(self, scale: Point) -> None:
        x, y = check_point("scale", scale)
        check_size("the size of a scale", min(abs(x), abs(y)))
        self._entities.transforms.stretch[self._row] = x, 0, 0, y
        self._entities.moved(self._row, rescaled=True)

    @property
    def color(self) -> str:
        shapes = self._entities.shapes
        digits: str = shapes.color[self._row_in(shapes, "shape")].tobytes().hex()
        return f"#{digits}"

    @color.setter
    def color(self, css: str) -> None:
        shapes = self._entities.shapes
        shapes.color[self._row_in(shapes, "shape")] = rgba_bytes(css)
        shapes.version += 1

    @property
    def body_kind(self) -> Literal["dynamic", "kinematic"] | None:
        row = self._entities.bodies.row(self.id)
        if row is None:
            return None
        return "kinematic" if self._entities.bodies.kinematic[row] else "dynamic"

    @property
    def velocity(self) -> Point:
        row = self._entities.motion.row(self.id)
        x, y = (0.0, 0.0) if row is None else self._entities.motion.velocity[row].tolist()
        return x, y

    @velocity.setter
    def velocity(self, velocity: Point) -> None:
        self._entities.motion.velocity[self._pushed_row()] = check_point("velocity", velocity)

    @property
    def angular_velocity_deg(self) -> float:
        row = self._entities.motion.row(self.id)
        return 0.0 if row is None else math.degrees(self._entities.motion.spin[row])

    @angular_velocity_deg.setter
    def angular_velocity_deg(self, degrees: float) -> None:
        radians = math.radians(check_number("angular_velocity_deg", degrees))
        self._entities.motion.spin[self._pushed_row()] = radians

    @property
    def world_position(self) -> Point:
        return self.to_world((0, 0))

    def to_world(self, point: Point) -> Point:
        return self._matrix()(*point)

    def to_local(self, point: Point) -> Point:
        return self._matrix().inverse()(*point)

    @property
    def _row(self) -> int:
        row = self._entities.tree.row(self.id)
        if row is None:
            raise LookupError(f"no entity has the ID {self.id}")
        return row

    def _row_in(self, table: Table, component: str) -> int:
        row = table.row(self.id)
        if row is None:
            raise LookupError(f"{self.path} has no {component}")
        return row

    def _pushed_row(self) -> int:
        row = self._row_in(self._entities.motion, "body")
        self._entities.motion.version += 1
        self._entities.pushed.add(self.id)
        return row

    def _matrix(self) -> Affine:
        return Affine(*self._entities.hierarchy.matrices[self._row].tolist())
