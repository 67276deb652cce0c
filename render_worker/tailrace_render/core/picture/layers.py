"""The entities of some layers, drawn into a texture. A distance field is one such."""

import hashlib
from collections.abc import Hashable, Mapping
from dataclasses import dataclass

import numpy as np

from tailrace_render.core.canvas import Canvas
from tailrace_render.core.drawing.compositor import Compositor
from tailrace_render.core.drawing.context import DrawContext, DrawFilter
from tailrace_render.core.drawing.draw_list import Items
from tailrace_render.core.drawing.materials import MaterialProgram
from tailrace_render.core.feature import ItemSource, entity_items
from tailrace_render.core.gl.objects import Surface
from tailrace_render.core.projection import Projection
from tailrace_runtime.arrays import Array
from tailrace_runtime.sections.art import OrderSection, RowsSection
from tailrace_runtime.sections.fields import FigureDistanceSection
from tailrace_runtime.sections.shapes import ShapesSection
from tailrace_scene.core.outline import on_layers


@dataclass(frozen=True)
class LayerTexture:
    name: str
    version: int
    layer_mask: int
    programs: Mapping[int, MaterialProgram] | MaterialProgram
    clear: tuple[float, ...]
    channels: int = 4
    dtype: str = "f4"
    is_smooth: bool = True
    items: ItemSource = entity_items

    @property
    def all_programs(self) -> list[MaterialProgram]:
        return (
            [self.programs]
            if isinstance(self.programs, MaterialProgram)
            else list(self.programs.values())
        )

    @property
    def reads(self) -> tuple[str, ...]:
        return tuple(read for program in self.all_programs for read in program.reads)


def draw_layers(layers: LayerTexture, view: Projection, canvas: Canvas) -> Surface:
    snapshot = canvas.snapshot
    defines, is_distance = ("UNBOUNDED",) * (layers.dtype == "f4"), layers.channels == 1
    figures = snapshot.all(FigureDistanceSection).get(layers.name)

    def picks(rows: ShapesSection | RowsSection) -> Array:
        picked = on_layers(rows.layers, layers.layer_mask)
        return (
            picked if figures is None else picked & np.isin(rows.ids, figures.carved, invert=True)
        )

    draw_filter = DrawFilter(
        picks, layers.programs, defines, ("layers", layers.name), (layers.layer_mask, figures)
    )
    context = DrawContext(
        canvas,
        view,
        draw_filter,
        None if is_distance or not canvas.resolved_view else canvas.resolved_view.centre,
    )
    groups = list(layers.items(context))
    inputs = (
        layers.version,
        context.state,
        *(order.version for order in snapshot.all(OrderSection).values()),
        figures and figures.version,
        *(_digest(group) for group in groups),
    )

    def draw(surface: Surface) -> None:
        surface.smooth(layers.is_smooth)
        surface.framebuffer.use()
        surface.framebuffer.clear(color=(layers.clear * 4)[:4])  # type: ignore[arg-type]
        if figures is not None:
            surface.texture.write(figures.values)
        Compositor(context, groups).draw()

    return canvas.keep(("layers", layers.name), view, inputs, draw, layers.channels, layers.dtype)


def _digest(group: Items) -> Hashable:
    """So that what moves on other layers redraws nothing."""
    arrays = group.instances, group.sort_orders, group.ties
    digest = hashlib.blake2b(b"".join(array.tobytes() for array in arrays)).digest()
    return object() if group.look is None else (group.look, group.blend, group.clip, digest)
