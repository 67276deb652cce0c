"""What one viewer hears: a stream of cues and levels, which a browser or the mixer plays."""

import math

import numpy as np

from tailrace.v1 import audio_pb2
from tailrace_runtime.arrays import Array
from tailrace_runtime.samples import RATE_HZ
from tailrace_runtime.snapshot import Snapshot
from tailrace_runtime.sounding import EVERYONE, Sounding, Voice
from tailrace_runtime.views import resolve_view
from tailrace_scene.core.view import ViewSpec

FULL_LEVEL = 1000
LIVE_LEVELS_HZ = 8
_SILENT_VIEWS = 3  # with no radius: half-views from the centre at which a voice is silent
_FRESH_S = 0.25  # a live voice that began and ended longer ago than this is not worth hearing
_AUDIBLE = 0.02  # a quieter voice ducks nothing


class Listener:
    """Give it one view's snapshots in order. It says what has changed for that view's ears."""

    def __init__(self, *, is_live: bool) -> None:
        """A live one sends levels only a few times a second, and skips what is long over."""
        self._is_live = is_live
        self._tick: int | None = None
        self._levels_due = 0
        self._voices: tuple[Voice, ...] | None = None
        self._buses: object = None
        self._known: dict[int, tuple[Voice, int, int]] = {}
        """The voices that the client has, with their levels."""
        self._ducked: dict[str, float] = {}
        """For each bus that ducks, how far down it is, from 0 to 1."""

    def update(self, snapshot: Snapshot, view_spec: ViewSpec) -> audio_pb2.Audio | None:
        """None if there is nothing to say. A message must be sent, as later ones build on it."""
        sounding, tick, last = snapshot.sounding, snapshot.tick, self._tick
        if sounding is None or (last is not None and tick <= last):
            return None
        is_same = sounding.voices is self._voices and sounding.buses is self._buses
        if is_same and tick < self._levels_due:
            return None
        self._tick, self._voices, self._buses = tick, sounding.voices, sounding.buses
        tick_hz = sounding.scene.tick_hz
        period = max(tick_hz // LIVE_LEVELS_HZ, 1) if self._is_live else 1
        if moves := tick >= self._levels_due:
            self._levels_due = tick + period
        message = audio_pb2.Audio(tick=tick, ramp_ticks=period)
        if last is None:
            message.clips.extend(_described_clips(sounding))
        heard = self._heard(snapshot, sounding, view_spec, last)
        before, self._known = self._known, {}
        levels: list[int] = []
        for voice, left, right in heard:
            old = before.pop(voice.id, None)
            if old is None or (old[0] is not voice and _course(old[0]) != _course(voice)):
                _add_cue(message, voice)
            if old is not None and not moves:
                _, left, right = old
            elif old is None or old[1:] != (left, right):
                levels += voice.id, left, right
            self._known[voice.id] = voice, left, right
        message.levels.extend(levels)
        message.dropped.extend(key for key, (voice, _, _) in before.items() if voice.ends > tick)
        return message if last is None or levels or message.cues or message.dropped else None

    def _heard(
        self, snapshot: Snapshot, sounding: Sounding, view_spec: ViewSpec, last: int | None
    ) -> list[tuple[Voice, int, int]]:
        """The voices that are audible, up to the limit, with their levels left and right."""
        tick, scene, known = snapshot.tick, sounding.scene, self._known
        since = tick if last is None else last
        if self._is_live:
            since = max(since, tick - math.ceil(_FRESH_S * scene.tick_hz))
        lefts, rights = _placed(snapshot, sounding, view_spec)
        seats = EVERYONE, view_spec.player
        found = [
            (voice, left, right)
            for voice, left, right in zip(sounding.voices, lefts, rights, strict=True)
            if (left or right)
            and voice.player in seats
            and (voice.ends > tick or voice.began > since or voice.id in known)
        ]
        carried = [item for item in found if item[0].is_carried and item[0].ends > tick]
        if len(carried) > scene.audio.voices:

            def rank(item: tuple[Voice, float, float]) -> tuple[int, bool, float]:
                voice, left, right = item
                # One that is heard already has an edge, so that two alike do not take turns.
                loudness = max(left, right) * voice.fade.at(tick) * (2 if voice.id in known else 1)
                priority = sounding.clips[voice.clip].sound.priority
                return -priority, voice.position is not None, -loudness

            unheard = {item[0].id for item in sorted(carried, key=rank)[scene.audio.voices :]}
            found = [item for item in found if item[0].id not in unheard]
        gains = self._bus_gains(sounding, found, tick, last, view_spec.player)
        return [
            (voice, round(left * gains[voice.clip]), round(right * gains[voice.clip]))
            for voice, left, right in found
        ]

    def _bus_gains(
        self,
        sounding: Sounding,
        heard: list[tuple[Voice, float, float]],
        tick: int,
        last: int | None,
        player: int,
    ) -> dict[int, float]:
        """By clip, where FULL_LEVEL changes nothing."""
        clips, settings = sounding.clips, sounding.scene.audio.buses
        buses = {voice.clip: clips[voice.clip].sound.bus for voice, _, _ in heard}
        gains = {}
        for name in {*buses.values(), *settings}:
            shared, own = (sounding.buses.get((seat, name)) for seat in (EVERYONE, player or -1))
            gain = settings[name].volume if name in settings else 1
            gains[name] = gain * math.prod(fade.at(tick) for fade in (shared, own) if fade)
        plain = dict(gains)
        for name, bus in settings.items():
            if (duck := bus.duck) is None:
                continue
            is_ducked = any(
                buses[voice.clip] in duck.by
                and voice.ends > tick
                and max(left, right) * voice.fade.at(tick) * plain[buses[voice.clip]] > _AUDIBLE
                for voice, left, right in heard
            )
            depth, takes_s = float(is_ducked), duck.attack_s if is_ducked else duck.release_s
            if last is not None and takes_s:
                step, was = (tick - last) / sounding.scene.tick_hz / takes_s, self._ducked[name]
                depth = min(max(depth, was - step), was + step)
            self._ducked[name] = depth
            gains[name] *= 1 - depth * (1 - duck.volume)
        return {clip: FULL_LEVEL * gains[name] for clip, name in buses.items()}


def _described_clips(sounding: Sounding) -> list[audio_pb2.Clip]:
    return [
        audio_pb2.Clip(
            id=clip.id,
            name=clip.name,
            length_s=clip.length_s,
            loop_start_s=clip.loop[0] / RATE_HZ if clip.loop else 0,
            loop_end_s=clip.loop[1] / RATE_HZ if clip.loop else 0,
        )
        for clip in sounding.clips
    ]


def _placed(
    snapshot: Snapshot, sounding: Sounding, view_spec: ViewSpec
) -> tuple[list[float], list[float]]:
    """Each voice's gain left and right, by where it is on this screen."""
    if not (is_placed := ~np.isnan(sounding.positions)).any():
        return [1.0] * len(is_placed), [1.0] * len(is_placed)
    view, viewport = resolve_view(snapshot, view_spec), view_spec.viewport
    a, b, c, d, _, _ = view.world_transform
    offsets: Array = np.where(is_placed, sounding.positions - complex(*view.centre), 0)
    across = (a * offsets.real + c * offsets.imag) / viewport.width
    down = (b * offsets.real + d * offsets.imag) / viewport.height
    half_views = 2 * np.maximum(np.abs(across), np.abs(down))
    radii = np.array([voice.radius or math.nan for voice in sounding.voices])
    falloff = np.where(
        np.isnan(radii),
        (_SILENT_VIEWS - half_views) / (_SILENT_VIEWS - 1),
        1 - abs(offsets) / radii,
    )
    gains, angles = falloff.clip(0, 1), (across.clip(-1, 1) + 1) * (math.pi / 4)
    if sounding.is_paused:
        gains *= [sounding.clips[voice.clip].loop is None for voice in sounding.voices] | ~is_placed
    left, right = (np.minimum(math.sqrt(2) * side(angles), 1) * gains for side in (np.cos, np.sin))
    return left.tolist(), right.tolist()


def _course(voice: Voice) -> object:
    return voice.fade, voice.pitch, voice.stops


def _add_cue(message: audio_pb2.Audio, voice: Voice) -> None:
    fade = voice.fade
    cue = message.cues.add(
        voice=voice.id, clip=voice.clip, tick=fade.tick, pitch=voice.pitch, volume=fade.last
    )
    if voice.played_s:
        cue.played_s = voice.played_s
    if fade.ticks:
        cue.fade_from, cue.fade_ticks = fade.first, fade.ticks
    if voice.stops:
        cue.stops = True
