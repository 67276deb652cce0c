"""A view's screens, for a client that shows them itself."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from tailrace.v1 import hud_pb2
from tailrace_runtime.paints import assets_of, paints_of
from tailrace_runtime.sections.viewing import ScreensSection
from tailrace_runtime.snapshot import Snapshot
from tailrace_runtime.time_slicing import in_time_slices
from tailrace_runtime.views import resolve_view
from tailrace_scene.core import limits
from tailrace_scene.core.cache import cached_in, sized_cache
from tailrace_scene.core.view import Point, ViewSpec
from tailrace_scene.features.text.typesetting.assets import Assets
from tailrace_scene.features.ui.elements import (
    OWN_VALUE_KINDS,
    List,
)
from tailrace_scene.features.ui.layout.backdrops import full_backdrops
from tailrace_scene.features.ui.layout.coverage import is_inside
from tailrace_scene.features.ui.layout.followers import Follower
from tailrace_scene.features.ui.layout.placed import Placed
from tailrace_scene.features.ui.layout.resolved_view import ResolvedView
from tailrace_scene.features.ui.paint.division import parts_in_frame
from tailrace_scene.features.ui.paint.lists import row_paint
from tailrace_scene.features.ui.paint.lowering import paint_of
from tailrace_scene.features.ui.paint.parts import (
    Clipped,
    Paint,
)
from tailrace_sim.streaming.hud_messages import element_message, follower_message, row_message

_MESSAGE_BYTES_MAX = 2 * limits.MIB  # so that it fits in one response with a chunk of a frame
_MEMORY_PER_BYTE = 4  # a message in memory, beside its size on the wire


@dataclass(frozen=True, eq=False)
class ClientHud:
    """A view's HUD elements as messages, from which a browser builds its own."""

    size: tuple[float, float]
    modal: bool
    elements: Mapping[str, hud_pb2.HudElement]
    """By key, from back to front."""
    places: tuple[float, ...] = ()
    """Of the followers among them."""

    def changes_since(self, sent: "ClientHud | None") -> hud_pb2.Hud:
        """The message that updates a client from `sent`, less its tick and viewport version."""
        known = sent.elements if sent else {}
        hud = hud_pb2.Hud(
            width=self.size[0], height=self.size[1], modal=self.modal, places=self.places
        )
        if known is self.elements and sent is not None:
            return hud
        for key, element in self.elements.items():
            if (old := known.get(key)) is not element and old != element:
                hud.elements.append(element)
        if sent is None or list(known) != list(self.elements):
            hud.order.CopyFrom(hud_pb2.HudOrder(keys=self.elements))
        return hud

    def looks_like(self, other: "ClientHud | None") -> bool:
        return other is self or (other is not None and other._content() == self._content())

    def _content(self) -> object:
        return self.places, self.size, self.modal, list(self.elements.values())


class _Described(NamedTuple):
    message: hud_pb2.HudElement
    wire_bytes: int


_NO_HUD = ClientHud((0, 0), False, {})
_elements = sized_cache(32 * limits.MIB)
_huds = sized_cache(16 * limits.MIB)


def known_hud(snapshot: Snapshot, view_spec: ViewSpec) -> ClientHud | None:
    """What `describe_hud` would give, if that takes no work."""
    if (ScreensSection, "") not in snapshot.sections:
        return _NO_HUD
    return _known(resolve_view(snapshot, view_spec))


async def describe_hud(snapshot: Snapshot, view_spec: ViewSpec) -> ClientHud:
    if (ScreensSection, "") not in snapshot.sections:
        return _NO_HUD
    resolved_view, assets = resolve_view(snapshot, view_spec), assets_of(snapshot)
    if (known := _known(resolved_view)) is not None:
        return known
    arrangement, viewport = resolved_view.arrangement, view_spec.viewport
    described = await in_time_slices(arrangement, _describe_all(resolved_view, assets))
    kept = [item for item in described if item is not None]
    elements = {element.key: element for element, _ in reversed(kept)}
    hud = ClientHud((viewport.width, viewport.height), arrangement.first_live is not None, elements)
    size_bytes = 500 * (len(arrangement.elements) + len(resolved_view.followers))
    size_bytes += _MEMORY_PER_BYTE * sum(element.wire_bytes for element in kept)
    _huds[_key(resolved_view)] = hud, size_bytes
    return _with_places(hud, resolved_view)


async def describe_without_video(snapshot: Snapshot, view_spec: ViewSpec) -> ClientHud:
    """A controller's HUD, or what a seat at a shared screen has of its own."""
    viewport = replace(view_spec.viewport, shared=False)
    hud = await describe_hud(snapshot, replace(view_spec, viewport=viewport))
    if viewport.controller:
        return hud
    own = {key: item for key, item in hud.elements.items() if item.kind in OWN_VALUE_KINDS}
    return ClientHud(hud.size, hud.modal, own)


def _key(resolved_view: ResolvedView) -> Hashable:
    copies = tuple(follower[:2] for follower in resolved_view.followers)
    return resolved_view.arrangement, tuple(resolved_view.held), copies


def _known(resolved_view: ResolvedView) -> ClientHud | None:
    if not (resolved_view.arrangement.elements or resolved_view.followers):
        return _NO_HUD
    entry = _huds.get(_key(resolved_view))
    return _with_places(entry[0], resolved_view) if entry else None


def _with_places(hud: ClientHud, resolved_view: ResolvedView) -> ClientHud:
    if not resolved_view.followers:
        return hud
    shown = (item for item in resolved_view.followers if _follower_key(item) in hud.elements)
    return replace(hud, places=tuple(round(number, 2) for item in shown for number in item.place))


def _follower_key(follower: Follower) -> str:
    return f"{follower.template}@{follower.entity}"


def _describe_all(resolved_view: ResolvedView, assets: Assets) -> Iterator[_Described | None]:
    """From the front, for as long as they fit in a message. A None is only a step of the work."""
    paints, room = [], _MESSAGE_BYTES_MAX
    for paint in paints_of(resolved_view.arrangement, assets, {}):
        paints.append(paint)
        yield None
    for family in _families(resolved_view, paints, assets):
        members = []
        for described in family:
            if (room := room - described.wire_bytes) < 0:
                return
            members.append(described)
            yield None
        yield from reversed(members)


def _families(
    resolved_view: ResolvedView, paints: list[Paint], assets: Assets
) -> Iterator[Iterator[_Described]]:
    """From the front: each element with its rows, and each follower with its elements."""
    arrangement, in_frame = resolved_view.arrangement, parts_in_frame(resolved_view, paints)
    backdrops = full_backdrops(arrangement)
    for index in reversed(range(len(paints))):
        element, paint = arrangement.elements[index], paints[index]
        matters = paint.parts or element.spec.BLOCKS or element.spec.label or element.blocks_pointer
        if element.is_clients or not matters:
            continue
        covered = index < (arrangement.first_live or 0)
        in_front = (arrangement.elements[n].rect for n in backdrops if n > index)
        if covered and any(is_inside(element.rect, rect) for rect in in_front):
            continue  # its text is as hidden as its picture
        yield _with_rows(element, paint, covered, in_frame[index], assets)
    if not backdrops:
        yield from (_with_copy(follower, assets) for follower in reversed(resolved_view.followers))


def _with_rows(
    element: Placed, paint: Paint, covered: bool, in_frame: int, assets: Assets
) -> Iterator[_Described]:
    yield _describe(element, paint, covered, in_frame, "", assets)
    spec = element.spec
    if isinstance(spec, List) and any(isinstance(it, Clipped) for it in paint.parts[in_frame:]):
        size = element.inner[2], spec.row_height
        for index, cells in enumerate(element.rows):
            row, text = row_paint(element, cells, assets), " ".join(cells)
            yield _describe_row(element.key, index, size, spec.pitch, text, row, paint.opacity)


def _with_copy(follower: Follower, assets: Assets) -> Iterator[_Described]:
    yield _describe_follower(key := _follower_key(follower))
    for element in follower.elements:
        if (paint := paint_of(element, assets)).parts:
            yield _describe(element, paint, False, 0, key, assets)


def _entry(message: hud_pb2.HudElement, more_bytes: int) -> tuple[_Described, int]:
    described = _Described(message, message.ByteSize() + len(message.key) + 8)
    return described, more_bytes + _MEMORY_PER_BYTE * described.wire_bytes


@cached_in(_elements, lambda it, *rest: (it.key, it.to_screen, it.change.revision, *rest[:-1]))
def _describe(
    element: Placed, paint: Paint, covered: bool, in_frame: int, follower: str, assets: Assets
) -> tuple[_Described, int]:
    message = element_message(element, paint, covered, in_frame, assets)
    if follower:
        message.key, message.parent, message.blocks_pointer = (
            follower + element.key,
            follower,
            False,
        )
    return _entry(message, paint.size_bytes)


@cached_in(_elements, lambda *key: key)
def _describe_row(
    key: str, index: int, size: Point, pitch: float, text: str, row: Paint, opacity: float
) -> tuple[_Described, int]:
    return _entry(row_message(key, index, size, pitch, text, row, opacity), row.size_bytes)


@cached_in(_elements, lambda key: key)
def _describe_follower(key: str) -> tuple[_Described, int]:
    return _entry(follower_message(key), 400)
