"""Pressure: what keeps the velocity free of divergence."""

import math

from tailrace_sim.fluid.arithmetic import ZERO, clamp, dot, f32
from tailrace_sim.fluid.lattice import Lattice
from tailrace_sim.fluid.multigrid import PoissonSolver
from tailrace_sim.fluid.solids import Bytes, Solids
from tailrace_sim.graph import Field
from tailrace_sim.jit import kernel

# The share of last tick's pressure gradient that is applied before advection. A half would be
# second order, but then stirred water hardly calms down, and more is unstable.
EARLY_SHARE = 0.4

# Of the divergence given, in the L2 norm.
DIVERGENCE_LEFT_MAX = 0.01

# Divergence below this share of the velocity's own norm is not worth a cycle.
_FLOOR_SHARE = 1e-5
# Nor is a root mean square below this, per tick; its square would be near float32's least.
_FLOOR = 1e-12


class Projection:
    def __init__(self, lattice: Lattice, solids: Solids) -> None:
        self._solids = solids
        self._speed_max = f32(lattice.speed_max)
        self._squared_floor = _FLOOR**2 * lattice.rows * lattice.columns
        self._solver = PoissonSolver(solids.open_faces, lattice.scratch)
        self._solids_version = -1
        self.cycles = 0
        """How many multigrid cycles the last projection took."""

    def push_early(self, pressure: Field, velocity: Field) -> None:
        self._push(pressure[0], EARLY_SHARE, self._speed_max, velocity)

    def push_late(self, pressure: Field, velocity: Field) -> None:
        # With a speed limit here, `project` could not see an excess of pressure, and that of one
        # violent squeeze would drive the water for hundreds of ticks.
        self._push(pressure[0], 1 - EARLY_SHARE, f32(math.inf), velocity)

    def project(self, velocity: Field, pressure: Field) -> None:
        """Removes the divergence that the pushes left, and adds what that took to the pressure."""
        solids, solver = self._solids, self._solver
        if self._solids_version != solids.version:
            self._solids_version = solids.version
            solver.refresh()
        _inflow(velocity, solids.wet, solver.source)
        solids.regions.remove_means(solver.source)
        squared_speeds = dot(velocity[0], velocity[0]) + dot(velocity[1], velocity[1])
        floor = max(_FLOOR_SHARE**2 * squared_speeds, self._squared_floor)
        given = dot(solver.source, solver.source)
        goal = max(DIVERGENCE_LEFT_MAX**2 * given, floor)
        self.cycles = solver.solve(goal) if given > goal else 0
        if self.cycles:
            self._push(solver.solution, 1, self._speed_max, velocity)
            pressure[0] += solver.solution
            # Only differences matter, and a drifting level would cost them their precision.
            solids.regions.remove_means(pressure[0])
        solids.fill(velocity, pressure)

    def _push(self, pressure: Field, share: float, speed_max: f32, velocity: Field) -> None:
        _subtract_gradient(pressure, self._solids.open_faces, f32(share), speed_max, velocity)


@kernel("void(f4[:,:,::1], u1[:,::1], f4[:,::1])")
def _inflow(velocity: Field, wet: Bytes, out: Field) -> None:
    """The negative of the divergence."""
    for j in range(1, out.shape[0] - 1):
        for i in range(1, out.shape[1] - 1):
            across = velocity[0, j, i] - velocity[0, j, i + 1]
            along = velocity[1, j, i] - velocity[1, j + 1, i]
            out[j, i] = across + along if wet[j, i] else ZERO


@kernel("void(f4[:,::1], f4[:,:,::1], f4, f4, f4[:,:,::1])")
def _subtract_gradient(
    pressure: Field, open_faces: Field, share: f32, speed_max: f32, velocity: Field
) -> None:
    for j in range(1, pressure.shape[0] - 1):
        for i in range(1, pressure.shape[1] - 1):
            gradient = open_faces[0, j, i] * (pressure[j, i] - pressure[j, i - 1])
            velocity[0, j, i] = clamp(velocity[0, j, i] - share * gradient, -speed_max, speed_max)
        for i in range(1, pressure.shape[1] - 1):
            gradient = open_faces[1, j, i] * (pressure[j, i] - pressure[j - 1, i])
            velocity[1, j, i] = clamp(velocity[1, j, i] - share * gradient, -speed_max, speed_max)
