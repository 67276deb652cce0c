"""The system that steps simulated particles, once the tick's bodies and fields have moved."""

import math
from collections.abc import Iterator

import numpy as np

from tailrace_engine.core.entities import Entities
from tailrace_engine.core.system import Phase, Seed, System, Tick, WorldError
from tailrace_engine.core.tables.ragged import pack_rows, unpack_rows
from tailrace_engine.features.fields.system import Fields
from tailrace_engine.features.particles import flight
from tailrace_engine.features.particles.emitter import UNSTARTED, Emitter, rules_of
from tailrace_engine.features.particles.walls import NO_WALLS, WallFinder, Walls
from tailrace_engine.features.physics.system import Physics
from tailrace_engine.features.shapes.groups import ShapeGroups
from tailrace_engine.features.wind.currents import STILL_AIR, Current
from tailrace_engine.features.wind.system import WindSystem
from tailrace_runtime.arrays import Array, Arrays
from tailrace_runtime.snapshot import Section
from tailrace_scene.core import limits
from tailrace_scene.features.particles.model import Particles
from tailrace_scene.model.scene import Scene


class ParticleSystem(System):
    """Keeps an Emitter for each entity whose particles are simulated."""

    name = "particles"
    phase = Phase.EFFECTS
    reads = ("entities", "fields")

    def __init__(
        self,
        scene: Scene,
        seed: Seed,
        entities: Entities,
        physics: Physics,
        shapes: ShapeGroups,
        fields: Fields,
        wind: WindSystem,
    ) -> None:
        self.emitters: dict[int, Emitter] = {}
        """By their entities' IDs, in order."""
        self._scene, self._seed, self._dt_s = scene, seed.bits, 1 / scene.tick_hz
        self._entities, self._physics, self._shapes = entities, physics, shapes
        self._fields, self._wind, self._names = fields, wind, scene.currents()
        self._finders: dict[tuple[tuple[str, ...], int], list[WallFinder]] = {}
        self._table, self._version = entities.timed_table_of(Particles), -1

    def start(self) -> None:
        self._advance(0)

    def step(self, tick: Tick) -> None:
        if tick.span:
            self._advance(self._dt_s * tick.span)
        elif self._version != self._table.version:
            self._follow_table()

    def save(self) -> Arrays:
        own = self.emitters.values()
        if not own:
            return {}
        clocks = np.array([(s.since, s.time_s, s.first_s, s.wait, *s.place) for s in own])
        return pack_rows({i: emitter.particles for i, emitter in self.emitters.items()}) | {
            "clocks": clocks
        }

    def load(self, saved: Arrays) -> None:
        self.emitters, self._version, table = {}, -1, self._table
        for n, (entity_id, particles) in enumerate(unpack_rows(saved, flight.COLUMNS, table)):
            since, time_s, first_s, wait, x, y = clock = saved["clocks"][n].tolist()
            if not (rules := rules_of(table.values(entity_id)[0])) or not np.isfinite(clock).all():
                raise ValueError("the particles do not match their emitters")
            emitter = self.emitters[entity_id] = Emitter(rules, int(since), x, y)
            emitter.time_s, emitter.first_s, emitter.wait = time_s, first_s, wait
            emitter.particles = particles

    def extract(self) -> Iterator[tuple[str, Section]]:
        for entity_id, emitter in self.emitters.items():
            if len(emitter.particles):
                yield str(entity_id), emitter.section()

    def _advance(self, dt_s: float) -> None:
        if self._version != self._table.version:
            self._follow_table()
        if not self.emitters:
            return
        own = self.emitters.values()
        room = limits.WORLD_PARTICLES_MAX - sum(len(emitter.particles) for emitter in own)
        currents = {name: self._current(name) for name in {s.rules.spec.carried_by for s in own}}
        walls: dict[tuple[str, ...], list[Walls]] = {(): [NO_WALLS, NO_WALLS]}
        for entity_id, emitter in self.emitters.items():
            spec, matrix, count = (
                emitter.rules.spec,
                self._matrix(entity_id),
                len(emitter.particles),
            )
            if (layers := spec.collide.layers if spec.collide else ()) not in walls:
                walls[layers] = self._walls(layers)
            seed = ((self._seed * 31 + entity_id) * 8191 + emitter.since) * 131 + spec.seed * 65_537
            allowed = min(count + room, limits.SIMULATED_PARTICLES_MAX)
            for time_s, step_s in self._steps(emitter, dt_s):
                emitter.emit(time_s, step_s, matrix, seed % 2**32, allowed - len(emitter.particles))
                emitter.fly(step_s, currents[spec.carried_by], *walls[layers])
            room -= len(emitter.particles) - count

    def _steps(self, emitter: Emitter, dt_s: float) -> list[tuple[float, float]]:
        """The steps that an emitter must take now: the time at the end of each, and its length."""
        rules = emitter.rules
        ticks = self._entities.clock.now - emitter.since
        time_s = ticks * self._dt_s + emitter.played_s + rules.life_s * rules.spec.prewarm
        if emitter.time_s != UNSTARTED or not rules.spec.prewarm:
            return [(time_s, dt_s)]
        count = min(math.ceil(time_s / self._dt_s), limits.PREWARM_STEPS_MAX)
        return [(time_s * (n + 1) / count, time_s / count) for n in range(count)]

    def _follow_table(self) -> None:
        table, known, self.emitters = self._table, self.emitters, {}
        self._version, clock = table.version, self._entities.clock
        for entity_id, spec, since, played_ms in zip(
            table.ids.tolist(),
            table.spec,
            table.since.tolist(),
            table.played_ms.tolist(),
            strict=True,
        ):
            if (rules := rules_of(spec)) is None:
                continue
            emitter = known.get(entity_id) or Emitter(rules, since, *self._matrix(entity_id)[4:])
            if emitter.since != since or emitter.rules.spec != rules.spec:
                last_step_s = (clock.now - clock.span - since) * self._dt_s + played_ms / 1000
                emitter.start_again(rules, since, last_step_s)
            emitter.played_s = played_ms / 1000
            self.emitters[entity_id] = emitter

    def _matrix(self, entity_id: int) -> Array:
        matrix: Array = self._entities.hierarchy.matrices[self._entities.tree.row(entity_id)]
        return matrix

    def _current(self, name: str | None) -> Current:
        if name is None:
            return STILL_AIR
        if (field := self._names[name]) == self._wind.field:
            return self._wind.current
        if field in self._fields.unloaded:
            return STILL_AIR
        return Current.of(self._fields.read(field), self._fields.specs[field])

    def _walls(self, layers: tuple[str, ...]) -> list[Walls]:
        ticks = max(math.ceil(self._entities.clock.span), 1)
        if (layers, ticks) not in self._finders:
            parts = self._entities, self._physics, self._dt_s * ticks
            self._finders[layers, ticks] = [WallFinder(*parts), WallFinder(*parts)]
        finders = self._finders[layers, ticks]
        groups = self._shapes.current(self._scene.layer_mask(layers))
        if (count := sum(map(WallFinder.edge_count, finders, groups))) > limits.PARTICLE_EDGES_MAX:
            raise WorldError(
                f"particles collide with {count:,} edges on {', '.join(layers)}, "
                f"and the limit is {limits.PARTICLE_EDGES_MAX:,}"
            )
        return list(map(WallFinder.walls, finders, groups))
