"""Level frictionless floors made of pieces, and towers of boxes."""

import random

import numpy as np

from benchmarks.physics.rooms import random_shape
from benchmarks.physics.trials import Keys, Outcome, Trial
from tests.worlds import box

SPEED_CHANGE_MAX = 0.01  # units a second


def _piece(rng: random.Random, kind: str, left: float, right: float) -> Keys:
    """Its top is at y = 0."""
    depth, width, middle = rng.choice([0.05, 0.3, 1]), right - left, (left + right) / 2
    if kind == "triangles":
        points = [[left, 0], [rng.uniform(left, right), -depth], [right, 0]]
        return {"shape": {"kind": "polygon", "points": points}}
    if kind == "capsules":
        return {
            "position": [middle, -0.05],
            "shape": {"kind": kind[:-1], "size": [width + 0.1, 0.1]},
        }
    width += rng.uniform(0, 0.5) * (kind == "overlapping")
    piece = {"position": [middle, -depth / 2], "shape": box(width, depth)}
    return piece | ({"body": {"kind": "kinematic"}} if kind == "kinematic" else {})


def seamed_floor(seed: int) -> Trial:
    """One body slides, lands, tumbles or bounces on it."""
    rng = random.Random(seed)
    kind = rng.choice(["boxes", "overlapping", "triangles", "capsules", "kinematic"])
    usual, left, entities = rng.choice([0.1, 0.5, 2]), -3.0, []
    while left < 22:
        right = left + usual * rng.uniform(0.5, 1.5)
        piece = {"name": f"piece{len(entities)}", "collider": {"friction": 0, "elasticity": 1}}
        entities.append(piece | _piece(rng, kind, left, right))
        left = right
    size, speed = rng.uniform(0.3, 1.5), rng.choice([0, 0.5, 3, 12])
    entities.append(
        {
            "name": "slider",
            "position": [rng.uniform(-0.5, 0.5), size / 2 + rng.choice([0, 0.5, 2])],
            "rotation_deg": rng.choice([0, 0, rng.uniform(0, 360)]),
            "shape": random_shape(rng, size),
            "collider": {"friction": 0, "elasticity": rng.choice([0, 0, 0.8])},
            "body": {"velocity": [speed, 0], "fixed_rotation": rng.random() < 0.3},
        }
    )
    return Trial(entities, 90)


def kept_its_speed(trial: Trial, outcome: Outcome) -> bool:
    speed = trial.entities[-1]["body"]["velocity"][0]
    return bool(np.abs(outcome.states[:, 0, 3] - speed).max() < SPEED_CHANGE_MAX)


def tower(height: int, ticks: int, seed: int = 0) -> Trial:
    """Unit boxes, set down by an unsteady hand."""
    rng = random.Random(seed)
    boxes = [
        {
            "name": f"box{level}",
            "position": [rng.uniform(-0.05, 0.05), 0.51 + 1.01 * level],
            "shape": box(1, 1),
            "collider": {},
            "body": {},
        }
        for level in range(height)
    ]
    ground = {"name": "floor", "position": [0, -0.5], "shape": box(200, 1), "collider": {}}
    return Trial([ground, *boxes], ticks)


def stands(trial: Trial, outcome: Outcome) -> bool:
    """Whether its top box is where it was put, to within a quarter of its side."""
    x, y = outcome.states[-1, -1, :2]
    return bool(abs(x - trial.entities[-1]["position"][0]) < 0.25 and y > len(trial.moving) - 0.75)
