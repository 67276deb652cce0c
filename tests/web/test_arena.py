"""A round of the arena example, played by two phones round a shared screen."""

from playwright.sync_api import expect

from tailrace.script import Vec
from tailrace_cli.sources import EXAMPLES
from tests.web.stage import eventually
from tests.web.test_hud_controls import fingers

PHONES = {"Zoë 🦊": (640, 320), "<i>Bo</i>": (320, 600)}


def element(page, name):
    return page.locator(f'[data-name="{name}"]')


class Thumb:
    """A finger that has gone down on the middle of a phone's firing stick."""

    def __init__(self, page):
        expect(element(page, "aim")).to_be_visible()
        box, self._touch = element(page, "aim").bounding_box(), fingers(page)
        self._reach = box["width"] / 2
        self._middle = Vec(box["x"] + self._reach, box["y"] + self._reach)
        self._touch("Start", (0, *self._middle))

    def tilt(self, way):
        self._touch("Move", (0, *(self._middle + Vec(way.x, -way.y).normalized() * self._reach)))

    def lift(self):
        self._touch("End")


def test_two_phones_join_by_the_code_and_win_a_round(web_client, open_page):
    scene = web_client.put_scene(EXAMPLES["arena"])
    screen = open_page("/", state="ready")
    link = screen.get_by_role("link", name="Play on a shared screen")
    expect(link).to_have_attribute("href", "/play/arena?shared")
    link.click(trial=True)

    # It is stepped, so that the monsters wait for thumbs that a busy machine has slowed.
    session = web_client.create_session(scene, mode="stepped", params={"rounds": 1})
    screen.goto(f"/session/{session.id}?shared&pixels=40000")
    session.step(200)  # past the title
    code = element(screen, "code").text_content()

    def step_until(read, expected):
        eventually(lambda: read(session.step(1)), expected)

    def phase(state):
        return state.scripts["ArenaMatch"]["phase"]

    def names(seated):
        return [*list(PHONES)[:seated], *["Free seat"] * (4 - seated)]

    phones = [open_page(f"/join/{code}", size, state=None, touch=True) for size in PHONES.values()]
    for seat, (phone, name) in enumerate(zip(phones, PHONES, strict=True), 1):
        phone.get_by_role("button", name="Join as a controller").tap()
        step_until(lambda state: len(state.scripts["Scoreboard"]["points"]), seat)
        element(phone, "name").tap()
        phone.keyboard.insert_text(name)
        step_until(lambda _: screen.locator("[data-name^=seat]").all_text_contents(), names(seat))
    element(phones[0], "start").tap()
    step_until(phase, "playing")

    def fired_at(state):
        return state.scripts["match/fighter1/Fighter"]["next_shot"]

    # One pauses while the other is firing, and the thumb that lifts meanwhile does not stick.
    thumb = Thumb(phones[0])
    thumb.tilt(Vec(1, 0))
    step_until(lambda state: fired_at(state) > 0, True)
    element(phones[1], "pause").tap()
    step_until(phase, "paused")
    expect(element(screen, "paused_by")).to_have_text("by <i>Bo</i>")
    expect(element(phones[0], "resume")).to_be_visible()
    thumb.lift()
    element(phones[0], "resume").tap()
    step_until(phase, "playing")
    assert fired_at(session.state()) == fired_at(session.step(30))

    thumbs, state = [Thumb(phone) for phone in phones], session.state()
    while phase(state) == "playing":
        monsters = [Vec(it.position) for path, it in state.entities.items() if "crawler" in path]
        for seat, thumb in enumerate(thumbs if monsters else (), 1):
            here = Vec(state.entities[f"fighter{seat}"].position)
            thumb.tilt(min(monsters, key=here.distance_to) - here)
        state = session.step(20)
        assert state.tick < 4000

    points = session.step(120).scripts["Scoreboard"]["points"]
    for page in screen, *phones:
        expect(element(page, "outcome")).to_have_text("The fire is out!")
        for name in PHONES:
            expect(element(page, "best")).to_contain_text(name)
    stored = {it.name: it.score for it in web_client.leaderboard("arena", "points")}
    assert stored == dict(zip(PHONES, points.values(), strict=True))
