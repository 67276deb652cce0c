"""A stretch of a session's past: enough to rebuild its world at any tick in it."""

from dataclasses import dataclass, field, replace

from tailrace.contract.errors import OutOfRange
from tailrace_engine.core.inputs import Input
from tailrace_scene.features.match.model import ParamValue
from tailrace_scene.readers.bundle import Bundle
from tailrace_sim.history.records import Digest, Record


@dataclass(frozen=True)
class History:
    """A scene, a seed, and the checkpoints, inputs and digests from `first_tick` to `last_tick`."""

    bundle: Bundle
    seed: int
    period: int
    first_tick: int
    last_tick: int
    checkpoints: dict[int, bytes]
    """Each in its envelope. Unless `first_tick` is 0, there is one at that tick."""
    inputs: dict[int, list[Input]]
    """These may run past `last_tick`: those are waiting, or led to the failure."""
    digests: dict[int, Digest]
    failure: str = ""
    failed_by_tick: int = 0
    """The failure came after `last_tick`, and no later than this."""
    params: dict[str, ParamValue] = field(default_factory=dict)

    def cut(self, tick: int | None) -> "History":
        """The history up to a tick, or all of it, for a new session to carry on from."""
        last = self.last_tick if tick is None else tick
        if not self.first_tick <= last <= self.last_tick:
            raise OutOfRange(
                f"the history that is kept runs from tick {self.first_tick} to {self.last_tick}, "
                f"and so lacks tick {last}"
            )
        waiting = last + 1 if last == self.last_tick else last
        return replace(
            self,
            last_tick=last,
            checkpoints={at: encoded for at, encoded in self.checkpoints.items() if at <= last},
            inputs={at: inputs for at, inputs in self.inputs.items() if at <= waiting},
            digests={at: digest for at, digest in self.digests.items() if at <= last},
            failure="",
            failed_by_tick=0,
        )

    def records(self) -> list[Record]:
        ticks = sorted(self.inputs.keys() | self.digests.keys())
        return [Record(tick, 0, self.inputs.get(tick), self.digests.get(tick)) for tick in ticks]
