"""Getting into a game from a browser: codes, names, matching, and a spectator's way to a seat."""

import re

import httpx
import pytest
from playwright.sync_api import expect

from tests.web.stage import eventually, expect_state

LOBBY = {
    "format": 1,
    "name": "lobby",
    "description": "A <b>lobby</b> for two.",
    "tick_hz": 10,
    "join_code": True,
    "params": {"rounds": {"default": 3, "max": 9}},
    "scripts": [{"use": "Roster"}],
    "screens": [
        {
            "name": "lobby",
            "elements": [
                {"kind": "text", "text": "{join_code} at {join_address}", "anchor": "bottom"},
                {"kind": "qr", "text": "{join_link}"},
            ],
        }
    ],
}


@pytest.fixture
def lobby(web_client):
    return web_client.put_scene(LOBBY)


def roster(session):
    return session.state().scripts["Roster"]["joined"]


def seat_of(page):
    return page.locator("body").get_attribute("data-player")


def test_the_code_on_one_screen_lets_another_in_by_name_and_it_is_remembered(
    lobby, web_client, web_cluster, open_page
):
    host = open_page("/play/lobby?param.rounds=5&name=Host")
    session = web_client.session(host.locator("body").get_attribute("data-session"))
    info = session.info()
    assert info.params == {"rounds": 5}
    address = web_cluster.web_url.removeprefix("http://")
    expect(host.get_by_text(f"{info.code} at {address}/join")).to_be_attached()

    guest = open_page("/join", (390, 700), state=None)
    guest.get_by_label("Code").fill("AAAAAA")
    expect(guest.get_by_role("status")).to_have_text("No game has the code AAAAAA.")
    guest.get_by_label("Code").fill(info.code.lower())
    expect(guest.get_by_role("status")).to_have_text("lobby · 1 seat free")
    guest.get_by_label("Your name").fill("Zoë <i>")
    guest.keyboard.press("Enter")
    expect_state(guest, "playing")
    eventually(lambda: [name for name, _ in roster(session)], ["Host", "Zoë <i>"])

    later = web_client.create_session(lobby)
    guest.goto(f"/join/{later.info().code}")
    expect(guest.get_by_label("Your name")).to_have_value("Zoë <i>")
    guest.get_by_role("button", name="Join").click()
    eventually(lambda: roster(later), roster(session)[1:])
    users = [user for _, user in roster(session)]
    assert users[0] != users[1] and all(re.fullmatch("browser:[0-9a-f]{32}", it) for it in users)
    assert users[1].partition(":")[2] not in guest.evaluate("JSON.stringify(localStorage)")


def test_a_join_code_is_no_part_of_the_world(lobby, web_client):
    sessions = [web_client.create_session(lobby, mode="stepped") for _ in range(2)]
    viewers = [session.join() for session in sessions]
    assert sessions[0].step(5).digest == sessions[1].step(5).digest
    assert (viewers[0].frame().pixels != viewers[1].frame().pixels).any()


def test_pages_that_match_fill_one_session_and_a_reload_stays_in_it(lobby, open_page):
    pages = [open_page("/match/lobby") for _ in range(3)]
    pages[0].reload()
    expect_state(pages[0], "playing")
    sessions = [page.locator("body").get_attribute("data-session") for page in pages]
    assert sessions[0] == sessions[1] != sessions[2]
    assert list(map(seat_of, pages)) == ["1", "2", "1"]


def test_a_spectator_is_told_so_and_takes_the_seat_that_frees(lobby, web_client, open_page):
    session = web_client.create_session(lobby)
    players = [session.join() for _ in range(2)]
    page = open_page(f"/session/{session.id}?name=Third")
    expect(page.get_by_text("You are watching. Every seat is taken.")).to_be_visible()
    expect(page.get_by_role("button", name="Take a seat")).to_be_hidden()
    players[1].close()
    page.get_by_role("button", name="Take a seat").click()
    eventually(lambda: seat_of(page), "2")
    expect_state(page, "playing")
    expect(page.get_by_text("You are watching")).to_be_hidden()
    eventually(lambda: roster(session)[-1][0], "Third")
    players[0].send("finish")
    expect_state(page, "finished")


def test_the_start_page_says_what_a_scene_is(lobby, open_page):
    page = open_page("/", state="ready")
    expect(page.locator(".description")).to_have_text(LOBBY["description"])
    expect(page.get_by_text("Play on a shared screen")).to_be_hidden()  # it has no controllers


def test_a_wrong_address_gets_a_page_and_a_trailing_slash_is_dropped(web_cluster, open_page):
    page = open_page("/preview/lobby.png?<img src=x>=1", state=None)
    expect(page.get_by_role("heading")).to_have_text("Bad request")
    expect(page.locator("p")).to_contain_text("<img src")
    page.goto("/nowhere")
    expect(page.get_by_role("heading")).to_have_text("Not found")
    page.get_by_role("link", name="All scenes").click()
    expect_state(page, "ready")
    with httpx.Client(base_url=web_cluster.web_url, trust_env=False) as web:
        assert web.get("/nowhere").json()["code"] == "NOT_FOUND"
        assert (
            web.get("/play/caf%C3%A9/?player=2").headers["location"] == "/play/caf%C3%A9?player=2"
        )
        assert web.get(f"{web_cluster.web_url}//example.com/").status_code == 404
