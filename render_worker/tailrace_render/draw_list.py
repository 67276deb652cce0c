"""One sorted list of all that a picture shows, drawn in as few batches as the order allows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from tailrace_render.gl import Blend, Gl
from tailrace_runtime.arrays import Array


@dataclass(frozen=True)
class Items:
    """Things that share a material. `draw` takes any run of their instances."""

    draw: Callable[[Array], None]
    instances: Array
    sort_orders: Array
    ties: Array
    """Decides within a sort order: an entity's ID, or 0 for what lies under every entity."""
    blend: Blend = "premultiplied"
    batch: int = 0
    """Tells apart the groups that one source gives."""


def draw_in_order(gl: Gl, groups: Sequence[Items]) -> None:
    groups = [group for group in groups if len(group.instances)]
    if not groups:
        return
    materials = np.repeat(np.arange(len(groups)), [len(group.instances) for group in groups])
    rows = np.concatenate([np.arange(len(group.instances)) for group in groups])
    ties = np.concatenate([group.ties for group in groups])
    order = np.lexsort((ties, np.concatenate([group.sort_orders for group in groups])))
    for batch in np.split(order, np.flatnonzero(np.diff(materials[order])) + 1):
        group = groups[materials[batch[0]]]
        gl.blend(group.blend)
        group.draw(group.instances[rows[batch]])
