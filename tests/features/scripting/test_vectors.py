"""Vec, and one script reaching another."""

import copy
import dataclasses
import json
import pickle

import numpy as np
import pytest

from tailrace.script import PointerEvent, Script, StickEvent, Vec
from tailrace_engine.core.inputs import Seated
from tailrace_engine.features.scripting.system import Scripts
from tailrace_scene.core.view import Viewport
from tests.worlds import ball, floor, make_world, run


def test_arithmetic_is_that_of_complex_numbers():
    for a, b in np.random.default_rng(0).normal(size=(20, 4)).view(complex).tolist():
        one, other = Vec(a.real, a.imag), (b.real, b.imag)
        for ours, theirs in [
            (one + other, a + b),
            (other - one, b - a),
            (sum([one, one]) - list(other), 2 * a - b),
            (3 * -one / 2, -1.5 * a),
            (one.normalized() * 2, 2 * a / abs(a)),
            (one.limited(1), a / max(abs(a), 1)),
            (one.rotated(30), a * 1j ** (1 / 3)),
            (one.lerp(other, 0.25), a + (b - a) / 4),
            (Vec(one.dot(other), one.cross(other)), a.conjugate() * b),
            (Vec(one.length).rotated(one.angle_deg), a),
            (Vec(one.distance_to(other)), abs(a - b)),
        ]:
            assert type(ours) is Vec and complex(ours.x, ours.y) == pytest.approx(theirs)
    assert (Vec().normalized(), Vec(1, 2).rotated(90)) == ((0, 0), (-2, 1))


def test_it_is_still_a_tuple():
    vec, numbers = Vec(1, 2), [7, 8]
    numbers += vec
    assert (numbers, vec + (3,), (0,) + vec) == ([7, 8, 1, 2], (1, 2, 3), (0, 1, 2))  # noqa: RUF005
    assert (f"{vec}", json.dumps(vec), {(1, 2): "a"}[vec]) == ("(1.0, 2.0)", "[1.0, 2.0]", "a")
    assert (vec + np.ones((1, 2)) * vec).tolist() == [[2, 4]]
    assert {type(copy.deepcopy(vec)), type(pickle.loads(pickle.dumps(vec)))} == {Vec}
    with pytest.raises(TypeError):
        vec * vec


class Walker(Script):
    goal: Vec = Vec(0, 0)
    plain: tuple[float, float] = (0, 0)
    seen: list = []  # noqa: RUF012

    def on_input(self, world, event):
        self.seen.append(event.position * 2)

    def on_contact(self, world, contact):
        self.seen.append(contact.normal * 2)

    def on_tick(self, world):
        self.goal += (1, 0)
        self.plain = self.entity.properties["at"] = self.entity.position * 0
        self.entity.set(scale=Vec(1, 1))


def test_fields_events_and_keys_take_vecs_through_checkpoints():
    walker = ball(at=(0, 0.5)) | {"scripts": [{"use": "Walker", "params": {"goal": [1, 2]}}]}
    world = make_world(floor(), walker, using=[Walker], period=2)
    world.step([Seated(1, Viewport(80, 60)), PointerEvent(1, "down", (1, 2))])
    assert type(run(world, 3).handle.entity("ball").script(Walker).plain) is Vec
    state = json.loads(world.get(Scripts).states()[0][3])
    assert (state["goal"], state["seen"][:2]) == ([5, 2], [[2, 4], [0, -2]])


class Health(Script):
    points: int = 9

    def heal(self, world, points):
        self.points += points


class Armour(Health):
    pass


class Thorn(Script):
    def on_start(self, world):
        world.after(5, world.entity("ball").script(Health).heal, 100)

    def on_tick(self, world):
        world.entity("ball").script(Health).points -= 1
        world.script(Health).points += 1


def thorny():
    keys = {"worldspaces": {"cave": {"scripts": [{"use": "Health"}]}}, "period": 3}
    victim = ball() | {"scripts": [{"use": "Armour"}]}
    return make_world(
        {"scripts": [{"use": "Thorn"}]}, victim, using=[Health, Armour, Thorn], **keys
    )


def test_a_script_changes_and_calls_another():
    world = run(thorny(), 7).handle
    assert (world.entity("ball").script(Armour).points, world.script(Health).points) == (102, 16)


def test_a_missing_script_is_explained():
    world = thorny().handle
    victim = world.entity("ball")
    assert victim.has_script(Health) and not victim.has_script(Thorn)
    with pytest.raises(LookupError, match="ball has no script Thorn; it has Armour"):
        victim.script(Thorn)
    with pytest.raises(LookupError, match="the scene has no script Thorn; it has Health"):
        world.script(Thorn)
    with pytest.raises(ValueError, match="give a script's class"):
        victim.script("Health")
    victim.destroy()
    assert not victim.has_script(Health)
    with pytest.raises(LookupError, match="has been destroyed"):
        victim.script(Health)


def test_an_event_that_holds_one_can_be_made_a_dict():
    event = StickEvent(1, "move", Vec(np.array([0.5, 1])))
    assert dataclasses.asdict(event)["tilt"] == dataclasses.astuple(event)[2] == (0.5, 1)
