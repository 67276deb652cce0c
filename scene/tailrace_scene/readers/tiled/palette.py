"""A map's tilesets as one atlas."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from tailrace_scene.core import limits
from tailrace_scene.core.files.keys import Files, check_image
from tailrace_scene.core.normal_names import normal
from tailrace_scene.features.tiles.cells import FRAME_BITS
from tailrace_scene.readers.atlases.resolve import grid_rects
from tailrace_scene.readers.foreign import unused
from tailrace_scene.readers.source import Source, within
from tailrace_scene.readers.tiled.projection import Pair
from tailrace_scene.readers.tiled.records import Properties, Tile, Tileset
from tailrace_scene.readers.tiled.syntax import Keys, read_tiled

_PLAIN = Tile.model_construct(id=0)


@dataclass(frozen=True)
class PaletteTile:
    """One tile of a tileset."""

    frame: str
    number: int
    """Its code, as a cell holds it."""
    size: tuple[int, int]
    tile: Tile
    tileset: Tileset
    properties: Properties

    def fitted(self, width: float, height: float) -> tuple[Pair, Pair]:
        """Its size when drawn in a box, and the way from the box's centre to its own."""
        across, down = width / self.size[0], height / self.size[1]
        if self.tileset.fillmode == "preserve-aspect-fit":
            across = down = min(across, down)
        offset = self.tileset.tileoffset
        return (self.size[0] * across, self.size[1] * down), (offset.x * across, offset.y * down)

    def in_cell(self, cell: Pair) -> tuple[Pair, Pair]:
        """A frame's drawn size and shift."""
        box = cell if self.tileset.tilerendersize == "grid" else self.size
        (width, height), (x, y) = self.fitted(*box)
        return (width, height), (x + (box[0] - width) / 2, y - (box[1] - height) / 2)


Tilesets = list[tuple[int, dict[int, PaletteTile]]]
"""Each one's first global ID and its tiles, in the order of those IDs."""


class Palette:
    """Builds one atlas from a map's tilesets and images."""

    def __init__(self, files: Files, cell: Pair) -> None:
        self._files, self._cell = files, cell
        self._pages: dict[tuple[str, str, str | None], int] = {}
        self._frames: dict[str, Keys] = {}
        self._animations: dict[str, Keys] = {}
        self._names: set[str] = set()
        self._external: dict[str, dict[int, PaletteTile]] = {}

    def atlas(self) -> Keys | None:
        pages = [
            {"image": image, "color_key": key or None, "normal_map": normals}
            for image, key, normals in self._pages
        ]
        keys: Keys = {"pages": pages, "frames": self._frames, "animations": self._animations}
        return keys if self._frames else None

    def add_tilesets(self, tilesets: list[Tileset], holder: Source) -> Tilesets:
        ordered = sorted(tilesets, key=lambda tileset: tileset.firstgid)
        return [(tileset.firstgid, self._opened(tileset, holder)) for tileset in ordered]

    def add_picture(self, image: str, color_key: str, holder: Source) -> str:
        """Adds a whole image, and returns its frame."""
        page, size = self._page(image, color_key, holder, {})
        name = unused(normal(PurePosixPath(image.replace("\\", "/")).name), self._frames)
        self._frames[name] = {"rect": (0, 0, *size), "page": page}
        return name

    def _opened(self, tileset: Tileset, holder: Source) -> dict[int, PaletteTile]:
        if not tileset.source:
            with within(f'tileset "{tileset.name}"'):
                return self._palette_tiles(tileset, holder)
        file = holder.open_beside(tileset.source)
        if file.identity not in self._external:
            with within(file.path):
                self._external[file.identity] = self._palette_tiles(read_tiled(Tileset, file), file)
        return self._external[file.identity]

    def _palette_tiles(self, tileset: Tileset, file: Source) -> dict[int, PaletteTile]:
        prefix = unused(normal(tileset.name) or "tiles", self._names)
        self._names.add(prefix)
        tiles = {tile.id: tile for tile in tileset.tiles}
        palette_tiles = {}
        for number, (page, rect) in self._cuts(tileset, file).items():
            name, tile = f"{prefix}/{number}", tiles.get(number, _PLAIN)
            properties = tileset.tileproperties.get(number, tile.properties)
            palette_tile = PaletteTile(
                name, len(self._frames) + 1, rect[2:], tile, tileset, properties
            )
            drawn, shift = palette_tile.in_cell(self._cell)
            self._frames[name] = {"rect": rect, "page": page, "shift": shift}
            if drawn != palette_tile.size:
                self._frames[name]["drawn"] = drawn
            palette_tiles[number] = palette_tile
        if len(self._frames) > limits.FRAMES_MAX:
            raise ValueError(f"the map has more than the limit of {limits.FRAMES_MAX:,} tiles")
        for palette_tile in palette_tiles.values():
            if palette_tile.tile.animation:
                self._animations[palette_tile.frame] = _animation(palette_tile.tile, palette_tiles)
        return palette_tiles

    def _cuts(
        self, tileset: Tileset, file: Source
    ) -> dict[int, tuple[int, tuple[int, int, int, int]]]:
        """The page and rectangle of each tile."""
        if tileset.image:
            cell = tileset.tilewidth, tileset.tileheight
            if 0 in cell:
                raise ValueError("needs a tilewidth and a tileheight")
            page, size = self._page(
                tileset.image, tileset.transparentcolor, file, tileset.properties
            )
            rects = grid_rects(size, cell, tileset.margin, tileset.spacing)
            return {number: (page, rect) for number, rect in enumerate(rects)}
        cuts = {}
        for tile in tileset.tiles:
            if tile.image:
                page, (width, height) = self._page(tile.image, "", file, tile.properties)
                rect = tile.x, tile.y, tile.width or width, tile.height or height
                if rect[0] + rect[2] > width or rect[1] + rect[3] > height:
                    raise ValueError(
                        f"tile {tile.id} reaches outside the {width}x{height} image {tile.image}"
                    )
                cuts[tile.id] = page, rect
        return cuts

    def _page(
        self, image: str, color_key: str, holder: Source, properties: Properties
    ) -> tuple[int, tuple[int, int]]:
        reference = hold_image(image, holder, self._files)
        named = properties.get("normal_map")
        normals = (
            hold_image(named, holder, self._files) if named and isinstance(named, str) else None
        )
        page = self._pages.setdefault((reference, color_key, normals), len(self._pages))
        return page, self._files.image_size(reference)


def hold_image(image: str, holder: Source, files: Files) -> str:
    file = holder.open_beside(image)
    return files.hold(str(file.path), file.content, check_image)


def palette_tile_of(gid: int, tilesets: Tilesets) -> PaletteTile:
    gid &= FRAME_BITS
    for first, palette_tiles in reversed(tilesets):
        if first <= gid:
            if gid - first in palette_tiles:
                return palette_tiles[gid - first]
            break
    raise ValueError(f"unknown tile {gid}: no tileset has it")


def _animation(tile: Tile, palette_tiles: dict[int, PaletteTile]) -> Keys:
    frames, durations_ms = [], []
    for step in tile.animation:
        if step.tileid not in palette_tiles:
            raise ValueError(f"the animation of tile {tile.id} shows an unknown tile {step.tileid}")
        frames.append(palette_tiles[step.tileid].frame)
        durations_ms.append(step.duration or 1)
        if not step.duration:  # Tiled stays for ever on a frame that has no duration
            return {"frames": frames, "duration_ms": durations_ms, "mode": "once"}
    return {"frames": frames, "duration_ms": durations_ms}
