"""Places the elements of every screen that shows."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from tailrace_scene.core.view import Affine, ScreenRect, Viewport
from tailrace_scene.features.ui.element_keys import Stack
from tailrace_scene.features.ui.elements import Element, walk_elements
from tailrace_scene.features.ui.layout.changes import UNCHANGED, Change, Changes, on_entity
from tailrace_scene.features.ui.layout.coverage import edges, hides
from tailrace_scene.features.ui.layout.placed import Placed
from tailrace_scene.features.ui.layout.variants import choose_variant, screen_scale, variants_for
from tailrace_scene.features.ui.lengths import pixels_and_share
from tailrace_scene.features.ui.screens import Screen

_ARRANGEMENTS_KEPT = 128  # a world's viewers, and some of what they saw a moment ago
_COPIES_KEPT = 1024
_GAME_AREA_MIN_PX = 1.0  # so that a camera can always be inverted
_GROWTH_RANGE = 1e-24, 1e24  # of an area; outside it a matrix has no useful inverse
_ALONG = {"start": 0.0, "center": 0.5, "end": 1.0, "spread": 0.0}


@dataclass(frozen=True, eq=False)
class Arrangement:
    """Where every element is, for one viewport."""

    viewport: Viewport
    game_area: ScreenRect
    variants: Mapping[str, str]
    elements: Sequence[Placed]
    """The elements that show, from back to front."""
    first_live: int | None
    """Under a modal screen, the index of the first element that is not under it."""
    first_modal: int | None
    """The index of the first element of the rearmost modal screen."""
    templates: "Sequence[Template]" = ()
    """The elements that follow entities, of the screens that show."""

    @cached_property
    def named(self) -> Mapping[str, int]:
        """Elements' indices by name. Where two screens have a name, it is the one in front."""
        return {item.spec.name: n for n, item in enumerate(self.elements) if item.spec.name}

    @cached_property
    def holders(self) -> Sequence[int]:
        return [n for n, item in enumerate(self.elements) if item.spec.holds is not None]

    def find(self, name_or_key: str) -> int | None:
        if not name_or_key.startswith("#"):
            return self.named.get(name_or_key)
        return next((n for n, item in enumerate(self.elements) if item.key == name_or_key), None)

    def takes_input(self, index: int) -> bool:
        return self.elements[index].enabled and index >= (self.first_live or 0)

    def index_at(self, x: float, y: float) -> int | None:
        """The frontmost element that takes a pointer at a point of the screen."""
        for index in reversed(range(self.first_live or 0, len(self.elements))):
            element = self.elements[index]
            if element.blocks_pointer and element.covers(x, y):
                return index
        return None


class _Node:
    """An element, with what no viewport changes worked out once."""

    __slots__ = "anchor", "children", "fills", "key", "lengths", "limits", "spec", "turns"

    def __init__(self, spec: Element, key: str) -> None:
        self.spec, self.key = spec, key
        self.anchor = (
            0.0 if "left" in spec.anchor else 1.0 if "right" in spec.anchor else 0.5,
            0.0 if "top" in spec.anchor else 1.0 if "bottom" in spec.anchor else 0.5,
        )
        self.fills = tuple(length == "fill" for length in spec.size)
        self.lengths = tuple(map(pixels_and_share, spec.size))
        self.limits = spec.max_size or (math.inf, math.inf)
        self.turns = spec.rotation_deg != 0 or spec.scale != (1, 1)
        self.children = [_Node(child, f"{key}.{n}") for n, child in enumerate(spec.children)]

    def length(self, axis: int, room: float) -> float:
        pixels, share = self.lengths[axis]
        length, limit = pixels + share * room, self.limits[axis]
        return length if length < limit else limit


class Template:
    """An element that follows entities, on one screen. It lays out a copy for each."""

    def __init__(self, node: _Node, scale: float, changes: Mapping[str, Change]) -> None:
        self.spec, self.key = node.spec, node.key
        self._node, self._scale, self._changes = node, scale, changes
        self._names = [item.name for item in walk_elements((node.spec,)) if item.name]
        self._copies: dict[int, tuple[Placed, ...]] = {}

    def is_shown_on(self, entity_id: int) -> bool:
        """Whether a script has asked for a copy on this entity."""
        name = on_entity(self.spec.name or "", entity_id)
        return bool(self._changes.get(name, UNCHANGED).visible)

    def copy_for(self, entity_id: int) -> tuple[Placed, ...]:
        """Its elements, with the entity's point at (0, 0) of the screen."""
        if entity_id not in self._copies:
            changes = []
            for name in self._names:
                common = self._changes.get(name, UNCHANGED)
                own = self._changes.get(on_entity(name, entity_id))
                changes.append((name, common if own is None else own.over(common)))
            self._copies[entity_id] = _placed_copy(self._node, self._scale, tuple(changes))
        return self._copies[entity_id]


@lru_cache(_COPIES_KEPT)
def _placed_copy(
    node: _Node, scale: float, changes: tuple[tuple[str, Change], ...]
) -> tuple[Placed, ...]:
    placer = _Placer(dict(changes), {})
    placer.add([node], None, (0, 0, 0, 0), Affine(scale, 0, 0, scale, 0, 0), -1)
    return tuple(placer.placed)


class Arranger:
    """Lays out a scene's screens, and caches its last results."""

    def __init__(self, screens: Sequence[Screen]) -> None:
        roots = [
            [_Node(item, f"#{index}.{n}") for n, item in enumerate(screen.elements)]
            for index, screen in enumerate(screens)
        ]
        self._screens = {
            controller: [
                (name, [screens[n] for n in indices], [roots[n] for n in indices])
                for name, indices in variants_for(screens, controller=controller).items()
            ]
            for controller in (False, True)
        }
        self.arrange = lru_cache(_ARRANGEMENTS_KEPT)(self.solve)
        """As `solve`. The event loop and the main thread may both call it."""

    def solve(self, changes: Changes, viewport: Viewport) -> Arrangement:
        showing = []
        for name, variants, roots in self._screens[viewport.controller]:
            screen = variants[index := choose_variant(variants, viewport)]
            if changes.screens.get(name, screen.visible) and (
                viewport.touch or viewport.controller or not screen.touch_only
            ):
                showing.append((screen, roots[index], screen_scale(screen, viewport)))

        game_area = _game_area(viewport, [(screen, scale) for screen, _, scale in showing])
        areas = {
            "safe": viewport.safe_rect,
            "view": (0, 0, viewport.width, viewport.height),
            "game": game_area,
        }
        placer, first_live = _Placer(changes.elements, viewport.elements), None
        first_modal = None
        for screen, nodes, scale in showing:
            first_live = len(placer.placed) if screen.modal else first_live
            first_modal = first_live if first_modal is None else first_modal
            placer.scale, start = scale, len(placer.placed)
            placer.add_roots(nodes, areas)
            if screen.modal and any(viewport.safe_area):
                backdrops = [item for item in placer.placed[start:] if hides(item, game_area)]
                if backdrops and not any(hides(item, areas["view"]) for item in backdrops):
                    placer.placed[start:] = edges(viewport, backdrops[0])
                    placer.add_roots(nodes, areas)
        names = {screen.name: screen.variant for screen, _, _ in showing}
        templates = [
            Template(node, scale, changes.elements)
            for _, nodes, scale in showing
            for node in nodes
            if node.spec.follows and not viewport.controller
        ]
        return Arrangement(
            viewport, game_area, names, placer.placed, first_live, first_modal, templates
        )


def _game_area(viewport: Viewport, showing: Sequence[tuple[Screen, float]]) -> ScreenRect:
    insets = [[side * scale for _, side in screen.insets] for screen, scale in showing]
    top, right, bottom, left = map(max, zip([0.0] * 4, *insets, strict=True))
    x, y, width, height = viewport.safe_rect

    def less(start: float, span: float, before: float, after: float) -> tuple[float, float]:
        room = max(span - _GAME_AREA_MIN_PX, 0)
        squeeze = room / (before + after) if before + after > room else 1
        return start + before * squeeze, span - (before + after) * squeeze

    (x, width), (y, height) = less(x, width, left, right), less(y, height, top, bottom)
    return x, y, width, height


class _Placer:
    """Places the elements of one screen."""

    def __init__(self, changes: Mapping[str, Change], clients: Mapping[str, ScreenRect]) -> None:
        self.placed: list[Placed] = []
        self.scale = 1.0
        self._changes, self._clients = changes, clients

    def add_roots(self, nodes: list[_Node], areas: Mapping[str, ScreenRect]) -> None:
        for node in (node for node in nodes if node.spec.follows is None):
            x, y, width, height = areas[node.spec.within]
            to_screen = Affine(self.scale, 0, 0, self.scale, x, y)
            self.add([node], None, (0, 0, width / self.scale, height / self.scale), to_screen, -1)

    def add(
        self, nodes: list[_Node], stack: Stack | None, room: ScreenRect, above: Affine, parent: int
    ) -> None:
        """Places some siblings and their descendants. `room` is in the parent's space."""
        placed, showing, changes = self.placed, [], []
        for node in nodes:
            change = self._changes.get(node.spec.name or "", UNCHANGED)
            if node.spec.visible if change.visible is None else change.visible:
                showing.append(node)
                changes.append(change)
        boxes = _stacked(showing, stack, room) if stack else _anchored(showing, room)
        a, b, c, d, e, f = above
        opacity, enabled = (
            (1, True) if parent < 0 else (placed[parent].opacity, placed[parent].enabled)
        )

        for node, change, (x, y, width, height) in zip(showing, changes, boxes, strict=True):
            spec = node.spec
            if is_clients := spec.name in self._clients:
                x, y, width, height = self._clients[spec.name or ""]
                to_screen = Affine(self.scale, 0, 0, self.scale, x, y)
                width, height = width / self.scale, height / self.scale
            else:
                x, y = x + spec.offset[0], y + spec.offset[1]
                to_screen = Affine(a, b, c, d, a * x + c * y + e, b * x + d * y + f)
                if node.turns or change.offset or change.rotation_deg or change.scale:
                    to_screen @= _transform(spec, change, width, height)
                    if not _GROWTH_RANGE[0] < abs(to_screen.determinant) < _GROWTH_RANGE[1]:
                        continue
            element = Placed(
                spec,
                change,
                node.key,
                parent,
                to_screen,
                width,
                height,
                opacity * (spec.opacity if change.opacity is None else change.opacity),
                enabled and (spec.enabled if change.enabled is None else change.enabled),
                is_clients,
            )
            placed.append(element)
            if node.children:
                self.add(node.children, spec.stack, element.inner, to_screen, len(placed) - 1)


def _anchored(nodes: list[_Node], room: ScreenRect) -> list[ScreenRect]:
    left, top, room_x, room_y = room
    boxes = []
    for node in nodes:
        width, height = node.length(0, room_x), node.length(1, room_y)
        along_x, along_y = node.anchor
        x, y = left + along_x * (room_x - width), top + along_y * (room_y - height)
        boxes.append((x, y, width, height))
    return boxes


def _stacked(nodes: list[_Node], stack: Stack, room: ScreenRect) -> list[ScreenRect]:
    axis = 0 if stack.direction == "row" else 1
    room_along, room_across = room[2 + axis], room[3 - axis]
    lengths = [0.0 if node.fills[axis] else node.length(axis, room_along) for node in nodes]
    spare = room_along - sum(lengths) - stack.gap * (len(nodes) - 1)
    # The most limited go first, so that the others get what those cannot take.
    fillers = sorted((node.limits[axis], n) for n, node in enumerate(nodes) if node.fills[axis])
    for done, (limit, index) in enumerate(fillers):
        lengths[index] = min(max(spare, 0) / (len(fillers) - done), limit)
        spare -= lengths[index]

    gap, along, align = stack.gap, room[axis] + _ALONG[stack.justify] * spare, _ALONG[stack.align]
    if stack.justify == "spread" and len(nodes) > 1:
        gap += max(spare, 0) / (len(nodes) - 1)
    boxes = []
    for node, length in zip(nodes, lengths, strict=True):
        breadth = node.length(1 - axis, room_across)
        across = room[1 - axis] + align * (room_across - breadth)
        boxes.append((across, along, breadth, length) if axis else (along, across, length, breadth))
        along += length + gap
    return boxes


def _transform(spec: Element, change: Change, width: float, height: float) -> Affine:
    """An element's rotation and scale about its centre.

    The screen's +Y is down, so counter-clockwise has these signs.
    """
    angle = math.radians(spec.rotation_deg + (change.rotation_deg or 0))
    (more_x, more_y), (shift_x, shift_y) = change.scale or (1, 1), change.offset or (0, 0)
    scale_x, scale_y = spec.scale[0] * more_x, spec.scale[1] * more_y
    cos, sin = math.cos(angle), math.sin(angle)
    linear = Affine(cos * scale_x, -sin * scale_x, sin * scale_y, cos * scale_y, 0, 0)
    centre_x, centre_y = linear(width / 2, height / 2)
    return linear._replace(e=width / 2 + shift_x - centre_x, f=height / 2 + shift_y - centre_y)
