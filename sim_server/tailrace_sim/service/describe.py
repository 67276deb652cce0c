"""A world as the messages that describe it."""

import math
from collections.abc import Iterable

import numpy as np

from tailrace.contract.errors import NotFound
from tailrace.v1 import state_pb2
from tailrace_engine.core.entities import Entities
from tailrace_engine.core.paths import Paths
from tailrace_engine.features.audio.system import Audio
from tailrace_engine.features.events.log import Event, EventLog
from tailrace_engine.features.physics.contacts import Touch
from tailrace_engine.features.scripting.system import Scripts
from tailrace_engine.features.worldspaces.game import Game
from tailrace_engine.world import World
from tailrace_runtime.sounding import Voice


def describe_event(event: Event) -> state_pb2.Event:
    return state_pb2.Event(
        number=event.number,
        tick=event.tick,
        name=event.name,
        data_json=event.data,
        player=event.player,
    )


def add_contacts(state: state_pb2.State, touches: Iterable[Touch]) -> None:
    for touch in touches:
        first, second = touch.paths
        contact = state.contacts.add(
            tick=touch.tick, began=touch.began, first=first, second=second, impulse=touch.impulse
        )
        contact.point.x, contact.point.y = touch.point
        contact.normal.x, contact.normal.y = touch.normal


def describe_sound(audio: Audio, voice: Voice, volume: float) -> state_pb2.Sound:
    clip = audio.clips[voice.clip]
    return state_pb2.Sound(
        tick=voice.began,
        name=clip.name,
        voice=voice.id,
        volume=volume,
        pitch=voice.pitch,
        position=voice.position and state_pb2.Vector(x=voice.position[0], y=voice.position[1]),
        player=voice.player,
        variant=clip.variant,
    )


def set_sounds(state: state_pb2.State, audio: Audio, begun: Iterable[Voice], since: int) -> None:
    """Those that began after a tick. No step runs tick 0, so the first has its sounds too."""
    del state.sounds[:]
    wanted = (it for it in begun if it.began > since or not (since or state.tick == since))
    state.sounds.extend(describe_sound(audio, voice, voice.fade.last) for voice in wanted)


def describe_state(
    world: World, wanted: state_pb2.StateFilter, stepped: int | None = None
) -> state_pb2.State:
    """The parts of a world's state that a filter asks for.

    Runs on the world's thread. After a step, give the number of ticks that it ran.
    """
    since = -1 if stepped is None else world.tick - stepped
    state = state_pb2.State(
        tick=world.tick,
        digest="" if wanted.omit_digest else world.digest(),
        events=[
            describe_event(event) for event in world.get(EventLog).events if event.tick > since
        ],
        worldspace=world.get(Game).worldspace or "",
        room=world.get(Game).room or "",
    )
    add_contacts(state, (touch for touch in world.get(EventLog).contacts if touch.tick > since))
    if (audio := world.get(Audio)).clips:
        set_sounds(state, audio, audio.begun, since)
        state.playing.extend(
            describe_sound(audio, voice, voice.fade.at(world.tick)) for voice in audio.playing()
        )
    if not wanted.omit_scripts:
        for _, owner, name, fields in world.get(Scripts).states():
            path = world.entities.paths.path(owner) if owner else ""
            state.scripts.add(name=name, entity=path, fields_json=fields)
    if not wanted.omit_entities:
        add_entities(state, world.entities, _picked(world.entities.paths, wanted, stepped is None))
    return state


def _picked(paths: Paths, wanted: state_pb2.StateFilter, must_exist: bool) -> dict[int, str]:
    """The entities that a filter asks for, as their paths by ID."""
    ids = []
    for key in wanted.entities:
        try:
            found = paths.find(key) if must_exist else paths.find_if_any(key)
        except LookupError as error:
            raise NotFound(str(error)) from None
        if found is not None:
            ids.append(found)
    return {i: paths.path(i) for i in ids} if wanted.entities else paths.named


def add_entities(state: state_pb2.State, entities: Entities, paths: dict[int, str]) -> None:
    if not paths:
        return
    ids = np.fromiter(paths, np.int64)
    rows = entities.tree.ids.searchsorted(ids)
    motion = entities.motion
    own = motion.rows(ids)
    own = own[own >= 0]
    bodies = dict(
        zip(
            motion.ids[own].tolist(),
            zip(motion.velocity[own].tolist(), motion.spin[own].tolist(), strict=True),
            strict=True,
        )
    )
    places = (
        entities.hierarchy.matrices[rows, 4:].tolist(),
        entities.hierarchy.rotations[rows].tolist(),
    )
    for (entity_id, path), position, rotation in zip(paths.items(), *places, strict=True):
        entity = state.entities.add(path=path, rotation_deg=math.degrees(rotation))
        entity.position.x, entity.position.y = position
        (entity.velocity.x, entity.velocity.y), spin = bodies.get(entity_id, ((0, 0), 0))
        entity.angular_velocity_deg = math.degrees(spin)
