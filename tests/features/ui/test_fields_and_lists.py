"""Text inputs, lists and images that scripts change, with no server."""

import random
import unicodedata

import numpy as np
import pytest

from tailrace import Viewport
from tailrace.script import PressEvent, TextEvent
from tailrace_engine.core.inputs import Pause
from tailrace_engine.world import World
from tailrace_scene.core.view import ViewSpec
from tailrace_scene.readers.validate import validate_scene
from tests.features.ui.hud_gallery import BLUE, FILES, RED, named, saved, scene_of
from tests.features.ui.screens import Table, element, screen
from tests.worlds import handle, make_world, registry_of, started

LEVELS = element(
    "list", "levels", (100, 100), (200, 100), row_height=40, pressable=True, rows=[*range(10)]
)


def typed(table, text, *, submit=False):
    return table.send(text={"element": "chat", "text": text, "submit": submit})


def test_each_player_has_their_own_text_which_scripts_hear_of_and_can_set():
    table = Table(screen(element("input", "chat", max_length=7)))

    def texts():
        return [table.layout(player).elements["chat"].text for player in (1, 2)]

    assert typed(table, "hé\x00\r\nllo 👋 there") == [TextEvent(1, "chat", "hé llo ")]
    assert typed(table, "hé llo ") == []
    assert typed(table, "👋" * 9, submit=True) == [TextEvent(1, "chat", "👋" * 7, True)]
    assert texts() == ["👋" * 7, ""]
    table.scripts.hud.set_text("chat", "all")
    table.scripts.players[2].hud.set_text("chat", "")
    assert texts() == ["all", ""]
    table.scripts.hud.enable("chat", False)
    assert typed(table, "no", submit=True) == []


def test_a_field_can_empty_itself_and_is_not_submitted_in_a_pause():
    table = Table(screen(element("input", "chat", clear_on_submit=True)))
    assert typed(table, "hi", submit=True) == [TextEvent(1, "chat", "hi", True)]
    assert table.layout().elements["chat"].text == ""
    heard = table.step(Pause(True), TextEvent(1, "chat", "later", True), Pause(False))
    assert heard == [TextEvent(1, "chat", "later", False)]


def test_whatever_is_typed_reaches_scripts_as_one_bounded_line():
    table, rng = Table(screen(element("input", "chat", max_length=20))), random.Random(5)
    alphabet = [*map(chr, range(0xA5)), *"\u2028\u2029\u202e\ud800\udfff日é👋"]
    for _ in range(100):
        text = "".join(rng.choices(alphabet, k=rng.randrange(40)))
        (event,) = table.step(TextEvent(1, "chat", text, True))
        assert len(event.text) <= 20
        assert not {*map(unicodedata.category, event.text)} & {"Cc", "Cs", "Zl", "Zp"}


def test_a_list_scrolls_by_the_wheel_and_a_drag_and_a_tap_presses_the_row_under_it():
    table = Table(screen(LEVELS))

    def scrolled():
        return [table.layout(player).elements["levels"].value for player in (1, 2)]

    assert table.click(150, 150) == [PressEvent(1, "levels", row=1)]
    assert table.send(wheel={"x": 150, "y": 150, "delta_y": 80}) == []
    assert table.click(150, 150) == [PressEvent(1, "levels", row=3)]
    heard = table.point("down", 150, 190) + table.point("move", 150, 130)
    assert heard + table.point("up", 150, 130) == []
    assert scrolled() == [3.5, 0]
    table.send(slide={"element": "levels", "value": 99})
    assert scrolled() == [7.5, 0]
    assert table.send(press={"element": "levels", "row": 10}) == []
    table.scripts.hud.set_rows("levels", [("one", 1)])
    assert table.layout().elements["levels"].rows == (("one", "1"),)
    assert (scrolled(), table.click(150, 150)) == ([0, 0], [])


def test_a_chat_stays_at_its_end_unless_the_player_has_scrolled_up():
    table = Table(screen(LEVELS | {"starts_at": "bottom"}))
    table.send(slide={"element": "levels", "value": 2})
    table.scripts.hud.set_rows("levels", range(12))
    assert [table.layout(n).elements["levels"].value for n in (1, 2)] == [2, 9.5]
    table.send(slide={"element": "levels", "value": 9.49})
    table.scripts.hud.set_rows("levels", range(20))
    assert table.layout().elements["levels"].value == 17.5


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("abc", "a list of texts"),
        (range(10**9), "at most 500 rows"),
        ([range(9)], "at most 8 cells"),
        (["x" * 4000] * 9, "at most 32768 characters"),
        (["\ud800"], "surrogate"),
    ],
)
def test_rows_that_a_list_cannot_have_are_refused(rows, message):
    with pytest.raises(ValueError, match=message):
        Table(screen(LEVELS)).scripts.hud.set_rows("levels", rows)


@pytest.mark.parametrize("rotation_deg", [0, 30])
def test_a_frame_has_the_rows_in_view_and_nothing_outside_the_list(renderer, rotation_deg):
    keys = {"row_gap": 10, "row_background": "red", "color": "transparent"}
    world = make_world(
        screens=[screen(LEVELS | keys | {"rotation_deg": rotation_deg})], background="black"
    )
    handle(world).hud.set_value("levels", 1.5)
    red = renderer.draw(world.snapshot(), ViewSpec(Viewport(400, 300)))[..., 0] / 255
    assert red.sum() == pytest.approx(200 * (15 + 40 + 25), rel=0.01)
    if not rotation_deg:
        assert np.flatnonzero(np.diff(red[:, 150])).tolist() == [99, 114, 124, 164, 174, 199]


def test_a_script_swaps_an_image_for_one_of_its_others(renderer):
    red, blue = (named(saved(np.full((2, 2, 4), color))) for color in (RED, BLUE))
    document = scene_of(element("image", "icon", image=red, images={"cold": blue}))
    world = started(World(validate_scene(document, files=FILES), 0, registry_of()))
    hud, seen = handle(world).hud, []
    for name in "cold", None:
        hud.set_image("icon", name)
        seen.append(tuple(renderer.draw(world.snapshot(), ViewSpec(Viewport(99, 99)))[20, 20]))
    assert seen == [BLUE, RED]
    with pytest.raises(LookupError, match='did you mean "cold"'):
        hud.set_image("icon", "clod")
