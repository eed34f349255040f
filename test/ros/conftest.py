import pytest
from support.ros import Network


@pytest.fixture
def network(tmp_path):
    with Network(tmp_path) as network:
        yield network
