"""The addresses, the toolbar, the start page, and what they say when things go wrong."""

from pathlib import Path
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

import tailrace
from tests.web.stage import BOX_START, OpenPage, Stage, drag_box, eventually, expect_state, use_tool

HOSTILE = '<img src=x onerror=alert(1)> "é" &amp; 100%?'


def test_play_starts_a_fresh_session_and_takes_its_address(
    open_page: OpenPage, stage: Stage, web_client: tailrace.Client
) -> None:
    page = open_page("/play/stage?codec=jpeg")

    (fresh,) = {info.id for info in web_client.sessions()} - {stage.session.id}
    assert page.url.endswith(f"/session/{fresh}?codec=jpeg")


def test_an_invitation_seats_visitors_until_the_rest_spectate(
    open_page: OpenPage, stage: Stage
) -> None:
    host = open_page("/play/stage")
    expect(host.locator("#invitation")).to_contain_text("Invite others to play")
    link = host.locator("#invitation-link").inner_text()

    seats = [open_page(link).locator("#seat") for _ in range(2)]

    expect(seats[0]).to_have_text("Player 2")
    expect(seats[1]).to_have_text("Spectating")
    host.mouse.click(20, 300)
    expect(host.locator("#invitation")).to_be_hidden()


def test_a_reload_keeps_the_seat_and_lets_go_of_keys(open_page: OpenPage, stage: Stage) -> None:
    first = stage.session.join()
    page = open_page(stage.path)
    first.close()
    page.keyboard.down("KeyA")

    page.reload()

    expect(page.locator("#seat")).to_have_text("Player 2")
    expect_state(page, "playing")
    page.keyboard.press("KeyB")
    eventually(stage.keys, [(code, down) for code in ("KeyA", "KeyB") for down in (True, False)])
    assert [it["kind"] for it in stage.heard("join", "leave") if it["player"] == 2] == ["join"]


def test_in_play_the_toolbar_covers_only_its_grip(open_page: OpenPage, stage: Stage) -> None:
    page = open_page(stage.path, (390, 700))

    covered = page.evaluate("""() => {
        const covered = [];
        for (let y = 2; y < innerHeight; y += 4) for (let x = 2; x < innerWidth; x += 4) {
            if (!document.elementFromPoint(x, y).matches("tailrace-player")) covered.push([x, y]);
        }
        return covered;
    }""")

    assert covered
    assert all(abs(x - 195) <= 22 and y <= 44 for x, y in covered)


def test_live_joins_the_running_session_and_keeps_its_address(
    open_page: OpenPage, stage: Stage
) -> None:
    page = open_page("/live/stage")

    assert stage.session.info().players == (1,)
    assert page.url.endswith("/live/stage")


def test_reloading_live_returns_to_the_same_session_until_the_scene_changes(
    open_page: OpenPage, stage: Stage, web_client: tailrace.Client
) -> None:
    pages = open_page("/live/stage"), open_page("/live/stage?spectate")
    newer = web_client.create_session(stage.scene)
    for page, seat in zip(pages, "10", strict=True):
        page.reload()
        expect(page.locator("body")).to_have_attribute("data-player", seat)
        expect(page.locator("body")).to_have_attribute("data-session", stage.session.id)
    assert newer.info().viewers == 0

    revised = web_client.create_session(web_client.put_scene({"format": 1, "name": "stage"}))
    pages[0].reload()
    expect(pages[0].locator("body")).to_have_attribute("data-session", revised.id)


def test_a_page_takes_the_seat_it_names_and_frees_it_on_leaving(
    open_page: OpenPage, stage: Stage
) -> None:
    second = open_page(f"{stage.path}?player=2")
    rival = open_page(f"{stage.path}?player=2", state="refused")
    expect(rival.locator("#notice-cause")).to_contain_text("taken")
    rival.goto(stage.path)
    expect_state(rival, "playing")
    assert stage.session.info().players == (1, 2)

    second.close()
    use_tool(rival, "All scenes")
    eventually(lambda: stage.session.info().players, ())


def test_a_spectator_sends_only_its_viewport(open_page: OpenPage, stage: Stage) -> None:
    page = open_page(f"{stage.path}?spectate")

    page.mouse.click(100, 200)  # a session would end the stream of a spectator that sent these
    page.keyboard.press("KeyA")
    page.set_viewport_size({"width": 400, "height": 300})

    expect(page.locator("canvas")).to_have_attribute("width", "400")
    expect(page.locator("#seat")).to_have_text("Spectating")
    expect_state(page, "playing")
    assert stage.session.info().players == ()


def test_the_toolbar_pauses_saves_and_copies(
    open_page: OpenPage, stage: Stage, web_client: tailrace.Client
) -> None:
    page = open_page(f"{stage.path}?player=2")
    drag_box(page, stage, BOX_START, (1, -1))

    use_tool(page, "Pause")
    expect_state(page, "paused")
    assert stage.session.info().status == "paused"

    with page.expect_download() as download:
        use_tool(page, "Save recording")
    assert download.value.suggested_filename == "stage.trec"
    saved = web_client.open_recording(download.value.path(), mode="stepped")
    assert saved.state().entities["box"].position == stage.box()

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    use_tool(page, "Copy link")
    expect(page.locator("#toast")).to_have_text("Link copied")
    assert page.evaluate("navigator.clipboard.readText()") == stage.session.link()

    use_tool(page, "Resume")
    expect_state(page, "playing")

    stage.session.close()
    expect_state(page, "closed")


def test_a_hostile_name_and_cause_stay_text(
    open_page: OpenPage, web_client: tailrace.Client, tmp_path: Path
) -> None:
    tripwire = {"use": "Tripwire", "params": {"message": HOSTILE}}
    stage = Stage(web_client, tmp_path, HOSTILE, tripwire)
    page = open_page(f"/live/{quote(HOSTILE)}")
    expect(page.locator("#scene-name")).to_have_text(HOSTILE)

    page.keyboard.press("KeyX")
    expect_state(page, "failed")
    expect(page.locator("#notice-cause")).to_contain_text(HOSTILE)

    page.goto(stage.path)  # a latecomer is told too, and can still save the evidence
    expect(page.locator("#notice-cause")).to_contain_text(HOSTILE)
    with page.expect_download() as download:
        use_tool(page, "Save recording")
    assert download.value.suggested_filename.endswith(".trec")

    page.goto("/")
    expect(page.locator(".name")).to_have_text([HOSTILE, HOSTILE])
    expect(page.locator(".cause")).to_contain_text(HOSTILE)
    page.locator("#scenes").get_by_role("link").click()
    expect_state(page, "playing")

    page.goto(f"/live/{quote(HOSTILE)}")
    expect_state(page, "playing")


@pytest.mark.parametrize(
    ("path", "state", "words"),
    [
        ("/play/nowhere", "refused", "nowhere"),
        ("/session/nothing", "closed", "closed"),
        ("/live/stage?codec=gif", "refused", "h264 or jpeg"),
    ],
)
def test_a_wrong_address_is_explained(
    open_page: OpenPage, path: str, state: str, words: str
) -> None:
    expect(open_page(path, state=state).locator("#notice")).to_contain_text(words)


def test_the_start_page_follows_scenes_and_sessions(
    open_page: OpenPage, web_client: tailrace.Client, tmp_path: Path
) -> None:
    page = open_page("/", (900, 900), state="ready")
    expect(page.get_by_text("No scenes yet")).to_be_visible()

    stage = Stage(web_client, tmp_path, "stage")
    stage.session.join()
    card = page.locator("#sessions li")
    expect(card).to_contain_text("1 of 2 players")
    expect(card).to_contain_text("Running")
    expect(card.get_by_role("link")).to_have_attribute("href", stage.path)
    expect(card.locator("img")).to_have_js_property("naturalWidth", 600)
    expect(page.get_by_text("No scenes yet")).to_be_hidden()

    card.get_by_role("button").click()
    page.get_by_role("button", name="Close session", exact=True).click()
    expect(page.get_by_text("Nothing is running")).to_be_visible()
    assert web_client.sessions() == []
