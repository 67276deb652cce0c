"""The sections for cameras and screens, from which `resolve_view` finds where things are."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Self, get_args

import numpy as np
from pydantic import TypeAdapter

from tailrace_runtime.arrays import Array, bytes_array
from tailrace_runtime.snapshot import Section
from tailrace_scene.core.view import Affine
from tailrace_scene.features.camera.lens import Fit, Lens, Turn
from tailrace_scene.features.ui.layout.arrangement import Arranger
from tailrace_scene.features.ui.layout.changes import Changes
from tailrace_scene.features.ui.layout.followers import Followed, Spot
from tailrace_scene.features.ui.screens import Screens

_SCREENS: TypeAdapter[Screens] = TypeAdapter(Screens)
_CHANGES = TypeAdapter(Changes)


@dataclass(frozen=True, eq=False)
class CameraSection(Section):
    """One camera. The shared camera's section has no name, and a player's own has their number."""

    framing: Array  # x, y, height, aspect, rotation, zoom, focus, grid, aperture, and any bounds
    modes: Array  # the indices of its fit and its turn
    background: Array  # straight RGBA, 0 to 1

    @classmethod
    def of(cls, lens: Lens, background: tuple[float, ...]) -> Self:
        modes = get_args(Fit).index(lens.fit), get_args(Turn).index(lens.turn)
        framing = *lens.position, lens.height, lens.aspect, lens.rotation_deg, lens.zoom, lens.focus
        optics = lens.pixels_per_unit, lens.aperture
        numbers = np.array([*framing, *optics, *(lens.bounds or ())], np.float64)
        return cls(numbers, np.array(modes), np.array(background))

    @cached_property
    def lens(self) -> Lens:
        x, y, height, aspect, *optics = self.framing[:9].tolist()
        bounds = tuple(self.framing[9:].tolist())
        fit, turn = self.modes.tolist()
        modes = get_args(Fit)[fit], get_args(Turn)[turn]
        return Lens((x, y), height, aspect, *modes, bounds or None, *optics)


@dataclass(frozen=True, eq=False)
class ScreensSection(Section):
    """The scene's UI screens. A scene with none has no such section, nor the next two."""

    document: Array  # JSON
    font: Array  # UTF-8: the IDs of the scene's own fonts, with spaces between

    @classmethod
    def of(cls, screens: Screens, font_ids: tuple[str, ...], arranger: Arranger) -> Self:
        document = _SCREENS.dump_json(screens, exclude_defaults=True)
        section = cls(bytes_array(document), bytes_array(" ".join(font_ids).encode()))
        # So that this process need not decode what it has just encoded.
        vars(section)["arranger"] = arranger
        return section

    @cached_property
    def arranger(self) -> Arranger:
        return Arranger(self.screens)

    @property
    def screens(self) -> Screens:
        return _SCREENS.validate_json(self.document.tobytes())


@dataclass(frozen=True, eq=False)
class ChangesSection(Section):
    """What has been changed on the screens. It is named as cameras are.

    A player's own includes what is shared.
    """

    document: Array  # JSON

    @classmethod
    def of(cls, changes: Changes) -> Self:
        section = cls(bytes_array(_CHANGES.dump_json(changes)))
        vars(section)["changes"] = changes
        return section

    @cached_property
    def changes(self) -> Changes:
        return _CHANGES.validate_json(self.document.tobytes())


@dataclass(frozen=True, eq=False)
class HeldSection(Section):
    """The entity trees that are drawn inside UI elements."""

    keys: Array  # JSON: the names or paths that elements give, of those trees that exist
    matrices: Array  # (trees, 6): from each root's own space to the world
    ids: Array  # of the entities in them
    trees: Array  # for each of those, the index of its tree

    @cached_property
    def roots(self) -> dict[str, Affine]:
        matrices = (Affine(*matrix) for matrix in self.matrices.tolist())
        return dict(zip(json.loads(self.keys.tobytes()), matrices, strict=True))

    def ids_in(self, key: str) -> Array:
        ids: Array = self.ids[self.trees == list(self.roots).index(key)]
        return ids


@dataclass(frozen=True, eq=False)
class FollowedSection(Section):
    """The entities that elements follow. Only a scene with such elements has it."""

    targets: Array  # JSON: the names that `Followed` has
    ids: Array  # of the entities, once for each target that they are of
    target_indices: Array
    spots: Array  # (entities, 4)

    @cached_property
    def followed(self) -> Followed:
        targets = json.loads(self.targets.tobytes())
        found: dict[str, dict[int, Spot]] = {target: {} for target in targets}
        rows = self.ids.tolist(), self.target_indices.tolist(), self.spots.tolist()
        for entity_id, index, (x, y, lag_x, lag_y) in zip(*rows, strict=True):
            found[targets[index]][entity_id] = x, y, lag_x, lag_y
        return found
