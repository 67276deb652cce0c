"""The system that moves webs. A knot's state is its offset from its rest, and its velocity."""

import math
from collections.abc import Iterator

import numpy as np

from tailrace_engine.core.entities import Entities
from tailrace_engine.core.system import Phase, System, Tick, WorldError
from tailrace_engine.core.tables.ragged import pack_rows, unpack_rows
from tailrace_engine.features.shapes import moving_colliders as colliders
from tailrace_engine.features.shapes.moving_colliders import MovingColliders, distance_to, is_near
from tailrace_engine.features.webs.mesh import WebMesh, mesh_of
from tailrace_engine.features.wind.currents import CURRENT, GUSTS, velocity_at
from tailrace_engine.features.wind.system import WindSystem
from tailrace_runtime.arrays import Array, Arrays
from tailrace_runtime.jit import kernel
from tailrace_runtime.sections.webs import KnotsSection, ThreadsSection
from tailrace_runtime.snapshot import Section
from tailrace_scene.core.spec import Spec
from tailrace_scene.features.webs import limits
from tailrace_scene.features.webs.model import Web

_COLUMNS = 4
_AIR_DRAG = 5.0  # per second
_BODY_DRAG = 60.0
_STIFFNESS = 120.0  # per second squared, toward its shape at rest
_PARTING_SPEED = 1.5  # units a second, at which a body at rest pushes knots aside
_PASSES = 6


class Cobweb:
    """One web's moving knots, and its snapshot sections."""

    def __init__(self, mesh: WebMesh, spec: Spec[Web]) -> None:
        self.mesh, self.spec = mesh, spec
        self.knots = np.zeros((len(mesh.knots), _COLUMNS))
        self.section = ThreadsSection(mesh.threads.astype(np.int32))
        self.matrix = np.array([1.0, 0, 0, 1, 0, 0])
        self._shown: KnotsSection | None = None

    def knots_section(self) -> KnotsSection:
        rests = self.mesh.knots @ self.matrix[:4].reshape(2, 2)
        made = KnotsSection((rests + self.knots[:, :2]).astype(np.float32))
        self._shown = made.unless_like(self._shown)
        return self._shown


class WebSystem(System):
    """Keeps a Cobweb for each entity that has a web, and sways it in the wind."""

    name = "webs"
    phase = Phase.EFFECTS
    reads = ("entities", "fields")

    def __init__(self, entities: Entities, wind: WindSystem, colliders: MovingColliders) -> None:
        self.webs: dict[int, Cobweb] = {}
        """By their entities' IDs, in order."""
        self._entities, self._wind, self._colliders = entities, wind, colliders
        self._dt_s, self._version = 1 / entities.library.art.tick_hz, -1

    def start(self) -> None:
        self._follow_table()

    def step(self, tick: Tick) -> None:
        if self._version != self._entities.table_of(Web).version:
            self._follow_table()
        if not self.webs:
            return
        bodies, hierarchy = self._colliders.current(), self._entities.hierarchy
        near = np.empty(len(bodies), np.int64)
        time_s, dt_s = self._entities.clock.now * self._dt_s, self._dt_s * tick.span
        for entity_id, web in self.webs.items():
            row = self._entities.tree.row(entity_id)
            web.matrix = hierarchy.matrices[row].copy()
            own_body = int(hierarchy.attached_bodies[row])
            if hierarchy.flat[row]:
                web.knots.fill(0)
            if hierarchy.flat[row] or not dt_s:
                continue
            _billow(
                web.knots, *web.mesh, web.matrix, time_s, dt_s,
                *self._wind.current, bodies, own_body, near, np.empty_like(web.knots),
            )  # fmt: skip

    def save(self) -> Arrays:
        return pack_rows({entity_id: web.knots for entity_id, web in self.webs.items()})

    def load(self, saved: Arrays) -> None:
        self._follow_table()
        for entity_id, knots in unpack_rows(saved, _COLUMNS, self._entities.table_of(Web)):
            if knots.shape != self.webs[entity_id].knots.shape:
                raise ValueError("a web has the wrong number of knots")
            self.webs[entity_id].knots = knots

    def extract(self) -> Iterator[tuple[str, Section]]:
        for entity_id, web in self.webs.items():
            yield str(entity_id), web.section
            yield str(entity_id), web.knots_section()

    def _follow_table(self) -> None:
        entities, table, known = self._entities, self._entities.table_of(Web), self.webs
        if len(table) > limits.WEBS_MAX:
            raise WorldError(f"there are {len(table):,} webs, and the limit is {limits.WEBS_MAX:,}")
        self.webs, self._version = {}, table.version
        for entity_id, spec in zip(table.ids.tolist(), table.spec, strict=True):
            web = known.get(entity_id)
            if web is None or web.spec is not spec:
                web = Cobweb(mesh_of(spec), spec)
            web.matrix = entities.hierarchy.matrices[entities.tree.row(entity_id)].copy()
            self.webs[entity_id] = web


@kernel(
    "void(f8[:,::1], f8[:,::1], b1[::1], i8[:,::1], f8, f8[::1], f8, f8, "
    f"{CURRENT}, f8[:,::1], i8, i8[::1], f8[:,::1])"
)
def _billow(
    knots: Array,
    woven: Array,
    is_fixed: Array,
    threads: Array,
    slack: float,
    matrix: Array,
    time_s: float,
    dt_s: float,
    values: Array,
    frame: Array,
    bodies: Array,
    own_body: int,
    near: Array,
    scratch: Array,
) -> None:
    """A step of position-based dynamics.

    Knots move freely, threads draw them back, and the velocity is what is left.
    """
    rest, moved, size = scratch[:, :2], scratch[:, 2:], 0.0
    hub_x, hub_y = matrix[4], matrix[5]
    for n in range(len(knots)):
        rest[n, 0] = matrix[0] * woven[n, 0] + matrix[2] * woven[n, 1]
        rest[n, 1] = matrix[1] * woven[n, 0] + matrix[3] * woven[n, 1]
        size = max(size, abs(rest[n, 0]), abs(rest[n, 1]))
    count = 0
    for index in range(len(bodies)):
        x, y = bodies[index, colliders.X] - hub_x, bodies[index, colliders.Y] - hub_y
        if is_near(x, y, bodies[index, colliders.REACH], (-size, -size, size, size)):
            near[count] = index
            count += bodies[index, colliders.BODY] != own_body

    for n in range(len(knots)):
        x, y = hub_x + rest[n, 0] + knots[n, 0], hub_y + rest[n, 1] + knots[n, 1]
        air_x, air_y = velocity_at(values, frame, x, y)
        ripple = frame[GUSTS] * math.sin(7 * time_s + 3 * (rest[n, 0] + 0.7 * rest[n, 1]) / size)
        air_x, air_y = air_x + ripple * (air_x - air_y), air_y + ripple * (air_y + air_x)
        drag = _AIR_DRAG
        for index in range(count):
            body = bodies[near[index]]
            if distance_to(body, x, y) < 0.05 * size:
                away_x, away_y = x - body[colliders.X], y - body[colliders.Y]
                parting = _PARTING_SPEED / (math.hypot(away_x, away_y) + 1e-9)
                air_x = body[colliders.VELOCITY_X] + away_x * parting
                air_y = body[colliders.VELOCITY_Y] + away_y * parting
                drag = _BODY_DRAG
        # Implicit, and so stable at any tick rate.
        share = 0.0 if is_fixed[n] else dt_s / (1 + drag * dt_s + _STIFFNESS * dt_s * dt_s)
        for axis in range(2):
            pull = drag * (air_y if axis else air_x) - _STIFFNESS * knots[n, axis]
            moved[n, axis] = knots[n, axis] + (knots[n, axis + 2] + pull * dt_s) * share

    for turn in range(_PASSES * len(threads)):
        one, other = threads[turn % len(threads), 0], threads[turn % len(threads), 1]
        x, y = rest[other, 0] - rest[one, 0], rest[other, 1] - rest[one, 1]
        longest = (x * x + y * y) * (1 + slack) ** 2
        x, y = x + moved[other, 0] - moved[one, 0], y + moved[other, 1] - moved[one, 1]
        if x * x + y * y > longest and not (is_fixed[one] and is_fixed[other]):
            excess = 1 - math.sqrt(longest / (x * x + y * y))
            own = 0.0 if is_fixed[one] else excess if is_fixed[other] else excess / 2
            moved[one, 0] += x * own
            moved[one, 1] += y * own
            moved[other, 0] -= x * (excess - own)
            moved[other, 1] -= y * (excess - own)

    for n in range(len(knots)):
        for axis in range(2):
            # A few passes cannot hold a gale, so this does.
            place = min(max(moved[n, axis], -size / 2), size / 2)
            place = place if abs(place) > 1e-9 * size else 0.0
            knots[n, axis], knots[n, axis + 2] = place, (place - knots[n, axis]) / dt_s
