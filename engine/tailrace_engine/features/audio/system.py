"""The voices that are playing. No sample is touched here: viewers and files mix for themselves."""

import math
import random
from collections import deque
from collections.abc import Iterable

import numpy as np
from pydantic import TypeAdapter

from tailrace_engine.core.entities import Entities
from tailrace_engine.core.system import Phase, Seed, System, Tick, WorldError
from tailrace_engine.features.players.system import Players
from tailrace_runtime.arrays import Arrays, bytes_array
from tailrace_runtime.audio.clips import clips_of
from tailrace_runtime.sounding import EVERYONE, NEVER, Clip, Fade, Sounding, Voice
from tailrace_scene.core.problems import SceneError
from tailrace_scene.core.view import Point
from tailrace_scene.features.audio import limits
from tailrace_scene.features.camera.lens import Lens
from tailrace_scene.model.scene import Scene

_ENDED_KEPT_S = 1.1  # longer than the time between two frames of any clip
_LEAVING_S = 0.05  # the fade of a loop whose entity has gone
_EARSHOT_HEIGHTS = 3  # of the camera: as far as a wide screen hears a voice with no radius
_DIGITS = 4  # of volumes and pitches, which travel as text
_IDS = 2**32 - 1  # as many as the wire holds

_SAVED = TypeAdapter(tuple[int, list[Voice], list[Voice], list[tuple[tuple[int, str], Fade]]])


class Audio(System):
    """The system that keeps the voices and the buses. A scene with no sounds gives it no work."""

    name = "audio"
    phase = Phase.EFFECTS
    reads = ("entities", "voices")

    def __init__(self, scene: Scene, seed: Seed, entities: Entities, players: Players) -> None:
        self.clips = _clips_of(scene)
        self.voices: dict[int, Voice] = {}
        """By ID, oldest first, with those that ended lately."""
        self.begun: deque[Voice] = deque(maxlen=limits.SOUNDS_KEPT)
        self.just_begun: list[Voice] = []
        """All those of the last tick that had any. It is not state."""
        self.scripted = -1, 0
        """A tick, and how many sounds scripts have played in it."""
        self._scene, self._seed, self._entities = scene, seed.value, entities
        self._variants: dict[str, list[int]] = {}
        for index, clip in enumerate(self.clips):
            self._variants.setdefault(clip.name, []).append(index)
        self._count = 0
        self._cameras = players.cameras
        self._buses: dict[tuple[int, str], Fade] = {}
        self._listed: tuple[Voice, ...] | None = None
        self._moved_to: dict[int, Point] = {}
        self._positions = np.empty(0, complex)
        self._followers = self._followed = np.empty(0, np.int64)
        self._tidies_at = NEVER
        players.left.connect(self._forget)
        players.hud.pressed.connect(lambda player, name: self.play(name, player=player))

    def playing(self) -> list[Voice]:
        """Each with its position now."""
        tick = self._entities.tick
        return [voice for voice in self._placed_voices() if voice.ends > tick]

    def get(self, voice_id: int) -> Voice | None:
        voice = self.voices.get(voice_id)
        return voice if voice and voice.ends > self._entities.tick else None

    def play(
        self,
        name: str,
        *,
        at: Point | None = None,
        entity: int = 0,
        player: int = EVERYONE,
        volume: float = 1,
        pitch: float = 1,
        radius: float | None = None,
        fade_ticks: int = 0,
        is_carried: bool = False,
    ) -> int:
        """Returns the voice's ID, even if others of higher priority leave it no room."""
        self._count += 1
        tick, sound, clip = self._entities.tick, self._scene.sounds[name], self._variants[name][0]
        chosen = sound.volume[0], sound.pitch[0]
        if len(sound.file) > 1 or chosen != (sound.volume[1], sound.pitch[1]):
            chance = random.Random(self._seed << 64 | self._count)
            clip = chance.choice(self._variants[name])
            chosen = chance.uniform(*sound.volume), chance.uniform(*sound.pitch)
        volume, pitch = _volume(chosen[0] * volume), _pitch(chosen[1] * pitch)
        fade = Fade(tick, fade_ticks, 0 if fade_ticks else volume, volume)
        position = self._position_of(entity) if entity else at
        voice = Voice(
            self._count % _IDS or _IDS, clip, tick, player, chosen, fade, played_s=0.0, pitch=pitch,
            stops=False, ends=NEVER, position=position, radius=radius, entity=entity,
            is_carried=is_carried,
        )  # fmt: skip
        if not (is_carried or self._make_room(voice)):
            return voice.id
        self._put(voice)
        self.begun.append(voice := self.voices[voice.id])
        if self.just_begun and self.just_begun[0].began != tick:
            self.just_begun = []
        self.just_begun.append(voice)
        return voice.id

    def change(
        self, voice_id: int, volume: float | None, pitch: float | None, fade_ticks: int = 0
    ) -> None:
        """One that is over or is stopping stays as it is."""
        if (voice := self.get(voice_id)) is None or voice.stops:
            return
        now = self._as_of_now(voice)
        if volume is not None and (volume := _volume(voice.chosen[0] * volume)) != now.fade.last:
            now = now._replace(fade=now.fade.to(now.fade.tick, fade_ticks, volume))
        if pitch is not None:
            now = now._replace(pitch=_pitch(voice.chosen[1] * pitch))
        if (now.fade.last, now.pitch) != (voice.fade.last, voice.pitch):
            self._put(now)

    def place(self, voice_id: int, at: Point | None, entity: int, radius: float | None) -> None:
        if (voice := self.get(voice_id)) is not None:
            position = self._position_of(entity) if entity else at
            self._put(voice._replace(position=position, entity=entity, radius=radius))
            self._moved_to.pop(voice_id, None)

    def stop(self, voice_id: int, fade_ticks: int = 0) -> None:
        """A second stop can only make it end sooner."""
        voice, tick = self.get(voice_id), self._entities.tick
        if voice is None or (voice.stops and voice.ends <= tick + fade_ticks):
            return
        if voice.began == tick and not fade_ticks:  # so nobody has heard it
            self._unlist()
            del self.voices[voice_id]
            return
        now = self._as_of_now(voice)
        self._put(now._replace(fade=now.fade.to(tick, fade_ticks, 0), stops=True))

    def set_bus(self, player: int, name: str, volume: float, fade_ticks: int) -> None:
        old = self._buses.get((player, name), Fade(0, 0, 1, 1))
        if volume != old.last:
            fade = old.to(self._entities.tick, fade_ticks, volume)
            self._buses = self._buses | {(player, name): fade}

    def sounding(self) -> Sounding | None:
        if not self.clips:
            return None
        voices, is_paused = self._list(), not self._entities.clock.span
        return Sounding(self._scene, self.clips, voices, self._positions, self._buses, is_paused)

    def start(self) -> None:
        self._follow_entities()

    def step(self, tick: Tick) -> None:
        if not self.voices:
            return
        if tick.number >= self._tidies_at:
            self._unlist()
            oldest = tick.number - self._ended_kept_ticks
            self.voices = {key: it for key, it in self.voices.items() if it.ends > oldest}
            self._note_next_tidying(self.voices.values())
        self._follow_entities()

    def save(self) -> Arrays:
        if not self.clips:
            return {}
        state = self._count, self._placed_voices(), list(self.begun), list(self._buses.items())
        return {"voices": bytes_array(_SAVED.dump_json(state))}

    def load(self, saved: Arrays) -> None:
        if not saved:
            return
        self._count, voices, begun, buses = _SAVED.validate_json(saved["voices"].tobytes())
        if not all(0 <= voice.clip < len(self.clips) for voice in (*voices, *begun)):
            raise ValueError("a voice plays a sound that the scene lacks")
        self.voices, self.begun = {it.id: it for it in voices}, deque(begun, limits.SOUNDS_KEPT)
        self._buses = dict(buses)
        self._listed, self._moved_to = None, {}
        self._note_next_tidying(voices)

    @property
    def _ended_kept_ticks(self) -> int:
        return math.ceil(_ENDED_KEPT_S * self._scene.tick_hz)

    def _note_next_tidying(self, voices: Iterable[Voice]) -> None:
        self._tidies_at = min((self._tidied_at(voice) for voice in voices), default=NEVER)

    def _tidied_at(self, voice: Voice) -> int:
        """At a whole second, so that many go together."""
        tick_hz = self._scene.tick_hz
        return -(-(voice.ends + self._ended_kept_ticks) // tick_hz) * tick_hz

    def _as_of_now(self, voice: Voice) -> Voice:
        tick = self._entities.tick
        played_s = voice.played_s_at(tick, self._scene.tick_hz)
        return voice._replace(fade=voice.fade.from_tick(tick), played_s=played_s)

    def _put(self, voice: Voice) -> None:
        clip, fade, ends = self.clips[voice.clip], voice.fade, NEVER
        if clip.loop is None:
            left_s = (clip.length_s - voice.played_s) / voice.pitch
            ends = fade.tick + max(math.ceil(left_s * self._scene.tick_hz - 1e-9), 1)
        if voice.stops:
            ends = min(ends, fade.tick + fade.ticks)
        self._unlist()
        self.voices[voice.id] = voice = voice._replace(ends=ends)
        self._tidies_at = min(self._tidies_at, self._tidied_at(voice))

    def _make_room(self, new: Voice) -> bool:
        """Among its own audience. Of those that are worth the least, the oldest gives way."""
        tick, seat = new.began, new.player
        live = (it for it in self.voices.values() if it.ends > tick and not it.is_carried)
        rivals = [voice for voice in live if voice.player == seat]
        if len(rivals) < self._scene.audio.voices:
            return True
        self._unlist()
        lenses = [self._cameras.lens(seat) for seat in self._cameras.rigs]

        def worth(voice: Voice) -> tuple[bool, bool, int, bool]:
            sound = self.clips[voice.clip].sound
            place = self._moved_to.get(voice.id, voice.position)
            is_near = any(_is_in_earshot(place, voice.radius, lens) for lens in lenses)
            return not voice.stops, is_near, sound.priority, sound.loop

        if worth(least := min(rivals, key=worth)) > worth(new):
            return False
        self.stop(least.id)
        return True

    def _position_of(self, entity_id: int) -> Point:
        x, y = self._entities.hierarchy.matrices[self._entities.tree.row(entity_id), 4:].tolist()
        return x, y

    def _placed_voices(self) -> list[Voice]:
        """Between changes, only an array has the positions of those that follow entities."""
        self._note_positions()
        moved_to = self._moved_to
        return [
            voice._replace(position=moved_to[voice.id]) if voice.id in moved_to else voice
            for voice in self.voices.values()
        ]

    def _note_positions(self) -> None:
        if (listed := self._listed) is not None and len(self._followers):
            places = self._positions[self._followers].tolist()
            for index, place in zip(self._followers.tolist(), places, strict=True):
                self._moved_to[listed[index].id] = place.real, place.imag

    def _unlist(self) -> None:
        self._note_positions()
        self._listed = None

    def _list(self) -> tuple[Voice, ...]:
        if self._listed is None:
            voices = self._listed = tuple(self.voices.values())
            self._moved_to = {key: it for key, it in self._moved_to.items() if key in self.voices}
            places = (self._moved_to.get(voice.id, voice.position) for voice in voices)
            self._positions = np.array([complex(*it) if it else math.nan for it in places], complex)
            ids = np.array([voice.entity for voice in voices], np.int64)
            self._followers = np.flatnonzero(ids)
            self._followed = ids[self._followers]
        return self._listed

    def _follow_entities(self) -> None:
        voices = self._list()
        if not len(self._followed):
            return
        rows = self._entities.tree.rows(self._followed)
        if rows.min() < 0:
            for index in self._followers[rows < 0].tolist():
                self._let_go(voices[index].id)
            self._follow_entities()
            return
        self._positions = self._positions.copy()  # a snapshot may hold the last
        places = self._entities.hierarchy.matrices[rows, 4:]
        self._positions[self._followers] = np.ascontiguousarray(places).view(complex)[:, 0]

    def _let_go(self, voice_id: int) -> None:
        """Its entity is gone. It rings on where that was, unless it would for ever."""
        self._unlist()
        voice = self.voices[voice_id] = self.voices[voice_id]._replace(entity=0)
        if self.clips[voice.clip].loop:
            self.stop(voice_id, math.ceil(_LEAVING_S * self._scene.tick_hz))

    def _forget(self, player: int) -> None:
        for voice in [voice for voice in self.voices.values() if voice.player == player]:
            self.stop(voice.id)
        if any(seat == player for seat, _ in self._buses):
            self._buses = {key: fade for key, fade in self._buses.items() if key[0] != player}


def _is_in_earshot(position: Point | None, radius: float | None, lens: Lens) -> bool:
    """Roughly, since the world does not know each viewer's screen."""
    reach = radius or _EARSHOT_HEIGHTS * lens.height / lens.zoom
    return position is None or math.dist(position, lens.position) < reach


def _clips_of(scene: Scene) -> tuple[Clip, ...]:
    try:
        return clips_of(scene)
    except SceneError as error:
        raise WorldError(str(error)) from None


def _volume(volume: float) -> float:
    return round(float(min(volume, limits.VOLUME_MAX)), _DIGITS)


def _pitch(pitch: float) -> float:
    return round(float(min(max(pitch, limits.PITCH_MIN), limits.PITCH_MAX)), _DIGITS)
