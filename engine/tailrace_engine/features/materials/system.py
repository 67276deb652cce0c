"""Puts materials, textures, effects and the fields that are drawn in snapshots."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from tailrace_engine.core.entities import Entities
from tailrace_engine.core.system import Phase, Seed, System, part, prefixed
from tailrace_engine.features.fields.system import Fields
from tailrace_engine.features.graphs.system import Graphs
from tailrace_engine.features.materials.slow_motion import FieldBlends
from tailrace_engine.features.materials.water import water_section
from tailrace_engine.flow.readout import as_halves
from tailrace_runtime.arrays import Array, Arrays, bytes_array
from tailrace_runtime.sections.fields import (
    FieldStyleSection,
    FluidSection,
    ValuesSection,
    WaterSection,
)
from tailrace_runtime.sections.materials import (
    ClockSection,
    EffectSection,
    MaterialSection,
    ParamsSection,
    TextureSection,
)
from tailrace_runtime.snapshot import Section
from tailrace_scene.checks.expressions import checked
from tailrace_scene.core.amounts import as_tuple
from tailrace_scene.core.color import rgba
from tailrace_scene.core.spec import encode
from tailrace_scene.features.materials.model import CameraTexture
from tailrace_scene.model.scene import Scene


def values_section(fields: Fields, name: str) -> ValuesSection:
    stored, rect = fields.stored(name), np.array(fields.specs[name].rect)
    array = np.pad(stored.read(), ((0, 0), (1, 1), (1, 1))) if stored.is_scaled else stored.array
    return ValuesSection(rect, as_halves(array))


class Materials(System):
    """The system that extracts materials and drawn fields.

    Its state is the materials' params, and in slow motion the fields' last pictures.
    """

    name = "materials"
    phase = Phase.EXTRACT
    reads = ("fields",)

    def __init__(
        self, scene: Scene, seed: Seed, fields: Fields, entities: Entities, graphs: Graphs
    ) -> None:
        self.params = {
            name: {key: np.array(as_tuple(value), np.float32) for key, value in item.params.items()}
            for name, item in scene.materials.items()
        }
        self._fields, self._programs = fields, checked(scene).materials
        self._clock, self._seed = entities.clock, seed.bits
        self._blends = FieldBlends(entities.clock)
        graphs.about_to_run.connect(self._remember_fields)
        self._fixed = list(self._material_sections(scene))
        self._styles = list(_field_styles(scene, fields))
        programs = self._programs.values()
        self._has_clock = any("t" in program.names("input") for program in programs)
        self._sampled = {name for program in programs for name in program.names("sample")}
        drawn = {
            name: spec.draw
            for name, spec in fields.specs.items()
            if spec.draw and not spec.draw.material
        }
        self._waters = {
            name: fields.with_parts({name, draw.water.dye, draw.water.foam, draw.water.steam})
            for name, draw in drawn.items()
            if draw.water
        }
        """The fields that each shows."""
        self._shaded: dict[str, tuple[int, float, dict[str, Array], WaterSection]] = {}
        self._gravity = scene.physics.gravity
        read = self._sampled | (drawn.keys() - self._waters)
        self._sent = {
            name: fields.stored(name)
            for name, spec in fields.specs.items()
            if spec.distance is None and name in read
        }
        self._kept: dict[tuple[type, str], tuple[object, Section]] = {}

    def save(self) -> Arrays:
        values = self._all_params()
        saved = {"params": np.concatenate(values)} if values else {}
        return saved | prefixed("earlier", self._blends.earlier)

    def load(self, saved: Arrays) -> None:
        self._blends.earlier = {key: it.copy() for key, it in part("earlier", saved).items()}
        start = 0
        for value in self._all_params():
            value[:] = saved["params"][start : (start := start + len(value))]

    def extract(self) -> Iterator[tuple[str, Section]]:
        yield from self._fixed
        unloaded = self._fields.unloaded
        yield from (style for style in self._styles if style[0] not in unloaded)
        for name, section in self._field_sections():
            yield name, self._blends.blended(name, section)
        for name, program in self._programs.items():
            rows = [[*self.params[name][key], 0, 0, 0][:4] for key in program.names("variable")]
            yield self._keep(
                ParamsSection, name, rows, partial(ParamsSection, np.array(rows, np.float32))
            )
        if self._programs:
            time_s = self._clock.time_s if self._has_clock else 0.0
            make = partial(ClockSection, np.array(time_s), np.array(self._seed))
            yield self._keep(ClockSection, "", time_s, make)

    def _field_sections(self) -> Iterator[tuple[str, Section]]:
        unloaded, time_s = self._fields.unloaded, self._clock.time_s
        for name, stored in self._sent.items():
            if name not in unloaded or name in self._sampled:
                read = partial(values_section, self._fields, name)
                yield self._keep(ValuesSection, name, stored.version, read)
        for name, shown in self._waters.items():
            if name not in unloaded:
                yield name, self._water(name, sum([item.version for item in shown]), time_s)

    def _remember_fields(self) -> None:
        self._blends.remember(self._field_sections() if self._clock.span < 1 else ())

    def _water(self, name: str, version: int, time_s: float) -> WaterSection:
        """The section for a free surface.

        Still water keeps its arrays, and only its ripples' time moves.
        """
        known = self._shaded.get(name)
        if known is None or known[0] != version:
            section = water_section(self._fields, name, self._gravity, time_s)
            self._shaded[name] = version, time_s, section.arrays(), section
        elif known[1] != time_s:
            arrays: dict[str, Any] = known[2] | {"time_s": np.array(time_s)}
            self._shaded[name] = version, time_s, arrays, WaterSection(**arrays)
        return self._shaded[name][3]

    def _keep(
        self, kind: type, name: str, content: object, make: Callable[[], Section]
    ) -> tuple[str, Section]:
        if (kind, name) not in self._kept or self._kept[kind, name][0] != content:
            self._kept[kind, name] = content, make()
        return name, self._kept[kind, name][1]

    def _all_params(self) -> list[Array]:
        return [value for own in self.params.values() for value in own.values()]

    def _material_sections(self, scene: Scene) -> Iterator[tuple[str, Section]]:
        needs = checked(scene).needs
        for name, material in scene.materials.items():
            number, rank = scene.material_number(name), needs.material_ranks[name]
            look = number, material.blend, material.margin, rank
            yield name, MaterialSection.of(self._programs[name], *look)
        for name, texture in scene.textures.items():
            mask = scene.layer_mask(texture.layers) if isinstance(texture, CameraTexture) else 0
            yield name, TextureSection.of(texture, mask, needs.texture_ranks.get(name, 0))
        for name, effect in scene.effects.items():
            yield name, EffectSection(bytes_array(encode(effect).encode()))


def _field_styles(scene: Scene, fields: Fields) -> Iterator[tuple[str, Section]]:
    for name, spec in fields.specs.items():
        draw = spec.draw
        if draw is not None and draw.water is not None and draw.material is None:
            continue
        if draw is not None and draw.dye_in is not None and draw.material is None:
            yield (
                name,
                FluidSection(*map(np.array, (spec.rect, draw.sort_order, rgba(draw.dye_in)))),
            )
        elif draw is not None:
            colors, material = [*map(rgba, draw.colors)], scene.material_number(draw.material)
            style = spec.rect, draw.sort_order, draw.range, colors, draw.contours or 0.0, material
            yield name, FieldStyleSection(*map(np.array, style))
