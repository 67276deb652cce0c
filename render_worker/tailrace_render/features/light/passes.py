"""The passes of a lit picture. Materials can read most of them, by the same names."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tailrace_render.core.canvas import Canvas
from tailrace_render.core.damage.history import KeptTarget
from tailrace_render.core.damage.region import Damage
from tailrace_render.core.feature import DRAW_LIST
from tailrace_render.core.filters.blur import blurred, steady_half
from tailrace_render.core.filters.cover import cover
from tailrace_render.core.gl.objects import Surface
from tailrace_render.core.kernels import require_kernels
from tailrace_render.core.passes import Pass
from tailrace_render.core.picture.color import background_of, picture_target
from tailrace_render.core.picture.frame import PICTURE
from tailrace_render.features.light.direct import Direct
from tailrace_render.features.light.grids import Grids
from tailrace_render.features.light.lamps import Lamps
from tailrace_render.features.light.parts import Parts, nothing
from tailrace_render.features.light.total import solid_texels, total_light
from tailrace_runtime.sections.light import LightingSection
from tailrace_runtime.snapshot import Snapshot

_SHADING, _BLOOM = (Path(__file__).with_name(f"{name}.glsl") for name in ("shading", "bloom"))
_PARTS = "lit", "backdrop", "unlit", "glow", "normals"
_RELIEF = "direct", "solid", "lean_x", "lean_y"  # which only normal maps need
_TIGHT_SHARE = 0.3  # of a bloom's radius


def light_passes(snapshot: Snapshot) -> Iterator[Pass]:
    if (lighting := snapshot.all(LightingSection).get("")) is None:
        return
    yield Pass((), "solid", solid_texels)
    yield Pass((), "direct", _direct)
    yield Pass((), "indirect", _indirect)
    yield Pass(("direct", "indirect", "solid"), "light", total_light)

    drawn = (DRAW_LIST,)
    yield Pass(drawn, "backdrop", lambda canvas: canvas.shared(Parts).backdrop())
    yield Pass(drawn, "lit", lambda canvas: canvas.shared(Parts).lit())
    yield Pass(drawn, "unlit", lambda canvas: canvas.shared(Parts).unlit())
    yield Pass(drawn, "glow", lambda canvas: canvas.shared(Parts).glowing())
    yield Pass(("lit", "backdrop"), "albedo", _albedo)

    yield Pass(drawn, "normals", lambda canvas: canvas.shared(Parts).normals())
    yield Pass(drawn, "lean_x", partial(_lean, "x"))
    yield Pass(drawn, "lean_y", partial(_lean, "y"))

    surfaces = "light", "lit", "backdrop", "glow", "normals", *_RELIEF
    yield (
        Pass(surfaces, "bloom", partial(_bloom, surfaces))
        if lighting.spec.bloom
        else Pass((), "bloom", nothing)
    )
    everything = *surfaces, "unlit", "bloom"
    yield Pass(everything, PICTURE, partial(_picture, everything))


def _direct(canvas: Canvas) -> Surface:
    return canvas.shared(Direct).on("direct", canvas.shared(Grids).direct, with_decals=True)


def _lean(axis: str, canvas: Canvas) -> Surface:
    if not canvas.shared(Parts).has_normals:
        return nothing(canvas)
    return canvas.shared(Direct).leaning(axis, canvas.shared(Grids).direct)


def _indirect(canvas: Canvas) -> Surface:
    spec = canvas.snapshot.one(LightingSection).spec
    bounces, glows = spec.bounce and spec.occluders, spec.glow and spec.glowing
    if not (bounces or glows or canvas.shared(Lamps).sky.any()):
        return nothing(canvas)
    require_kernels("tailrace_render.features.light.transport")
    from tailrace_render.features.light.indirect import indirect_light

    return indirect_light(canvas)


def _albedo(canvas: Canvas) -> Surface:
    _shade(canvas, target := picture_target(canvas, None), ("lit", "backdrop"), "ALBEDO")
    return target


def _bloom(reads: tuple[str, ...], canvas: Canvas) -> Surface:
    bloom = canvas.snapshot.one(LightingSection).spec.bloom
    assert bloom is not None and canvas.view is not None
    narrow, broad = _TIGHT_SHARE * bloom.radius / 2, bloom.radius / 2
    half = steady_half(canvas.view, narrow, broad)
    _shade(canvas, excess := canvas.target(half, "f4"), reads, "EXCESS")
    tight, view = blurred(canvas, excess, half, narrow)
    wide, _ = blurred(canvas, tight, view, broad)
    target = canvas.target(view, "f4")
    cover(canvas, target, _BLOOM, tight=tight, wide=wide, strength=bloom.strength)
    return target


def _picture(reads: tuple[str, ...], canvas: Canvas) -> Surface:
    assert canvas.view is not None
    kept = canvas.kept(PICTURE, canvas.view)
    target = picture_target(canvas, None) if kept is None else kept.surface
    damage, record = Damage.whole(canvas.view.size), None
    if kept is not None:
        damage, record = _picture_damage(canvas, kept)
    exact = [*_PARTS, *["light"] * canvas.shared(Grids).is_aligned]
    for name in exact:  # their texels are the picture's, and the nearest is quicker to read
        canvas.surfaces[name].smooth(False)
    for area in damage.areas():
        with target.within(area):
            _shade(
                canvas, target, reads, canvas.snapshot.one(LightingSection).spec.tone_map.upper()
            )
    for name in exact:
        canvas.surfaces[name].smooth(True)
    if kept is not None:
        kept.finish(record, damage)
    return target


def _picture_damage(canvas: Canvas, kept: KeptTarget) -> tuple[Damage, object]:
    """With what the next frame's is worked out from. Under the same light, it is the parts'."""
    lighting, size = canvas.snapshot.one(LightingSection), kept.surface.texture.size
    held = {name: canvas.kept_holding(canvas.surfaces[name]) for name in _PARTS}
    parts = {name: part for name, part in held.items() if part is not None}
    setting = canvas.view, background_of(canvas), canvas.surfaces["light"].content, *parts
    last, damage = kept.begin(), Damage(size)
    record = setting, {name: part.revision for name, part in parts.items()}
    if last is None or last[0] != setting:
        return Damage.whole(size), record
    for name, part in parts.items():
        damage.include(part.damage_since(last[1][name]))
    return Damage.whole(size) if damage and lighting.spec.bloom else damage, record


def _shade(canvas: Canvas, target: Surface, reads: tuple[str, ...], mode: str) -> None:
    spec, empty = canvas.snapshot.one(LightingSection).spec, nothing(canvas)
    surfaces = {name: canvas.surfaces[name] for name in reads if canvas.surfaces[name] is not empty}
    if "normals" not in surfaces:
        surfaces = {name: surfaces[name] for name in surfaces if name not in _RELIEF}
    cover(
        canvas,
        target,
        _SHADING,
        [mode, *map(str.upper, surfaces)],
        "none",
        background=background_of(canvas)[:3],
        ambient=tuple(canvas.shared(Lamps).ambient),
        exposure=spec.exposure,
        threshold=spec.bloom.threshold if spec.bloom else 0,
        glow_strength=spec.glow,
        **surfaces,
    )
