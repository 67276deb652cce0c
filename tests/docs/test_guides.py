"""Runs the example that opens each guide page, and checks what the page says of it.

The page NAME is checked by the function `check_NAME`.
"""

import contextlib
import io
import runpy
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import tailrace
from tailrace import Viewport
from tests.docs.pages import CLONE, GUIDES, opening_example
from tests.served import tailrace_in_process
from tests.sounds import read as read_sound
from tests.web.browser import launched_chromium
from tests.web.site import Site

ART = "examples/tailrace_examples/grotto"
VIEW = Viewport(320, 200)
EXAMPLES = {page.stem: opening_example(page.read_text()) for page in GUIDES}


@pytest.fixture(scope="module")
def site():
    with Site() as site:
        yield site


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, site):
    """As `tailrace up` would be, with the scripts of every page."""
    scripts = tmp_path_factory.mktemp("scripts")
    for example in EXAMPLES.values():
        for block in example:
            if block.file and block.file.endswith(".py"):
                (scripts / block.file).write_text(block.code)
    with tailrace.testing.cluster(scripts=[scripts], allow_origins=[site.origin]) as cluster:
        tailrace_in_process("scenes", "upload", "stack", "--server", cluster.address, check=True)
        yield cluster


class Reader:
    """Someone who saves a page's files and runs its commands, in the working directory."""

    def __init__(self, cluster, client, site):
        self.cluster, self.client, self.site = cluster, client, site
        self.output = ""

    def follow(self, block):
        code = block.code.replace("localhost:7450", self.cluster.address)
        code = code.replace("http://localhost:7451", self.cluster.web_url)
        if ART in code:
            shutil.copytree(CLONE / ART, ART, dirs_exist_ok=True)
        if block.file:
            Path(block.file).write_text(code)
        elif block.language == "python":
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                exec(code, {})
            self.output += printed.getvalue()
        else:
            assert block.language == "sh", f"nothing says what to save this as:\n{code}"
            for line in code.splitlines():
                self._command(*shlex.split(line, comments=True))

    def _command(self, program, command, *arguments):
        assert program == "tailrace"
        if command in ("up", "edit"):  # the cluster is up already, so it only needs the scene
            self.client.put_scene(arguments[0])
            return
        done = tailrace_in_process(command, *arguments, check=True)
        self.output += done.stdout + done.stderr

    def start(self, scene):
        return self.client.create_session(self.client.put_scene(scene), mode="stepped")


def color_at(viewer, x, y):
    column, row = viewer.layout().world_to_screen(x, y)
    return tuple(viewer.frame().pixels[int(row), int(column), :3].tolist())


def picture(name):
    with Image.open(name) as image:
        return np.array(image.convert("RGB"))


def color_count(pixels):
    return len(np.unique(pixels.reshape(-1, pixels.shape[-1]), axis=0))


def check_atlases(reader):
    before, after = (reader.client.preview("atlases.yaml", VIEW, tick=tick) for tick in (0, 12))
    changed = (after.pixels != before.pixels).any(axis=2)
    assert changed[:, :160].any(), "the fox runs"
    assert changed[:, 160:].any(), "the grid's cells take turns"


def check_browser(reader):
    reader.site.pages["/"] = Path("page.html").read_text()
    with launched_chromium() as chromium:
        tab = chromium.new_page()
        tab.goto(reader.site.origin)
        player = tab.locator("tailrace-player")
        expect(player).to_have_attribute("state", "playing")
        expect(tab.get_by_role("button", name="Hint")).to_be_visible()
        session_id = player.evaluate("player => player.sessionId")
    assert reader.client.session(session_id).info().scene.name == "stack"
    reader.client.session(session_id).close()


def check_cameras(reader):
    session = reader.start("follow.yaml")
    viewer = session.watch(VIEW)
    session.step(1)
    assert viewer.layout().screen_to_world(0, 0) == pytest.approx((0, 15), abs=0.3)
    hero = session.step(179).entities["hero"]
    assert viewer.layout().world_to_screen(*hero.position) == pytest.approx((160, 100), abs=3)


def check_debugging(reader):
    tailrace_in_process("render", "stack", "--tick=60", "--size=640x360", "-o", "plain.png")
    assert (picture("debug.png") != picture("plain.png")).any(axis=2).mean() > 0.01


def check_editor(reader):
    x, y = reader.start("slope.yaml").step(120).entities["ball"].position
    assert x > 0 and y < -1, "it rolls down the ramp"


def check_fields(reader):
    session = reader.start("heat.yaml")
    before = session.field("heat")
    session.step(60)
    after = session.field("heat")
    assert after.max() < 0.7 * before.max()
    assert after.sum() == pytest.approx(before.sum(), rel=0.01)


def check_fluids(reader):
    session = reader.start("channel.yaml")
    session.step(180)
    behind_the_rock = np.s_[:, 60:]
    assert session.field("water.dye")[behind_the_rock].max() > 0.1
    assert session.field("water.temperature")[behind_the_rock].max() > 25
    assert np.abs(session.field("water.velocity")[32, 50]).max() < 0.05, "none goes through it"


def check_lighting(reader):
    viewer = reader.start("torch.yaml").watch(VIEW)
    shadowed, lit = color_at(viewer, 1.5, -0.5), color_at(viewer, 1.5, 4)
    assert sum(shadowed) < 0.7 * sum(lit)
    red, green, blue = color_at(viewer, 5, -2)
    assert red < 100 < 240 < min(green, blue), "the tube keeps its own cyan"


def check_materials(reader):
    viewer = reader.start("glow.yaml").watch(VIEW)
    inside, near, far, beyond = (color_at(viewer, x, 0)[0] for x in (0, 0.2, 0.4, 0.8))
    assert inside == 255
    assert inside > near > far > beyond == 0


def check_parties(reader):
    session = reader.client.create_session("lobby", params={"rounds": 5})
    viewers = [session.join(name=name) for name in ("Ann", "Bo", "Cy")]
    assert [viewer.player for viewer in viewers] == [1, 2, None]
    assert viewers[0].layout().elements["names"].text == "Ann and Bo: 5 rounds"


def check_paths(reader):
    session = reader.start("guard.yaml")
    assert abs(session.step(75).entities["guard"].position[1]) > 2.8, "it goes round the wall"
    assert session.step(90).entities["guard"].position == pytest.approx((4, 0), abs=0.1)


def check_physics(reader):
    ball = reader.start("bullet.yaml").step(10).entities["ball"]
    assert ball.position == pytest.approx((4 - 0.025 - 0.1, 0), abs=0.01)


def check_platform(reader):
    listed, *results = reader.output.splitlines()
    assert listed == "[('u-17/sprint', 'First to press')]"
    assert results[-1] == "u-17/sprint {'winner': 'u-42'}"


def check_prefabs(reader):
    viewer = reader.start("carts.yaml").watch(VIEW)
    grey, red = (128, 128, 128), (255, 0, 0)
    assert (color_at(viewer, -3, 0), color_at(viewer, 4.3, 0)) == (grey, red)
    assert color_at(viewer, -4.3, 0) != grey


def check_previews(reader):
    assert picture("thumbnail.png").shape == (320, 512, 3)
    with Image.open("clip.gif") as clip:
        assert clip.is_animated
    *cards, url = reader.output.splitlines()
    sizes = dict(line.split(maxsplit=1) for line in cards)
    assert sizes.keys() == {scene.name for scene in reader.client.scenes()}
    assert all(size.isdigit() for size in sizes.values())
    assert url.startswith(f"{reader.cluster.web_url}/preview/stack.png?")


def check_python_client(reader):
    tick, _, height = reader.output.translate(str.maketrans("", "", "(),")).split()
    assert (int(tick), float(height)) == (30, pytest.approx(-9.81 * 0.5**2 / 2, rel=0.05))
    assert picture("drop.png").shape == (1400, 780, 3)


def check_replay(reader):
    assert "verified" in reader.output
    assert picture("end.png").shape == (700, 390, 3)


def check_running_locally(reader):
    assert picture("game.png").shape == (400, 640, 3)
    assert color_count(picture("game.png")) > 10


def check_saves(reader):
    for clicks in 3, 2:
        session = reader.start("clicker.yaml")
        viewer = session.join(name="Ann", user="reader")
        for _ in range(clicks):
            viewer.press("click")
        session.step(2)
    shown = viewer.layout().elements
    assert (shown["greeting"].text, shown["best"].text) == ("Visit 2", "1. Ann 3")


def check_scenes(reader):
    session = reader.start("ball.yaml")
    assert session.step(120).entities["ball"].position == pytest.approx((0, 0.5), abs=0.01)
    player = session.join(VIEW)
    player.pointer_down(*player.layout().world_to_screen(0, 0.5))
    player.pointer_move(*player.layout().world_to_screen(2, 3))
    assert session.step(60).entities["ball"].position == pytest.approx((2, 3), abs=0.2)


def check_scripts(reader):
    session = reader.start("gate.yaml")
    assert session.step(119).entities["gate"].position == (0, 0)
    assert session.step(1).entities["gate"].position == (0, 1)


def check_shared_screen(reader):
    session = reader.start("party.yaml")
    screen = session.watch(Viewport(1280, 720))
    phone = session.join(Viewport(844, 390, controller=True))
    couch = session.join(Viewport(1280, 720, shared=True))
    phone.tilt("move", 1, 0)
    couch.tilt("gamepad.left", 0, 1)
    entities = session.step(10).entities
    assert entities["disc1"].position == pytest.approx((2, 0))
    assert entities["disc2"].position == pytest.approx((2, 1))
    assert list(phone.layout().elements) == ["move"]
    assert [it.text for it in screen.layout().elements.values()] == ["Player 1", "Player 2"]
    phone.close()
    session.step(1)
    assert [it.text for it in screen.layout().elements.values()] == ["Player 2"]


def check_sound(reader):
    state = reader.start("bounce.yaml").step(110)
    assert [sound.name for sound in state.sounds] == ["stream", "thud", "thud"]
    assert state.sounds[1].volume > state.sounds[2].volume
    left, right = read_sound("bounce.wav")[0].T
    assert left[:24_000].std() > right[:24_000].std() and right.max() > left.max()


def check_sprites(reader):
    def view(x, tick=0):
        camera = {"position": [x, 0]}
        return reader.client.preview("fox.yaml", VIEW, camera=camera, tick=tick).pixels

    assert (view(0) != view(0, tick=12)).any(), "the fox runs"
    far, further = view(100), view(102)  # 2 units are 40 pixels
    assert color_count(far) > 1, "the wood has no end"
    assert np.abs(far[:, 20:].astype(int) - further[:, :-20]).max() <= 2


def check_swimming(reader):
    session = reader.start("pool.yaml")
    hero = session.step(240).entities["hero"]
    assert 1.5 < hero.position[1] < 2.3, "it floats at the surface, which is at 2"
    icy_rows = np.flatnonzero(session.field("water.ice").any(axis=1))
    assert 4 - icy_rows[0] / 10 == pytest.approx(2, abs=0.15), "and so does the floe"


def check_terrain(reader):
    session = reader.start("hill.yaml")
    assert session.step(59).entities["ball"].position[1] == pytest.approx(0.3, abs=0.02)
    assert session.step(60).entities["ball"].position[1] < -2


def check_testing(reader):
    (test,) = (it for name, it in runpy.run_path("test_fall.py").items() if name[:5] == "test_")
    test(tailrace_client=reader.client)


def check_tiled(reader):
    assert color_count(picture("cave.png")) > 10


def check_top_down(reader):
    session = reader.start("rats.yaml")
    player = session.join(VIEW, user="reader")
    player.key_down("Escape")
    before = session.step(2).scripts["Rats"]
    assert session.step(300).scripts["Rats"] == before, "nothing comes in a pause"
    player.press("resume")
    session.step(1)
    player.pointer_down(*player.layout().world_to_screen(7, 0))
    assert any(session.step(10).scripts["Rats"]["score"] for _ in range(90)), "a rat is shot"
    player.pointer_up(*player.layout().world_to_screen(7, 0))
    scores = [session.step(ticks).scripts["Rats"]["score"] for ticks in (1, 10, 400)]
    assert scores[-1] == 0, "others come round the walls"
    player.close()

    later = reader.start("rats.yaml")
    again = later.join(VIEW, user="reader")
    later.step(1)
    assert again.layout().elements["score"].text == f"0 (best {max(scores)})"


def check_tutorial(reader):
    session = reader.client.create_session("race", mode="stepped")
    assert session.step(120).entities["ball"].position == pytest.approx((6.5, 0.3), abs=0.01)


def check_ui_and_hud(reader):
    session = reader.start("hud.yaml")
    upright, wide = (session.watch(Viewport(*size)).layout() for size in ((390, 700), (700, 390)))
    assert (upright.variants, wide.variants) == ({"hud": "upright"}, {"hud": "wide"})
    assert upright.rect("hint") == pytest.approx((390 - 68, 700 - 68, 56, 56))
    assert wide.elements["score"].text == "0"


def check_water(reader):
    session = reader.start("pond.yaml")
    before = session.field("water.level").sum()
    session.step(120)
    ice = session.field("water.ice").sum()
    assert session.field("water.level").sum() + ice > before, "the tap fills it"
    assert ice > 0
    assert session.field("water.steam").sum() > 0


def check_wind(reader):
    session = reader.start("storm.yaml")
    assert np.mean([session.step(15).entities["lamp"].position[0] for _ in range(12)]) > 2.2


@pytest.mark.parametrize("page", EXAMPLES)
def test_a_guide_opens_with_an_example_that_does_what_it_says(
    page, cluster, site, tmp_path, monkeypatch
):
    assert EXAMPLES[page], "a guide page opens with an example"
    check = globals().get(f"check_{page.replace('-', '_')}")
    assert check, "add a function to this file that checks what the page says of its example"
    monkeypatch.chdir(tmp_path)
    with cluster.connect() as client:
        reader = Reader(cluster, client, site)
        for block in EXAMPLES[page]:
            reader.follow(block)
        check(reader)
        for scene in client.scenes():
            if scene.name != "stack":
                client.delete_scene(scene.name)


def test_sprites_animate_in_a_session_where_nothing_else_moves(
    cluster, site, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    with cluster.connect() as client:
        reader = Reader(cluster, client, site)
        reader.follow(*EXAMPLES["atlases"])
        session = reader.start("atlases.yaml")
        viewer = session.watch(VIEW)
        before = viewer.frame().pixels
        session.step(12)
        assert (viewer.frame().pixels != before).any()
