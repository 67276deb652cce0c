"""The properties that the tests check on a few random scenes, on 10,000 of each kind."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from benchmarks.figures import Figure
from benchmarks.physics import floors, hits, rooms
from benchmarks.physics.trials import run_trial

_SCENES = 10_000
_OTHERS = {
    "Sensors not crossed exactly once": (hits.sensor_crossing, hits.sensed_once),
    "Bodies passed through": (hits.body_hit, hits.stayed_behind),
    "Balls that a bat missed": (hits.bat_hit, hits.was_struck),
    "Floors whose seams caught": (floors.seamed_floor, floors.kept_its_speed),
}


def faults_of(seed: int) -> dict[str, bool]:
    room = rooms.random_room(seed)
    plain, mirrored = run_trial(room), run_trial(room, mirrored=True)
    unmirrored = mirrored.states * [-1, 1, -1, -1, 1]
    faults = {
        "Rooms that something escaped": bool(rooms.escaped(room, plain)),
        "Rooms with something ever in a solid": bool(rooms.inside_solids(room, plain)),
        "Rooms that did not run mirrored": not np.abs(unmirrored - plain.states).max() < 1e-6,
    }
    for name, (make, is_right) in _OTHERS.items():
        faults[name] = not is_right(trial := make(seed), run_trial(trial))
    return faults


def measure() -> Iterator[Figure]:
    faults_of(0)  # so that the processes below start with the kernels loaded
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(faults_of, range(_SCENES), chunksize=50))
    for name in results[0]:
        seeds = [seed for seed, faults in enumerate(results) if faults[name]]
        detail = f"the first seeds are {seeds[:8]}" if seeds else ""
        yield Figure(f"{name}, of {_SCENES:,}", len(seeds), "scenes", at_most=0, detail=detail)
