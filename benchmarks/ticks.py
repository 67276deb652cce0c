"""A world's tick beside pymunk's bare step, on the same pile."""

import time
from collections.abc import Iterator

import pymunk

from benchmarks.figures import Figure
from tests.worlds import box, circle, make_world

_TICKS = 1200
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


def measure() -> Iterator[Figure]:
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
    world, space = make_world(*walls, *bodies), _bare_pile()
    ours_s = bare_s = 0.0
    known = {}
    for _ in range(_TICKS // 10):  # in turns, so that both meet the same noise
        began = time.thread_time()
        for _ in range(10):
            world.step()
            snapshot = world.snapshot()
            snapshot.pack(known)
            known = snapshot.versions()
        between = time.thread_time()
        for _ in range(10):
            space.step(1 / 60)
        ours_s, bare_s = ours_s + between - began, bare_s + time.thread_time() - between
    detail = f"{ours_s / _TICKS * 1e3:.2f} ms against {bare_s / _TICKS * 1e3:.2f} ms"
    yield Figure(
        "1,000 bodies, snapshots and checkpoints / bare step",
        ours_s / bare_s,
        "x",
        1.5,
        detail=detail,
    )
