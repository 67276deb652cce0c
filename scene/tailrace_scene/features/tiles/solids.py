"""Which tiles of a layer are solid, kept so that a changed cell can have its colliders."""

from typing import Literal

from pydantic import JsonValue, TypeAdapter, ValidationError

from tailrace_scene.core.values import Part, Vector


class TileSolid(Part):
    """One collision shape, and the tiles that have it."""

    tiles: tuple[int, ...]
    """Each as a cell holds it, with no flags."""
    rings: tuple[tuple[Vector, ...], ...] | None
    """Its outline and holes, in pixels right and down from the middle of the tile as that is drawn.
    None fills the cell.
    """
    keys: dict[Literal["collider", "layer"], JsonValue]


_FILE = TypeAdapter(list[TileSolid])


def pack_solids(solids: list[TileSolid]) -> bytes:
    return _FILE.dump_json(solids)


def unpack_solids(content: bytes) -> dict[int, list[TileSolid]]:
    """Each tile's shapes. Raises ValueError."""
    try:
        solids = _FILE.validate_json(content)
    except ValidationError:
        raise ValueError("is not a list of tiles' collision shapes") from None
    by_tile: dict[int, list[TileSolid]] = {}
    for solid in solids:
        for tile in solid.tiles:
            by_tile.setdefault(tile, []).append(solid)
    return by_tile
