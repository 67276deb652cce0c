"""A user's mistake ends a command with its cause, and no traceback."""

import contextlib
import sys
from collections.abc import Iterator


class Mistake(Exception):
    """The message is for whoever typed the command."""


@contextlib.contextmanager
def reporting_mistakes() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.filename is None:
            raise
        sys.exit(f"{error.filename}: {error.strerror}")
    except Exception as error:
        if not isinstance(error, _expected()):
            raise
        sys.exit(str(error))


def _expected() -> tuple[type[Exception], ...]:
    from tailrace import Error
    from tailrace_render.device import DeviceError
    from tailrace_runtime.serving.role import StartError
    from tailrace_scene.problems import SceneError
    from tailrace_sim.scripting.registry import ScriptsError
    from tailrace_sim.world.system import WorldError

    return Mistake, Error, SceneError, ScriptsError, WorldError, DeviceError, StartError
