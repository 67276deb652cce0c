"""Getting kernels for worlds, without holding up the other worlds while they are compiled."""

import asyncio
import logging

from tailrace_engine.kernels import all_kernels, kernels_for, kernels_for_any_scene
from tailrace_runtime.jit.compilers import start_loading, start_loading_all
from tailrace_runtime.jit.kernels import Kernel
from tailrace_scene.model.scene import Scene
from tailrace_sim.stepping.scheduler import Scheduler

log = logging.getLogger(__name__)


async def prepare_kernels(scene: Scene, *, is_urgent: bool = True) -> None:
    """Loads those that a scene needs. Urgent ones are compiled before any that are queued."""
    kernels = kernels_for(scene)
    if not all(item.is_loaded for item in kernels):
        await _load(kernels, is_urgent=is_urgent)


async def prepare_common_kernels() -> None:
    await _load(kernels_for_any_scene(), is_urgent=False)


async def prepare_all_kernels() -> None:
    await _load(all_kernels(), is_urgent=False)


async def _load(kernels: list[Kernel], *, is_urgent: bool) -> None:
    """No thread waits for the compilers, so that many such calls cannot use up the loop's."""
    if loading := await asyncio.to_thread(start_loading_all, kernels, is_urgent=is_urgent):
        log.info("compiling %d kernels, which will be kept for next time", len(loading))
        await asyncio.gather(*map(asyncio.wrap_future, loading))


def wait_for_kernel(scheduler: Scheduler, item: Kernel) -> None:
    """Waits, in the middle of a world's work, for a kernel that was not foreseen."""
    with scheduler.waiting():
        start_loading(item).result()
