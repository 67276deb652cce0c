"""Runs the update graphs that are loaded and awake, and keeps their params."""

import math
from dataclasses import dataclass

import numpy as np

from tailrace_engine.core.entities import Entities
from tailrace_engine.core.signal import Signal
from tailrace_engine.core.system import Phase, Seed, System, Tick, WorldError, part, prefixed
from tailrace_engine.features.fields.cells import Context, NotFinite
from tailrace_engine.features.fields.stored import Stored
from tailrace_engine.features.fields.system import Fields
from tailrace_engine.features.fluid.system import FluidForces
from tailrace_engine.features.graphs.nodes import NodeRunner
from tailrace_engine.features.graphs.sleep.pool_state import PoolState
from tailrace_engine.features.graphs.sleep.system import Sleep
from tailrace_engine.features.graphs.worldspaces.membership import Membership
from tailrace_engine.features.physics.system import Physics
from tailrace_engine.features.shapes.groups import ShapeGroups
from tailrace_engine.features.wind.system import WindSystem
from tailrace_engine.features.worldspaces.game import Game
from tailrace_runtime.arrays import Array, Arrays
from tailrace_scene.checks.expressions import checked
from tailrace_scene.features.graphs import model as nodes
from tailrace_scene.features.graphs.nodes import Step
from tailrace_scene.features.graphs.pools import pools_of
from tailrace_scene.model.scene import Scene

_FORMAT_1_VARIABLES = "variables of format 1"


@dataclass(frozen=True)
class _Graph:
    """The steps of one graph that work on loaded fields."""

    steps: list[Step]
    written: list[Stored]
    """The fields that its steps write without raising their versions."""
    pool_state: PoolState | None


class Graphs(System):
    """The system that runs the update graphs in the fields' phase of each tick."""

    name = "graphs"
    phase = Phase.FIELDS
    reads = ("entities", "game", "distance fields", "fields")
    writes = ("fields",)

    def __init__(
        self,
        scene: Scene,
        seed: Seed,
        fields: Fields,
        entities: Entities,
        physics: Physics,
        shapes: ShapeGroups,
        game: Game,
        fluid: FluidForces,
        wind: WindSystem,
    ) -> None:
        couplings = fluid.couplings
        self.about_to_run = Signal[[]]()
        self._scene, self._plan = scene, checked(scene).plan
        self._fields, self._couplings, self._game = fields, couplings, game
        self.variables: dict[str, dict[str, Array]] = {}
        """By graph, or by use of a sub-graph. They are views of one array."""
        values = [value for own in self._plan.variables.values() for value in own.values()]
        self._values = np.array([number for value in values for number in value], np.float32)
        spans, end = {}, 0
        for path, own in self._plan.variables.items():
            start, self.variables[path] = end, {}
            for name, value in own.items():
                self.variables[path][name] = self._values[end : (end := end + len(value))]
            spans[path] = self._values[start:end]
        flat = {f"{path}/{name}": own[name] for path, own in self.variables.items() for name in own}
        self.context = Context(fields.specs, fields.read, flat, seed.bits, 1 / scene.tick_hz)
        self.runner = NodeRunner(fields, entities, self.context, wind.wind_field, self._plan)
        for step in dict.fromkeys(self._plan.steps):
            self.runner.prepare(step)

        self._membership = Membership(scene, fields, lambda: game.worldspace)
        self._pool_states = []
        for pool in pools_of(self._plan, fields.specs):
            own_spans = [spans[path] for path in spans if path.partition("/")[0] in pool.graphs]
            self._pool_states.append(pool_state := PoolState(pool, fields, self.context, own_spans))
            # One that is partly loaded somewhere could fall asleep there with work left to do.
            for unloaded in map(self._membership.unloaded, scene.worldspaces):
                is_away = unloaded.issuperset(pool.flows)
                pool_state.can_sleep &= is_away or unloaded.isdisjoint(pool.written)
        self.sleep = Sleep(
            scene, self._pool_states, self._values, fields, entities, physics, shapes, couplings
        )
        self._loaded: list[PoolState] = []
        self._graphs: list[_Graph] = []
        self._arrange()

    def running_flows(self) -> list[str]:
        awake = {name for item in self._loaded if item.rest is None for name in item.flows}
        awake -= self._fields.unloaded
        return [name for name in self._fields.flows if name in awake] if awake else []

    def prepare(self) -> None:
        self._fields.fill(self.context)

    def start(self) -> None:
        self._fields.unloaded = unloaded = self._membership.unloaded(self._game.loaded)
        self._membership.waiting = set(unloaded)
        self._arrange()
        self._start_flows(self._fields.specs.keys() - unloaded)
        self._fields.rest(unloaded)
        if (wind := self._plan.wind) is not None:
            try:
                self.runner.settle(wind)
            except NotFinite as error:
                raise WorldError(f"{wind.label} {error}") from None

    @property
    def has_fields(self) -> bool:
        return bool(self._fields.specs)

    def follow_worldspace(self) -> None:
        """Loads and unloads fields with their worldspace.

        Call in each tick, after any new one has loaded.
        """
        fields, membership = self._fields, self._membership
        if (unloaded := membership.unloaded(self._game.loaded)) is not fields.unloaded:
            fields.rest(unloaded - fields.unloaded)
            fields.unloaded = unloaded
            self._arrange()
        if not membership.waiting <= unloaded:
            first = membership.waiting - unloaded
            membership.waiting -= first
            initials = checked(self._scene).initials
            reads = {name: initials[name].names("cell", "sample") for name in initials}
            # These read the shapes, which are only now in place.
            again = (name for name in reads if any(fields.specs[n].distance for n in reads[name]))
            fields.fill(self.context, (name for name in again if name in first))
            self._start_flows(first)

    def step(self, tick: Tick) -> None:
        """Graphs run a whole tick of game time at once, as that begins.

        So at any speed they give the same results, whether or not their expressions read `dt`.
        """
        if tick.entered is None or not self.has_fields:
            return
        self.about_to_run.emit()
        self.context.time_s = tick.entered / self._scene.tick_hz
        self.sleep.wake_touched()
        flows = self.running_flows()
        for name in flows:
            try:
                flow = self._fields.flows[name].flow
                flow.begin(*self._couplings[name].place(), self.context.at_points)
            except NotFinite as error:
                raise WorldError(f'an edge of "{name}" {error}') from None
        awake = [item for item in self._loaded if item.rest is None and item.can_sleep]
        for item in awake:
            item.begin_tick()
        for graph in self._graphs:
            if graph.pool_state is None or graph.pool_state.rest is None:
                self._run(graph)
        for name in flows:
            self._couplings[name].push()
        for item in awake:
            if item.is_written_to():
                item.wake()
            self.sleep.end_tick(item)

    def save(self) -> Arrays:
        saved = {"variables": self._values} if len(self._values) else {}
        points = [item.last_point for item in self.runner.phases.values()]
        if any(point is not None for point in points):
            saved["freezing points"] = np.array(points, np.float64)
        saved |= prefixed("worldspaces", self._membership.save())
        return saved | prefixed("sleep", self.sleep.save())

    def load(self, saved: Arrays) -> None:
        if _FORMAT_1_VARIABLES in saved:
            self._values[self._in_format_1()] = saved[_FORMAT_1_VARIABLES]
        elif len(self._values):
            self._values[:] = saved["variables"]
        for index, item in enumerate(self.runner.phases.values()):
            point = float(saved["freezing points"][index]) if "freezing points" in saved else None
            item.last_point = None if point is None or math.isnan(point) else point
        self._membership.load(part("worldspaces", saved))
        self.sleep.load(part("sleep", saved))
        unloaded = self._membership.unloaded(self._game.loaded)
        if unloaded is not self._fields.unloaded:
            self._fields.unloaded = unloaded
            self._arrange()
        else:
            self.sleep.watch(self._loaded)

    def _in_format_1(self) -> Array:
        """Which variables a checkpoint of format 1 stored.

        A fluid did not measure its warmth then, which each tick does anew.
        """
        names = [
            (path, name)
            for path, own in self.variables.items()
            for name, value in own.items()
            for _ in value
        ]
        return np.array(
            [path not in self._scene.fluids or name != "warmth" for path, name in names]
        )

    def _run(self, graph: _Graph) -> None:
        item = graph.pool_state if graph.pool_state and graph.pool_state.can_sleep else None
        if item is not None and item.is_written_to():
            item.wake()
        try:
            for step in graph.steps:
                if item is not None and item.is_checking:
                    item.before(step)
                    item.after(step, self.runner.run(step))
                else:
                    self.runner.run(step)
        except NotFinite as error:
            raise WorldError(f"{step.label} {error}") from None
        for field in graph.written:
            field.version += 1
        if item is not None:
            item.note_writes()

    def _arrange(self) -> None:
        """Leaves out each step that works on a field which is not loaded."""
        fields, unloaded = self._fields, self._fields.unloaded
        self._loaded = [item for item in self._pool_states if not unloaded.issuperset(item.flows)]
        owners = {name: item for item in self._loaded for name in item.pool.graphs}
        self._graphs = [
            _Graph([], fields.with_parts(item.pool.written - unloaded), item)
            for item in self._loaded
            if not item.pool.graphs
        ]
        for name, every in self._plan.graphs.items():
            steps = [s for s in every if unloaded.isdisjoint((s.grid, *s.fields.values()))]
            silent = (s for s in steps if not isinstance(s.node, nodes.Expression | nodes.Emit))
            written = {field for step in silent for field in step.written}
            if (item := owners.get(name)) is not None:
                written = set(item.pool.written - unloaded)
            if steps:
                self._graphs.append(_Graph(steps, fields.with_parts(written), item))
        self.sleep.watch(self._loaded)

    def _start_flows(self, names: set[str]) -> None:
        for name, stored in self._fields.flows.items():
            if name in names:
                stored.flow.start(self._couplings[name].place()[0])
        for step, changes in self.runner.phases.items():
            if step.grid in names:
                try:
                    changes.start()
                except NotFinite as error:
                    raise WorldError(f"{step.label} {error}") from None
        for field in self._fields.with_parts(names):
            field.version += 1
