"""What a preview shows, in each format."""

import io
import json

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

import tailrace
from tailrace import PreviewRequest, Viewport
from tests.previews.levels import LEVEL
from tests.served import POND, mishap, start
from tests.worlds import box

VIEW = Viewport(160, 80)  # 20 pixels to a unit, with the world's (0, 2) in the middle
RED, BLUE = (255, 0, 0, 255), (0, 0, 255, 255)


def centre_of(pixels, color, tolerance=0):
    rows, columns = np.nonzero((np.abs(pixels[..., :3] - np.array(color[:3])) <= tolerance).all(2))
    return columns.mean() + 0.5, rows.mean() + 0.5


def ball_row(tick):
    """It falls from y = 3. The integrator moves a body before it speeds it up."""
    return 40 - 20 * (1 - 9.81 * tick * (tick - 1) / 2 / 60**2)


def test_a_preview_has_the_pixels_of_a_session_at_that_tick_and_stores_nothing(client):
    view = Viewport(195, 351, 1.5, (20, 0, 10, 0))
    preview = client.preview(POND | {"name": "unstored"}, view, tick=75, seed=7)
    assert "unstored" not in [scene.name for scene in client.scenes()]
    with start(client, seed=7) as session:
        session.step(75)
        frame = session.watch(view).frame()
        now = client.preview(session, view)
    assert (preview.tick, preview.width, preview.height) == (75, 293, 527)
    assert np.array_equal(preview.pixels, frame.pixels)
    assert np.array_equal(now.pixels, frame.pixels)
    assert (now.tick, now.etag, now.cached) == (75, "", False)


def test_a_file_with_an_image_is_sent_and_its_mistakes_have_lines(client, tmp_path):
    Image.new("RGB", (4, 4), "#ff00ff").save(tmp_path / "a b.png")
    text = (
        "format: 1\nscreens: [{name: s, elements: [{kind: image, image: a b.png, within: view}]}]\n"
    )
    (tmp_path / "level.yaml").write_text(text)
    assert tuple(client.preview(tmp_path / "level.yaml", Viewport(8, 8)).pixels[4, 4]) == (
        255,
        0,
        255,
        255,
    )
    (tmp_path / "level.yaml").write_text(text + "camera: {hieght: 3}\n")
    with pytest.raises(tailrace.InvalidArgument, match=r"level.yaml:3: camera: unknown key"):
        client.preview(str(tmp_path / "level.yaml"))


def test_a_scene_too_large_for_a_job_goes_as_a_bundle(client):
    dots = [{"name": f"{n:0>120}", "shape": box(1, 1), "color": "red"} for n in range(3000)]
    assert tuple(client.preview({"format": 1, "entities": dots}, VIEW).pixels[40, 80]) == RED


@pytest.mark.parametrize(("form", "tolerance"), [("png", 0), ("webp", 0), ("jpeg", 12)])
def test_each_still_format_holds_the_picture(client, tmp_path, form, tolerance):
    preview = client.preview(LEVEL, VIEW, format=form, tick=20)
    assert Image.open(io.BytesIO(preview.data)).format == form.upper()
    assert centre_of(preview.pixels, RED, tolerance) == pytest.approx((80, ball_row(20)), abs=0.5)
    preview.save(tmp_path / "a.png")
    assert np.array_equal(np.array(Image.open(tmp_path / "a.png").convert("RGBA")), preview.pixels)


def test_a_transparent_scene_keeps_its_alpha_and_quality_shrinks_a_file(client):
    for form in "png", "webp":
        clear = client.preview(LEVEL | {"background": "transparent"}, VIEW, format=form)
        assert (clear.pixels[40, 20, 3], clear.pixels[20, 80, 3]) == (0, 255)
    coarse, fine = (client.preview(LEVEL, format="jpeg", quality=q).data for q in (10, 95))
    assert len(coarse) < len(fine)


def test_clips_show_their_ticks_at_the_scenes_own_speed(client):
    mp4 = client.preview(LEVEL, VIEW, format="mp4", tick=4, until_tick=32, fps=15)
    assert mp4.data.index(b"moov") < mp4.data.index(b"mdat")  # it plays while it loads
    with av.open(io.BytesIO(mp4.data)) as video:
        frames = [(frame.time, frame.to_ndarray(format="rgb24")) for frame in video.decode()]
    assert [time for time, _ in frames] == pytest.approx([n / 15 for n in range(8)])
    rows = [centre_of(pixels, RED, 60)[1] for _, pixels in frames]
    assert rows == pytest.approx([ball_row(tick) for tick in range(4, 33, 4)], abs=1)

    gif = Image.open(
        io.BytesIO(client.preview(LEVEL, VIEW, format="gif", tick=9, until_tick=30).data)
    )
    assert gif.info["loop"] == 0
    frames = [(f.info["duration"], np.array(f.convert("RGB"))) for f in ImageSequence.Iterator(gif)]
    assert [duration for duration, _ in frames] == [50] * 8
    rows = [centre_of(pixels, RED, 8)[1] for _, pixels in frames]
    assert rows == pytest.approx([ball_row(tick) for tick in range(9, 31, 3)], abs=0.5)


@pytest.mark.parametrize("fps", [24, 25, 45])
def test_a_clip_has_the_rate_that_was_asked_for(client, fps):
    for tick_hz in 60, 10:
        mp4 = client.preview(
            LEVEL | {"tick_hz": tick_hz}, VIEW, format="mp4", until_tick=tick_hz - 1, fps=fps
        )
        with av.open(io.BytesIO(mp4.data)) as video:
            times = [frame.time for frame in video.decode()]
        assert times == pytest.approx([n / fps for n in range(fps)])


def test_fields_come_as_floats_as_16_bits_and_as_contours(client):
    x, y = np.meshgrid(np.arange(80) / 10 - 3.95, 3.95 - np.arange(40) / 10)
    exact = {"near": np.minimum(np.hypot(x, y - 3) - 0.5, 3), "slope": x + 10 * y}
    for name, values in exact.items():
        assert client.preview(LEVEL, field=name, format="npy").values == pytest.approx(
            values, abs=1e-4
        )
        png16 = client.preview(LEVEL, field=name, format="png16")
        assert Image.open(io.BytesIO(png16.data)).mode == "I;16"
        assert png16.values == pytest.approx(values, abs=np.abs(values).max() / 30_000)
    brightness = client.preview(LEVEL, field="near").pixels[10, 40:, :3].sum(axis=1, dtype=int)
    is_dip = (brightness[1:-1] < brightness[:-2]) & (brightness[1:-1] <= brightness[2:])
    distances = exact["near"][10, 41:-1][is_dip]
    assert distances[:5] == pytest.approx([0, 0.5, 1, 1.5, 2], abs=0.06)


def test_the_camera_and_overrides_change_what_is_shown(client):
    moved = client.preview(LEVEL, VIEW, camera={"position": [2, 2], "zoom": 2}, hud=False).pixels
    assert centre_of(moved, BLUE) == (80, 40)
    assert (moved == BLUE).all(axis=2).sum() == 40 * 40

    title = "<b>Два</b> & 'two'"
    rewritten = json.loads(json.dumps(LEVEL).replace('"One"', json.dumps(title)))
    overridden = client.preview(LEVEL, VIEW, overrides={"title": title}).pixels
    assert np.array_equal(overridden, client.preview(rewritten, VIEW).pixels)
    assert not np.array_equal(overridden, client.preview(LEVEL, VIEW).pixels)

    veiled = client.preview(LEVEL, VIEW, overrides={"veil": {"visible": True}}).pixels
    assert tuple(veiled[70, 150]) == (0, 255, 0, 255)
    aside = client.preview(LEVEL, VIEW, tick=20, overrides={"ball": {"position": [-2, 3]}}).pixels
    assert centre_of(aside, RED) == pytest.approx((40, ball_row(20)), abs=0.5)


@pytest.mark.parametrize(
    ("settings", "error", "cause"),
    [
        ({"format": "jpg"}, tailrace.InvalidArgument, 'did you mean "jpeg"'),
        ({"tick": -1}, tailrace.InvalidArgument, "tick must be a whole number"),
        ({"until_tick": 9}, tailrace.InvalidArgument, "needs a clip"),
        ({"format": "npy"}, tailrace.InvalidArgument, "needs a field"),
        ({"field": "nera"}, tailrace.InvalidArgument, 'did you mean "near"'),
        ({"camera": {"zom": 2}}, tailrace.InvalidArgument, 'did you mean "zoom"'),
        ({"overrides": {"titel": "A"}}, tailrace.InvalidArgument, 'did you mean "title"'),
        ({"overrides": {"title": {"color": "rde"}}}, tailrace.InvalidArgument, "not a CSS colour"),
        ({"overrides": {"ball": {"colour": "red"}}}, tailrace.InvalidArgument, '"color"'),
        ({"overrides": {"ball": {"self": 1}}}, tailrace.InvalidArgument, 'unknown key "self"'),
        ({"overrides": ["ball"]}, tailrace.InvalidArgument, "must be a mapping"),
        ({"hud": "no"}, tailrace.InvalidArgument, "hud must be True or False"),
        ({"tick": np.int64(1_000_000)}, tailrace.ResourceExhausted, "would take about"),
        ({"viewport": (64, 40)}, tailrace.InvalidArgument, "must be a Viewport"),
        ({"format": "mp4", "until_tick": 99_999}, tailrace.InvalidArgument, "3,600 frames"),
        ({"tick": 1_000_000}, tailrace.ResourceExhausted, "would take about"),
        ({"viewport": Viewport(1920, 1080), "format": "gif"}, tailrace.ResourceExhausted, "GIF"),
    ],
)
def test_a_wrong_or_costly_preview_is_refused_with_its_cause(client, settings, error, cause):
    with pytest.raises(error, match=cause) as refusal:
        client.preview(LEVEL, **settings)
    assert getattr(refusal.value, "retry_after_s", None) is None


def test_a_picture_that_would_hold_a_worker_is_refused_before_it_is_drawn(client):
    sheets = {"format": 1, "entities": [{"shape": box(99, 99), "color": "#ff000010"}] * 600}
    with pytest.raises(tailrace.ResourceExhausted, match="fewer large shapes"):
        client.preview(sheets, Viewport(2560, 1440))
    with start(client, sheets) as session, pytest.raises(tailrace.ResourceExhausted):
        session.watch(Viewport(2560, 1440)).frame()


def test_a_batch_answers_every_request_and_carries_on_past_bad_ones(client):
    stored = client.put_scene(LEVEL)
    bad = {3: "no such scene", 70: mishap("raise", at=0), 71: {"format": 2}}
    requests = (PreviewRequest(bad.get(n, stored), Viewport(20 + n, 10)) for n in range(150))
    results = {result.index: result for result in client.previews(requests)}
    errors = {n: type(result.error) for n, result in results.items() if result.error}
    assert errors == {
        3: tailrace.NotFound,
        70: tailrace.SessionFailed,
        71: tailrace.InvalidArgument,
    }
    assert "has burst" in str(results[70].error)
    widths = {n: result.preview.pixels.shape[1] for n, result in results.items() if n not in bad}
    assert widths == {n: 20 + n for n in range(150) if n not in bad}


def test_a_result_of_many_chunks_comes_whole_alone_and_in_a_batch(client):
    wide = {
        "format": 1,
        "fields": {"x": {"cells": [1024, 600], "rect": [0, 0, 1024, 600], "initial": "x"}},
    }
    alone = client.preview(wide, field="x", format="npy").values
    assert np.array_equal(alone, np.tile(np.arange(1024) + 0.5, (600, 1)))
    for result in client.previews([PreviewRequest(wide, field="x", format="npy")] * 2):
        assert np.array_equal(result.preview.values, alone)


def test_a_batch_takes_only_requests(client):
    with pytest.raises(TypeError, match="takes PreviewRequests, not a str"):
        list(client.previews(["stack"]))
