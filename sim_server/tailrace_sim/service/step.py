"""A step, and the state that it answers with: all its events, contacts and sounds."""

from tailrace.v1 import session_pb2, state_pb2
from tailrace_engine.features.audio.system import Audio
from tailrace_engine.world import World
from tailrace_scene.core import limits
from tailrace_scene.features.audio.limits import SOUNDS_KEPT
from tailrace_sim.service.describe import add_contacts, describe_state, set_sounds
from tailrace_sim.service.events import events_of_step
from tailrace_sim.sessions.session import Session


async def step(session: Session, request: session_pb2.StepRequest) -> state_pb2.State:
    await session.wait_for(request.wait_for)

    def read(world: World, ticks: int) -> state_pb2.State:
        state = describe_state(world, request.filter, ticks)
        if len(state.events) == limits.EVENTS_KEPT:  # the world has forgotten any before these
            own = [event for event in emitted if event.tick > world.tick - ticks]
            if len(own) > limits.EVENTS_KEPT:
                after = before if len(own) == emitted.maxlen else own[0].number - 1
                del state.events[:]
                state.events.extend(events_of_step(own, after))
        if len(state.contacts) == limits.EVENTS_KEPT:
            touches, state.contacts_missed = touched.after(world.tick - ticks)
            if len(touches) > limits.EVENTS_KEPT or state.contacts_missed:
                del state.contacts[:]
                add_contacts(state, touches)
        if len(begun) > len(state.sounds) == SOUNDS_KEPT:
            set_sounds(state, world.get(Audio), begun, world.tick - ticks)
        # The digest is made already, and storing it lets a replay check this tick too.
        if state.digest and ticks:
            session.runner.digests.append((state.tick, state.digest))
        return state

    runner = session.runner
    with (
        runner.following_events() as emitted,
        runner.following_contacts() as touched,
        runner.following_sounds() as begun,
    ):
        before = runner.last_event
        return await session.step(request, read)
