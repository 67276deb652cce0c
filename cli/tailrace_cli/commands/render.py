"""`render`."""

import contextlib
import json
import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from tailrace_cli import options
from tailrace_cli.mistakes import Mistake
from tailrace_scene.limits import STEP_TICKS_MAX
from tailrace_scene.view import Onlooker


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

    if debug and field:
        raise Mistake("--debug draws over the picture, so it cannot go with --field")
    viewport = options.parse_viewport(size, pixel_ratio, safe_area)
    check_output(output, (*PICTURES, ".npy") if field else PICTURES)
    registry = registry_with(scripts)
    model = open_scene(scene, root).scene(registry.classes)

    from tailrace._frame import save_picture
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

    if field is None:
        values = renderer.draw(
            subject.snapshot(), Onlooker(viewport, hud="drawn" if hud else "none")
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
        "digest": world.digest(),
    }
    print(json.dumps(report) if as_json else output)
