"""Elements that follow entities, and a restore of all that the UI keeps."""

import numpy as np
import pytest

from tailrace import Viewport
from tailrace.script import PointerEvent, Script, TextEvent
from tailrace_engine.core.inputs import Aimed, SavePoint, Seated
from tailrace_engine.features.ui.hud import Hud
from tailrace_scene.core.view import ViewSpec
from tests.engine.test_restore import TICKS, check_restores
from tests.features.ui.screens import VIEW, Table, element, layout_of, screen
from tests.worlds import box, make_world

BAR = element(
    "progress",
    "health",
    size=(40, 10),
    anchor="bottom",
    value=1,
    color="red",
    track_color="blue",
    corner_radius=0,
    follows={"prefab": "enemy", "offset": [0, 1]},
)
TAG = element("text", "tag", anchor="center", follows={})
KEYS = {"prefabs": {"enemy": {"shape": box(1, 1), "color": "lime"}}, "camera": {"height": 10}}


def test_each_instance_has_a_copy_under_each_viewers_camera_until_it_goes():
    table = Table(screen(BAR), **KEYS)
    world = table.scripts
    one, other = (world.spawn("enemy", position=(x, 0)) for x in (2, -3))
    world.hud.of(one).set_value("health", 0.25)
    world.players[2].camera.position = 2, 1
    table.step()

    name = f"health/{one.id}"
    assert table.layout(1).rect(name) == pytest.approx((460, 150, 40, 10))
    assert table.layout(2).rect(name) == pytest.approx((380, 190, 40, 10))
    assert [it.value for it in table.layout().elements.values()] == [0.25, 1]
    assert table.click(480, 155)[0].kind == "pointer"

    one.destroy()
    other.set(visible=False)
    table.step()
    assert not layout_of(table.world).elements
    assert not table.world.get(Hud).changes(0).elements


def test_a_script_gives_any_entity_a_copy_for_everyone_or_for_one_player():
    table = Table(screen(TAG, element("text", "score")), entities=[{"name": "hero"}], **KEYS)
    hero = table.scripts.entity("hero")
    table.scripts.hud.of(hero).set_text("tag", "Zoë")
    table.scripts.players[2].hud.of(hero).show("tag")
    assert list(table.layout(1).elements) == ["score"]
    assert table.layout(2).elements[f"tag/{hero.id}"].text == "Zoë"
    with pytest.raises(ValueError, match='"score" follows no entity'):
        table.scripts.hud.of(hero).set_text("score", 1)


def test_a_timer_changes_only_its_entitys_copy_and_goes_with_that_entity():
    table = Table(screen(BAR), **KEYS)
    world = table.scripts
    one, other, gone = (world.spawn("enemy", position=(x, 0)) for x in (-2, 0, 2))
    world.after(2, world.hud.of(one).set_value, "health", 0.25)
    world.after(2, world.players[2].hud.of(other).set_value, "health", 0.5)
    world.every(2, world.hud.of(gone).hide, "health")
    gone.destroy()
    table.step(SavePoint())
    table.step()

    assert [it.value for it in table.layout(1).elements.values()] == [0.25, 1]
    assert [it.value for it in table.layout(2).elements.values()] == [0.25, 0.5]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"size": ["fill", 9]}, "its size is two numbers"),
        ({"children": [element("button", "go")]}, "can have no controls"),
    ],
)
def test_a_follower_that_could_not_work_is_refused(keys, message):
    with pytest.raises(ValueError, match=message):
        make_world(screens=[screen(BAR | keys)], **KEYS)


def test_a_frame_has_the_bar_on_its_entity_up_to_the_edge(renderer):
    table = Table(screen(BAR), background="black", **KEYS)
    enemy = table.scripts.spawn("enemy")
    table.scripts.hud.of(enemy).set_value("health", 0.5)
    for x, left in (0, 380), (-2.5, 280), (-9.75, -10):
        enemy.position = x, 0
        table.step()
        pixels = renderer.draw(table.world.snapshot(), ViewSpec(VIEW))
        for channel, start in (0, left), (2, left + 20):
            expected = np.zeros((400, 800), bool)
            expected[150:160, max(start, 0) : start + 20] = True
            assert ((pixels[..., channel] == 255) == expected).all()


class Busy(Script):
    said: list[str] = []  # noqa: RUF012

    def on_input(self, world, event):
        if event.kind == "text" and event.submitted:
            self.said.append(event.text)
            world.hud.set_rows("log", enumerate(self.said * 4))
            world.players[event.player].hud.set_text("chat", "")
        elif event.kind == "press":
            world.hud.set_text("code", event.row)

    def on_tick(self, world):
        enemy = world.spawn("enemy", name=f"e{world.tick}")
        world.hud.of(enemy).set_value("health", world.tick / TICKS)
        if world.tick > 5:
            world.entity(f"e{world.tick - 5}").destroy()


def test_fields_lists_followers_and_controllers_restore_to_the_bit():
    controls = element("input", "chat"), element("list", "log", pressable=True)
    screens = [screen(BAR, element("qr", "code"), *controls)]

    def play(world):
        inputs = {1: [Seated(1, Viewport(400, 800, controller=True))]}
        for tick in range(2, TICKS + 1):
            action = {2: "down", 8: "up"}.get(tick % 7 + 2, "move")
            depth = 0.9 - tick % 7 / 8 * (tick // 7 % 2)
            inputs[tick] = [
                TextEvent(1, "chat", f"é{tick}", tick % 5 == 0),
                Aimed(1, PointerEvent(1, action, (0, 0)), "log", (0, depth)),
            ]
        return inputs

    scripts = [{"use": "Busy"}]
    check_restores(
        lambda: make_world(using=[Busy], period=12, scripts=scripts, screens=screens, **KEYS), play
    )


def test_a_copy_stays_on_an_entity_that_parallax_moves():
    table = Table(screen(BAR), **KEYS)
    far = table.scripts.spawn(position=(0, 0), parallax=(0.5, 0.25))
    enemy = table.scripts.spawn("enemy", parent=far, position=(2, 0))
    table.scripts.players[2].camera.position = 4, 4
    table.step()
    # At 40 pixels to the unit, the camera's move shows as 2 units left and 1 down.
    assert table.layout(1).rect(f"health/{enemy.id}") == pytest.approx((460, 150, 40, 10))
    assert table.layout(2).rect(f"health/{enemy.id}") == pytest.approx((380, 190, 40, 10))
