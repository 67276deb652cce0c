"""What the world hears of pointers and keys."""

import pytest
from playwright.sync_api import expect

from tests.web.stage import (
    OpenPage,
    Stage,
    eventually,
    expect_state,
    frame_size,
    on_screen,
    use_tool,
)

# While `frozen` is set, frames are lost on their way to the page, so its picture stays as it is.
FREEZABLE_PICTURE = """
    window.WebSocket = class extends WebSocket {
        constructor(url) {
            super(url);
            this.addEventListener("message", (event) => {
                const isFrame = typeof event.data !== "string" || /^(hud|watch)/.test(event.data);
                if (isFrame && window.frozen) event.stopImmediatePropagation();
            });
        }
    };
"""
# A browser cannot be given a gamepad from outside, so this stands in for one.
GAMEPAD = """
    const buttons = Array.from({ length: 17 }, () => ({ pressed: false }));
    window.pad = { connected: false, mapping: "standard", axes: [0, 0, 0, 0], buttons };
    navigator.getGamepads = () => [null, pad.connected ? pad : null];
"""
# Playwright keeps every page focused and visible, so these stand in for the browser.
BLUR = "dispatchEvent(new Event('blur'))"
HIDE = """
    Object.defineProperty(document, "hidden", { value: true });
    document.dispatchEvent(new Event("visibilitychange"));
"""


def test_keys_arrive_once_and_shortcuts_stay_with_the_browser(
    open_page: OpenPage, stage: Stage
) -> None:
    page = open_page(stage.path)

    page.keyboard.down("ArrowLeft")
    page.keyboard.down("ArrowLeft")  # a repeat
    page.keyboard.up("ArrowLeft")
    page.keyboard.press("Control+KeyA")
    page.keyboard.press("KeyW")

    codes = ["ArrowLeft", "ControlLeft", "KeyW"]
    eventually(stage.keys, [(code, down) for code in codes for down in (True, False)])


def test_a_focused_button_keeps_its_keys_and_held_ones_are_let_go(
    open_page: OpenPage, stage: Stage
) -> None:
    page = open_page(stage.path)
    page.keyboard.down("KeyD")

    for _ in ["All scenes", "Pause", "Copy link", "Save recording", "Debug view", "Stream figures"]:
        page.keyboard.press("Tab")
    page.keyboard.press("Space")
    expect(page.locator("#overlay")).to_be_visible()
    use_tool(page, "Stream figures")  # hands the keys back
    page.keyboard.press("KeyE")

    eventually(stage.keys, [("KeyD", True), ("KeyD", False), ("KeyE", True), ("KeyE", False)])


@pytest.mark.parametrize("departure", [BLUR, HIDE], ids=["blurred", "hidden"])
def test_a_window_that_is_left_lets_go_of_everything(
    open_page: OpenPage, stage: Stage, departure: str
) -> None:
    page = open_page(stage.path)
    page.keyboard.down("KeyA")
    page.mouse.move(400, 250)
    page.mouse.down()

    page.evaluate(departure)

    eventually(stage.keys, [("KeyA", True), ("KeyA", False)])
    assert [press["action"] for press in stage.presses()] == ["down", "cancel"]


def test_a_right_drag_is_followed_over_the_toolbars_grip(open_page: OpenPage, stage: Stage) -> None:
    page = open_page(stage.path)

    page.mouse.move(*on_screen(page, (2, -1)))
    page.mouse.down(button="right")
    page.mouse.move(*on_screen(page, (0, 1.95)))
    page.mouse.up(button="right")

    eventually(
        lambda: [(it["action"], it["button"], it["position"]) for it in stage.presses()],
        [("down", 2, pytest.approx([2, -1])), ("up", 2, pytest.approx([0, 1.95]))],
    )


def test_fingers_are_told_apart_and_cancelled_where_they_were(
    open_page: OpenPage, stage: Stage
) -> None:
    page = open_page(stage.path)
    screen = page.context.new_cdp_session(page)
    screen.send("Emulation.setTouchEmulationEnabled", {"enabled": True, "maxTouchPoints": 2})
    points = [(1, -1), (2, 0.5)]
    fingers = [dict(zip("xy", on_screen(page, point), strict=True)) for point in points]

    screen.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": fingers})
    screen.send("Input.dispatchTouchEvent", {"type": "touchCancel", "touchPoints": []})

    eventually(lambda: len(stage.presses()), 4)
    by_finger: dict[int, list[object]] = {}
    for press in stage.presses():
        by_finger.setdefault(press["pointer"], []).append((press["action"], press["position"]))
    assert list(by_finger.values()) == [
        [("down", pytest.approx(point)), ("cancel", pytest.approx(point))] for point in points
    ]


def test_moves_within_one_animation_frame_become_the_last(
    open_page: OpenPage, stage: Stage
) -> None:
    page = open_page(stage.path)

    page.locator("canvas").evaluate("""canvas => {
        for (let clientX = 300; clientX <= 320; clientX++) {
            canvas.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY: 160 }));
        }
    }""")

    eventually(lambda: [it["position"] for it in stage.heard("pointer")], [pytest.approx([1, 0])])


def test_a_pointer_lands_on_what_was_seen_during_a_resize(
    open_page: OpenPage, stage: Stage
) -> None:
    page = open_page(stage.path, (400, 400), script=FREEZABLE_PICTURE)
    page.evaluate("window.frozen = true")
    page.set_viewport_size({"width": 800, "height": 200})
    eventually(lambda: len(stage.heard("resize")), 1)
    assert frame_size(page) == (400, 400)

    page.mouse.click(600, 150)  # three quarters of the way across and down the stretched square

    eventually(lambda: [it["position"] for it in stage.presses()], [pytest.approx([1, -1])] * 2)


def test_buttons_held_together_each_go_down_and_up(open_page: OpenPage, stage: Stage) -> None:
    page = open_page(stage.path)

    page.mouse.move(400, 250)
    page.mouse.down()
    page.mouse.down(button="right")
    page.mouse.up()
    page.mouse.up(button="right")

    eventually(
        lambda: [(it["action"], it["button"]) for it in stage.presses()],
        [("down", 0), ("down", 2), ("up", 0), ("up", 2)],
    )


def test_a_press_and_release_within_one_tick_both_arrive(open_page: OpenPage, stage: Stage) -> None:
    page = open_page(stage.path)
    stage.session.pause()
    expect_state(page, "paused")

    page.keyboard.press("KeyA")
    page.mouse.click(400, 250)
    page.set_viewport_size({"width": 400, "height": 300})
    eventually(lambda: frame_size(page), (400, 300))  # so all before it has reached the session
    stage.session.step(1)

    assert stage.keys() == [("KeyA", True), ("KeyA", False)]
    assert [press["action"] for press in stage.presses()] == ["down", "up"]


def test_a_gamepad_is_keys_and_sticks_until_it_is_unplugged(
    open_page: OpenPage, stage: Stage
) -> None:
    page = open_page(stage.path, script=GAMEPAD)

    page.evaluate("""() => {
        pad.axes = [0.1, -0.05, 0.6, -0.8];  // the left stick is within its dead zone
        pad.buttons[0].pressed = pad.buttons[14].pressed = pad.connected = true;
        dispatchEvent(new Event("gamepadconnected"));
    }""")
    eventually(lambda: len(stage.heard("stick")), 1)
    page.evaluate("pad.connected = false")

    eventually(
        lambda: [(it["stick"], it["tilt"]) for it in stage.heard("stick")],
        [("gamepad.right", pytest.approx([0.6, 0.8])), ("gamepad.right", [0, 0])],
    )
    codes = "GamepadSouth", "GamepadLeft"
    assert stage.keys() == [(code, down) for down in (True, False) for code in codes]


def test_a_screen_is_for_touch_if_it_says_so_or_once_it_is_touched(
    open_page: OpenPage, stage: Stage
) -> None:
    open_page(stage.path, touch=True)
    laptop = open_page(stage.path)

    laptop.locator("canvas").dispatch_event("pointerdown", {"pointerType": "touch"})

    eventually(
        lambda: [(it["player"], it["touch"]) for it in stage.heard("join", "resize")],
        [(1, True), (2, False), (2, True)],
    )
