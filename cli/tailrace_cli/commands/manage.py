"""`sessions`, `scenes` and `users`: looking after a running cluster."""

import dataclasses
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

import tailrace
from tailrace_cli.errors import UserError
from tailrace_cli.options import Json, Root

Server = Annotated[
    str,
    typer.Option(
        metavar="HOST:PORT", envvar="TAILRACE_ADDRESS", help="Any sim server of the cluster."
    ),
]
SessionId = Annotated[str, typer.Argument(metavar="ID")]
_SERVER = "localhost:7450"

sessions = typer.Typer(help="List, show, save and close sessions.", invoke_without_command=True)
scenes = typer.Typer(help="List, upload and delete scenes.", invoke_without_command=True)
users = typer.Typer(help="Export or erase a user's saved data and scores.", no_args_is_help=True)


def _connect(context: typer.Context, server: str | None) -> "tailrace.Client":
    """--server may stand before the subcommand or after it."""
    return tailrace.connect(server or context.obj or _SERVER, retry_s=5)


@sessions.callback()
@scenes.callback()
def _group(context: typer.Context, server: Server = _SERVER, as_json: Json = False) -> None:
    context.obj = server
    if context.invoked_subcommand is None:
        list_all = list_sessions if context.info_name == "sessions" else list_scenes
        list_all(context, server, as_json)


OwnServer = Annotated[
    str | None, typer.Option("--server", metavar="HOST:PORT", help="Any sim server of the cluster.")
]


@sessions.command("list")
def list_sessions(context: typer.Context, server: OwnServer = None, as_json: Json = False) -> None:
    """List every session, oldest first."""
    with _connect(context, server) as client:
        found = sorted(client.sessions(), key=lambda info: info.created)
    rows = [(s.id, s.scene.name, s.mode, s.status, s.tick, s.viewers, s.server) for s in found]
    _report(found, as_json, ("ID", "SCENE", "MODE", "STATUS", "TICK", "VIEWERS", "SERVER"), rows)


@sessions.command()
def show(
    context: typer.Context, session_id: SessionId, server: OwnServer = None, as_json: Json = False
) -> None:
    """Describe one session."""
    with _connect(context, server) as client:
        info = client.session(session_id).info()
    details = {**vars(info), "scene": f"{info.scene.name} ({info.scene.revision})"}
    details["players"] = ", ".join(map(str, info.players))
    rows = [(key, value) for key, value in details.items() if value not in ("", None, {})]
    _report(info, as_json, None, rows)


@sessions.command()
def save(
    context: typer.Context,
    session_id: SessionId,
    output: Annotated[Path, typer.Option("--output", "-o", help="Such as run.trec.")],
    server: OwnServer = None,
) -> None:
    """Write a session's recording, even if it has failed."""
    with _connect(context, server) as client:
        client.session(session_id).save(output)
    print(output)


@sessions.command()
def close(
    context: typer.Context,
    session_ids: Annotated[list[str], typer.Argument(metavar="ID...")],
    server: OwnServer = None,
) -> None:
    """End sessions, and remove what is stored for them."""
    with _connect(context, server) as client:
        for session_id in session_ids:
            client.session(session_id).close()


@scenes.command("list")
def list_scenes(context: typer.Context, server: OwnServer = None, as_json: Json = False) -> None:
    """List the newest revision under each name."""
    with _connect(context, server) as client:
        _report_scenes(client.scenes(), as_json)


@scenes.command()
def upload(
    context: typer.Context,
    files: Annotated[
        list[str], typer.Argument(metavar="SCENE...", help="Files or examples' names.")
    ],
    name: Annotated[str | None, typer.Option(help="Store it under this name.")] = None,
    root: Root = None,
    server: OwnServer = None,
    as_json: Json = False,
) -> None:
    """Store scenes. Sessions that are running keep the revision that they have."""
    from tailrace_cli.sources import open_scene, refuse_duplicate_names, sdk_root

    if name is not None and len(files) > 1:
        raise UserError("--name takes one scene")
    opened = [open_scene(file, root) for file in files]
    if len(opened) > 1:
        refuse_duplicate_names(opened, [file.scene().name for file in opened])
    with _connect(context, server) as client:
        stored = [
            client.put_scene(file.path, name=name, root=sdk_root(file.root)) for file in opened
        ]
    _report_scenes(stored, as_json)


@scenes.command()
def delete(
    context: typer.Context,
    names: Annotated[list[str], typer.Argument(metavar="NAME...")],
    purge: Annotated[
        bool, typer.Option("--purge", help="Also close their sessions, and erase their files now.")
    ] = False,
    server: OwnServer = None,
) -> None:
    """Remove scenes. Their sessions carry on, unless they are purged."""
    with _connect(context, server) as client:
        for name in names:
            client.delete_scene(name, purge=purge)


@users.command("export")
def export_user(user: str, server: Server = _SERVER) -> None:
    """Print all that is kept for a user, as JSON."""
    with tailrace.connect(server, retry_s=5) as client:
        print(json.dumps(client.export_user(user), indent=2))


@users.command("erase")
def erase_user(user: str, server: Server = _SERVER) -> None:
    """Remove a user's saved data and scores, in every scene."""
    with tailrace.connect(server, retry_s=5) as client:
        client.erase_user(user)


def revoke(
    token: Annotated[str | None, typer.Argument(help="A token or a ticket.")] = None,
    name: Annotated[str | None, typer.Option(help="Every token of this name.")] = None,
    user: Annotated[str | None, typer.Option(help="A player's user.")] = None,
    lift: Annotated[bool, typer.Option("--lift", help="Undo an earlier revocation.")] = False,
    server: Server = _SERVER,
) -> None:
    """Refuse a token, a ticket, a name or a user, on every server and at once."""
    with tailrace.connect(server, retry_s=5) as client:
        client.revoke(token, name=name, user=user, lift=lift)


def _report_scenes(found: "list[tailrace.Scene]", as_json: bool) -> None:
    rows = [(scene.name, scene.players, scene.tick_hz, scene.revision[:12]) for scene in found]
    _report(found, as_json, ("NAME", "PLAYERS", "HZ", "REVISION"), rows)


def _report(
    value: object, as_json: bool, heading: Sequence[str] | None, rows: Sequence[Sequence[object]]
) -> None:
    if as_json:
        print(json.dumps(value, default=_plain))
        return
    lines = [list(map(str, row)) for row in ([heading] if heading else []) + list(rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def _plain(value: object) -> object:
    return vars(value) if dataclasses.is_dataclass(value) else str(value)
