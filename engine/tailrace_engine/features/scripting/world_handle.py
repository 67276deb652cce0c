"""The handle that scripts hold on their world."""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from typing import get_args

import numpy as np
import shapely
from numpy.typing import ArrayLike
from pydantic import JsonValue

from tailrace.contract.scripts import Color, Ease
from tailrace.script import Entity, Group, Hit, Vec
from tailrace_engine.core.geometry.distance import distances_from
from tailrace_engine.core.silhouettes import By
from tailrace_engine.core.system import Seed
from tailrace_engine.core.tables.components import NO_ENTITY
from tailrace_engine.features.audio.system import Audio
from tailrace_engine.features.camera.system import SHARED
from tailrace_engine.features.events.log import EventLog
from tailrace_engine.features.fields.system import Fields
from tailrace_engine.features.graphs.system import Graphs
from tailrace_engine.features.match.system import Match
from tailrace_engine.features.materials.system import Materials
from tailrace_engine.features.physics.queries import Query
from tailrace_engine.features.players.system import Players
from tailrace_engine.features.saves.leaderboards import Leaderboards
from tailrace_engine.features.scripting.checks import (
    check_json,
    check_name,
    check_not_negative,
    check_number,
    check_player,
    check_point,
    check_points,
    check_pose,
    check_str,
    shown,
)
from tailrace_engine.features.scripting.context import ScriptContext
from tailrace_engine.features.scripting.handles.audio import AudioHandle
from tailrace_engine.features.scripting.handles.camera import CameraHandle
from tailrace_engine.features.scripting.handles.entity import EntityHandle, living_id
from tailrace_engine.features.scripting.handles.field import FieldHandle, FluidHandle, ParamsHandle
from tailrace_engine.features.scripting.handles.game import GameHandle
from tailrace_engine.features.scripting.handles.group import GroupHandle
from tailrace_engine.features.scripting.handles.hud import HudHandle
from tailrace_engine.features.scripting.handles.leaderboard import LeaderboardHandle
from tailrace_engine.features.scripting.handles.paths import FlowFieldHandle, find_path
from tailrace_engine.features.scripting.handles.player import PlayerHandle
from tailrace_engine.features.scripting.handles.scripts import S, find_script, no_script
from tailrace_engine.features.scripting.keys import Keys, Motion
from tailrace_engine.features.scripting.timers.queue import TimerQueue
from tailrace_engine.features.ui.hud import EVERYONE
from tailrace_engine.features.worldspaces.game import Game
from tailrace_scene.core import limits
from tailrace_scene.core.json_size import fitted_json
from tailrace_scene.core.outline import on_layers
from tailrace_scene.core.problems import unknown
from tailrace_scene.core.values import check_name as check_event_name
from tailrace_scene.core.view import Point
from tailrace_scene.features.match.model import ParamValue
from tailrace_scene.features.solids.figure import Figure, Geometry, moved
from tailrace_scene.model.entity import Entity as EntityModel

Layers = Sequence[str] | None


class WorldHandle:
    """Implements `tailrace.script.World`, by passing each call to the system that it is for."""

    __slots__ = (
        "_audio", "_boards", "_context", "_entities", "_events", "_fields", "_flows", "_game",
        "_graphs", "_match", "_materials", "_players", "_random", "_timers",
    )  # fmt: skip

    def __init__(
        self,
        context: ScriptContext,
        seed: Seed,
        game: Game,
        players: Players,
        fields: Fields,
        graphs: Graphs,
        materials: Materials,
        timers: TimerQueue,
        events: EventLog,
        audio: Audio,
        match: Match,
        boards: Leaderboards,
    ) -> None:
        self._match, self._boards = match, boards
        self._random = random.Random(seed.value)
        self._context, self._entities, self._flows = (
            context,
            context.entities,
            context.scene.flows(),
        )
        self._game, self._players, self._timers, self._events = game, players, timers, events
        self._fields, self._graphs, self._materials = fields, graphs, materials
        self._audio = AudioHandle(context, audio)

    @property
    def tick(self) -> int:
        return self._entities.tick

    @property
    def dt(self) -> float:
        return self._entities.clock.dt_s

    @property
    def time_scale(self) -> float:
        return self._entities.clock.scale

    @time_scale.setter
    def time_scale(self, scale: float) -> None:
        if not 0 <= check_number("time_scale", scale) <= limits.TIME_SCALE_MAX:
            raise ValueError(f"time_scale must be from 0 to {limits.TIME_SCALE_MAX}, not {scale}")
        self._entities.clock.scale = float(scale)

    @property
    def random(self) -> random.Random:
        return self._random

    @property
    def camera(self) -> CameraHandle:
        return CameraHandle(self._context, self._players.cameras, SHARED)

    @property
    def hud(self) -> HudHandle:
        return HudHandle(self._context, self._players.hud, EVERYONE)

    @property
    def audio(self) -> AudioHandle:
        return self._audio

    @property
    def game(self) -> GameHandle:
        return GameHandle(self._game)

    @property
    def time(self) -> float:
        return self._entities.clock.time_s

    @property
    def players(self) -> Mapping[int, PlayerHandle]:
        return {
            number: PlayerHandle(self._context, self._players, seat)
            for number, seat in self._players.seated.items()
        }

    @property
    def params(self) -> Mapping[str, ParamValue]:
        return dict(self._match.params)

    @property
    def locked(self) -> bool:
        return self._match.is_locked

    @locked.setter
    def locked(self, locked: bool) -> None:
        self._match.is_locked = bool(locked)

    def leaderboard(self, name: str) -> LeaderboardHandle:
        return LeaderboardHandle(self._boards, self._players, name)

    def finish(self, result: JsonValue = None) -> None:
        text = fitted_json(check_json("a result", result), limits.RESULT_BYTES_MAX)
        if text is None:
            raise ValueError(f"a result has at most {limits.RESULT_BYTES_MAX:,} bytes of JSON")
        self._match.result = self._match.result or text

    def entity(self, key: str | int) -> EntityHandle:
        if isinstance(key, str):
            return EntityHandle(self._context, self._entities.paths.find(key))
        if type(key) is not int and (not isinstance(key, Integral) or isinstance(key, bool)):
            raise ValueError(
                f"an entity is found by its path, its name or its ID, not {shown(key)}"
            )
        if self._entities.tree.row(key) is None:
            raise LookupError(f"no entity has the ID {key}")
        return EntityHandle(self._context, int(key))

    def script(self, kind: type[S]) -> S:
        owners = dict.fromkeys((NO_ENTITY, self._game.root))
        scripts = [script for owner in owners for script in self._context.scripts.owned_by(owner)]
        if (found := find_script(scripts, kind)) is None:
            raise no_script("the scene", scripts, kind)
        return found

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
        order = np.lexsort((self._context.hits.ties(ids), sort_orders, -gaps[near]))
        return EntityHandle(self._context, int(ids[order[-1]]))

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
        area = Figure.of(self._context.keys.shape(shape)).geometry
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
        return FluidHandle(self._fields, name, flows[name])

    def field(self, name: str) -> FieldHandle:
        return FieldHandle(self._fields, check_name("a field's name", name))

    def graph(self, name: str) -> ParamsHandle:
        return ParamsHandle("graph", name, self._graphs.variables)

    def material(self, name: str) -> ParamsHandle:
        return ParamsHandle("material", name, self._materials.params)

    def find(
        self, *, prefab: str | None = None, layer: str | None = None, under: Entity | None = None
    ) -> GroupHandle:
        tree = self._entities.tree
        wanted = on_layers(
            tree.layer, self._context.keys.layer_mask(None if layer is None else [layer])
        )
        if prefab is not None:
            prefab = check_name("prefab", prefab)
            instances = tree.prefab == prefab
            known = self._context.keys.prefab_names()
            if prefab not in known and not (prefab and instances.any()):
                raise LookupError(unknown("prefab", prefab, known))
            wanted &= instances
        if under is not None:
            rows = tree.rows(np.array([living_id("under", under)]))
            wanted &= self._entities.hierarchy.below(rows) & (tree.ids != under.id)
        return GroupHandle(self._context, tree.ids[wanted])

    def spawn(
        self, prefab: str | None = None, /, *, parent: Entity | None = None, **keys: object
    ) -> EntityHandle:
        (made,) = self._spawn(
            [self._context.keys.entity(prefab, keys)], parent, Motion.at_spawn(keys)
        )
        return EntityHandle(self._context, made)

    def spawn_many(
        self, prefab: str | Keys, positions: ArrayLike, *, parent: Entity | None = None
    ) -> GroupHandle:
        name, keys = (prefab, {}) if isinstance(prefab, str) else (None, prefab)
        model = self._context.keys.entity(name, keys)
        places = check_points("positions", positions).reshape(-1, 2).tolist()
        roots = [model.model_copy(update={"position": (x, y)}) for x, y in places]
        return GroupHandle(self._context, self._spawn(roots, parent, Motion.at_spawn(keys)))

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
        return Hit(self.entity(entity_id), Vec(x, y), Vec(*normal), share * math.dist(start, end))

    def colliders_at(
        self, point: Point, *, layers: Layers = None, sensors: bool = False
    ) -> GroupHandle:
        return GroupHandle(
            self._context, self._query(layers, sensors).point(check_point("point", point))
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
        model, pose = self._context.keys.shape(shape), check_pose(position, rotation_deg)
        return GroupHandle(self._context, self._query(layers, sensors).shape(model, pose))

    def find_path(
        self, start: Point, end: Point, radius: float = 0.4, *, layers: Layers = None
    ) -> list[Vec] | None:
        return find_path(self._context, start, end, radius, layers)

    def flow_field(
        self, targets: ArrayLike | Group, radius: float = 0.4, *, layers: Layers = None
    ) -> FlowFieldHandle:
        return FlowFieldHandle(self._context, targets, radius, layers)

    def after(
        self, ticks: int, method: Callable[..., object], *arguments: object, real_time: bool = False
    ) -> int:
        return self._timers.call_later(
            self, ticks, method, arguments, repeats=False, real_time=bool(real_time)
        )

    def every(
        self, ticks: int, method: Callable[..., object], *arguments: object, real_time: bool = False
    ) -> int:
        return self._timers.call_later(
            self, ticks, method, arguments, repeats=True, real_time=bool(real_time)
        )

    def tween(
        self,
        entity: Entity,
        ticks: int,
        *,
        position: Point | None = None,
        rotation_deg: float | None = None,
        scale: Point | None = None,
        color: Color | None = None,
        opacity: float | None = None,
        ease: Ease = "in_out",
        real_time: bool = False,
    ) -> int:
        ends = {
            "position": position,
            "rotation_deg": rotation_deg,
            "scale": scale,
            "color": color,
            "opacity": opacity,
        }
        tweened = self.entity(living_id("what is tweened", entity))
        return self._timers.tween(tweened, ticks, ends, ease, bool(real_time))

    def cancel(self, timer_or_tween: int | None) -> None:
        self._timers.cancel(timer_or_tween)

    def emit(self, name: str, data: JsonValue = None, *, player: int | None = None) -> None:
        text = fitted_json(check_json("an event's data", data), limits.EVENT_BYTES_MAX)
        if text is None:
            raise ValueError(f"an event's data has at most {limits.EVENT_BYTES_MAX} bytes of JSON")
        seat = 0 if player is None else check_player(player, self._context.scene.players)
        self._events.add(
            self.tick, check_event_name(check_str("an event's name", name)), text, seat
        )

    def _showing(
        self, probe: Geometry, by: By, layers: Layers, player: int | None
    ) -> list[EntityHandle]:
        if by not in get_args(By):
            raise ValueError(unknown("kind of hit test", str(by), get_args(By)))
        players = self._players
        centre = players.cameras.lens(SHARED).position
        if (
            player is not None
            and check_player(player, self._context.scene.players) in players.seated
        ):
            centre = players.resolved_view(players.seated[player]).centre
        ids = self._context.hits.within(probe, by, self._context.keys.layer_mask(layers), centre)
        return [EntityHandle(self._context, entity_id) for entity_id in ids]

    def _spawn(
        self, roots: Sequence[EntityModel], parent: Entity | None, motion: Motion
    ) -> list[int]:
        home = self._game.root if parent is None else living_id("parent", parent)
        with self._context.scripts.starting_afterwards():
            made = self._context.editor.spawn(roots, home)
            for entity_id in made if motion != (None, None) else ():
                EntityHandle(self._context, entity_id)._move(motion)
        return made

    def _query(self, layers: Layers, sensors: bool) -> Query:
        return Query(self._context.physics.space, self._context.keys.layer_mask(layers), sensors)
