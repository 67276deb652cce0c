"""The list of commands, and what happens to their errors."""

import gc
import os
import sys
from importlib import metadata
from typing import Annotated

import typer

from tailrace_cli.commands import (
    doctor,
    edit,
    load,
    manage,
    new,
    prefab,
    render,
    replay,
    roles,
    scene_files,
    tokens,
    up,
)
from tailrace_cli.errors import reporting_errors

# At Python's 700, collecting while libraries load takes a fifth of a command's start.
_YOUNG_OBJECTS_MAX = 30_000
_RUN_SCRIPTS = ("sim-server", "render", "replay", "edit")

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
app.command()(new.new)
app.command()(up.up)
app.command()(edit.edit)
app.command()(render.render)
app.command()(replay.replay)
app.command()(scene_files.check)
app.command()(scene_files.bundle)
app.command()(doctor.doctor)
app.command()(tokens.secret)
app.command()(tokens.token)
app.command()(manage.revoke)
app.add_typer(load.load, name="load")
app.add_typer(prefab.prefab, name="prefab")
app.add_typer(manage.sessions, name="sessions")
app.add_typer(manage.scenes, name="scenes")
app.add_typer(manage.users, name="users")
for role in roles.sim_server, roles.render_worker, roles.gateway:
    app.command(rich_help_panel="One role at a time")(role)
app.command(hidden=True)(roles.memory_redis)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(metadata.version("tailrace"))
        raise typer.Exit


@app.callback()
def _tailrace(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """2D worlds of bodies and water, run on a server and streamed to any screen."""


def main() -> None:
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # its failures reach us as exceptions
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads only spin
    if sys.flags.hash_randomization and sys.argv[1:2] and sys.argv[1] in _RUN_SCRIPTS:
        # A script that loops over a set of strings must meet them in the same order everywhere.
        command = [sys.executable, "-P", "-m", "tailrace_cli", *sys.argv[1:]]
        os.execve(sys.executable, command, {**os.environ, "PYTHONHASHSEED": "0"})
    gc.set_threshold(_YOUNG_OBJECTS_MAX)
    try:
        with reporting_errors():
            app(prog_name="tailrace")
    finally:
        gc.freeze()  # or Python would collect all of Numba on its way out
