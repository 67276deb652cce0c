"""A checkpoint and the inputs after it give the world that ran straight through."""

import random

import numpy as np
import pytest

from tailrace import Viewport
from tailrace.script import KeyEvent, PointerEvent, Script, Vec
from tailrace_cli.sources import EXAMPLES
from tailrace_engine.core.inputs import Aimed, Seated
from tailrace_engine.world import Checkpoint
from tailrace_runtime.arrays import pack_arrays, unpack_arrays
from tailrace_sim.history.retention import retained
from tests.features.fluid.basins import basin, crate
from tests.features.ui.screens import element, screen
from tests.pictures import art_world, noise
from tests.worlds import ball, block, box, circle, example_world, floor, handle, make_world, run

PERIOD, TICKS = 12, 50


def play(world):
    """Seeded inputs for each tick, which grab bodies, stir and hold keys."""
    rng, entities = random.Random(1), world.entities
    places = entities.transforms.position[entities.hierarchy.body_rows].tolist() or [(0, 0)]
    inputs = {1: [Seated(1, Viewport(800, 600)), KeyEvent(1, "ArrowRight", True)]}
    for tick in range(2, TICKS + 1):
        x, y = rng.choice(places)
        action = {2: "down", 9: "up"}.get(tick % 10, "move")
        inputs[tick] = [PointerEvent(1, action, (x + rng.choice([0, 0.3]), y), rng.randrange(2))]
    return inputs


def check_restores(make, play=play):
    straight = make()
    if not len(straight.entities.tree):
        straight.start()
    inputs, digests, checkpoints = play(straight), {}, []
    for tick in range(1, TICKS + 1):
        checkpoints += filter(None, [straight.step(inputs[tick])])
        digests[tick] = straight.digest()
    assert len(set(digests.values())) == TICKS
    assert len(checkpoints) == TICKS // PERIOD
    for checkpoint in checkpoints:
        restored = make()
        restored.restore(checkpoint)
        assert restored.digest() == digests[checkpoint.tick]
        # Reading a world must not change it, so this one is only read near the end.
        for tick in range(checkpoint.tick + 1, TICKS + 1):
            restored.step(inputs[tick])
        assert restored.digest() == digests[TICKS]


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_example_restores_to_the_bit(name):
    check_restores(lambda: example_world(name, 7, PERIOD))


class Meddler(Script):
    total: float = 0

    def on_tick(self, world):
        self.total += world.random.gauss(0, 1) + sum(len(p.keys) for p in world.players.values())
        world.entity("floor").rotation_deg = self.total / 20
        world.entity("ball").color = f"rgb({world.random.randrange(255)} 0 0)"
        world.camera.position = (self.total, 0)


def meddled(seed=0):
    balls = [ball(at=(0, 0.5)), ball("other", (0.2, 1.5))]
    return make_world(
        floor(), *balls, using=[Meddler], scripts=[{"use": "Meddler"}], period=PERIOD, seed=seed
    )


class Showman(Script):
    """Uses every kind of state that a game can have."""

    ids: set[int] = set()  # noqa: RUF012
    notes: dict = {}  # noqa: RUF012

    def on_start(self, world):
        self.ids.update([7, 15])
        world.every(5, self.juggle, "red")
        world.every(3, self.note, (4, 4), {b"a", b"b"})
        self.notes["twice"] = self.notes[None] = np.zeros(2, np.uint8)

    def note(self, world, cell, letters):
        self.notes[cell] = self.notes.get(cell, frozenset()) | letters
        self.notes[None] += 1
        self.ids ^= {world.tick * 8 % 56}
        world.entity("hero").properties["seen"] = [*self.ids, int(self.notes["twice"][0])]

    def juggle(self, world, color):
        crate = world.spawn("crate", position=(world.random.uniform(-1, 1), 0.4))
        world.tween(crate, 17, color=color)
        world.after(16, self.drop, crate.id)
        world.after(14, crate.apply_impulse, (0, 0.1))
        world.field("heat").paint(crate.position, 0.5, 1, add=True)
        if world.tick == 35:
            world.game.worldspace = "second"

    def drop(self, world, crate):
        world.find()[world.find().ids == crate].destroy()

    def on_tick(self, world):
        world.entity("hero").velocity = (4, world.entity("hero").velocity[1])

    def on_contact(self, world, contact):
        world.emit("touch", contact.began)


def test_joints_contacts_characters_timers_and_worldspaces_are_restored():
    rooms = {"a": {"rect": [-9, -9, 1, 9]}, "b": {"rect": [1, -9, 9, 9]}}
    keys = {
        "scripts": [{"use": "Showman"}],
        "physics": {"sleep_after": 0.1},
        "camera": {"follow": "hero"},
        "prefabs": {"crate": {"shape": box(0.4, 0.4), "collider": {}, "body": {}}},
        "worldspaces": {name: {"rooms": rooms} for name in ("first", "second")},
        "fields": {"heat": {"cells": [8, 8], "rect": [-2, -2, 2, 2]}},
    }
    entities = [
        floor(),
        {
            "name": "hero",
            "position": [0, 0.6],
            "shape": box(0.5, 1),
            "collider": {},
            "character": {},
        },
        {"position": [-4, 3], "chain": {"end": [2, 0], "links": 4, "loose": True}},
        {"position": [6, 1.5], "shape": box(2, 1), "collider": {"one_way": True}},
        ball(at=(6, 0.5), velocity=[0, 5]),
        ball("sleeper", (9, 0.5)),
    ]
    check_restores(lambda: make_world(*entities, using=[Showman], period=PERIOD, **keys))


def test_a_free_surface_is_restored_with_its_bodies_ice_and_steam():
    heaters = [
        {"position": [-0.8, -0.3], "radius": 0.2, "temperature": -20},
        {"position": [0.8, -0.5], "radius": 0.15, "temperature": 150},
        {"position": [0.5, 0.5], "radius": 0.08, "velocity": [-1, -2], "color": "red"},
    ]
    keys = {
        "temperature": {"freezes_at": 0, "boils_at": 100, "conduction": 0.01},
        "emitters": heaters,
        "drains": [{"position": [0, -0.6], "radius": 0.1, "rate": 0.1}],
        "scene": {"period": PERIOD, "scripts": [{"use": "Grab"}, {"use": "Stir"}]},
    }
    grain = ball("grain", (0.3, 0.1), 0.02, density=0.5)
    check_restores(lambda: basin(crate(0.5, 0.2, 20), grain, **keys))


class Tally(Script):
    total: Vec = Vec()


class Warden(Script):
    """Bends time, changes tiles and sends a crowd after them."""

    def on_start(self, world):
        world.every(2, self.build)
        world.every(5, self.bend, real_time=True)

    def bend(self, world):
        world.time_scale = [0.3, 0, 2.5, 0.07, 1, 0.6][world.tick // 5 % 6]
        world.camera.shake(0.2, 9, real_time=world.tick % 2)
        world.camera.offset = world.time, 0
        world.tween(
            world.entity("yard"), 8, opacity=world.random.random(), real_time=world.tick % 3
        )

    def build(self, world):
        world.entity("wall").tiles[world.random.randrange(3), 0] = world.random.choice(["0", None])
        sparks = {"bursts": [{"count": 3}], "lifetime": 0.1, "simulated": True}
        world.spawn(particles=sparks | {"destroy_when_done": True}, parent=world.entity("yard"))

    def on_tick(self, world):
        world.script(Tally).total += world.find_path((2, 3), (2, 0.6))[1]
        crowd = world.find(prefab="rat")
        crowd.velocities = 3 * world.flow_field((2, 0.6), 0.2).sample(crowd)


def test_game_time_tiles_paths_shakes_and_fades_are_restored():
    grid = {"cells": [16, 16], "rect": [-4, 0, -2, 2]}
    tiles = {"atlas": "a", "cell": [4, 4], "rows": [["0", "0", "0"]]}
    keys = {
        "pixels_per_unit": 4,
        "atlases": {"a": {"image": noise(4, 4), "grid": {"cell": [4, 4]}}},
        "prefabs": {"rat": {"shape": circle(0.2), "collider": {}, "body": {}}},
        "fields": {"solid": grid | {"distance": {"layers": ["default"]}}},
        "fluids": {"water": grid | {"obstacles": "solid", "fill": [[-4, 0, -3, 1]]}},
        "scripts": [{"use": "Warden"}, {"use": "Tally"}],
    }
    entities = [
        floor(),
        {
            "name": "wall",
            "position": [0.5, 2.3],
            "tiles": tiles,
            "shape": {"kind": "pixels"},
            "collider": {},
        },
        {
            "name": "yard",
            "y_sort": True,
            "children": [{"prefab": "rat", "position": [x, 3]} for x in (1, 2)],
        },
        block(-3.7, 1, -3.3, 1.3, body={"density": 0.5}),
        block(6, 0, 7, 1, body={}),
        block(8, 1, 8.5, 2, character={}),
    ]
    check_restores(lambda: art_world(*entities, using=[Warden, Tally], period=PERIOD, **keys))


class Director(Script):
    def on_join(self, world, player):
        player.camera.set_speeds(position=1, zoom=0.5)
        player.camera.move_to((3, 3), zoom=2)
        player.camera.aperture = 0.5
        player.hud.set_held("slot", "ball")
        player.hud.show_screen("late")

    def on_input(self, world, event):
        world.emit("heard", repr(event))

    def on_tick(self, world):
        world.hud.set_transform("slot", offset=(world.tick // 20, 0))
        for player in world.players.values():
            world.entity("ball").velocity = player.layout.screen_to_world(
                *player.layout.rect("slot")[:2]
            )


def test_screens_cameras_and_held_controls_are_restored():
    slot = element("panel", "slot", (0, 200), holds={"entity": "floor", "rect": [-1, -1, 1, 1]})
    controls = element("stick", "walk", keys="wasd"), element("slider", "gain", (200, 0))
    keys = {"screens": [screen(slot, *controls), screen(name="late", visible=False)]}

    def drags(world):
        inputs = {tick: [] for tick in range(TICKS + 1)} | {1: [Seated(1, Viewport(800, 600))]}
        for pointer, name in enumerate(["walk", "gain", "slot"]):
            down = PointerEvent(1, "down", (0, 0), pointer)
            inputs[2].append(Aimed(1, down, name, (0.5, 0.5)))
            inputs[30].append(PointerEvent(1, "move", (0, 0), pointer, screen=(280, 20)))
            inputs[45].append(PointerEvent(1, "up", (0, 0), pointer))
        return inputs

    scripts = [{"use": "Director"}]
    check_restores(
        lambda: make_world(
            floor(), ball(), using=[Director], scripts=scripts, period=PERIOD, **keys
        ),
        drags,
    )


class Tuner(Script):
    def on_tick(self, world):
        if world.tick == 5:
            world.graph("g")["gain"] = 3
            world.graph("water")["viscosity"] = 0.02
            world.material("m")["glow"] = 0.5
        world.emit("read", [world.graph("g")["total"], world.material("m")["glow"]])


def test_graphs_params_and_the_load_of_water_on_bodies_are_restored():
    grid = {"cells": [32, 32], "rect": [-2, 0, 2, 4]}
    edges = {"left": {"inflow": ["1 + sin(9 * t)", 0]}, "right": "open"}
    nodes = [
        {"out": "f", "expr": "f * 0.5 + gain * noise(position, t) + total / 9999"},
        {"advect": "f", "by": "water.velocity"},
        {"reduce": "f.x", "into": "total"},
    ]
    keys = {
        "fields": {
            "solid": grid | {"distance": {"layers": ["default"]}},
            "f": grid | {"channels": 4},
        },
        "fluids": {"water": grid | {"obstacles": "solid", "edges": edges, "temperature": {}}},
        "graphs": {"g": {"params": {"gain": 1, "total": 0}, "nodes": nodes}},
        "materials": {"m": {"color": "glow", "params": {"glow": 0}}},
        "scripts": [{"use": "Tuner"}],
    }
    vane = ball("vane", (-1, 3), 0.4) | {"joints": [{"kind": "pivot", "anchor": [0.2, 0]}]}
    bodies = floor(), ball(at=(0, 1), density=0.5), ball("grain", (1, 2), 0.05), vane
    check_restores(lambda: make_world(*bodies, using=[Tuner], period=PERIOD, **keys))


def test_all_that_a_script_can_change_is_restored():
    check_restores(meddled)


@pytest.mark.parametrize(
    "change",
    [
        lambda world: world.random.random(),
        lambda world: world.emit("news"),
        lambda world: world.after(9, world.entity("ball").destroy),
        lambda world: world.entity("ball").properties.update(hp=1),
        lambda world: world.tween(world.entity("ball"), 9, color="red"),
        lambda world: world.entity("ball").set(joints=[{"kind": "pivot"}]),
        lambda world: setattr(world.camera, "height", 3),
        lambda world: setattr(world.camera, "aperture", 2),
        lambda world: world.camera.move_to(focus=2),
        lambda world: world.camera.shake(1),
        lambda world: setattr(world.camera, "offset", (1, 0)),
        lambda world: setattr(world, "time_scale", 0.5),
        lambda world: setattr(world.entity("ball"), "opacity", 0.5),
        lambda world: world.entity("ball").set(y_sort=True),
        lambda world: world.hud.set_text("score", "1"),
        lambda world: world.hud.hide_screen("hud"),
        lambda world: world.graph("w").__setitem__("viscosity", 1),
        lambda world: world.material("m").__setitem__("glow", 1),
        lambda world: world.entity("ball").set(material="m"),
        lambda world: setattr(world.entity("ball"), "color", "red"),
        lambda world: setattr(world.entity("ball"), "angular_velocity_deg", 1e-9),
        lambda world: setattr(world.entity("floor"), "scale", (1, 2)),
        lambda world: world.fluid().splat((0, 0), 1, color="red"),
    ],
)
def test_the_digest_covers_each_kind_of_state(change):
    fluids = {"w": {"cells": [8, 8], "rect": [-1, -1, 1, 1]}}
    screens = [screen(element("text", "score"))]
    materials = {"m": {"color": "glow", "params": {"glow": 0}}}
    one, other = (
        make_world(floor(), ball(), fluids=fluids, screens=screens, materials=materials)
        for _ in range(2)
    )
    change(handle(other))
    assert one.digest() != other.digest()


def test_a_resting_stack_does_not_visibly_move_at_a_checkpoint():
    bricks = [
        {
            "position": [(column + row / 2) * 0.52, 0.25 + row * 0.5],
            "shape": box(0.5, 0.5),
            "collider": {},
            "body": {},
        }
        for row in range(15)
        for column in range(15 - row)
    ]
    world = run(make_world(floor(), *bricks, period=600), 599)
    before = world.entities.transforms.position.copy()
    for _ in range(30):
        world.step()
        # The pile is 7.5 units high, so at 720 pixels this is a fifth of one.
        assert np.abs(world.entities.transforms.position - before).max() < 0.002


def test_a_changed_script_keeps_the_fields_that_still_fit():
    checkpoint = run(meddled(), PERIOD - 1).step()

    class Meddler(Script):
        total: float = 0
        added: str = "new"

        def on_tick(self, world):
            world.camera.position = (self.total, len(self.added))

    world = make_world(
        floor(), ball(), ball("other"), using=[Meddler], scripts=[{"use": "Meddler"}]
    )
    world.restore(checkpoint)
    total = handle(world).camera.position[0]
    assert total != 0
    assert handle(run(world, 1)).camera.position == (total, 3)


def test_a_forged_checkpoint_is_refused_or_harmless():
    arrays, rng = unpack_arrays(run(meddled(), PERIOD - 1).step().state), random.Random(3)
    refused = 0
    for name, array in arrays.items():
        for forged in (
            array[1:] if array.ndim else array[None],
            array.astype(np.int32),
            np.full_like(array, rng.choice([2, 99])),
        ):
            try:
                meddled().restore(Checkpoint(PERIOD, pack_arrays({**arrays, name: forged})))
            except ValueError:
                refused += 1
    assert refused > len(arrays)


def test_history_is_bounded_and_always_covers_its_window():
    ticks, first = set(), 0
    for newest in range(60, 20_000, 60):
        ticks, first = retained(ticks | {newest}, first, window_ticks=3000)
        assert len(ticks) <= 9
        assert first == 0 or (first in ticks and 3000 <= newest - first <= 3600)
        assert {newest, max(newest - 60, 60)} <= ticks
    assert first > 0


def test_what_a_script_once_moved_still_counts_as_moving_after_a_restore():
    """Water, wind and particles each treat still shapes and moving ones by different code."""

    def make():
        return make_world(floor(), {"name": "gate", "shape": box(1, 1)}, period=PERIOD)

    straight, restored = make(), make()
    gate = handle(straight).entity("gate")
    gate.position = 0, 2
    restored.restore(run(straight, PERIOD - 1).step())
    for world in straight, restored:
        assert world.entities.hierarchy.moving.tolist() == [False, True]
