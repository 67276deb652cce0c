"""Running a preview's world in the time that sessions leave."""

import asyncio
import time
from collections.abc import Generator, Hashable
from typing import Any, Generic, TypeVar

from tailrace_engine.core.system import WorldError
from tailrace_engine.world import World
from tailrace_sim.stepping.scheduler import Scheduler

T = TypeVar("T")

_SLICE_S = 0.002


async def run_in_background(scheduler: Scheduler, steps: Generator[World, None, T]) -> T:
    """Run a generator on the scheduler's threads, in slices, and return its value.

    `steps` yields its world before each piece of work on it. Cancelling stops it at the next.
    """
    task = _WorldTask(steps)
    scheduler.add_background_task(task)
    return await task.result


class _WorldTask(Generic[T]):
    """A generator as the scheduler's Work, with a future for its value."""

    def __init__(self, steps: Generator[World, None, T]) -> None:
        self.result: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._steps = steps
        self._world: World | None = None

    def run_slice(self) -> float | None:
        until_s, loop = time.monotonic() + _SLICE_S, self.result.get_loop()
        try:
            while not self.result.done():
                self._world = next(self._steps)
                if time.monotonic() > until_s:
                    return 0
        except StopIteration as end:
            loop.call_soon_threadsafe(self._settle, end.value, None)
        except Exception as error:
            loop.call_soon_threadsafe(self._settle, None, error)
        return None

    def running_hook(self) -> Hashable:
        world = self._world
        return (self, world.tick) if world is not None and world.is_in_hook else None

    def abandon(self, cause: str) -> None:
        self.result.get_loop().call_soon_threadsafe(self._settle, None, WorldError(cause))

    def _settle(self, value: Any, error: Exception | None) -> None:
        if self.result.done():
            return
        if error is None:
            self.result.set_result(value)
        else:
            self.result.set_exception(error)
