"""The parts of a sim server that its sessions, previews and services all use."""

from collections.abc import Callable
from dataclasses import dataclass, field

from tailrace_engine.features.scripting.registry import Registry
from tailrace_runtime.serving.keyring import Keyring
from tailrace_runtime.store.feed import SessionFeed
from tailrace_runtime.store.sessions import SessionStore
from tailrace_sim.sessions.scene_cache import SceneCache
from tailrace_sim.sessions.settings import SimSettings
from tailrace_sim.stepping.scheduler import Scheduler


@dataclass(frozen=True)
class ServerContext:
    """Made once, in `service/server.py`."""

    store: SessionStore
    scenes: SceneCache
    registry: Registry
    scheduler: Scheduler
    settings: SimSettings
    feed: SessionFeed
    web_url: Callable[[], str]
    """A gateway's address, or empty while none runs."""
    keyring: Keyring = field(default_factory=Keyring)
