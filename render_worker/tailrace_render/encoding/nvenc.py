"""NVIDIA's H.264 encoder: its options, and why it failed."""

import contextlib
from collections.abc import Iterator

import av
import av.logging

REQUIREMENTS = (
    "PyAV's NVENC needs a card that has an encoder, NVIDIA's driver 570 or later, and in a "
    "container the driver capabilities video and compute"
)

# Each frame's packet comes at once. `qmin` keeps a simple picture from spending the whole rate.
# `cq` would too, but FFmpeg then discards `bufsize`, which is what bounds one frame's size.
_OPTIONS = {"preset": "p1", "tune": "ull", "profile": "baseline", "rc": "vbr", "qmin": "23"}
_OPTIONS |= {"bf": "0", "delay": "0", "zerolatency": "1", "g": str(2**31 - 1)}


class NvencError(Exception):
    """The driver or the card cannot encode this stream. The text is FFmpeg's."""


def options(cuda_index: int | None, kbit_s: int, buffer_kbit: int) -> dict[str, str]:
    """With no `cuda_index`, FFmpeg takes the first card that can encode."""
    rate = {"b": f"{kbit_s}k", "maxrate": f"{kbit_s}k", "bufsize": f"{buffer_kbit}k"}
    return _OPTIONS | rate | {"gpu": "any" if cuda_index is None else str(cuda_index)}


@contextlib.contextmanager
def explained() -> Iterator[None]:
    """Raises a failure as NvencError. Its cause is only in FFmpeg's log, which PyAV discards."""
    if av.logging.get_level() is None:
        av.logging.set_level(av.logging.WARNING)  # what a card lacks is only a warning
        av.logging.set_skip_repeated(False)
    with av.logging.Capture() as lines:
        try:
            yield
        except (av.FFmpegError, ValueError) as error:
            causes = "; ".join(message.strip() for _, _, message in lines)
            raise NvencError(causes or str(error)) from error
