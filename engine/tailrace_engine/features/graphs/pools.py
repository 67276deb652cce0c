"""The systems that, before physics, wake pools and apply the loads of those that sleep.

A pool is a flow with the graphs that solve it.
"""

from tailrace_engine.core.system import Phase, System, Tick
from tailrace_engine.features.graphs.system import Graphs
from tailrace_engine.features.physics.system import Physics


class PoolActivation(System):
    """Starts the pools of a new worldspace, and wakes those that a script has written to."""

    name = "pools"
    phase = Phase.FORCES
    reads = ("game", "fields")
    writes = ("fields", "awake pools")

    def __init__(self, graphs: Graphs) -> None:
        self._graphs = graphs

    def step(self, tick: Tick) -> None:
        if self._graphs.has_fields:
            self._graphs.follow_worldspace()
            self._graphs.sleep.wake_written()


class SleepingLoads(System):
    """Repeats the loads that each sleeping pool had on its bodies as it fell asleep."""

    name = "sleeping pools"
    phase = Phase.FORCES
    reads = ("awake pools",)
    adds = ("loads",)

    def __init__(self, graphs: Graphs, physics: Physics) -> None:
        self._sleep, self._physics = graphs.sleep, physics

    def step(self, tick: Tick) -> None:
        self._physics.add_loads(self._sleep.loads())
