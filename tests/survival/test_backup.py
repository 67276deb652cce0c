"""The manual's backup and restore, run as they are written."""

import os
import re
import subprocess

import pytest

import tailrace
import tailrace.testing
from benchmarks.redis_servers import Node
from tests.deploy.manifests import CLONE, PATH, tool
from tests.served import SCRIPTS, party


@pytest.mark.parametrize("program", ["redis-server", "valkey-server"])
def test_a_backup_taken_during_play_restores_scenes_sessions_and_saves(program, tmp_path):
    manual = (CLONE / "docs/operations/redis.md").read_text()
    backup, restore = re.findall(r"```sh\n(.*?)```", manual, re.S)
    redis = Node(tool(program), tmp_path, {"appendonly": "yes", "repl-diskless-sync-delay": 0})
    where = {"HOST": "127.0.0.1", "PORT": redis.port, "DIR": tmp_path / str(redis.port)}
    variables = os.environ | {f"REDIS_{name}": str(it) for name, it in where.items()}

    def run(script):
        subprocess.run(
            ["sh", "-ec", script], cwd=tmp_path, env=variables | {"PATH": PATH}, check=True
        )

    def roles():
        url = f"redis://127.0.0.1:{redis.port}"
        return tailrace.testing.cluster(scripts=SCRIPTS, redis=url, workers=0, gateways=0)

    try:
        with roles() as cluster:
            client = cluster.connect()
            scene = client.put_scene(party())
            session = client.create_session(scene, mode="stepped")
            session.join(user="kept").send("save", {"coins": 3})
            digest = session.step(200).digest
            run(backup)
            client.delete_scene(scene.name, purge=True)
            client.erase_user("kept")
        redis.kill()
        run(restore)
        redis.start()
        with roles() as cluster:
            client = cluster.connect()
            assert client.session(session.id).state().digest == digest
            assert client.export_user("kept")["saved"] == {scene.name: {"coins": 3}}
            assert client.create_session(scene.name, mode="stepped").step().tick == 1
    finally:
        redis.kill()
