"""The update graph that a scene's fluid stands for."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from tailrace_scene.color import Rgba, rgba
from tailrace_scene.model.fluid import Fluid
from tailrace_sim.fluid.advection import Advection
from tailrace_sim.fluid.lattice import Lattice, Point, interior
from tailrace_sim.fluid.projection import Projection
from tailrace_sim.fluid.readout import dye_as_half, sample_velocity
from tailrace_sim.fluid.solids import Obstacles, Solids
from tailrace_sim.fluid.splats import Splat
from tailrace_sim.fluid.tracing import Tracer, centre_velocity
from tailrace_sim.fluid.viscosity import Viscosity
from tailrace_sim.fluid.vorticity import Confinement
from tailrace_sim.graph import Field, Node, UpdateGraph

# The fields that outlive a tick.
_STATE = ("velocity", "pressure", "dye")


class FluidGraph:
    """A fluid that fills a walled rectangle. Its arrays have row 0 at the bottom."""

    def __init__(self, spec: Fluid, dt_s: float) -> None:
        self._lattice = Lattice(spec, dt_s)
        self._solids = Solids(self._lattice)
        self.graph = _build(spec, self._lattice, self._solids)
        self._velocity, self._pressure, self._dye = (self.graph.fields[name] for name in _STATE)

    def step(self, obstacles: Obstacles | None) -> None:
        """Runs one tick."""
        self._solids.place(obstacles)
        self.graph.run()

    def splat(
        self, start: Point, end: Point, radius: float, velocity: Point | None, color: Rgba | None
    ) -> None:
        """Blends a soft capsule toward a velocity and a colour, whose alpha is its strength."""
        Splat(self._lattice, start, end, radius, velocity, color).apply(self._velocity, self._dye)

    def read(self, name: Literal["velocity", "pressure", "dye"]) -> Field:
        """A copy at cell centres, channels last, in world units. Pressure is per unit density."""
        lattice = self._lattice
        match name:
            case "velocity":
                centred = lattice.scratch[:2]
                centre_velocity(self._velocity, centred)
                return _channels_last(centred) * np.array(lattice.unit_speed, np.float32)
            case "pressure":
                return interior(self._pressure[0]) * np.float32(math.prod(lattice.unit_speed))
            case "dye":
                return _channels_last(self._dye)

    def velocity_at(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """The velocity at (n, 2) world points, which is zero outside the rectangle."""
        return sample_velocity(self._lattice, self._velocity, points)

    def dye_half(self) -> NDArray[np.float16]:
        """`read("dye")` as float16."""
        return dye_as_half(self._dye)

    def save(self) -> dict[str, Field]:
        """All that later ticks depend on, in the lattice's units."""
        return {name: interior(self.graph.fields[name]).copy() for name in _STATE}

    def load(self, arrays: Mapping[str, Field]) -> None:
        for name in _STATE:
            shape = interior(self.graph.fields[name]).shape
            if name not in arrays or arrays[name].shape != shape:
                raise ValueError(f"a saved fluid needs its {name} as an array of shape {shape}")
        for name in _STATE:
            interior(self.graph.fields[name])[:] = arrays[name]


def _channels_last(field: Field) -> Field:
    return np.stack(list(interior(field)), axis=-1)


def _build(spec: Fluid, lattice: Lattice, solids: Solids) -> UpdateGraph:
    tracer = Tracer(lattice, solids)
    advection = Advection(solids, tracer)
    projection = Projection(lattice, solids)
    carry_dye = partial(advection.carry, kept=math.exp(-spec.dye_fade * lattice.dt_s))
    channels = {"velocity": 2, "pressure": 1, "dye": 3, "back": 2, "ahead": 2}
    velocity, traces = ("velocity",), ("back", "ahead")

    # Traces come first, while the velocity is still free of divergence.
    nodes = [Node("trace", tracer.trace, reads=velocity, writes=traces)]
    if spec.viscosity:
        channels["last velocity"] = 2
        nodes.append(Node("remember", _copy, reads=velocity, writes=("last velocity",)))
    if spec.emitters:
        nodes.append(_emit_node(spec, lattice))
    if spec.vorticity:
        confinement = Confinement(lattice, solids, spec.vorticity)
        nodes.append(Node("vorticity", confinement.confine, writes=velocity))
    nodes += [
        Node("push early", projection.push_early, reads=("pressure",), writes=velocity),
        Node("advect velocity", advection.carry_velocity, reads=traces, writes=velocity),
        Node("advect dye", carry_dye, reads=traces, writes=("dye",)),
        Node("push late", projection.push_late, reads=("pressure",), writes=velocity),
        Node("walls", solids.impose, writes=velocity),
        Node("fill dye", solids.fill, reads=velocity, writes=("dye",)),
    ]
    if spec.viscosity:
        viscosity = Viscosity(lattice, solids, spec.viscosity)
        nodes.append(Node("diffuse", viscosity.diffuse, reads=("last velocity",), writes=velocity))
    nodes.append(Node("project", projection.project, writes=("velocity", "pressure")))
    return UpdateGraph({name: lattice.field(count) for name, count in channels.items()}, nodes)


def _copy(source: Field, target: Field) -> None:
    np.copyto(target, source)


def _emit_node(spec: Fluid, lattice: Lattice) -> Node:
    splats = []
    for emitter in spec.emitters:
        centre = emitter.position
        color = None if emitter.color is None else rgba(emitter.color)
        splats.append(Splat(lattice, centre, centre, emitter.radius, emitter.velocity, color))

    def emit(velocity: Field, dye: Field) -> None:
        for splat in splats:
            splat.apply(velocity, dye)

    return Node("emit", emit, writes=("velocity", "dye"))
