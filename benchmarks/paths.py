"""200 bodies that chase a moving target round the walls of a Tiled map of 256 by 256."""

import json
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.figures import Figure
from tailrace_cli.sources import open_scene, registry_with
from tailrace_engine.world import World

_SIDE, _ROOM, _CHASERS, _TICKS = 256, 16, 200, 900
_SPEED, _RADIUS = 5, 0.4


def _walls(rng: np.random.Generator) -> np.ndarray:
    """Rooms with a doorway in each wall, and pillars on one cell in thirty."""
    walls = rng.random((_SIDE, _SIDE)) < 1 / 30
    walls[::_ROOM] = walls[:, ::_ROOM] = True
    for line in range(_ROOM, _SIDE, _ROOM):
        for start in range(0, _SIDE, _ROOM):
            for view in walls, walls.T:
                at = start + rng.integers(1, _ROOM - 3)
                view[line, at : at + 3] = False
    walls[-1] = walls[:, -1] = True
    return walls


def _world(folder: Path, walls: np.ndarray) -> World:
    Image.new("RGB", (16, 16), "gray").save(folder / "wall.png")
    size, cell = {"width": _SIDE, "height": _SIDE}, {"tilewidth": 16, "tileheight": 16}
    layer = {"type": "tilelayer", "name": "walls", "data": (walls * 1).ravel().tolist(), **size}
    layer["properties"] = [{"name": "collider", "type": "bool", "value": True}]
    tileset = {"firstgid": 1, "name": "wall", "image": "wall.png", **cell}
    level = {"type": "map", "orientation": "orthogonal", "layers": [layer], "tilesets": [tileset]}
    (folder / "level.tmj").write_text(json.dumps(level | size | cell))
    disc = {"kind": "circle", "radius": _RADIUS}
    scene = {
        "format": 1,
        "pixels_per_unit": 16,
        "physics": {"gravity": [0, 0]},
        "prefabs": {"chaser": {"shape": disc, "collider": {"friction": 0}, "body": {}}},
        "entities": [{"map": "level.tmj"}],
    }
    (folder / "scene.json").write_text(json.dumps(scene))
    world = World(open_scene(str(folder / "scene.json")).scene(), 0, registry_with(None))
    world.start()
    return world


def _ms(call) -> float:
    began = time.thread_time()
    call()
    return (time.thread_time() - began) * 1000


def measure() -> Iterator[Figure]:
    walls = _walls(rng := np.random.default_rng(0))
    with tempfile.TemporaryDirectory() as folder:
        world = _world(Path(folder), walls)
    handle, tiles = world.handle, world.handle.entity("walls").tiles
    rows, columns = np.nonzero(~walls)
    places = np.stack([columns + 0.5, -rows - 0.5], axis=1)[rng.permutation(len(rows))]
    world.step()
    empty_ms = np.mean([_ms(world.step) for _ in range(200)])

    handle.find_path(places[0], places[1], 3)  # which loads the kernels
    first_ms = _ms(lambda: handle.flow_field(places[0]).sample(places[:_CHASERS]))
    route = np.array(handle.find_path((8.5, -8.5), (200.5, -200.5))) @ (1, 1j)
    along = np.r_[0, abs(np.diff(route)).cumsum()]
    chasers, pathing_ms, whole_ms = handle.spawn_many("chaser", places[:_CHASERS]), [], []

    def chase() -> None:
        target = np.interp(_SPEED * handle.dt * len(whole_ms), along, route)
        chasers.velocities = _SPEED * handle.flow_field((target.real, target.imag)).sample(chasers)

    for _ in range(10):
        chase()
        world.step()
    for _ in range(_TICKS):
        pathing_ms.append(_ms(chase))
        whole_ms.append(pathing_ms[-1] + _ms(world.step) - empty_ms)
    for name, times in ("their flow field", pathing_ms), ("with their physics", whole_ms):
        spread = f"median {np.median(times):.2f} ms, worst {max(times):.1f} ms"
        yield Figure(f"{_CHASERS} chasers, {name}: a tick", np.mean(times), "ms", 2, detail=spread)
    yield Figure("The first flow field over the whole map", first_ms, "ms")
    pairs = places[:100].reshape(-1, 2, 2)
    path_ms = _ms(lambda: [handle.find_path(*pair) for pair in pairs]) / len(pairs)
    yield Figure("A path between two random places", path_ms, "ms")
    change_ms = [_ms(lambda: tiles.__setitem__((_ROOM, row), None)) for row in range(40, 60)]  # noqa: B023
    yield Figure("Removing a tile of wall", np.mean(change_ms), "ms")
    yield Figure("The next flow field", _ms(chase), "ms")
