"""What a scene's scripts are written against. `docs/scripts.md` is the guide."""

from tailrace.script._entity import Entity, Group
from tailrace.script._events import ClientEvent, Contact, Hit, InputEvent, KeyEvent, PointerEvent
from tailrace.script._script import Script
from tailrace.script._world import Camera, Field, Fluid, Game, Player, World

__all__ = [
    "Camera",
    "ClientEvent",
    "Contact",
    "Entity",
    "Field",
    "Fluid",
    "Game",
    "Group",
    "Hit",
    "InputEvent",
    "KeyEvent",
    "Player",
    "PointerEvent",
    "Script",
    "World",
]
