"""The screens, over the picture of the world."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from tailrace_render.core.canvas import Canvas
from tailrace_render.core.damage.history import KeptTarget
from tailrace_render.core.damage.region import Damage
from tailrace_render.core.drawing.changes import DrawnList
from tailrace_render.core.drawing.compositor import Compositor
from tailrace_render.core.drawing.context import DrawContext, DrawFilter
from tailrace_render.core.drawing.materials import programs_of
from tailrace_render.core.feature import entity_items
from tailrace_render.core.gl.objects import Surface
from tailrace_render.core.passes import Pass
from tailrace_render.core.picture.color import material_reads
from tailrace_render.core.picture.frame import FRAME
from tailrace_render.core.projection import Projection
from tailrace_render.features.ui.atlas import Painter
from tailrace_render.features.ui.clip import draw_clipped
from tailrace_render.features.ui.followers import follower_steps
from tailrace_render.features.ui.plan import Batch, ClippedStep, HeldStep, Step, plan_of
from tailrace_render.features.ui.quads import Shape
from tailrace_runtime.paints import assets_of, paints_of
from tailrace_runtime.sections.viewing import HeldSection
from tailrace_runtime.snapshot import Snapshot

HUD = "hud"


def hud_passes(snapshot: Snapshot) -> Iterator[Pass]:
    yield Pass((FRAME, *material_reads(snapshot)), HUD, _draw)


class _Held(NamedTuple):
    """The tree that an element holds. It is clipped to the element's shape."""

    compositor: Compositor
    shape: Shape
    opacity: float

    def draw(self, _: Surface) -> None:
        self.compositor.draw()


class _Record(NamedTuple):
    """What a kept target shows."""

    frame_revision: int
    plan: list[Step]
    trees: dict[int, DrawnList]


def hud_plan(canvas: Canvas) -> list[Step]:
    """What the frame has of the screens. For a client that shows them itself, it is often empty."""
    view = canvas.resolved_view
    assert view is not None and canvas.view_spec is not None
    if not (view.arrangement.elements or view.arrangement.templates):
        return []
    assets, mode = assets_of(canvas.snapshot), canvas.view_spec.hud
    plan = plan_of(view, mode, paints_of(view.arrangement, assets, view.sticks))
    return [*follower_steps(view, assets), *plan] if mode == "drawn" and view.followers else plan


def _draw(canvas: Canvas) -> Surface:
    frame = canvas.surfaces[FRAME]
    if not (plan := hud_plan(canvas)):
        return frame
    assert canvas.view is not None
    assets = assets_of(canvas.snapshot)
    steps = (step for step in plan if isinstance(step, HeldStep))
    held = {step.index: tree for step in steps if (tree := _held_tree(canvas, step))}

    def draw_rows(step: ClippedStep, target: Surface) -> None:
        painter = Painter(canvas.gl, target, assets)
        for batch in step.batches:
            painter.draw(batch)

    def draw_on(target: Surface) -> None:
        painter = Painter(canvas.gl, target, assets)
        for step in plan:
            if isinstance(step, Batch):
                painter.draw(step)
            elif isinstance(step, ClippedStep):
                draw_clipped(canvas.gl, target, step.shape, 1, partial(draw_rows, step))
            elif (tree := held.get(step.index)) is not None:
                draw_clipped(canvas.gl, target, tree.shape, tree.opacity, tree.draw)

    source = canvas.kept_holding(frame)
    if source is None or (kept := canvas.kept(HUD, canvas.view)) is None:
        draw_on(frame)
        return frame
    trees = {index: DrawnList(tree.compositor) for index, tree in held.items()}
    record = _Record(source.revision, plan, trees)
    damage = _damage(kept.begin(), record, source, held)
    for area in damage.areas():
        kept.surface.copy_from(frame, [area])
        with kept.surface.within(area):
            draw_on(kept.surface)
    kept.finish(record, damage)
    return kept.surface


def _damage(
    last: _Record | None, record: _Record, frame: KeptTarget, held: dict[int, _Held]
) -> Damage:
    size = frame.surface.texture.size
    if last is None or last.plan is not record.plan or last.trees.keys() != record.trees.keys():
        return Damage.whole(size)
    damage = Damage(size)
    damage.include(frame.damage_since(last.frame_revision))
    for index, tree in record.trees.items():
        if areas := tree.damage_since(last.trees[index]).areas():
            damage.add(np.array(areas), held[index].shape.area)
        if tree.is_blurred and damage:  # which needs the whole of its target
            return Damage.whole(size)
    return damage


def _held_tree(canvas: Canvas, step: HeldStep) -> _Held | None:
    """None if it is out of view."""
    index, radius = step.index, step.paint.radius
    resolved_view = canvas.resolved_view
    assert resolved_view is not None
    viewport, holder = resolved_view.arrangement.viewport, resolved_view.arrangement.elements[index]
    assert holder.held is not None
    own = Projection.of_screen(viewport, holder.to_screen)
    if (shape := Shape.of(own, (0, 0, holder.width, holder.height), radius)) is None:
        return None
    ids = canvas.snapshot.one(HeldSection).ids_in(holder.held)
    view = Projection.of_screen(viewport, resolved_view.held[index])
    draw_filter = DrawFilter(
        lambda rows: np.isin(rows.ids, ids),
        programs_of(canvas.snapshot),
        name=("held", index),
        version=ids.tobytes(),
    )
    centre = resolved_view.held[index].inverse()(
        *holder.to_screen(holder.width / 2, holder.height / 2)
    )
    context = DrawContext(canvas, view, draw_filter, centre)
    return _Held(Compositor(context, entity_items(context)), shape, step.paint.opacity)
