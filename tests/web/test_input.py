"""What the world hears of pointers and keys."""

import pytest
from playwright.sync_api import expect

from tests.web.stage import OpenPage, Stage, eventually, frame_size, on_screen

# While `frozen` is set, frames are lost on their way to the page, so its picture stays as it is.
FREEZABLE_PICTURE = """
    window.WebSocket = class extends WebSocket {
        constructor(url) {
            super(url);
            this.addEventListener("message", (event) => {
                const isFrame = typeof event.data !== "string";
                if (isFrame && window.frozen) event.stopImmediatePropagation();
            });
        }
    };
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
    page.get_by_role("button", name="Stream figures").click()  # hands the keys back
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


def test_a_right_drag_is_followed_over_the_toolbar(open_page: OpenPage, stage: Stage) -> None:
    page = open_page(stage.path)

    page.mouse.move(*on_screen(page, (2, -1)))
    page.mouse.down(button="right")
    page.mouse.move(*on_screen(page, (0, 1.5)))
    page.mouse.up(button="right")

    eventually(
        lambda: [(it["action"], it["button"], it["position"]) for it in stage.presses()],
        [("down", 2, pytest.approx([2, -1])), ("up", 2, pytest.approx([0, 1.5]))],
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
