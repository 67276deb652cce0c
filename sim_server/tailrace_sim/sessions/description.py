"""Sessions and scenes as the messages that describe them."""

import json
from collections.abc import Iterable

from tailrace.contract.tokens import Grant
from tailrace.v1 import scene_pb2, session_pb2
from tailrace_runtime.store.scenes import SceneSummary
from tailrace_runtime.store.sessions import Entry
from tailrace_sim.history.envelope import CorruptData, FormatTooNew
from tailrace_sim.history.records import HEAD, META, VIEWER, Meta
from tailrace_sim.sessions.session import Session


def describe_scene(summary: SceneSummary) -> scene_pb2.Scene:
    return scene_pb2.Scene(**vars(summary), owner=summary.owner, shared=not summary.owner)


def describe_session(session: Session) -> session_pb2.Session:
    journal = session.journal
    players = [viewer.player for viewer in session.seats.viewers.values()]
    message = _session(session.entry, session.meta, players)
    message.tick = session.runner.tick
    message.locked = session.is_locked
    message.free_seats = 0 if session.is_locked else len(session.seats.free())
    is_ticking = session.runner.ticking or (session.meta.live and bool(session.runner.result))
    _set_status(message, journal.failure, journal.result, journal.paused, is_ticking)
    if journal.stall is not None and not (journal.failure or journal.result):
        message.status, message.cause = session_pb2.STATUS_STALLED, str(journal.stall)
    return message


def describe_entry(entry: Entry) -> session_pb2.Session:
    """A session as Redis has it."""
    try:
        head = HEAD.read(entry.head)
        players = [VIEWER.read(item).player for item in entry.viewers.values()]
        message = _session(entry, META.read(entry.meta), players)
    except (CorruptData, FormatTooNew) as error:
        cause = f"its entry cannot be read: {error}"
        return session_pb2.Session(id=entry.id, status=session_pb2.STATUS_FAILED, cause=cause)
    message.tick = head.tick if head.ticking or head.failure or head.result else head.until_tick
    message.locked = head.is_locked
    message.free_seats = 0 if head.is_locked else message.scene.players - len(message.players)
    _set_status(message, head.failure, head.result, head.paused, head.ticking)
    return message


def as_seen_by(grant: Grant, session: session_pb2.Session) -> session_pb2.Session:
    """A ticket's holder is not told the seed, which gives away every shuffle and roll."""
    if grant.session:
        session.ClearField("seed")
    if grant.has("spectator"):  # who could take a seat with it
        session.ClearField("code")
    return session


def _session(entry: Entry, meta: Meta, players: Iterable[int]) -> session_pb2.Session:
    players = sorted(players)
    message = session_pb2.Session(
        id=entry.id,
        scene=describe_scene(meta.scene),
        mode=session_pb2.MODE_LIVE if meta.live else session_pb2.MODE_STEPPED,
        seed=meta.seed,
        players=filter(None, players),
        viewers=len(players),
        server=entry.owner,
        epoch=entry.epoch,
        params_json=json.dumps(meta.params),
        code=meta.code,
        unranked=meta.is_unranked,
    )
    message.create_time.FromMilliseconds(round(meta.created_s * 1000))
    return message


def _set_status(
    message: session_pb2.Session, failure: str, result: str | None, paused: bool, ticking: bool
) -> None:
    if failure:
        message.status, message.cause = session_pb2.STATUS_FAILED, failure
    elif result is not None:
        message.status, message.result_json = session_pb2.STATUS_FINISHED, result
    elif paused:
        message.status = session_pb2.STATUS_PAUSED
    else:
        message.status = session_pb2.STATUS_RUNNING if ticking else session_pb2.STATUS_IDLE
