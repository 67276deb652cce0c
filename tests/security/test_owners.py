"""Strangers' scenes on one cluster."""

import hashlib
import io
import uuid
from urllib.parse import quote

import pytest
import redis
from PIL import Image

import tailrace
from tailrace._blocking import wait
from tailrace.v1 import preview_pb2, scene_pb2
from tests.security.keys import token
from tests.served import VIEW, party, until

LEVEL = {"format": 1, "name": "level"}


@pytest.fixture
def authors(cluster, client):
    names = [f"{name} {uuid.uuid4().hex[:6]}" for name in ("alice", "bob")]
    yield [cluster.connect(token=token(name, "author")) for name in names]
    for name in names:
        for scene in client.scenes(owner=name):
            client.delete_scene(scene.name, purge=True)


@pytest.fixture
def site(cluster):
    return cluster.connect(token=token("site", "play", "preview"))


def with_art(folder, *seeds):
    """A level, and the IDs of its images."""
    ids, entities = [], []
    for seed in seeds:
        Image.frombytes("L", (8, 4), hashlib.sha256(seed.encode()).digest()).save(
            png := io.BytesIO(), "PNG"
        )
        (folder / f"{seed}.png").write_bytes(png.getvalue())
        ids.append(hashlib.sha256(png.getvalue()).hexdigest())
        entities.append({"sprite": {"image": f"{seed}.png"}})
    return LEVEL | {"entities": entities}, ids


def raw(client, attempt):
    return wait(client._inner._connection.call(attempt))


def names(scenes):
    return [scene.name.rpartition("/")[2] for scene in scenes]


def test_two_authors_store_the_same_scene_under_one_name_and_each_has_their_own(authors):
    alice, bob = authors
    hers, his = alice.put_scene(LEVEL | {"owner": "someone"}), bob.put_scene(LEVEL)
    assert hers.name == f"{hers.owner}/level" and hers.owner.startswith("alice")
    assert hers.revision != his.revision and not hers.shared
    assert alice.create_session("level").info().scene == alice.scene("level") == hers
    with pytest.raises(tailrace.PermissionDenied):
        bob.put_scene(LEVEL, name=hers.name)
    bob.delete_scene("level")
    assert alice.scene(hers.name) == hers


def test_a_private_scene_is_as_one_that_does_not_exist_until_it_is_shared(
    authors, site, web, tmp_path
):
    alice, bob = authors
    scene = alice.put_scene(party(keys={"name": "level"}))
    own_address = alice.preview_url(scene, VIEW)
    assert web.get(own_address).headers["cache-control"] == "private, no-cache"
    etag = alice.preview(scene, VIEW).etag  # it is cached, which must not matter

    def ways_in(stranger):
        for text in scene.name, scene.revision:
            yield lambda: stranger.scene(text)  # noqa: B023
            yield lambda: stranger.create_session(text)  # noqa: B023
            yield lambda: stranger.join_or_create(text)  # noqa: B023
            yield lambda: stranger.preview(text, VIEW)  # noqa: B023
            yield lambda: stranger.leaderboard(text, "best")  # noqa: B023

    def check_hidden():
        for stranger in bob, site:
            for way in ways_in(stranger):
                with pytest.raises(tailrace.NotFound):
                    way()
            with pytest.raises(tailrace.NotFound) as refusal:
                stranger.scene(scene.name[:-1])
            assert scene.name not in str(refusal.value)
            assert stranger.scenes(owner=scene.owner) == [] and scene not in stranger.scenes()
            address = stranger.preview_url(scene, VIEW)
            assert web.get(address, headers={"if-none-match": f'"{etag}"'}).status_code == 404

    check_hidden()
    with pytest.raises(tailrace.NotFound):
        bob.update_scene(scene.name, shared=True)
    assert alice.update_scene("level", shared=True).shared
    for way in (*ways_in(bob), *ways_in(site)):
        way()
    assert web.get(site.preview_url(scene, VIEW)).headers["cache-control"] == "public, max-age=60"
    assert web.get(f"/play/{quote(scene.name, safe='')}").status_code == 200
    with pytest.raises(tailrace.PermissionDenied):
        bob.delete_scene(scene.name)
    session = bob.create_session(scene.name, mode="stepped")
    session.save(path := tmp_path / "run.trec")
    assert b"scene.json" not in path.read_bytes()

    alice.update_scene("level", shared=False)
    check_hidden()
    for way in session.fork, lambda: bob.open_recording(path):
        with pytest.raises(tailrace.NotFound):
            way()


def test_knowing_a_files_hash_does_not_let_a_stranger_draw_it(authors, site, tmp_path):
    alice, bob = authors
    level, (image,) = with_art(tmp_path, "secret")
    alice.put_scene(level, root=tmp_path)
    document = '{"format": 1, "entities": [{"sprite": {"image": "sha256:%s"}}]}' % image  # noqa: UP031

    async def preview(server):
        return [
            it async for it in server.previews.Preview(preview_pb2.PreviewRequest(json=document))
        ]

    assert raw(alice, preview)[0].data
    for stranger in bob, site:
        with pytest.raises(tailrace.NotFound, match="no asset"):
            raw(stranger, preview)
    with pytest.raises(tailrace.NotFound, match="no asset"):
        raw(bob, lambda server: server.scenes.PutScene(scene_pb2.PutSceneRequest(json=document)))


def test_an_author_can_neither_touch_users_saved_data_nor_stage_a_ranked_result(authors, site):
    alice, bob = authors
    scene = alice.update_scene(alice.put_scene(party()).name, shared=True)
    found = []
    for who in site, bob, alice:
        session = who.create_session(scene, mode="stepped")
        viewer = session.join(user="u-17")
        viewer.send("save", {"by": len(found)}), viewer.send("post", ["total", 1])
        found.append((session.step().scripts["Party"]["joined"][0][3], session.info().unranked))
    assert found == [({}, False), ({}, True), ({}, True)]
    assert site.leaderboard(scene, "total")[0].score == 1


def test_listing_filters_pages_and_carries_metadata(authors, client, site):
    alice, bob = authors
    owner = alice.put_scene(LEVEL, name="a1", metadata={"title": "Café <b>", "stars": 3}).owner
    for name in "a2", "b1", "a3":
        alice.put_scene(LEVEL, name=name)
    bob.put_scene(LEVEL, name="a4")
    client.put_scene(LEVEL, name=f"{owner}/ab")  # as a site does for its user
    alice.put_scene(LEVEL | {"players": 1}, name="a1")
    assert alice.scene("a1").metadata == {"title": "Café <b>", "stars": 3}
    first = alice.scenes(owner=owner, prefix="a", count=3)
    rest = alice.scenes(owner=owner, prefix="a", after=first[-1].name, count=3)
    assert (names(first), names(rest)) == (["a1", "a2", "a3"], ["ab"])
    alice.update_scene("a2", shared=True, metadata={"stars": 5})
    assert [it.metadata for it in site.scenes(prefix=owner)] == [{"stars": 5}]
    assert names(it for it in bob.scenes() if it.owner) == ["a2", "a4"]
    assert len([it for it in client.scenes() if it.owner]) == 6
    with pytest.raises(tailrace.InvalidArgument, match="4,096 bytes"):
        alice.update_scene("a1", metadata={"text": "x" * 5000})


def test_a_scene_is_managed_by_its_name_in_either_unicode_form_or_as_a_scene(cluster, client):
    author, name = cluster.connect(token=token("zo\u00eb", "author")), "zoe\u0308/cafe\u0301"
    for manager in author, client:
        scene = manager.put_scene(LEVEL, name=name)
        assert scene.name == "zo\u00eb/caf\u00e9"
        assert manager.update_scene(name, shared=True).shared
        assert not manager.update_scene(scene, shared=False).shared
        manager.delete_scene(name)
        manager.delete_scene(scene, purge=True)


def test_metadata_in_any_script_has_its_whole_limit(authors):
    metadata = {"t": "洞" * 1362 + "ab"}
    assert authors[0].put_scene(LEVEL, metadata=metadata).metadata == metadata
    with pytest.raises(tailrace.InvalidArgument, match="4,096 bytes"):
        authors[0].update_scene("level", metadata={"t": metadata["t"] + "c"})
    with pytest.raises(tailrace.InvalidArgument, match="JSON has no set"):
        authors[0].update_scene("level", metadata={"tags": {"easy"}})


def test_purging_leaves_nothing_of_a_scene_but_the_art_that_another_uses(
    authors, site, cluster, tmp_path
):
    alice, bob = authors
    with redis.Redis.from_url(cluster.redis_url) as database:
        bob.put_scene(with_art(tmp_path, "common")[0], root=tmp_path)
        before = set(database.keys("tailrace:{piece.*")) | set(database.keys("*:preview:*"))
        older = alice.put_scene(with_art(tmp_path, "old")[0], root=tmp_path)
        scene = alice.put_scene(with_art(tmp_path, "new", "common")[0], root=tmp_path)
        alice.update_scene("level", shared=True)
        alice.preview(older, VIEW), site.preview(scene, VIEW)
        viewers = [site.create_session(it).join() for it in (scene, older, scene)]
        alice.delete_scene("level")
        alice.delete_scene("level", purge=True)
        assert set(database.keys("tailrace:{piece.*")) | set(database.keys("*:preview:*")) <= before
        assert database.keys(f"*{scene.revision}*") == database.keys(f"*{older.revision}*") == []
    for viewer in viewers:
        with pytest.raises(tailrace.NotFound):
            viewer.receive(timeout_s=60)
    assert bob.preview("level", VIEW).data
    until(lambda: f"purged {scene.name} for {scene.owner}" in cluster.log())
    assert f"stored {scene.name} ({scene.revision[:12]}" in cluster.log()


@pytest.mark.parametrize("name", ["a/b", "session", "..", "e\u0301"])
def test_a_name_that_could_pass_for_another_is_no_authors(name):
    with pytest.raises(tailrace.InvalidArgument, match="author's name"):
        token(name, "author")
