"""A view's screens, for a client that shows them itself."""

from tailrace.v1 import hud_pb2
from tailrace_runtime.snapshot import Snapshot
from tailrace_scene.view import Onlooker


def describe_hud(snapshot: Snapshot, onlooker: Onlooker) -> hud_pb2.Hud:
    """Less its tick and viewport version. While nothing changes, it is the same object."""
    return _EMPTY


_EMPTY = hud_pb2.Hud()
