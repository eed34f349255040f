import pytest
from support.contract import check


@pytest.mark.parametrize("converter", ["simulator", "replay", "mavlink"])
def test_the_runtime_keeps_its_contract_through(converter, tmp_path):
    check(converter, tmp_path)
