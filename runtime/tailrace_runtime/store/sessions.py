"""Sessions in Redis: their entries, journals and checkpoints, and the list of them all.

A session's keys and the list have different tags, so no operation changes both. The list is written
first when a session comes and last when it goes, and names a holder meanwhile. Whoever finds an
orphan there that does not exist tidies up.
"""

import contextlib
import secrets
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from tailrace.contract.errors import Error, NotFound, ResourceExhausted, Unavailable
from tailrace.contract.tokens import Grant
from tailrace_runtime.store.commands import SCENES, SESSIONS, key, operation, session_tag
from tailrace_runtime.store.connection import Store
from tailrace_runtime.store.leases import Lease, is_leased
from tailrace_runtime.store.writes import VIEWER, Writes


def no_such_session(session_id: str) -> NotFound:
    return NotFound(f'no session has the ID "{session_id[:80]}"; it may be closed or expired')


def session_moved() -> Unavailable:
    return Unavailable("the session has moved to another server")


@dataclass(frozen=True)
class Holding:
    """Who had a session when it was looked at."""

    owner: str
    holder: str
    token: str
    attempts: int
    is_leased: bool


async def holding_of(store: Store, session_id: str) -> Holding:
    found = await store.run_batched(
        ("HMGET", _entry(session_id), "owner", "holder", "token", "attempts")
    )
    if found[0] is None:
        raise no_such_session(session_id)
    owner, holder, token, attempts = map(bytes.decode, found)
    return Holding(owner, holder, token, int(attempts), await is_leased(store, holder))


async def locate(store: Store, session_id: str) -> str | None:
    """The address of the server that holds a session, if one does."""
    holding = await holding_of(store, session_id)
    return holding.owner if holding.is_leased else None


async def creator_of(store: Store, session_id: str) -> str | None:
    """The name of the token that created a session. None if none did, or it does not exist."""
    name = await store.run(("HGET", _entry(session_id), "maker"))
    return None if name is None else str(name.decode())


@dataclass(frozen=True)
class Entry:
    """A session's hash in Redis. `meta`, `head` and `viewers` are the sim server's to decode."""

    id: str
    revision: str
    creator: str
    meta: bytes
    head: bytes
    viewers: Mapping[str, bytes]
    owner: str
    holder: str
    token: str
    """The fencing token. Redis refuses a write that has another."""
    epoch: int
    """How many times it has been claimed."""
    attempts: int
    """Claims since a server last got it running. Several mean that it crashes its servers."""
    position: int
    """How many appends it has had."""
    base: int
    tail: Writes
    """Those after the first `base`. The fields above have them, and the journal does not."""

    @classmethod
    def parse(cls, session_id: str, flat: list[bytes], items: Sequence[bytes] = ()) -> Self:
        if not flat:
            raise no_such_session(session_id)
        fields = dict(zip(map(bytes.decode, flat[::2]), flat[1::2], strict=True))
        tail, position = Writes.of_tail(items, base := int(fields["position"]))
        fields |= {name: value for name, value in tail.fields.items() if value}
        viewers = {it.removeprefix(VIEWER): fields[it] for it in fields if it.startswith(VIEWER)}
        return cls(
            session_id,
            fields["revision"].decode(),
            fields.get("maker", b"").decode(),
            fields["meta"],
            fields["head"],
            viewers,
            fields["owner"].decode(),
            fields["holder"].decode(),
            fields["token"].decode(),
            int(fields["epoch"]),
            int(fields["attempts"]),
            position,
            base,
            tail,
        )


@dataclass(frozen=True)
class StoredSession:
    """One consistent read of a session."""

    entry: Entry
    checkpoint_ticks: list[int]
    journal: list[bytes]


@dataclass(frozen=True)
class LostLease:
    """A session is no longer this server's: another has it, or it was closed."""

    session_id: str
    error: Error
    """What its calls and streams end with."""

    @classmethod
    def parse(cls, session_id: str, cause: bytes) -> Self:
        error = no_such_session(session_id) if cause == b"closed" else session_moved()
        return cls(session_id, error)


class SessionStore:
    """The operations on sessions, for the sim server whose address is `owner`."""

    def __init__(self, store: Store, owner: str, lease_s: float) -> None:
        self.store, self.owner = store, owner
        self.lease = Lease(store, owner, lease_s)
        self.changing = Counter[str]()
        """The sessions that this server is creating or deleting, which are no orphans."""

    async def create(
        self, session_id: str, revision: str, meta: bytes, writes: Writes, creator: Grant
    ) -> tuple[Entry, bool]:
        """The entry, and whether it is new and ours. An ID that exists is left as it is."""
        await self.store.check_room(writes.size)
        with self._changing(session_id):
            if not await self._index(session_id, revision, creator.sub, creator.sessions):
                await self.forget(session_id)
                raise NotFound(f"the scene revision {revision} has been removed")
            arguments = *self._new_token(), revision, meta, creator.sub, *writes.arguments()
            creation = operation(session_tag(session_id), "create_session", *arguments)
            outcome, found = await self.store.run(creation)
        return Entry.parse(session_id, *found), outcome == b"claimed"

    async def holding(self, session_id: str) -> Holding:
        return await holding_of(self.store, session_id)

    async def claim(self, session_id: str, seen: Holding) -> Entry | None:
        """Take a session, unless someone else has since it was seen."""
        claim = *self._new_token(), seen.token, seen.holder
        outcome, *found = await self.store.run(
            operation(session_tag(session_id), "claim_session", *claim)
        )
        if outcome == b"missing":
            raise no_such_session(session_id)
        return Entry.parse(session_id, *found[0]) if found else None

    async def note_held(self, entry: Entry) -> None:
        """List a session as ours. It also mends a list that has lost it."""
        if not await self.note_holder(entry.id, self.lease.holder):
            await self._index(entry.id, entry.revision, entry.creator, None)

    async def note_holder(self, session_id: str, holder: str) -> bool:
        noting = operation(SESSIONS, "note_holder", session_id, holder)
        return bool(await self.store.run_batched(noting))

    async def hold_again(self, entry: Entry, holder: str) -> LostLease | None:
        """Put a session under our new lease, unless it has been taken meanwhile."""
        setting = operation(session_tag(entry.id), "set_holder", entry.token, holder)
        if (reply := await self.store.run_batched(setting)) != b"ok":
            return LostLease.parse(entry.id, reply)
        await self.note_held(entry)
        return None

    async def release(self, session_id: str, token: str, *, suspend: bool = False) -> None:
        """Give a session up. No server restores a suspended one until a call asks for it."""
        giving_up = operation(session_tag(session_id), "set_holder", token, "")
        if await self.store.run(giving_up) == b"ok":
            holder = () if suspend else ("",)
            await self.store.run(operation(SESSIONS, "note_holder", session_id, *holder))

    async def delete(self, session_id: str) -> None:
        with self._changing(session_id):
            await self.note_holder(session_id, self.lease.holder)
            existed = await self.store.run(operation(session_tag(session_id), "delete_session"))
            await self.forget(session_id)
        if not existed:
            raise no_such_session(session_id)

    async def forget(self, session_id: str) -> None:
        """Take a session that does not exist off the list."""
        if facts := await self.store.run(("HGET", key(SESSIONS, "facts"), session_id)):
            use = facts.partition(b" ")[0], f"session {session_id}"
            await self.store.run(operation(SCENES, "stop_using_revision", *use))
        await self.store.run(operation(SESSIONS, "unindex_session", session_id))

    async def entry(self, session_id: str) -> Entry:
        return (await self.read(session_id, after_tick=None)).entry

    async def read(self, session_id: str, after_tick: int | None = -1) -> StoredSession:
        """Read a session, with the journal's records after a tick, or with none for None."""
        after = "+inf" if after_tick is None else after_tick
        found, ticks, journal = await self.store.run(
            operation(session_tag(session_id), "read_session", after)
        )
        entry = Entry.parse(session_id, *found)
        if after_tick is not None:
            journal += (record for tick, record in entry.tail.records if tick > after_tick)
        return StoredSession(entry, sorted(map(int, ticks)), journal)

    async def checkpoint(self, session_id: str, tick: int) -> bytes | None:
        encoded: bytes | None = await self.store.run(
            ("HGET", key(session_tag(session_id), "checkpoints"), tick)
        )
        return encoded

    async def page(self, after_id: str, count: int, creator: str = "") -> list[Entry]:
        """With a creator, only those that it made."""
        listed = key(SESSIONS, "made", creator) if creator else key(SESSIONS, "sessions")
        entries: list[Entry] = []
        while wanted := count - len(entries):
            listing = "ZRANGEBYLEX", listed, f"({after_id}", "+", "LIMIT", 0, wanted
            ids = list(map(bytes.decode, await self.store.run(listing)))
            found = await self.store.run_all([("HGETALL", _entry(it)) for it in ids])
            entries += (Entry.parse(it, flat) for it, flat in zip(ids, found, strict=True) if flat)
            if len(ids) < wanted:
                break
            after_id = ids[-1]
        return entries

    async def _index(self, session_id: str, revision: str, creator: str, most: int | None) -> bool:
        """Returns False if it is new, and its revision has been removed."""
        listing = session_id, revision, creator, "" if most is None else most, self.lease.holder
        is_new = await self.store.run(operation(SESSIONS, "index_session", *listing))
        if is_new == b"too many":
            raise ResourceExhausted(f"the token has its limit of {most} sessions")
        using = operation(SCENES, "use_revision", revision, f"session {session_id}")
        if not is_new:  # a retry may name a newer revision, which closing it would not let go of
            facts = await self.store.run(("HGET", key(SESSIONS, "facts"), session_id))
            if not (facts or b"").startswith(revision.encode()):
                return True
        return bool(await self.store.run(using)) or not is_new

    def _new_token(self) -> tuple[str, str, str]:
        return secrets.token_hex(12), self.owner, self.lease.holder

    @contextlib.contextmanager
    def _changing(self, session_id: str) -> Iterator[None]:
        self.changing[session_id] += 1
        try:
            yield
        finally:
            self.changing -= Counter([session_id])


def _entry(session_id: str) -> str:
    return key(session_tag(session_id), "entry")
