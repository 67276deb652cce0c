"""A call that a timer is to make, in a form that can be saved: whose method, and with what."""

import functools
import inspect
from collections.abc import Sequence
from types import FunctionType, MethodType
from typing import Literal, NamedTuple

from pydantic import BaseModel

from tailrace.script import Script
from tailrace_engine.features.scripting.faults import call_fault
from tailrace_engine.features.scripting.handles.audio import AudioHandle
from tailrace_engine.features.scripting.handles.entity import EntityHandle
from tailrace_engine.features.scripting.handles.group import GroupHandle
from tailrace_engine.features.scripting.handles.hud import HudHandle

Kind = Literal["script", "entity", "group", "hud", "world", "audio"]

HANDLE_METHODS: dict[Kind, tuple[str, ...]] = {
    "entity": ("destroy", "play", "apply_impulse", "apply_force", "apply_torque", "drop_through"),
    "group": ("destroy",),
    "hud": ("set_text", "set_value", "show", "hide", "enable", "show_screen", "hide_screen"),
    "world": ("emit",),
    "audio": ("play", "stop", "cross_fade", "set_bus"),
}


class Callee(NamedTuple):
    """The method that a timer calls, and the object that it belongs to."""

    kind: Kind
    ids: tuple[int, ...]
    """A script's number, the IDs of entities, or a HUD's player and any entity that it is of."""
    method: str


def callee_of(world: object, method: object, arguments: Sequence[object]) -> Callee:
    """The Callee for a bound method.

    Raises ValueError unless a timer can call it with these arguments.
    """
    if isinstance(method, MethodType):
        owner, name = method.__self__, method.__name__
        callee = _named(world, owner, name)
        if callee is not None and getattr(owner, name, None) == method:
            if fault := _fault(method.__func__, callee.kind == "script", len(arguments)):
                raise ValueError(f"for this timer, {name} {fault}")
            return callee
    raise ValueError(
        "a timer is saved with the world, so give it a method without calling it, as in "
        f"self.ring or entity.destroy, and then any arguments; it cannot keep {_shown(method)}"
    )


def is_script_method(script: Script, name: str) -> bool:
    """Whether a name is that of the author's own method.

    Any other stored name must never be called.
    """
    is_inherited = name.startswith("__") or hasattr(BaseModel, name)
    return not is_inherited and isinstance(getattr(script, name, None), MethodType)


def _named(world: object, owner: object, name: str) -> Callee | None:
    match owner:
        case Script():
            is_own = is_script_method(owner, name)
            return Callee("script", (owner._number,), name) if is_own else None
        case EntityHandle():
            callee = Callee("entity", (owner.id,), name)
        case GroupHandle():
            callee = Callee("group", tuple(owner.ids.tolist()), name)
        case HudHandle():
            ids = (owner._player, owner._entity) if owner._entity else (owner._player,)
            callee = Callee("hud", ids, name)
        case AudioHandle():
            callee = Callee("audio", (), name)
        case _ if owner is world:
            callee = Callee("world", (), name)
        case _:
            return None
    return callee if name in HANDLE_METHODS[callee.kind] else None


@functools.lru_cache(maxsize=1024)
def _fault(function: FunctionType, takes_world: bool, count: int) -> str | None:
    if takes_world:
        return call_fault(function, ("world", *(f"argument{n + 1}" for n in range(count))))
    if call_fault(function, ("",) * count):
        wanted = ", ".join(list(inspect.signature(function).parameters)[1:])
        return f"takes ({wanted}), and not {count} argument{'s' * (count != 1)} by position"
    return None


def _shown(value: object) -> str:
    return str(getattr(value, "__qualname__", None) or repr(value)[:40]).replace("Handle", "")
