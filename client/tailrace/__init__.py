"""The Tailrace SDK.

`connect` gives a blocking client, and `tailrace.aio` the same for asyncio. `tailrace.script` is
for a scene's scripts, and `tailrace.testing` for tests. Names load on first use, so that
importing this package costs next to nothing.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tailrace import aio as aio
    from tailrace import script as script
    from tailrace import testing as testing
    from tailrace._blocking import Client, Session, Viewer, connect
    from tailrace._frame import Frame
    from tailrace._preview import Preview, PreviewRequest, PreviewResult
    from tailrace._queries import EntityDetails, RayHit
    from tailrace._values import (
        Contact,
        EntityState,
        Event,
        Scene,
        SessionEvent,
        SessionInfo,
        Sound,
        State,
    )
    from tailrace.contract.errors import (
        AlreadyExists,
        DeadlineExceeded,
        Error,
        FailedPrecondition,
        InvalidArgument,
        NotFound,
        OutOfRange,
        PermissionDenied,
        ResourceExhausted,
        SessionFailed,
        Unauthenticated,
        Unavailable,
    )
    from tailrace.contract.tokens import make_token
    from tailrace_scene.core.view import ElementLayout, Layout, Viewport

__all__ = [
    "AlreadyExists",
    "Client",
    "Contact",
    "DeadlineExceeded",
    "ElementLayout",
    "EntityDetails",
    "EntityState",
    "Error",
    "Event",
    "FailedPrecondition",
    "Frame",
    "InvalidArgument",
    "Layout",
    "NotFound",
    "OutOfRange",
    "PermissionDenied",
    "Preview",
    "PreviewRequest",
    "PreviewResult",
    "RayHit",
    "ResourceExhausted",
    "Scene",
    "Session",
    "SessionEvent",
    "SessionFailed",
    "SessionInfo",
    "Sound",
    "State",
    "Unauthenticated",
    "Unavailable",
    "Viewer",
    "Viewport",
    "connect",
    "make_token",
]

# Cheapest first: a name is taken from the first of these that has it.
_HOMES = (
    "tailrace_scene.core.view",
    "tailrace.contract.errors",
    "tailrace._values",
    "tailrace._queries",
    "tailrace.contract.tokens",
    "tailrace._frame",
    "tailrace._preview",
    "tailrace._blocking",
)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in ("aio", "script", "testing"):
            return importlib.import_module(f"tailrace.{name}")
        if name not in __all__:
            raise AttributeError(f"module 'tailrace' has no attribute {name!r}")
        homes = (vars(importlib.import_module(home)) for home in _HOMES)
        globals()[name] = next(home[name] for home in homes if name in home)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "aio", "script", "testing"]
