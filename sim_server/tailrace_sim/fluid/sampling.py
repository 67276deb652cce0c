"""Bilinear sampling, a row of points at a time.

A loop with scattered loads does not vectorise. So a row goes through three loops: `locate` finds
each point's cell, `gather` copies the corners into a row of their own, and the caller blends them.
Only the copy is scalar, and one `locate` serves every channel.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from tailrace_sim.fluid.arithmetic import ONE, clamp, f32, greater, lesser, mix
from tailrace_sim.graph import Field
from tailrace_sim.jit import inline

Indices = NDArray[np.uint32]
Stencils = tuple[Indices, Field, Field, Field, Field]
"""For each point: its lower left corner's flat index; its shares of the way across and up; and
the values at its two lower corners and its two upper corners."""


@intrinsic  # type: ignore[untyped-decorator]
def _copy_pair(_typing: Any, source: Any, source_index: Any, target: Any, target_index: Any) -> Any:
    """Copies two neighbouring float32 values with one unaligned 64-bit move."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pair_pointer = context.get_value_type(types.uint64).as_pointer()
        pointers = []
        for n in (0, 2):
            data = context.make_array(signature.args[n])(context, builder, values[n]).data
            pointers.append(builder.bitcast(builder.gep(data, [values[n + 1]]), pair_pointer))
        builder.store(builder.load(pointers[0], align=4), pointers[1], align=4)

    return types.void(source, types.intp, target, types.intp), generate


@inline
def new_stencils(count: int) -> Stencils:
    return (
        np.empty(count, np.uint32),
        np.empty(count, np.float32),
        np.empty(count, np.float32),
        np.empty(2 * count, np.float32),
        np.empty(2 * count, np.float32),
    )


@inline
def split(coordinate: f32, last: f32) -> tuple[np.int32, f32]:
    """The lower of the two samples round a point, and the share of the way to the upper.

    The point is held between samples 1 and `last`.
    """
    coordinate = clamp(coordinate, ONE, last)
    lower = np.int32(lesser(coordinate, last - ONE))
    return lower, coordinate - f32(lower)


@inline
def locate(
    stencils: Stencils, n: int, x: f32, y: f32, last_x: f32, last_y: f32, width: int
) -> None:
    i, stencils[1][n] = split(x, last_x)
    j, stencils[2][n] = split(y, last_y)
    stencils[0][n] = j * width + i


@inline
def gather(stencils: Stencils, plane: Field) -> None:
    indices, _, _, lower, upper = stencils
    for n in range(len(indices)):
        corner = np.int64(indices[n])
        _copy_pair(plane, corner, lower, 2 * n)
        _copy_pair(plane, corner + plane.shape[1], upper, 2 * n)


@inline
def blend(stencils: Stencils, n: int) -> f32:
    _, across, up, lower, upper = stencils
    below = mix(lower[2 * n], lower[2 * n + 1], across[n])
    above = mix(upper[2 * n], upper[2 * n + 1], across[n])
    return mix(below, above, up[n])


@inline
def bounds(stencils: Stencils, n: int) -> tuple[f32, f32]:
    """The least and the greatest of a point's corners."""
    _, _, _, lower, upper = stencils
    a, b, c, d = lower[2 * n], lower[2 * n + 1], upper[2 * n], upper[2 * n + 1]
    return lesser(lesser(a, b), lesser(c, d)), greater(greater(a, b), greater(c, d))
