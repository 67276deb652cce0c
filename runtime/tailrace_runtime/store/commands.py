"""Keys, and the commands that run the operations in `lua/`.

Every key starts with a tag in braces, which decides its slot in a Redis Cluster. An operation uses
the keys of one tag.
"""

import hashlib
from collections.abc import Sequence
from pathlib import Path

PREFIX = "tailrace:"

MEMBERS, SESSIONS, SCENES, PREVIEWS, FEED = "members", "sessions", "scenes", "previews", "feed"
"""The tags that a cluster has one of."""

Argument = bytes | str | int | float
Command = Sequence[Argument]

# One script holds every operation, so that they can share functions.
LUA = "\n".join(path.read_text() for path in sorted(Path(__file__).parent.glob("lua/*.lua")))
# Lua's stack is small, so an operation with a long list of arguments reads ARGV itself.
LUA += "\nreturn operations[ARGV[1]](unpack(ARGV, 2, math.min(#ARGV, 12)))"
_LUA_HASH = hashlib.sha1(LUA.encode()).hexdigest()


def key(tag: str, *parts: object) -> str:
    return f"{PREFIX}{{{tag}}}:{':'.join(map(str, parts))}"


def session_tag(session_id: str) -> str:
    return f"session.{session_id}"


def tag_of(kind: str, *names: str) -> str:
    """The tag for a thing that is named by any text."""
    return f"{kind}.{hashlib.sha256(repr(names).encode()).hexdigest()[:32]}"


def operation(tag: str, name: str, *arguments: Argument) -> Command:
    """A command that runs one operation, atomically.

    It declares two keys that never exist. Redis Cluster holds back such a command while their slot
    is moving, so no operation sees half of its keys, and each may use any key of its tag.
    """
    return ("EVALSHA", _LUA_HASH, 2, key(tag, "a"), key(tag, "b"), name, *arguments)


def key_in(command: Command) -> str:
    """The key that says where a command goes."""
    return next(part for part in command if isinstance(part, str) and part.startswith(PREFIX))
