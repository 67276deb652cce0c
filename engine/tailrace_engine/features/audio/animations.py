"""Plays the sounds that sprites have for frames of their animations."""

from pydantic import TypeAdapter

from tailrace_engine.core.entities import Entities
from tailrace_engine.core.system import Phase, System, Tick
from tailrace_engine.core.tables.changes import ChangeReader
from tailrace_engine.features.audio.system import Audio
from tailrace_runtime.arrays import Arrays, bytes_array
from tailrace_scene.features.audio import limits

_SAVED = TypeAdapter(dict[int, tuple[str, int]])


class AnimationSounds(System):
    name = "animation sounds"
    phase = Phase.EFFECTS
    reads = ("entities", "voices")
    writes = ("voices",)

    def __init__(self, entities: Entities, audio: Audio) -> None:
        self._entities, self._audio = entities, audio
        self._changes = ChangeReader(entities.sprites)
        self._sounding: set[int] = set()
        """The entities whose animation has sounds."""
        self._shown: dict[int, tuple[str, int]] = {}
        """For each of those: its animation, and how many frames of it have begun."""

    def start(self) -> None:
        self._advance()

    def step(self, tick: Tick) -> None:
        self._advance()

    def save(self) -> Arrays:
        return {"shown": bytes_array(_SAVED.dump_json(self._shown))} if self._shown else {}

    def load(self, saved: Arrays) -> None:
        self._shown = _SAVED.validate_json(saved["shown"].tobytes()) if saved else {}
        self._changes.restart()

    def _advance(self) -> None:
        if not self._audio.clips:
            return
        self._follow_edits()
        entities, before, self._shown = self._entities, self._shown, {}
        cues: list[tuple[str, int]] = []
        for entity_id in sorted(self._sounding):
            spec, since, played_ms, _ = entities.sprites.values(entity_id)
            sprite, timeline = spec.value, entities.library.sprite(spec).timeline
            assert timeline is not None
            played_ms += (
                float(entities.library.elapsed_ms(entities.clock.now - since)) * sprite.speed
            )
            count = timeline.count_at(played_ms)
            animation, last = before.get(entity_id, (None, 0))
            last = last if animation == sprite.animation and last <= count else 0
            self._shown[entity_id], begun = (sprite.animation, count), timeline.frames(last, count)
            cues += (
                (sound.play, entity_id)
                for sound in sprite.sounds
                if sound.animation == sprite.animation and not set(begun).isdisjoint(sound.frames)
            )
        for name, entity_id in cues[: limits.AUTOMATIC_CUES_PER_TICK_MAX]:
            self._audio.play(name, entity=entity_id)

    def _follow_edits(self) -> None:
        sprites = self._entities.sprites
        if (changed := self._changes.take()) is None:
            changed, self._sounding = set(sprites.ids.tolist()), set()
        for entity_id in changed:
            sprite = sprites.get(entity_id)
            has_sounds = sprite and any(it.animation == sprite.animation for it in sprite.sounds)
            (self._sounding.add if has_sounds else self._sounding.discard)(entity_id)
