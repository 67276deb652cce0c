"""The shared camera, and those that players have of their own."""

import math
from collections.abc import Iterator
from dataclasses import replace

from pydantic import TypeAdapter

from tailrace_engine.core.entities import Entities
from tailrace_engine.core.system import Phase, System, Tick
from tailrace_engine.features.camera.rig import FOLLOWS_AS_SCENE_SAYS, Rig
from tailrace_engine.features.worldspaces.game import Game
from tailrace_runtime.arrays import Arrays, bytes_array
from tailrace_runtime.sections.viewing import CameraSection
from tailrace_runtime.snapshot import Section
from tailrace_scene.core.color import rgba
from tailrace_scene.core.view import Point
from tailrace_scene.features.camera.lens import Bounds, Lens
from tailrace_scene.model.scene import Scene

SHARED = 0

_SAVED = TypeAdapter(tuple[int, dict[int, Rig]])


class Cameras(System):
    """The system that moves each camera toward its target, and puts it in snapshots."""

    name = "cameras"
    phase = Phase.VIEW
    reads = ("entities", "game")
    writes = ("cameras",)

    def __init__(self, scene: Scene, entities: Entities, game: Game) -> None:
        self.rigs = {SHARED: Rig.of(scene.camera)}
        """Each camera, by its player's number."""
        self.just_cut: set[int] = set()
        """The cameras whose position a script has set in this tick. It is empty between ticks."""
        self._spec, self._dt = scene.camera, 1 / scene.tick_hz
        self._entities, self._game = entities, game
        self._grid = scene.pixels_per_unit if scene.pixel_perfect else 0
        self._worldspace_root = -1
        self._sections: dict[int, tuple[object, CameraSection]] = {}

    def rig(self, player: int) -> Rig:
        return self.rigs.get(player) or self.rigs[SHARED]

    def bounds(self, rig: Rig) -> Bounds | None:
        return rig.bounds or self._game.bounds() or self._spec.bounds

    def lens(self, player: int) -> Lens:
        rig, spec = self.rig(player), self._spec
        (position, rotation_deg, zoom, focus), bounds = rig.pose, self.bounds(rig)
        if rig.shake or any(rig.offset):
            x, y = rig.shake.shift if rig.shake else (0, 0)
            position = position[0] + rig.offset[0] + x, position[1] + rig.offset[1] + y
            if bounds is not None:  # they shake too, or a view at their edge would hold still
                bounds = bounds[0] + x, bounds[1] + y, bounds[2] + x, bounds[3] + y
        framing = position, rig.height, spec.aspect, spec.fit, spec.turn, bounds
        return Lens(*framing, rotation_deg, zoom, focus, self._grid, rig.aperture)

    def followed(self, rig: Rig) -> int | None:
        if rig.follows == FOLLOWS_AS_SCENE_SAYS:
            return self._game.followed()
        return None if self._entities.tree.row(rig.follows) is None else rig.follows

    def start(self) -> None:
        self._advance(0)

    def step(self, tick: Tick) -> None:
        self._advance(self._dt * tick.span)
        for player, rig in self.rigs.items():
            if (shake := rig.shake) is not None:
                dt = self._dt * (1 if shake.real_time else tick.span)
                self.rigs[player] = replace(rig, shake=shake.aged(dt))

    def save(self) -> Arrays:
        return {"rigs": bytes_array(_SAVED.dump_json((self._worldspace_root, self.rigs)))}

    def load(self, saved: Arrays) -> None:
        self._worldspace_root, self.rigs = _SAVED.validate_json(saved["rigs"].tobytes())
        for player in SHARED, *self.rigs:
            if not min(self.rigs[player].height, self.rigs[player].pose.zoom) > 0:
                raise ValueError("a camera shows nothing")
            if (shake := self.rigs[player].shake) and not 0 <= shake.age_s < shake.length_s:
                raise ValueError("a camera's shake is over")

    def extract(self) -> Iterator[tuple[str, Section]]:
        for player, rig in self.rigs.items():
            background = self._game.background()
            look = (
                rig.pose,
                rig.height,
                rig.aperture,
                rig.offset,
                rig.shake,
                self.bounds(rig),
                background,
            )
            if player not in self._sections or self._sections[player][0] != look:
                self._sections[player] = look, CameraSection.of(self.lens(player), rgba(background))
            yield str(player or ""), self._sections[player][1]

    def _advance(self, dt: float) -> None:
        # In a worldspace that has just loaded, a camera starts on its entity and need not travel.
        is_new = self._worldspace_root != self._game.root
        self._worldspace_root = self._game.root
        for player, rig in self.rigs.items():
            followed, bounds = self._place(self.followed(rig)), self.bounds(rig)
            if followed is None and bounds is None and rig.pose == rig.target:
                continue
            if is_new and followed is not None:
                there = rig.advanced(math.inf, followed, bounds).pose.position
                rig = rig.moved(position=there)
            elif player in self.just_cut and not rig.speeds.position:
                followed = None  # or it would be back on its entity before a frame showed the cut
            self.rigs[player] = rig.advanced(dt, followed, bounds)
        self.just_cut.clear()

    def _place(self, entity_id: int | None) -> Point | None:
        if entity_id is None:
            return None
        x, y = self._entities.hierarchy.matrices[self._entities.tree.row(entity_id), 4:].tolist()
        return x, y
