"""Update graphs: named fields, and the nodes that change them each tick."""

from tailrace_sim.graph.update_graph import Field, Node, UpdateGraph

__all__ = ["Field", "Node", "UpdateGraph"]
