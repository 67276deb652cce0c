"""The way for a crowd, as scripts see it."""

from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tailrace.script._entity import Group
from tailrace.script._handle import Handle


class FlowField(Handle, Protocol):
    """Which way to go from anywhere, to reach the nearest target. `world.flow_field` gives one."""

    def sample(self, points: ArrayLike | Group) -> NDArray[np.float64]:
        """Return the direction at one world point, at (n, 2) points, or at a group's entities.

        Each has a length of 1, or is (0, 0) on a target and where there is no way to any.
        """
