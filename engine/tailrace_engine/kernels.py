"""Which kernels a scene needs, so that they are compiled together and before its first tick.

This is a forecast. A kernel that it leaves out, such as one that only a script's raycast needs, is
compiled when it is first called.
"""

import functools
from collections.abc import Iterator, Sequence

import tailrace_engine.world  # noqa: F401  (a kernel is known once its module is imported)
from tailrace_runtime.jit.kernels import Kernel, kernels_in
from tailrace_scene.checks.expressions import checked
from tailrace_scene.core.references import DEFAULT_LAYER, VELOCITY
from tailrace_scene.cost import cost_of
from tailrace_scene.features.graphs import model as nodes
from tailrace_scene.model.entity import Entity
from tailrace_scene.model.scene import Scene

# Packages, modules and single kernels of the engine.
_ANY_SCENE = (
    "core.propagation",
    "features.physics.shapes",
    "features.physics.collision.tree",
    "features.physics.bodies.link_bodies",
    "features.physics.bodies.read_tables",
)
_BODIES = (
    "features.physics.bodies",
    "features.physics.collision",
    "features.physics.contacts",
    "features.physics.dynamics",
)
_CHARACTERS = "features.physics.characters", "features.physics.queries"
_FLOWS = (
    "core.geometry.distance.draw_solids",
    "features.fluid.covers",
    "features.fluid.obstacles",
    "features.fluid.rasteriser",
    "flow.advection.advector",
    "flow.advection.tracing",
    "flow.arithmetic",
    "flow.cut_cells",
    "flow.pressure.multigrid",
    "flow.pressure.projection",
    "flow.readout",
    "flow.regions",
    "flow.solids",
    "flow.splats",
)
_FILLED = "features.fluid.buoyancy", "flow.advection.budget"
_SURFACES = (
    "features.fluid.edges",
    "features.graphs.sleep",
    *(
        f"flow.surface.{module}"
        for module in (
            "advection", "air", "floating", "hulls", "pressure", "scalars", "squeezing",
            "transport", "volume", "walls",
        )
    ),
)  # fmt: skip
_AFLOAT = "features.fluid.displacement", "flow.pressure.coupling", "flow.pressure.friction"
_ICE_AND_STEAM = "features.fluid.ice", "flow.surface.phases", "flow.surface.steam"


def kernels_for(scene: Scene) -> list[Kernel]:
    if not scene._kernels:
        places = {*_ANY_SCENE, *_entities_places(scene), *_fields_places(scene)}
        scene._kernels.append(_kernels_in(frozenset(places)))
    found: list[Kernel] = scene._kernels[0]
    return found


def kernels_for_any_scene() -> list[Kernel]:
    return _kernels_in(frozenset(_ANY_SCENE))


def all_kernels() -> list[Kernel]:
    return kernels_in("tailrace_engine")


@functools.lru_cache(maxsize=256)
def _kernels_in(places: frozenset[str]) -> list[Kernel]:
    return kernels_in(*(f"tailrace_engine.{place}" for place in sorted(places)))


def _entities_places(scene: Scene) -> Iterator[str]:
    if scene.all_scripts() and not any(scene.physics.gravity):  # a game seen from above
        yield from ("features.pathfinding", "features.physics.queries")
    for entity in scene.all_entities():
        if entity.body or entity.chain or entity.character:
            yield from _BODIES
        if entity.character:
            yield from _CHARACTERS
        if entity.grass:
            yield from ("features.grass", "features.shapes")
        if entity.web:
            yield from ("features.webs", "features.shapes")
        if entity.particles and cost_of(scene).has_simulated_parts:
            yield from ("features.particles", "features.shapes")


def _fields_places(scene: Scene) -> Iterator[str]:
    """`fluids` and `wind` have been expanded into the fields and nodes that this looks at."""
    expanded = checked(scene)
    flows = {name: spec.flow for name, spec in expanded.fields.items() if spec.flow is not None}
    if expanded.plan.wind is not None:
        yield "features.wind"
    if expanded.fields:
        yield from ("features.fields", "flow.readout._to_halves")
    for flow in flows.values():
        yield from _FLOWS
        yield from _FILLED if flow.level is None else _SURFACES
        solid = expanded.fields[flow.obstacles].distance if flow.obstacles else None
        if solid is not None and _has_dynamic_body(_roots(scene), solid.layers, DEFAULT_LAYER):
            yield from _AFLOAT
    # Every fluid has a diffuse node, in case a script thickens it. At 0 that does nothing.
    thin = {name + VELOCITY for name, fluid in scene.fluids.items() if not fluid.viscosity}
    for step in expanded.plan.steps:
        match step.node:
            case nodes.Diffuse() if step.grid in thin:
                pass
            case nodes.Diffuse() if step.grid not in flows:
                yield "flow.diffusion"
            case nodes.Diffuse() if flows[step.grid].level is None:
                yield from ("flow.viscosity", "flow.no_slip")
            case nodes.Diffuse():
                yield "flow.surface.viscosity"
            case nodes.Vorticity():
                yield "flow.vorticity"
            case nodes.Pour():
                yield "flow.sources"
            case nodes.Phases() | nodes.Drift():
                yield from _ICE_AND_STEAM


def _roots(scene: Scene) -> list[Entity]:
    in_spaces = (entity for space in scene.worldspaces.values() for entity in space.entities)
    return [*scene.entities, *scene.prefabs.values(), *in_spaces]


def _has_dynamic_body(entities: Sequence[Entity], layers: Sequence[str], parents: str) -> bool:
    """Whether one is on any of some layers. An entity that names no layer is on its parent's."""
    for entity in entities:
        layer = entity.layer or parents
        is_dynamic = entity.body is not None and entity.body.kind == "dynamic"
        if (is_dynamic and layer in layers) or _has_dynamic_body(entity.children, layers, layer):
            return True
    return False
