"""How players find a session: by its join code, or from a pool of those that have room."""

import secrets
from collections.abc import Iterable

from tailrace_runtime.store.commands import key, operation
from tailrace_runtime.store.connection import Store

CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"  # no vowels, so no words, and none that looks like a digit
CODE_LENGTH = 6
_CREATING_S = 900  # a scene's first session may wait for its kernels


class JoinCodes:
    """Each code names one session."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def claim(self, session_id: str) -> str:
        """A code that no other session has. It lapses unless `keep` follows."""
        while True:
            code = "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH))
            if await self._store.run(("SET", _code(code), session_id, "NX", "EX", _CREATING_S)):
                return code

    async def keep(self, code: str) -> None:
        await self._store.run(("PERSIST", _code(code)))

    async def release(self, code: str) -> None:
        await self._store.run(("DEL", _code(code)))

    async def find(self, code: str) -> str | None:
        session_id: bytes | None = await self._store.run(("GET", _code(code)))
        return None if session_id is None else session_id.decode()


class Pools:
    """The sessions that join-or-create may fill. A pool is named by a tag."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def next(
        self, pool: str, new_id: str, request_id: str, tried: Iterable[str]
    ) -> tuple[str, str]:
        """A session to try, and the request ID that creates it if it may not exist yet."""
        asking = operation(pool, "next_in_pool", new_id, request_id, _CREATING_S, *tried)
        session_id, creating = await self._store.run(asking)
        return session_id.decode(), creating.decode()

    async def note_created(self, pool: str, session_id: str) -> None:
        await self._store.run(("DEL", key(pool, "creating", session_id)))

    async def add(self, pool: str, session_id: str, created_s: float) -> None:
        await self._store.run(("ZADD", key(pool, "pool"), created_s * 1000, session_id))

    async def remove(self, pool: str, session_id: str) -> None:
        await self._store.run(operation(pool, "leave_pool", session_id))


def _code(code: str) -> str:
    return key(f"code.{code}", "session")
