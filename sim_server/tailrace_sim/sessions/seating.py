"""Players coming into a session and going, in step with its world."""

import asyncio
from collections.abc import Sequence
from typing import Protocol

from tailrace.v1 import session_pb2
from tailrace_engine.core.inputs import Input, Left, Profile, Seated
from tailrace_engine.features.saves.leaderboards import GUEST
from tailrace_engine.features.saves.profiles import default_name
from tailrace_sim.history.records import Identity
from tailrace_sim.sessions.journal import Journal
from tailrace_sim.sessions.listening import listening
from tailrace_sim.sessions.saves import SessionSaves
from tailrace_sim.sessions.seats import Seats, Viewer
from tailrace_sim.stepping.runner import Runner


class Hosted(Protocol):
    """What `Seating` needs of its `Session`."""

    runner: Runner
    journal: Journal
    seats: Seats
    saves: SessionSaves
    listeners: set[asyncio.Event]

    @property
    def may_tick(self) -> bool: ...

    @property
    def is_locked(self) -> bool: ...

    def check(self) -> None: ...

    def viewers_changed(self) -> None: ...

    async def run_idle_to(self, tick: int) -> None: ...


class Seating:
    """Players come in one at a time, each after the world has had the last.

    So a script that locks the session as one joins keeps the next out, and a user who comes
    straight back finds what was saved as they left.
    """

    def __init__(self, session: Hosted) -> None:
        self._session, self._seats, self._journal = session, session.seats, session.journal
        self._lock = asyncio.Lock()
        self._changes = sum(isinstance(it, Seated | Left) for it in session.runner.gate.waiting())
        self._settled = 0
        """How many joins and leaves there have been, and how many of them the world has had."""

    @property
    def is_unsettled(self) -> bool:
        return self._settled != self._changes and self._session.may_tick

    async def enter(self, hello: session_pb2.Hello, identity: Identity) -> Viewer:
        """Seat a new viewer, or let them watch."""
        if hello.spectate or not (hello.player or self._seats.free()):
            return self._enter(hello, identity, {})
        async with self._lock:
            while True:
                changes = self._changes
                await self.settle()
                saved = await self._session.saves.saved_of(identity.user) if identity.user else {}
                seat = hello.player or next(iter(self._seats.free()), 0)
                await self.read_leaderboards(_scorer(seat, identity))
                if changes == self._changes:  # or this user may have saved more as they left
                    self._session.check()
                    return self._enter(hello, identity, saved)

    def leave(self, viewer: Viewer) -> None:
        if not viewer.has_left:
            self._add(self._seats.leave(viewer), viewer)
            self._session.viewers_changed()

    def unseat(self, player: int) -> None:
        """Remove a player who has no viewer, as after a fork."""
        if self._seats.seated.pop(player, None):
            self._add([Left(player)], None)

    async def read_leaderboards(self, *newcomers: str) -> None:
        players = (viewer for viewer in self._seats.viewers.values() if viewer.player)
        await self._session.saves.read(
            {*newcomers, *(_scorer(viewer.player, viewer.identity) for viewer in players)}
        )

    async def settle(self) -> None:
        """Wait until a live world has had every join and leave so far.

        The clock stops as the last viewer leaves, so then this runs the tick of their `on_leave`.
        """
        if not self.is_unsettled:
            return
        changes, session, runner = self._changes, self._session, self._session.runner
        await self._journal.commit()
        target = bool(runner.gate.waiting()) + runner.gate.started
        with listening(session.listeners) as changed:
            while session.may_tick and runner.tick < target:
                if not runner.ticking:
                    await session.run_idle_to(target)
                    continue
                reached = runner.call_after(lambda world: None, target)
                reached.add_done_callback(lambda _: changed.set())
                try:
                    await changed.wait()
                finally:
                    changed.clear()
                    if not reached.cancel():
                        reached.exception()  # a failure is the session's to report
        if runner.tick >= target:
            self._settled = max(self._settled, changes)

    def _enter(self, hello: session_pb2.Hello, identity: Identity, saved: dict[str, str]) -> Viewer:
        if known := self._seats.viewers.get(hello.viewer_id):  # its own retry came meanwhile
            return known
        profile = Profile(identity.name, identity.user, saved)
        viewer, inputs = self._seats.enter(hello, profile, is_locked=self._session.is_locked)
        viewer.identity = identity
        self._add(inputs, viewer)
        return viewer

    def _add(self, inputs: Sequence[Input], viewer: Viewer | None) -> None:
        self._changes += len(inputs)
        self._journal.add(() if self._journal.failure else inputs, viewer)


def _scorer(seat: int, identity: Identity) -> str:
    """Whom a leaderboard knows a player as."""
    return identity.user or GUEST + (identity.name or default_name(seat))
