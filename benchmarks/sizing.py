"""What a second of play and a preview cost each role, in its process's own CPU time.

Every stream enters by one sim server and is forwarded to another, as most are in a large cluster.
`python -m benchmarks.sizing` rewrites the tables of docs/operations/sizing.md.
"""

import asyncio
import json
import re
import struct
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import httpx
import psutil
import redis
from websockets.asyncio.client import connect as open_socket

import tailrace
import tailrace.testing
from benchmarks.balls import balls_scene
from benchmarks.clocks import cpu_s
from benchmarks.figures import Figure
from tailrace_cli.commands.tokens import new_secret
from tailrace_cli.load.previews import PreviewLoad, ask_previews
from tailrace_cli.load.run import Window
from tailrace_cli.load.viewers import ViewerLoad, play_viewers
from tailrace_cli.sources import EXAMPLES

_PAGE = Path(__file__).parents[1] / "docs/operations/sizing.md"
_WARM_UP_S, _PLAY_S, _PREVIEWS_S, _IDLE_S = 1.5, 8, 4, 3
_PHONE, _CARD = tailrace.Viewport(844, 390), tailrace.Viewport(512, 320)
_HZ, _INPUTS_HZ = 60, 20
_HISTORY_S, _CHECKPOINTS_KEPT = 600, 7
_PLAYERS, _PREVIEWS_PER_S = 10_000, 1_000_000 / 86_400
_FRAME_HEADER = struct.Struct("<B?BIIQQQQ")  # as in tailrace_gateway/relay.py

SIM, ENTRY, WORKER, GATEWAY, REDIS = ROLES = (
    "sim server",
    "forwarding",
    "worker",
    "gateway",
    "Redis",
)
COMMANDS, TRAFFIC, SENT, KEPT = "Redis commands", "Redis traffic", "to the client", "kept in Redis"
_UNITS = dict.fromkeys(ROLES, "ms") | {COMMANDS: "", TRAFFIC: "kB", SENT: "kB", KEPT: "kB"}
_PLAY, _PREVIEW = "A second of ", "A preview, "

Costs = dict[str, float]


class _Meter:
    """What each role has used between two calls of `mark`, less what it uses at rest."""

    def __init__(self, pids: dict[str, int], store: redis.Redis) -> None:
        self.processes = {role: psutil.Process(pid) for role, pid in pids.items()}
        self.store = store
        self.at_rest: Costs = {}
        self._marks: list[Costs] = []

    def mark(self) -> None:
        cpu_ms = {role: 1000 * cpu_s(it.pid) for role, it in self.processes.items()}
        stats = self.store.info("stats")
        traffic = stats["total_net_input_bytes"] + stats["total_net_output_bytes"]
        counts = {COMMANDS: stats["total_commands_processed"], TRAFFIC: traffic / 1000}
        self._marks.append(cpu_ms | counts | {"s": time.monotonic()})

    def per(self, count: float) -> Costs:
        first, last = self._marks[-2:]
        seconds = last["s"] - first["s"]
        return {
            key: max(0, last[key] - first[key] - self.at_rest.get(key, 0) * seconds) / count
            for key in first.keys() - {"s"}
        }

    def stored_kb(self, pattern: str) -> float:
        keys = self.store.scan_iter(f"tailrace:{pattern}", count=10_000)
        return sum(self.store.memory_usage(key, samples=0) or 0 for key in keys) / 1000


class _Bench:
    def __init__(
        self, cluster: tailrace.testing.Cluster, secret: str, runner: asyncio.Runner
    ) -> None:
        self._run = runner.run
        self._token = tailrace.make_token(secret, "sizing", ["administer"])
        self._entry, self._web_url = cluster.address, cluster.web_url
        self._client = cluster.connect(token=self._token)
        self._cluster = cluster
        pids = {SIM: cluster.sims[0].pid, WORKER: cluster.workers[0].pid}
        pids |= {GATEWAY: cluster.gateways[0].pid, REDIS: cluster.redis.pid}
        self.meter = _Meter(pids, redis.Redis.from_url(cluster.redis_url))
        tank = EXAMPLES["tank"]
        for scene in balls_scene("balls", 50, True), balls_scene("shapes", 200, False), tank:
            self._client.put_scene(scene)

    def add_entry(self) -> None:
        """A sim server that takes no sessions, and so forwards every stream."""
        entry = self._cluster.add("sim-server", "--only", "previews")
        self.meter.processes[ENTRY], self._entry = psutil.Process(entry.pid), entry.address
        self._checkpoint_kb("tank")  # the first server is now reading its kernels; this waits

    def rest(self) -> Costs:
        self.meter.at_rest = {}
        self.meter.mark()
        time.sleep(_IDLE_S)
        self.meter.mark()
        self.meter.at_rest = self.meter.per(_IDLE_S)
        return self.meter.at_rest

    def previews(self, scene: str, tick: int, repeats: float) -> tuple[Costs, str]:
        callers = 1 if repeats else 4  # requests for the same picture would share their work
        load = PreviewLoad([scene], callers, _CARD, tick=tick, repeats=repeats)
        window = Window(_PREVIEWS_S, _WARM_UP_S, self.meter.mark)
        report = self._run(ask_previews(self._connect, load, window))
        assert not report.causes, report.causes
        count = report.cached + report.uncached
        costs = self.meter.per(count) | {SENT: report.mbit_per_s * 125 / report.previews_per_s}
        return costs, f"{count} previews"

    def gateway_preview_ms(self) -> float:
        url, count = self._client.preview_url("shapes", _CARD), 300
        with httpx.Client(trust_env=False, timeout=60) as web:
            web.get(url).raise_for_status()
            self.meter.mark()
            for _ in range(count):
                web.get(url).raise_for_status()
            self.meter.mark()
        return self.meter.per(count)[GATEWAY]

    def play(self, scene: str) -> tuple[Costs, str]:
        """Scaled to full rates, which a busy machine does not reach."""
        journals_kb = []

        def mark() -> None:
            self.meter.mark()
            journals_kb.append(self.meter.stored_kb("{session.*}:journal"))

        load = ViewerLoad(scene, 1, _PHONE, adaptive=False, inputs_hz=_INPUTS_HZ)
        report = self._run(play_viewers(self._connect, load, Window(_PLAY_S, _WARM_UP_S, mark)))
        assert not report.causes, report.causes
        tick_hz, frame_hz = report.ticks_per_s.p50, report.frames_per_s.p50
        by_frames = self.meter.per(report.frames / _HZ)
        costs = self.meter.per(report.elapsed_s)
        costs |= {key: costs[key] * _HZ / tick_hz for key in (SIM, REDIS, TRAFFIC)}
        costs |= {role: by_frames[role] for role in (WORKER, ENTRY)}
        costs[SENT] = report.mbit_per_s.p50 * 125 * _HZ / frame_hz
        journal_kb = (journals_kb[1] - journals_kb[0]) / report.elapsed_s * _HISTORY_S
        costs[KEPT] = journal_kb + _CHECKPOINTS_KEPT * self._checkpoint_kb(scene)
        costs[GATEWAY] = self._run(self._gateway_ms(scene))
        return costs, f"{tick_hz:.0f} ticks and {frame_hz:.0f} frames a second"

    def _connect(self) -> tailrace.aio.Client:
        return tailrace.aio.connect(self._entry, token=self._token)

    def _checkpoint_kb(self, scene: str) -> float:
        with self._client.create_session(scene, mode="stepped") as session:
            while not (kb := self.meter.stored_kb(f"{{session.{session.id}}}:checkpoints")):
                session.step(20)
            return kb

    async def _gateway_ms(self, scene: str) -> float:
        """For a second's frames and inputs, over a WebSocket as a browser's are."""
        url = f"{self._web_url.replace('http', 'ws')}/api/stream"
        async with (
            self._connect() as client,
            await client.create_session(scene) as session,
            open_socket(url, subprotocols=["tailrace", self._token], proxy=None) as socket,
        ):
            viewport = {"width": _PHONE.width, "height": _PHONE.height}
            hello = {"sessionId": session.id, "viewport": viewport}
            view = {"viewport": viewport}
            start = {"sessionId": session.id, "view": view, "encoding": "ENCODING_H264"}
            await socket.send(f"join {json.dumps({'hello': hello})}")
            await socket.send(f"watch {json.dumps({'start': start})}")
            warm_up, timed, counts = _HZ // 2, 3 * _HZ, Counter[str]()
            while counts["frames"] < warm_up + timed:
                if isinstance(message := await socket.recv(), str):
                    assert not message.startswith("error"), message
                    continue
                _, more, _, _, _, number, *_ = _FRAME_HEADER.unpack_from(message)
                if more:
                    continue
                await socket.send(f"watch {json.dumps({'acknowledged': number})}")
                counts["frames"] += 1
                if counts["frames"] % (_HZ // _INPUTS_HZ) == 0:
                    counts["inputs"] += 1
                    pointer = {"action": "POINTER_ACTION_MOVE", "x": counts["inputs"], "y": 100}
                    move = {"sequence": counts["inputs"], "input": {"pointer": pointer}}
                    await socket.send(f"join {json.dumps({'input': move})}")
                if counts["frames"] in (warm_up, warm_up + timed):
                    self.meter.mark()
        return self.meter.per(timed / _HZ)[GATEWAY]


def _figures(subject: str, costs: Costs, detail: str = "") -> Iterator[Figure]:
    for key, unit in _UNITS.items():
        if key in costs:
            yield Figure(f"{subject}: {key}", costs[key], unit, detail=detail)


def measure() -> Iterator[Figure]:
    secret = new_secret()
    settings = {"TAILRACE_SECRET": secret, "LP_NUM_THREADS": "0"}
    with asyncio.Runner() as runner, tailrace.testing.cluster(env=settings) as cluster:
        bench = _Bench(cluster, secret, runner)
        bench.rest()
        gateway_ms = bench.gateway_preview_ms()
        for subject, scene, tick, repeats in (
            ("cached", "shapes", 0, 1),
            ("200 shapes", "shapes", 0, 0),
            ("50 balls at tick 120", "balls", 120, 0),
        ):
            costs, detail = bench.previews(scene, tick, repeats)
            yield from _figures(_PREVIEW + subject, costs | {GATEWAY: gateway_ms}, detail)
        bench.add_entry()
        yield from _figures("At rest, a second", bench.rest())
        for subject, scene in ("50 balls", "balls"), ("the tank", "tank"):
            yield from _figures(_PLAY + subject, *bench.play(scene))
        for role, process in bench.meter.processes.items():
            yield Figure(f"Memory afterwards: {role}", process.memory_info().rss / 1e6, "MB")


def _number(value: float) -> str:
    rounded = round(float(f"{value:.2g}"), 3)
    return f"{rounded:,.0f}" if rounded >= 10 else f"{rounded:g}"


def _table(rows: dict[str, dict[str, str]]) -> str:
    columns = [key for key in (*_UNITS, "measured over") if any(key in r for r in rows.values())]
    lines = [["", *(key[0].upper() + key[1:] for key in columns)], ["---"] * (len(columns) + 1)]
    lines += [[name, *(row.get(key, "") for key in columns)] for name, row in rows.items()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def tables(figures: list[Figure]) -> dict[str, str]:
    """Markdown: the costs as measured, and what they add up to."""
    costs: dict[str, dict[str, str]] = {}
    totals: dict[str, dict[str, str]] = {}
    for figure in figures:
        subject, _, key = figure.name.rpartition(": ")
        costs.setdefault(subject, {})[key] = f"{_number(figure.value)} {figure.unit}".strip()
        if figure.detail:
            costs[subject]["measured over"] = figure.detail
        if subject.startswith(_PLAY):
            name, rate = subject.replace(_PLAY, f"{_PLAYERS:,} players of "), _PLAYERS
        elif subject.startswith(_PREVIEW):
            name, rate = subject.replace(_PREVIEW, "A million previews a day, "), _PREVIEWS_PER_S
        else:
            continue
        scales = {COMMANDS: (1, "/s"), TRAFFIC: (8e-3, " Mbit/s"), SENT: (8e-3, " Mbit/s")}
        scale, unit = (scales | {KEPT: (1e-6, " GB")}).get(key, (1e-3, " cores"))
        totals.setdefault(name, {})[key] = _number(figure.value * rate * scale) + unit
    return {"costs": _table(costs), "totals": _table(totals)}


def rewrite_page() -> None:
    page = _PAGE.read_text()
    for name, table in tables(list(measure())).items():
        print(table, end="\n\n")
        page = re.sub(rf"(?s)(<!-- {name} -->\n).*?(<!-- end -->)", rf"\1{table}\n\2", page)
    _PAGE.write_text(page)


if __name__ == "__main__":
    rewrite_page()
