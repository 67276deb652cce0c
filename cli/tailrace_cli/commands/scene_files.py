"""`check` and `bundle`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from tailrace_cli.mistakes import Mistake
from tailrace_cli.options import Json, Root, Scripts


def check(
    scenes: Annotated[
        list[str], typer.Argument(metavar="SCENE...", help="Files or examples' names.")
    ],
    scripts: Scripts = None,
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Validate scenes and all that they name."""
    from tailrace_cli.sources import open_scene, registry_with
    from tailrace_scene.problems import Problem, SceneError

    registry = registry_with(scripts)
    reports = []
    for name in scenes:
        error = None
        try:
            open_scene(name, root).scene(registry.classes)
        except SceneError as found:
            error = found
        except Mistake as mistake:
            error = SceneError([Problem("", str(mistake))])
        problems = [
            {"line": problem.line, "key": problem.key, "message": problem.message}
            for problem in (error.problems if error else ())
        ]
        reports.append({"scene": name, "ok": error is None, "problems": problems})
        if not as_json:
            print(error or f"{name}: ok", file=sys.stderr if error else sys.stdout)
    if as_json:
        print(json.dumps(reports))
    raise typer.Exit(0 if all(report["ok"] for report in reports) else 1)


def bundle(
    scene: Annotated[str, typer.Argument(help="A file or an example's name.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="NAME.tbundle by default. NAME.json gives the JSON text."
        ),
    ] = None,
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Pack a scene into the one file that a server takes from any language."""
    from tailrace_cli.sources import open_scene
    from tailrace_scene.bundle import BUNDLE_SUFFIX, Bundle, pack_bundle

    file = open_scene(scene, root)
    model = file.scene()
    output = output or Path(file.path.stem + BUNDLE_SUFFIX)
    if output.resolve() == file.path.resolve():
        raise Mistake(f"{output} is the scene itself; give another file with -o")
    resolved, as_text = Bundle.of(model), output.suffix.lower() == ".json"
    if as_text and resolved.files:
        raise Mistake(f"{scene} names images or fonts, so it needs a {BUNDLE_SUFFIX} file")
    output.write_bytes(resolved.document if as_text else pack_bundle(model))
    report = {"file": str(output), "name": model.name, "revision": resolved.revision}
    print(json.dumps(report) if as_json else output)
