"""A call does what it says, or raises and names the cause."""

import copy
import json
import math

import numpy as np
import pytest

from tailrace import Viewport
from tailrace.script import KeyEvent, Script
from tailrace_engine.core.inputs import Edit, Seated
from tailrace_engine.core.system import WorldError
from tailrace_engine.features.events.log import EventLog
from tailrace_engine.features.scripting.edits import Edits
from tailrace_engine.features.scripting.system import Scripts
from tailrace_engine.features.ui.hud import Hud
from tests.features.scripting.states import script_in
from tests.features.ui.screens import element, screen
from tests.worlds import ball, box, circle, floor, handle, make_world, run

SIGN = {"text": {"text": "old", "font_size": 3}}


class Probe(Script):
    seen: list = []  # noqa: RUF012

    def on_start(self, world):
        if self._entity:
            world.emit("moving", [*self.entity.velocity, self.entity.angular_velocity_deg])

    def ring(self, world):
        world.emit("ring")


def playground(**keys):
    world = make_world(
        ball() | {"properties": {"hp": 3, "bag": {"keys": ["red"]}}},
        ball("other", (5, 0)),
        {"name": "sign", **SIGN},
        {"name": "hero", "position": [9, 0], "shape": circle(1), "collider": {}, "character": {}},
        {"name": "empty", "rotation_deg": 90, "scale": [-2, 2]},
        using=[Probe],
        scripts=[{"use": "Probe"}],
        physics={"gravity": [0, 0]},
        prefabs={"ball": ball(), "sign": SIGN | {"children": [{"name": "note", **SIGN}]}},
        screens=[screen(element("text", "score"), element("stick", "walk"))],
        fluids={"w": {"cells": [8, 8], "rect": [-21, -21, -20, -20]}},
        **{"period": 2, **keys},
    )
    world.step([Seated(1, Viewport(800, 600))])
    return world


def names_in(world):
    scripts = handle(world)
    named = {name: scripts.entity(name) for name in ("ball", "sign", "hero", "empty")}
    gone = scripts.spawn(scripts=[{"use": "Probe"}])
    stopped = world.get(Scripts)._table.script(2)
    gone.destroy()
    balls = scripts.colliders_in(box(12, 1), (0, 0))
    return named | {
        "world": scripts, "gone": gone, "balls": balls, "script": script_in(world),
        "stopped": stopped, "player": scripts.players[1],
    }  # fmt: skip


WRONG_VALUES = {
    "ball.position = 3": "position must be two numbers",
    "ball.position = 1, 2, 3": "position must be two numbers",
    "ball.position = {'x': 1, 'y': 2}": "position must be two numbers",
    "ball.velocity = '12'": "velocity must be a number",
    "ball.rotation_deg = None": "rotation_deg must be a number",
    "ball.color = 255, 0, 0": "divide bytes by 255",
    "ball.color = 0xFF0000": "must be a CSS colour",
    "ball.sort_order = 0.5": "must be a whole number",
    "ball.visible = 'perhaps'": "true or false",
    "ball.apply_force(5)": "force must be two numbers",
    "ball.apply_torque((1, 2))": "torque must be a number",
    "ball.apply_impulse((1, 0), at=hero)": "at must be two numbers",
    "ball.to_local(hero)": "point must be two numbers",
    "ball.reparent('hero')": "parent must be an entity",
    "ball.overlaps('hero')": "other must be an entity",
    "ball.child(0)": "must be text",
    "ball.get()['color'] = 'red'": "is a copy.*use set",
    "ball.get()['body'].update(mass=2)": "is a copy",
    "ball.properties[1] = 0": "keys of properties must be text",
    "ball.properties['bag']['keys'].append(hero)": "must be plain data",
    "ball.properties['hp'] = 'x' * 99_999": "over the limit",
    "hero.angular_velocity_deg = 5": "a character does not turn",
    "empty.set(color='red')": "color needs a shape or art",
    "sign.set(velocity=(1, 0))": "needs a body or a character",
    "world.spawn('sign', velocity=(1, 0))": "needs a body or a character",
    "world.spawn('ball', velocity=3)": "velocity must be two numbers",
    "world.spawn('ball', parent='hero')": "parent must be an entity",
    "world.spawn('ball', prefab='sign')": "give one prefab",
    "world.spawn({'body': {}})": "a prefab's name must be text",
    "world.spawn_many(ball, [(0, 0)])": "a prefab's name or a mapping",
    "world.entity(ball)": "by its path, its name or its ID",
    "world.entity(True)": "by its path, its name or its ID",
    "world.entity_at((0, 0), within=-1)": "within must be at least 0",
    "world.entities_at((0, 0), player=99)": "there is no player 99",
    "world.find(layer=['default'])": "must be text",
    "world.find(under='hero')": "under must be an entity",
    "world.emit('won', player=player)": "a seat's number",
    "world.emit({'won': 1})": "name must be text",
    "world.after(0.5, script.ring)": "whole and at least 1",
    "world.after('5', script.ring)": "whole and at least 1",
    "world.after(5, None)": "without calling it",
    "world.after(5, ball.get)": "cannot keep Entity.get",
    "world.after(5, script.model_dump)": "give it a method",
    "world.after(5, script.ring, 1)": r"must take \(self, world, argument1\)",
    "world.after(5, ball.apply_impulse)": r"takes \(impulse, at\), and not 0",
    "world.cancel(script.ring)": "takes the ID",
    "world.tween(ball, 5)": "needs something to change",
    "world.tween('ball', 5, rotation_deg=1)": "must be an entity",
    "world.tween(ball, 5, position='red')": "position must be two numbers",
    "world.camera.follow = 'hero'": "follow must be an entity",
    "world.camera.bounds = (0, 0), (1, 1)": "four numbers",
    "world.camera.move_to()": "needs something to change",
    "world.hud.set_style('score', color=None)": "needs something to change",
    "world.hud.set_style('score', color=7)": "must be a CSS colour",
    "world.hud.set_held('score', 7)": "must be an entity",
    "world.fluid().splat((0, 0), 1)": "needs something to change",
    "world.field('w.dye').values[...] = 1": "is a copy.*use paint",
    "world.field('w.dye').values.fill(1)": "is a copy",
    "world.field('w.dye').values = 'red'": "values must be numbers",
    "world.graph('w')['viscosity'] = '1'": "viscosity must be numbers",
    "balls.positions[0] = 1, 1": "is a copy.*assign it back",
    "balls.velocities[:, 1] += 1": "is a copy",
    "balls.positions[0][1] = 1": "is a copy",
    "balls.positions = [(0, 0)] * 3": "one for each of 2, not 3",
    "balls['ball']": "takes an index",
    "balls[[True]]": "a mask of its 2 entities",
}
UNKNOWN_NAMES = {
    "world.find(prefab='bal')": 'unknown prefab "bal"; did you mean "ball"',
    "world.find(prefab='')": "unknown prefab",
    "world.spawn('')": "unknown prefab",
    "world.spawn('ball', layer='sky')": 'unknown layer "sky"',
    "ball.set(velocty=(1, 0))": 'did you mean "velocity"',
    "ball.set(mask='lid')": 'has no child "lid"',
    "player.stick('wlak')": 'did you mean "walk"',
    "player.stick('score')": "unknown stick",
    "world.cancel(99)": "no timer or tween has had the ID 99",
    "world.after(5, stopped.ring)": "would never fire",
    "world.camera.follow = gone": "has been destroyed",
    "gone.properties['hp'] = 1": "has been destroyed",
    "balls[2]": "has 2 entities",
}


@pytest.mark.parametrize(
    ("statement", "error", "cause"),
    [(key, ValueError, cause) for key, cause in WRONG_VALUES.items()]
    + [(key, LookupError, cause) for key, cause in UNKNOWN_NAMES.items()],
)
def test_a_wrong_call_names_its_cause_and_changes_nothing(statement, error, cause):
    world = playground()
    names = names_in(world)
    before = world._save()
    with pytest.raises(error, match=cause):
        exec(statement, names)
    assert world._save() == before


def test_a_copy_that_is_named_can_be_changed_and_assigned_back_or_used_as_scratch():
    balls = names_in(playground())["balls"]
    places = balls.positions
    places[:, 1] = 7
    assert balls.positions.tolist() == [[0, 0], [5, 0]]
    balls.positions = places
    balls.positions += (1, 0)
    places[0] = balls.positions[1]
    assert balls.positions.tolist() == [[1, 7], [6, 7]]


def test_a_group_gives_an_entity_for_an_index_and_a_group_for_anything_else():
    balls = names_in(playground())["balls"]
    assert (balls[0].name, balls[-1].name, balls[np.argmax([0, 1])].name) == (
        "ball",
        *["other"] * 2,
    )
    parts = balls[1:], balls[[1]], balls[[False, True]], balls[[]]
    assert [[entity.name for entity in part] for part in parts] == [["other"]] * 3 + [[]]


@pytest.mark.parametrize("data", ["洞" * 1364 + "ab", [1] * 2046 + [10], "\ud800" + "é" * 2044])
def test_a_script_can_pass_on_the_largest_event_that_a_client_can_send(data):
    world = make_world({"name": "board", "properties": {"said": "洞" * 21_000}})
    handle(world).emit("said", data)
    handle(world).finish([data] * 3)
    handle(world).entity("board").properties["said"] = [data] * 15
    with pytest.raises(ValueError, match="4096 bytes"):
        handle(world).emit("said", [data])
    log = EventLog()
    log.load(world.get(EventLog).save())
    assert [json.loads(event.data) for event in log.events] == [data]
    assert json.loads(world.match.result) == [data] * 3


def test_new_words_keep_the_size_of_a_text():
    world = handle(playground())
    by_set, by_attribute = world.entity("sign"), world.spawn("sign")
    by_set.set(text="new")
    by_attribute.text = "new"
    spawned = world.spawn("sign", text="new", overrides={"note": {"text": "new"}})
    (below,) = world.spawn(children=[{"prefab": "sign", "text": "new"}]).children
    for sign in by_set, by_attribute, spawned, spawned.child("note"), below:
        assert (sign.text, sign.get()["text"]) == ("new", {"text": "new", "font_size": 3})
    by_set.text = 7
    by_attribute.text = None
    assert (by_set.text, by_attribute.text, world.entity("ball").text) == ("7", None, None)


def test_a_scenes_instance_merges_a_short_text_with_its_prefabs():
    prefabs = {"big": SIGN, "short": {"text": "old"}}
    instances = {"prefab": "big", "text": "new"}, {"prefab": "short", "text": {"font_size": 3}}
    signs = handle(make_world(*instances, prefabs=prefabs)).find()
    assert [sign.get()["text"] for sign in signs] == [
        {"text": words, "font_size": 3} for words in ("new", "old")
    ]


def test_an_entity_whose_layer_is_removed_takes_its_parents():
    world = handle(playground(layers={"sky": 1, "sea": 2}))
    child = world.spawn(parent=world.spawn(layer="sky"), layer="sea")
    child.set(layer=None)
    assert child.layer == "sky"


def test_visible_and_sort_order_are_attributes():
    world = handle(playground())
    back, front = world.entity("ball"), world.spawn("ball")
    assert (back.visible, back.sort_order, world.entities_at((0, 0))) == (True, 0, [front, back])
    back.sort_order += 2
    assert world.entities_at((0, 0)) == [back, front]
    back.visible = False
    assert (back.visible, back.sort_order, world.entities_at((0, 0))) == (False, 2, [front])


def test_channels_from_0_to_1_are_a_colour_wherever_one_is_taken():
    world = playground()
    scripts, orange = handle(world), (1, 0.5, 0)
    assigned, changed = scripts.entity("ball"), scripts.entity("other")
    assigned.color = np.array(orange)
    changed.set(color=orange, contour={"color": (0, 0, 1, 0.2)}, properties={"color": orange})
    scripts.tween(tweened := scripts.entity("sign"), 2, color=orange)
    scripts.hud.set_style("score", color=orange)
    run(world, 3)
    coloured = assigned, changed, tweened, scripts.spawn("ball", color=orange)
    assert {entity.color for entity in coloured} == {"#ff8000ff"}
    assert (changed.get()["contour"], changed.properties) == (
        {"color": "#0000ff33"},
        {"color": [1, 0.5, 0]},
    )
    assert world.get(Hud).changes(0).elements["score"].color == "#ff8000"


def test_writing_into_properties_changes_the_entity_at_any_depth():
    world = playground()
    it = handle(world).entity("ball")
    early = it.properties
    it.properties["hp"] -= 1
    it.properties["bag"]["keys"].append("blue")
    it.properties.setdefault("path", []).append((1, np.float32(2)))
    early["name"] = "Bo"
    del it.properties["bag"]["keys"][0]
    copy.deepcopy(it.properties)["bag"]["keys"].clear()
    dict(it.properties)["hp"] = 0
    wanted = {"hp": 2, "bag": {"keys": ["blue"]}, "path": [[1, 2]], "name": "Bo"}
    assert run(world, 2) and it.properties == it.get()["properties"] == wanted
    it.properties = {"new": True}
    assert json.dumps(it.properties) == '{"new": true}'


@pytest.mark.parametrize("period", [1, 99])
def test_a_part_of_properties_that_is_kept_past_its_tick_is_a_copy(period):
    world = playground(period=period)
    it = handle(world).entity("ball")
    script_in(world).seen = it.properties["bag"]["keys"]
    script_in(run(world, 1)).seen.append("blue")
    assert (script_in(world).seen, it.properties["bag"]["keys"]) == (["red", "blue"], ["red"])


def test_a_spawned_velocity_is_in_world_space_and_there_for_on_start():
    world = playground()
    scripts, probed = handle(world), {"scripts": [{"use": "Probe"}]}
    thrown = scripts.spawn(
        "ball", parent=scripts.entity("empty"), position=(20, 0), scale=(-1, 1),
        velocity=(6, 0), angular_velocity_deg=math.degrees(1), **probed,
    )  # fmt: skip
    walker = scripts.spawn(
        position=(0, 20), shape=circle(1), collider={}, character={}, velocity=(-6, 0), **probed
    )
    rain = scripts.spawn_many({"prefab": "ball", "velocity": (0, -6)}, [(30, 0), (40, 0)])
    started = [json.loads(event.data) for event in world.get(EventLog).events]
    assert started == [[6, 0, math.degrees(1)], [-6, 0, 0]]
    run(world, 10)
    assert (*thrown.position, *walker.position) == pytest.approx((1, -40, -1, 20))
    assert rain.positions[:, 1] == pytest.approx([-1, -1])


def test_a_tests_edits_take_what_a_script_can_give_and_are_checked_first():
    world = playground()
    edits = [
        Edit(
            "spawn", "", {"prefab": "ball", "name": "shot", "velocity": [1, 0], "position": [0, 9]}
        ),
        Edit("set", "other", {"velocity": [0, 2], "color": [0, 0, 1]}),
        Edit("set", "sign", {"text": "new"}),
    ]
    for edit in edits:
        world.get(Edits).check(edit, may_be_coming=False)
    world.step(edits)
    shot, other, sign = map(handle(world).entity, ["shot", "other", "sign"])
    assert (shot.velocity, other.velocity, other.color) == ((1, 0), (0, 2), "#0000ffff")
    assert sign.get()["text"] == {"text": "new", "font_size": 3}
    with pytest.raises(ValueError, match='already named "shot"'):
        world.get(Edits).check(edits[0], may_be_coming=False)
    with pytest.raises(LookupError, match='did you mean "color"'):
        world.get(Edits).check(Edit("set", "later", {"colour": "red"}), may_be_coming=True)


def test_a_timer_calls_a_handles_method_on_its_tick_unless_the_handle_has_gone():
    world = playground()
    scripts = handle(world)
    it, other, rain = *map(scripts.entity, ["ball", "other"]), scripts.spawn_many("sign", [(0, 0)])
    scripts.after(5, it.destroy)
    scripts.after(5, rain.destroy)
    scripts.every(2, it.apply_impulse, (0, 1))
    scripts.cancel(scripts.after(5, other.destroy))
    scripts.after(5, scripts.players[1].hud.set_text, "score", 12)
    scripts.after(5, scripts.emit, "done", {"in": 5})
    assert run(world, 4) and (it.velocity[1], len(rain)) == (pytest.approx(2 / it.mass), 1)
    assert run(world, 1) and (it.exists, other.exists, len(rain)) == (False, True, 0)
    assert scripts.players[1].layout.elements["score"].text == "12"
    assert [(event.tick, event.name) for event in run(world, 4).get(EventLog).events] == [
        (6, "done")
    ]
    scripts.after(1, other.play, "run")
    with pytest.raises(WorldError, match=r"a timer failed in entity.play: .*has no sprite"):
        world.step()


def test_timers_that_are_due_together_fire_in_the_order_in_which_they_were_set():
    world = playground(period=5)
    scripts = handle(world)
    scripts.every(2, scripts.emit, "first")
    scripts.after(6, scripts.emit, "second")
    events = run(world, 6).get(EventLog).events
    assert [event.name for event in events if event.tick == 7] == ["first", "second"]


def test_a_later_tween_takes_over_only_the_properties_that_it_names():
    world = playground()
    scripts, sign = handle(world), handle(world).entity("sign")
    scripts.tween(sign, 10, position=(10, 0), rotation_deg=10, ease="linear")
    run(world, 3)
    scripts.tween(sign, 2, position=(0, 5))
    assert run(world, 12) and (*sign.position, sign.rotation_deg) == pytest.approx((0, 5, 10))


def test_a_cut_of_a_following_camera_shows_before_it_follows_again():
    world = playground(camera={"follow": "hero"})
    handle(world).camera.position = 1, 2
    assert [handle(run(world, 1)).camera.position for _ in range(2)] == [(1, 2), (9, 0)]


@pytest.mark.parametrize("period", [1, 99])
def test_the_keys_that_a_script_kept_do_not_change_with_the_players(period):
    world = playground(period=period)
    world.step([KeyEvent(1, "KeyA", True)])
    script_in(world).seen = handle(world).players[1].keys
    world.step([KeyEvent(1, "KeyB", True)])
    assert handle(world).players[1].keys - script_in(world).seen == {"KeyB"}


def test_a_contact_reaches_only_the_scripts_that_it_concerns_in_their_order():
    class Hearer(Script):
        label: str

        def on_contact(self, world, contact):
            world.emit(self.label, contact.entity.name)

    def hearing(label):
        return {"scripts": [{"use": "Hearer", "params": {"label": label}}]}

    world = make_world(
        {"name": "bag", "children": [ball(at=(0, 0.5)) | hearing("ball")], **hearing("bag")},
        floor() | hearing("floor"),
        ball("far", (0, 99)) | hearing("far"),
        using=[Hearer],
        **hearing("scene"),
    )
    heard = [(event.name, json.loads(event.data)) for event in run(world, 9).get(EventLog).events]
    assert heard == [("scene", "ball"), ("bag", "ball"), ("ball", "ball"), ("floor", "floor")]
