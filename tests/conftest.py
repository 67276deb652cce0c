"""Most tests share the one cluster that the `tailrace_client` fixture starts."""

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture
def client(tailrace_client):
    return tailrace_client
