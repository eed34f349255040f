import math
import struct

import pytest
from support.autopilot import Copter, Plane
from support.link_bench import Bench

from minimax_nav import Command, Status
from minimax_nav.mavlink.frames import course_degrees, enu_from_ned

# ENU heading in degrees; north and east m/s at 10 m/s; NED yaw in radians; compass degrees
DIRECTIONS = [
    pytest.param(0, 0.0, 10.0, 1.570796, 90.0, id="east"),
    pytest.param(90, 10.0, 0.0, 0.0, 0.0, id="north"),
    pytest.param(180, 0.0, -10.0, -1.570796, 270.0, id="west"),
    pytest.param(-90, -10.0, 0.0, 3.141593, 180.0, id="south"),
    pytest.param(30, 5.0, 8.660254, 1.047198, 60.0, id="30 degrees north of east"),
]


@pytest.mark.parametrize(("heading", "north", "east", "yaw", "course"), DIRECTIONS)
def test_a_heading_reaches_the_wire_as_these_literal_values(heading, north, east, yaw, course):
    copter, plane = Copter(), Plane()
    plane.parked = True
    for bench in (Bench(copter), Bench(plane)):
        bench.runtime.feed.command = lambda now: Command(math.radians(heading), 10.0, Status.FLYING)
        bench.engage()
    setpoint = copter.messages("SET_POSITION_TARGET_LOCAL_NED")[-1]
    turn = plane.messages("COMMAND_INT")[0]
    assert (setpoint.coordinate_frame, setpoint.type_mask) == (1, 2503)
    sent = setpoint.vx, setpoint.vy, setpoint.vz, setpoint.yaw
    assert sent == pytest.approx((north, east, 0, yaw), abs=1e-5)
    assert (turn.get_type(), turn.command) == ("COMMAND_INT", 43002)
    assert (turn.param1, turn.param2) == (0, course)


def test_a_position_3_m_north_4_m_east_and_5_m_up_is_x_4_y_3():
    assert enu_from_ned(3, 4, -5) == (4, 3, 5)


@pytest.mark.parametrize("west_of_north", [1e-15, 1e-9, 1e-7, 1e-5, 1e-3, math.tau, -math.tau])
def test_a_course_never_rounds_up_to_360(west_of_north):
    course = course_degrees(math.pi / 2 + west_of_north)
    assert 0 <= struct.unpack("f", struct.pack("f", course))[0] < 360
