"""A stepped session under seeded faults against real processes, beside one that is left alone.

A short match is played to its end during each fault too, and the feed must tell of each once.
"""

import contextlib
import itertools
import random
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

import yaml

import tailrace
from benchmarks.faults import Faults, on_one_redis, on_redis_cluster
from benchmarks.figures import Figure
from tailrace_cli.sources import EXAMPLES

_SCRIPTS = [Path(__file__).with_name("fault_game.py")]
_VIEW = tailrace.Viewport(320, 200)
_HURRIED_TURNS = 4


@dataclass(frozen=True)
class Outcome:
    digest: str
    undisturbed_digest: str
    faults: Counter[str]
    takeovers: int
    ticks: int
    stored: tuple[int, int]
    """The player's coins and points, which should each equal the ticks."""
    matches_lost: int
    """Those that Redis lost while they were played."""
    wrong_results: dict[str, object]
    """The matches that ended, of which the feed does not have exactly a start and their result."""


def _scene() -> dict[str, object]:
    stack = yaml.safe_load(EXAMPLES["stack"].read_text())
    speed = {"kind": "input", "name": "speed", "size": [40, 20]}
    return stack | {
        "scripts": [{"use": "Grab"}, {"use": "Tally"}],
        "leaderboards": {"points": {"keep": "total"}},
        "screens": [{"name": "own", "elements": [speed]}],
    }


def _turn(session: tailrace.Session, viewer: tailrace.Viewer, number: int) -> tailrace.State:
    """Throws the ball at the bricks, so that any input lost or doubled shows in the digest."""
    rng = random.Random(number)
    viewer.type("speed", rng.choice(["0", "0.5", "1", "1", "2"]))
    viewer.pointer_down(*viewer.layout().world_to_screen(*session.entity("ball").position))
    for _ in range(3):
        viewer.pointer_move(rng.uniform(20, 300), rng.uniform(20, 180))
        session.step(rng.randrange(1, 12))
    viewer.pointer_up()
    return session.step(rng.randrange(60))


def _match(client: tailrace.Client, number: int) -> str | None:
    """Returns its ID, unless Redis lost it."""
    with contextlib.suppress(tailrace.NotFound):
        with client.create_session("match", mode="stepped") as session:
            viewer = session.join(user=f"user {number}")
            for _ in range(number % 8):  # so that faults strike at each part of its life
                session.step(3)
            viewer.send("finish", number)
            session.step()
        return session.id
    return None


def _in_turn(kinds: tuple[str, ...], count: int, rng: random.Random) -> Iterator[str]:
    rounds = (rng.sample(kinds, len(kinds)) for _ in itertools.count())
    return itertools.islice(itertools.chain.from_iterable(rounds), count)


def run_with_faults(count: int, seed: int, *, is_sharded: bool = False) -> Outcome:
    setting = on_redis_cluster if is_sharded else on_one_redis
    with setting(_SCRIPTS) as faults, ThreadPoolExecutor(2) as pool:
        return _run(faults, pool, count, random.Random(seed))


def _run(faults: Faults, pool: ThreadPoolExecutor, count: int, rng: random.Random) -> Outcome:
    client, done, turns, matches = faults.client, Counter[str](), 0, []
    scene = client.put_scene(_scene())
    client.put_scene(_scene(), name="match")
    session = client.create_session(scene, mode="stepped")
    viewer = session.join(_VIEW, user="player")
    for number, fault in enumerate(_in_turn(faults.kinds, count, rng)):
        injection = pool.submit(faults.inject, fault, session, rng)
        match = pool.submit(_match, client, number)
        for turn in itertools.count():
            is_over = injection.done()
            state, turns = _turn(session, viewer, turns), turns + 1
            assert viewer.frame().tick == state.tick
            if is_over:
                break
            if turn >= _HURRIED_TURNS:  # by now the fault has had time to strike
                wait([injection], 0.5)
        injection.result()
        matches.append(match.result())
        done[fault] += 1

    told: dict[str, list[object]] = {}
    for event in client.follow_sessions(wait=False):
        told.setdefault(event.session.id, []).append((event.kind, event.session.result))
    wrong = {
        match_id: told.get(match_id)
        for number, match_id in enumerate(matches)
        if match_id and told.get(match_id) != [("started", None), ("finished", number)]
    }
    coins = client.export_user("player")["saved"][scene.name]["coins"]
    stored = coins, round(client.leaderboard(scene, "points")[0].score)

    client.erase_user("player")
    calm = client.create_session(scene, mode="stepped")
    calm_viewer = calm.join(_VIEW, user="player")
    for number in range(turns):
        calm_state = _turn(calm, calm_viewer, number)
    played = done, session.info().epoch - 1, state.tick
    return Outcome(state.digest, calm_state.digest, *played, stored, matches.count(None), wrong)


def figures(name: str, count: int, seed: int, *, is_sharded: bool) -> Iterator[Figure]:
    outcome = run_with_faults(count, seed, is_sharded=is_sharded)
    name = f"After {count} faults on {name}"
    detail = f"{outcome.takeovers} takeovers, {outcome.ticks:,} ticks"
    differs = outcome.digest != outcome.undisturbed_digest
    yield Figure(f"{name}: digests that differ", differs, "", at_most=0, detail=detail)
    for kind, stored in zip(("coins", "points"), outcome.stored, strict=True):
        yield Figure(f"{name}: {kind} lost", outcome.ticks - stored, "", 0, 0)
    yield Figure(f"{name}: matches lost", outcome.matches_lost, "", at_most=0)
    wrong = outcome.wrong_results
    yield Figure(f"{name}: matches that the feed has wrong", len(wrong), "", 0, detail=str(wrong))


def measure() -> Iterator[Figure]:
    yield from figures("one Redis", 600, 2, is_sharded=False)
    yield from figures("a Redis Cluster", 400, 3, is_sharded=True)
