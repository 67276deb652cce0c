"""The move of Redis's keys from format 1, stopped at every step."""

import asyncio
import itertools
import json

import pytest
import redis

import tailrace
import tailrace.testing
from tailrace_runtime.store import migration
from tailrace_runtime.store.connection import Store
from tailrace_runtime.store.scenes import SceneStore
from tools.baselines import redis_data, stored

DATA = json.loads((stored.folder_of(1) / "redis.json").read_text())


@pytest.fixture(scope="module")
def url():
    with tailrace.testing.cluster(sims=0, workers=0, gateways=0) as made:
        yield made.redis_url


@pytest.fixture
def database(url):
    with redis.Redis.from_url(url) as database:
        database.flushall()
        redis_data.load(database, DATA)
        yield database


def migrate(database, steps=None):
    """Returns whether it got to the end."""
    counted = itertools.count()

    async def run(command):
        if next(counted) == steps:
            raise InterruptedError
        return database.execute_command(*command)

    try:
        asyncio.run(migration.claim_format(run, "redis://"))
    except InterruptedError:
        return False
    return True


def test_it_ends_the_same_wherever_it_was_interrupted(database):
    migrate(database)
    whole = redis_data.dump(database)
    assert [key for key in whole if "{" not in key] == ["tailrace:format"]
    for steps in itertools.count(2):
        database.flushall()
        redis_data.load(database, DATA)
        if migrate(database, steps):
            break
        assert not database.get("tailrace:format").isdigit(), "so no older server starts"
        migrate(database)
        assert redis_data.dump(database) == whole
    assert steps > len(DATA)


def test_a_large_upload_that_nothing_uses_yet_is_kept_in_pieces(database, url):
    content = bytes(range(256)) * 9000
    database.hset("tailrace:asset:loose", "content", content)
    database.expire("tailrace:asset:loose", 3000)

    async def read():
        async with Store(url) as store:
            return await SceneStore(store).assets.get("loose")

    assert asyncio.run(read()) == content
    assert database.zrange("tailrace:{scenes}:unused", 0, -1) == [b"loose"]


def test_it_waits_for_the_last_releases_servers_to_stop(database, monkeypatch):
    monkeypatch.setattr(migration, "_SILENCE_WAIT_S", 0)
    database.zadd("tailrace:members", {"sim-server old:1": 2**50})
    with pytest.raises(tailrace.FailedPrecondition, match="stop them all"):
        migrate(database)
    assert database.get("tailrace:format") == b"1"
