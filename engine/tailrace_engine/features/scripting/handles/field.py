"""The handles that scripts hold on fields, fluids and params."""

from collections.abc import Iterator, KeysView, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tailrace.contract.scripts import Color
from tailrace.script import Vec
from tailrace_engine.features.fields.cells import centres, sample
from tailrace_engine.features.fields.stored import StoredLevel
from tailrace_engine.features.fields.system import Fields
from tailrace_engine.features.scripting.checks import (
    check_any_given,
    check_array,
    check_color,
    check_name,
    check_number,
    check_point,
    check_points,
    check_size,
)
from tailrace_engine.features.scripting.handles.copies import refuse_lost_write
from tailrace_engine.flow.readout import sample_velocity
from tailrace_engine.flow.splats import Splat
from tailrace_runtime.arrays import Array
from tailrace_scene.core import limits
from tailrace_scene.core.color import rgba
from tailrace_scene.core.problems import unknown
from tailrace_scene.core.view import Point


def _components(name: str, value: float | Sequence[float], size: int) -> Array:
    """A value for each of a field's components. One number fills them all."""
    numbers = check_array(name, value).astype(np.float64).reshape(-1)
    if len(numbers) not in (1, size):
        raise ValueError(f"{name} takes {size} number{'s' * (size > 1)}, not {len(numbers)}")
    check_number(name, float(np.abs(numbers).max()))
    return numbers if len(numbers) == size else numbers.repeat(size)


class FieldHandle:
    """Implements `tailrace.script.Field`."""

    __slots__ = ("_fields", "_name", "_spec")

    def __init__(self, fields: Fields, name: str) -> None:
        self._fields, self._name, self._spec = fields, name, fields.spec(name)

    @property
    def values(self) -> Array:
        refuse_lost_write("a field's values", "use paint, or assign a whole array to values")
        return self._fields.picture(self._name)

    @values.setter
    def values(self, values: ArrayLike) -> None:
        given, (columns, rows) = check_array("values", values), self._spec.cells
        shape = (rows, columns, self._spec.channels)[: 2 + (self._spec.channels > 1)]
        try:
            np.broadcast_to(given, shape)
        except ValueError:
            message = f'"{self._name}" takes values of the shape {shape}, not {given.shape}'
            raise ValueError(message) from None
        with np.errstate(over="ignore"):
            given = given.astype(np.float32, copy=False)
        check_number("a field's values", float(np.abs(given).max()))
        whole = np.atleast_3d(np.broadcast_to(given, shape))
        with self._fields.setting(self._name) as stored:
            stored.write(whole[::-1].transpose(2, 0, 1))
            if isinstance(stored, StoredLevel):
                stored.flow.forget_buried()

    def sample(self, points: ArrayLike) -> Array:
        sampled = sample(
            self._fields.read(self._name), self._spec, *check_points("points", points).T
        )
        result: Array = sampled[0] if len(sampled) == 1 else sampled.T
        return result

    def paint(
        self, position: Point, radius: float, value: float | Sequence[float], *, add: bool = False
    ) -> None:
        stored, radius = self._fields.stored(self._name), check_size("radius", radius)
        numbers = _components("value", value, self._spec.channels)[:, None]
        (x, y), (xs, ys) = check_point("position", position), centres(self._spec)
        xs, ys = xs - x, ys - y
        columns, rows = (
            slice(*offsets.searchsorted([-radius, np.nextafter(radius, np.inf)]))
            for offsets in (xs, ys)
        )
        values, inside = stored.read().copy(), np.hypot(xs[columns], ys[rows, None]) <= radius
        patch = values[:, rows, columns]
        painted = numbers + patch[:, inside] * bool(add)
        patch[:, inside] = np.clip(painted, -limits.NUMBER_MAX, limits.NUMBER_MAX)
        if add:
            stored.write(values)
            return
        with self._fields.setting(self._name):
            stored.write(values)


class FluidHandle:
    """Implements `tailrace.script.Fluid`."""

    __slots__ = ("_field", "_fields", "_name", "_velocity")

    def __init__(self, fields: Fields, name: str, velocity: str) -> None:
        self._fields, self._name, self._velocity = fields, name, fields.flows[velocity]
        self._field = velocity

    def splat(
        self,
        position: Point,
        radius: float,
        *,
        to: Point | None = None,
        velocity: Point | None = None,
        color: Color | None = None,
        temperature: float | None = None,
        level: float | None = None,
    ) -> None:
        check_any_given(
            "splat", velocity=velocity, color=color, temperature=temperature, level=level
        )
        start = check_point("position", position)
        end, radius = start if to is None else check_point("to", to), check_size("radius", radius)
        blends: list[tuple[str, Array, float]] = []
        if velocity is not None:
            blends.append((self._field, np.array(check_point("velocity", velocity)), 1))
        if color is not None:
            *channels, alpha = rgba(check_color("color", color))
            size = len(self._fields.stored(dye := f"{self._name}.dye").array)
            blends.append((dye, _components("color", channels, size), alpha))
        if temperature is not None:
            size = len(self._fields.stored(heat := f"{self._name}.temperature").array)
            blends.append((heat, _components("temperature", temperature, size), 1))
        if level is not None:
            flow = self._fields.specs[self._field].flow
            if flow is None or flow.level is None:
                raise ValueError(f'"{self._name}" has no free surface; give it the key fill')
            # First, since the others are for the water that it pours too.
            blends.insert(0, (flow.level, _components("level", level, 1), 1))
        for name, value, strength in blends:
            with self._fields.setting(name) as field:
                field.blend(Splat(field.lattice, start, end, radius), value, strength)

    def velocity_at(self, point: Point) -> Vec:
        stored, points = self._velocity, np.array([check_point("point", point)])
        x, y = sample_velocity(stored.lattice, stored.array, points)[0].tolist()
        return Vec(x, y)


class ParamsHandle:
    """Implements `tailrace.script.Params`."""

    __slots__ = ("_values",)

    def __init__(self, kind: str, name: str, owners: Mapping[str, Mapping[str, Array]]) -> None:
        if (name := check_name(f"a {kind}'s name", name)) not in owners:
            raise LookupError(unknown(kind, name, owners))
        self._values = owners[name]

    def __getitem__(self, name: str) -> Any:
        first, *rest = self._find(name).tolist()
        return (first, *rest) if rest else first

    def __setitem__(self, name: str, value: float | Sequence[float]) -> None:
        self._find(name)[:] = _components(name, value, len(self._find(name)))

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def keys(self) -> KeysView[str]:
        return self._values.keys()

    def _find(self, name: str) -> Array:
        if (name := check_name("a param's name", name)) not in self._values:
            raise LookupError(unknown("param", name, self._values))
        return self._values[name]
