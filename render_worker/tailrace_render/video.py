"""Frames as an MP4 file."""

import math
from fractions import Fraction
from pathlib import Path
from typing import Self

import av
from av.video.reformatter import VideoReformatter

from tailrace_render.encoders import tag_colors, video_frame
from tailrace_runtime.arrays import Array

_FRAME_RATE_MAX = 60


class VideoFile:
    """Plays at the scene's own speed."""

    def __init__(self, path: Path, tick_hz: int) -> None:
        self._stride = math.ceil(tick_hz / _FRAME_RATE_MAX)
        self._container = av.open(
            str(path.resolve()), "w", "mp4", options={"movflags": "faststart"}
        )
        rate = Fraction(tick_hz, self._stride)
        self._stream = self._container.add_stream(
            "libx264", rate, {"preset": "veryfast", "crf": "20"}
        )
        self._reformatter = VideoReformatter()
        self._frames = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with self._container:
            if self._frames:
                self._container.mux(self._stream.encode())

    def wants(self, tick: int) -> bool:
        return not self._frames or tick % self._stride == 0

    def write(self, pixels: Array) -> None:
        frame = video_frame(pixels, self._reformatter)
        if not self._frames:
            self._stream.width, self._stream.height = frame.width, frame.height
            tag_colors(self._stream.codec_context)
        frame.pts, self._frames = self._frames, self._frames + 1
        self._container.mux(self._stream.encode(frame))
