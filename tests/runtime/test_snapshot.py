import numpy as np
import pytest

from tailrace_runtime.arrays import pack_arrays, pack_in_chunks, unpack_arrays
from tailrace_runtime.sections.shapes import PosesSection
from tailrace_runtime.snapshot import Snapshot
from tests.worlds import ball, circle, make_world, run


def test_arrays_of_any_shape_come_back_equal():
    arrays = {
        "a": np.array(3),
        "b": np.zeros((0, 3)),
        "c": np.arange(6, dtype="f2").reshape(2, 3).T,
        "d": np.array([True]),
    }
    unpacked = unpack_arrays(pack_arrays(arrays))
    assert all(
        np.array_equal(unpacked[k], v) and unpacked[k].dtype == v.dtype for k, v in arrays.items()
    )


@pytest.mark.parametrize("index", [b'[["a","|O",[1]]]', b'[["a","<f8",[99999999999]]]', b"[[1]]"])
def test_a_forged_index_is_refused(index):
    with pytest.raises(ValueError):
        unpack_arrays(len(index).to_bytes(4, "little") + index + bytes(64))


def test_still_shapes_travel_once_even_across_skipped_ticks_and_checkpoints():
    world = make_world(
        ball(), *({"position": [x, 0], "shape": circle(1)} for x in range(1000)), period=5
    )
    first = world.snapshot()
    whole, later = first.pack({}), run(world, 12).snapshot()
    change = later.pack(first.versions())
    assert len(change) < len(whole) / 50
    received = Snapshot.unpack(change, Snapshot.unpack(whole, None))
    assert received.tick == 12
    for name in "still", "moving":
        assert np.array_equal(
            received.one(PosesSection, name).matrices, later.one(PosesSection, name).matrices
        )


@pytest.mark.parametrize("chunk_bytes", [1, 7, 64, 1000, 10**6])
def test_chunks_are_the_packed_bytes_and_only_the_last_ends_them(chunk_bytes):
    arrays = {"a": np.array(3), "b": np.arange(301, dtype="f2")[::-1], "c": np.zeros((0, 2))}
    arrays["d"] = np.arange(35, dtype="u1").reshape(5, 7).T
    chunks, more = zip(*pack_in_chunks(arrays, chunk_bytes), strict=True)
    assert b"".join(chunks) == pack_arrays(arrays)
    assert more == (True,) * (len(chunks) - 1) + (False,)
    assert all(0 < len(chunk) <= chunk_bytes for chunk in chunks)
