"""Fields that scripts paint."""

from collections.abc import Iterator, Sequence

import numpy as np

from tailrace_runtime.arrays import Array, Arrays
from tailrace_runtime.sections import FieldStyleSection, Section, ValuesSection
from tailrace_scene.color import rgba
from tailrace_scene.model.fields import ScalarField
from tailrace_scene.model.scene import Scene
from tailrace_sim.world.system import System

_HALF_MAX = float(np.finfo(np.float16).max)


def style_sections(spec: ScalarField) -> list[Section]:
    """One if the field is drawn."""
    if spec.draw is None:
        return []
    draw = spec.draw
    colors = [rgba(color) for color in draw.colors]
    style = spec.rect, draw.sort_order, draw.range, colors, draw.contours or 0.0
    return [FieldStyleSection(*map(np.array, style))]


class PaintedFields(System):
    name = "painted fields"

    def __init__(self, scene: Scene) -> None:
        specs = {name: spec for name, spec in scene.fields.items() if spec.distance is None}
        self._values = {
            name: np.full(spec.cells[::-1], spec.initial, np.float32)
            for name, spec in specs.items()
        }
        self._styles = {
            name: style for name, spec in specs.items() for style in style_sections(spec)
        }
        self._sections: dict[str, ValuesSection] = {}

    def edit(self, name: str) -> Array:
        if name not in self._values:
            raise LookupError(
                f'"{name}" cannot be painted; use a field with no distance, or splat a fluid'
            )
        self._sections.pop(name, None)
        return self._values[name]

    def save(self) -> Arrays:
        return self._values

    def load(self, saved: Arrays) -> None:
        for name in self._values:
            self.edit(name)[:] = saved[name]

    def extract(self) -> Iterator[tuple[str, Section]]:
        for name, style in self._styles.items():
            if name not in self._sections:
                halves = np.clip(self._values[name], -_HALF_MAX, _HALF_MAX).astype(np.float16)
                self._sections[name] = ValuesSection(halves)
            yield from ((name, style), (name, self._sections[name]))

    def fields(self) -> Sequence[str]:
        return list(self._values)

    def read_field(self, name: str) -> Array:
        return self._values[name]
