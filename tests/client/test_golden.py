"""The golden-image assertion."""

import numpy as np
import pytest
from PIL import Image

from tailrace.testing import assert_matches_golden

GREY = (100, 100, 100, 255)


def picture(color=GREY, *, odd_pixels=0):
    """1000 pixels, the first few of them white."""
    pixels = np.full((20, 50, 4), color, np.uint8)
    pixels[0, :odd_pixels] = 255
    return pixels


@pytest.fixture
def golden(tmp_path, monkeypatch):
    monkeypatch.setenv("TAILRACE_FAILURES", str(tmp_path / "failures"))
    monkeypatch.delenv("TAILRACE_UPDATE_GOLDENS", raising=False)
    Image.fromarray(picture()).save(tmp_path / "grey.png")
    return tmp_path / "grey.png"


def test_each_channel_may_be_off_by_the_tolerance(golden):
    assert_matches_golden(picture((102, 98, 100, 255)), golden)
    assert_matches_golden(picture((100, 100, 97, 255)), golden, tolerance=3)
    with pytest.raises(AssertionError, match=r"1,000 pixels .* by up to 3 of 255"):
        assert_matches_golden(picture((100, 100, 97, 255)), golden)


def test_a_share_of_the_pixels_may_be_off_by_more(golden):
    assert_matches_golden(picture(odd_pixels=1), golden)
    assert_matches_golden(picture(odd_pixels=2), golden, share=0.002)
    with pytest.raises(AssertionError, match="differs in 2 pixels"):
        assert_matches_golden(picture(odd_pixels=2), golden)


def test_alpha_counts_but_the_colour_of_a_clear_pixel_does_not(golden):
    Image.fromarray(picture((0, 0, 0, 0))).save(golden)
    assert_matches_golden(picture((255, 0, 0, 0)), golden)
    with pytest.raises(AssertionError):
        assert_matches_golden(picture((0, 0, 0, 255)), golden)


def test_a_failure_leaves_the_picture_and_a_diff_that_marks_the_wrong_pixels(golden, tmp_path):
    actual = picture(odd_pixels=7)
    with pytest.raises(AssertionError) as caught:
        assert_matches_golden(actual, golden)

    (diff,) = tmp_path.glob("failures/*test_a_failure_leaves*/grey.diff.png")
    assert str(diff) in str(caught.value)
    np.testing.assert_array_equal(Image.open(diff.with_name("grey.actual.png")), actual)
    left, middle, marks = np.hsplit(np.array(Image.open(diff)), 3)
    np.testing.assert_array_equal([left, middle], [picture(), actual])
    assert np.argwhere(marks[..., 0] == 255).tolist() == [[0, x] for x in range(7)]


def test_a_missing_golden_fails_and_is_not_written(golden):
    golden.unlink()
    with pytest.raises(AssertionError, match=r"does not exist.*--tailrace-update"):
        assert_matches_golden(picture(), golden)
    assert not golden.exists()


def test_another_size_fails_with_both_sizes(golden):
    with pytest.raises(AssertionError, match="is 50x20, but the picture is 50x1"):
        assert_matches_golden(picture()[:1], golden)


def test_an_array_that_is_no_rgba_picture_is_refused(golden):
    for wrong in picture()[..., :3], picture() / 255:
        with pytest.raises(ValueError, match="uint8"):
            assert_matches_golden(wrong, golden)


def test_updating_writes_only_the_goldens_that_would_fail(golden, tmp_path, monkeypatch):
    monkeypatch.setenv("TAILRACE_UPDATE_GOLDENS", "1")
    assert_matches_golden(picture(odd_pixels=1), golden)
    np.testing.assert_array_equal(Image.open(golden), picture())
    for path in golden, tmp_path / "new" / "grey.png":
        assert_matches_golden(picture(odd_pixels=9), path)
        np.testing.assert_array_equal(Image.open(path), picture(odd_pixels=9))
