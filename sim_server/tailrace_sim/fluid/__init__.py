"""An incompressible fluid that carries dye, as an update graph of Numba kernels.

`fluid_graph.py` lists the nodes, and `lattice.py` gives the layout and units that they share.
"""

from tailrace_sim.fluid.fluid_graph import FluidGraph
from tailrace_sim.fluid.solids import Obstacles

__all__ = ["FluidGraph", "Obstacles"]
