"""`sim-server`, `render-worker` and `gateway`."""

import json
import logging
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from tailrace_cli import options
from tailrace_sim.sessions.settings import SessionSettings

if TYPE_CHECKING:
    from tailrace_runtime.serving.role import Role

DEFAULT_REDIS = "redis://127.0.0.1:6379"
RELOAD_TOKEN = "TAILRACE_RELOAD_TOKEN"  # a variable, to stay out of the process list
_DEFAULTS = SessionSettings()

Listen = Annotated[
    str, Option(metavar="HOST:PORT", envvar="TAILRACE_LISTEN", help="Port 0 takes a free one.")
]
Advertise = Annotated[
    str | None,
    Option(
        metavar="ADDRESS",
        envvar="TAILRACE_ADVERTISE",
        help="Where others reach it, if not where it listens.",
    ),
]
Redis = Annotated[str, Option(metavar="URL", envvar="TAILRACE_REDIS", help="The cluster's Redis.")]
AllowOrigin = Annotated[
    list[str] | None,
    Option(
        metavar="ORIGIN",
        envvar="TAILRACE_ALLOW_ORIGIN",
        help="Let pages of this origin embed the player, or of any with *. May be repeated.",
    ),
]
Ready = Annotated[bool, Option("--json", help="Print its address as JSON, once it is ready.")]


def _seconds(variable: str, text: str, least: float = 0.01) -> object:
    return Option(min=least, max=1e9, metavar="SECONDS", envvar=f"TAILRACE_{variable}", help=text)


def sim_server(
    listen: Listen = "127.0.0.1:7450",
    advertise: Advertise = None,
    redis: Redis = DEFAULT_REDIS,
    scripts: options.Scripts = None,
    max_sessions: Annotated[
        int,
        Option(min=1, metavar="N", envvar="TAILRACE_MAX_SESSIONS", help="Refuse more than this."),
    ] = _DEFAULTS.sessions_max,
    expire_after: Annotated[
        float,
        _seconds("EXPIRE_AFTER", "Remove a session with no viewer and no call for this long."),
    ] = _DEFAULTS.expire_after_s,
    history: Annotated[
        float, _seconds("HISTORY", "The game time that a session keeps, for recordings and forks.")
    ] = _DEFAULTS.history_s,
    lease: Annotated[
        float, _seconds("LEASE", "Others take its sessions after this much silence.", 0.25)
    ] = _DEFAULTS.lease_s,
    seat_hold: Annotated[
        float, _seconds("SEAT_HOLD", "Keep the seat of a player whose connection broke.")
    ] = _DEFAULTS.seat_hold_s,
    script_timeout: Annotated[
        float, _seconds("SCRIPT_TIMEOUT", "Fail a session whose scripts take this long in a tick.")
    ] = _DEFAULTS.script_timeout_s,
    hang_timeout: Annotated[
        float, _seconds("HANG_TIMEOUT", "Exit if stuck in native code for this long.", 1)
    ] = _DEFAULTS.hang_timeout_s,
    reloadable: Annotated[bool, Option("--reloadable", hidden=True)] = False,
    as_json: Ready = False,
) -> None:
    """Step worlds, and serve the gRPC API."""
    role = _role("sim-server", listen, advertise, redis, as_json)
    from tailrace_cli.sources import SHIPPED_SCRIPTS, registry_with

    registry = registry_with(scripts)
    from tailrace_sim.service.reload import Reloading
    from tailrace_sim.service.server import run_sim_server

    settings = SessionSettings(
        max_sessions, expire_after, history, lease, seat_hold, script_timeout, hang_timeout
    )
    token = os.environ.get(RELOAD_TOKEN) if reloadable else None
    reloading = Reloading(token, scripts or (), SHIPPED_SCRIPTS) if token else None
    run_sim_server(role, registry, settings, reloading)


def render_worker(
    listen: Listen = "127.0.0.1:0",
    advertise: Advertise = None,
    redis: Redis = DEFAULT_REDIS,
    gl_device: options.GlDevice = None,
    require_gpu: options.RequireGpu = False,
    as_json: Ready = False,
) -> None:
    """Draw and encode frames for sim servers."""
    role = _role("render-worker", listen, advertise, redis, as_json)
    from tailrace_render.renderer import Renderer
    from tailrace_render.service import serve_worker
    from tailrace_runtime.serving.role import run_until_signalled

    renderer = Renderer(gl_device, require_gpu=require_gpu)
    run_until_signalled(lambda stop: serve_worker(role, renderer, stop))


def gateway(
    listen: Listen = "127.0.0.1:7451",
    advertise: Advertise = None,
    redis: Redis = DEFAULT_REDIS,
    allow_origin: AllowOrigin = None,
    builds: Annotated[Path | None, Option(hidden=True)] = None,
    as_json: Ready = False,
) -> None:
    """Serve browsers. Its advertised address is the URL that people open."""
    role = _role("gateway", listen, advertise, redis, as_json)
    from tailrace_cli.gateway_role import serve_gateway_role
    from tailrace_runtime.serving.role import run_until_signalled
    from tailrace_web.guard import read_origins

    origins = read_origins(allow_origin or ())
    run_until_signalled(lambda stop: serve_gateway_role(role, stop, builds, origins))


def memory_redis(listen: Listen = "127.0.0.1:0") -> None:
    """Serve Redis's protocol from memory, for `up` on a machine with no Redis."""
    from fakeredis import TcpFakeServer

    role = _role("redis", listen, None, "", as_json=True)
    with TcpFakeServer((role.listen.host, role.listen.port)) as server:
        role.ready(server.server_address[1])
        server.serve_forever()


def _role(name: str, listen: str, advertise: str | None, redis: str, as_json: bool) -> "Role":
    from tailrace_runtime.serving.role import Listen, Role

    logging.basicConfig(format=f"%(asctime)s {name}: %(message)s", datefmt="%H:%M:%S")
    for package in "tailrace_runtime", "tailrace_sim", "tailrace_render", "tailrace_web":
        logging.getLogger(package).setLevel(logging.INFO)
    # Whoever started us may read one line and no more, so scripts' prints go to stderr.
    results = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    sys.stdout = sys.stderr

    def on_ready(address: str, listening: str) -> None:
        line = json.dumps({"address": address, "listen": listening}) if as_json else address
        print(line, file=results, flush=True)

    return Role(Listen.parse(listen), advertise, redis, on_ready)
