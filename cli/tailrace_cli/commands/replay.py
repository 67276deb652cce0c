"""`tailrace replay`: verifying a recording, and drawing it."""

import contextlib
import dataclasses
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tailrace_cli import options
from tailrace_cli.errors import UserError

if TYPE_CHECKING:
    from tailrace_sim.history.replay import Verdict

_VIDEO, _SOUND = ".mp4", ".wav"
_EXIT_CODES = {"verified": 0, "differs": 1, "unverifiable": 3}


def replay(
    file: Annotated[Path, typer.Argument(help="A recording, from session.save() or the player.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="Also write a picture (.png, .jpg, .webp), .mp4 or .wav."
        ),
    ] = None,
    tick: Annotated[
        int | None,
        typer.Option(min=0, help="The tick to stop at and show, or a video's first."),
    ] = None,
    until_tick: Annotated[
        int | None, typer.Option(min=0, help="A video's last; by default the recording's.")
    ] = None,
    size: options.Size = options.DEFAULT_SIZE,
    pixel_ratio: options.PixelRatio = 1,
    safe_area: options.SafeArea = options.NO_SAFE_AREA,
    player: Annotated[
        int, typer.Option(min=0, help="Show this player's own camera and screens.")
    ] = 0,
    hud: options.Hud = True,
    scripts: options.Scripts = None,
    gl_device: options.GlDevice = None,
    as_json: options.Json = False,
) -> None:
    """Run a recording with no servers, and verify its digests.

    Exits with 0 if they match, 1 if they differ, and 3 if they differ under another build or CPU.
    """
    from tailrace import InvalidArgument
    from tailrace._frame import save_picture
    from tailrace.aio._uploads import read_file
    from tailrace_cli.outputs import PICTURES, check_output, with_progress
    from tailrace_cli.sources import registry_with
    from tailrace_render.renderer import Renderer
    from tailrace_scene.core.view import ViewSpec
    from tailrace_sim.history.recording import read_recording

    viewport = options.parse_viewport(size, pixel_ratio, safe_area)
    view_spec = ViewSpec(viewport, player, "drawn" if hud else "none")
    content = read_file(file)
    try:
        history = read_recording(content)
    except InvalidArgument as error:
        raise UserError(f"{file}: {error}") from None
    suffix = output.suffix.lower() if output else ""
    is_clip = suffix in (_VIDEO, _SOUND)
    if until_tick is not None and not is_clip:
        raise UserError(f"--until-tick is for a video, so give -o NAME{_VIDEO} or use --tick")
    from_tick, stop_tick = (tick or 0, until_tick) if is_clip else (0, tick)
    if stop_tick is not None and from_tick > stop_tick:
        raise UserError("--until-tick comes before --tick")
    first, last = history.first_tick, history.last_tick if stop_tick is None else stop_tick
    if not first <= last <= history.last_tick or from_tick > last:
        raise UserError(f"{file} runs from tick {first} to tick {history.last_tick}")
    if output is not None:
        check_output(output, (*PICTURES, _VIDEO, _SOUND))
    renderer = Renderer(gl_device) if output and suffix != _SOUND else None

    from tailrace_cli.compiling import prepare_kernels
    from tailrace_cli.rendering.replay_clip import recorded
    from tailrace_sim.history.replay import Replay

    run = Replay(history, registry_with(scripts))
    prepare_kernels(run.scene)
    reached = first
    with contextlib.ExitStack() as stack:
        stack.enter_context(contextlib.redirect_stdout(sys.stderr))
        clip = None
        if output and is_clip:
            ticks = range(max(from_tick, first), last + 1)
            clip = stack.enter_context(recorded(output, run.scene, view_spec, ticks, renderer))
        for world in with_progress(run.run(stop_tick), last - first + 1):
            reached = world.tick
            if clip and from_tick <= reached <= last:
                clip(world)
            elif renderer and output and not is_clip and reached == last:
                save_picture(renderer.draw(world.snapshot(), view_spec), output)

    verdict = run.verdict
    report = {**dataclasses.asdict(verdict), "first_tick": first, "tick": reached}
    print(json.dumps(report) if as_json else _in_words(verdict, first, reached, history.failure))
    raise typer.Exit(_EXIT_CODES[verdict.outcome])


def _in_words(verdict: "Verdict", first: int, last: int, recorded_failure: str) -> str:
    if verdict.first_differing_tick is None:
        count = verdict.digests_matched
        matched = "1 digest matches" if count == 1 else f"{count} digests match"
        lines = [f"verified: ticks {first} to {last}, {matched}"]
        if not count:
            lines = [f"ran ticks {first} to {last}, which hold no digest to verify"]
    else:
        lines = [
            f"{verdict.outcome}: tick {verdict.first_differing_tick} is the first that differs"
        ]
        if verdict.last_matching_tick is not None:
            lines[0] += f" (the last digest to match is at tick {verdict.last_matching_tick})"
        if verdict.changed:
            lines.append(f"changed since it was recorded: {', '.join(verdict.changed)}")
        else:
            lines.append(
                "look for a script that reads a clock, a global or an unseeded random number"
            )
    if verdict.failure:
        lines.append(f"the world failed {verdict.failure}")
    elif recorded_failure:
        lines.append(f"the recorded session went on to fail: {recorded_failure}")
    return "\n".join(lines)
