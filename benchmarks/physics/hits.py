"""Random paths that must meet something: a sensor, another body, or a bat."""

import cmath
import math
import random

from benchmarks.physics.rooms import random_shape
from benchmarks.physics.trials import Keys, Outcome, Trial
from tests.worlds import box, circle

_SLIPPERY = {"friction": 0}


def _at(point: complex, turn: complex) -> list[float]:
    return [(point * turn).real, (point * turn).imag]


def _bullet(rng: random.Random, turn: complex, speed: float, start: float) -> Keys:
    return {
        "name": "bullet",
        "position": _at(complex(start, rng.uniform(-0.5, 0.5)), turn),
        "shape": random_shape(rng, rng.uniform(0.05, 0.5)),
        "collider": _SLIPPERY,
        "body": {"velocity": _at(speed, turn), "mass": 1},
    }


def _setting(rng: random.Random) -> tuple[complex, float, int]:
    """A direction, a speed, and enough ticks to go 8 units."""
    speed = 10 ** rng.uniform(0.8, 3)
    return cmath.exp(2j * math.pi * rng.random()), speed, math.ceil(8 / speed * 60) + 2


def sensor_crossing(seed: int) -> Trial:
    """The bullet crosses a thin sensor, which may be on a body that comes the other way."""
    rng = random.Random(seed)
    turn, speed, ticks = _setting(rng)
    sensor = {
        "name": "target",
        "rotation_deg": math.degrees(cmath.phase(turn)) + rng.uniform(-40, 40),
        "shape": box(rng.choice([0.01, 0.1]), 4),
        "collider": {"sensor": True},
    }
    if rng.random() < 0.3:
        sensor["body"] = {"kind": "kinematic", "velocity": _at(-rng.uniform(0, 100), turn)}
    return Trial([_bullet(rng, turn, speed, -rng.uniform(2, 4)), sensor], ticks, (0, 0))


def sensed_once(trial: Trial, outcome: Outcome) -> bool:
    return outcome.beginnings["bullet target"] == 1


def body_hit(seed: int) -> Trial:
    """The bullet flies at a thin dynamic plate, which may be flying too."""
    rng = random.Random(seed)
    turn, speed, ticks = _setting(rng)
    plate = {
        "name": "target",
        "rotation_deg": math.degrees(cmath.phase(turn)),
        "shape": box(rng.choice([0.02, 0.2]), 4),
        "collider": _SLIPPERY,
        "body": {
            "velocity": _at(-rng.choice([0, speed]), turn),
            "mass": 10 ** rng.uniform(-1, 2),
            "fixed_rotation": True,
        },
    }
    return Trial([_bullet(rng, turn, speed, -rng.uniform(2, 4)), plate], ticks, (0, 0))


def stayed_behind(trial: Trial, outcome: Outcome) -> bool:
    """Whether the bullet is still on its own side of the plate, where it met that."""
    forward = cmath.exp(1j * math.radians(trial.entities[1]["rotation_deg"]))
    bullet, plate = (outcome.states[:, index, :2] @ [1, 1j] for index in (0, 1))
    across = (bullet - plate) / forward
    passes = (across.real[1:] > 0) & (across.real[:-1] <= 0) & (abs(across.imag[1:]) < 1.5)
    return not (passes.any() or (across.real[0] > 0 and abs(across.imag[0]) < 1.5))


def bat_hit(seed: int) -> Trial:
    """A thin kinematic bat slides or swings at a ball that is at rest."""
    rng = random.Random(seed)
    turn, speed, ticks = _setting(rng)
    ball = {
        "name": "ball",
        "shape": circle(rng.uniform(0.05, 0.3)),
        "collider": _SLIPPERY,
        "body": {},
    }
    bat = {"name": "bat", "shape": box(0.04, 6), "collider": _SLIPPERY}
    bat["rotation_deg"] = math.degrees(cmath.phase(turn))
    if rng.random() < 0.5:
        ball["position"] = _at(rng.uniform(2, 4), turn)
        bat["body"] = {"kind": "kinematic", "velocity": _at(speed, turn)}
    else:
        spin_deg = rng.uniform(500, 5000)
        ball["position"], ticks = _at(rng.uniform(1, 2.5), turn), math.ceil(100 / spin_deg * 60) + 1
        bat["body"] = {"kind": "kinematic", "angular_velocity_deg": spin_deg}
    return Trial([ball, bat], ticks, (0, 0))


def was_struck(trial: Trial, outcome: Outcome) -> bool:
    """Whether the ball left at least as fast as the part of the bat that met it."""
    ball, bat = trial.entities
    speed = math.hypot(*bat["body"].get("velocity", (0, 0)))
    speed += math.radians(bat["body"].get("angular_velocity_deg", 0)) * math.hypot(
        *ball["position"]
    )
    return math.hypot(*outcome.states[-1, 0, 3:]) > 0.9 * speed
