"""Puts each session's start and end on the feed."""

import time

from tailrace.v1 import session_pb2
from tailrace_runtime.store.feed import SessionFeed
from tailrace_runtime.store.sessions import Entry
from tailrace_sim.sessions.description import describe_entry, describe_session
from tailrace_sim.sessions.session import Session


class Announcer:
    """An event is announced once the session's head has it, and again after each restore until the
    head says that the feed has it too. The feed passes over a repeat.
    """

    def __init__(self, feed: SessionFeed) -> None:
        self._feed = feed

    @staticmethod
    def is_due(session: Session) -> bool:
        journal = session.journal
        return journal.announced < 1 + bool(journal.failure or journal.result)

    async def catch_up(self, session: Session) -> None:
        described = describe_session(session)
        journal, count = session.journal, 1 + (described.status in _ENDS)
        if count > 1:
            await journal.commit()
        await self._announce(session.entry, described, journal.announced, is_closing=False)
        journal.announced = max(journal.announced, count)
        journal.add()

    async def closing(self, entry: Entry, announced: int) -> None:
        """Call before the session is deleted, after which nobody could."""
        await self._announce(entry, describe_entry(entry), announced, is_closing=True)

    async def _announce(
        self, entry: Entry, session: session_pb2.Session, announced: int, *, is_closing: bool
    ) -> None:
        end = _ENDS.get(session.status, session_pb2.SESSION_EVENT_KIND_CLOSED * is_closing)
        for index, kind in enumerate((session_pb2.SESSION_EVENT_KIND_STARTED, end)):
            if kind and index >= announced:
                event = session_pb2.SessionEvent(kind=kind, session=session)  # type: ignore[arg-type]
                if index == 0 and session.status in _ENDS:  # told late, as after a takeover
                    event.session.status = session_pb2.STATUS_IDLE
                    event.session.result_json = event.session.cause = ""
                event.time.FromMilliseconds(round(time.time() * 1000))
                # A request's ID can be used again, once its session has been closed.
                name = f"{entry.id} {session.create_time.ToMilliseconds()} {index}"
                await self._feed.announce(name, entry.creator, event.SerializeToString())


_ENDS = {
    session_pb2.STATUS_FINISHED: session_pb2.SESSION_EVENT_KIND_FINISHED,
    session_pb2.STATUS_FAILED: session_pb2.SESSION_EVENT_KIND_FAILED,
}
