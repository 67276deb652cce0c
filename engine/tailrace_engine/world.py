"""A world: state that is a function of its scene, its seed and its inputs."""

import functools
import hashlib
import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar, cast

import numpy as np

from tailrace_engine.core.container import Container
from tailrace_engine.core.editing.editor import Editor
from tailrace_engine.core.entities import Entities
from tailrace_engine.core.extract.files import Files
from tailrace_engine.core.extract.instances import InstanceExtract
from tailrace_engine.core.feature import Feature
from tailrace_engine.core.inputs import Input, SavePoint
from tailrace_engine.core.schedule import ScheduleError, schedule
from tailrace_engine.core.system import Phase, Seed, System, Tick, WorldError, parts, prefixed
from tailrace_engine.features.audio import feature as audio
from tailrace_engine.features.audio.system import Audio
from tailrace_engine.features.camera import feature as camera
from tailrace_engine.features.events import feature as events
from tailrace_engine.features.fields import feature as fields
from tailrace_engine.features.fields.system import Fields
from tailrace_engine.features.fluid import feature as fluid
from tailrace_engine.features.graphs import feature as graphs
from tailrace_engine.features.grass import feature as grass
from tailrace_engine.features.light import feature as light
from tailrace_engine.features.match import feature as match
from tailrace_engine.features.match.system import Match, SessionParams
from tailrace_engine.features.materials import feature as materials
from tailrace_engine.features.particles import feature as particles
from tailrace_engine.features.physics import feature as physics
from tailrace_engine.features.players import feature as players
from tailrace_engine.features.saves import feature as saves
from tailrace_engine.features.scripting import feature as scripting
from tailrace_engine.features.scripting.registry import Registry
from tailrace_engine.features.scripting.system import Scripts
from tailrace_engine.features.scripting.world_handle import WorldHandle
from tailrace_engine.features.shapes import feature as shapes
from tailrace_engine.features.ui import feature as ui
from tailrace_engine.features.webs import feature as webs
from tailrace_engine.features.wind import feature as wind
from tailrace_engine.features.worldspaces import feature as worldspaces
from tailrace_runtime.arrays import Array, pack_arrays, unpack_arrays
from tailrace_runtime.snapshot import Key, Section, Snapshot
from tailrace_runtime.sounding import Sounding
from tailrace_scene.core.collector import collector_paused
from tailrace_scene.cost import cost_of
from tailrace_scene.features.match.model import checked_params
from tailrace_scene.model.scene import Scene

FEATURES: tuple[Feature, ...] = (
    shapes.FEATURE,
    physics.FEATURE,
    fields.FEATURE,
    fluid.FEATURE,
    graphs.FEATURE,
    materials.FEATURE,
    wind.FEATURE,
    particles.FEATURE,
    grass.FEATURE,
    webs.FEATURE,
    light.FEATURE,
    audio.FEATURE,
    camera.FEATURE,
    ui.FEATURE,
    players.FEATURE,
    match.FEATURE,
    saves.FEATURE,
    worldspaces.FEATURE,
    events.FEATURE,
    scripting.FEATURE,
)
"""In any order: each system's place in the tick follows from what it declares."""

_CORE = Entities, Editor, InstanceExtract, Files

S = TypeVar("S", bound=System)

_REPLAY_S = 0.7  # with the lease's 1.5 s, a takeover stays within 3 s
_PERIOD_MIN_TICKS = 60
_PERIOD_MAX_TICKS = 1200


@dataclass(frozen=True)
class Checkpoint:
    """A world's whole state, saved at one tick."""

    tick: int
    state: bytes

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.state).hexdigest()


def checkpoint_period(scene: Scene) -> int:
    """Ticks between checkpoints: as many as replay in well under a second."""
    ticks = min(max(_REPLAY_S / cost_of(scene).tick_s, _PERIOD_MIN_TICKS), _PERIOD_MAX_TICKS)
    return int(ticks // _PERIOD_MIN_TICKS) * _PERIOD_MIN_TICKS


def create_world(
    scene: Scene,
    seed: int,
    registry: Registry,
    *,
    period: int | None = None,
    checkpoint: Checkpoint | None = None,
    params: Mapping[str, object] | None = None,
) -> "World":
    """A world at a checkpoint, or else one that has its entities and is ready for `start`.

    Raises ValueError if the checkpoint is not one of this scene or a parameter is wrong, and
    WorldError if the scene's entities cannot be made. No hook of a script runs, so any thread may
    call it.
    """
    world = World(scene, seed, registry, period, params)
    if checkpoint is None:
        world._populate()
    else:
        world.restore(checkpoint)
    return world


@functools.cache
def _schedule(features: tuple[Feature, ...]) -> list[type[System]]:
    return schedule([*_CORE, *(system for feature in features for system in feature.systems)])


class World:
    """A running scene, which `step` advances. See `create_world`.

    Once a method has raised WorldError, the world must not be used again.
    """

    def __init__(
        self,
        scene: Scene,
        seed: int,
        registry: Registry,
        period: int | None = None,
        params: Mapping[str, object] | None = None,
    ) -> None:
        self.scene = scene
        self.period = period or checkpoint_period(scene)
        self.tick = 0
        values = SessionParams(checked_params(scene.params, params or {}))
        container = Container(scene, Seed(seed), values, registry)
        self._by_kind = {kind: container.get(kind) for kind in _schedule(FEATURES)}
        for kind in container.objects.keys() - self._by_kind.keys():
            if issubclass(kind, System):  # it would be neither stepped nor saved
                raise ScheduleError(f"the system {kind.name} is in no feature's list")
        self.systems = tuple(self._by_kind.values())
        """In the order of a tick."""
        self.stepped = tuple(item for item in self.systems if type(item).step is not System.step)
        self._system_groups = [
            (repeats, tuple(systems))
            for repeats, systems in itertools.groupby(
                self.stepped, lambda item: Phase.FORCES <= item.phase <= Phase.FIELDS
            )
        ]
        """Consecutive systems, and whether they run once for each step of a fast tick."""
        self._viewing = tuple(item for item in self.systems if item.phase == Phase.VIEW)
        self.entities, self._scripts = self.get(Entities), self.get(Scripts)
        self.match = self.get(Match)
        self.handle = container.get(WorldHandle)
        """The world as its scripts see it."""
        self._is_populated = False
        self._digest = -1, ""
        self._paused_sections: dict[Key, tuple[Section, Section]] = {}
        """In a pause: each as its system last gave it, and as snapshots have it."""

    def get(self, kind: type[S]) -> S:
        return cast(S, self._by_kind[kind])

    @property
    def is_in_hook(self) -> bool:
        """Whether an author's code is running, and so may be interrupted."""
        return self._scripts.in_hook

    def start(self) -> None:
        """Makes tick 0. Scripts' `on_start` hooks run."""
        if not self._is_populated:
            self._populate()
        for system in self.systems:
            system.prepare()
        for system in self.systems:
            system.start()

    def restore(self, checkpoint: Checkpoint) -> None:
        """Continues from a checkpoint. Raises ValueError if that is not one of this scene."""
        try:
            self._load(checkpoint)
        except (ArithmeticError, AssertionError, LookupError, TypeError, WorldError) as error:
            raise ValueError(f"{type(error).__name__}: {error}") from None

    def step(
        self, inputs: Sequence[Input] = (), lap: Callable[[str], None] | None = None
    ) -> Checkpoint | None:
        """Run one tick. At fixed ticks and at a SavePoint, the world saves itself and returns that.

        It then continues from that checkpoint, exactly as a world restored from it would. So the
        two stay alike even if some state, such as a script's cache, was not saved.

        `lap` is called with each system's name as its step ends. In a finished match, only the
        tick's number changes.
        """
        clock, is_over = self.entities.clock, self.match.result is not None
        if not is_over:
            clock.advance()
        tick = Tick(self.tick + 1, inputs, clock.span)
        try:
            for repeats, systems in () if is_over else self._system_groups:
                for step in clock.steps(tick.number, inputs) if repeats else (tick,):
                    for system in systems:
                        system.step(step)
                        if lap is not None:
                            lap(system.name)
            self.tick = tick.number
            if self.tick % self.period and not any(isinstance(it, SavePoint) for it in inputs):
                return None
            checkpoint = self._save()
            self._load(checkpoint)
        except WorldError as error:
            raise WorldError(f"at tick {tick.number}, {error}") from error.__cause__
        return checkpoint

    def checkpoint(self) -> Checkpoint:
        """Of this tick. Unlike those that `step` returns, the world does not continue from it."""
        return self._save()

    def digest(self) -> str:
        if self._digest[0] != self.tick:
            try:
                self._digest = self.tick, self._save().digest
            except WorldError as error:
                raise WorldError(f"at tick {self.tick}, {error}") from None
        return self._digest[1]

    def snapshot(self) -> Snapshot:
        return self._extract(self.systems, self.get(Audio).sounding())

    def heard(self) -> Snapshot:
        """The part of a snapshot that a `Listener` reads."""
        return self._extract(self._viewing, self.get(Audio).sounding())

    def view(self) -> Snapshot:
        """The part of a snapshot that `resolve_view` reads."""
        return self._extract(self._viewing)

    def field(self, name: str) -> Array:
        """A copy of a field, with row 0 at the top. Raises LookupError."""
        return self.get(Fields).picture(name)

    def _extract(self, systems: Sequence[System], sounding: Sounding | None = None) -> Snapshot:
        extracts = (item for system in systems for item in system.extract())
        sections = {(type(section), name): section for name, section in extracts}
        if self.entities.clock.span:
            self._paused_sections = {}
        elif systems is self.systems:
            sections = self._kept_through_pause(sections)
        return Snapshot(self.tick, sections, sounding=sounding)

    def _kept_through_pause(self, sections: dict[Key, Section]) -> dict[Key, Section]:
        """A checkpoint makes systems build their sections again, which must not cause a draw."""
        known, self._paused_sections = self._paused_sections, {}
        for key, section in sections.items():
            given, shown = known.get(key, (section, section))
            shown = shown if section is given else section.unless_like(shown)
            self._paused_sections[key] = section, shown
        return {key: shown for key, (_, shown) in self._paused_sections.items()}

    @collector_paused()
    def _populate(self) -> None:
        self._is_populated = True
        for system in self.systems:
            system.populate()

    @collector_paused()
    def _load(self, checkpoint: Checkpoint) -> None:
        saved = parts(unpack_arrays(checkpoint.state))
        for system in self.systems:
            system.load(saved[system.name])
        self.tick = checkpoint.tick
        self._digest = self.tick, checkpoint.digest  # which spares saving it again

    def _save(self) -> Checkpoint:
        saved: dict[str, Array] = {"tick": np.array(self.tick)}
        for system in self.systems:
            saved |= prefixed(system.name, system.save())
        return Checkpoint(self.tick, pack_arrays(saved))
