"""Options that several commands take."""

import re
from pathlib import Path
from typing import Annotated

from typer import Option

from tailrace_cli.mistakes import Mistake
from tailrace_scene.view import Viewport, check_viewport

Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Scripts = Annotated[
    list[Path] | None,
    Option(
        metavar="PATH",
        envvar="TAILRACE_SCRIPTS",
        help="A Python file or folder of scripts to register.",
    ),
]
Root = Annotated[Path | None, Option(metavar="DIR", help="Refuse files outside this folder.")]
GlDevice = Annotated[
    int | None,
    Option(
        min=0,
        metavar="N",
        envvar="TAILRACE_GL_DEVICE",
        help="The EGL device; by default the first GPU.",
    ),
]
RequireGpu = Annotated[
    bool, Option("--require-gpu", envvar="TAILRACE_REQUIRE_GPU", help="Refuse to draw in software.")
]
Size = Annotated[str, Option(metavar="WxH", help="The view, in CSS pixels.")]
PixelRatio = Annotated[float, Option(help="Pixels for each CSS pixel.")]
Hud = Annotated[bool, Option("--hud/--no-hud", help="Without it, no elements and no insets.")]
SafeArea = Annotated[str, Option(metavar="T,R,B,L", help="Insets from the view's edges.")]

DEFAULT_SIZE = "1280x720"
NO_SAFE_AREA = "0,0,0,0"


def parse_viewport(size: str, pixel_ratio: float, safe_area: str) -> Viewport:
    try:
        width, height = map(float, re.split(r"[xX\N{MULTIPLICATION SIGN}]", size))
    except ValueError:
        raise Mistake(f'--size takes a width and a height, such as 390x700, not "{size}"') from None
    try:
        top, right, bottom, left = map(float, safe_area.split(","))
    except ValueError:
        raise Mistake(
            f'--safe-area takes four numbers, such as 47,0,34,0, not "{safe_area}"'
        ) from None
    viewport = Viewport(width, height, pixel_ratio, (top, right, bottom, left))
    try:
        check_viewport(viewport)
    except ValueError as error:
        raise Mistake(str(error)) from None
    return viewport
