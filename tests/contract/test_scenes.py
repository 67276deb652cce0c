"""SceneService."""

import hashlib
import itertools
import json
import random
import subprocess
import sys
import uuid

import pytest
from google.rpc import error_details_pb2
from grpc_status import rpc_status

from tailrace.v1 import scene_pb2 as pb
from tailrace.v1 import session_pb2
from tests.contract.stubs import MIB, refused


@pytest.fixture
def name():
    return f"contract-{uuid.uuid4().hex}"


def get(api, scene):
    return api.scenes.GetScene(pb.GetSceneRequest(scene=scene)).scene


def read_asset(api, asset_id):
    return [part.chunk for part in api.scenes.GetAsset(pb.GetAssetRequest(asset_id=asset_id))]


def violations(error):
    request = error_details_pb2.BadRequest()
    assert rpc_status.from_call(error).details[0].Unpack(request)
    return {item.field: item.description for item in request.field_violations}


def test_a_scene_sent_as_json_is_found_by_name_and_by_revision(direct, name):
    scene = direct.put({"format": 1, "name": name, "tick_hz": 30, "players": 3})
    assert (scene.name, scene.tick_hz, scene.players) == (name, 30, 3)
    assert get(direct, name) == get(direct, scene.revision) == scene


def test_a_revision_is_the_hash_and_the_asset_id_of_its_document(direct, name):
    scene = direct.put({"format": 1, "name": name, "tick_hz": 30})
    document = b"".join(read_asset(direct, scene.revision))
    assert hashlib.sha256(document).hexdigest() == scene.revision
    assert json.loads(document)["tick_hz"] == 30


def test_the_requests_name_replaces_the_scenes_own(direct, name):
    assert direct.put({"format": 1, "name": f"{name}-own"}, name).name == name
    with refused("NOT_FOUND"):
        get(direct, f"{name}-own")


def test_sending_the_same_scene_again_changes_nothing(direct, name):
    assert direct.put({"format": 1, "players": 3}, name) == direct.put(
        {"players": 3, "format": 1}, name
    )


def test_a_session_keeps_its_revision_when_the_name_moves_or_goes(direct, name):
    first = direct.put({"format": 1, "tick_hz": 30}, name)
    session = direct.create(scene=name, mode=session_pb2.MODE_STEPPED).id
    second = direct.put({"format": 1, "tick_hz": 50}, name)
    assert get(direct, name) == second != first

    direct.scenes.DeleteScene(pb.DeleteSceneRequest(name=name))
    with refused("NOT_FOUND", name):
        get(direct, name)
    with refused("NOT_FOUND", name):
        direct.scenes.DeleteScene(pb.DeleteSceneRequest(name=name))
    assert direct.describe(session).scene == first
    assert direct.step(session, 2).tick == 2


def test_pages_list_each_names_newest_revision_in_order_of_name(direct, name):
    for letter, tick_hz in itertools.product("dbeac", (10, 20)):
        direct.put({"format": 1, "tick_hz": tick_hz}, f"{name}-{letter}")
    pages = [direct.scenes.ListScenes(pb.ListScenesRequest(page_size=2))]
    while token := pages[-1].next_page_token:
        pages.append(direct.scenes.ListScenes(pb.ListScenesRequest(page_size=2, page_token=token)))

    assert {len(page.scenes) for page in pages[:-1]} == {2}
    listed = [scene for page in pages for scene in page.scenes]
    assert listed == list(direct.scenes.ListScenes(pb.ListScenesRequest()).scenes)
    ours = [(scene.name, scene.tick_hz) for scene in listed if scene.name.startswith(name)]
    assert ours == [(f"{name}-{letter}", 20) for letter in "abcde"]


def test_a_wrong_scene_has_a_line_and_a_violation_for_each_problem(direct):
    document = {
        "format": 1,
        "tick_hz": 0,
        "scripts": [{"use": "ContractWitnes"}],
        "entities": [{}, {"shape": {"kind": "circle", "radius": -1}}],
    }
    with refused("INVALID_ARGUMENT") as caught:
        direct.put(document)
    found = violations(caught.value)
    assert found.keys() == {"tick_hz", "scripts[0].use", "entities[1].shape.radius"}
    assert 'did you mean "ContractWitness"' in found["scripts[0].use"]
    assert sorted(caught.value.details().splitlines()) == sorted(map(": ".join, found.items()))


def test_a_scene_with_more_problems_than_a_status_holds_still_gets_its_first(direct):
    entities = [{"\N{SNOWMAN}" * 60: index} for index in range(500)]
    with refused("INVALID_ARGUMENT", "entities[0]") as caught:
        direct.put({"format": 1, "entities": entities})
    assert "entities[0]" in violations(caught.value)


@pytest.mark.parametrize(
    "text",
    ["", "{", "[]", "format: 1", '{"format": 2}', '{"format": 1, "camera": {"height": NaN}}'],
)
def test_text_that_is_no_scene_is_refused(direct, text):
    with refused("INVALID_ARGUMENT"):
        direct.scenes.PutScene(pb.PutSceneRequest(json=text))


def test_a_scene_needs_a_source_that_exists_and_is_a_bundle(direct):
    with refused("INVALID_ARGUMENT", "bundle_asset_id"):
        direct.scenes.PutScene(pb.PutSceneRequest(name="nothing"))
    with refused("NOT_FOUND"):
        direct.scenes.PutScene(pb.PutSceneRequest(bundle_asset_id="0" * 64))
    with refused("INVALID_ARGUMENT", "tailrace bundle"):
        direct.scenes.PutScene(pb.PutSceneRequest(bundle_asset_id=direct.put_asset(b"prose")))


def test_a_bundle_from_the_command_line_is_the_same_scene_as_its_json(direct, name, tmp_path):
    (tmp_path / f"{name}.yaml").write_text("format: 1\ntick_hz: 25\n")
    command = [sys.executable, "-m", "tailrace_cli", "bundle", f"{name}.yaml", "-o", "a.tbundle"]
    subprocess.run(command, cwd=tmp_path, check=True)

    asset_id = direct.put_asset((tmp_path / "a.tbundle").read_bytes())
    scene = direct.scenes.PutScene(pb.PutSceneRequest(bundle_asset_id=asset_id)).scene
    assert scene == direct.put({"format": 1, "name": name, "tick_hz": 25})


@pytest.mark.parametrize("size", [0, 5, 2 * MIB + 5])
def test_an_asset_is_named_by_its_hash_and_comes_back_in_chunks(direct, size):
    content = random.Random(size).randbytes(size)
    asset_id = direct.put_asset(*(content[at : at + MIB] for at in range(0, size, MIB)))
    assert asset_id == hashlib.sha256(content).hexdigest()
    chunks = read_asset(direct, asset_id)
    assert b"".join(chunks) == content
    assert max(map(len, chunks)) <= MIB


def test_an_unknown_asset_is_not_found(direct):
    with refused("NOT_FOUND"):
        read_asset(direct, "0" * 64)


def test_a_chunk_over_a_mebibyte_is_refused(direct):
    with refused("INVALID_ARGUMENT", "1 MiB"):
        direct.put_asset(bytes(MIB + 1))


def test_an_asset_over_its_limit_is_refused(direct):
    with refused("RESOURCE_EXHAUSTED", "256 MiB"):
        direct.put_asset(*[bytes(MIB)] * 256, b"!")
