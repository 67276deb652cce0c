"""`render`."""

import contextlib
import json
import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from tailrace_cli import options
from tailrace_cli.mistakes import Mistake
from tailrace_scene.limits import STEP_TICKS_MAX
from tailrace_scene.problems import unknown
from tailrace_scene.view import HudMode, Onlooker

_SHEET_RATIOS = 0.25, 3


def render(
    scene: Annotated[str, typer.Argument(help="A file or an example's name.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A .png, .jpg or .webp file.")],
    size: options.Size = options.DEFAULT_SIZE,
    pixel_ratio: options.PixelRatio = 1,
    safe_area: options.SafeArea = options.NO_SAFE_AREA,
    tick: Annotated[int, typer.Option(min=0, max=STEP_TICKS_MAX, help="The tick to show.")] = 0,
    seed: Annotated[
        int, typer.Option(min=0, max=2**64 - 1, metavar="N", help="For scripts' random numbers.")
    ] = 0,
    field: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Save this field: .npy as numbers, or else coloured."),
    ] = None,
    devices: Annotated[
        bool, typer.Option("--devices", help="Draw a contact sheet of common devices.")
    ] = False,
    screens: Annotated[
        list[str] | None,
        typer.Option("--screen", metavar="NAME", help="Show this screen, and no others."),
    ] = None,
    touch: Annotated[bool, typer.Option("--touch", help="Show what is only for touch.")] = False,
    debug: Annotated[
        bool,
        typer.Option("--debug", help="Also show colliders, joints, contacts, fields and times."),
    ] = False,
    hud: options.Hud = True,
    scripts: options.Scripts = None,
    root: options.Root = None,
    gl_device: options.GlDevice = None,
    require_gpu: options.RequireGpu = False,
    as_json: options.Json = False,
) -> None:
    """Draw one picture, with no servers."""
    from tailrace_cli.outputs import PICTURES, check_output, save_field, with_progress
    from tailrace_cli.sources import open_scene, registry_with

    if field and (debug or devices):
        raise Mistake("--field saves numbers, so it cannot go with --debug or --devices")
    if devices and (size, safe_area) != (options.DEFAULT_SIZE, options.NO_SAFE_AREA):
        raise Mistake("--devices has its own sizes, so it cannot go with --size or --safe-area")
    if devices and not _SHEET_RATIOS[0] <= pixel_ratio <= _SHEET_RATIOS[1]:
        raise Mistake("a contact sheet's --pixel-ratio is from {} to {}".format(*_SHEET_RATIOS))
    viewport = replace(options.parse_viewport(size, pixel_ratio, safe_area), touch=touch)
    check_output(output, (*PICTURES, ".npy") if field else PICTURES)
    registry = registry_with(scripts)
    model = open_scene(scene, root).scene(registry.classes)
    screen_names = dict.fromkeys(screen.name for screen in model.screens)
    for name in screens or ():
        if name not in screen_names:
            raise Mistake(unknown("screen", name, screen_names))

    from tailrace._frame import save_picture
    from tailrace_cli.contact_sheet import contact_sheet
    from tailrace_render.renderer import Renderer

    renderer = Renderer(gl_device, require_gpu=require_gpu)

    from tailrace_sim.debug.probe import Probe
    from tailrace_sim.world.world import World

    with contextlib.redirect_stdout(sys.stderr):
        world = World(model, seed, registry)
        world.start()
        try:
            values = world.field(field) if field else None
        except LookupError as error:
            raise Mistake(str(error)) from None
        subject = Probe(world, time.perf_counter) if debug else world
        for _ in with_progress(range(tick), tick):
            subject.step()

    digest = world.digest()
    mode: HudMode = "drawn" if hud else "none"
    for name in screen_names if screens else ():
        world.stages.handle.hud.show_screen(name, name in (screens or ()))
    if field is None:
        snapshot = subject.snapshot()
        values = (
            contact_sheet(renderer, snapshot, f"{model.name}, at tick {tick}", mode, pixel_ratio)
            if devices
            else renderer.draw(snapshot, Onlooker(viewport, hud=mode))
        )
        save_picture(values, output)
    else:
        is_distance = field in model.fields and model.fields[field].distance is not None
        values = (
            renderer.distance_field(world.snapshot(), field) if is_distance else world.field(field)
        )
        save_field(values, output)
    height, width = values.shape[:2]
    report = {
        "file": str(output),
        "width": width,
        "height": height,
        "tick": tick,
        "digest": digest,
    }
    print(json.dumps(report) if as_json else output)
