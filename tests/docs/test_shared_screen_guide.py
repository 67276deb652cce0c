"""Runs the example that opens the guide to a shared screen."""

import pytest

import tailrace.testing
from tailrace import Viewport
from tests.docs.pages import DOCS, opening_example


def check_shared_screen(reader):
    check_party(reader.client, "party.yaml")


def check_party(client, path):
    session = client.create_session(client.put_scene(path), mode="stepped")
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


def test_a_phone_and_a_gamepad_each_move_a_named_disc(tmp_path):
    for block in opening_example((DOCS / "guide/shared-screen.md").read_text()):
        if block.file:
            (tmp_path / block.file).write_text(block.code)
    with (
        tailrace.testing.cluster(scripts=[tmp_path / "party.py"], workers=0) as cluster,
        cluster.connect() as client,
    ):
        check_party(client, tmp_path / "party.yaml")
