"""A render worker that goes wrong when it is asked for a preview with one of these seeds."""

import ctypes
import os
import runpy
import sys

from tailrace_render.previews import makers

CRASH, HANG, LOSE_CONTEXT = 666, 667, 668


def faulty(draw_frame):
    def draw(renderer, snapshot, spec, world):
        if spec.seed == CRASH:
            os.kill(os.getpid(), 9)
        if spec.seed == HANG:
            ctypes.PyDLL(None).sleep(600)  # in native code and with the GIL, as a driver would
        if spec.seed == LOSE_CONTEXT:
            egl = ctypes.CDLL("libEGL.so.1")
            egl.eglGetCurrentDisplay.restype = ctypes.c_void_p
            egl.eglMakeCurrent(ctypes.c_void_p(egl.eglGetCurrentDisplay()), None, None, None)
        return draw_frame(renderer, snapshot, spec, world)

    return draw


if __name__ == "__main__":
    makers.draw_frame = faulty(makers.draw_frame)
    sys.argv.insert(1, "render-worker")
    runpy.run_module("tailrace_cli", run_name="__main__")
