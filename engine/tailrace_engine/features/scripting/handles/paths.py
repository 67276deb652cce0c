"""Paths and flow fields, for scripts."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from tailrace.script import Group, Vec
from tailrace_engine.features.scripting.checks import check_not_negative, check_point, check_points
from tailrace_engine.features.scripting.context import ScriptContext
from tailrace_engine.features.scripting.handles.group import GroupHandle
from tailrace_runtime.arrays import Array
from tailrace_scene.core import limits
from tailrace_scene.core.view import Point

Layers = Sequence[str] | None


def find_path(
    context: ScriptContext, start: Point, end: Point, radius: float, layers: Layers
) -> list[Vec] | None:
    ends = complex(*check_point("start", start)), complex(*check_point("end", end))
    setting = check_not_negative("radius", radius), context.keys.layer_mask(layers)
    points = context.navigation.navigator(*setting, np.array(ends)).path(*ends)
    return None if points is None else [Vec(point.real, point.imag) for point in points]


class FlowFieldHandle:
    """Implements `tailrace.script.FlowField`."""

    __slots__ = ("_context", "_setting", "_targets")

    def __init__(
        self, context: ScriptContext, targets: ArrayLike | Group, radius: float, layers: Layers
    ) -> None:
        self._context = context
        self._setting = check_not_negative("radius", radius), context.keys.layer_mask(layers)
        self._targets = _as_complex(self._points("targets", targets))
        if len(self._targets) > limits.FLOW_TARGETS_MAX:
            raise ValueError(
                f"a flow field has at most {limits.FLOW_TARGETS_MAX} targets, "
                f"not {len(self._targets):,}"
            )

    def sample(self, points: ArrayLike | Group) -> Array:
        given = self._points("points", points)
        places = _as_complex(given)
        ends = np.concatenate([self._targets, places])
        navigator = self._context.navigation.navigator(*self._setting, ends)
        return navigator.directions(self._targets, places).view(np.float64).reshape(given.shape)

    def _points(self, name: str, points: ArrayLike | Group) -> Array:
        if isinstance(points, GroupHandle):
            entities = self._context.entities
            places: Array = entities.hierarchy.matrices[entities.tree.rows(points.ids), 4:]
            return places
        return check_points(name, points)  # type: ignore[arg-type]


def _as_complex(points: Array) -> Array:
    return np.array(points, order="C").reshape(-1, 2).view(complex).ravel()
