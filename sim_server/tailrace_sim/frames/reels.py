"""The reels in use, so that those who see the same take the same one."""

import asyncio

from tailrace_sim.frames.reel import Reel, Subject
from tailrace_sim.frames.workers import Workers


class Reels:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._reels: dict[Subject, Reel] = {}

    def join(self, member: asyncio.Event, subject: Subject, *, share: float | None) -> Reel:
        """Refuses a new reel if every worker has that share of its streams in use."""
        if subject not in self._reels:
            if share is not None:
                self._workers.check_room(share)
            self._reels[subject] = Reel(self._workers, subject)
        self._reels[subject].members.add(member)
        return self._reels[subject]

    def leave(self, member: asyncio.Event, reel: Reel) -> None:
        reel.members.discard(member)
        if not reel.members:
            del self._reels[reel.subject]
            reel.close()

    def turn(self, reel: Reel, subject: Subject) -> bool:
        """Give a reel another subject, unless it is shared or that subject has a reel already."""
        if len(reel.members) > 1 or self._reels.get(subject, reel) is not reel:
            return False
        self._reels[subject] = self._reels.pop(reel.subject)
        reel.turn_to(subject)
        return True
