"""The player's own buttons and notes keep off a scene's HUD, and a finger can hit them."""

import pytest
from playwright.sync_api import expect

from tests.features.ui.hud_gallery import scene_of
from tests.web.hud_stage import HudStage
from tests.web.stage import eventually
from tests.web.test_shared_screen import direct

SCORE = {"kind": "text", "name": "score", "anchor": "top", "font_size": 24}
HINT = {"kind": "text", "name": "hint", "anchor": "bottom", "text": "Drag the wall into the stream"}


def overlap(one, other):
    sides = ("x", "width"), ("y", "height")
    return all(
        one[at] < other[at] + other[span] and other[at] < one[at] + one[span] for at, span in sides
    )


def covered(page, *chrome):
    """The words of the HUD that lie under any of these."""
    boxes = [page.locator(selector).bounding_box() for selector in chrome]
    runs = page.locator(".run").evaluate_all(
        """runs => runs.map((run) => {
            const range = new Range();
            range.selectNodeContents(run);
            return [run.textContent, range.getBoundingClientRect().toJSON()];
        })"""
    )
    assert runs
    return [text for text, rect in runs if any(overlap(rect, box) for box in boxes)]


def test_the_grip_and_the_invitation_make_way_on_a_phone(web_client, open_page, tmp_path):
    HudStage(web_client, tmp_path, scene_of(SCORE, HINT), {"use": "Director"})
    page = open_page("/play/hud", (320, 568), touch=True)
    expect(page.locator("#invitation")).to_be_visible()
    direct(page, "set_text", "score", "Score 1,000")
    expect(page.get_by_text("Score 1,000")).to_be_attached()
    eventually(lambda: covered(page, "#grip", "#invitation"), [])
    expect(page.locator("#toolbar")).to_have_css("opacity", "0")

    page.locator("#grip").tap()
    for target in page.locator("#grip, #invite, .tool").all():
        assert target.evaluate("it => Math.min(it.offsetWidth, it.offsetHeight)") >= 44
        expect(target).to_be_in_viewport(ratio=0.99)


def test_an_embedded_players_button_makes_way(web_client, web_cluster, site, open_page, tmp_path):
    stage = HudStage(web_client, tmp_path, scene_of(SCORE | {"text": "Score 1,000"}))
    body = f'<tailrace-player session="{stage.session.id}"></tailrace-player>'
    page = open_page(site.publish(web_cluster.web_url, body), state=None)
    expect(page.get_by_text("Score 1,000")).to_be_attached()
    eventually(lambda: covered(page, "[part=fullscreen]"), [])
    box = page.locator("[part=fullscreen]").bounding_box()
    assert (box["y"], box["width"], box["height"]) == pytest.approx((0, 44, 44))
