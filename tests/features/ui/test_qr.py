"""QR codes in frames, read back module by module."""

import numpy as np
import pytest
import segno

from tailrace import Viewport
from tailrace_scene.core.view import ViewSpec
from tests.features.ui.screens import element, screen
from tests.worlds import handle, make_world

LINK = "http://192.168.1.20:7451/join/KXQT"


def modules_of(text):
    """With the quiet zone."""
    code = segno.make_qr(text, error="m", mode="byte", encoding="utf-8")
    return np.array(list(code.matrix_iter(border=4)), bool)


def read_modules(pixels, count):
    """The pixel at the middle of each module, of a code that fills a square picture."""
    assert set(np.unique(pixels[..., :3])) == {0, 255}
    middles = ((np.arange(count) + 0.5) * len(pixels) / count).astype(int)
    return pixels[np.ix_(middles, middles)][..., 0] == 0


@pytest.mark.parametrize(("text", "ratio"), [(LINK, 1), ("Zoë, 日本", 1.5), ("x" * 1024, 4)])
def test_a_code_has_the_modules_of_its_text_with_hard_edges(renderer, text, ratio):
    world = make_world(screens=[screen(element("qr", "code", size=(150, 150), text="old"))])
    handle(world).hud.set_text("code", text)
    pixels = renderer.draw(world.snapshot(), ViewSpec(Viewport(150, 150, ratio)))
    expected = modules_of(text)
    assert (read_modules(pixels, len(expected)) == expected).all()


def test_a_text_that_is_too_long_for_a_code_is_refused():
    with pytest.raises(ValueError, match="at most 1024 bytes"):
        make_world(screens=[screen(element("qr", text="x" * 1025))])
    world = make_world(screens=[screen(element("qr", "code"))])
    with pytest.raises(ValueError, match="at most 1024 bytes of UTF-8, not 1026"):
        handle(world).hud.set_text("code", "é" * 513)
