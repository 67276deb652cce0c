import pytest

from tailrace_render.renderer import Renderer


@pytest.fixture(scope="module")
def renderer():
    renderer = Renderer()
    yield renderer
    renderer.release()
