"""`tailrace render`: its options and its output. `rendering/` does the work."""

import json
import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Option

from tailrace_cli import options
from tailrace_cli.errors import UserError
from tailrace_scene.core.limits import STEP_TICKS_MAX

if TYPE_CHECKING:
    from tailrace_cli.rendering.manifest import Manifest
    from tailrace_cli.rendering.plan import LocalOptions, Report, Task

FormatName = Literal["png", "jpeg", "webp", "mp4", "gif", "npy", "png16"]

_SHEET_RATIOS = 0.25, 3


def render(
    scenes: Annotated[
        list[str],
        typer.Argument(metavar="SCENE...", help="Files, folders of them, or examples' names."),
    ],
    output: Annotated[
        str,
        Option(
            "--output",
            "-o",
            help="A .png, .jpg, .webp, .mp4 or .gif file, or a .wav for the sound. For several, a "
            "folder/ or a name with {scene} and {size} in it.",
        ),
    ],
    sizes: Annotated[
        list[str] | None,
        Option(
            "--size",
            metavar="WxH",
            show_default=options.DEFAULT_SIZE,
            help="The view, in CSS pixels. May be repeated. A Tiled map has its own.",
        ),
    ] = None,
    pixel_ratio: options.PixelRatio = 1,
    safe_area: options.SafeArea = options.NO_SAFE_AREA,
    file_format: Annotated[
        FormatName | None, Option("--format", help="By default the output's suffix, or png.")
    ] = None,
    quality: Annotated[int | None, Option(min=1, max=100, help="For JPEG and WebP.")] = None,
    tick: Annotated[int, Option(min=0, max=STEP_TICKS_MAX, help="The tick to show.")] = 0,
    until_tick: Annotated[int | None, Option(help="A clip's last; by default 3 s on.")] = None,
    fps: Annotated[int | None, Option(help="A clip's; by default 30, or 20 in a GIF.")] = None,
    seed: Annotated[
        int, Option(min=0, max=2**64 - 1, metavar="N", help="For scripts' random numbers.")
    ] = 0,
    camera: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="Such as zoom=2 or position=3,1.")
    ] = None,
    changes: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME[.KEY]=VALUE", help="Such as title=Hello or ball.color=red."),
    ] = None,
    field: Annotated[
        str | None,
        Option(metavar="NAME", help="Save this field: .npy as numbers, or else coloured."),
    ] = None,
    texture: Annotated[
        str | None,
        Option(metavar="NAME", help="Save this texture or effect, such as light, albedo or bloom."),
    ] = None,
    overdraw: Annotated[
        bool, Option("--overdraw", help="Show how many times each pixel is filled, as a heat map.")
    ] = False,
    devices: Annotated[
        bool, Option("--devices", help="Draw a contact sheet of common devices.")
    ] = False,
    screens: Annotated[
        list[str] | None,
        Option("--screen", metavar="NAME", help="Show this screen, and no others."),
    ] = None,
    touch: Annotated[bool, Option("--touch", help="Show what is only for touch.")] = False,
    debug: Annotated[
        bool, Option("--debug", help="Also show colliders, joints, contacts, fields and times.")
    ] = False,
    hud: options.Hud = True,
    server: Annotated[
        str | None, Option(metavar="ADDRESS", help="Have this cluster draw them.")
    ] = None,
    jobs: Annotated[
        int | None, Option(min=1, max=1024, help="Processes; by default one for each core.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Draw again what an earlier run did.")] = False,
    scripts: options.Scripts = None,
    root: options.Root = None,
    gl_device: options.GlDevice = None,
    require_gpu: options.RequireGpu = False,
    as_json: options.Json = False,
) -> None:
    """Draw pictures, clips or fields of scenes, here or on a cluster, or mix their sound."""
    from tailrace_cli.outputs import check_output
    from tailrace_cli.rendering.manifest import Manifest
    from tailrace_cli.rendering.plan import LocalOptions, Task, outputs_for, scenes_named
    from tailrace_cli.rendering.settings import read_camera, read_overrides
    from tailrace_scene.preview_spec import PreviewSpec

    if overdraw and (texture or field or server or debug or devices):
        raise UserError(
            "--overdraw cannot go with --texture, --field, --server, --debug or --devices"
        )
    if texture and (field or server or debug or devices):
        raise UserError("--texture cannot go with --field, --server, --debug or --devices")
    if field and (debug or devices):
        raise UserError("--field saves numbers, so it cannot go with --debug or --devices")
    if server and (debug or devices):
        raise UserError("--debug and --devices are drawn here, so they cannot go with --server")
    if devices and (sizes or safe_area != options.NO_SAFE_AREA):
        raise UserError("--devices has its own sizes, so it cannot go with --size or --safe-area")
    if devices and not _SHEET_RATIOS[0] <= pixel_ratio <= _SHEET_RATIOS[1]:
        raise UserError("a contact sheet's --pixel-ratio is from {} to {}".format(*_SHEET_RATIOS))
    views = dict.fromkeys(
        replace(options.parse_viewport(size, pixel_ratio, safe_area), touch=touch)
        for size in sizes or [options.DEFAULT_SIZE]
    )
    is_sound = Path(output).suffix.lower() == ".wav"
    if is_sound:
        pictured = file_format, quality, fps, field, texture, overdraw, devices, debug, server
        if len(scenes) > 1 or len(views) > 1 or "{" in output or any(pictured):
            raise UserError("a .wav is of one scene and size, made here, with no picture's options")
        check_output(Path(output), [".wav"])
        pattern, file_format = output, "png"
    else:
        pattern, file_format = _pattern(output, file_format, len(views), is_field=bool(field))
    try:
        settings = tick, None if is_sound else until_tick, fps, seed, read_camera(camera or ())
        overrides = read_overrides(changes or ())
        specs = [
            PreviewSpec(view, file_format, *settings, overrides, hud, field, quality)
            for view in views
        ]
    except ValueError as error:
        raise UserError(str(error)) from None

    if is_sound:
        from tailrace_cli.rendering.sound import write_mix

        report = write_mix(scenes[0], root, scripts, specs[0], until_tick, Path(output))
        _print_one(report, as_json=as_json)
        return

    # A name that is given whole is always drawn, and its errors end the command.
    outputs = outputs_for(list(scenes_named(scenes)), specs, pattern)
    manifest = Manifest(pattern) if "{scene}" in pattern or "{size}" in pattern else None
    tasks = [
        Task(
            scene,
            list(map(manifest.marked, own)) if manifest and not force else own,
            root,
            screens or (),
            is_sized=bool(sizes or devices),
        )
        for scene, own in outputs.items()
    ]
    local_options = LocalOptions(
        tuple(scripts or ()), gl_device, require_gpu, debug, devices, overdraw, texture
    )
    reports = _draw(tasks, local_options, server, jobs or len(os.sched_getaffinity(0)))
    if manifest is None:
        _print_one(*reports, as_json=as_json)
    else:
        _print_many(reports, len(tasks) * len(specs), manifest, as_json)


def _pattern(
    output: str, file_format: FormatName | None, sizes: int, *, is_field: bool
) -> tuple[str, FormatName]:
    from tailrace_cli.outputs import check_output
    from tailrace_scene.preview_spec import SUFFIXES

    own = "png" if file_format in (None, "png16") else file_format
    if output.endswith("/") or Path(output).is_dir():
        suffix = next(suffix for suffix, named in SUFFIXES.items() if named == own)
        name = "{scene}-{size}" if sizes > 1 else "{scene}"
        return str(Path(output, name + suffix)), file_format or "png"
    suffixes = [
        suffix
        for suffix, named in SUFFIXES.items()
        if (named == own if file_format else is_field or named != "npy")
    ]
    if not file_format:
        suffixes.append(".wav")  # only for the message: a .wav never comes this way
    check_output(Path(Path(output).name if "{" in output else output), suffixes)
    return output, file_format or SUFFIXES[Path(output).suffix.lower()]


def _draw(
    tasks: "Sequence[Task]", local_options: "LocalOptions", server: str | None, jobs: int
) -> "Iterator[Report]":
    if server is not None:
        import tailrace
        from tailrace_cli.rendering.remote import draw_on_server

        with tailrace.connect(server) as client:
            yield from draw_on_server(tasks, client)
    elif len(tasks) > 1:
        from tailrace_cli.rendering.pool import draw_in_pool

        yield from draw_in_pool(tasks, local_options, jobs)
    else:
        from tailrace_cli.outputs import with_progress
        from tailrace_cli.rendering.local import LocalRenderer

        yield from LocalRenderer(local_options).draw(tasks[0], with_progress)


def _print_one(report: "Report", *, as_json: bool) -> None:
    if report.error:
        raise UserError(report.error)
    keys = "file", "width", "height", "tick", "digest"
    print(json.dumps({key: vars(report)[key] for key in keys}) if as_json else report.file)


def _print_many(
    reports: "Iterable[Report]", total: int, manifest: "Manifest", as_json: bool
) -> None:
    from tailrace_cli.outputs import with_progress

    counts, printed, listed = Counter[str](), set(), []
    for report in with_progress(reports, total, "Rendering"):
        counts[report.status] += 1
        if report.status == "drawn":
            manifest.note(report)
        if report.error and report.error not in printed:  # a scene's sizes all fail alike
            printed.add(report.error)
            print(report.error, file=sys.stderr)
        if as_json:
            listed.append({key: value for key, value in vars(report).items() if key != "key"})
        elif report.status == "drawn":
            print(report.file)
    if as_json:
        print(json.dumps(listed))
    summary = (f"{counts[status]} {status}" for status in ("drawn", "skipped", "failed"))
    print(", ".join(summary), file=sys.stderr)
    raise typer.Exit(int(counts["failed"] > 0))
