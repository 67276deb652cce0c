"""What a scene's images come to once decoded, whatever their files weigh."""

import io

import pytest
from PIL import Image, ImageFile

from tailrace_render.serving.time_budget import BESIDE_STREAMS_S, TooSlow, time_budget
from tailrace_scene.core.files.images import decode_image
from tailrace_scene.core.files.keys import content_id
from tailrace_scene.core.problems import SceneError
from tailrace_scene.cost import cost_of
from tailrace_scene.readers.validate import validate_scene


@pytest.fixture(scope="module")
def blank():
    Image.new("1", (8192, 8192)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


@pytest.fixture(autouse=True)
def _nothing_is_decoded(blank, monkeypatch):
    monkeypatch.setattr(ImageFile.ImageFile, "load", lambda image: pytest.fail("it was decoded"))


def gallery(blank, count, **options):
    files = {content_id(it): it for it in (blank + bytes([n]) for n in range(count))}
    sprites = [{"sprite": {"image": f"sha256:{key}"}} for key in files]
    return validate_scene({"format": 1, "entities": sprites}, files=files, **options)


def test_a_new_scene_of_too_many_pixels_is_refused_from_its_headers(blank):
    with pytest.raises(SceneError, match=f"{33 * 8192**2:,} pixels in all.* at most 2,147,483,648"):
        gallery(blank, 33)


def test_a_stored_one_still_opens_and_is_weighed_by_its_pixels(blank):
    one, many = (cost_of(gallery(blank, count, is_stored=True)) for count in (1, 33))
    assert many.load_s == pytest.approx(33 * one.load_s, rel=0.01)
    assert one.load_s > 0.5


def test_a_draw_beside_streams_gives_up_before_it_decodes_a_large_image(blank):
    with pytest.raises(TooSlow), time_budget(BESIDE_STREAMS_S):
        decode_image(blank)
