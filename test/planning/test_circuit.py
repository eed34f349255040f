"""The line through the waypoints, against closed-form answers."""

import math

import numpy as np
import pytest
from support.flying import FIELD

from minimax_nav.planning.circuit import Circuit, corner_speed
from minimax_nav.planning.polyline import Polyline
from minimax_nav.vehicle.motion import Motion

U = Polyline(np.array([(200, 0), (800, 0), (800, 50), (200, 50)]))


def circuit(vehicle, room=lambda place: math.inf, drawn=U):
    motion = Motion(FIELD.mission(vehicle=vehicle))
    return Circuit(drawn, np.full(len(drawn.points), 10.0), motion, room)


def test_a_polyline_is_measured_along_its_length():
    assert U.length == 1250 and U.at(625) == (800, 25) and U.at(2000) == (200, 50)
    assert U.between(500, 700).tolist() == [[700, 0], [800, 0], [800, 50], [750, 50]]
    assert U.between(600, 650).tolist() == [[800, 0], [800, 50]]
    assert Polyline(np.array([(3, 4)])).between(0, 0).tolist() == [[3, 4], [3, 4]]


def test_a_multirotor_slows_to_the_speed_of_the_arc_that_fits():
    assert corner_speed(10, math.pi / 2, 28) == pytest.approx(0.5)
    assert corner_speed(10, 0, 40) == 1 and corner_speed(10, math.pi, 40) == 0.25
    made = circuit({"acceleration": 2.5})
    assert np.array_equal(made.line.points, U.points)
    assert made.corners == [(600, pytest.approx(0.175**0.5)), (650, pytest.approx(0.175**0.5))]


def test_a_fixed_wing_turns_beyond_the_ends_of_the_lines():
    made = circuit({"turn_rate": math.degrees(0.25)})
    assert made.turn_radius == pytest.approx(40) and made.corners == []
    ends = [(80, 0), (200, 0), (800, 0), (920, 0), (920, 50), (800, 50), (200, 50)]
    assert made.line.points == pytest.approx(np.array(ends))
    assert made.drawn_before(made.line.length) == pytest.approx(1200)
    for mark in (10, 600, 640, 1250):
        assert made.mark(made.place_of(mark)) == pytest.approx(mark)


def test_its_turn_keeps_room_to_the_hard_limits():
    made = circuit({"turn_rate": math.degrees(0.25)}, lambda place: 1e6 * (place.real < 850))
    assert made.line.points[:, 0].max() == pytest.approx(845)
