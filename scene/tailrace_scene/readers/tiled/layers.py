"""A map's layers as entities."""

import json
from collections.abc import Sequence

import numpy as np

from tailrace_scene.core import limits
from tailrace_scene.core.json_size import fitted_json
from tailrace_scene.features.tiles.cells import FRAME_BITS, Cells
from tailrace_scene.features.tiles.solids import pack_solids, unpack_solids
from tailrace_scene.readers.source import within
from tailrace_scene.readers.tiled.build import Build, Inherited, name_apart, share
from tailrace_scene.readers.tiled.colliders import layer_colliders, tile_solids
from tailrace_scene.readers.tiled.objects import object_entities
from tailrace_scene.readers.tiled.palette import PaletteTile, hold_image, palette_tile_of
from tailrace_scene.readers.tiled.records import Described, Layer, Properties, css
from tailrace_scene.readers.tiled.syntax import Keys

_BLENDS = {"add": "additive", "multiply": "multiply", "darken": "min"}
_ENDLESS = {(True, False): "x", (False, True): "y", (True, True): "both"}


def layer_entities(build: Build, layers: Sequence[Layer], above: Inherited) -> list[Keys]:
    entities = []
    for layer in layers:
        with within(f'layer "{layer.name}"'):
            entities.append(_entity(build, layer, above))
    name_apart(entities)
    return entities


def properties_of(described: Described) -> Properties:
    facts: Properties = {"class": described.kind} if described.kind else {}
    return facts | described.properties


def _entity(build: Build, layer: Layer, above: Inherited) -> Keys:
    inherited, (x, y) = _inherited(build, layer, above), layer.offset
    entity: Keys = {
        "name": layer.name,
        "visible": layer.visible,
        "properties": properties_of(layer) or None,
        **build.layer(layer.properties),
    }
    if layer.type == "group":
        entity["children"] = layer_entities(build, layer.layers, inherited)
    elif layer.type == "objectgroup":
        entity["children"] = object_entities(build, layer, inherited)
    elif layer.type == "imagelayer":
        entity |= _image(build, layer, inherited)
    else:
        entity |= _tiles(build, layer, inherited)
        x += build.level.projection.origin_x
    # A group's factor is multiplied into its layers', so it has none of its own.
    if layer.type != "group" and inherited.parallax != (1, 1):
        origin = build.level.parallax_origin
        entity["parallax"] = inherited.parallax
        entity["parallax_origin"] = build.units(
            origin[0] - above.offset[0], origin[1] - above.offset[1]
        )
    return entity | {"position": build.units(x, y)}


def _inherited(build: Build, layer: Layer, above: Inherited) -> Inherited:
    tint = layer.tintcolor
    if tint and not tint.startswith("#"):
        build.warn(f'layer "{layer.name}": the tint "{tint}" has no #, so as in Tiled it is unused')
        tint = ""
    if layer.mode != "normal" and layer.mode not in _BLENDS:
        build.warn(
            f'layer "{layer.name}": the blend mode "{layer.mode}" is not supported, '
            "so it is drawn as normal"
        )
    return Inherited(
        above.times(css(tint)) if tint else above.tint,
        above.opacity * share(layer.opacity),
        _BLENDS.get(layer.mode, above.blend),
        (above.parallax[0] * layer.parallaxx, above.parallax[1] * layer.parallaxy),
        (above.offset[0] + layer.offset[0], above.offset[1] + layer.offset[1]),
        above.properties | layer.properties,
    )


def _image(build: Build, layer: Layer, inherited: Inherited) -> Keys:
    if not layer.image:
        return {}
    file = build.level.file
    if layer.transparentcolor:
        frame = build.palette.add_picture(layer.image, layer.transparentcolor, file)
        picture = {"atlas": build.atlas, "frame": frame}
    else:
        picture = {"image": hold_image(layer.image, file, build.declared.files)}
    endless = _ENDLESS.get((layer.repeatx, layer.repeaty))
    sprite = {**picture, **inherited.picture(), "pivot": (0, 1), "endless": endless}
    return {"sprite": sprite, "color": inherited.color()}


def _tiles(build: Build, layer: Layer, inherited: Inherited) -> Keys:
    given = Cells.of(build.level.blocks(layer))
    gids = np.unique(given.chunks)
    codes, used = np.zeros_like(gids), {}
    for index, gid in enumerate(gids.tolist()):
        if gid & FRAME_BITS:
            palette_tile = palette_tile_of(gid, build.tilesets)
            codes[index] = code = gid & ~FRAME_BITS | palette_tile.number
            used[code] = palette_tile
    if build.palette.atlas() is None:
        return {}
    cells = Cells(given.places, codes[np.searchsorted(gids, given.chunks)])
    reference = build.declared.files.hold("it", cells.pack(), Cells.unpack)
    colliders = layer_colliders(build, cells, used, inherited.properties)
    name_apart(colliders)
    keys: Keys = {"atlas": build.atlas, "cells": reference, **build.level.projection.keys}
    if solids := tile_solids(build, inherited.properties):
        keys["solids"] = build.declared.files.hold("it", pack_solids(solids), unpack_solids)
    return {
        "tiles": keys | inherited.picture(),
        "color": inherited.color(),
        "properties": _with_tile_properties(build, layer, list(used.values())) or None,
        "children": colliders,
    }


def _with_tile_properties(build: Build, layer: Layer, used: Sequence[PaletteTile]) -> Properties:
    own = properties_of(layer)
    by_frame: Properties = {
        palette_tile.frame: properties
        for palette_tile in used
        if (properties := properties_of(palette_tile.tile) | palette_tile.properties)
    }
    whole: Properties = {"tiles": by_frame, **own}
    if not fitted_json(json.dumps(whole), limits.PROPERTIES_BYTES_MAX):
        build.warn(f'layer "{layer.name}": its tiles\' properties are too large, and are left out')
        return own
    return whole if by_frame else own
