"""From pixels to the bytes of a frame."""

import io
from fractions import Fraction

import av
import numpy as np
import simplejpeg
from av.video.reformatter import ColorRange, Colorspace, Interpolation, VideoReformatter
from PIL import Image

from tailrace_runtime.arrays import Array

_JPEG_QUALITY = 85
_PNG_LEVEL = 1  # a third larger than the default level, and four times as fast

_FRAME_RATE = 60  # only for rate control; frames are sent as they come
_BITS_PER_PIXEL_MAX = 0.3  # 17 Mbit/s at 720p60
# The colour tags of H.264's VUI, from ITU-T H.273: BT.709 primaries and matrix, sRGB's curve.
_BT709, _SRGB_TRANSFER = 1, 13


def encode_jpeg(pixels: Array) -> bytes:
    encoded: bytes = simplejpeg.encode_jpeg(pixels, _JPEG_QUALITY, "RGBX", "420", fastdct=True)
    return encoded


def encode_png(pixels: Array) -> bytes:
    encoded = io.BytesIO()
    Image.fromarray(pixels).save(encoded, "PNG", compress_level=_PNG_LEVEL)
    return encoded.getvalue()


def tag_colors(codec: av.VideoCodecContext) -> None:
    codec.pix_fmt = "yuv420p"
    codec.colorspace = codec.color_primaries = _BT709
    codec.color_trc = _SRGB_TRANSFER
    codec.color_range = ColorRange.MPEG


def video_frame(pixels: Array, reformatter: VideoReformatter) -> av.VideoFrame:
    """In the colours that `tag_colors` names. 4:2:0 needs even sizes, so odd ones are padded."""
    height, width, _ = pixels.shape
    if height % 2 or width % 2:
        pixels = np.pad(pixels, ((0, height % 2), (0, width % 2), (0, 0)), "edge")
    return reformatter.reformat(
        av.VideoFrame.from_numpy_buffer(pixels, "rgba"),
        format="yuv420p",
        dst_colorspace=Colorspace.ITU709,
        dst_color_range=ColorRange.MPEG,
        interpolation=Interpolation.FAST_BILINEAR,
        threads=1,
    )


class H264Stream:
    """One viewer's stream. It starts again with a key frame whenever the size changes."""

    def __init__(self) -> None:
        self._codec: av.VideoCodecContext | None = None
        self._reformatter = VideoReformatter()
        self._frames = 0

    def encode(self, pixels: Array) -> tuple[bytes, bool]:
        """One access unit, and whether it is a key frame."""
        frame = video_frame(pixels, self._reformatter)
        codec = self._codec
        if codec is None or (codec.width, codec.height) != (frame.width, frame.height):
            codec = self._codec = _open_x264(frame.width, frame.height)
        frame.pts, self._frames = self._frames, self._frames + 1
        (packet,) = codec.encode(frame)
        return bytes(packet), packet.is_keyframe


def _open_x264(width: int, height: int) -> av.VideoCodecContext:
    codec = av.CodecContext.create("libx264", "w")
    assert isinstance(codec, av.VideoCodecContext)
    codec.width, codec.height = width, height
    codec.time_base, codec.framerate = Fraction(1, _FRAME_RATE), Fraction(_FRAME_RATE)
    codec.thread_count = 1  # workers scale by process
    tag_colors(codec)
    kbit_s = max(round(_BITS_PER_PIXEL_MAX * width * height * _FRAME_RATE / 1000), 1000)
    codec.options = {
        "preset": "ultrafast",
        "tune": "zerolatency",
        "profile": "baseline",
        "crf": "23",
        # The stream is reliable, so a second key frame would only be a spike in size.
        "x264-params": f"keyint=infinite:vbv-maxrate={kbit_s}:vbv-bufsize={kbit_s // 4}",
    }
    return codec
