"""Play on Redis Cluster and under Sentinel, while primaries die and slots move."""

import json
import signal

import pytest

import tailrace
import tailrace.testing
from benchmarks.redis_servers import redis_cluster, under_sentinel
from tests.deploy.manifests import tool
from tests.redis_keys import session_key
from tests.served import DRY_POND, SCRIPTS, VIEW, act, party, start, tailrace_in_process, until


def tailrace_on(servers, **roles):
    return tailrace.testing.cluster(scripts=SCRIPTS, redis=servers.url, gateways=0, **roles)


class Table:
    """A stepped and a live session, played in turns."""

    def __init__(self, client):
        self.stepped, self.live = start(client, DRY_POND), start(client, DRY_POND, "live")
        self.viewers = self.stepped.join(VIEW), self.live.join(VIEW)
        self.turns = 0

    def play(self):
        for viewer in self.viewers:
            act(viewer, self.turns)
        self.stepped.step(7)
        self.turns += 1

    def check(self, client, cluster, tmp_path):
        """Each input counted once, and a server that has only what Redis has agrees."""
        with start(client, DRY_POND) as undisturbed:
            viewer = undisturbed.join(VIEW)
            for turn in range(self.turns):
                act(viewer, turn)
                expected = undisturbed.step(7).digest
        self.live.pause()
        last = self.live.step()
        assert last.entities["tally"].position[0] == self.turns
        for session, digest in (self.stepped, expected), (self.live, last.digest):
            cluster.kill(owner := cluster.owner_of(session))
            cluster.restart(owner)
            assert session.state().digest == digest
        self.live.save(path := tmp_path / "live.trec")
        replay = tailrace_in_process("replay", path, "--scripts", *SCRIPTS, "--json", check=True)
        assert json.loads(replay.stdout)["digest"] == last.digest
        assert "Traceback" not in cluster.log()


@pytest.fixture(scope="module")
def shards():
    with redis_cluster() as shards:
        yield shards


@pytest.fixture(scope="module")
def cluster(shards):
    with tailrace_on(shards, sims=2) as cluster:
        yield cluster


@pytest.fixture
def client(cluster):
    with cluster.connect(retry_s=90) as client:
        yield client
        for info in client.sessions():
            client.session(info.id).close()


def test_all_that_is_stored_works_on_a_cluster(client, shards):
    scene = client.put_scene(party(keys={"join_code": True}))
    sessions = [client.create_session(scene, mode="stepped") for _ in range(24)]
    assert len({shards.primary_of(session_key(it.id, "entry")) for it in sessions}) == 3
    assert len(client.sessions()) == 24
    matched = client.join_or_create(scene)
    viewer = client.session_by_code(matched.info().code).join(name="Ann", user="sharded")
    viewer.send("save", {"coins": 1}), viewer.send("post", ["best", 5]), viewer.send("finish", 7)
    ended = next(it for it in client.follow_sessions() if it.kind == "finished")
    assert ended.session.result == 7 and client.leaderboard(scene, "best")[0].score == 5
    assert client.export_user("sharded")["saved"] == {scene.name: {"coins": 1}}
    assert [client.preview(scene, VIEW).cached for _ in range(2)] == [False, True]
    client.delete_scene(scene.name, purge=True)
    assert client.sessions() == []


def test_a_plain_url_of_a_clusters_node_is_refused_with_the_right_one(shards):
    found = tailrace_in_process("doctor", "--redis", f"redis://127.0.0.1:{shards.nodes[0].port}")
    assert "write redis+cluster://" in found.stdout


def test_slots_move_during_play(client, cluster, shards, tmp_path):
    table = Table(client)
    keys = [session_key(it.id, "entry") for it in (table.stepped, table.live)]
    for key in *keys, "tailrace:{sessions}:", "tailrace:{scenes}:", keys[1]:
        table.play()
        shards.move_slot(key, lambda: table.viewers[1].pointer_move(10, 10))
    table.play()
    table.check(client, cluster, tmp_path)


def test_a_primary_dies_with_writes_that_its_replica_lacks(client, cluster, shards, tmp_path):
    table = Table(client)
    table.play()
    shards.await_whole()
    primary = shards.primary_of(key := session_key(table.live.id, "entry"))
    port = int(primary("ROLE")[2][0][1])
    replica = next(node for node in shards.nodes if node.port == port)
    until(lambda: replica("KEYS", key))
    replica.process.send_signal(signal.SIGSTOP)
    try:
        primary("CLIENT", "KILL", "TYPE", "replica")
        table.play()
        position = primary("HGET", key, "position")
        until(lambda: primary("HGET", key, "position") != position)
        primary.kill()
    finally:
        replica.process.send_signal(signal.SIGCONT)
    for _ in range(2):
        table.play()
    table.check(client, cluster, tmp_path)
    assert f"session {table.live.id}: Redis lost " in cluster.log()
    primary.start()


@pytest.mark.parametrize("program", ["redis-server", "valkey-server"])
def test_play_carries_on_when_sentinel_promotes_a_replica(program, tmp_path):
    with under_sentinel(tool(program)) as servers, tailrace_on(servers, workers=0) as cluster:
        table = Table(client := cluster.connect(retry_s=90))
        table.play()
        servers.nodes[0]("SET", "mark", 1)
        until(lambda: servers.nodes[1]("GET", "mark"))
        servers.nodes[0].kill()
        for _ in range(2):
            table.play()
        table.check(client, cluster, tmp_path)
