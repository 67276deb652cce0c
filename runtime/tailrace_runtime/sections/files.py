"""The section for a scene's images and fonts."""

from dataclasses import dataclass

from tailrace_runtime.arrays import Array
from tailrace_runtime.snapshot import Section
from tailrace_scene.core.slow_steps import before_slow_step

_COPIED_BYTE_S = 4e-9  # into memory that is new to the process


@dataclass(frozen=True, eq=False)
class FileSection(Section):
    """An image or a font, named by its ID."""

    content: Array

    def read(self) -> bytes:
        """The file. It is copied only if it came in a snapshot, as part of a larger message."""
        if isinstance(whole := self.content.base, bytes) and len(whole) == len(self.content):
            return whole
        before_slow_step(_COPIED_BYTE_S * len(self.content))
        return self.content.tobytes()
