"""Following the backup that was kept."""

import math

import numpy as np
import pytest
from support.flying import FIELD

from minimax_nav.vehicle.motion import Motion
from minimax_nav.vehicle.tracking import along_path


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("start", [2, -10])
def test_a_backup_whose_circle_begins_just_ahead_is_turned_onto_at_once(side, start):
    s = Motion(FIELD.mission(vehicle={"turn_rate": 15})).state[0]
    s["ahead"], s["lengths"] = (0, 0, 1, 0), 2
    s["paths"][0, :2], s["circles"][0] = [(start, 0, 1, 0), (2, 0, 1, 0)], (2, 50 * side, 50, side)
    east, north = along_path(s)
    assert side * math.atan2(north, east) > 0.1 and np.hypot(east, north) == pytest.approx(1)
