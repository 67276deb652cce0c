"""Redis as a cluster or under Sentinel, as real processes on loopback."""

import contextlib
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from tailrace._stack.private_redis import redis_program

T = TypeVar("T")

_SLOTS = 16_384
_DOWN_AFTER_MS = 1500
_PATIENCE_S = 90.0
_SETTINGS = {
    "bind": "127.0.0.1",
    "save": '""',
    "repl-diskless-sync-delay": 0,
    "maxmemory-policy": "noeviction",
}


class Node:
    """One process, with a folder of its own."""

    def __init__(self, program: str, folder: Path, settings: dict[str, object], *flags: str):
        self.port = _free_port()
        (folder := folder / str(self.port)).mkdir()
        own = {"port": self.port, "dir": folder, "logfile": folder / "log"}
        lines = (f"{name} {value}\n" for name, value in (own | settings).items())
        (folder / "conf").write_text("".join(lines))
        self._command = [program, str(folder / "conf"), *flags]
        self._client = redis.Redis("127.0.0.1", self.port, protocol=2, retry=Retry(NoBackoff(), 0))
        self._client.response_callbacks.clear()
        self.start()

    def __call__(self, *command: object) -> Any:
        return self._client.execute_command(*command)  # type: ignore[no-untyped-call]

    def start(self) -> None:
        self.process = subprocess.Popen(self._command)
        eventually(lambda: self("PING"))

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        self._client.close()

    def info(self, section: str) -> dict[str, str]:
        lines = self("INFO", section).decode().splitlines()
        return dict(line.split(":", 1) for line in lines if ":" in line)

    @property
    def is_primary(self) -> bool:
        return self.process.poll() is None and self("ROLE")[0] == b"master"

    def await_in_step(self) -> None:
        eventually(lambda: self.info("replication").get("master_link_status") == "up")


class RedisCluster:
    def __init__(self, nodes: list[Node]) -> None:
        self.nodes = nodes
        self.url = "redis+cluster://" + ",".join(f"127.0.0.1:{node.port}" for node in nodes)

    @property
    def primaries(self) -> list[Node]:
        return [node for node in self.nodes if node.is_primary]

    def primary_of(self, key: str) -> Node:
        any_node = self.primaries[0]
        slot = any_node("CLUSTER", "KEYSLOT", key)
        port = next(it[2][1] for it in any_node("CLUSTER", "SLOTS") if it[0] <= slot <= it[1])
        return next(node for node in self.nodes if node.port == port)

    def move_slot(self, key: str, between_keys: Callable[[], object] = lambda: None) -> None:
        """To another primary, a key at a time, by the steps that `redis-cli` takes."""
        source, primaries = self.primary_of(key), self.primaries
        target = next(node for node in primaries if node is not source)
        slot, target_id = source("CLUSTER", "KEYSLOT", key), target("CLUSTER", "MYID")
        target("CLUSTER", "SETSLOT", slot, "IMPORTING", source("CLUSTER", "MYID"))
        source("CLUSTER", "SETSLOT", slot, "MIGRATING", target_id)
        while keys := source("CLUSTER", "GETKEYSINSLOT", slot, 1):
            source("MIGRATE", "127.0.0.1", target.port, keys[0], 0, 60_000)
            between_keys()
        for node in dict.fromkeys([target, source, *primaries]):
            node("CLUSTER", "SETSLOT", slot, "NODE", target_id)

    def await_whole(self) -> None:
        for node in self.nodes:
            eventually(lambda node=node: b"cluster_state:ok" in node("CLUSTER", "INFO"))  # type: ignore[misc]
        eventually(lambda: all(_roles(node) == _roles(self.nodes[0]) for node in self.nodes))
        for node in self.nodes:
            if not node.is_primary:
                node.await_in_step()


class UnderSentinel:
    def __init__(self, nodes: list[Node], sentinels: list[Node]) -> None:
        self.nodes = nodes
        hosts = ",".join(f"127.0.0.1:{node.port}" for node in sentinels)
        self.url = f"redis+sentinel://{hosts}/tailrace"


@contextlib.contextmanager
def redis_cluster(program: str = "", *, replicas: bool = True) -> Iterator[RedisCluster]:
    """Three primaries, each with a replica."""
    settings = _SETTINGS | {
        "cluster-enabled": "yes",
        "cluster-node-timeout": _DOWN_AFTER_MS,
        "cluster-require-full-coverage": "no",
        "cluster-replica-validity-factor": 0,
        "repl-ping-replica-period": 1,
    }
    with _starting(program) as start:
        buses = [_free_port() for _ in range(6 if replicas else 3)]
        nodes = [start(settings | {"cluster-port": bus}) for bus in buses]
        for index, node in enumerate(nodes[:3]):
            first, last = index * _SLOTS // 3, (index + 1) * _SLOTS // 3 - 1
            node("CLUSTER", "ADDSLOTSRANGE", first, last)
            node("CLUSTER", "SET-CONFIG-EPOCH", index + 1)
        for index, node in enumerate(nodes):
            for other, bus in zip(nodes[:index], buses, strict=False):
                node("CLUSTER", "MEET", "127.0.0.1", other.port, bus)
        for primary, replica in zip(nodes, nodes[3:], strict=False):
            following = "CLUSTER", "REPLICATE", primary("CLUSTER", "MYID")
            eventually(lambda replica=replica, following=following: replica(*following))  # type: ignore[misc]
        (cluster := RedisCluster(nodes)).await_whole()
        yield cluster


@contextlib.contextmanager
def under_sentinel(program: str = "") -> Iterator[UnderSentinel]:
    """A primary, a replica, and one sentinel, which is quorum enough where nothing is cut off."""
    with _starting(program) as start:
        primary = start(_SETTINGS)
        replica = start(_SETTINGS | {"replicaof": f"127.0.0.1 {primary.port}"})
        replica.await_in_step()
        watching = {
            "bind": "127.0.0.1",
            "sentinel monitor": f"tailrace 127.0.0.1 {primary.port} 1",
            "sentinel down-after-milliseconds": f"tailrace {_DOWN_AFTER_MS}",
            "sentinel failover-timeout": "tailrace 3000",
        }
        sentinel = start(watching, "--sentinel")
        eventually(lambda: sentinel("SENTINEL", "REPLICAS", "tailrace"))
        yield UnderSentinel([primary, replica], [sentinel])


def eventually(read: Callable[[], T]) -> T:
    gives_up_at = time.monotonic() + _PATIENCE_S
    while time.monotonic() < gives_up_at:
        with contextlib.suppress(redis.RedisError):
            if found := read():
                return found
        time.sleep(0.02)
    raise TimeoutError("Redis never reached the state that was waited for")


@contextlib.contextmanager
def _starting(program: str) -> Iterator[Callable[..., Node]]:
    with contextlib.ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="tailrace-")))

        def start(settings: dict[str, object], *flags: str) -> Node:
            node = Node(program or redis_program() or "redis-server", folder, settings, *flags)
            cleanup.callback(node.kill)
            return node

        yield start


def _roles(node: Node) -> set[tuple[bytes, bytes]]:
    """Each node's ID and its primary's, as this one knows them."""
    return {(it[0], it[3]) for it in map(bytes.split, node("CLUSTER", "NODES").splitlines())}


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return int(free.getsockname()[1])
