"""Turns a session's appends into commands, as few as it can."""

import logging
import time
from collections import deque
from dataclasses import dataclass, replace
from typing import Literal

from prometheus_client import Counter

from tailrace.contract.errors import Error
from tailrace_runtime.store.commands import Command, key, operation, session_tag
from tailrace_runtime.store.sessions import Entry, LostLease
from tailrace_runtime.store.writes import Writes

log = logging.getLogger(__name__)

_TAIL_S = 1.0  # lists of sessions do not read tails, and so are this far behind
_KEPT_MAX, _KEPT_BYTES_MAX = 32, 8 * 1024 * 1024
_REPAIRS = Counter("tailrace_redis_repairs", "Times that Redis lost appends, and got them again.")

Outcome = Literal["stored", "again"] | LostLease | Error


@dataclass(frozen=True)
class _Stored:
    """What one operation stored: all the appends after `base`."""

    base: int
    writes: Writes
    size: int


class Appender:
    """One append at a time: `begin`, and then `command` and `outcome` until it is stored.

    During play an append is one RPUSHX to the session's tail. That list is named after the token,
    so the command fails once another server has the session, and its length shows whether Redis has
    lost any. Every second, an operation moves the tail's writes to the session's own keys.

    The last of those are kept here. If a replica takes over without them, they are sent again.
    """

    def __init__(self, entry: Entry) -> None:
        self._id, self._token, self._tag = entry.id, entry.token, session_tag(entry.id)
        self.key = key(self._tag, "entry")
        self.position = entry.position
        """Of the append that was begun last."""
        self._base, self._pending = entry.base, Writes()
        """The last position that an operation has stored, and all the writes since."""
        self._pending.add(entry.tail)
        self._kept: deque[_Stored] = deque(maxlen=_KEPT_MAX)
        self._tail_until = 0.0
        self._item: bytes | None = None
        self._is_playing = False

    def begin(self, writes: Writes, *, is_playing: bool, is_routine: bool) -> None:
        """While a session `is_playing`, more appends will follow within the second."""
        self.position += 1
        self._pending.add(writes)
        has_tail = is_playing and time.monotonic() < self._tail_until
        is_quick = has_tail and is_routine and writes.fits_tail
        self._item = writes.packed(self.position) if is_quick else None
        self._is_playing = is_playing

    def command(self) -> Command:
        if self._item is not None:
            return "RPUSHX", key(self._tag, "tail", f"{self._token}.{self._base}"), self._item
        own = {"position": b"%d" % self.position, "tail": f"{self._token}.{self.position}".encode()}
        writes = replace(self._pending, fields=self._pending.fields | own)
        heading = self._token, self._base, self.position, int(self._is_playing)
        return operation(self._tag, "append", *heading, *writes.arguments())

    def outcome(self, reply: bytes | int | Error) -> Outcome:
        # After this try, whatever went wrong, the operation can tell.
        was_pushed, self._item = self._item is not None, None
        if isinstance(reply, Error):
            return reply
        if was_pushed:
            return "stored" if reply == self.position - self._base + 1 else "again"
        if isinstance(reply, int):
            return self._go_back_to(reply)
        if reply != b"ok":
            return LostLease.parse(self._id, reply)
        self._kept.append(_Stored(self._base, self._pending, self._pending.size))
        while len(self._kept) > 1 and sum(item.size for item in self._kept) > _KEPT_BYTES_MAX:
            self._kept.popleft()
        self._base, self._pending = self.position, Writes()
        self._tail_until = time.monotonic() + _TAIL_S if self._is_playing else 0
        return "stored"

    def _go_back_to(self, stored: int) -> Outcome:
        if not self._kept or self._kept[0].base > stored:
            return LostLease.parse(self._id, b"lost")
        _REPAIRS.inc()
        lost = self._base - stored
        log.warning(
            "Redis lost %d appends, which are sent again", lost, extra={"session": self._id}
        )
        while self._base > stored:
            earlier = self._kept.pop()
            earlier.writes.add(self._pending)
            self._base, self._pending = earlier.base, earlier.writes
        return "again"
