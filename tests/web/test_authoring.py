"""The debug view's toggle, and events between a page and the scripts."""

from pathlib import Path

import pytest
from playwright.sync_api import Error, Page

import tailrace
from tests.web.stage import OpenPage, Stage, eventually, expect_state

# Until `away` is cleared, each new socket closes as it opens.
LISTENING = """
    window.heard = [];
    addEventListener("tailrace", ({ detail }) => heard.push([detail.name, detail.data]));
    window.WebSocket = class extends WebSocket {
        constructor(url) {
            super(url);
            this.addEventListener("open", () => window.away && this.close(4000));
            window.cut = () => { window.away = true; this.close(4000); };
        }
    };
"""


def shows_panel(page: Page) -> bool:
    """The panel is much less blue than the stage's background."""
    blue = """canvas => canvas.getContext("2d").getImageData(100, 308, 1, 1).data[2]"""
    return bool(page.locator("canvas").evaluate(blue) < 64)


def test_the_toolbar_turns_the_debug_view_on_and_off_without_leaving_the_seat(
    open_page: OpenPage, stage: Stage
) -> None:
    page = open_page(stage.path)
    for shown in True, False:
        page.get_by_role("button", name="Debug view").press("Enter")
        eventually(lambda: shows_panel(page), shown)
    assert [event["kind"] for event in stage.heard("join", "leave")] == ["join"]


def test_a_page_sends_events_and_hears_each_once_across_a_broken_socket(
    open_page: OpenPage, web_client: tailrace.Client, tmp_path: Path
) -> None:
    stage = Stage(web_client, tmp_path, "echoes", {"use": "Echo"})
    page = open_page(stage.path, script=LISTENING)
    largest = '"' * 2047
    with pytest.raises(Error, match="at most 4096 bytes"):
        page.evaluate("data => tailrace.send('large', data)", largest + "x")
    assert page.evaluate("data => tailrace.send('large', data)", largest)
    eventually(lambda: page.evaluate("heard"), [["large", largest]])

    page.evaluate("cut()")
    expect_state(page, "lost")
    other = stage.session.join(tailrace.Viewport(64, 64))
    other.send("missed", {"by": [1]})
    assert other.receive(timeout_s=20).name == "missed"
    page.evaluate("tailrace.send('held'); away = false")
    expected = [["large", largest], ["missed", {"by": [1]}], ["held", None]]
    eventually(lambda: page.evaluate("heard"), expected)
