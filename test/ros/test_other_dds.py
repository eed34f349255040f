import math
import sys

import pytest
from support.ros import ROOT
from support.ros_vehicle import write_mission


def test_cyclone_dds_exchanges_pose_and_heading_with_the_navigator(network, tmp_path):
    network.start("navigator", mission=write_mission(tmp_path, penalty_timeout=0))
    peer = network.run(
        [sys.executable, "-m", "support.cyclone_peer", 925, 125], PYTHONPATH=ROOT / "test"
    )
    assert peer.wait() == 0
    assert float(peer.output.split("heading")[-1]) == pytest.approx(math.pi / 2, abs=0.5)
