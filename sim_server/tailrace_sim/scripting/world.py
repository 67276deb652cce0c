"""The handle that scripts hold on their world."""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from typing import TYPE_CHECKING, get_args

import numpy as np
import shapely
from numpy.typing import ArrayLike
from pydantic import JsonValue

from tailrace.script import Entity, Hit
from tailrace.script._handle import Color
from tailrace.script._world import Ease
from tailrace_scene.model.entity import Entity as EntityModel
from tailrace_scene.outline import on_layers
from tailrace_scene.problems import unknown
from tailrace_scene.solids.figure import Figure, Geometry, moved
from tailrace_scene.view import Point
from tailrace_sim.art.silhouettes import By
from tailrace_sim.physics.queries import Query
from tailrace_sim.scripting.camera import CameraHandle
from tailrace_sim.scripting.checks import (
    check_name,
    check_not_negative,
    check_player,
    check_point,
    check_points,
    check_pose,
    shown,
)
from tailrace_sim.scripting.entity import EntityHandle, living_id
from tailrace_sim.scripting.field import FieldHandle, FluidHandle, ParamsHandle
from tailrace_sim.scripting.game import GameHandle
from tailrace_sim.scripting.group import GroupHandle
from tailrace_sim.scripting.hud import HudHandle
from tailrace_sim.scripting.keys import Keys, Motion
from tailrace_sim.scripting.player import PlayerHandle
from tailrace_sim.scripting.reach import Reach
from tailrace_sim.viewing.cameras import SHARED
from tailrace_sim.viewing.hud import EVERYONE
from tailrace_sim.viewing.seat import Seat
from tailrace_sim.world.distance import distances_from

if TYPE_CHECKING:
    from tailrace_sim.world.stages import Stages

Layers = Sequence[str] | None


class WorldHandle:
    """Implements `tailrace.script.World`, by passing each call to the system that it is for."""

    __slots__ = ("_dt", "_entities", "_flows", "_random", "_reach", "_stages")

    def __init__(self, reach: Reach, stages: "Stages", seed: int) -> None:
        self._dt, self._random = 1 / reach.scene.tick_hz, random.Random(seed)
        self._reach, self._entities, self._stages = reach, reach.entities, stages
        self._flows = reach.scene.flows()

    @property
    def tick(self) -> int:
        return self._entities.tick

    @property
    def dt(self) -> float:
        return self._dt

    @property
    def random(self) -> random.Random:
        return self._random

    @property
    def camera(self) -> CameraHandle:
        return CameraHandle(self._reach, self._stages.cameras, SHARED)

    @property
    def hud(self) -> HudHandle:
        return HudHandle(self._reach, self._stages.hud, EVERYONE)

    @property
    def game(self) -> GameHandle:
        return GameHandle(self._stages.game)

    @property
    def time(self) -> float:
        return self.tick / self._reach.scene.tick_hz

    @property
    def players(self) -> Mapping[int, PlayerHandle]:
        return {
            number: self._player_in(seat) for number, seat in self._stages.players.seated.items()
        }

    def _player_in(self, seat: Seat) -> PlayerHandle:
        return PlayerHandle(self._reach, self._stages, seat)

    def entity(self, key: str | int) -> EntityHandle:
        if isinstance(key, str):
            return EntityHandle(self._reach, self._entities.paths.find(key))
        if type(key) is not int and (not isinstance(key, Integral) or isinstance(key, bool)):
            raise ValueError(
                f"an entity is found by its path, its name or its ID, not {shown(key)}"
            )
        if self._entities.tree.row(key) is None:
            raise LookupError(f"no entity has the ID {key}")
        return EntityHandle(self._reach, int(key))

    def entity_at(self, point: Point, *, within: float = 0) -> EntityHandle | None:
        entities = self._entities
        placed, owners = entities.outlines(np.arange(len(entities.shapes)))
        gaps = np.maximum(distances_from(placed, *check_point("point", point)), 0)
        near = np.flatnonzero(
            gaps <= (within if within == math.inf else check_not_negative("within", within))
        )
        if not len(near):
            return None
        ids = owners[near]
        sort_orders = entities.hierarchy.sort_orders[entities.tree.rows(ids)]
        return EntityHandle(self._reach, int(ids[np.lexsort((ids, sort_orders, -gaps[near]))[-1]]))

    def entities_at(
        self,
        point: Point,
        *,
        by: By = "pixels",
        layers: Layers = None,
        player: int | None = None,
    ) -> list[EntityHandle]:
        return self._showing(shapely.Point(check_point("point", point)), by, layers, player)

    def entities_in(
        self,
        shape: Keys,
        position: Point,
        *,
        rotation_deg: float = 0,
        by: By = "pixels",
        layers: Layers = None,
        player: int | None = None,
    ) -> list[EntityHandle]:
        area = Figure.of(self._reach.keys.shape(shape)).geometry
        return self._showing(moved(area, check_pose(position, rotation_deg)), by, layers, player)

    def fluid(self, name: str | None = None) -> FluidHandle:
        flows = self._flows
        if name is None:
            if len(flows) != 1:
                raise LookupError(
                    f"the scene has {len(flows)} fluids, so name the one that you mean"
                )
            name = next(iter(flows))
        if (name := check_name("a fluid's name", name)) not in flows:
            raise LookupError(unknown("fluid", name, flows))
        return FluidHandle(self._stages.fields, name, flows[name])

    def field(self, name: str) -> FieldHandle:
        return FieldHandle(self._stages.fields, check_name("a field's name", name))

    def graph(self, name: str) -> ParamsHandle:
        return ParamsHandle("graph", name, self._stages.graphs.variables)

    def material(self, name: str) -> ParamsHandle:
        return ParamsHandle("material", name, self._stages.looks.params)

    def find(
        self, *, prefab: str | None = None, layer: str | None = None, under: Entity | None = None
    ) -> GroupHandle:
        tree = self._entities.tree
        wanted = on_layers(
            tree.layer, self._reach.keys.layer_mask(None if layer is None else [layer])
        )
        if prefab is not None:
            prefab = check_name("prefab", prefab)
            instances = tree.prefab == prefab
            known = self._reach.keys.prefab_names()
            if prefab not in known and not (prefab and instances.any()):
                raise LookupError(unknown("prefab", prefab, known))
            wanted &= instances
        if under is not None:
            rows = tree.rows(np.array([living_id("under", under)]))
            wanted &= self._entities.hierarchy.below(rows) & (tree.ids != under.id)
        return GroupHandle(self._reach, tree.ids[wanted])

    def spawn(
        self, prefab: str | None = None, /, *, parent: Entity | None = None, **keys: object
    ) -> EntityHandle:
        (made,) = self._spawn(
            [self._reach.keys.entity(prefab, keys)], parent, Motion.at_spawn(keys)
        )
        return EntityHandle(self._reach, made)

    def spawn_many(
        self, prefab: str | Keys, positions: ArrayLike, *, parent: Entity | None = None
    ) -> GroupHandle:
        name, keys = (prefab, {}) if isinstance(prefab, str) else (None, prefab)
        model = self._reach.keys.entity(name, keys)
        places = check_points("positions", positions).reshape(-1, 2).tolist()
        roots = [model.model_copy(update={"position": (x, y)}) for x, y in places]
        return GroupHandle(self._reach, self._spawn(roots, parent, Motion.at_spawn(keys)))

    def raycast(
        self, start: Point, end: Point, *, layers: Layers = None, sensors: bool = False
    ) -> Hit | None:
        found = self._query(layers, sensors).ray(
            check_point("start", start), check_point("end", end)
        )
        if found is None:
            return None
        share, entity_id, normal = found
        x, y = (float(a + (b - a) * share) for a, b in zip(start, end, strict=True))
        return Hit(self.entity(entity_id), (x, y), normal, share * math.dist(start, end))

    def colliders_at(
        self, point: Point, *, layers: Layers = None, sensors: bool = False
    ) -> GroupHandle:
        return GroupHandle(
            self._reach, self._query(layers, sensors).point(check_point("point", point))
        )

    def colliders_in(
        self,
        shape: Keys,
        position: Point,
        *,
        rotation_deg: float = 0,
        layers: Layers = None,
        sensors: bool = False,
    ) -> GroupHandle:
        model, pose = self._reach.keys.shape(shape), check_pose(position, rotation_deg)
        return GroupHandle(self._reach, self._query(layers, sensors).shape(model, pose))

    def after(self, ticks: int, method: Callable[..., object], *arguments: object) -> int:
        return self._stages.timers.call_later(ticks, method, arguments, repeats=False)

    def every(self, ticks: int, method: Callable[..., object], *arguments: object) -> int:
        return self._stages.timers.call_later(ticks, method, arguments, repeats=True)

    def tween(
        self,
        entity: Entity,
        ticks: int,
        *,
        position: Point | None = None,
        rotation_deg: float | None = None,
        scale: Point | None = None,
        color: Color | None = None,
        ease: Ease = "in_out",
    ) -> int:
        ends = {"position": position, "rotation_deg": rotation_deg, "scale": scale, "color": color}
        tweened = self.entity(living_id("what is tweened", entity))
        return self._stages.timers.tween(tweened, ticks, ends, ease)

    def cancel(self, timer_or_tween: int | None) -> None:
        self._stages.timers.cancel(timer_or_tween)

    def emit(self, name: str, data: JsonValue = None, *, player: int | None = None) -> None:
        self._stages.news.emit(self.tick, name, data, player)

    def _showing(
        self, probe: Geometry, by: By, layers: Layers, player: int | None
    ) -> list[EntityHandle]:
        if by not in get_args(By):
            raise ValueError(unknown("kind of hit test", str(by), get_args(By)))
        players, centre = self._stages.players, self.camera.position
        if player is not None and check_player(player, self._reach.scene.players) in players.seated:
            centre = players.sight(players.seated[player]).centre
        ids = self._reach.hits.within(probe, by, self._reach.keys.layer_mask(layers), centre)
        return [EntityHandle(self._reach, entity_id) for entity_id in ids]

    def _spawn(
        self, roots: Sequence[EntityModel], parent: Entity | None, motion: Motion
    ) -> list[int]:
        home = self._stages.game.root if parent is None else living_id("parent", parent)
        with self._reach.starting_scripts_afterwards():
            made = self._reach.editor.spawn(roots, home)
            for entity_id in made if motion != (None, None) else ():
                EntityHandle(self._reach, entity_id)._move(motion)
        return made

    def _query(self, layers: Layers, sensors: bool) -> Query:
        return Query(self._reach.physics.space, self._reach.keys.layer_mask(layers), sensors)
