"""The graph that runs a fluid's nodes."""

import numpy as np
import pytest

from tailrace_sim.graph import Node, UpdateGraph


def test_nodes_run_in_order_on_the_fields_that_they_name() -> None:
    fields = {"a": np.full(1, 3, np.float32), "b": np.zeros(1, np.float32)}
    square = Node("square", np.square, reads=("a",), writes=("b",))
    subtract = Node("subtract", np.subtract, reads=("b", "a"), writes=("a",))
    UpdateGraph(fields, [square, subtract]).run()
    assert (fields["a"][0], fields["b"][0]) == (6, 9)


def test_a_node_that_names_an_unknown_field_is_refused() -> None:
    with pytest.raises(ValueError, match=r'"spread".*"heat"'):
        UpdateGraph({}, [Node("spread", np.negative, writes=("heat",))])
