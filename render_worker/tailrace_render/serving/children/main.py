"""A child of a render worker. It runs each call that comes over its stdin, which is a socket.

Usage: python -m tailrace_render.serving.children.main GL_DEVICE DRAW_TIMEOUT_S
"""

import contextlib
import ctypes
import faulthandler
import os
import signal
import socket
import sys
import time
import traceback

from tailrace_render.core.canvas import TooCostly
from tailrace_render.renderer import Renderer
from tailrace_render.serving.allocator import keep_freed_memory
from tailrace_render.serving.children.messages import Call, ChildState, receive, send
from tailrace_render.serving.gl_watchdog import check_gl_context
from tailrace_runtime.build import build_id
from tailrace_scene.core.slow_steps import on_slow_steps

_PR_SET_PDEATHSIG = 1
_CALL_CPU_MAX_S = 60


def main() -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    faulthandler.enable()
    keep_freed_memory()
    build_id()  # of the code as it was loaded
    state, timeout_s = ChildState(Renderer(int(sys.argv[1]))), float(sys.argv[2])
    with socket.socket(fileno=0) as worker, contextlib.suppress(EOFError, ConnectionError):
        while True:
            send(worker, _answer(state, receive(worker), timeout_s))


def _answer(state: ChildState, call: Call, timeout_s: float) -> object:
    """The call's value, or the exception for the worker to raise."""
    began_s = time.thread_time()

    def note_progress(step_s: float) -> None:
        faulthandler.dump_traceback_later(timeout_s, exit=True)
        if time.thread_time() - began_s > _CALL_CPU_MAX_S:
            raise TooCostly(
                f"the picture was still being drawn after {_CALL_CPU_MAX_S} s; "
                "give it fewer or smaller images"
            )

    for key in call.forgotten:
        state.snapshots.pop(key, None)
        state.kept.pop(key, None)
    if call.snapshot is not None:
        call.snapshot.apply(state.snapshots)
    try:
        note_progress(0)
        with on_slow_steps(note_progress):
            return call.work(state)
    except TooCostly as refusal:
        return refusal.with_traceback(None)
    except Exception as error:
        traceback.print_exc()
        return RuntimeError(repr(error))  # which can be pickled, whatever it was
    finally:
        check_gl_context(state.renderer)
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    main()
    os._exit(0)
