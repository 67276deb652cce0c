"""Clamped MacCormack advection (Selle, Fedkiw, Kim, Liu and Rossignac, 2008).

A first estimate samples the field at the end of each back-trace. Carrying that estimate back again
should return the field, and half of the difference corrects it. The result is held between the
values that the estimate blended, so no new extreme can arise.
"""

import numpy as np

from tailrace_sim.fluid.arithmetic import HALF, ONE, ZERO, clamp, f32
from tailrace_sim.fluid.lattice import Lattice
from tailrace_sim.fluid.sampling import (
    Stencils,
    blend,
    bounds,
    gather,
    locate,
    new_stencils,
    split,
)
from tailrace_sim.fluid.solids import Bytes, Cells, Solids
from tailrace_sim.fluid.tracing import Tracer
from tailrace_sim.graph import Field
from tailrace_sim.jit import inline, kernel

# Smaller values become zero, before they decay into denormals, which are slow on many CPUs.
_NEGLIGIBLE = f32(1e-12)


class Advection:
    def __init__(self, lattice: Lattice, solids: Solids, tracer: Tracer) -> None:
        self._scratch = lattice.scratch
        self._solids = solids
        self._tracer = tracer

    def carry_velocity(self, back: Field, ahead: Field, velocity: Field) -> None:
        if not self._tracer.moving:
            return
        estimate, low, high = self._work_planes(1)
        for axis in range(2):
            component = velocity[axis : axis + 1]
            shift_x, shift_y = 1 - axis, axis
            # The faces on the rectangle's edge are sampled but never estimated.
            estimate[0, :, 1] = estimate[0, 1, :] = 0
            _estimate(component, back, shift_x, shift_y, estimate, low, high)
            _correct(estimate, low, high, ahead, shift_x, shift_y, ONE, component)

    def carry(self, back: Field, ahead: Field, field: Field, *, kept: float = 1) -> None:
        """Advects up to three channels at cell centres, and multiplies them by `kept`."""
        if not self._tracer.moving:
            if kept != 1:
                _scale(f32(kept), field)
            return
        estimate, low, high = self._work_planes(len(field))
        _estimate(field, back, 0, 0, estimate, low, high)
        _estimate_shore(field, back, self._tracer.shore, self._solids.wet, estimate, low, high)
        _correct(estimate, low, high, ahead, 0, 0, f32(kept), field)

    def _work_planes(self, channels: int) -> list[Field]:
        return [self._scratch[n * channels : (n + 1) * channels] for n in range(3)]


@inline
def _flush(value: f32) -> f32:
    return value if abs(value) > _NEGLIGIBLE else ZERO


@inline
def _locate_row(stencils: Stencils, trace: Field, j: int, shift_x: int, shift_y: int) -> None:
    """A shift of 1 means faces across that axis. They take the mean trace of their two cells."""
    height, width = trace.shape[1:]
    last_x, last_y = f32(width - 2 + shift_x), f32(height - 2 + shift_y)
    first = 1 + shift_x
    dx, other_dx = trace[0, j, first:], trace[0, j - shift_y, 1:]
    dy, other_dy = trace[1, j, first:], trace[1, j - shift_y, 1:]
    for n in range(len(stencils[0])):
        x = f32(np.int32(first + n)) + HALF * (dx[n] + other_dx[n])
        y = f32(j) + HALF * (dy[n] + other_dy[n])
        locate(stencils, n, x, y, last_x, last_y, width)


@kernel("void(f4[:,:,::1], f4[:,:,::1], i8, i8, f4[:,:,::1], f4[:,:,::1], f4[:,:,::1])")
def _estimate(
    field: Field, back: Field, shift_x: int, shift_y: int, estimate: Field, low: Field, high: Field
) -> None:
    channels, height, width = field.shape
    first = 1 + shift_x
    count = width - 1 - first
    stencils = new_stencils(count)
    for j in range(1 + shift_y, height - 1):
        _locate_row(stencils, back, j, shift_x, shift_y)
        for c in range(channels):
            gather(stencils, field[c])
            estimates, lows, highs = estimate[c, j, first:], low[c, j, first:], high[c, j, first:]
            for n in range(count):
                value = blend(stencils, n)
                lows[n], highs[n] = bounds(stencils, n)
                estimates[n] = value


@kernel("void(f4[:,:,::1], f4[:,:,::1], u2[:,::1], u1[:,::1]" + ", f4[:,:,::1]" * 3 + ")")
def _estimate_shore(
    field: Field, back: Field, shore: Cells, wet: Bytes, estimate: Field, low: Field, high: Field
) -> None:
    """Blends only the water on a trace's own side of a solid, and bars any correction there."""
    channels, height, width = field.shape
    for n in range(len(shore)):
        j, i = shore[n, 0], shore[n, 1]
        left, across = split(f32(i) + back[0, j, i], f32(width - 2))
        bottom, up = split(f32(j) + back[1, j, i], f32(height - 2))
        # The corner nearest the trace's end, and the one opposite.
        is_right, is_top = across >= HALF, up >= HALF
        near_i, far_i = np.uint32(left + is_right), np.uint32(left + 1 - is_right)
        near_j, far_j = np.uint32(bottom + is_top), np.uint32(bottom + 1 - is_top)
        far_x, far_y = HALF - abs(across - HALF), HALF - abs(up - HALF)
        wet_x, wet_y = wet[near_j, far_i], wet[far_j, near_i]
        near = (ONE - far_x) * (ONE - far_y) * f32(wet[near_j, near_i])
        beside_x = far_x * (ONE - far_y) * f32(wet_x)
        beside_y = (ONE - far_x) * far_y * f32(wet_y)
        opposite = far_x * far_y * f32(wet[far_j, far_i] & (wet_x | wet_y))
        total = (near + beside_x) + (beside_y + opposite)
        for c in range(channels):
            near_row = near * field[c, near_j, near_i] + beside_x * field[c, near_j, far_i]
            far_row = beside_y * field[c, far_j, near_i] + opposite * field[c, far_j, far_i]
            value = (near_row + far_row) / total if total > ZERO else field[c, j, i]
            estimate[c, j, i] = low[c, j, i] = high[c, j, i] = value


@kernel("void(f4[:,:,::1], f4[:,:,::1], f4[:,:,::1], f4[:,:,::1], i8, i8, f4, f4[:,:,::1])")
def _correct(
    estimate: Field,
    low: Field,
    high: Field,
    ahead: Field,
    shift_x: int,
    shift_y: int,
    kept: f32,
    field: Field,
) -> None:
    channels, height, width = field.shape
    first = 1 + shift_x
    count = width - 1 - first
    stencils = new_stencils(count)
    for j in range(1 + shift_y, height - 1):
        _locate_row(stencils, ahead, j, shift_x, shift_y)
        for c in range(channels):
            gather(stencils, estimate[c])
            estimates, lows, highs = estimate[c, j, first:], low[c, j, first:], high[c, j, first:]
            values = field[c, j, first:]
            for n in range(count):
                round_trip_error = values[n] - blend(stencils, n)
                corrected = estimates[n] + HALF * round_trip_error
                values[n] = _flush(kept * clamp(corrected, lows[n], highs[n]))


@kernel("void(f4, f4[:,:,::1])")
def _scale(factor: f32, field: Field) -> None:
    values = field.reshape(-1)
    for k in range(len(values)):
        values[k] = _flush(factor * values[k])
