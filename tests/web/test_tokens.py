"""The pages of a cluster that has a secret."""

import pytest
from PIL import Image
from playwright.sync_api import expect

import tailrace
import tailrace.testing
from tests.previews.levels import LEVEL
from tests.web.stage import expect_state

SECRET = "the-secret-of-the-browser-tests-cluster"


@pytest.fixture(scope="module")
def web_cluster(site):
    settings = {"TAILRACE_SECRET": SECRET}
    with tailrace.testing.cluster(env=settings, allow_origins=[site.origin]) as cluster:
        cluster.connect().put_scene(LEVEL)
        yield cluster


def test_the_start_page_asks_for_a_token_and_then_shows_previews_page_by_page(
    open_page, web_cluster
):
    client = web_cluster.connect()
    for number in range(50):
        client.put_scene({"format": 1, "name": f"more {number}"})
    page = open_page("/", state="locked")
    page.fill("#token", tailrace.make_token(SECRET[::-1], "host", ["play"]))
    page.keyboard.press("Enter")
    expect(page.locator("#locked-cause")).to_contain_text("not signed with this cluster's secret")
    page.fill("#token", tailrace.make_token(SECRET, "host", ["play", "preview"]))
    page.keyboard.press("Enter")
    expect(page.locator("#scenes li").first.locator("img.loaded")).to_have_js_property(
        "naturalWidth", 600
    )
    expect(page.locator("#scenes li")).to_have_count(48)
    page.click("#more")
    expect(page.locator("#scenes li")).to_have_count(51)
    expect(page.locator("#more")).to_be_hidden()


def test_a_host_plays_by_a_token_and_invites_by_a_ticket_that_opens_no_more(open_page):
    token = tailrace.make_token(SECRET, "host", ["play"])
    stranger = open_page("/play/level", state="refused")
    expect(stranger.locator("tailrace-player")).to_contain_text("needs a token")

    host = open_page(f"/play/level#token={token}")
    expect(host.locator("#invitation-link")).to_contain_text("#ticket=")
    link = host.locator("#invitation-link").text_content()
    assert token not in link + host.url
    host.reload()
    expect_state(host, "playing")

    guest = open_page(link)
    assert guest.locator("body").get_attribute("data-player") == "2"
    for tool in "#save", "#debug", "#pause", "#toolbar a":
        expect(guest.locator(tool)).to_have_css("display", "none")
    guest.goto("/")
    expect_state(guest, "locked")


def test_an_embedded_player_takes_a_ticket_and_a_new_one_without_leaving(
    open_page, web_cluster, site
):
    session = web_cluster.connect().create_session("level")
    element = f'<tailrace-player session="{session.id}"></tailrace-player>'
    player = open_page(site.publish(web_cluster.web_url, element), state=None).locator(
        "tailrace-player"
    )
    expect(player).to_have_attribute("state", "refused")
    give = "(player, ticket) => player.setAttribute('token', ticket)"
    player.evaluate(give, session.ticket(player=2))
    expect(player).to_have_attribute("state", "playing")
    player.evaluate(give, session.ticket(player=2, expires_in_s=99))
    assert player.evaluate("player => [player.state, player.seat]") == ["playing", 2]


def test_play_ends_with_a_ticket_and_goes_on_unbroken_with_a_renewed_one(
    open_page, web_cluster, site, tmp_path
):
    Image.new("RGB", (4, 4), "blue").save(tmp_path / "badge.png")
    screens = [{"name": "hud", "elements": [{"kind": "image", "image": "badge.png"}]}]
    client = web_cluster.connect()
    scene = client.put_scene({"format": 1, "players": 3, "screens": screens}, root=tmp_path)
    session = client.create_session(scene)
    element = f'<tailrace-player session="{session.id}"></tailrace-player>'
    embedding = open_page(site.publish(web_cluster.web_url, element * 2), state=None)
    own = open_page("/healthz", state=None)
    lapsing, renewed = embedding.locator("tailrace-player").all()
    give = "(player, ticket) => player.setAttribute('token', ticket)"
    note = "it => it.addEventListener('statechange', () => (window.states ??= []).push(it.state))"

    brief = [session.ticket(player=seat, expires_in_s=8) for seat in (2, 3, 1)]
    with embedding.expect_response(lambda it: "/api/files/" in it.url and it.status == 200):
        renewed.evaluate(give, brief[0])
    own.goto(f"/session/{session.id}#ticket={brief[1]}")
    lapsing.evaluate(give, brief[2])
    for player in renewed, own.locator("tailrace-player"):
        expect(player).to_have_attribute("state", "playing")
        player.evaluate(note)
    renewed.evaluate(give, session.ticket(player=2))
    own.evaluate("ticket => { location.hash = `ticket=${ticket}`; }", session.ticket(player=3))

    expect(lapsing).to_contain_text("ticket has expired", timeout=30_000)
    lapsing.evaluate(give, session.ticket(player=1))
    expect(lapsing).to_have_attribute("state", "playing")
    assert lapsing.evaluate("player => player.seat") == 1
    assert [page.evaluate("window.states ?? []") for page in (embedding, own)] == [[], []]
