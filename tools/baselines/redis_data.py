"""A Redis's keys as JSON. Redis's own dumps would not load into an older or another server."""

import base64
from typing import Any

import redis

Data = dict[str, dict[str, Any]]

_OF_PROCESSES = b"tailrace:{members}:members", b"tailrace:{members}:loads"
_FEED = b"tailrace:{feed}:events"
_GONE = b"gone"
_BINARY = "base64:"


def dump(database: redis.Redis) -> Data:
    """What outlives every process: no key that expires, no owner, and no lease that runs."""
    data: Data = {}
    for key in sorted(database.scan_iter()):
        if key in _OF_PROCESSES or database.ttl(key) != -1:
            continue
        kind = database.type(key).decode()
        if kind == "string":
            value: Any = _text(database.get(key))
        elif kind == "set":
            value = sorted(map(_text, database.smembers(key)))
        elif kind == "zset":
            scored = database.zrange(key, 0, -1, withscores=True)
            is_leases = key == b"tailrace:{sessions}:leases"
            value = {_text(member): 0 if is_leases else score for member, score in scored}
        elif kind == "hash":
            fields = database.hgetall(key)
            fields |= {field: _GONE for field in (b"owner", b"token") if field in fields}
            value = {_text(field): _text(item) for field, item in sorted(fields.items())}
        elif kind == "stream":
            entries: Any = database.xrange(key) if key == _FEED else []  # not the previews' queue
            value = {
                at.decode(): [_text(x) for it in own.items() for x in it] for at, own in entries
            }
        else:
            raise ValueError(f"{key!r} is a {kind}, which this cannot write yet")
        data[key.decode()] = {kind: value}
    return data


def load(database: redis.Redis, data: Data) -> None:
    for key, entry in data.items():
        ((kind, value),) = entry.items()
        if kind == "string":
            database.set(key, _bytes(value))
        elif kind == "set":
            database.sadd(key, *map(_bytes, value))
        elif kind == "zset":
            database.zadd(key, {_bytes(member): score for member, score in value.items()})
        elif kind == "stream":
            for at, flat in value.items():
                database.execute_command("XADD", key, at, *map(_bytes, flat))
        else:
            database.hset(key, mapping={_bytes(field): _bytes(it) for field, it in value.items()})


def _text(value: bytes) -> str:
    is_plain = value.isascii() and value.decode().isprintable()
    if is_plain and not value.startswith(_BINARY.encode()):
        return value.decode()
    return _BINARY + base64.b64encode(value).decode()


def _bytes(text: str) -> bytes:
    is_binary = text.startswith(_BINARY)
    return base64.b64decode(text.removeprefix(_BINARY)) if is_binary else text.encode()
