import pytest

from tests.contract.witness import witness_scene


@pytest.fixture
def scene(client):
    return client.put_scene(witness_scene())


@pytest.fixture
def session(client, scene):
    return client.create_session(scene, mode="stepped")
