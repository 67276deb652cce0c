"""A social card: a level as it is, under a template's screen."""

import io

import httpx
import pytest
from PIL import Image

import tailrace
import tailrace.testing
from tailrace import Viewport
from tests.worlds import box

VIEW = Viewport(100, 60)
RED, GREEN, BLUE, GOLD = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 215, 0)
LEVEL = {"format": 1, "name": "level", "entities": [{"shape": box(99, 99), "color": "red"}]}
OWN_HUD = {
    "name": "card",
    "elements": [
        {"kind": "panel", "name": "band", "size": [10, 10], "anchor": "right", "background": "gold"}
    ],
}


def png(color, form="PNG"):
    Image.new("RGB", (4, 4), color).save(file := io.BytesIO(), form)
    return file.getvalue()


def at(preview, *points):
    return [tuple(preview.pixels[y, x, :3].tolist()) for x, y in points]


@pytest.fixture
def template(client, tmp_path):
    (tmp_path / "nobody.png").write_bytes(png("white"))
    elements = [
        {"kind": "image", "name": "avatar", "image": "nobody.png", "size": [20, 20]},
        {
            "kind": "text",
            "name": "band",
            "anchor": "bottom",
            "size": ["fill", 20],
            "background": "blue",
        },
    ]
    scene = {"format": 1, "name": "card", "screens": [{"name": "card", "elements": elements}]}
    return client.put_scene(scene, root=tmp_path)


def test_a_level_with_no_screens_gets_the_templates_with_each_users_avatar(
    client, template, tmp_path
):
    level = client.put_scene(LEVEL)
    (tmp_path / "own.bmp").write_bytes(png("gold", "BMP"))
    cards = [
        client.preview(level, VIEW, template="card", overrides={"avatar": {"image": image}})
        for image in (png("lime"), tmp_path / "own.bmp", png("lime"))
    ]
    assert at(cards[0], (10, 10), (2, 55), (60, 20)) == [GREEN, BLUE, RED]
    assert at(cards[1], (10, 10)) == [GOLD] and [card.cached for card in cards] == [
        False,
        False,
        True,
    ]
    titled = client.preview(level, VIEW, template=template, overrides={"band": "Zoë's level"})
    assert at(titled, (10, 10)) == [(255, 255, 255)] and titled.pixels[40:, :, 0].max() > 200
    assert at(client.preview(level, VIEW), (10, 10)) == [RED]


def test_the_levels_own_screens_stay_under_it_unless_the_hud_is_left_out(client, template):
    level = client.put_scene(LEVEL | {"screens": [OWN_HUD]})
    wanted = {"template": template, "overrides": {"band": {"background": "lime"}}}
    with client.create_session(level, mode="stepped") as session:
        for source in level, session:
            both, alone = (client.preview(source, VIEW, hud=hud, **wanted) for hud in (True, False))
            assert at(both, (95, 30), (2, 55)) == [GOLD, GREEN]
            assert at(alone, (95, 30), (2, 55)) == [RED, GREEN]


def test_an_address_follows_its_templates_name(tmp_path):
    with tailrace.testing.cluster() as cluster, httpx.Client(trust_env=False, timeout=60) as web:
        client = cluster.connect()
        level = client.put_scene(LEVEL)
        address, found = client.preview_url(level, VIEW, template="band"), []
        for color in "blue", "lime":
            cover = {"name": "all", "elements": [{"kind": "panel", "background": color}]}
            client.put_scene({"format": 1, "name": "band", "screens": [cover]})
            found.append(
                Image.open(io.BytesIO((answer := web.get(address)).content)).getpixel((5, 5))
            )
    assert [color[:3] for color in found] == [BLUE, GREEN]
    assert answer.headers["cache-control"] == "public, max-age=60"


@pytest.mark.parametrize(
    ("settings", "error", "words"),
    [
        ({"overrides": {"avatar": {"image": b"text"}}}, tailrace.InvalidArgument, "is not a PNG"),
        (
            {"overrides": {"avatar": {"image": "me.png"}}},
            tailrace.InvalidArgument,
            "bytes or a Path",
        ),
        ({"overrides": {"band": {"image": png("red")}}}, tailrace.InvalidArgument, "has no image"),
        ({"template": "level"}, tailrace.InvalidArgument, "has no screens"),
        ({"template": "cards"}, tailrace.NotFound, 'did you mean "card"'),
    ],
)
def test_a_wrong_card_says_why(client, template, settings, error, words):
    with pytest.raises(error, match=words):
        client.preview(client.put_scene(LEVEL), VIEW, **{"template": template} | settings)
