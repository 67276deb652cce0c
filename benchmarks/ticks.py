"""A live session's tick beside pymunk's bare step, on the same pile."""

import time
from collections.abc import Iterator

import pymunk

import tailrace
import tailrace.testing
from benchmarks.clocks import cpu_s
from benchmarks.figures import Entrant, Figure
from tests.worlds import box, circle

_TICKS = 1230  # just past a checkpoint, at the longest period
_IDLE_S = 5
_WALLS = [((0, -1), (44, 2)), ((-11, 20), (2, 44)), ((11, 20), (2, 44))]
_PLACES = [(n % 40 * 0.48 - 9.4 + n // 40 % 2 * 0.1, 0.3 + n // 40 * 0.5) for n in range(1000)]


def _bare_pile() -> pymunk.Space:
    space = pymunk.Space()
    space.gravity, space.collision_slop = (0, -9.81), 0.002
    shapes = []
    for position, size in _WALLS:
        body = pymunk.Body(body_type=pymunk.Body.STATIC)
        body.position = position
        space.add(body)
        shapes.append(pymunk.Poly.create_box(body, size))
    for index, position in enumerate(_PLACES):
        body = pymunk.Body()
        body.position = position
        space.add(body)
        shapes.append(
            pymunk.Circle(body, 0.2) if index % 2 else pymunk.Poly.create_box(body, (0.4, 0.4))
        )
        shapes[-1].density = 1
    for shape in shapes:
        shape.friction = 0.6
        space.add(shape)
    return space


def _scene() -> dict[str, object]:
    walls = [{"position": at, "shape": box(*size), "collider": {}} for at, size in _WALLS]
    bodies = [
        {
            "position": at,
            "shape": circle(0.2) if index % 2 else box(0.4, 0.4),
            "collider": {},
            "body": {},
        }
        for index, at in enumerate(_PLACES)
    ]
    return {"format": 1, "name": "pile", "entities": walls + bodies}


def measure() -> Iterator[Figure]:
    """Both run at 60 ticks a second and at the same time, so that they meet the same noise."""
    space = _bare_pile()
    with tailrace.testing.cluster(workers=0, gateways=0) as cluster:
        client = cluster.connect()
        session = client.create_session(client.put_scene(_scene()))
        pids = cluster.sims[0].pid, cluster.redis.pid
        before_s = sum(map(cpu_s, pids))
        time.sleep(_IDLE_S)
        idle_ms = (sum(map(cpu_s, pids)) - before_s) / (60 * _IDLE_S) * 1e3
        with session.join(tailrace.Viewport(844, 390)):
            first_tick = session.state().tick
            before_s, began_s, bare_s = sum(map(cpu_s, pids)), time.monotonic(), 0.0
            for tick in range(_TICKS):
                time.sleep(max(began_s + tick / 60 - time.monotonic(), 0))
                bare_s -= time.thread_time()
                space.step(1 / 60)
                bare_s += time.thread_time()
            ours_s = sum(map(cpu_s, pids)) - before_s
            ticks = session.state().tick - first_tick
    ours_ms, bare_ms = ours_s / ticks * 1e3, bare_s / _TICKS * 1e3
    floor = Entrant("pymunk's step", bare_ms, "ms")
    for name, ms in (
        ("1,000 bodies, served and journalled: a tick's CPU", ours_ms),
        ("The same, less what an idle server and Redis take", ours_ms - idle_ms),
    ):
        yield Figure(name, ms / bare_ms, "x", 1.4, ours=Entrant("", ms, "ms"), floor=floor)
