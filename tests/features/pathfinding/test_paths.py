"""Paths and flow fields, against Shapely's free space and a whole visibility graph."""

import heapq
import itertools
import math
import random

import numpy as np
import pytest
import shapely
from shapely import affinity

from tests.worlds import ball, block, box, circle, make_world, run

EXCESS = 1.025  # of the radius: round a corner, a gap may need to be this much wider
FLAT = {"physics": {"gravity": [0, 0]}}


def scattered(rng):
    """Turned boxes, discs and triangles, as entities and as one figure."""
    entities, figures = [], []
    for _ in range(26):
        x, y, turn = rng.uniform(-8, 8), rng.uniform(-8, 8), rng.uniform(0, 180)
        w, h = rng.uniform(0.05, 1), rng.uniform(2, 9)
        corners = [(0, 0), (h / 2, 0), (0, 2 * w)]
        shape, figure = rng.choice(
            [(box(w, h), shapely.box(-w / 2, -h / 2, w / 2, h / 2))] * 4
            + [(circle(2 * w), shapely.Point(0, 0).buffer(2 * w, quad_segs=32))]
            + [({"kind": "polygon", "points": corners}, shapely.Polygon(corners))]
        )
        entities.append({"position": [x, y], "rotation_deg": turn, "shape": shape, "collider": {}})
        figures.append(affinity.translate(affinity.rotate(figure, turn, (0, 0)), x, y))
    return entities, shapely.union_all(figures)


def tiled(rng):
    rects = [
        (x, y, x + 1, y + 1) for x in range(-7, 7) for y in range(-7, 7) if rng.random() < 0.33
    ]
    return [block(*rect) for rect in rects], shapely.union_all(shapely.box(*np.transpose(rects)))


def room_of(solid, radius, point):
    """The part of the free space that a point is in."""
    free = shapely.box(-99, -99, 99, 99) - solid.buffer(radius, quad_segs=24)
    return next(part for part in shapely.get_parts(free) if part.intersects(shapely.Point(point)))


def shortest(solid, radius, start, end):
    """By A* among all the corners of the grown figure, which is a little too small."""
    grown = solid.buffer(radius, quad_segs=3).simplify(radius / 50)
    points = np.r_[[start, end], np.unique(shapely.get_coordinates(grown), axis=0)]
    shapely.prepare(inner := grown.buffer(-1e-6))
    waiting, distances, done = [(0, 0)], np.full(len(points), math.inf), set()
    distances[0], rests = 0, np.hypot(*(points - end).T)
    while (node := heapq.heappop(waiting)[1]) != 1:
        if node not in done:
            done.add(node)
            further = distances[node] + np.hypot(*(points - points[node]).T)
            better = np.flatnonzero(further < distances)
            lines = shapely.linestrings(
                np.stack(np.broadcast_arrays(points[node], points[better]), 1)
            )
            for other in better[~shapely.intersects(inner, lines)]:
                distances[other] = further[other]
                heapq.heappush(waiting, (further[other] + rests[other], other))
    return distances[1]


def open_points(rng, solid, radius, count, reach=9):
    points = ((rng.uniform(-reach, reach), rng.uniform(-reach, reach)) for _ in itertools.count())
    clear = (point for point in points if solid.distance(shapely.Point(point)) > 1.1 * radius)
    return list(itertools.islice(clear, count))


@pytest.mark.parametrize("make", [scattered, tiled])
@pytest.mark.parametrize(("seed", "radius"), list(enumerate([0.4, 0.1, 0.48, 0.7, 0.25])))
def test_paths_keep_clear_are_short_and_are_found_whenever_there_is_one(make, seed, radius):
    entities, solid = make(rng := random.Random(seed))
    world = make_world(*entities).handle
    start, *ends = open_points(rng, solid, radius, 25)
    possible, sure = (room_of(solid, radius * by, start) for by in (0.999, EXCESS))
    for count, end in enumerate([*ends, (60, -45)]):
        if (path := world.find_path(start, end, radius)) is None:
            assert not sure.intersects(shapely.Point(end))
            continue
        line = shapely.LineString(path)
        assert possible.intersects(shapely.Point(end))
        assert (path[0], path[-1]) == (start, end)
        assert line.distance(solid) >= radius - 1e-7
        if count < 2 and sure.intersects(shapely.Point(end)):
            assert line.length <= 1.04 * shortest(solid, radius * EXCESS, start, end)


@pytest.mark.parametrize("turn", [0, 17, 45, 90])
@pytest.mark.parametrize(("gap", "fits"), [(0.801, True), (0.799, False)])
def test_a_long_corridor_is_open_just_if_it_is_wide_enough(turn, gap, fits):
    half = gap / 2
    walls = [block(0, half, 30, 1), block(0, -1, 30, -half), block(30, -1, 31, 1)]
    world = make_world(
        {"name": "hall", "position": [0.3, 0.1], "rotation_deg": turn, "children": walls}
    )
    start, end = map(world.handle.entity("hall").to_world, [(15, 8), (29, 0)])
    assert (world.handle.find_path(start, end) is not None) == fits


def yard(*more, **keys):
    """A closed square, but for a doorway in its right side."""
    walls = [(-5, -5, 5, -4), (-5, 4, 5, 5), (-5, -5, -4, 5), (4, 1, 5, 5), (4, -5, 5, -1)]
    return make_world(*(block(*wall) for wall in walls), *more, **FLAT, **keys)


def test_paths_follow_doors_and_go_by_layers():
    world = yard(layers={"doors": 1})
    handle, way = world.handle, ((0, 0), (9, 0))
    assert handle.find_path(*way) == list(way)
    door = handle.spawn(**block(4, -1, 5, 1, layer="doors"))
    assert handle.find_path(*way) is None
    assert handle.find_path(*way, layers=["default"]) == list(way)
    door.position = 4.5, 1
    assert len(handle.find_path(*way)) > 2
    door.set(position=(4.5, 0), body={"kind": "kinematic"}, velocity=(0, 6))
    assert handle.find_path(*way) is None
    assert run(world, 20).handle.find_path(*way) == list(way)
    for keys in {"body": {"kind": "dynamic"}}, {"body": None, "collider": {"sensor": True}}:
        door.set(position=(4.5, 0), **keys)
        assert handle.find_path(*way) == list(way)
    door.set(collider={"sensor": False})
    assert handle.find_path(*way) is None
    door.destroy()
    assert handle.find_path(*way) == list(way)


def test_a_path_follows_a_carved_tunnel():
    rock = {"name": "rock", "shape": {"kind": "pixels"}, "collider": {}}
    world = make_world(rock | {"children": [{"shape": box(12, 12)}]}, pixels_per_unit=16).handle
    region = world.entity("rock").region
    for x in np.arange(0, 6.5, 0.2):
        assert x < 0.1 or x > 5.5 or world.find_path((0, 0), (9, 0)) is None
        region.carve(circle(0.52), (x, math.sin(x)))
    path = shapely.LineString(world.find_path((0, 0), (9, 0)))
    assert (
        path.distance(shapely.multilinestrings(region.segments().reshape(-1, 2, 2))) >= 0.4 - 1e-7
    )


def test_an_end_may_touch_a_wall_or_be_a_kinematic_body_but_not_be_buried():
    world = yard(ball(at=(0, 2), kind="kinematic")).handle
    path = world.find_path((-3.95, -3.95), (-5.05, 0))
    assert path[1] == pytest.approx((-3.6, -3.6))
    assert path[-2:] == [pytest.approx((-5.4, 0)), (-5.05, 0)]
    assert world.find_path((0, 0), (-4.1, 0)) is None
    assert world.find_path((0, 2), (0, 0)) == [(0, 2), (0, 0)]
    assert len(world.find_path((-2, 2), (2, 2))) > 2
    assert make_world().handle.find_path((1, 1), (1, 1)) == [(1, 1), (1, 1)]


def test_what_was_asked_and_edited_before_changes_no_answer():
    entities, solid = tiled(rng := random.Random(5))
    world, points = make_world(*entities), open_points(rng, solid, 0.2, 12, reach=20)

    def answers(world):
        flow = world.handle.flow_field(points[0], 0.2).sample(points)
        return flow.tolist(), [world.handle.find_path(points[1], end, 0.2) for end in points]

    for _ in range(6):
        answers(world)
        rng.choice(list(world.handle.find())).destroy()
        world.handle.spawn(**block(x := rng.randrange(-6, 6), 0, x + 1, 3))
        (restored := make_world(*entities)).restore(world.checkpoint())
        one_by_one = [restored.handle.flow_field(points[0], 0.2).sample(it) for it in points]
        assert answers(restored) == answers(world)
        assert np.array_equal(one_by_one, answers(world)[0])


@pytest.mark.parametrize("make", [scattered, tiled])
@pytest.mark.parametrize("count", [1, 3])
def test_a_flow_leads_to_the_nearest_target_from_wherever_a_path_does(make, count):
    entities, solid = make(rng := random.Random(count))
    world, radius, step = make_world(*entities).handle, 0.12, 0.1
    targets, points = (np.array(open_points(rng, solid, radius, n)) for n in (count, 60))

    def least(point):
        paths = filter(None, (world.find_path(point, target, radius) for target in targets))
        return min((shapely.LineString(path).length for path in paths), default=math.inf)

    lengths, gone = np.array([*map(least, points)]), np.zeros(len(points))
    flow = world.flow_field(targets, radius)
    assert (flow.sample(points).any(axis=1) == (lengths < math.inf)).all()
    for _ in range(450):
        is_away = np.linalg.norm(points[:, None] - targets, axis=2).min(axis=1) > step
        points += flow.sample(points) * step * is_away[:, None]
        gone += step * is_away
    assert (gone <= 1.12 * lengths + 0.5).all()
    assert not is_away[lengths < math.inf].any()


def test_a_crowd_of_bodies_gets_out_of_a_yard():
    world = yard(prefabs={"rat": {"shape": circle(0.3), "collider": {"friction": 0}, "body": {}}})
    rats = world.handle.spawn_many("rat", [(x, y) for x in range(-3, 3) for y in range(-3, 4, 2)])
    for _ in range(200):
        rats.velocities = 12 * world.handle.flow_field((-9, 0), 0.3).sample(rats)
        world.step()
    assert np.hypot(*(rats.positions - (-9, 0)).T).max() < 3


def test_wrong_arguments_are_refused_and_empty_ones_are_not():
    world = yard().handle
    for call, message in [
        (lambda: world.find_path((0, 0), (1,)), "end must be two numbers"),
        (lambda: world.find_path((0, 0), (1, 1), -1), "radius must be at least 0"),
        (lambda: world.flow_field(np.zeros((257, 2))), "at most 256 targets"),
        (lambda: world.flow_field((0, math.nan)), "must be finite"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    assert world.flow_field([]).sample((1, 1)).tolist() == [0, 0]
    assert world.flow_field((0, 0)).sample([]).shape == (0, 2)
    assert world.find_path((0, 0), (-1e9, 1e9), 0)
