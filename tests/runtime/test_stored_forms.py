"""What is packed for Redis comes back to the bit."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tailrace_runtime.arrays import pack_arrays
from tailrace_runtime.store.writes import Writes
from tailrace_sim.history.compression import compressed, decompressed


@given(st.integers(0, 2**32), st.lists(st.integers(0, 40), max_size=3))
def test_any_bits_of_a_grid_survive_compression(seed, shape):
    bits = np.random.default_rng(seed).integers(0, 2**32, [17, *shape], np.uint32)
    state = pack_arrays({"odd": np.ones(3, np.uint8), "grid": bits.view(np.float32), "own": bits})
    assert decompressed(compressed(state)) == state


def test_a_smooth_grid_shrinks():
    x, y = np.meshgrid(*[np.linspace(1, 2, 128, dtype=np.float32)] * 2)
    assert len(compressed(state := pack_arrays({"grid": np.sin(x) + y}))) < len(state) / 4


@given(st.lists(st.integers(3, 9), max_size=12), st.binary(min_size=1))
def test_a_tail_is_read_without_its_repeats_and_up_to_its_first_gap(positions, value):
    items = [
        Writes({"head": b"%d" % at, "viewer:é": value}, [(at, value)]).packed(at)
        for at in positions
    ]
    wanted = []
    for at in positions:
        wanted += [at] * (at == 5 + len(wanted))
    writes, last = Writes.of_tail(items, 4)
    assert (writes.records, last) == ([(at, value) for at in wanted], 4 + len(wanted))
    assert writes.fields == ({"head": b"%d" % last, "viewer:é": value} if wanted else {})
