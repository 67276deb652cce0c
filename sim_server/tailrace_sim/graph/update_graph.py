"""An ordered list of nodes over named fields."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Field = NDArray[np.float32]


@dataclass(frozen=True)
class Node:
    """One operation of a tick."""

    name: str
    run: Callable[..., object]
    """Called with the fields in `reads`, then those in `writes`."""
    reads: tuple[str, ...] = ()
    """Fields that it leaves unchanged."""
    writes: tuple[str, ...] = ()
    """Fields that it changes in place. It may read their old values."""


class UpdateGraph:
    """Runs its nodes in order, and hands each only the fields that it names."""

    def __init__(self, fields: Mapping[str, Field], nodes: Iterable[Node]) -> None:
        self.fields = dict(fields)
        self.nodes = tuple(nodes)
        for node in self.nodes:
            for name in (*node.reads, *node.writes):
                if name not in self.fields:
                    raise ValueError(f'the node "{node.name}" names an unknown field, "{name}"')

    def run(self) -> None:
        """Runs one tick."""
        for node in self.nodes:
            self.run_node(node)

    def run_node(self, node: Node) -> None:
        node.run(*(self.fields[name] for name in (*node.reads, *node.writes)))
