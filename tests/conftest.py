"""Most tests of a folder share the one cluster that the `tailrace_client` fixture starts."""

import contextlib
import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

import tailrace
from tests.warm_start.forks import forking_roles

# As the command does for itself: idle BLAS threads only spin, and collections walk all of Numba.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(30_000)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# The slow folders go first, so that the workers end together. "scene" needs no kernels, so it can
# run while they are compiled.
FIRST_FOLDERS = (
    "survival", "scene", "web", "previews", "features/fluid", "deploy", "client", "cli", "sim",
    "editor", "features/physics", "examples", "packaging", "contract", "engine", "features/sprites",
    "author", "render", "security", "redis_topologies", "docs", "observing",
)  # fmt: skip

_CLUSTER = pytest.StashKey["tailrace.testing.Cluster"]()


@pytest.fixture(scope="session", autouse=True)
def _warm_starts():
    with forking_roles():
        yield


@pytest.fixture(scope="module")
def tailrace_cluster(request, pytestconfig):
    """As the plugin's, but it ends with its folder: an idle cluster takes a twentieth of a core."""
    if pytestconfig.getoption("--tailrace-address"):
        pytest.skip("this test needs a cluster of its own, and --tailrace-address was given")
    folder = request.node.parent
    if _CLUSTER not in folder.stash:
        cleanup = contextlib.ExitStack()
        folder.addfinalizer(cleanup.close)
        made = tailrace.testing.cluster(scripts=pytestconfig.getini("tailrace_scripts"))
        folder.stash[_CLUSTER] = cleanup.enter_context(made)
        cleanup.callback(folder.stash.__delitem__, _CLUSTER)
    return folder.stash[_CLUSTER]


@pytest.fixture
def client(tailrace_client):
    return tailrace_client


@pytest.fixture(scope="module")
def renderer():
    from tailrace_render.renderer import Renderer  # which a worker with no pictures never loads

    renderer = Renderer()
    yield renderer
    renderer.release()


def pytest_collection_finish():
    gc.freeze()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A folder's tests share their clusters, so one of xdist's workers takes them all."""
    folders = {
        item: item.path.parent.relative_to(Path(__file__).parent).as_posix() for item in items
    }
    for item, folder in folders.items():
        item.add_marker(pytest.mark.xdist_group(folder))
    ranks = {folder: rank for rank, folder in enumerate(FIRST_FOLDERS)}
    items.sort(key=lambda item: ranks.get(folders[item], len(ranks)))
