"""Lets a caller hear of each slow step of some work before it begins, and so give the work up."""

import contextlib
from collections.abc import Callable, Iterator
from contextvars import ContextVar

_listener: ContextVar[Callable[[float], None] | None] = ContextVar("listener", default=None)


def before_slow_step(estimate_s: float) -> None:
    """Call before a step that cannot be cut short, at a point where an exception does no harm."""
    if (listener := _listener.get()) is not None:
        listener(estimate_s)


@contextlib.contextmanager
def on_slow_steps(listener: Callable[[float], None]) -> Iterator[None]:
    """Within the block, the listener gets each step's estimated seconds. It may raise."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
