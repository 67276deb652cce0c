"""What a world says is sounding. It is the same for every viewer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from tailrace_runtime.arrays import Array
from tailrace_runtime.samples import RATE_HZ
from tailrace_scene.core.view import Point
from tailrace_scene.features.audio.model import Sound
from tailrace_scene.model.scene import Scene

EVERYONE = 0
NEVER = 2**62


@dataclass(frozen=True, eq=False)
class Clip:
    """One variant of a sound."""

    id: str
    """It names the samples, whichever scene has them."""
    name: str
    sound: Sound
    variant: int
    frames: int
    loop: tuple[int, int] | None
    """The frame that it goes back to, and the one that it goes back from."""
    content: bytes | None = field(repr=False)
    """Its file, or None for a synth."""

    @property
    def length_s(self) -> float:
        return self.frames / RATE_HZ


class Fade(NamedTuple):
    """A volume that goes in a straight line from one value to another, and stays there."""

    tick: int
    ticks: int
    first: float
    last: float

    def at(self, tick: int) -> float:
        if tick >= self.tick + self.ticks:
            return self.last
        return self.first + (self.last - self.first) * (tick - self.tick) / self.ticks

    def to(self, tick: int, ticks: int, volume: float) -> "Fade":
        return Fade(tick, ticks, self.at(tick), volume)

    def from_tick(self, tick: int) -> "Fade":
        """The same line, from a later tick on."""
        return self.to(tick, max(self.tick + self.ticks - tick, 0), self.last)


class Voice(NamedTuple):
    """One playing of a sound. A change makes another with the same ID, from that tick on."""

    id: int
    clip: int
    began: int
    player: int
    chosen: tuple[float, float]
    """The volume and the pitch that the seed chose, which those that are given multiply."""
    fade: Fade
    """Its tick is that of the last change."""
    played_s: float
    """Of the clip by that tick, with each round of a loop counted."""
    pitch: float
    stops: bool
    """When the fade ends."""
    ends: int
    """The first tick at which it is over."""
    position: Point | None
    radius: float | None
    entity: int
    """The one that it follows, or 0."""
    is_carried: bool
    """It is an entity's `sound`. Far ones are many and unheard, so only listeners limit them."""

    def played_s_at(self, tick: int, tick_hz: int) -> float:
        return self.played_s + (tick - self.fade.tick) * self.pitch / tick_hz


@dataclass(frozen=True, eq=False)
class Sounding:
    """A tick's voices. Each field stays the same object for as long as it does not change."""

    scene: Scene
    clips: tuple[Clip, ...]
    voices: tuple[Voice, ...]
    """Those that ended lately too, since a viewer skips ticks."""
    positions: Array
    """Of each voice now, as a complex number. It is NaN for one that has none."""
    buses: Mapping[tuple[int, str], Fade]
    """The volumes that scripts have set, by player and bus."""
    is_paused: bool = False
    """Whether game time stands still, which silences the loops that have a place in the world."""
