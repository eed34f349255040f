import math
import sys

import pytest
from support.ros import ROOT
from support.ros_vehicle import write_mission


def test_cyclone_dds_exchanges_pose_and_heading_with_the_navigator(network, tmp_path):
    mission = write_mission(tmp_path, penalty_timeout=0, goal={"x": 525, "y": 725, "radius": 40})
    network.start("navigator", mission=mission)
    peer = network.run(
        [sys.executable, "-m", "support.cyclone_peer", 525, 325], PYTHONPATH=ROOT / "test"
    )
    assert peer.wait() == 0
    assert float(peer.output.split("heading")[-1]) == pytest.approx(math.pi / 2, abs=0.1)
