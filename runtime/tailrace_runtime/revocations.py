"""The tokens, names and users that have been revoked. Each heartbeat brings the new ones."""

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence

_PRUNE_AT_LEAST = 1024


class Revocations:
    """One process's copy. A subject is text, such as "name alice"."""

    def __init__(self) -> None:
        self.seen = 0
        self._listeners: set[Callable[[], None]] = set()
        self._until_s: dict[str, float] = {}
        self._prune_at = _PRUNE_AT_LEAST

    def __contains__(self, subject: str) -> bool:
        return subject in self._until_s and self._until_s[subject] > time.time()

    def __bool__(self) -> bool:
        return bool(self._until_s)

    @contextlib.contextmanager
    def listening(self, listener: Callable[[], None]) -> Iterator[None]:
        """For the length of a block, call `listener` whenever something more has been revoked."""
        self._listeners.add(listener)
        try:
            yield
        finally:
            self._listeners.discard(listener)

    def learn(self, changes: Sequence[tuple[bytes, bytes, bytes]]) -> None:
        news = [change for change in changes if int(float(change[0])) > self.seen]
        for number, subject, until_s in news:
            self.seen, self._until_s[subject.decode()] = int(float(number)), float(until_s)
        if len(self._until_s) > self._prune_at:
            self._until_s = {it: end for it, end in self._until_s.items() if it in self}
            self._prune_at = max(2 * len(self._until_s), _PRUNE_AT_LEAST)
        for listener in list(self._listeners) if news else ():
            listener()
