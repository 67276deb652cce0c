"""What a scene's scripts are written against. `docs/scripts.md` is the guide."""

from tailrace.script._events import InputEvent, KeyEvent, PointerEvent
from tailrace.script._script import Script
from tailrace.script._world import Camera, Entity, Fluid, Player, World

__all__ = [
    "Camera",
    "Entity",
    "Fluid",
    "InputEvent",
    "KeyEvent",
    "Player",
    "PointerEvent",
    "Script",
    "World",
]
