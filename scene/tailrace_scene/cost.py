"""What a scene will cost to run, roughly, on one modest core."""

from dataclasses import dataclass
from functools import partial

from tailrace_scene.checks.expressions import checked
from tailrace_scene.core import limits
from tailrace_scene.core.drawable import Surroundings
from tailrace_scene.core.files.images import decoding_s, web_image_pixels
from tailrace_scene.features.shapes.model import Pixels, Polygon, Rounded
from tailrace_scene.model.entity import Entity
from tailrace_scene.model.scene import Scene

# The checkpoint period follows from these, so a change to one changes new sessions' digests.
_TICK_S = 100e-6
_BODY_S = 2e-6
_SCRIPT_S = 50e-6
_CHARACTER_S = 500e-6
_NODE_S = 30e-6
_CELL_OPERATION_S = 0.3e-9
_DISTANCE_S = 1e-9  # from one cell to one shape
_SOUND_BYTE_LOAD_S = 2e-7  # to decode a compressed file, for its length
_ENTITY_LOAD_S = 30e-6
_CORNER_LOAD_S = 60e-6  # of a polygon that collides
_REGION_LOAD_S = 5e-3  # for a small one

_DRAG_S = 3e-6
_OUTLINE_S = 2e-6  # of a body, for each set of layers that particles collide with
_ART_WIDTH = 16  # units; a guess for a sprite or tiles, whose pictures are not read here


@dataclass(frozen=True)
class Cost:
    """A scene's size, and estimates of its time to load and to run a tick."""

    entities: int
    bodies: int
    cells: int
    tick_s: float
    load_s: float
    decoding_s: float
    """The part of `load_s` that goes on images, which falls to whoever draws the scene."""
    has_simulated_parts: bool
    """Whether it has wind, drag, or a drawn component that is simulated."""

    def __str__(self) -> str:
        counts = f"{self.bodies:,} bodies and {self.cells:,} cells"
        return f"an estimated {self.tick_s * 1000:.3g} ms a tick, with {counts}"


def cost_of(scene: Scene) -> Cost:
    """Estimates a scene's cost, once for each scene. What scripts will spawn is not known."""
    if not scene._cost:
        scene._cost.append(_weigh(scene))
    found: Cost = scene._cost[0]
    return found


def _weigh(scene: Scene) -> Cost:
    entities = bodies = shapes = 0
    load_s = 0.0
    tick_s = _TICK_S + _SCRIPT_S * len(scene.scripts)
    for entity in scene.all_entities():
        entities += 1
        shapes += entity.shape is not None
        if isinstance(shape := entity.shape, Polygon) and entity.collider:
            load_s += _CORNER_LOAD_S * (len(shape.points) + sum(map(len, shape.holes)))
        load_s += _REGION_LOAD_S * isinstance(shape, Pixels)
        bodies += (entity.body is not None) + (entity.chain.links if entity.chain else 0)
        tick_s += _SCRIPT_S * len(entity.scripts) + _CHARACTER_S * bool(entity.character)
    graphs = checked(scene)
    tick_s += _BODY_S * bodies + _NODE_S * len(graphs.plan.steps) + _CELL_OPERATION_S * graphs.cost

    cells = {name: spec.cells[0] * spec.cells[1] for name, spec in graphs.fields.items()}
    # With no reach, every shape is measured from every cell: once, or each tick if it moves.
    reachless = sum(
        cells[name]
        for name, spec in graphs.fields.items()
        if spec.distance is not None and spec.distance.reach is None
    )
    tick_s += _DISTANCE_S * reachless * bodies
    load_s += _ENTITY_LOAD_S * entities + _DISTANCE_S * reachless * shapes

    files = scene.sound_file_ids()
    load_s += _SOUND_BYTE_LOAD_S * sum(len(scene.files.get(key, b"")) for key in files)

    more_tick_s, more_load_s = _component_costs(scene, bodies)
    tick_s, load_s = tick_s + more_tick_s, load_s + more_load_s
    if (wind := graphs.plan.wind) is not None:
        load_s += _CELL_OPERATION_S * wind.cost * limits.WIND_SETTLING_STEPS
    has_simulated_parts = more_tick_s > 0 or wind is not None
    images = ((web_image_pixels(file), len(file)) for file in scene.files.values())
    images_s = sum(decoding_s(pixels, size) for pixels, size in images if pixels)
    return Cost(
        entities,
        bodies,
        sum(cells.values()),
        tick_s,
        load_s + images_s,
        images_s,
        has_simulated_parts,
    )


def _component_costs(scene: Scene, bodies: int) -> tuple[float, float]:
    """What drawn components and drag add to a tick, and to loading."""
    tick_s = load_s = 0.0
    collisions = set()
    for entity in scene.all_entities():
        for part in entity.drawables():
            estimate = part.estimate(Surroundings(bodies, partial(_width, entity)))
            tick_s, load_s = tick_s + estimate.tick_s, load_s + estimate.load_s
        if entity.particles and entity.particles.collide:
            collisions.add(entity.particles.collide.layers)
        if entity.body and entity.body.drag:
            tick_s += _DRAG_S
        if entity.chain and entity.chain.drag:
            tick_s += _DRAG_S * entity.chain.links
    return tick_s + _OUTLINE_S * bodies * len(collisions), load_s


def _width(entity: Entity) -> float:
    """The width of the shapes and the art in an entity's tree, side by side."""
    width = float(_ART_WIDTH * bool(entity.sprite or entity.tiles))
    if isinstance(entity.shape, Rounded):
        width = 2 * entity.shape.rounded_box().half_width
    elif isinstance(entity.shape, Polygon):
        xs = [x for x, _ in entity.shape.points]
        width = max(xs) - min(xs)
    return abs(entity.scale[0]) * (width + sum(map(_width, entity.children)))
