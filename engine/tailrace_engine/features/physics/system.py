"""The system that moves bodies and characters."""

import itertools
import operator
from collections.abc import Mapping, Sequence

import numpy as np

from tailrace_engine.core.entities import Entities
from tailrace_engine.core.system import Phase, System, Tick, WorldError, part, prefixed
from tailrace_engine.core.tables.table import Ids
from tailrace_engine.features.physics.bodies import tables_of, write_tables
from tailrace_engine.features.physics.characters.system import Characters
from tailrace_engine.features.physics.collision.overlaps import find_overlaps
from tailrace_engine.features.physics.contacts import Contacts, Touch
from tailrace_engine.features.physics.dynamics.continuous import move_bodies
from tailrace_engine.features.physics.dynamics.detection import find_contacts
from tailrace_engine.features.physics.dynamics.islands import solve_islands
from tailrace_engine.features.physics.ice import Ice
from tailrace_engine.features.physics.records import (
    DONE,
    NEEDS_CONTACTS,
    NEEDS_TOUCHES,
    NEEDS_WAYPOINTS,
)
from tailrace_engine.features.physics.saving import load_space, save_space
from tailrace_engine.features.physics.space import Space
from tailrace_runtime.arrays import Array, Arrays
from tailrace_scene.model.scene import Scene

# Substeps and iterations. With less, a long chain that is whipped about stretches.
_WITHOUT_JOINTS = 1, 10
_WITH_JOINTS = 4, 30
_REPACK_TICKS = 32  # by then, bodies that were neighbours in the tree may have drifted apart
_WANTING = {NEEDS_CONTACTS: "new_contacts", NEEDS_WAYPOINTS: "waypoints", NEEDS_TOUCHES: "touches"}


class ContactListeners:
    """Whether any script listens for contacts.

    If none does, contacts are followed only for named bodies, sensors and one-way colliders.
    """

    exist = False


class Physics(System):
    """The system that steps the physics space once in each tick, and reports its contacts."""

    name = "physics"
    phase = Phase.PHYSICS
    reads = ("entities", "loads")
    writes = ("entities", "contacts")

    def __init__(self, scene: Scene, entities: Entities, listeners: ContactListeners) -> None:
        self.new_contacts: list[Touch] = []
        """The contacts that began or ended in this tick."""
        self._loads: dict[int, Sequence[float]] = {}
        self.drifts: Mapping[int, complex] = {}
        """For this tick: how fast currents carry some characters, on top of their velocities."""
        self.ice = Ice()
        """The fluids save it, and load it before physics loads."""
        self.walked: dict[int, list[float]] = {}
        """Each character's velocity as its last move left it, to tell what scripts have changed."""
        self._scene, self._tick_s = scene, 1 / scene.tick_hz
        self._entities, self._listeners = entities, listeners
        self.contacts = Contacts(entities)
        self._span = 1.0
        """That of the last step, which the solver's impulses are for."""
        self._space: Space | None = None

    @property
    def space(self) -> Space:
        """Made when first used, which a picture of mere scenery never does."""
        if self._space is None:
            self._space = Space(self._scene, self._entities, self.ice, None)
        return self._space

    def add_loads(self, loads: Mapping[int, Sequence[float]]) -> None:
        """Adds a force x, force y and torque to each of some bodies for this tick, by their IDs."""
        for body_id, load in loads.items():
            own = self._loads.get(body_id)
            self._loads[body_id] = load if own is None else [*map(operator.add, own, load)]

    def populate(self) -> None:
        if len(self._entities.bodies) or len(self._entities.colliders):
            self.space.sync()

    def step(self, tick: Tick) -> None:
        space, entities, settings = self.space, self._entities, self._scene.physics
        space.sync()
        if not tick.span:
            self._loads, self.new_contacts = {}, []
            return
        if tick.span != self._span:
            space.change_step(tick.span / self._span)
            self._span = tick.span
        space.state.settings["tick_s"] = step_s = self._tick_s * tick.span
        walked_into = []
        if len(space.state.bodies) > 1:
            space.read()
            space.state.settings["hears_all"] = self._listeners.exist
            if tick.number % _REPACK_TICKS == 0:
                space.index_moving()
            self._apply_loads()
            characters = Characters(space, entities) if len(entities.characters) else None
            if characters:
                characters.ride()
            substeps, iterations = _WITH_JOINTS if len(entities.joints) else _WITHOUT_JOINTS
            space.state.settings["iterations"] = settings.iterations or iterations
            substeps = settings.substeps or substeps
            times_s = [step_s * (index / substeps) for index in range(substeps + 1)]
            for from_s, until_s in itertools.pairwise(times_s):
                self._substep(from_s, until_s)
            if characters:
                walked_into = characters.walk(
                    self.contacts.touching, self.drifts, (self._tick_s - step_s) / 2
                )
            while not self._has_room(find_overlaps(space.state)):
                pass
            self._write_tables()
        if self.walked or len(entities.characters):
            ids, motion = entities.characters.ids, entities.motion
            self.walked = dict(
                zip(ids.tolist(), motion.velocity[motion.rows(ids)].tolist(), strict=True)
            )
        self._loads = {}
        self.new_contacts = self.contacts.changes(space.state, tick.number, walked_into)

    def save(self) -> Arrays:
        self.space.sync()
        saved = {**self.contacts.save(), **prefixed("solver", save_space(self.space))}
        return saved if self._span == 1 else saved | {"span": np.array(self._span)}

    def load(self, saved: Arrays) -> None:
        self.contacts.load(saved)
        self._span = float(saved["span"].item()) if "span" in saved else 1.0
        if not 0 < self._span <= 1:
            raise ValueError("the physics' step is out of range")
        self._space = Space(self._scene, self._entities, self.ice, self._space)
        load_space(self.space, part("solver", saved))

    def inertia(self, bodies: Ids) -> tuple[Array, Array]:
        """For rows of Bodies: the world centre of mass, and the inverse (mass, mass, moment)."""
        self.space.sync()
        entities, state, indices = self._entities, self.space.state, bodies + 1
        rows, centres = entities.hierarchy.body_rows[bodies], state.bodies["local_centre"][indices]
        if centres.any():
            centres *= np.exp(1j * entities.transforms.rotation[rows])
        inverse_mass = np.empty((len(bodies), 3))
        inverse_mass[:, 0] = inverse_mass[:, 1] = state.motions["per_mass"][indices]
        inverse_mass[:, 2] = state.motions["per_moment"][indices]
        return entities.transforms.position[rows] + centres.view(np.float64).reshape(
            -1, 2
        ), inverse_mass

    def mass(self, body: int) -> float:
        """The mass of a row of Bodies."""
        self.space.sync()
        return float(self.space.state.bodies[body + 1]["mass"])

    def masses(self, bodies: Ids) -> Array:
        self.space.sync()
        masses: Array = self.space.state.bodies["mass"][bodies + 1]
        return masses

    def is_asleep(self, body: int) -> bool:
        self.space.sync()
        return bool(self.space.state.bodies[body + 1]["asleep"])

    def motion_at(self, bodies: Ids, points: Array) -> Array:
        """The (velocity x, velocity y, spin) of world points fixed to rows of Bodies."""
        motion, (arm_x, arm_y) = self._entities.motion, (points - self.inertia(bodies)[0]).T
        (velocity_x, velocity_y), spin = motion.velocity[bodies].T, motion.spin[bodies]
        if len(characters := self._entities.characters):
            rows = characters.rows(motion.ids[bodies])
            velocity_x = velocity_x + characters.carried[rows] * (rows >= 0)
        return np.stack([velocity_x - spin * arm_y, velocity_y + spin * arm_x, spin], axis=1)

    def _apply_loads(self) -> None:
        if self._loads:
            bodies = self.space.state.bodies
            indices = bodies["entity"].searchsorted(list(self._loads))
            x, y, torque = np.array(list(self._loads.values()), float).T
            bodies["force"][indices] += x + 1j * y
            bodies["torque"][indices] += torque
            self.space.wake(indices)

    def _substep(self, from_s: float, until_s: float) -> None:
        space = self.space
        self._make_room()
        while not self._has_room(find_contacts(space.state, from_s, until_s)):
            pass
        self._make_room()
        solve_islands(space.state, from_s, until_s, self._span)
        is_resumed = False
        while not self._has_room(move_bodies(space.state, from_s, until_s, is_resumed)):
            is_resumed = True

    def _make_room(self) -> None:
        """Grows the arrays to what a kernel surely needs.

        Only some kernels ask for more as they go.
        """
        state = self.space.state
        settings, contacts = state.settings[0], max(len(state.new_contacts), len(state.contacts))
        self.space.grow(
            contacts=contacts,
            constraints=contacts + 2 * len(state.joints),
            touches=int(settings["touches"] + settings["contacts"]),
            waypoints=int(settings["waypoints"]) + len(state.bodies),
        )

    def _has_room(self, outcome: int) -> bool:
        """Whether a kernel got to its end. If not, it now has more room."""
        if outcome != DONE:
            name = _WANTING[outcome]
            self.space.grow(**{name: len(getattr(self.space.state, name)) + 64})
            self._make_room()
        return outcome == DONE

    def _write_tables(self) -> None:
        entities = self._entities
        lost = write_tables(self.space.state, 1, *tables_of(entities))
        ice = self.ice.bodies
        if len(ice) and write_tables(self.space.state, self.space.first_ice, *ice.columns()) >= 0:
            raise WorldError("a piece of ice has flown out of the range of numbers")
        self.space.moved()
        entities.transforms.version += 1
        entities.motion.version += 1
        if lost >= 0:
            path = entities.paths.path(int(entities.bodies.ids[lost]))
            raise WorldError(f"the body {path} has flown out of the range of numbers")
