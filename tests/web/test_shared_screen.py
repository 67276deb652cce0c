"""Phones as controllers, and the gamepads and the keyboard of a shared screen."""

import pytest
from playwright.sync_api import expect

from tests.features.ui.hud_gallery import at
from tests.web.hud_stage import HudStage
from tests.web.stage import NOTE_FRAMES, eventually, expect_state
from tests.web.test_hud_controls import fingers

# A browser cannot be given gamepads from outside, so these stand in for them.
PADS = """
    window.pads = [];
    navigator.getGamepads = () => pads;
    const frame = () => new Promise(requestAnimationFrame);
    const looked = () => frame().then(frame);
    const NAMES = { South: 0, East: 1, Up: 12, Down: 13, Left: 14, Right: 15 };
    window.tap = async (index, ...names) => {
        const buttons = Array.from({ length: 17 }, () => ({ pressed: false }));
        pads[index] ??= { connected: true, mapping: "standard", axes: [0, 0, 0, 0], buttons };
        dispatchEvent(new Event("gamepadconnected"));
        for (const name of names) for (const pressed of [true, false]) {
            pads[index].buttons[NAMES[name]].pressed = pressed;
            await looked();
        }
    };
    window.lean = (index, x, y) => ((pads[index].axes = [x, y, 0, 0]), looked());
"""
AWAKE = """
    window.locks = 0;
    navigator.wakeLock.request = async () => ({ released: false, release() {}, n: ++locks });
"""
COUNT_VOICES = """
    window.voices = 0;
    const { start } = AudioBufferSourceNode.prototype;
    AudioBufferSourceNode.prototype.start = function (...given) {
        voices += this.buffer.duration > 0.05;
        start.apply(this, given);
    };
"""
MENU = {
    "name": "menu",
    "modal": True,
    "visible": False,
    "elements": [
        at(310, 10, 100, 100, "list", name="table", rows=["takes no focus"]),
        at(100, 10, 200, 40, "button", name="resume", text="Resume"),
        at(100, 60, 200, 40, "slider", name="volume", max=10, step=1),
        at(100, 110, 200, 100, "list", name="levels", rows=[*"abcdef"], pressable=True),
    ],
}


@pytest.fixture
def party(web_client, tmp_path):
    def party(players=4):
        hud = [at(0, 280, 100, 40, "button", name="pause", text="Pause")]
        pad = [at(20, 100, 100, 100, "stick", name="move"), at(200, 9, 99, 30, "text", name="me")]
        screens = [{"name": "hud", "elements": hud}]
        screens += [{"name": "pad", "device": "controller", "elements": pad}, MENU]
        document = {"format": 1, "players": players, "camera": {"height": 4}, "screens": screens}
        return HudStage(web_client, tmp_path, document, {"use": "Director"})

    return party


def direct(page, method, *arguments):
    assert page.evaluate("([name, data]) => tailrace.send(name, data)", [method, arguments])


def heard(stage, kind, *keys):
    return [tuple(event[key] for key in ("player", *keys)) for event in stage.heard(kind)]


def test_a_phone_plays_with_its_own_screens_and_no_frames(party, open_page):
    stage = party()
    page = open_page(stage.path + "?controller", touch=True, script=NOTE_FRAMES + AWAKE)
    direct(page, "set_text", "me", "Zoë")
    expect(page.locator("[data-name=me]")).to_have_text("Zoë")
    expect(page.locator("[data-name=pause]")).to_have_count(0)

    touch = fingers(page)
    touch("Start", (0, 70, 150))
    for x in range(72, 101, 2):
        touch("Move", (0, x, 150))
    eventually(lambda: stage.inputs()[-1:], [("stick", "move", pytest.approx(1, abs=0.11), 0)])
    touch("End")
    eventually(lambda: stage.inputs()[-1], ("stick", "move", 0, 0))
    assert heard(stage, "join", "controller") == [(1, True)]
    assert page.evaluate("[noted.length, locks]") == [0, 1]

    page.goto(stage.path)  # the same seat, which now wants video
    expect_state(page, "playing")
    expect(page.locator("[data-name=pause]")).to_be_visible()
    page.keyboard.down("KeyA")  # which is numbered after tilts that were not yet acknowledged
    eventually(stage.keys, [("KeyA", True)])
    assert (len(stage.heard("join")), stage.heard("leave")) == (1, [])


def test_gamepads_and_the_mouse_take_seats_keep_them_over_a_reload_and_free_them(party, open_page):
    stage = party(players=3)
    page = open_page(stage.path + "?shared", script=PADS)
    page.mouse.move(300, 200)
    for index in 1, 0:
        page.evaluate("index => tap(index, 'South')", index)
        eventually(lambda: len(stage.heard("join")), 2 - index)
    page.mouse.click(320, 80)
    eventually(
        lambda: [(it["player"], it["position"]) for it in stage.presses()], [(3, [1, 1])] * 2
    )

    page.reload()
    expect_state(page, "playing")
    page.evaluate("async () => { await tap(2, 'East'); await tap(0, 'East'); }")  # 2 finds no seat
    page.keyboard.press("KeyA")
    page.evaluate("tap(1, 'South')")
    pressed = {(2, "GamepadEast"), (3, "KeyA"), (1, "GamepadSouth")}
    eventually(lambda: set(heard(stage, "key", "code")), pressed)
    page.evaluate("pads[0] = null")
    eventually(lambda: heard(stage, "leave"), [(2,)])
    assert heard(stage, "join", "shared") == [(1, True), (2, True), (3, True)]


@pytest.mark.parametrize(("players", "second"), [(1, 1), (2, 2)])
def test_a_players_second_gamepad_takes_a_seat_if_there_is_one(party, open_page, players, second):
    stage = party(players)
    page = open_page(stage.path, script=PADS)
    page.evaluate("async () => { await tap(0, 'South'); await tap(1, 'Up', 'East'); }")
    expected = {(1, "GamepadSouth"), (second, "GamepadEast")}
    eventually(lambda: set(heard(stage, "key", "code")) - {(1, "GamepadUp")}, expected)


def test_gamepads_work_a_modal_menu_and_leave_a_plain_hud_alone(party, open_page):
    stage = party()
    page = open_page(stage.path + "?shared", script=PADS)
    for index in 0, 1:
        page.evaluate("index => tap(index, 'East')", index)
        eventually(lambda: len(stage.heard("join")), index + 1)
    page.evaluate("async () => { await lean(0, 1, 0); await tap(0, 'South'); }")
    eventually(stage.keys, [("GamepadSouth", True), ("GamepadSouth", False)])

    direct(page, "show_screen", "menu")
    expect(page.locator(".pad-focus")).to_have_attribute("data-name", "resume")
    page.evaluate(
        "async () => { await tap(1, 'South'); await lean(1, 0, 1); await lean(1, 0, 0); }"
    )
    page.evaluate("tap(1, 'Right', 'Right')")
    eventually(lambda: heard(stage, "slide", "value"), [(2, 1), (2, 2)])
    page.evaluate("tap(0, 'Down', 'Down', 'Down', 'Down', 'Down', 'South')")
    eventually(
        lambda: heard(stage, "press", "element", "row"), [(2, "resume", None), (1, "levels", 4)]
    )
    expect(page.get_by_role("option", name="e")).to_be_in_viewport(ratio=0.9)
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuenow", "2")
    assert heard(stage, "stick", "tilt") == [(1, [1, 0]), (1, [0, 0])]
    assert len(stage.keys()) == 2


def test_each_seat_has_its_own_sounds_and_text_at_a_phone_or_the_screen(
    web_client, open_page, tmp_path
):
    go = at(0, 100, 99, 44, "button", name="go", text="Go", sound="beep")
    screens = [{"name": "hud", "elements": [go, at(0, 200, 99, 44, "input", name="chat")]}]
    document = {"format": 1, "sounds": {"beep": {"synth": {}}}, "screens": screens}
    stage = HudStage(web_client, tmp_path, document, {"use": "Director"})
    pages = [
        open_page(f"{stage.path}?{it}", script=COUNT_VOICES) for it in ("controller", "shared")
    ]

    for page, text, voices in zip(pages, ("phone", "desk"), ([1, 0], [1, 1]), strict=True):
        page.get_by_role("textbox").click()
        page.keyboard.type(text)
        eventually(lambda: heard(stage, "text", "text")[-1:], [(sum(voices), text)])
        page.get_by_role("button", name="Go").click()
        eventually(lambda: [it.evaluate("voices") for it in pages], voices)
    assert [page.get_by_role("textbox").input_value() for page in pages] == ["phone", "desk"]
    direct(pages[0], "set_text", "chat", "")
    for page in pages:
        expect(page.get_by_role("textbox")).to_have_value("")
