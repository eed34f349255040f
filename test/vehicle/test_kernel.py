"""Where the filter finds a backup, against the closed-form viability kernel at a straight wall."""

import math

import numpy as np
import pytest

from benchmarks.safety import GUST, MULTIROTOR, PLANE, WIND, admitted


def nearest_admitted(case, *motion):
    """Metres from that side, on a line that is clear of all else."""
    gaps = np.linspace(0.001, 0.2, 400) * case.side
    nodes = np.array([(0.03 * case.side + gap, 0.27 * case.side, *motion) for gap in gaps])
    return gaps[admitted(case, nodes).argmax()]


@pytest.mark.parametrize("angle", [-0.6, -0.3, 0.0, 0.3])
def test_a_plane_needs_the_room_of_its_hardest_turn_and_little_more(angle):
    push, radius = GUST - WIND[0], PLANE.speed / math.radians(PLANE.vehicle["turn_rate"])
    end = math.acos(-push)  # it turns until it no longer nears the wall
    exact = radius * (math.sin(end) - math.sin(abs(angle)) + push * (end - abs(angle)))
    assert exact < nearest_admitted(PLANE, math.pi + angle) < 1.25 * exact + 0.15 * radius


@pytest.mark.parametrize("speed", [4.0, 7.0, 10.0])
def test_a_multirotor_needs_its_braking_distance_and_little_more(speed):
    nearing = speed + (GUST - WIND[0]) * MULTIROTOR.speed
    exact = nearing**2 / (2 * MULTIROTOR.vehicle["acceleration"])
    found = nearest_admitted(MULTIROTOR, -speed, -WIND[1] * MULTIROTOR.speed)
    assert exact < found < 1.25 * exact + 2
