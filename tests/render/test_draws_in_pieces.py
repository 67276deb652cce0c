"""Draws that are given up at their slow steps, and begun again."""

import contextlib
import traceback

import numpy as np
import pytest

from tailrace import Viewport
from tailrace_render.core.damage.history import FrameHistory
from tailrace_render.renderer import Renderer
from tailrace_render.serving.time_budget import OutOfTime
from tailrace_scene.core.slow_steps import on_slow_steps
from tailrace_scene.core.view import ViewSpec
from tests.worlds import example_world, run, started

VIEW = ViewSpec(Viewport(200, 120), 1)


@contextlib.contextmanager
def new_renderer():
    """With nothing compiled or uploaded yet."""
    renderer = Renderer()
    try:
        yield renderer
    finally:
        renderer.release()


def in_most_pieces(draw):
    """Gives it up once for each stack of calls that leads to a slow step."""
    seen = set()

    def listen(estimate_s):
        stack = tuple((frame.f_code, line) for frame, line in traceback.walk_stack(None))
        if stack not in seen:
            seen.add(stack)
            raise OutOfTime

    while True:
        with contextlib.suppress(OutOfTime), on_slow_steps(listen):
            pixels = draw().pixels.copy()
            assert seen
            return pixels


@pytest.mark.parametrize("name", ["castle", "tank"])
def test_a_frame_is_the_same_after_being_given_up_at_each_step(name):
    world, history = started(example_world(name)), FrameHistory()
    snapshots = [run(world, 5).snapshot() for _ in range(2)]
    with new_renderer() as renderer:
        frames = [
            in_most_pieces(lambda it=it: renderer.draw_next(it, VIEW, "pieces", history))
            for it in snapshots
        ]
    with new_renderer() as renderer:
        for snapshot, frame in zip(snapshots, frames, strict=True):
            assert np.array_equal(frame, renderer.draw(snapshot, VIEW, keep_alpha=False))
