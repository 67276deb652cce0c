"""Random closed rooms, with bodies, characters, lifts and drives. Shapely judges the outcome."""

import math
import random

import numpy as np
import shapely

from benchmarks.physics.trials import Keys, Outcome, Trial
from tests.worlds import box, circle

HALF_SIDE = 4
DEPTH_MAX = 0.03  # units; further than this into a solid is inside it


def random_shape(rng: random.Random, size: float, *, rounded_only: bool = False) -> Keys:
    """It fits in a circle whose diameter is `size`."""
    kind = rng.choice(["box", "circle", "capsule"] + ["polygon"] * (not rounded_only))
    if kind == "circle":
        return circle(size / 2)
    if kind == "polygon":
        count = rng.randint(3, 6)
        angles = [2 * math.pi * (n + rng.uniform(-0.2, 0.2)) / count for n in range(count)]
        return {
            "kind": kind,
            "points": [[size / 2 * math.cos(a), size / 2 * math.sin(a)] for a in angles],
        }
    sides = [0.7 * size, 0.7 * size * rng.uniform(0.2, 1)]
    rng.shuffle(sides)
    return {"kind": kind, "size": sides}


def heading(rng: random.Random, speed: float) -> list[float]:
    angle = rng.uniform(0, 2 * math.pi)
    return [speed * math.cos(angle), speed * math.sin(angle)]


def _walls(rng: random.Random) -> list[Keys]:
    thickness, pieces = rng.choice([0.02, 0.1, 1]), rng.choice([1, 1, 5])
    length, out = 2 * (HALF_SIDE + thickness) / pieces, HALF_SIDE + thickness / 2
    collider = {"friction": rng.choice([0, 0.6]), "elasticity": rng.choice([0, 1])}
    walls = []
    for piece in range(pieces):
        along = (piece + 0.5 - pieces / 2) * length
        for side in -out, out:
            walls.append({"position": [along, side], "shape": box(length, thickness)})
            walls.append({"position": [side, along], "shape": box(thickness, length)})
    return [{"name": f"wall{n}", "collider": collider, **it} for n, it in enumerate(walls)]


def random_room(seed: int, *, characters: bool = True) -> Trial:
    rng = random.Random(seed)
    tick_hz, has_gravity = rng.choice([30, 60, 60, 120]), rng.random() < 0.6
    trial = Trial(_walls(rng), 150, (0, -9.81 * has_gravity), tick_hz, parked_at=110)
    cells = [[x, y] for x in (-3, -1, 1, 3) for y in (-3, -1, 1, 3)]
    kinds = ["static", "lift", "spinner", *["body"] * 6, *["character"] * (2 * characters)]
    for number, place in enumerate(rng.sample(cells, rng.randint(4, 14))):
        kind = rng.choice(kinds) if number else "body"
        entity = {
            "name": f"{kind}{number}",
            "position": [value + rng.uniform(-0.05, 0.05) for value in place],
            "rotation_deg": rng.choice([0, rng.uniform(0, 360)]),
            "shape": random_shape(rng, rng.uniform(0.15, 1.8)),
            "collider": {
                "friction": rng.choice([0, 0.6, 1]),
                "elasticity": rng.choice([0, 0, 0.5, 1]),
            },
        }
        speed, ticks = rng.choice([2, 6, 20, 100]), rng.randint(10, 60)
        drive = {"vectors": [heading(rng, speed) for _ in range(4)], "ticks": ticks}
        if kind == "body":
            entity["body"] = {
                "density": 10 ** rng.uniform(-1, 1),
                "velocity": heading(rng, rng.choice([0, 5, 50, 300])),
                "angular_velocity_deg": rng.choice([0, rng.uniform(-2000, 2000)]),
                "fixed_rotation": rng.random() < 0.2,
            }
            drive["how"] = rng.choice([None, None, "velocity", "force", "impulse"])
        elif kind == "character":
            shape = random_shape(rng, rng.uniform(0.6, 1.8), rounded_only=True)
            entity |= {"character": {}, "rotation_deg": 0, "shape": shape}
            drive["how"] = rng.choice([None, "walk" if has_gravity else "velocity"])
        elif kind != "static":
            entity["shape"] = box(1.8, rng.choice([0.05, 0.3]))
            spin = rng.choice([-90, 400, -2000]) if kind == "spinner" else 0
            entity["body"] = {"kind": "kinematic", "angular_velocity_deg": spin}
            x, y = rng.choice([[0, min(speed, 20)], heading(rng, min(speed, 20))])
            drive |= {"vectors": [[x, y], [-x, -y]], "how": "velocity" if kind == "lift" else None}
        trial.entities.append(entity)
        if drive.get("how"):
            trial.drives.append({"name": entity["name"], **drive})
    return trial


def outline(shape: Keys) -> shapely.Geometry:
    if shape["kind"] == "polygon":
        return shapely.Polygon(shape["points"])
    if shape["kind"] == "circle":
        return shapely.Point(0, 0).buffer(shape["radius"])
    radius = min(shape["size"]) / 2 if shape["kind"] == "capsule" else 0
    x, y = (side / 2 - radius for side in shape["size"])
    core = shapely.MultiPoint([(x, y), (-x, y), (-x, -y), (x, -y)]).convex_hull
    return core.buffer(radius) if radius else core


def placed(geometry: shapely.Geometry, poses: np.ndarray) -> np.ndarray:
    """A convex one, at each of some rows of x, y and angle."""
    points = shapely.get_coordinates(geometry) @ [1, 1j]
    points = poses[:, :1] + 1j * poses[:, 1:2] + np.exp(1j * poses[:, 2:3]) * points
    return shapely.polygons(np.stack([points.real, points.imag], axis=-1))


def escaped(trial: Trial, outcome: Outcome) -> list[str]:
    """The names of those that were ever outside the room."""
    is_out = ~(np.abs(outcome.states[:, :, :2]) < HALF_SIDE).all(axis=(0, 2))
    return [it["name"] for it, out in zip(trial.moving, is_out, strict=True) if out]


def inside_solids(trial: Trial, outcome: Outcome, ticks: slice = slice(None)) -> list[str]:
    """The names of those that were inside a static solid at the end of any of some ticks."""
    statics = [it for it in trial.entities if "body" not in it and "character" not in it]
    poses = np.array([[*it["position"], math.radians(it.get("rotation_deg", 0))] for it in statics])
    solids = shapely.union_all(
        [
            placed(outline(it["shape"]), pose[None])[0]
            for it, pose in zip(statics, poses, strict=True)
        ]
    )
    shapely.prepare(solids)
    names = []
    for index, it in enumerate(trial.moving):
        core = outline(it["shape"]).buffer(-DEPTH_MAX)
        poses = outcome.states[ticks, index]
        if not core.is_empty and shapely.intersects(solids, placed(core, poses)).any():
            names.append(it["name"])
    return names
