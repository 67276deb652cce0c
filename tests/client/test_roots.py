"""Which files a scene that the SDK reads may name."""

import json

import pytest
from PIL import Image

import tailrace
from tailrace import PreviewRequest, Viewport, _project
from tests.served import tailrace_in_process


def write_level(path, image):
    path.write_text(json.dumps({"format": 1, "entities": [{"sprite": {"image": image}}]}))
    return path


@pytest.fixture
def level(tmp_path):
    """Bob's, which names a file of Alice's."""
    for owner in "alice", "bob":
        (tmp_path / owner).mkdir()
    Image.new("RGB", (4, 4), "red").save(tmp_path / "alice/private.png")
    return write_level(tmp_path / "bob/level.json", "../alice/private.png")


def test_a_scene_keeps_to_its_own_folder_unless_it_is_given_a_root(
    tailrace_address, level, tmp_path
):
    private = tmp_path / "alice/private.png"
    (tmp_path / "bob/link.png").symlink_to(private)
    absolute = write_level(tmp_path / "bob/absolute.json", str(private))
    with tailrace.connect(tailrace_address) as client:
        for file in level, absolute, write_level(tmp_path / "bob/linked.json", "link.png"):
            for call in client.put_scene, client.preview:
                with pytest.raises(tailrace.InvalidArgument, match=r"outside the root.*root="):
                    call(file)
            assert "outside the root" in str(next(client.previews([PreviewRequest(file)])).error)
        assert client.preview(level, Viewport(8, 8), root=tmp_path).width == 8
        client.delete_scene(client.put_scene(level, root=tmp_path).name)


@pytest.fixture
def project(monkeypatch, tmp_path):
    monkeypatch.setattr(_project, "pytest_root", tmp_path)


def test_the_test_kits_clients_read_all_of_the_project(
    project, tailrace_client, tailrace_cluster, level
):
    with tailrace_cluster.connect() as other:
        for client in tailrace_client, other:
            assert client.preview(level, Viewport(8, 8)).width == 8
            client.delete_scene(client.put_scene(level).name)


def test_an_authors_upload_reads_any_file_unless_it_is_given_a_root(
    tailrace_client, tailrace_address, level
):
    line = "scenes", "upload", level, "--server", tailrace_address
    assert "outside the root" in tailrace_in_process(*line, "--root", level.parent).stderr
    tailrace_in_process(*line, check=True)
    tailrace_client.delete_scene("level")
