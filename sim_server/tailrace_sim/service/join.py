"""One Join stream: a viewer's inputs come in, and acknowledgements and events go out."""

import asyncio
import contextlib
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable

from tailrace.contract.errors import (
    Error,
    FailedPrecondition,
    InvalidArgument,
    PermissionDenied,
    ResourceExhausted,
)
from tailrace.contract.tokens import Grant
from tailrace.v1 import session_pb2
from tailrace_runtime.serving.keyring import Keyring
from tailrace_scene.core import limits
from tailrace_sim.history.records import Identity
from tailrace_sim.service.events import ViewerEvents, last_event_received
from tailrace_sim.service.expiry import role_of
from tailrace_sim.service.removal import KICKED
from tailrace_sim.sessions.description import as_seen_by, describe_session
from tailrace_sim.sessions.identity import identity_of, is_revoked, with_token
from tailrace_sim.sessions.listening import listening
from tailrace_sim.sessions.seats import Viewer
from tailrace_sim.sessions.session import Session


class _RateLimit:
    """A token bucket. Its burst leaves room for what a client sends again after an outage."""

    _BURST = limits.INPUTS_PER_TICK_MAX

    def __init__(self) -> None:
        self._tokens: float = self._BURST
        self._filled_at = time.monotonic()

    def take(self) -> None:
        now = time.monotonic()
        earned = (now - self._filled_at) * limits.INPUTS_PER_SECOND_MAX
        self._tokens = min(self._tokens + earned, self._BURST) - 1
        self._filled_at = now
        if self._tokens < 0:
            raise ResourceExhausted(
                f"a viewer may send {limits.INPUTS_PER_SECOND_MAX} inputs a second"
            )


async def serve_join(
    session: Session,
    keyring: Keyring,
    grant: Grant,
    hello: session_pb2.Hello,
    requests: AsyncIterator[session_pb2.JoinRequest],
) -> AsyncGenerator[session_pb2.JoinResponse, None]:
    """Seat a new viewer or resume a known one, and yield responses until the stream ends."""
    known = session.seats.viewers.get(hello.viewer_id)
    if known and known.player and (grant.has("spectator") or grant.player not in (0, known.player)):
        raise PermissionDenied(f"the ticket does not open seat {known.player}")
    if known and grant.user and known.identity.user != grant.user:
        raise PermissionDenied("the ticket is another user's")
    last_event = last_event_received(session, hello, known)
    identity = known.identity if known else identity_of(grant, hello)
    _check_not_barred(session, keyring, hello.viewer_id, identity)
    viewer = known or await session.seating.enter(hello, identity)
    _note_token(session, viewer, grant)

    def renew(token: str) -> None:
        with contextlib.suppress(Error):  # for a wrong one, `StreamExpiry` ends the stream
            if role_of(renewed := keyring.verify(token)) == role_of(grant):
                _note_token(session, viewer, renewed)

    if not known:  # for what was emitted while it waited its turn
        last_event = last_event_received(session, hello, None)
    with (
        listening(viewer.listeners, session.listeners) as changed,
        session.runner.following_events() as queue,
        _leaving_if_revoked(session, keyring, viewer),
    ):
        events = ViewerEvents(session, queue, viewer.player, last_event)
        viewer.attach_stream(changed)
        viewer.notify()  # for the stream that this one replaces
        session.viewers_changed()
        reader: asyncio.Task[None] | None = None
        try:
            await session.journal.commit()  # so that the welcome's sequence is a stored one
            acknowledged = viewer.acknowledged
            viewer.is_restored = False
            welcome = session_pb2.Welcome(
                viewer_id=viewer.id,
                player=viewer.player,
                sequence=acknowledged,
                resumed=bool(known),
                last_event=last_event,
                controls=session.seats.controls,
                may_play=not grant.has("spectator"),
            )
            yield session_pb2.JoinResponse(welcome=welcome, run_id=session.run_id)
            reader = asyncio.create_task(_read(session, viewer, changed, requests, renew))
            reader.add_done_callback(lambda task: changed.set())
            sent_summary = None
            while True:
                changed.clear()
                finished = reader.done()
                if finished:
                    await session.journal.commit()
                    if viewer.identity.user:  # who may go straight to another session
                        await session.catch_up()
                if viewer.acknowledged != acknowledged:
                    acknowledged = viewer.acknowledged
                    yield session_pb2.JoinResponse(acknowledged=acknowledged)
                for event in events.take():
                    yield session_pb2.JoinResponse(event=event)
                if (summary := session.summary()) != sent_summary:
                    sent_summary = summary
                    yield session_pb2.JoinResponse(
                        session=as_seen_by(grant, describe_session(session))
                    )
                session.check()
                if viewer.has_left and not finished:
                    _check_not_barred(session, keyring, viewer.id, viewer.identity)
                if viewer.stream is not changed:
                    raise FailedPrecondition("another stream has resumed this viewer")
                if finished:
                    reader.result()
                    return
                await changed.wait()
        finally:
            if reader is not None and not reader.cancel() and not reader.cancelled():
                reader.exception()
            if viewer.stream is changed:
                viewer.lose_stream()
                session.viewers_changed()


def _check_not_barred(
    session: Session, keyring: Keyring, viewer_id: str, identity: Identity
) -> None:
    if not {f"viewer {viewer_id}", identity.user}.isdisjoint(session.journal.kicked):
        raise PermissionDenied(KICKED)
    if keyring.bars(session.entry.creator, identity.user):
        raise PermissionDenied("this user may not play here")


def _note_token(session: Session, viewer: Viewer, grant: Grant) -> None:
    if (identity := with_token(grant, viewer.identity)) != viewer.identity:
        viewer.identity = identity
        session.journal.add((), viewer)


def _leaving_if_revoked(
    session: Session, keyring: Keyring, viewer: Viewer
) -> contextlib.AbstractContextManager[None]:
    """Free the seat at once. The host's housekeeping does so for a viewer that has no stream."""

    def check() -> None:
        if is_revoked(keyring, session.entry.creator, viewer.identity):
            session.seating.leave(viewer)

    return keyring.revocations.listening(check)


async def _read(
    session: Session,
    viewer: Viewer,
    stream: object,
    requests: AsyncIterator[session_pb2.JoinRequest],
    renew: Callable[[str], None],
) -> None:
    """Pass each of the viewer's inputs to `Session.receive`."""
    rate_limit = _RateLimit()
    async for request in requests:
        if viewer.stream is not stream:
            return
        if viewer.has_left:
            raise PermissionDenied(KICKED)
        if request.HasField("leave"):
            session.seating.leave(viewer)
            return
        if request.HasField("renewal"):
            rate_limit.take()
            renew(request.renewal.token)
            continue
        if not request.HasField("input"):
            raise InvalidArgument("after its hello, a Join stream carries inputs and a leave")
        if session.meta.live or not viewer.player:
            rate_limit.take()
        session.receive(viewer, request.input)
