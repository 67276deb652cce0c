"""Fields that the scene does not draw, and the flow of its fluids."""

import math
from collections.abc import Iterator

import numpy as np

from tailrace_runtime.sections import FieldStyleSection, FlowSection, Section, ValuesSection
from tailrace_scene.color import rgba
from tailrace_scene.model.fields import ScalarField
from tailrace_sim.fluid import FluidGraph
from tailrace_sim.world.world import World

_PAINTED_RAMP = "#ff5a3c80", "#80808018", "#3c9bff80"  # negative, zero and positive
# Most of a distance field is far from everything, and that part is left clear.
_DISTANCE_RAMP = "#ff5a3c60", "#ff5a3c60", "#ffffff60", "#3c9bff70", "#3c9bff10"
_IN_FRONT = 2**62
_CONTOURS = 4  # between zero and the largest value
_ARROWS_ACROSS = 40
_HALF_MAX = float(np.finfo(np.float16).max)


def field_sections(world: World) -> Iterator[tuple[str, Section]]:
    for name, spec in world.scene.fields.items():
        if spec.draw is not None:
            continue
        if spec.distance is not None:  # a worker draws these from the shapes
            yield name, _style(spec, min(spec.distance.reach or math.inf, spec.distance.far))
        else:
            values = np.clip(world.stages.painted.read_field(name), -_HALF_MAX, _HALF_MAX)
            yield name, ValuesSection(values.astype(np.float16))
            yield name, _style(spec, float(np.abs(values).max()) or 1.0)
    for name, fluid in world.scene.fluids.items():
        yield name, _flow(world.stages.fluids.graphs[name], fluid.rect)


def _style(spec: ScalarField, largest: float) -> FieldStyleSection:
    ramp, contours = (
        (_PAINTED_RAMP, 0.0) if spec.distance is None else (_DISTANCE_RAMP, largest / _CONTOURS)
    )
    style = spec.rect, _IN_FRONT, (-largest, largest), list(map(rgba, ramp)), contours
    return FieldStyleSection(*map(np.array, style))


def _flow(graph: FluidGraph, rect: tuple[float, float, float, float]) -> FlowSection:
    x0, y0, x1, y1 = rect
    spacing = max(x1 - x0, y1 - y0) / _ARROWS_ACROSS
    xs, ys = np.arange(x0 + spacing / 2, x1, spacing), np.arange(y0 + spacing / 2, y1, spacing)
    points = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    return FlowSection(points, graph.velocity_at(points), np.array(spacing))
