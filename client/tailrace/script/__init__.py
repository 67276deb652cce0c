"""What a scene's scripts are written against. `docs/guide/scripts.md` is the guide."""

from tailrace.script._audio import Audio
from tailrace.script._camera import Camera
from tailrace.script._entity import Entity, Group, Region
from tailrace.script._events import (
    AnimationEnd,
    ClientEvent,
    Contact,
    Hit,
    InputEvent,
    KeyEvent,
    PointerEvent,
    PressEvent,
    SlideEvent,
    StickEvent,
    TextEvent,
    WheelEvent,
)
from tailrace.script._hud import Hud
from tailrace.script._leaderboard import Leaderboard, Score
from tailrace.script._paths import FlowField
from tailrace.script._player import Player
from tailrace.script._script import Script
from tailrace.script._tiles import TileLayer
from tailrace.script._vec import Vec
from tailrace.script._world import Field, Fluid, Game, Params, World

__all__ = [
    "AnimationEnd",
    "Audio",
    "Camera",
    "ClientEvent",
    "Contact",
    "Entity",
    "Field",
    "FlowField",
    "Fluid",
    "Game",
    "Group",
    "Hit",
    "Hud",
    "InputEvent",
    "KeyEvent",
    "Leaderboard",
    "Params",
    "Player",
    "PointerEvent",
    "PressEvent",
    "Region",
    "Score",
    "Script",
    "SlideEvent",
    "StickEvent",
    "TextEvent",
    "TileLayer",
    "Vec",
    "WheelEvent",
    "World",
]
