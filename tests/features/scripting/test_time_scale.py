"""Pause, slow motion and fast forward, against the same world at full speed."""

import json

import numpy as np
import pytest

from tailrace.script import Script
from tailrace_engine.features.scripting.system import Scripts
from tailrace_runtime.sections.fields import ValuesSection, WaterSection
from tests.features.fluid.basins import amount, basin, crate
from tests.pictures import art_world, noise, shot
from tests.sounds import TICK, mix, sounding_world
from tests.worlds import ball, block, box, floor, make_world, run

SCALES = [0.05, 0.25, 1 / 3, 0.75, 1.5, 4]
HERO = {"name": "hero", "shape": box(0.5, 1), "collider": {}, "character": {}}


def scaled(world, scale, game_ticks=0):
    world.handle.time_scale = scale
    return run(world, round(game_ticks / scale) if game_ticks else 0)


def busy(period=None):
    sparks = {"rate": 40, "lifetime": 0.5, "gravity": [0, -3]}
    return basin(
        crate(0.5, 0.3, 20) | {"grass": {"height": 0.1}},
        ball(at=(0.7, 0.5), radius=0.1, drag=1) | {"particles": sparks | {"simulated": True}},
        HERO | {"position": [-0.7, 0.9], "scale": [0.3, 0.3], "particles": sparks},
        {"position": [0, 2], "chain": {"end": [1, 0], "links": 3, "loose": True}},
        {"position": [0.5, 0.4], "web": {"anchors": [[-0.2, -0.2], [0.3, 0], [0, 0.3]]}},
        scene={
            "wind": {"rect": [-2, -2, 2, 2], "cells": [16, 16], "velocity": [3, 0]},
            "camera": {"follow": "ball", "speeds": {"position": 0.1}},
            "materials": {"m": {"color": "sin(t)"}},
            "period": period,
        },
    )


def contents(world):
    sections = world.snapshot().sections.items()
    return {key: [it.tobytes() for it in section.arrays().values()] for key, section in sections}


def test_a_pause_draws_nothing_and_leaves_no_trace():
    straight, paused = run(busy(), 40), scaled(run(busy(period=12), 15), 0)
    sections = run(paused, 1).snapshot().sections
    for _ in range(23):  # through two checkpoints
        assert run(paused, 1).snapshot().sections == sections
    assert (paused.handle.tick, paused.handle.dt, paused.handle.time) == (39, 0, 15 / 60)
    assert contents(scaled(paused, 1, 25)) == contents(straight)


@pytest.mark.parametrize("scale", SCALES)
def test_a_throw_and_a_jump_follow_the_same_arcs(scale):
    def places(scale):
        world = make_world(
            floor(), ball(at=(-9, 3), velocity=[3, 6]), HERO | {"position": [0, 0.51]}
        )
        run(world, 5).handle.entity("hero").velocity = 2, 7
        scaled(world, scale, 48)
        return [world.handle.entity(name).position for name in ("ball", "hero")]

    np.testing.assert_allclose(places(scale), places(1), atol=1e-9)


@pytest.mark.parametrize("scale", [0.02, 0.1])
def test_a_character_lands_and_climbs_as_at_full_speed(scale):
    def walked(scale):
        ramp = {"position": [1, 0], "rotation_deg": 20, "shape": box(6, 0.1), "collider": {}}
        world = scaled(make_world(floor(), ramp, HERO | {"position": [0, 0.52]}), scale)
        hero, in_air_s = world.handle.entity("hero"), 0
        for _ in range(round(24 / scale)):
            hero.velocity = 3, hero.velocity.y
            in_air_s += run(world, 1).handle.dt * (hero.ground is None)
        return *hero.position, in_air_s

    assert walked(scale) == pytest.approx(walked(1), abs=0.02)


def test_stacks_and_chains_stay_however_the_scale_jumps():
    crates = [block(0, n, 1, n + 1, body={}) for n in range(8)]
    world = make_world(
        floor(), *crates, {"position": [5, 9], "chain": {"end": [0, -4], "links": 8}}
    )
    before = run(world, 180).handle.find().positions
    for scale in [0.01, 1, 0, 4, 0.001, 0.3, 1, 0.02, 2.5, 1e-9, 1] * 2:
        run(scaled(world, scale), 7)
        assert np.abs(world.handle.find().positions - before).max() < 0.005


@pytest.mark.parametrize("scale", [0.001, *SCALES])
@pytest.mark.parametrize("speed", [40, 3000, 200_000])
def test_a_bullet_never_tunnels(scale, speed):
    step = speed * min(scale, 1) / 60
    bullet = ball(at=(-0.06 - 1.5 * step, 0), radius=0.05, velocity=[speed, 0])
    world = make_world(block(0, -5, 0.02, 5), bullet, physics={"gravity": [0, 0]})
    x = run(scaled(world, scale), 30).handle.entity("ball").position[0]
    assert x == pytest.approx(-0.05, abs=0.005)


class Counter(Script):
    calls: list = []  # noqa: RUF012
    gone: float = 0

    def note(self, world, name):
        self.calls.append((name, world.tick))

    def on_start(self, world):
        world.after(6, self.note, "game")
        world.after(6, self.note, "real", real_time=True)
        world.every(1, self.count)

    def count(self, world):
        self.gone += 1

    def on_tick(self, world):
        world.entity("ball").apply_force((world.entity("ball").mass, 0))


@pytest.mark.parametrize("scale", [0.1, 1 / 3, 1.5, 3])
def test_timers_tweens_and_forces_keep_game_time_unless_told_otherwise(scale):
    things = ball(), {"name": "slow"}, {"name": "menu"}
    keys = {"scripts": [{"use": "Counter"}], "physics": {"gravity": [0, 0]}, "period": 7}
    world = make_world(*things, using=[Counter], **keys)
    slow, menu = world.handle.entity("slow"), world.handle.entity("menu")
    world.handle.tween(slow, 48, position=(48, 0), ease="linear")
    world.handle.tween(menu, 1000, position=(1000, 0), ease="linear", real_time=True)
    run(scaled(world, 0), 3)
    scaled(world, scale, 24)
    state = json.loads(world.get(Scripts).states()[0][3])
    assert dict(state["calls"]) == {"real": 6, "game": 3 + round(6 / scale)}
    assert state["gone"] == 24
    assert (slow.position[0], menu.position[0]) == pytest.approx((24, world.tick))
    assert world.handle.entity("ball").velocity[0] == pytest.approx(24 / 60)


def test_water_in_slow_motion_is_the_same_water_and_moves_in_every_picture():
    def dam():
        return basin(fill=[[-1, -1, -0.3, 0.4]])

    world, pictures = scaled(run(dam(), 10), 0.25), []
    for _ in range(16):
        (water,) = run(world, 1).snapshot().all(WaterSection).values()
        pictures.append(water.matter[..., 0].astype(int))
    changes = np.abs(np.diff(pictures, axis=0)).sum(axis=(1, 2))
    assert changes.min() > changes.max() / 2 > 0
    assert np.array_equal(world.field("water.level"), run(dam(), 14).field("water.level"))


def test_a_drawn_field_goes_smoothly_though_its_graph_counts_ticks():
    fields = {"f": {"cells": [4, 4], "rect": [0, 0, 1, 1], "draw": {}}}
    world = make_world(fields=fields, graphs={"g": {"nodes": [{"out": "f", "expr": "f + 1"}]}})
    scaled(world, 0.25)
    shown = [run(world, 1).snapshot().one(ValuesSection, "f").values.max() for _ in range(6)]
    assert shown == [0.25, 0.5, 0.75, 1, 1.25, 1.5]


@pytest.mark.parametrize("scale", [0.3, 0.9, 2.5])
def test_a_crate_floats_as_deep(scale):
    world = basin(crate(0.25, 0.06))
    before = amount(world)
    scaled(world, scale, 90)
    assert world.handle.entity("crate").position[1] == pytest.approx(0.05, abs=0.02)
    assert amount(world) == pytest.approx(before, rel=0.02)


def test_all_that_workers_animate_keeps_game_time(renderer):
    walk = {"frames": ["0", "1", "2"], "duration_ms": 50}
    strip = {"image": noise(12, 4), "grid": {"cell": [4, 4]}, "animations": {"0": walk}}

    def made():
        return art_world(
            {"sprite": {"atlas": "strip", "animation": "0"}},
            {"position": [8, 8], "tiles": {"atlas": "strip", "cell": [4, 4], "rows": [["0"]]}},
            {"position": [-9, 0], "particles": {"rate": 50, "sizes": [3], "speed": 60}},
            {"light": {"kind": "point", "radius": 60, "flicker": 0.8}},
            atlases={"strip": strip},
            lighting={},
        )

    straight, slow = made(), run(scaled(made(), 0), 5)
    for _ in range(3):
        assert (shot(renderer, scaled(slow, 0.25, 4)) == shot(renderer, run(straight, 4))).all()


@pytest.mark.parametrize("keys", [{}, {"simulated": True}])
def test_what_is_spawned_between_two_ticks_of_game_time_starts_from_its_beginning(renderer, keys):
    sparks = {"bursts": [{"count": 1}], "sizes": [3], "speed": 240, "spread_deg": 0} | keys
    early, late = art_world(), run(scaled(art_world(), 0.25), 3)
    for world in early, late:
        world.handle.spawn(particles=sparks)
        scaled(world, 0.25, 3)
    assert shot(renderer, early).any()
    assert np.abs(shot(renderer, early) - shot(renderer, late)).max() <= 2


def test_a_pause_silences_the_loops_in_the_world_and_no_others():
    sounds = {
        name: {"file": np.full(4800, level), "loop": True}
        for name, level in [("a", 0.5), ("b", 0.1)]
    }

    def setting(scale):
        return lambda world: setattr(world, "time_scale", scale)

    world = sounding_world(sounds)
    world.handle.spawn(sound="a")
    world.handle.audio.play("b")
    heard = mix(world, 30, {10: setting(0), 20: setting(1)})[:, 0]
    assert heard[[5 * TICK, 16 * TICK, 26 * TICK]] == pytest.approx([0.6, 0.1, 0.6], abs=0.01)


@pytest.mark.parametrize("scale", [-1, 4.1, float("nan"), "slow", None])
def test_a_wrong_scale_is_refused(scale):
    with pytest.raises(ValueError, match="time_scale must be"):
        make_world().handle.time_scale = scale
