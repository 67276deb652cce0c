"""The same random scenes in Tailrace and in Box2D v3, under the same judges."""

import dataclasses
import json
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.figures import Entrant, Figure
from benchmarks.peer_python import python_with
from benchmarks.physics import floors, hits, rooms
from benchmarks.physics.trials import Outcome, Trial, run_trial

_SCENES = 1000
_HEIGHTS = 8, 12, 16, 20, 25, 30, 40, 50
_TOWER_TICKS = 3600
_PEER = [*python_with("pyb2d3==0.11.1"), Path(__file__).parents[1] / "peers/box2d_trials.py"]

Judge = Callable[[Trial, Outcome], bool]


def in_box2d(trials: Sequence[Trial]) -> list[Outcome]:
    with tempfile.TemporaryDirectory() as folder:
        path, text = Path(folder, "outcomes.npz"), json.dumps(list(map(dataclasses.asdict, trials)))
        subprocess.run([*_PEER, path], input=text, text=True, check=True)
        with np.load(path) as saved:
            return [
                Outcome(saved[f"arr_{index}"], Counter({"bullet target": count}))
                for index, count in enumerate(saved["sensed"].tolist())
            ]


def _verdicts(trials: Sequence[Trial], judges: Sequence[Judge]) -> Iterator[list[list[bool]]]:
    """For each judge: ours, and Box2D's."""
    both = list(map(run_trial, trials)), in_box2d(trials)
    for judge in judges:
        yield [list(map(judge, trials, outcomes)) for outcomes in both]


def measure() -> Iterator[Figure]:
    last = slice(-1, None)
    kinds: list[tuple[Callable[[int], Trial], dict[str, Judge]]] = [
        (
            lambda seed: rooms.random_room(seed, characters=False),
            {
                "Rooms that a body escaped": lambda *it: not rooms.escaped(*it),
                "Rooms with a body left in a solid": lambda *it: not rooms.inside_solids(*it, last),
            },
        ),
        (hits.sensor_crossing, {"Sensors missed": hits.sensed_once}),
        (hits.body_hit, {"Bodies passed through": hits.stayed_behind}),
        (hits.bat_hit, {"Balls that a bat missed": hits.was_struck}),
        (floors.seamed_floor, {"Floors whose seams caught": floors.kept_its_speed}),
    ]
    for make, judges in kinds:
        trials = list(map(make, range(_SCENES)))
        for name, both in zip(judges, _verdicts(trials, list(judges.values())), strict=True):
            ours, theirs = (verdicts.count(False) for verdicts in both)
            yield _row(f"{name}, of {_SCENES:,}", ours, theirs, "scenes", at_most=theirs)

    towers = [floors.tower(height, _TOWER_TICKS) for height in _HEIGHTS]
    (both,) = _verdicts(towers, [floors.stands])
    ours, theirs = ((0, *_HEIGHTS)[[*standing, False].index(False)] for standing in both)
    name = f"The tallest tower that stands a minute, up to {_HEIGHTS[-1]}"
    yield _row(name, ours, theirs, "boxes", at_least=theirs)


def _row(name: str, ours: int, theirs: int, unit: str, **aim: int) -> Figure:
    peers = (Entrant("Box2D", theirs, unit),)
    return Figure(name, ours, unit, ours=Entrant("", ours, unit), peers=peers, **aim)
