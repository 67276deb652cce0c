"""Running a history again, with no server."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from tailrace.contract.errors import InvalidArgument
from tailrace_engine.core.system import WorldError
from tailrace_engine.features.scripting.registry import Registry, check_scripts
from tailrace_engine.world import World, create_world
from tailrace_sim.history.envelope import FormatTooNew, decode_checkpoint
from tailrace_sim.history.fingerprint import differences, fingerprint
from tailrace_sim.history.history import History


@dataclass
class Verdict:
    """How a replay compared with its recording."""

    outcome: Literal["verified", "differs", "unverifiable"] = "verified"
    digests_matched: int = 0
    last_matching_tick: int | None = None
    first_differing_tick: int | None = None
    changed: list[str] = field(default_factory=list)
    """What is not as it was when the recording was made."""
    digest: str | None = None
    """At the last tick asked for."""
    failure: str = ""
    """Why the replayed world failed, if it did."""


class Replay:
    """Runs a history's inputs through a new world, and compares digests to fill in `verdict`."""

    def __init__(self, history: History, registry: Registry) -> None:
        self.history = history
        self.verdict = Verdict()
        self.scene = history.bundle.scene()
        check_scripts(self.scene, registry)
        self._registry = registry
        self._fingerprint = fingerprint(self.scene, registry)

    def run(self, last_tick: int | None = None) -> Iterator[World]:
        """Yield the world at each tick. If a failed session is run to its end, it fails again."""
        history = self.history
        if last_tick is None:
            last_tick = max(history.last_tick, history.failed_by_tick)
        world = None
        try:
            world = self._create()
            if not history.first_tick:
                world.start()
            while True:
                self._compare(world)
                yield world
                if world.tick == min(last_tick, history.last_tick):
                    self.verdict.digest = world.digest()
                if world.tick >= last_tick:
                    return
                world.step(history.inputs.get(world.tick + 1, ()))
        except WorldError as error:
            self.verdict.failure = str(error)
            tick = world.tick if world else 0
            if tick < history.last_tick or not history.failure:
                recorded = [digest.fingerprint for digest in history.digests.values()]
                self._differ(tick + 1, recorded[-1] if recorded else self._fingerprint)

    def _create(self) -> World:
        history, tick = self.history, self.history.first_tick
        try:
            checkpoint = decode_checkpoint(tick, history.checkpoints[tick]) if tick else None
            return create_world(
                self.scene,
                history.seed,
                self._registry,
                period=history.period,
                checkpoint=checkpoint,
                params=history.params,
            )
        except (ValueError, FormatTooNew) as error:
            raise InvalidArgument(f"the checkpoint at tick {tick} is unusable: {error}") from None

    def _compare(self, world: World) -> None:
        recorded, verdict = self.history.digests.get(world.tick), self.verdict
        if recorded is None or verdict.first_differing_tick is not None:
            return
        if world.digest() == recorded.value:
            verdict.digests_matched += 1
            verdict.last_matching_tick = world.tick
        else:
            self._differ(world.tick, recorded.fingerprint)

    def _differ(self, tick: int, recorded_fingerprint: str) -> None:
        verdict = self.verdict
        if verdict.first_differing_tick is None:
            verdict.first_differing_tick = tick
            verdict.changed = differences(self._fingerprint, recorded_fingerprint)
            verdict.outcome = "unverifiable" if verdict.changed else "differs"
