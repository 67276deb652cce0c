"""Whether a scene is cheap enough to be let in, and whether this server has room for it."""

from tailrace.contract.errors import ResourceExhausted, try_later
from tailrace_runtime.store.members import Load
from tailrace_scene.cost import Cost, cost_of
from tailrace_scene.model.scene import Scene
from tailrace_sim.sessions.settings import SimSettings

_RETRY_S = 5.0


def check_cost(scene: Scene, settings: SimSettings) -> Cost:
    """The scene's estimated cost. Raises ResourceExhausted if its tick is over the limit."""
    cost = cost_of(scene)
    if cost.tick_s * 1000 > settings.tick_max_ms:
        raise ResourceExhausted(
            f"the scene takes {cost}; this server's limit is {settings.tick_max_ms:g} ms"
        )
    return cost


def is_full(load: Load, settings: SimSettings) -> bool:
    has_no_time = 0 < settings.load_max <= load.busy
    return settings.only == "previews" or load.count >= settings.sessions_max or has_no_time


def check_load(load: Load, more_busy: float, settings: SimSettings) -> None:
    """Raise unless one more session fits, which takes the share `more_busy` of the time.

    A server with nothing to run takes any one session, since that slows nobody else.
    """
    if settings.only == "previews":
        raise ResourceExhausted("this server only makes previews")
    if load.count >= settings.sessions_max:
        raise ResourceExhausted(f"this server has its limit of {settings.sessions_max} sessions")
    if load.busy and more_busy and 0 < settings.load_max < load.busy + more_busy:
        raise try_later(
            f"this server is full: its sessions take {load.busy:.0%} of its time, "
            f"and this one would take {more_busy:.0%}",
            _RETRY_S,
        )
