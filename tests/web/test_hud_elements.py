"""Text fields, lists, QR codes and followers, as elements of the page."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tailrace import Viewport
from tests.features.ui.hud_gallery import at, scene_of
from tests.features.ui.test_followers import BAR, KEYS
from tests.features.ui.test_qr import LINK, modules_of, read_modules
from tests.web.hud_stage import HudStage, hide_toolbar
from tests.web.stage import eventually, frame_size
from tests.web.test_hud_controls import fingers
from tests.web.test_shared_screen import direct, heard

CHAT = at(20, 260, 240, 44, "input", name="chat", placeholder="Say it", max_length=8)

# For each of 20 frames: how far the bar's middle is from that of the green in the canvas.
DRIFTS = """async ([canvas, bar]) => {
    const found = new Map();
    while (found.size < 20) {
        await new Promise(requestAnimationFrame);
        const { width, height, clientWidth } = canvas;
        const { data } = canvas.getContext("2d").getImageData(0, height / 2, width, 1);
        const lit = [...Array(width).keys()].filter((x) => data[4 * x + 1] > 128);
        const middle = ((lit[0] + lit.at(-1) + 1) / 2) * (clientWidth / width);
        const { x, width: span } = bar.getBoundingClientRect();
        found.set(middle, Math.abs(x + span / 2 - middle));
    }
    return [...found.values()];
}"""


@pytest.fixture
def play(web_client, open_page, tmp_path):
    def play(*elements, keys=None, **options):
        document = scene_of(*elements) | (keys or {})
        stage = HudStage(web_client, tmp_path, document, {"use": "Director"})
        page = open_page(stage.path, **options)
        hide_toolbar(page)
        return stage, page

    return play


def test_a_field_takes_accents_and_compositions_and_keeps_its_keys_from_the_game(play):
    stage, page = play(CHAT)
    field, ime = page.get_by_placeholder("Say it"), page.context.new_cdp_session(page)
    field.click()
    page.keyboard.type("<b>é ")
    ime.send(
        "Input.imeSetComposition", {"text": "にほんごの", "selectionStart": 5, "selectionEnd": 5}
    )
    enter = {"type": "rawKeyDown", "key": "Enter", "code": "Enter", "windowsVirtualKeyCode": 229}
    ime.send("Input.dispatchKeyEvent", enter)
    expect(field).to_have_value("<b>é にほんごの")
    ime.send("Input.insertText", {"text": "日本👋語"})
    page.keyboard.press("Enter")

    def submitted():
        return [event["text"] for event in stage.heard("text") if event["submitted"]]

    eventually(submitted, ["<b>é 日本👋"])
    page.reload()
    expect(field).to_have_value("<b>é 日本👋")
    direct(page, "set_text", "chat", "")
    expect(field).to_have_value("")
    field.evaluate(
        r"it => { it.value = 'a\ud800\x07'; it.dispatchEvent(new Event('input')); it.focus(); }"
    )
    for key in "Enter", "Escape", "KeyW":
        page.keyboard.press(key)
    eventually(stage.keys, [("KeyW", True), ("KeyW", False)])
    assert submitted()[1:] == ["a\ufffd"]


def test_a_phones_keyboard_leaves_the_layout_and_shows_the_field(play):
    stage, page = play(CHAT, touch=True)
    field = page.get_by_placeholder("Say it")
    field.tap()
    page.set_viewport_size({"width": 480, "height": 120})
    expect(field).to_be_in_viewport(ratio=1)
    page.keyboard.type("a")
    eventually(lambda: heard(stage, "text", "text"), [(1, "a")])
    assert (stage.heard("resize"), frame_size(page)) == ([], (480, 320))


def test_a_list_scrolls_by_wheel_finger_and_keys_and_its_rows_are_pressed(play):
    levels = at(20, 20, 200, 200, "list", name="levels", row_height=40, pressable=True)
    stage, page = play(levels, touch=True)
    direct(page, "set_rows", "levels", [[f"Level {n}", n] for n in range(30)])
    expect(page.get_by_role("option")).to_have_count(30)
    expect(page.get_by_role("option").nth(6)).not_to_be_in_viewport()
    page.mouse.move(100, 40)
    page.mouse.wheel(0, 120)
    expect(page.get_by_role("option").nth(7)).to_be_in_viewport(ratio=0.99)
    page.mouse.click(100, 40)
    page.get_by_role("listbox").focus()
    for key in "End", "ArrowUp", "Enter":
        page.keyboard.press(key)
    eventually(lambda: heard(stage, "press", "row"), [(1, 3), (1, 28)])

    def scrolled():
        """As the world has it."""
        fork = stage.session.fork()
        return fork.join(Viewport(480, 320), player=1).layout().elements["levels"].value

    eventually(scrolled, 25)
    touch = fingers(page)
    touch("Start", (0, 100, 40))
    for y in range(60, 201, 20):
        touch("Move", (0, 100, y))
    eventually(lambda: scrolled() < 23, True)
    touch("Cancel")
    top = page.locator(".scroller")
    eventually(lambda: scrolled() * 40 - top.evaluate("it => it.scrollTop"), pytest.approx(0))
    direct(page, "set_value", "levels", 0)
    expect(page.get_by_role("option").first).to_be_in_viewport(ratio=0.99)
    assert (len(stage.heard("press")), stage.heard("wheel", "key", "pointer")) == (2, [])


def test_a_code_is_crisp_and_a_bar_keeps_to_its_entity_until_that_goes(play):
    enemy = {"name": "foe", "prefab": "enemy", "position": [-6, 0], "body": {"kind": "kinematic"}}
    keys = KEYS | {"entities": [enemy], "min_pixel_ratio": 1}
    stage, page = play(at(0, 0, 111, 111, "qr", text=LINK), BAR, keys=keys)
    shot = page.screenshot(clip={"x": 0, "y": 0, "width": 111, "height": 111})
    expected = modules_of(LINK)
    assert (read_modules(np.array(Image.open(io.BytesIO(shot))), len(expected)) == expected).all()

    bar = page.get_by_role("progressbar")
    nodes = [page.locator("canvas").element_handle(), bar.element_handle()]
    page.evaluate(f"nodes => {{ window.drifts = ({DRIFTS})(nodes); }}", nodes)
    for x in range(20):
        stage.session.set("foe", position=[x * 0.6 - 6, 0])
        eventually(lambda: bar.bounding_box()["x"], pytest.approx(28 + x * 19.2, abs=0.6))
        page.evaluate("new Promise(requestAnimationFrame)")
    assert max(page.evaluate("drifts")) < 1.5
    stage.session.destroy("foe")
    expect(bar).to_have_count(0)
