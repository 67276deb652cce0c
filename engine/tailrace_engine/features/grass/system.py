"""The system that grows grass where its ground has changed, and sways it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tailrace_engine.core.entities import Entities
from tailrace_engine.core.system import Phase, System, Tick, WorldError
from tailrace_engine.core.tables.changes import ChangeReader
from tailrace_engine.core.tables.ragged import pack_rows, unpack_rows
from tailrace_engine.core.watched_trees import WatchedTrees
from tailrace_engine.features.grass import sway
from tailrace_engine.features.grass.ground import Ground
from tailrace_engine.features.grass.roots import chance
from tailrace_engine.features.shapes.moving_colliders import MovingColliders
from tailrace_engine.features.wind.system import WindSystem
from tailrace_runtime.arrays import Array, Arrays
from tailrace_runtime.sections.grass import GROWTH_STEPS, BladesSection, SwaySection
from tailrace_runtime.snapshot import Section
from tailrace_scene.features.grass import limits
from tailrace_scene.features.grass.model import Grass
from tailrace_scene.features.particles.model import ends

_TILT = 0.3  # radians either way that a blade leans by itself
_SETTLING_S = 100.0


class GrassPatch:
    """The blades of one entity's grass, and their snapshot sections."""

    def __init__(self, ground: Ground, blades: Array) -> None:
        self.ground, self.blades, spec = ground, blades, ground.spec
        self.matrix = np.array([1.0, 0, 0, 1, 0, 0])
        """From its frame to the world."""
        x, y, (low, high) = blades[:, sway.X], blades[:, sway.Y], ends(spec.height)
        numbers = np.floor(x * spec.density) + np.floor(y / high) * 7919
        size, variation, color, tilt = (chance(numbers, spec.seed + 2**32 * n) for n in range(1, 5))
        along = x / high + y + spec.seed
        tufts = 0.5 + 0.3 * np.sin(1.7 * along) + 0.2 * np.sin(0.61 * along)
        heights = low + (high - low) * (size + tufts) / 2
        self.traits = np.stack([heights, variation], axis=1)
        columns = x, y, heights, (2 * tilt - 1) * _TILT, np.floor(color * len(spec.colors))
        self.section = BladesSection(np.stack(columns, axis=1, dtype=np.float32))
        self._sway: SwaySection | None = None

    def sway_section(self) -> SwaySection:
        bends = self.blades[:, sway.BEND].astype(np.float16)
        growth = (self.blades[:, sway.GROWN] * GROWTH_STEPS).astype(np.uint8)
        self._sway = SwaySection(self.matrix, bends, growth).unless_like(self._sway)
        return self._sway


class GrassSystem(System):
    """Keeps a GrassPatch for each entity that has grass."""

    name = "grass"
    phase = Phase.EFFECTS
    reads = ("entities", "fields")

    def __init__(self, entities: Entities, wind: WindSystem, colliders: MovingColliders) -> None:
        self.patches: dict[int, GrassPatch] = {}
        """By their entities' IDs, in order."""
        self._entities, self._wind, self._colliders = entities, wind, colliders
        self._dt_s = 1 / entities.library.art.tick_hz
        self._table = entities.table_of(Grass)
        tables = self._table, entities.shapes, entities.polygons, entities.sprites
        self._edits = ChangeReader(
            entities.hierarchy.changes,
            entities.figures.region_changes,
            *(*tables, entities.tiles, entities.styles, entities.visibility),
        )
        self._trees = WatchedTrees(entities.paths)
        self._moving_parts: dict[int, tuple[Array, bytes]] = {}
        """For each patch with parts that may move: their IDs, and a key of their poses."""

    def start(self) -> None:
        self._advance(_SETTLING_S)

    def step(self, tick: Tick) -> None:
        self._advance(self._dt_s * tick.span)

    def save(self) -> Arrays:
        return pack_rows({entity_id: patch.blades for entity_id, patch in self.patches.items()})

    def load(self, saved: Arrays) -> None:
        self.patches = {}
        self._edits.restart()
        for entity_id, blades in unpack_rows(saved, sway.COLUMNS, self._table):
            patch = self.patches[entity_id] = GrassPatch(
                Ground.of(self._entities, entity_id), blades
            )
            self._place(entity_id, patch)

    def extract(self) -> Iterator[tuple[str, Section]]:
        for entity_id, patch in self.patches.items():
            if len(patch.blades):
                yield str(entity_id), patch.section
                yield str(entity_id), patch.sway_section()

    def _advance(self, dt_s: float) -> None:
        if not (self.patches or len(self._table)):
            return
        self._follow_edits()
        bodies, time_s = self._colliders.current(), self._entities.clock.now * self._dt_s
        near = np.empty(len(bodies), np.int64)
        for entity_id, patch in self.patches.items():
            own_body = self._place(entity_id, patch)
            if not dt_s or self._entities.hierarchy.flat[self._entities.tree.row(entity_id)]:
                continue
            sway.sway(
                patch.blades, patch.traits, patch.matrix, patch.ground.spec.stiffness, time_s, dt_s,
                *self._wind.current, bodies, own_body, near,
            )  # fmt: skip

    def _place(self, entity_id: int, patch: GrassPatch) -> int:
        """Updates a patch's matrix. Returns the row of its body, or -1."""
        hierarchy, row = self._entities.hierarchy, self._entities.tree.row(entity_id)
        patch.matrix = hierarchy.matrices[row].copy()
        if not patch.ground.has_body:
            patch.matrix[:4] = 1, 0, 0, 1
        return int(hierarchy.attached_bodies[row])

    def _follow_edits(self) -> None:
        """Regrows the patches whose ground may have changed.

        Finding a ground is too slow to do for all.
        """
        grasses = self._table
        self._entities.hierarchy.update()
        if (changed := self._edits.take()) is None:
            self._trees.clear()
            due = {*self.patches, *grasses.ids.tolist()}
        else:
            due = self._trees.take_reached(changed)
            due.update(entity_id for entity_id in changed if grasses.row(entity_id) is not None)
        due.update(
            entity_id
            for entity_id, (ids, pose_key) in self._moving_parts.items()
            if entity_id not in due and self._pose_key(ids) != pose_key
        )
        if not due:
            return
        known, self.patches, count = self.patches, {}, 0
        self._moving_parts = {i: item for i, item in self._moving_parts.items() if i not in due}
        for i in grasses.ids.tolist():
            patch = self.patches[i] = self._regrown(i, known.get(i)) if i in due else known[i]
            _check_blades(count := count + len(patch.blades))

    def _pose_key(self, ids: Array) -> bytes:
        local = self._entities.transforms
        rows = local.rows(ids)
        return b"".join(a[rows].tobytes() for a in (local.position, local.rotation, local.stretch))

    def _regrown(self, entity_id: int, old: GrassPatch | None) -> GrassPatch:
        entities, hierarchy = self._entities, self._entities.hierarchy
        ground, root = Ground.of(entities, entity_id), entities.tree.rows(np.array([entity_id]))
        self._trees.watch(entity_id)
        rows = hierarchy.subtree(root)
        rows = rows[
            (hierarchy.attached_bodies[rows] == hierarchy.attached_bodies[root]) & (rows != root)
        ]
        if not ground.has_body:
            rows = np.append(rows, entities.tree.rows(np.array(entities.paths.ancestry(entity_id))))
        if len(ids := entities.tree.ids[rows[hierarchy.moving[rows]]]):
            self._moving_parts[entity_id] = ids, self._pose_key(ids)
        if old is not None and old.ground == ground:
            return old
        try:
            roots = ground.roots(entities)
        except ValueError as error:
            raise WorldError(f"{entities.paths.path(entity_id)}: {error}") from None
        blades = np.zeros((len(roots), sway.COLUMNS))
        is_carved = old is not None and replace(old.ground, regions=ground.regions) == ground
        blades[:, : sway.BEND], blades[:, sway.GROWN] = roots, not is_carved
        if old is not None:
            places = (
                np.round(own[:, sway.X] + 1j * own[:, sway.Y], 6) for own in (blades, old.blades)
            )
            _, kept, before = np.intersect1d(*places, return_indices=True)  # type: ignore[call-overload]
            blades[kept, sway.BEND :] = old.blades[before, sway.BEND :]
        return GrassPatch(ground, blades)


def _check_blades(count: int) -> None:
    if count > limits.WORLD_BLADES_MAX:
        raise WorldError(
            f"the world's grass has over {limits.WORLD_BLADES_MAX:,} blades; lower its density"
        )
