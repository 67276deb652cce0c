"""Redis that goes away, fills up or holds something damaged, and what is kept in it."""

import asyncio
import contextlib
import json

import pytest

import tailrace
from tailrace_runtime.store.assets import AssetStore
from tailrace_runtime.store.commands import operation, session_tag
from tailrace_runtime.store.connection import Store
from tests.contract.stubs import Api, step_request
from tests.redis_keys import session_key
from tests.served import DRY_POND, SCRIPTS, VIEW, act, start, tailrace_in_process, until


def damage(database, key, field):
    encoded = bytearray(database.hget(key, field))
    encoded[len(encoded) // 2] ^= 1
    database.hset(key, field, bytes(encoded))


def test_sessions_pause_and_say_so_while_redis_is_away_and_then_resume(cluster, client):
    live, stepped = start(client, mode="live"), start(client)
    expected, viewer = stepped.fork().step(9).digest, live.join(VIEW)
    until(lambda: viewer.status == "running")
    cluster.kill(cluster.redis)
    act(viewer, 0)
    until(lambda: viewer.status == "stalled")
    with (
        cluster.connect(retry_s=0) as impatient,
        pytest.raises(tailrace.Unavailable, match="Redis"),
    ):
        impatient.scenes()
    cluster.restart(cluster.redis)
    until(lambda: viewer.status == "running")
    until(lambda: live.state().entities["tally"].position == (1, 1))
    assert stepped.step(9).digest == expected


def backup_of(database, session):
    def keys():
        return database.keys(session_key(session.id, "*"))

    with database.pipeline() as atomically:
        names = keys()
        for key in names:
            atomically.dump(key)
        dumps = dict(zip(names, atomically.execute(), strict=True))

    def go_back():
        with database.pipeline() as atomically:
            atomically.delete(*keys())
            for key, dump in dumps.items():
                if dump:
                    atomically.restore(key, 0, dump, replace=True)
            atomically.execute()

    return go_back


def test_what_redis_has_just_lost_is_stored_again(cluster, client, database):
    session = start(client, DRY_POND)
    viewer = session.join(VIEW)
    session.step(10)
    go_back = backup_of(database, session)
    act(viewer, 0)
    later = session.step(1300)
    go_back()
    assert session.step(0).digest == later.digest
    assert f"session {session.id}: Redis lost " in cluster.log()
    cluster.kill(cluster.owner_of(session))
    assert session.state().digest == later.digest


def test_inputs_that_redis_loses_during_play_are_stored_again(cluster, client, database):
    session = start(client, DRY_POND, "live")
    viewer = session.join(VIEW)
    go_back = backup_of(database, session)
    for turn in range(6):
        act(viewer, turn)
        until(lambda turn=turn: session.state().entities["tally"].position[0] > turn)
        if turn % 2:
            go_back()
            go_back = backup_of(database, session)
    session.pause()
    state = session.step()
    cluster.kill(cluster.owner_of(session))
    assert session.state().digest == state.digest


def test_a_redis_that_lost_more_than_a_server_keeps_rewinds_the_session_whole(
    cluster, client, database
):
    session = start(client)
    earlier = session.step(10)
    go_back = backup_of(database, session)
    for _ in range(40):
        session.step()
    go_back()
    state = session.step(0)
    assert (state.tick, state.digest) == (10, earlier.digest)
    assert f"session {session.id}: Redis has lost ticks 11 to 50" in cluster.log()


def test_viewers_hear_every_new_event_after_a_rewind(client, database):
    session = start(client, {"format": 1, "scripts": [{"use": "Burst"}]})
    player = session.join(VIEW)
    session.step()
    go_back = backup_of(database, session)
    latecomer = session.watch(VIEW)  # whom the backup does not know

    def heard(name, count):
        player.send(name, count)
        session.step()
        return [[it.receive(timeout_s=30).name for _ in range(count)] for it in (player, latecomer)]

    assert heard("lost", 3) == [["lost"] * 3] * 2
    for _ in range(40):
        session.step()
    go_back()
    assert session.step(0).tick == 1
    assert heard("new", 5) == [["new"] * 5] * 2


def test_a_server_that_finds_its_session_closed_says_so_and_not_that_it_moved(
    cluster, client, database
):
    """Redis's reply to a close can reach the server after the refusal of its next write."""
    session = start(client)
    with contextlib.closing(Api(cluster.owner_of(session).address)) as api:
        stream = api.join(session.id)
        step = api.sessions.Step.future(step_request(session.id, 1_000_000))
        until(lambda: session.state().tick > 0)
        database.execute_command(*operation(session_tag(session.id), "delete_session"))
        assert stream.ending().name == step.code().name == "NOT_FOUND"


def test_a_corrupt_checkpoint_falls_back_to_the_one_before_or_to_the_seed(
    cluster, client, database
):
    first, second = start(client, DRY_POND), start(client, DRY_POND)
    for session in first, second:
        act(session.join(VIEW), 0)
        session.step(2410)
    expected = first.fork().step(5).digest
    damaged = (first, 1200), (first, 2400), (second, 2400)
    for session, tick in damaged:
        damage(database, session_key(session.id, "checkpoints"), tick)
    holders = [cluster.owner_of(session) for session in (first, second)]
    for holder in dict.fromkeys(holders):
        cluster.stop(holder)
        cluster.restart(holder)
    assert first.step(5).digest == second.step(5).digest == expected
    for session, tick in damaged:
        assert f"session {session.id}: the checkpoint at tick {tick} is unusable" in cluster.log()


def test_a_damaged_journal_sets_the_session_aside_rather_than_guess(cluster, client, database):
    session = start(client)
    session.step(5)
    database.zadd(session_key(session.id, "journal"), {b"TRJ\x01 not what was written": 3})
    cluster.stop(cluster.owner_of(session))
    with pytest.raises(tailrace.SessionFailed, match="history is damaged"):
        session.step()


def test_a_full_redis_refuses_clearly_and_loses_nothing(client, database):
    session = start(client)
    expected = session.fork().step(4).digest
    try:
        database.config_set("maxmemory", int(database.info("memory")["used_memory"] * 1.1))
        with pytest.raises(tailrace.ResourceExhausted, match="Redis is full"):
            client.create_session("pond")
        session.step(1)  # the headroom is for this
        database.config_set("maxmemory", 1)
        with pytest.raises(tailrace.ResourceExhausted, match="Redis is full"):
            session.step(1)
    finally:
        database.config_set("maxmemory", 0)
    assert session.step(3).digest == expected


def test_a_run_too_long_for_its_journal_keeps_a_window(client, database, tmp_path, caplog):
    session = start(client, DRY_POND)
    viewer = session.join(VIEW)
    digests = {}
    for turn in range(6):
        act(viewer, turn)
        state = session.step(1000)
        digests[state.tick] = state.digest
    assert session.fork(tick=3000).state().digest == digests[3000]
    with pytest.raises(tailrace.OutOfRange, match="runs from tick 2400 to 6000"):
        session.fork(tick=2000)
    assert database.zrange(session_key(session.id, "journal"), 0, 0, withscores=True)[0][1] == 2400
    assert database.hlen(session_key(session.id, "checkpoints")) == 4
    session.save(tmp_path / "late.trec")
    assert "late.trec starts at tick 2400" in caplog.text
    assert (
        client.open_recording(tmp_path / "late.trec", mode="stepped").state().digest
        == digests[6000]
    )


def test_what_nothing_names_is_removed_after_its_hour(cluster, client, database):
    async def sweep():
        async with Store(cluster.redis_url) as store:
            await AssetStore(store).sweep()

    unused = "tailrace:{scenes}:unused"
    scene = client.put_scene({**DRY_POND, "name": "brief"})
    session = client.create_session(scene, mode="stepped")
    session.step(1300)
    client.delete_scene("brief")
    assert database.zscore(unused, scene.revision) is None
    session.close()
    assert 3500 < database.zscore(unused, scene.revision) / 1000 - database.time()[0] <= 3601
    assert database.keys(f"*{session.id}*") == []
    assert database.keys("tailrace:{sessions}:*") == [b"tailrace:{sessions}:leases"]
    home = database.hget(f"tailrace:{{scenes}}:asset:{scene.revision}", "home").decode()
    assert database.keys(f"*{home}*")
    database.zadd(unused, {scene.revision: 0})
    asyncio.run(sweep())
    assert database.keys(f"*{home}*") == database.keys(f"*{scene.revision}*") == []


def test_a_busy_server_takes_checkpoints_early_and_the_run_still_replays(
    cluster, client, database, tmp_path
):
    session = start(client, DRY_POND | {"tick_hz": 20, "scripts": [{"use": "Dawdle"}]}, "live")
    act(session.join(VIEW), 0)
    key = session_key(session.id, "checkpoints")
    assert int(until(lambda: database.hkeys(key))[0]) < 200, "its own period is longer"
    cluster.kill(cluster.owner_of(session))
    session.pause()
    digest = session.step().digest
    session.save(path := tmp_path / "run.trec")
    replay = tailrace_in_process("replay", path, "--scripts", *SCRIPTS, "--json", check=True)
    assert json.loads(replay.stdout)["digest"] == digest
    assert f"session {session.id}: the checkpoint" not in cluster.log()
