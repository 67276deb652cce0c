"""`tailrace sim-server`, `render-worker` and `gateway`: one server process each."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from tailrace_cli import options
from tailrace_cli.role_options import RoleOptions, setting, with_role_options
from tailrace_render.serving.settings import WorkerSettings
from tailrace_sim.sessions.settings import SimSettings

RELOAD_TOKEN = "TAILRACE_RELOAD_TOKEN"  # a variable, to stay out of the process list
_SIM, _WORKER = SimSettings(), WorkerSettings()

Listen = Annotated[str, setting("LISTEN", "Port 0 takes a free one.", "HOST:PORT")]
AllowOrigin = Annotated[
    list[str] | None,
    setting(
        "ALLOW_ORIGIN",
        "Let pages of this origin embed the player, or of any with *. May be repeated.",
        "ORIGIN",
    ),
]
MaxLoad = Annotated[
    float,
    setting(
        "MAX_LOAD", "It is full when play takes this share of its time. 0 is never.", "SHARE", min=0
    ),
]
Only = Annotated[
    Literal["play", "previews"] | None, setting("ONLY", "Do one kind of work, and not both.")
]


def _seconds(variable: str, text: str, least: float = 0.01) -> Any:
    return setting(variable, text, "SECONDS", min=least, max=1e9)


@with_role_options
def sim_server(
    shared: RoleOptions,
    listen: Listen = "127.0.0.1:7450",
    public_address: Annotated[
        str | None,
        setting("PUBLIC_ADDRESS", "Of an ingress, which clients learn instead.", "HOST:PORT"),
    ] = None,
    scripts: options.Scripts = None,
    only: Only = None,
    max_sessions: Annotated[
        int, setting("MAX_SESSIONS", "Refuse more than this.", "N", min=1)
    ] = _SIM.sessions_max,
    max_load: MaxLoad = _SIM.load_max,
    max_tick_ms: Annotated[
        float, setting("MAX_TICK_MS", "Refuse a scene whose estimated tick is longer.", "MS", min=0)
    ] = _SIM.tick_max_ms,
    expire_after: Annotated[
        float,
        _seconds("EXPIRE_AFTER", "Remove a session with no viewer and no call for this long."),
    ] = _SIM.expire_after_s,
    keep_played: Annotated[
        bool,
        Option(
            "--keep-played",
            envvar="TAILRACE_KEEP_PLAYED",
            help="Let no session that someone has played expire.",
        ),
    ] = _SIM.keep_played,
    history: Annotated[
        float, _seconds("HISTORY", "The least game time that a session keeps, with checkpoints.")
    ] = _SIM.history_s,
    journal_mib: Annotated[
        float,
        setting(
            "JOURNAL_MIB", "Keep a whole run while its journal fits in this.", "MIB", min=0, max=1e9
        ),
    ] = _SIM.journal_mib,
    lease: Annotated[
        float, _seconds("LEASE", "Others take its sessions after this much silence.", 0.25)
    ] = _SIM.lease_s,
    seat_hold: Annotated[
        float, _seconds("SEAT_HOLD", "Keep the seat of a player whose connection broke.")
    ] = _SIM.seat_hold_s,
    script_timeout: Annotated[
        float, _seconds("SCRIPT_TIMEOUT", "Fail a session whose scripts take this long in a tick.")
    ] = _SIM.script_timeout_s,
    hang_timeout: Annotated[
        float, _seconds("HANG_TIMEOUT", "Exit if stuck in native code for this long.", 1)
    ] = _SIM.hang_timeout_s,
    max_preview_work: Annotated[
        float, _seconds("MAX_PREVIEW_WORK", "Refuse a preview whose estimated work is longer.")
    ] = _SIM.preview_max_s,
    preview_queue: Annotated[
        int, setting("PREVIEW_QUEUE", "Unfinished previews allowed for each worker.", "N", min=1)
    ] = _SIM.preview_queue_per_worker,
    preview_cache_mib: Annotated[
        float,
        setting("PREVIEW_CACHE_MIB", "Redis's room for finished previews.", "MIB", min=0, max=1e9),
    ] = _SIM.preview_cache_mib,
    reloadable: Annotated[bool, Option("--reloadable", hidden=True)] = False,
) -> None:
    """Step worlds, and serve the gRPC API."""
    role = shared.role("sim-server", listen)
    from tailrace_cli.sources import SHIPPED_SCRIPTS, registry_with

    registry = registry_with(scripts)
    from tailrace_sim.service.reload import ReloadSettings
    from tailrace_sim.service.server import run_sim_server

    settings = SimSettings(
        sessions_max=max_sessions,
        load_max=max_load,
        tick_max_ms=max_tick_ms,
        expire_after_s=expire_after,
        keep_played=keep_played,
        history_s=history,
        journal_mib=journal_mib,
        lease_s=lease,
        seat_hold_s=seat_hold,
        script_timeout_s=script_timeout,
        hang_timeout_s=hang_timeout,
        preview_max_s=max_preview_work,
        preview_queue_per_worker=preview_queue,
        preview_cache_mib=preview_cache_mib,
        only=only,
        public_address=public_address,
    )
    token = os.environ.get(RELOAD_TOKEN) if reloadable else None
    reload_settings = ReloadSettings(token, scripts or (), SHIPPED_SCRIPTS) if token else None
    run_sim_server(role, registry, settings, reload_settings)


@with_role_options
def render_worker(
    shared: RoleOptions,
    listen: Listen = "127.0.0.1:0",
    only: Only = None,
    max_streams: Annotated[
        int, setting("MAX_STREAMS", "It is full with this many.", "N", min=1)
    ] = _WORKER.streams_max,
    max_load: MaxLoad = _WORKER.load_max,
    draw_timeout: Annotated[
        float, _seconds("DRAW_TIMEOUT", "Exit if a draw hangs for this long.", 1)
    ] = _WORKER.draw_timeout_s,
    gl_device: options.GlDevice = None,
    require_gpu: options.RequireGpu = False,
) -> None:
    """Draw and encode sessions' frames, and previews."""
    role = shared.role("render-worker", listen)
    from tailrace_render.renderer import Renderer
    from tailrace_render.server import serve_worker
    from tailrace_runtime.serving.role import run_until_signalled

    renderer = Renderer(gl_device, require_gpu=require_gpu)
    settings = WorkerSettings(max_streams, max_load, draw_timeout, only)
    run_until_signalled(lambda stop: serve_worker(role, renderer, settings, stop))


@with_role_options
def gateway(
    shared: RoleOptions,
    listen: Listen = "127.0.0.1:7451",
    allow_origin: AllowOrigin = None,
    trust_proxy: Annotated[
        str,
        setting(
            "TRUST_PROXY",
            "Believe X-Forwarded-For from these addresses or networks, with commas between.",
            "LIST",
        ),
    ] = "",
    builds: Annotated[Path | None, Option(hidden=True)] = None,
) -> None:
    """Serve browsers. Its advertised address is the URL that people open."""
    role = shared.role("gateway", listen)
    from tailrace_cli.gateway_role import serve_gateway_role
    from tailrace_gateway.origins import read_origins, read_proxies
    from tailrace_runtime.serving.role import run_until_signalled

    origins, proxies = read_origins(allow_origin or ()), read_proxies(trust_proxy)
    run_until_signalled(lambda stop: serve_gateway_role(role, stop, builds, origins, proxies))


def memory_redis(listen: Annotated[str, Option()] = "127.0.0.1:0") -> None:
    """Serve Redis's protocol from memory, for `up` on a machine with no Redis."""
    from fakeredis import TcpFakeServer

    role = RoleOptions(as_json=True).role("redis", listen)
    with TcpFakeServer((role.listen.host, role.listen.port)) as server:
        role.ready(server.server_address[1])
        server.serve_forever()
