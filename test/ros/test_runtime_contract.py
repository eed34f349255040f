from support.contract import check


def test_the_runtime_keeps_its_contract_through_ros(tmp_path):
    check("ros", tmp_path)
