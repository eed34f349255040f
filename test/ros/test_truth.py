import math

import pytest
from support.pilots import strip
from visualization_msgs.msg import MarkerArray

from minimax_nav.ros.messages import LATCHED


def test_the_simulator_shows_the_true_zone_of_an_emitter(network, tmp_path):
    world = {"emitters": [{"x": 50, "y": 10, "power": -50}], "noise_floor": -200}
    mission, _ = strip({"sensor": {"threshold": -70}}, **world).save(tmp_path)
    network.start("simulator", scenario=mission)
    shown = network.listen(MarkerArray, "radars", LATCHED)
    points = network.until(lambda: shown)[0].markers[0].points
    assert len(points) > 100
    assert [math.hypot(p.x - 50, p.y - 10) for p in points] == pytest.approx(
        [10] * len(points), abs=0.01
    )
