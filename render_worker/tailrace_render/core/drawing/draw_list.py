"""One sorted list of all that a picture shows, drawn in as few batches as the order allows."""

import itertools
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from tailrace_render.core.gl.objects import Blend
from tailrace_runtime.arrays import Array

_KINDS_MAX = 4

UNDER_ENTITIES, DEFAULT_LAYER = np.zeros((2, 1), np.int64)
"""The tie and the layer of one thing that is no entity."""


class Blitter(Protocol):
    """Another way to draw some items, which is quicker for large runs and rounds differently."""

    def suits(self, instances: Array) -> bool: ...

    def draw(self, instances: Array) -> bool:
        """Returns False, and draws nothing, if it cannot fill the target in use as asked."""


class Cover(NamedTuple):
    """A rectangle that one instance fills opaquely: in the world, less the view's origin."""

    row: int
    rect: tuple[float, float, float, float]


@dataclass(frozen=True, eq=False)
class Items:
    """Things that share a material. `draw` takes any run of their instances."""

    draw: Callable[[Array], None]
    instances: Array
    sort_orders: Array
    ties: Array
    """Decides within a sort order: an entity's ID."""
    layers: Array
    """They say how each is lit."""
    blend: Blend = "premultiplied"
    batch: int = 0
    """Tells apart the groups that one source gives."""
    clip: int = 0
    """An index into its context's clips."""
    look: Hashable | None = None
    """All that decides their pixels, besides their instances and the view. Without it, they are
    taken to have changed in every frame."""
    bounds: Callable[[Array], Array] | None = None
    """Gives a rectangle round each of any of their instances: in the world, less the view's origin.
    Without it, they are taken to reach everywhere."""
    reads_target_px: float | None = None
    """For those that read what is behind them: how far beyond their bounds."""
    blitter: Blitter | None = None
    draw_black: Callable[[Array], None] | None = None
    """For those that read the target, and so cannot be blackened by blending."""
    draw_normals: Callable[[Array], None] | None = None
    """For those that have normal maps: draws these in their place."""
    covers: Sequence[Cover] = ()
    """What lies behind these is not drawn."""


class Run(NamedTuple):
    items: Items
    instances: Array
    kind: int
    rows: Array
    """Of the items' instances."""
    is_blitted: bool


def in_order(groups: Sequence[Items], kinds: Array | None = None) -> list[Run]:
    """From back to front. `kinds` has a small number for each layer, which a run then shares."""
    groups = [group for group in groups if len(group.instances)]
    if not groups:
        return []
    counts = [len(group.instances) for group in groups]
    materials = codes = np.repeat(np.arange(len(groups)), counts)
    if kinds is not None:
        codes = materials * _KINDS_MAX + kinds[np.concatenate([group.layers for group in groups])]
    ties = np.concatenate([group.ties for group in groups])
    order = np.lexsort((ties, np.concatenate([group.sort_orders for group in groups])))
    firsts, codes = [0, *itertools.accumulate(counts)], codes[order]
    ends = [*(np.flatnonzero(codes[1:] != codes[:-1]) + 1).tolist(), len(order)]
    runs = []
    for start, end in itertools.pairwise([0, *ends]):
        group = groups[number := materials[order[start]]]
        instances = group.instances.take(rows := order[start:end] - firsts[number], axis=0)
        kind = 0 if kinds is None else int(codes[start]) % _KINDS_MAX
        is_blitted = group.blitter is not None and group.blitter.suits(instances)
        runs.append(Run(group, instances, kind, rows, is_blitted))
    return runs


def corner_bounds(xs: slice, ys: slice, instances: Array) -> Array:
    """For `Items.bounds`, where some columns of an instance are the corners of its quad."""
    x, y = np.ascontiguousarray(instances[:, xs].T), np.ascontiguousarray(instances[:, ys].T)
    return np.array([x.min(axis=0), y.min(axis=0), x.max(axis=0), y.max(axis=0)]).T


def same_bounds(rect: Sequence[float] | Array, instances: Array) -> Array:
    """For `Items.bounds`, where one rectangle is round them all."""
    return np.broadcast_to(rect, (len(instances), 4))


def batches(*keys: Array) -> Iterator[tuple[int, Array | slice, list[int]]]:
    """For each combination of some small whole numbers: a code for it, its rows, and the numbers.

    Larger ones come first.
    """
    codes = np.zeros(len(keys[0]), np.int64)
    for key in keys:
        codes = codes * (int(key.max(initial=0)) + 1) + key
    if len(codes) and codes.min() == codes.max():
        yield int(codes[0]), slice(None), [int(key[0]) for key in keys]
        return
    order = np.argsort(-codes, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(codes[order])) + 1) if len(codes) else ():
        yield int(codes[rows[0]]), rows, [int(key[rows[0]]) for key in keys]
