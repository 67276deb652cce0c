"""The pinball example, played live."""

import pytest
from playwright.sync_api import expect

from tailrace_cli.sources import EXAMPLES
from tests.web.stage import eventually


def test_keys_move_a_flipper_and_launch_a_ball_that_scores(web_client, open_page):
    session = web_client.create_session(web_client.put_scene(EXAMPLES["pinball"]))
    page = open_page(f"/session/{session.id}")
    score = page.locator('[data-name="score"]')
    expect(score).to_have_text("0")

    def blade_deg():
        return session.state().entities["left_flipper/blade"].rotation_deg

    page.keyboard.down("ArrowLeft")
    eventually(blade_deg, pytest.approx(28, abs=1))
    page.keyboard.up("ArrowLeft")
    eventually(blade_deg, pytest.approx(-28, abs=1))

    def launch_has_scored():
        """A ball may drain without a hit, so this launches each one that is waiting."""
        page.keyboard.press("Space")
        return score.inner_text() != "0"

    eventually(launch_has_scored, True)
