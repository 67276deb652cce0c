"""<tailrace-player> on a page of another origin."""

import json
from collections.abc import Callable
from pathlib import Path

import pytest
from playwright.sync_api import Locator, Page, expect

import tailrace
from tailrace.testing import Cluster
from tests.web.site import Site
from tests.web.stage import OpenPage, Stage, eventually
from tests.web.test_gateway import ask

Embed = Callable[..., Page]

# The mark is the browser's own idea of where (300, 50) of the player is, which is (2, 1) of the
# world. The page is scrolled to reach it.
TRANSFORMED = """
    <div style="height: 700px"></div>
    <div id="outer" style="width: 400px; margin: 150px"><tailrace-player session="{}" pixels="5000"
        style="width: 400px; height: 200px">
        <i id="mark" style="position: absolute; left: 300px; top: 50px"></i>
    </tailrace-player></div>
    <div style="height: 700px"></div>
"""
TRANSFORMS = [
    ("", ""),
    ("transform: scale(0.5, 1.25)", ""),
    ("transform: rotate(90deg)", ""),
    ("transform: rotate(30deg) scale(0.8)", "rotate: 100deg; scale: -1 1"),
    ("zoom: 0.75", "border: 7px solid"),
    ("transform: perspective(500px) rotateY(35deg)", ""),
]


@pytest.fixture
def embed(open_page: OpenPage, site: Site, web_cluster: Cluster) -> Embed:
    def embed(body: str, state: str = "playing", **options: object) -> Page:
        page = open_page(site.publish(web_cluster.web_url, body), (700, 500), state=None, **options)
        for player in players(page).all():
            expect(player).to_have_attribute("state", state)
        return page

    return embed


def players(page: Page) -> Locator:
    return page.locator("tailrace-player")


def test_pointers_land_true_however_the_player_is_placed(embed: Embed, stage: Stage) -> None:
    page = embed(TRANSFORMED.format(stage.session.id), pixel_ratio=2.625)

    for outer, own in TRANSFORMS:
        page.locator("#outer").evaluate("(it, css) => it.style = 'width: 400px; ' + css", outer)
        players(page).evaluate("(it, css) => it.style = css", f"width: 400px; height: 200px; {own}")
        x, y = page.locator("#mark").evaluate("""mark => {
            mark.scrollIntoView({ block: "center", inline: "center" });
            const { x, y } = mark.getBoundingClientRect();
            return [x, y];
        }""")
        assert page.evaluate("scrollY") > 0
        page.mouse.click(x, y)

    expected = [pytest.approx([2, 1], abs=0.01)] * 2 * len(TRANSFORMS)
    eventually(lambda: [it["position"] for it in stage.presses()], expected)


def test_the_wheel_scrolls_the_page_until_the_player_has_the_focus(
    embed: Embed, stage: Stage
) -> None:
    page = embed(
        f'<tailrace-player session="{stage.session.id}" style="width: 600px; height: 400px">'
        '</tailrace-player><div style="height: 2000px"></div>'
    )
    page.mouse.move(400, 100)
    page.mouse.wheel(0, 100)
    eventually(lambda: page.evaluate("scrollY"), 100)

    page.mouse.click(400, 100)
    page.mouse.wheel(0, 30)
    eventually(lambda: len(stage.heard("wheel")), 1)
    for mode in 1, 2:
        turn = {"deltaMode": mode, "deltaX": 1, "deltaY": -2, "clientX": 400, "clientY": 100}
        page.locator("canvas").evaluate(
            "(it, turn) => it.dispatchEvent(new WheelEvent('wheel', { ...turn, bubbles: true }))",
            turn,
        )

    eventually(
        lambda: [(it["position"], it["delta"]) for it in stage.heard("wheel")],
        [(pytest.approx([1, 0], abs=1e-4), delta) for delta in ([0, 30], [40, -80], [600, -800])],
    )
    assert page.evaluate("scrollY") == 100


def test_players_on_one_page_are_apart_keep_their_seats_and_leave_when_removed(
    embed: Embed, web_client: tailrace.Client, tmp_path: Path
) -> None:
    Stage(web_client, tmp_path, "echoes", {"use": "Echo"}).session.close()
    page = embed('<tailrace-player scene="echoes" style="width: 200px"></tailrace-player>' * 2)
    seats = "all => all.map((it) => [it.sessionId, it.seat])"
    before = players(page).evaluate_all(seats)
    assert sorted(before) == sorted([info.id, 1] for info in web_client.sessions())

    page.reload()
    eventually(lambda: players(page).evaluate_all(seats), before)
    page.evaluate("""() => {
        window.heard = [];
        const all = document.querySelectorAll("tailrace-player");
        all.forEach((it, index) => it.addEventListener("emit", ({ detail }) => {
            heard.push([index, detail.name, detail.data]);
        }));
        all[1].send("hello", { to: "you" });
    }""")
    eventually(lambda: page.evaluate("heard"), [[1, "hello", {"to": "you"}]])

    players(page).first.evaluate("it => it.remove()")
    eventually(lambda: [web_client.session(id).info().players for id, _ in before], [(), (1,)])


def test_a_pages_own_elements_are_followed_and_pressed(embed: Embed, stage: Stage) -> None:
    page = embed(f"""
        <div style="rotate: 20deg; width: 400px; margin: 100px; position: relative">
            <tailrace-player session="{stage.session.id}" style="width: 400px; height: 200px">
                <button data-tailrace="fire"
                    style="position: absolute; left: 10px; top: 20px; width: 60px; height: 30px">
                </button>
            </tailrace-player>
            <i id="board"
                style="position: absolute; left: 300px; top: 0; width: 80px; height: 50px"></i>
        </div>
    """)

    def reported() -> dict[str, list[float]]:
        return stage.heard("join", "resize")[-1]["elements"]

    fire = pytest.approx([10, 20, 60, 30], abs=0.1)
    eventually(reported, {"fire": fire})
    players(page).evaluate("it => it.track('board', board)")
    page.evaluate("board.style.top = '120px'")
    eventually(reported, {"fire": fire, "board": pytest.approx([300, 120, 80, 50], abs=0.1)})

    page.locator("[data-tailrace]").click()
    page.keyboard.press("KeyA")
    players(page).evaluate("it => it.press('board')")
    eventually(lambda: [it["element"] for it in stage.heard("press")], ["fire", "board"])
    assert stage.presses() == []
    assert stage.keys() == [("KeyA", True), ("KeyA", False)]

    page.evaluate("board.style.display = 'none'")
    eventually(reported, {"fire": fire})


def test_the_most_elements_with_the_longest_names_fit_a_message(embed: Embed, stage: Stage) -> None:
    page = embed(f'<tailrace-player session="{stage.session.id}"></tailrace-player>')

    refusal = players(page).evaluate("""player => {
        const name = (index) => "\\u0001".repeat(126) + index;
        for (let index = 0; index < 64; index++) player.track(name(index), player);
        try { player.track("more", player); } catch (error) { return error.message; }
    }""")

    assert "at most 64" in refusal
    eventually(lambda: [len(it["elements"]) for it in stage.heard("resize")], [64])


def test_the_player_goes_full_screen_and_back(embed: Embed, stage: Stage) -> None:
    style = "width: 300px; height: 200px"
    page = embed(f'<tailrace-player session="{stage.session.id}" style="{style}">')

    def width() -> float:
        return stage.heard("join", "resize")[-1]["width"]

    page.get_by_role("button", name="Full screen").click()
    eventually(lambda: width() >= 700, True)
    page.get_by_role("button", name="Full screen").click()
    eventually(width, 300)


def test_mistakes_are_explained(embed: Embed) -> None:
    page = embed(
        """
        <tailrace-player></tailrace-player>
        <tailrace-player scene="nowhere"></tailrace-player>
        <tailrace-player scene="stage" player="first"></tailrace-player>
        """,
        state="refused",
    )

    expect(page.locator("#notice-cause")).to_contain_text(
        ["needs a scene or a session", "nowhere", "player must be a whole number"]
    )


def test_an_origin_that_is_not_allowed_is_told_so(
    open_page: OpenPage, web_cluster: Cluster, web_client: tailrace.Client, stage: Stage
) -> None:
    with Site() as stranger:
        url = stranger.publish(web_cluster.web_url, '<tailrace-player scene="stage">')
        page = open_page(url, state=None)

        expect(page.locator("#notice")).to_contain_text(f"--allow-origin {stranger.origin}")
    assert [info.id for info in web_client.sessions()] == [stage.session.id]


def test_an_allowed_origin_may_only_play(web_cluster: Cluster, site: Site, stage: Stage) -> None:
    session = f"/api/sessions/{stage.session.id}"

    assert ask(web_cluster, "GET", session, Origin=site.origin).status == 200
    for method, path in ("GET", "/api/sessions"), ("POST", f"{session}/close"):
        answer = ask(web_cluster, method, path, Origin=site.origin)
        assert (answer.status, json.loads(answer.body)["code"]) == (403, "PERMISSION_DENIED")
