"""A map whose tiles a script changes, against the map that was drawn so in the first place."""

import json
import random

import numpy as np
import pytest
import shapely

from tailrace_engine.world import World
from tailrace_scene.core.view import Viewport
from tailrace_scene.features.solids.figure import moved
from tests.features.tiles.small_maps import (
    FLIP_DIAGONAL,
    FLIP_X,
    FLIP_Y,
    holding,
    properties,
    tile_layer,
    write_map,
)
from tests.pictures import art_world, noise, shot
from tests.worlds import ball, circle, registry_of, run, started

SLOPE = {"x": 0, "y": 16, "polygon": [{"x": 0, "y": 0}, {"x": 16, "y": 0}, {"x": 16, "y": -9}]}
WIDE = {"x": -6, "y": 4, "width": 28, "height": 5}
TILES = [
    {"id": 0, "properties": properties(collider=True)},
    {"id": 1, "objectgroup": {"objects": [SLOPE]}},
    {"id": 2, "objectgroup": {"objects": [WIDE]}},
    {"id": 3, "properties": properties(sensor=True, layer="spikes")},
]
GRIDS = [
    {},
    {"orientation": "isometric", "tileheight": 8},
    {"orientation": "staggered", "staggeraxis": "y", "staggerindex": "even", "tileheight": 8},
    {"orientation": "hexagonal", "staggeraxis": "x", "staggerindex": "odd", "hexsidelength": 6},
]


def map_world(folder, rows, grid=(), *more, **keys):
    path = write_map(folder, tile_layer(rows), tileset={"tiles": TILES}, **dict(grid))
    entities = [{"name": "level", "map": path.name}, *more]
    scene = holding(path, **{"layers": {"spikes": 1}, "entities": entities, **keys}).scene()
    return started(World(scene, 0, registry_of()))


def solids(world):
    """By their keys."""
    found, entities = {}, world.entities
    for child in world.handle.entity("ground").children:
        matrix = entities.hierarchy.matrices[entities.tree.row(child.id)]
        key = json.dumps([child.layer, child.get()["collider"]])
        found[key] = moved(entities.figures[child.id].geometry, matrix) | found.get(
            key, shapely.Polygon()
        )
    return found


@pytest.mark.parametrize("grid", GRIDS)
def test_changed_tiles_collide_show_and_shade_as_if_the_map_had_them(tmp_path, renderer, grid):
    rng, rows = random.Random(1), np.random.default_rng(2).integers(0, 3, (6, 6))
    lamp = {"position": [-1, 1], "light": {"kind": "point", "radius": 20}}
    keys = {
        "lighting": {"occluders": ["default"]},
        "camera": {"position": [3, -3], "height": 9},
        "background": "gray",
    }
    changed = map_world(tmp_path, rows, grid, lamp, **keys)
    tiles = changed.handle.entity("ground").tiles
    first = shot(renderer, changed, Viewport(96, 96))
    for _ in range(30):
        cell, gid, flips = (
            (rng.randrange(6), rng.randrange(6)),
            rng.randrange(6),
            rng.choices([0, 1], k=3),
        )
        rows[cell[::-1]] = gid and gid | np.dot(flips, [FLIP_X, FLIP_Y, FLIP_DIAGONAL])
        if gid:
            tiles.set(
                cell, f"sheet/{gid - 1}", flip_x=flips[0], flip_y=flips[1], flip_diagonal=flips[2]
            )
        else:
            tiles[cell] = None
        assert tiles[cell] == (f"sheet/{gid - 1}" if gid else None)
    drawn = map_world(tmp_path, rows, grid, lamp, **keys)
    ours, theirs = solids(changed), solids(drawn)
    assert ours.keys() == theirs.keys() and len(ours) == 2
    assert all((ours[key] ^ theirs[key]).area < 1e-3 for key in ours)
    pictures = [shot(renderer, world, Viewport(96, 96)) for world in (changed, drawn)]
    assert np.abs(pictures[0] - pictures[1]).max() <= 1 < np.abs(pictures[0] - first).max()
    assert tiles.cells() == [(x, y) for y, x in np.argwhere(rows).tolist()]


@pytest.mark.parametrize("grid", GRIDS)
def test_a_cell_is_where_its_solid_tile_is(tmp_path, grid):
    world = map_world(tmp_path, [[0]], grid).handle
    world.entity("level").set(position=(3, 1), rotation_deg=30, scale=(2, -1))
    tiles, rng = world.entity("ground").tiles, random.Random(0)
    for _ in range(12):
        cell = tiles.cell_at(point := (rng.uniform(-90, 90), rng.uniform(-90, 90)))
        assert tiles.cell_at(tiles.position_of(cell)) == cell
        tiles[cell] = "sheet/0"
        assert len(world.colliders_at(point)) == 1
        assert world.entity("ground") in world.entities_at(tiles.position_of(cell))
        tiles[cell] = None
        assert not world.colliders_at(point) and not world.entities_at(point)


def test_bodies_water_and_paths_go_through_a_removed_tile(tmp_path):
    grid = {"cells": [20, 24], "rect": [0, -6, 5, 0]}
    world = map_world(
        tmp_path,
        [[1, 1, 1, 1, 1], [1, 0, 1, 0, 1], [1, 0, 1, 0, 1], [1] * 5, [1, 0, 0, 0, 1], [1] * 5],
        (),
        ball(at=(3.5, -2.7), radius=0.3),
        physics={"sleep_after": 0.1},
        fields={"solid": grid | {"distance": {"layers": ["default"]}}},
        fluids={"water": grid | {"obstacles": "solid", "fill": [[1, -3, 2, -2]]}},
    )
    handle = run(world, 20).handle
    assert handle.find_path((1.5, -1.5), (2.5, -4.5)) is None
    assert world.field("water.level")[16:].sum() == 0
    handle.entity("ground").tiles[1, 3] = handle.entity("ground").tiles[3, 3] = None
    assert handle.find_path((1.5, -1.5), (2.5, -4.5))
    assert run(world, 80).field("water.level")[16:].sum() > 12
    assert handle.entity("ball").position.y < -4


ATLASES = {"a": {"image": noise(8, 4), "grid": {"cell": [4, 4]}}}
ROWS = {"atlas": "a", "cell": [4, 4], "rows": [["0", "1", "0"], [None, "1"]]}


def test_a_region_of_tiles_follows_them_and_keeps_its_other_holes():
    wall = {"name": "wall", "tiles": ROWS, "shape": {"kind": "pixels"}, "collider": {}}
    world = art_world(wall, atlases=ATLASES).handle
    wall, points = world.entity("wall"), [(2, -2), (6, -2), (10, -2), (-6, -2)]
    for point in points[0], points[2]:
        wall.region.carve(circle(1.5), point)
    wall.tiles[0, 0], wall.tiles[1, 0], wall.tiles[-2, 0] = "1", None, "0"
    assert [len(world.colliders_at(point)) for point in points] == [1, 0, 0, 1]
    assert wall.tiles.cells("1") == [(0, 0), (1, 1)]


def test_other_keys_keep_the_changes_and_new_rows_replace_them():
    layer = art_world({"name": "a", "tiles": ROWS}, atlases=ATLASES).handle.entity("a")
    layer.tiles[40, 0] = "1"
    layer.set(tiles={"opacity": 0.5})
    assert layer.tiles.cells("1") == [(1, 0), (40, 0), (1, 1)]
    layer.set(tiles={"rows": [["1"]]})
    assert layer.tiles.cells() == [(0, 0)]


def test_mistakes_are_named(tmp_path):
    world = map_world(tmp_path, [[1]]).handle
    tiles = world.entity("ground").tiles
    with pytest.raises(LookupError, match="level has no tiles; its layers are level/ground"):
        world.entity("level").tiles  # noqa: B018
    with pytest.raises(LookupError, match='unknown tile "shet/1"'):
        tiles[0, 0] = "shet/1"
    for cell in (0.5, 1), 3, (1, 2**40):
        with pytest.raises(ValueError, match="a cell is two whole numbers"):
            tiles[cell]
    with pytest.raises(ValueError, match="changed cells are damaged"):
        world.entity("ground").set(tiles={"changed": [[0, 0, "abcd"]]})
