"""Saved data and scores are written once, whatever happens to the server."""

from dataclasses import replace

import pytest

from tailrace_sim.history.records import HEAD
from tests.redis_keys import session_key
from tests.served import party, start, until


def kept(client, scene, user):
    exported = client.export_user(user)
    total = exported["scores"].get(scene["name"], {}).get("total", {})
    return exported["saved"].get(scene["name"], {}).get("coins"), total.get("score")


@pytest.mark.parametrize("ending", ["kill", "stop"])
def test_a_live_session_that_earns_in_every_tick_stores_each_ticks_once(cluster, client, ending):
    scene = party(earns=True, keys={"join_code": True})
    session = start(client, scene, "live")
    session.join(user="earner")
    until(lambda: kept(client, scene, "earner")[0])
    code = session.info().code
    getattr(cluster, ending)(cluster.owner_of(session))
    tick = session.info().tick
    until(lambda: session.info().tick > tick + 5)
    session.pause()
    ticks = session.step().tick
    assert kept(client, scene, "earner") == (ticks, ticks)
    assert client.session_by_code(code).id == session.id


def test_ticks_that_are_run_again_do_not_undo_what_was_saved_since(cluster, client, database):
    scene = party(earns=True, finish_at=12)
    first = start(client, scene)
    first.join(user="mover")
    first.step(9)
    head = database.hget(session_key(first.id, "entry"), "head")
    with start(client, scene) as second:
        second.join(user="mover")
        second.step(5)
    cluster.kill(cluster.owner_of(first))
    # As if the server had died between storing the writes and noting that it had.
    forgetful = HEAD.write(replace(HEAD.read(head), saved_tick=0))
    database.hset(session_key(first.id, "entry"), "head", forgetful)
    first.step(0)
    assert kept(client, scene, "mover") == (14, 14)
    assert first.step(10).tick == 12 and kept(client, scene, "mover") == (12, 17)
