"""All that one viewer sees at one tick, as geometry."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from tailrace_scene.core import limits
from tailrace_scene.core.matrices import has_area
from tailrace_scene.core.view import Affine, ElementLayout, Layout, Point
from tailrace_scene.features.camera.lens import Lens, camera_area, fit_camera, fit_lens
from tailrace_scene.features.ui.elements import List, Slider, Stick
from tailrace_scene.features.ui.layout.arrangement import Arrangement
from tailrace_scene.features.ui.layout.changes import on_entity
from tailrace_scene.features.ui.layout.followers import Followed, Follower, followers_in_view
from tailrace_scene.features.ui.layout.placed import Placed


@dataclass(frozen=True, eq=False)
class ResolvedView:
    """One viewer's UI layout and camera, which map between the screen and the world."""

    arrangement: Arrangement
    lens: Lens
    roots: Mapping[str, Affine]
    """From the own space of each entity that an element holds, to the world."""
    sticks: Mapping[str, Point]
    screen_pixel_ratio: float | None = None
    followed: Followed = field(default_factory=dict)

    @cached_property
    def world_transform(self) -> Affine:
        viewport, game_area = self.arrangement.viewport, self.arrangement.game_area
        return fit_camera(self.lens, viewport, game_area, self.screen_pixel_ratio)

    @property
    def centre(self) -> Point:
        """The world point that the camera looks at, once it is inside its bounds."""
        viewport, game_area = self.arrangement.viewport, self.arrangement.game_area
        x, y, width, height = camera_area(self.lens, viewport, game_area)
        return self.world_transform.inverse()(x + width / 2, y + height / 2)

    @cached_property
    def held(self) -> Mapping[int, Affine]:
        """By the index of each element that holds something: from the world to the screen."""
        elements = self.arrangement.elements
        found = ((index, self._fit(elements[index])) for index in self.arrangement.holders)
        return {index: to_screen for index, to_screen in found if to_screen is not None}

    @cached_property
    def followers(self) -> Sequence[Follower]:
        """They lie under every other element."""
        if not self.arrangement.templates:
            return ()
        grid = self.lens.pixels_per_unit
        return followers_in_view(
            self.arrangement, self.followed, self.world_transform, self.centre, grid
        )

    @cached_property
    def layout(self) -> Layout:
        arrangement = self.arrangement
        elements = {}
        for name, index in arrangement.named.items():
            item = arrangement.elements[index]
            elements[name] = ElementLayout(
                item.spec.kind,
                item.rect,
                item.text,
                item.value,
                arrangement.takes_input(index),
                self.held.get(index),
                item.rows,
            )
        for _, entity_id, (x, y), copy in self.followers:
            for item in (item for item in copy if item.spec.name):
                left, top, width, height = item.rect
                rect = x + left, y + top, width, height
                elements[on_entity(item.spec.name or "", entity_id)] = ElementLayout(
                    item.spec.kind, rect, item.text, item.value, False, None
                )
        for name, rect in arrangement.viewport.elements.items():
            elements.setdefault(name, ElementLayout("panel", rect, "", 0, True, None))
        return Layout(
            arrangement.viewport,
            arrangement.game_area,
            self.world_transform,
            dict(arrangement.variants),
            elements,
        )

    def world_point(self, x: float, y: float) -> Point:
        return _in_range(self.world_transform.inverse()(x, y))

    def reading(self, index: int, x: float, y: float) -> Point | None:
        """What a point of the screen means to an element: a value, a tilt, a row or a world point.

        It is None for one that should hold entities, and has none.
        """
        element = self.arrangement.elements[index]
        if isinstance(element.spec, Slider):
            return element.slider_value(x, y), 0
        if isinstance(element.spec, Stick):
            return element.stick_tilt(x, y)
        if isinstance(element.spec, List):
            return element.list_place(x, y)
        if element.spec.BLOCKS or element.spec.holds is None:
            return 0, 0
        return _in_range(self.held[index].inverse()(x, y)) if index in self.held else None

    def _fit(self, holder: Placed) -> Affine | None:
        holds, entity = holder.spec.holds, holder.held
        assert holds is not None and entity is not None
        _, _, width, height = area = holder.inner
        if entity not in self.roots or min(width, height) < 1e-6:
            return None
        if not has_area(np.array(self.roots[entity])):
            return None
        x0, y0, x1, y1 = holds.rect
        centre = (x0 + x1) / 2, (y0 + y1) / 2
        lens = Lens(centre, y1 - y0, (x1 - x0) / (y1 - y0), holds.fit, holds.turn)
        fitted = fit_lens(lens, area, turned=holds.turn == "portrait" and height > width)
        return holder.to_screen @ fitted @ self.roots[entity].inverse()


def _in_range(point: Point) -> Point:
    """Limits a point to the range that scripts may pass back to the world."""
    x, y = (min(max(value, -limits.NUMBER_MAX), limits.NUMBER_MAX) for value in point)
    return x, y
