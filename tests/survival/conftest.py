import pytest
import redis

import tailrace.testing
from tests.served import SCRIPTS


@pytest.fixture(scope="package")
def _shared():
    settings = {
        "TAILRACE_HISTORY": "50",
        "TAILRACE_JOURNAL_MIB": "0",
        "TAILRACE_HANG_TIMEOUT": "7",  # no test may keep a server frozen for this long
        "TAILRACE_SCRIPT_TIMEOUT": "2",
    }
    with tailrace.testing.cluster(
        sims=2, workers=2, gateways=0, scripts=SCRIPTS, env=settings
    ) as made:
        yield made, [made.redis, *made.sims, *made.workers]


@pytest.fixture
def cluster(_shared):
    """Two sim servers and two workers, with no sessions. What a test ends is started again."""
    made, processes = _shared
    for process in processes:
        made.restart(process)
    yield made
    made.restart(made.redis)
    made.restart(processes[1])
    with made.connect() as client:
        for info in client.sessions():
            client.session(info.id).close()
    assert "Traceback" not in made.log()


@pytest.fixture
def client(cluster):
    with cluster.connect() as client:
        yield client


@pytest.fixture
def database(cluster):
    with redis.Redis.from_url(cluster.redis_url) as connection:
        yield connection
