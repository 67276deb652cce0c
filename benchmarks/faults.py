"""A cluster of real processes, and the faults that can be done to it."""

import contextlib
import random
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import tailrace
import tailrace.testing
from benchmarks.cuttable import Cuttable
from benchmarks.redis_servers import redis_cluster
from tailrace.testing import Cluster, Process
from tailrace_runtime.store import commands

_OF_SERVERS = "kill sim", "stop sim", "freeze sim", "kill worker", "cut"
_FREEZE_S = 2.5  # past the lease
_PATIENCE_S = 120

Fault = Callable[[tailrace.Session, random.Random], None]


@dataclass(frozen=True)
class Faults:
    client: tailrace.Client
    cluster: Cluster
    wires: list[Cuttable]
    of_redis: dict[str, Fault]

    @property
    def kinds(self) -> tuple[str, ...]:
        return *_OF_SERVERS, *self.of_redis

    def inject(self, fault: str, session: tailrace.Session, rng: random.Random) -> None:
        """Returns once whatever it took away is back."""
        time.sleep(rng.uniform(0, 0.05))
        cluster = self.cluster
        if fault in self.of_redis:
            self.of_redis[fault](session, rng)
        elif fault == "cut":
            for wire in self.wires:
                wire.cut()
        elif fault == "kill worker":
            _end(cluster, rng.choice(cluster.workers))
        elif fault == "freeze sim":
            with cluster.frozen(owner := cluster.owner_of(session)):
                time.sleep(_FREEZE_S)
                while cluster.owner_of(session) is owner:
                    time.sleep(0.1)
        else:
            _end(cluster, cluster.owner_of(session), is_gentle=fault == "stop sim")


@contextlib.contextmanager
def on_one_redis(scripts: list[Path]) -> Iterator[Faults]:
    def freeze(*_: object) -> None:
        with storage.frozen(storage.redis):
            time.sleep(_FREEZE_S)

    of_redis = {"kill redis": lambda *_: _end(storage, storage.redis), "freeze redis": freeze}
    with (
        tailrace.testing.cluster(sims=0, workers=0, gateways=0) as storage,
        Cuttable(storage.redis_url.removeprefix("unix://")) as wire,
        _servers(scripts, f"redis://{wire.address}", [wire], of_redis) as faults,
    ):
        yield faults


@contextlib.contextmanager
def on_redis_cluster(scripts: list[Path]) -> Iterator[Faults]:
    def some_key(session: tailrace.Session, rng: random.Random) -> str:
        shared = commands.SESSIONS, commands.FEED, commands.SCENES
        tags = commands.session_tag(session.id), commands.tag_of("user", "player"), *shared
        return commands.key(rng.choices(tags, (3, 1, 1, 1, 1))[0], "any")

    def kill_primary(session: tailrace.Session, rng: random.Random) -> None:
        (primary := shards.primary_of(some_key(session, rng))).kill()
        while len(shards.primaries) < 3:
            time.sleep(0.1)
        primary.start()
        shards.await_whole()

    def move_slot(session: tailrace.Session, rng: random.Random) -> None:
        shards.move_slot(some_key(session, rng))
        shards.await_whole()

    of_redis = {"kill primary": kill_primary, "move slot": move_slot}
    with redis_cluster() as shards, _servers(scripts, shards.url, [], of_redis) as faults:
        yield faults


@contextlib.contextmanager
def _servers(
    scripts: list[Path], redis: str, wires: list[Cuttable], of_redis: dict[str, Fault]
) -> Iterator[Faults]:
    """The client reaches the servers by wires that can be cut."""
    with contextlib.ExitStack() as stack:
        roles = tailrace.testing.cluster(
            sims=2, workers=2, gateways=0, redis=redis, scripts=scripts
        )
        cluster = stack.enter_context(roles)
        to_sims = [stack.enter_context(Cuttable(sim.address)) for sim in cluster.sims]
        addresses = [wire.address for wire in to_sims]
        client = stack.enter_context(tailrace.connect(addresses, retry_s=_PATIENCE_S))
        try:
            yield Faults(client, cluster, [*wires, *to_sims], of_redis)
        except Exception as error:
            error.add_note(cluster.log()[-6000:])
            raise


def _end(cluster: Cluster, process: Process, *, is_gentle: bool = False) -> None:
    (cluster.stop if is_gentle else cluster.kill)(process)
    cluster.restart(process)
