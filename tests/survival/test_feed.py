"""The feed has each start and end once, through its follower's restarts and its servers'."""

import itertools

import pytest

import tailrace
from tests.served import mishap, party, start, until


def newest(client):
    return [None, *(event.cursor for event in client.follow_sessions(wait=False))][-1]


def since(client, cursor):
    events = client.follow_sessions(cursor, wait=False)
    return [(it.kind, it.session.id, it.session.result) for it in events]


def test_a_backend_that_was_away_misses_nothing_and_following_starts_no_clock(client):
    cursor = newest(client)
    won, broken = start(client, party(finish_at=3)), start(client, mishap("raise"))
    idle = start(client, party(), "live")
    first = list(itertools.islice(client.follow_sessions(cursor), 3))
    assert [(it.kind, it.session.id) for it in first] == [
        ("started", it.id) for it in (won, broken, idle)
    ]
    assert (idle.info().status, idle.info().tick) == ("idle", 0)
    won.step(9), won.close()
    with pytest.raises(tailrace.SessionFailed):
        broken.step(9)
    broken.close(), idle.close()
    assert since(client, first[-1].cursor) == [
        ("finished", won.id, {"winner": 1}),
        ("failed", broken.id, None),
        ("closed", idle.id, None),
    ]


def test_a_follower_carries_on_past_a_killed_server_and_no_event_comes_twice(cluster, client):
    events = client.follow_sessions(cursor := newest(client))
    sessions = [start(client, party(), "live") for _ in range(2)]
    viewers = [session.join() for session in sessions]
    assert [next(events).kind for _ in sessions] == ["started"] * 2
    for number, viewer in enumerate(viewers):
        viewer.send("finish", number)
        cluster.kill(killed := cluster.sims[number])
        assert next(events).session.result == number
        cluster.restart(killed)
    until(lambda: all(session.info().status == "finished" for session in sessions))
    for session in sessions:
        session.close()
    assert [kind for kind, _, _ in since(client, cursor)] == ["started"] * 2 + ["finished"] * 2


def test_a_start_that_is_told_late_has_no_result(client, database):
    cursor = newest(client)
    database.set(blocked := "tailrace:{feed}:announced", "no set, so announcing fails")
    (won := start(client, party(finish_at=3))).step(9)
    database.delete(blocked)
    won.close()
    assert since(client, cursor) == [("started", won.id, None), ("finished", won.id, {"winner": 1})]


def test_a_cursor_that_is_older_than_the_feed_says_so(client, database):
    database.delete(stream := "tailrace:{feed}:events")
    for at in "5-0", "6-0":
        database.xadd(stream, {"name": at, "creator": "", "event": ""}, at)
    session = start(client, party())
    assert since(client, "6-0") == [("started", session.id, None)]
    with pytest.raises(tailrace.OutOfRange):
        since(client, "5-0")
    with pytest.raises(tailrace.InvalidArgument):
        since(client, "yesterday")
