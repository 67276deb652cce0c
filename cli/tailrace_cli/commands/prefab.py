"""`prefab list`, `apply`, `revert` and `unpack`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tailrace_cli.options import Json

if TYPE_CHECKING:
    from tailrace_cli.prefabs.project import Project

prefab = typer.Typer(no_args_is_help=True, help="See and move the overrides of prefab instances.")

_INSTANCE_HELP = "An instance's path, or a name that only it has."
Scene = Annotated[Path, typer.Argument(metavar="SCENE", help="A YAML or JSON file.")]
InstanceName = Annotated[str, typer.Argument(metavar="INSTANCE", help=_INSTANCE_HELP)]
Key = Annotated[
    str | None,
    typer.Argument(metavar="[KEY]", help="As `list` shows it, or its start. By default all."),
]


@prefab.command("list")
def list_overrides(
    scene: Scene,
    instance: Annotated[
        str | None, typer.Argument(metavar="[INSTANCE]", help=f"{_INSTANCE_HELP} By default all.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List where instances differ from their prefabs."""
    from tailrace_cli.prefabs.overrides import overrides_of

    project = _open(scene)
    reports = []
    for found in project.instances() if instance is None else [project.instance(instance)]:
        overrides = overrides_of(project, found.node)
        listed = [
            {"key": item.key, "value": item.value, "prefab_value": item.prefab_value}
            for item in overrides
        ]
        reports.append(
            {"instance": found.path, "prefab": found.node["prefab"], "overrides": listed}
        )
        if not as_json:
            print(
                f"{found.path} ({found.node['prefab']})" + ("" if overrides else ": no overrides")
            )
            for item in overrides:
                was = "" if item.prefab_value is None else f"  (prefab: {_json(item.prefab_value)})"
                print(f"  {item.key} = {_json(item.value)}{was}")
    if as_json:
        print(_json(reports))


@prefab.command()
def apply(scene: Scene, instance: InstanceName, key: Key = None) -> None:
    """Move an instance's overrides into its prefab, for every instance to have."""
    from tailrace_cli.prefabs import overrides

    project = _open(scene)
    overrides.apply(project, project.instance(instance), key)
    _write(project)


@prefab.command()
def revert(scene: Scene, instance: InstanceName, key: Key = None) -> None:
    """Drop an instance's overrides. It keeps its name and its place."""
    from tailrace_cli.prefabs import overrides

    project = _open(scene)
    overrides.revert(project, project.instance(instance), key)
    _write(project)


@prefab.command()
def unpack(scene: Scene, instance: InstanceName) -> None:
    """Turn an instance into plain entities, which no longer follow the prefab."""
    from tailrace_cli.prefabs import overrides

    project = _open(scene)
    overrides.unpack(project, project.instance(instance))
    _write(project)


def _open(scene: Path) -> "Project":
    from tailrace_cli.prefabs.project import Project

    return Project(scene)


def _write(project: "Project") -> None:
    print("\n".join(f"Wrote {path}" for path in project.write()) or "Nothing to change")


def _json(value: object) -> str:
    return json.dumps(value, default=str)  # ruamel reads 2024-01-01 as a date, and scenes as text
