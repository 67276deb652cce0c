"""Which scene a name or a revision stands for, and what deleting one removes."""

import contextlib
import json
import shutil
import subprocess

import pytest
import redis
from PIL import Image

import tailrace
from tailrace import Viewport
from tailrace._stack.private_redis import redis_program
from tests.served import tailrace_in_process, until

SMALL = Viewport(8, 8)
RED, BLUE = (255, 0, 0, 255), (0, 0, 255, 255)


def plain(name, color):
    return {"format": 1, "name": name, "background": color}


def color_of(preview):
    return tuple(preview.pixels[4, 4])


@pytest.fixture
def database(cluster):
    with redis.Redis.from_url(cluster.redis_url) as connection:
        yield connection


@pytest.fixture
def command(cluster, client, monkeypatch, tmp_path):
    monkeypatch.setenv("TAILRACE_TOKEN", client._inner._connection.credentials.token)
    return lambda *line: tailrace_in_process(*line, "--server", cluster.address, cwd=tmp_path)


def test_no_name_stands_in_for_a_revision(client, database):
    victim, other = client.put_scene(plain("victim", "red")), client.put_scene(plain("x", "blue"))
    with pytest.raises(tailrace.InvalidArgument, match="that is a revision"):
        client.put_scene(plain(victim.revision, "blue"))
    database.hset(
        "tailrace:{scenes}:scenes", victim.revision, other.revision
    )  # as format 1 allowed
    assert color_of(client.preview(victim, SMALL)) == RED
    with client.create_session(victim) as session:
        assert session.info().scene == victim
    database.hdel("tailrace:{scenes}:scenes", victim.revision)


def test_a_name_that_looks_like_a_file_is_previewed_by_name(client, web, command, tmp_path):
    client.put_scene(plain("my.json", "red"))
    assert color_of(client.preview("my.json", SMALL)) == RED
    assert web.get(client.preview_url("my.json", SMALL)).status_code == 200
    assert command("render", "my.json", "-o", "my.png").returncode == 0
    with pytest.raises(tailrace.InvalidArgument, match=r"other\.json: cannot be read"):
        client.preview("other.json")
    (tmp_path / "my.json").write_text(json.dumps(plain("local", "blue")))
    with contextlib.chdir(tmp_path):
        assert color_of(client.preview("my.json", SMALL)) == BLUE


def test_render_prefers_the_servers_scene_to_the_example_of_that_name(client, command, tmp_path):
    client.put_scene(plain("stack", "red"))
    assert command("render", "stack", "-o", "stack.png", "--size", "8x8").returncode == 0
    client.delete_scene("stack")
    with Image.open(tmp_path / "stack.png") as picture:
        assert picture.convert("RGBA").getcolors() == [(64, RED)]


def test_two_files_of_one_name_are_refused_before_either_is_stored(client, command, tmp_path):
    for file in "twin.json", "twin.yaml":
        (tmp_path / file).write_text('{"format": 1}')
    for done in (
        command("scenes", "upload", "twin.json", "twin.yaml"),
        # --advertise is a later mistake, so that `up` starts nothing in any case.
        tailrace_in_process("up", "twin.json", "twin.yaml", "--advertise", "x", cwd=tmp_path),
    ):
        assert 'twin.json and twin.yaml would both be stored as "twin"' in done.stderr
    assert "twin" not in [scene.name for scene in client.scenes()]


def test_a_deleted_scenes_revisions_start_and_show_nothing_even_while_sessions_run(client, web):
    revisions = [client.put_scene(plain("doomed", color)) for color in ("red", "blue")]
    sessions = [client.create_session(scene, mode="stepped") for scene in revisions]
    urls = [client.preview_url(scene, SMALL) for scene in revisions]
    assert [web.get(url).status_code for url in urls] == [200, 200]
    client.delete_scene("doomed")
    client.put_scene(plain("doomed", "green"))  # someone else takes the name
    assert [web.get(url).status_code for url in urls] == [404, 404]
    for scene, session in zip(revisions, sessions, strict=True):
        assert session.step().tick == 1
        with session, pytest.raises(tailrace.NotFound):
            client.create_session(scene)
    assert client.put_scene(plain("doomed", "red")) == client.scene(revisions[0].revision)


def test_a_deleted_scenes_previews_leave_redis_and_its_copies(client, database, tmp_path):
    def key_of(scene):
        return f"tailrace:{{previews}}:preview:{client.preview(scene, SMALL).etag}"

    unstored, spared = plain("gone", "#000001"), key_of(client.put_scene(plain("spared", "red")))
    keys = [key_of(unstored), key_of(client.put_scene(plain("gone", "#000002")))]
    client.put_scene(unstored)
    client.put_scene(plain("gone", "#000003"))
    keys.append(key_of("gone"))

    # This Redis has no port for a replica to dial. Its log is made the same way: a whole copy, and
    # then the commands that are passed on.
    database.bgrewriteaof()
    until(
        lambda: not any(database.info()[f"aof_rewrite_{it}"] for it in ("in_progress", "scheduled"))
    )
    client.delete_scene("gone")
    assert (database.exists(*keys), database.exists(spared)) == (0, 1)

    folder = database.config_get("dir")["dir"]
    shutil.copytree(folder, tmp_path / "copy")
    settings = "--port", "0", "--unixsocket", "s", "--appendonly", "yes", "--logfile", "log"
    with subprocess.Popen([redis_program(), *settings], cwd=tmp_path / "copy") as server:
        try:
            log = tmp_path / "copy/log"
            until(lambda: log.exists() and "ready to accept" in log.read_text().lower())
            with contextlib.chdir(log.parent), redis.Redis(unix_socket_path="s") as copy:
                assert (copy.exists(*keys), copy.exists(spared)) == (0, 1)
        finally:
            server.terminate()
