"""Finds the UI elements that overlap or leave the screen on common devices."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tailrace_scene.core.color import rgba
from tailrace_scene.core.limits import PROBLEMS_SHOWN_MAX
from tailrace_scene.core.problems import Problem
from tailrace_scene.core.view import ScreenRect, Viewport
from tailrace_scene.features.ui.layout.arrangement import Arrangement, Arranger
from tailrace_scene.features.ui.layout.changes import Changes
from tailrace_scene.features.ui.layout.devices import DEVICES
from tailrace_scene.features.ui.layout.placed import Placed
from tailrace_scene.model.scene import Scene

_SLACK_PX = 0.5
_AS_CONTROLLER = ", as a controller"
_BACKDROPS = ("panel", "image", "progress")  # another that lies wholly on one of these is meant to

_Fault = tuple[Placed, str]


def layout_faults(scene: Scene) -> list[Problem]:
    """The faults of the screens as the file shows them, and then of each screen by itself."""
    arranger, names = Arranger(scene.screens), dict.fromkeys(item.name for item in scene.screens)
    alone = (Changes(screens={other: other == name for other in names}) for name in names)
    found: dict[tuple[str, str], dict[str, None]] = {}
    devices = dict(DEVICES)
    if any(screen.device == "controller" for screen in scene.screens):
        phones = ((name, viewport) for name, viewport in DEVICES.items() if viewport.touch)
        devices |= {name + _AS_CONTROLLER: replace(it, controller=True) for name, it in phones}
    for changes in Changes(), *alone:
        for device, viewport in devices.items():
            arrangement = arranger.solve(changes, viewport)
            for element, fault in (*_strays(arrangement), *_overlaps(arrangement)):
                found.setdefault((_key(element), f"{_label(element)} {fault}"), {})[device] = None
    return [
        Problem(key, f"{fault} on {_listed(list(where), devices)}")
        for (key, fault), where in found.items()
    ]


def _strays(arrangement: Arrangement) -> Iterator[_Fault]:
    viewport, elements = arrangement.viewport, arrangement.elements
    view = 0, 0, viewport.width, viewport.height
    for element in filter(_shows_something, elements):
        root = element
        while root.parent >= 0:
            root = elements[root.parent]
        if not _is_inside(element.rect, view):
            yield element, "leaves the screen"
        elif root.spec.within != "view" and not _is_inside(element.rect, viewport.safe_rect):
            yield element, "leaves the safe area"


def _overlaps(arrangement: Arrangement) -> Iterator[_Fault]:
    shown = list(filter(_shows_something, arrangement.elements[arrangement.first_live or 0 :]))
    rects = np.array([element.rect for element in shown]).reshape(-1, 4)
    starts, ends = rects[:, :2], rects[:, :2] + rects[:, 2:]
    shared = np.minimum(ends[:, None], ends) - np.maximum(starts[:, None], starts)
    count, safe_rect = 0, arrangement.viewport.safe_rect
    for front, back in np.argwhere(np.tril((shared > _SLACK_PX).all(axis=2), -1)).tolist():
        over, under = shown[front], shown[back]
        lies_on_it = _is_inside(over.rect, under.rect) or _is_inside(safe_rect, under.rect)
        is_backdrop = under.spec.kind in _BACKDROPS and lies_on_it
        if not over.key.startswith(under.key + ".") and not is_backdrop:
            yield over, f"overlaps {_label(under)}"
            if (count := count + 1) == PROBLEMS_SHOWN_MAX:
                return


def _shows_something(element: Placed) -> bool:
    spec = element.spec
    is_bare = spec.kind == "panel" and not (spec.holds or spec.border_width)
    return not is_bare or rgba(element.background)[3] > 0


def _is_inside(inner: ScreenRect, outer: ScreenRect) -> bool:
    return all(
        outer[axis] - _SLACK_PX <= inner[axis]
        and inner[axis] + inner[axis + 2] <= outer[axis] + outer[axis + 2] + _SLACK_PX
        for axis in (0, 1)
    )


def _key(element: Placed) -> str:
    screen, root, *below = element.key[1:].split(".")
    return f"screens[{screen}].elements[{root}]" + "".join(f".children[{n}]" for n in below)


def _label(element: Placed) -> str:
    name = element.spec.name or element.text[:24]
    return f'the {element.spec.kind} "{name}"' if name else f"a nameless {element.spec.kind}"


def _listed(names: list[str], devices: dict[str, Viewport]) -> str:
    if DEVICES.keys() <= set(names):
        return "every device"
    return "; ".join(f"{name} ({devices[name].width:g}x{devices[name].height:g})" for name in names)
