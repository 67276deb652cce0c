"""`up`."""

import contextlib
import json
import logging
import os
import secrets
import signal
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote

from typer import Argument, Option

from tailrace_cli import options
from tailrace_cli.commands.roles import RELOAD_TOKEN, AllowOrigin

if TYPE_CHECKING:
    from tailrace._stack.stack import Stack
    from tailrace_cli.watching import Watcher

_FIRST_EXAMPLE = "lanterns"
_SLOW_START_S = 8.0


def up(
    scenes: Annotated[
        list[str] | None,
        Argument(metavar="[SCENE]...", help="Files or examples' names; by default the examples."),
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, envvar="TAILRACE_PORT", help="For gRPC.")] = 7450,
    web_port: Annotated[
        int, Option(min=0, max=65535, envvar="TAILRACE_WEB_PORT", help="For browsers.")
    ] = 7451,
    sims: Annotated[int, Option(min=1, max=64, envvar="TAILRACE_SIMS", help="Sim servers.")] = 1,
    workers: Annotated[
        int, Option(min=0, max=64, envvar="TAILRACE_WORKERS", help="Render workers.")
    ] = 1,
    redis: Annotated[
        str | None,
        Option(metavar="URL", envvar="TAILRACE_REDIS", help="Use this Redis, and start none."),
    ] = None,
    data: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            envvar="TAILRACE_DATA",
            show_default="~/.local/share/tailrace",
            help="Where its own Redis keeps scenes and sessions.",
        ),
    ] = None,
    allow_origin: AllowOrigin = None,
    scripts: options.Scripts = None,
    watch: Annotated[
        bool, Option("--watch", help="Reload saved scenes, prefabs and scripts into open pages.")
    ] = False,
    root: options.Root = None,
    gl_device: options.GlDevice = None,
    require_gpu: options.RequireGpu = False,
    as_json: Annotated[
        bool, Option("--json", help="Print the addresses as one line of JSON.")
    ] = False,
) -> None:
    """Start Redis, a sim server, a worker and the gateway, until Ctrl-C."""
    from tailrace._stack.stack import Stack
    from tailrace_cli.sources import EXAMPLES, open_scene, registry_with

    logging.basicConfig(format="%(message)s")
    registry = registry_with(scripts)
    files = [
        open_scene(name, root) for name in scenes or dict.fromkeys([_FIRST_EXAMPLE, *EXAMPLES])
    ]
    names = [file.scene(registry.classes).name for file in files]
    sim_arguments = [text for path in scripts or () for text in ("--scripts", str(path))]
    worker_arguments = ["--require-gpu"] * require_gpu
    worker_arguments += [] if gl_device is None else ["--gl-device", str(gl_device)]
    gateway_arguments = []
    if allow_origin:
        from tailrace_web.guard import read_origins

        gateway_arguments = ["--allow-origin", ",".join(read_origins(allow_origin))]
    data_home = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")

    watcher, environment, cleanup = None, {}, contextlib.ExitStack()
    if watch:
        from tailrace_cli.watching import Watcher

        folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="tailrace-"))
        builds = Path(folder) / "builds.json"
        environment[RELOAD_TOKEN] = secrets.token_hex()
        watcher = Watcher(files, scripts or (), builds, environment[RELOAD_TOKEN])
        sim_arguments.append("--reloadable")
        gateway_arguments += ["--builds", str(builds)]

    # SIGINT too, since a shell starts background jobs with it ignored.
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, signal.default_int_handler)
    stack = Stack(redis or data or data_home / "tailrace", environment)
    try:
        for index in range(sims):
            stack.start("sim-server", f"127.0.0.1:{0 if index else port}", sim_arguments)
        for _ in range(workers):
            stack.start("render-worker", "127.0.0.1:0", worker_arguments)
        stack.start("gateway", f"127.0.0.1:{web_port}", gateway_arguments)
        _serve(stack, [file.path for file in files], names[0], watcher, as_json)
    except KeyboardInterrupt:
        pass
    finally:
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            signal.signal(number, signal.SIG_IGN)
        stack.close()
        cleanup.close()


def _serve(
    stack: "Stack", files: list[Path], first_scene: str, watcher: "Watcher | None", as_json: bool
) -> None:
    from tailrace import Unavailable, connect
    from tailrace_runtime.store.url import without_password

    if stack.private_redis and not stack.private_redis.is_persistent:
        print(
            "redis-server is not installed, so nothing will be kept when this stops "
            "(on Debian or Ubuntu: apt-get install redis-server)",
            file=sys.stderr,
        )
    if not stack.await_ready(_SLOW_START_S):
        print("Compiling the simulation's kernels. This happens once.", file=sys.stderr)
        if not stack.await_ready():
            raise Unavailable("the servers did not become ready")
    addresses = [process.address for process in stack.processes if process.role == "sim-server"]
    (web_url,) = (process.address for process in stack.processes if process.role == "gateway")
    with connect(addresses) as client:
        if watcher is not None:
            watcher.build(client, addresses)
        else:
            for file in files:
                client.put_scene(file)

    play_url = f"{web_url}/live/{quote(first_scene, safe='')}"
    if as_json:
        report = {
            "address": addresses[0],
            "addresses": addresses,
            "web_url": web_url,
            "play_url": play_url,
        }
        print(json.dumps({**report, "redis_url": without_password(stack.redis_url)}), flush=True)
    else:
        lines = f"Play        {play_url}", f"All scenes  {web_url}", f"gRPC        {addresses[0]}"
        print("", *lines, "", sep="\n", flush=True)
        print("Ctrl-C stops everything.", file=sys.stderr)
    if watcher is not None:
        with connect(addresses) as client:
            watcher.follow(client, addresses)
    while True:
        signal.pause()
