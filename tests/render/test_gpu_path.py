"""What a worker does on a GPU: it overlaps its viewers' frames, and tries NVENC.

Any device can take that path, so these run everywhere.
"""

import asyncio
import json
import threading
import time
from dataclasses import replace

import av
import numpy as np
import pytest
import typer
from av.video.reformatter import ColorRange, Colorspace
from prometheus_client import REGISTRY

from tailrace.contract.wire import viewport_to_wire
from tailrace.internal import render_pb2
from tailrace.v1 import view_pb2
from tailrace_cli.commands.doctor import doctor
from tailrace_render.core.gl import native
from tailrace_render.core.gl.device import Device
from tailrace_render.encoding.encoders import LUMA_WEIGHTS, H264Stream, open_h264
from tailrace_render.serving.children.pool import Children
from tailrace_render.serving.frame_scheduler import FrameScheduler
from tailrace_render.serving.links import RenderService
from tailrace_scene.core.view import Viewport, ViewSpec
from tailrace_sim.stepping.profiler import Profiler
from tests.worlds import circle, example_world, make_world, run, started

VIEW = Viewport(160, 96)
CARD = Device(0, "a card", "4.6", "NVIDIA Corporation")
ABSENT_CARD = replace(CARD, cuda_index=99)  # NVENC fails for it on any machine


def served(renderer, snapshots, encoding, budget=None, stream=None):
    """All are asked for at once. Without `stream`, each snapshot is of a viewer of its own."""

    async def ask():
        answers, done = {}, asyncio.Event()

        async def requests():
            for number, snapshot in enumerate(snapshots, 1):
                chunk = render_pb2.SnapshotChunk(world="w", chunk=snapshot.pack({}))
                yield render_pb2.LinkRequest(snapshot=chunk)
                draw = render_pb2.Draw(id=number, world="w", stream=stream or number)
                draw.encoding = encoding
                draw.viewport.CopyFrom(viewport_to_wire(VIEW))
                if budget:
                    draw.budget.CopyFrom(budget)
                yield render_pb2.LinkRequest(draw=draw)
            await done.wait()

        service = RenderService(renderer, FrameScheduler(), Children(0, 30))
        async for response in service.Link(requests(), None):
            assert not response.error
            answers[response.draw_id] = response.chunk
            if len(answers) == len(snapshots):
                done.set()
        return [answers[number] for number in sorted(answers)]

    return asyncio.run(ask())


def test_pictures_under_way_together_are_each_their_own(renderer):
    world, view_spec = started(example_world("stack")), ViewSpec(VIEW)
    one, other = world.snapshot(), run(world, 60).snapshot()
    with renderer.drawing(one, view_spec) as first, renderer.drawing(other, view_spec) as second:
        later, earlier = second(), first()
    assert np.array_equal(earlier, renderer.draw(one, view_spec))
    assert np.array_equal(later, renderer.draw(other, view_spec))
    assert not np.array_equal(earlier, later)


def test_each_viewer_gets_its_frame_with_nvenc_or_without(renderer, monkeypatch):
    world = started(example_world("stack"))
    snapshots = [run(world, 20).snapshot() for _ in range(3)]
    expected = [renderer.draw(snapshot, ViewSpec(VIEW)) for snapshot in snapshots]
    monkeypatch.setattr(renderer, "device", CARD)
    monkeypatch.setattr(renderer, "draw", None)

    assert served(renderer, snapshots, view_pb2.ENCODING_RAW) == [it.tobytes() for it in expected]
    units = served(renderer, snapshots, view_pb2.ENCODING_H264)
    for unit, pixels in zip(units, expected, strict=True):
        (frame,) = av.CodecContext.create("h264", "r").decode(av.Packet(unit))
        assert np.abs(frame.to_ndarray(format="rgb24") - pixels[..., :3].astype(int)).mean() < 4


@pytest.mark.parametrize("name", ["a card", "llvmpipe"])
def test_one_streams_frames_are_encoded_in_order_on_other_threads(renderer, monkeypatch, name):
    snapshots = [make_world({"shape": circle(1), "position": [x, 0]}).snapshot() for x in range(5)]
    expected = [renderer.draw(snapshot, ViewSpec(VIEW))[..., :3] for snapshot in snapshots]
    monkeypatch.setattr(renderer, "device", replace(CARD, name=name, vendor="AMD"))
    monkeypatch.setattr("os.sched_getaffinity", lambda pid: range(8))
    threads, encode = [], H264Stream.encode

    def noting(*arguments, **keywords):
        threads.append(threading.current_thread())
        if len(threads) == 1:
            time.sleep(0.05)  # a slow first frame, which the others must not overtake
        return encode(*arguments, **keywords)

    monkeypatch.setattr(H264Stream, "encode", noting)
    units = served(renderer, snapshots, view_pb2.ENCODING_H264, stream=1)

    decoder = av.CodecContext.create("h264", "r")
    for unit, pixels in zip(units, expected, strict=True):
        (frame,) = decoder.decode(av.Packet(unit))
        errors = [
            np.abs(frame.to_ndarray(format="rgb24") - it.astype(int)).mean() for it in expected
        ]
        assert expected[np.argmin(errors)] is pixels
    assert threading.current_thread() not in threads


@pytest.mark.parametrize("size", [(160, 96), (33, 21), (6, 2), (1, 1)])
def test_the_device_converts_to_yuv_as_ffmpeg_does(renderer, size):
    colors = "red", "#00ff00", "blue", "white", "#c08040"
    dots = [
        {"shape": circle(0.8), "position": [n - 2, n % 3 - 1], "color": color}
        for n, color in enumerate(colors)
    ]
    snapshot = make_world(*dots, camera={"height": 4}).snapshot()
    view_spec = ViewSpec(Viewport(*size))
    with renderer.drawing(snapshot, view_spec, keep_alpha=False, yuv=LUMA_WEIGHTS) as read:
        planes = read()

    pixels = renderer.draw(snapshot, view_spec, keep_alpha=False)
    pixels = np.pad(pixels, ((0, size[1] % 2), (0, size[0] % 2), (0, 0)), "edge")
    whole = av.VideoFrame.from_ndarray(pixels, "rgba").reformat(
        format="yuv444p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG
    )
    luma, *chroma = whole.to_ndarray()
    means = np.reshape(chroma, (2, whole.height // 2, 2, whole.width // 2, 2)).mean(axis=(2, 4))
    assert np.abs(planes - np.vstack([luma, means.reshape(-1, whole.width)])).max() <= 1


def test_a_video_frame_keeps_its_debug_panel(renderer):
    profiler = Profiler(started(example_world("stack")), time.perf_counter)
    snapshot, view_spec = profiler.snapshot(), ViewSpec(VIEW)
    with renderer.drawing(snapshot, view_spec, yuv=LUMA_WEIGHTS) as read:
        assert np.array_equal(read(), renderer.draw(snapshot, view_spec))


def test_nvenc_knows_every_option_that_it_is_given():
    codec = open_h264("h264_nvenc", 1920, 1080, 20_000, None)
    known = codec.supported_options
    choices = {it.name: [c.name for c in it.choices] for it in (*known.generic, *known.private)}
    for name, value in codec.options.items():
        assert value.removesuffix("k").isdigit() or value in choices[name]
        assert name in choices


def test_nvenc_is_given_the_drawing_card_and_a_buffer_that_ffmpeg_keeps(renderer, monkeypatch):
    given = {}

    def noting(encoder, *settings):
        codec = open_h264(encoder, *settings)
        given[encoder] = dict(codec.options)
        return codec

    monkeypatch.setattr("tailrace_render.encoding.encoders.open_h264", noting)
    monkeypatch.setattr(renderer, "device", ABSENT_CARD)
    budget = render_pb2.Budget(pixel_share=1, frame_bytes=1000)
    served(renderer, [make_world().snapshot()], view_pb2.ENCODING_H264, budget)

    options = given["h264_nvenc"]
    assert options["gpu"] == "99"
    assert (options["maxrate"], options["bufsize"]) == ("480k", "16k")  # 60 frames, and 2
    assert "cq" not in options  # with it, FFmpeg's nvenc.c sets the buffer's size to 0


@pytest.mark.parametrize(
    ("device", "failures"), [(ABSENT_CARD, 2), (replace(CARD, vendor="AMD"), 0)]
)
def test_each_stream_that_nvenc_fails_is_logged_and_counted(
    renderer, monkeypatch, caplog, device, failures
):
    monkeypatch.setattr(renderer, "device", device)
    before = REGISTRY.get_sample_value("tailrace_nvenc_failures_total")
    served(renderer, [make_world().snapshot()] * 2, view_pb2.ENCODING_H264)

    assert REGISTRY.get_sample_value("tailrace_nvenc_failures_total") - before == failures
    assert len(caplog.messages) == failures
    for message in caplog.messages:
        assert "driver 570" in message
        assert "avcodec_open2" not in message  # PyAV's own text, which gives no cause


def test_doctor_says_why_nvenc_fails(monkeypatch, capsys):
    monkeypatch.setattr("tailrace_render.core.gl.device.list_devices", lambda: [ABSENT_CARD])
    with pytest.raises(typer.Exit):
        doctor(as_json=True)

    (finding,) = (it for it in json.loads(capsys.readouterr().out) if it["name"] == "NVENC")
    assert finding["status"] == "warning"
    assert "driver 570" in finding["detail"]
    assert "avcodec_open2" not in finding["detail"]


def test_a_read_back_is_flushed_before_anything_waits_for_it(renderer, monkeypatch):
    flushed, flush = [], native.flush
    monkeypatch.setattr(native, "flush", lambda: flushed.append(flush()))
    with renderer.drawing(make_world().snapshot(), ViewSpec(VIEW)):
        assert len(flushed) == 1


@pytest.mark.parametrize("on_gpu", [False, True])
def test_a_browsers_stream_is_bt709_and_says_so(renderer, monkeypatch, on_gpu):
    name = "a card" if on_gpu else "llvmpipe"
    monkeypatch.setattr(renderer, "device", replace(CARD, name=name))
    snapshot, budget = make_world(background="#00ff00").snapshot(), render_pb2.Budget(pixel_share=1)
    (unit,) = served(renderer, [snapshot], view_pb2.ENCODING_H264, budget)

    (frame,) = av.CodecContext.create("h264", "r").decode(av.Packet(unit))
    assert (frame.colorspace, frame.color_range) == (1, ColorRange.MPEG)  # by ITU-T H.273
    # The green of BT.709's colour bars. BT.601's is 145, 54, 34.
    assert [bytes(plane)[0] for plane in frame.planes] == pytest.approx([173, 42, 26], abs=1)
