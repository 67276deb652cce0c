"""What negative scales do to the motion that a body starts with."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeGuard

from tailrace_scene.model.values import is_number

Data = Mapping[str, object]


class Mirror(NamedTuple):
    """-1 for each axis that is reversed, and otherwise 1."""

    x: int
    y: int

    def under(self, scale: Sequence[float]) -> "Mirror":
        """With one more scale."""
        return Mirror(-self.x if scale[0] < 0 else self.x, -self.y if scale[1] < 0 else self.y)

    def vector(self, vector: Sequence[float]) -> tuple[float, float]:
        return self.x * vector[0] + 0, self.y * vector[1] + 0  # adding 0 turns -0.0 into 0.0

    def turn(self, angle: float) -> float:
        return self.x * self.y * angle + 0


UNMIRRORED = Mirror(1, 1)


def mirrored_root(prefab: Data, changes: Data) -> Data:
    """A prefab's root, with its own body's motion mirrored as an instance's `scale` mirrors it.

    Whatever the instance says of the motion itself then replaces that, and so stays as written.
    """
    body, scales = prefab.get("body"), (prefab.get("scale", (1, 1)), changes.get("scale"))
    if not (isinstance(body, Mapping) and _is_pair(scales[0]) and _is_pair(scales[1])):
        return prefab
    mirror, body = UNMIRRORED.under(scales[0]).under(scales[1]), dict(body)
    if _is_pair(velocity := body.get("velocity")):
        body["velocity"] = list(mirror.vector(velocity))
    if is_number(spin := body.get("angular_velocity_deg")):
        body["angular_velocity_deg"] = mirror.turn(spin)
    return prefab if mirror == UNMIRRORED else {**prefab, "body": body}


def _is_pair(value: object) -> TypeGuard[Sequence[float]]:
    return isinstance(value, list | tuple) and len(value) == 2 and all(map(is_number, value))
