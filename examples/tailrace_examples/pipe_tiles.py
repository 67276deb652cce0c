"""How the tiles of the pipes puzzle look, dry and wet."""

from tailrace.script import Entity, World
from tailrace_examples.pipe_board import STEPS, Board

_TILE, _DRY, _WET = "#1d3145", "#4a6178", "#45d0f5"
_PETALS = "#ff7eb0", "#ffc94d", "#b592ff", "#ff9466"


def spawn_tile(world: World, parent: Entity, board: Board, tile: int) -> None:
    def disc(name: str, radius: float, color: str, **keys: object) -> dict[str, object]:
        return {"name": name, "shape": {"kind": "circle", "radius": radius}, "color": color, **keys}

    parts: list[dict[str, object]] = [
        {
            "position": [0.22 * STEPS[way][0], 0.22 * STEPS[way][1]],
            "rotation_deg": 90 * way,
            "shape": {"kind": "box", "size": [0.56, 0.2], "corner_radius": 0.03},
            "color": _DRY,
        }
        for way in board.arms[tile]
    ]
    parts.append(disc("joint", 0.15, _DRY))
    if tile == board.spring:
        parts += [disc("basin", 0.31, _DRY), disc("spring", 0.19, "#eafcff")]
    elif tile in board.flowers:
        color = _PETALS[tile % len(_PETALS)]
        petals = [
            {
                "rotation_deg": 72 * petal,
                "children": [disc("petal", 0.115, color, position=[0, 0.17])],
            }
            for petal in range(5)
        ]
        petals.append(disc("heart", 0.095, "#fff6d6"))
        parts += [
            disc("bud", 0.19, _DRY),
            {"name": "flower", "scale": [0.4, 0.4], "children": petals},
        ]
    size = 2 / board.side
    world.spawn(
        parent=parent,
        name=f"tile{tile}",
        position=[(tile % board.side + 0.5) * size - 1, (tile // board.side + 0.5) * size - 1],
        scale=[size, size],
        shape={"kind": "box", "size": [0.95, 0.95], "corner_radius": 0.13},
        color=_TILE,
        children=[
            {
                "name": "pipe",
                "sort_order": 1,
                "rotation_deg": 90 * board.turns[tile],
                "children": parts,
            }
        ],
    )


def spawn_cursor(world: World, tile: Entity) -> Entity:
    return world.spawn(
        parent=tile,
        sort_order=2,
        color="#ffffff14",
        shape={"kind": "box", "size": [0.92, 0.92], "corner_radius": 0.12},
        contour={"color": "#ffe9a8", "width": 0.04},
    )


def water(world: World, part: Entity, is_wet: bool, ticks: int) -> None:
    """At once if `ticks` is 0."""
    scale, color = (1.2, 1.2) if is_wet else (0.4, 0.4), _WET if is_wet else _DRY
    if part.name == "flower" and ticks:
        world.tween(part, ticks, scale=scale, ease="out")
    elif part.name == "flower":
        part.scale = scale
    elif part.name != "spring" and ticks:
        world.tween(part, ticks, color=color)
    elif part.name != "spring":
        part.color = color
