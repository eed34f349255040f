import math

import pytest
from support.autopilot import Copter, Plane, Px4
from support.link_bench import Bench

from minimax_nav import Hold, Status
from minimax_nav.mavlink.firmware import UnsupportedVehicle

MULTIROTORS = pytest.mark.parametrize("kind", [Copter, Px4])


def cruising(kind, **options):
    bench = Bench(kind(-700, -400) if kind is Plane else kind(-70, -40), **options).engage()
    bench.run(8)
    return bench


def farthest(bench, seconds):
    """How far the vehicle gets from where it is now."""
    track = bench.autopilot.track
    begun = len(track) - 1
    bench.run(seconds)
    return max(math.dist(track[begun], place) for place in track[begun:])


def lose_positions(bench):
    bench.downlink = False


def lose_sensor(bench):
    bench.autopilot.sensor_on = False


def shut_down(bench):
    bench.link.stop()


@MULTIROTORS
@pytest.mark.parametrize(
    ("fault", "hold", "notice"),
    [
        (lose_positions, Hold.STALE_POSE, 0.5),
        (lose_sensor, Hold.STALE_PENALTY, 2.0),
        (shut_down, Hold.SHUTDOWN, 0.0),
    ],
)
def test_a_multirotor_gets_an_explicit_stop_and_keeps_its_nose_still(kind, fault, hold, notice):
    bench = cruising(kind)
    fault(bench)
    assert farthest(bench, 10) < 5 * (notice + 0.1) + 7
    assert (bench.command.hold, bench.autopilot.mode) == (hold, kind.GUIDED)
    last = bench.autopilot.messages("SET_POSITION_TARGET_LOCAL_NED")[-1]
    assert (last.vx, last.vy, last.yaw_rate, last.type_mask) == (0, 0, 0, 1479)


@MULTIROTORS
def test_a_multirotor_that_sinks_is_held_at_its_altitude(kind):
    bench = cruising(kind)
    bench.autopilot.sink = 0.2
    bench.arrive()
    assert bench.autopilot.altitude == pytest.approx(30, abs=0.5)


def test_a_reset_of_the_altitude_estimate_does_not_start_a_dive():
    bench = cruising(Copter)
    bench.autopilot.altitude += 20
    bench.run(10)
    assert bench.autopilot.altitude == pytest.approx(50, abs=0.1)


def test_a_plane_flies_the_missions_airspeed_and_arrives_in_a_crosswind():
    bench = cruising(Plane)
    bench.autopilot.wind = (5, -3)
    bench.arrive()
    assert bench.autopilot.airspeed == 20


@pytest.mark.parametrize("loss", [0, 0.3])
@pytest.mark.parametrize("fault", [lose_sensor, shut_down])
def test_a_plane_is_put_in_loiter_when_guidance_ends(fault, loss):
    bench = cruising(Plane)
    bench.loss = loss
    fault(bench)
    assert farthest(bench, 120) < 400
    assert bench.autopilot.mode == Plane.LOITER
    assert bench.link.is_safe(bench.autopilot.time)


def test_choosing_guided_again_after_arrival_does_not_bring_loiter_straight_back():
    bench = cruising(Plane, goal={"x": 0, "y": 0, "radius": 40}).arrive()
    bench.run(2)
    bench.autopilot.take_over()
    bench.run(10)
    bench.autopilot.put_off(33, 0.4)
    bench.autopilot.hand_over()
    bench.run(3)
    assert (bench.autopilot.mode, bench.command.status) == (Plane.GUIDED, Status.FLYING)


def test_a_short_hold_leaves_a_plane_in_guided_and_it_flies_on():
    bench = cruising(Plane)
    lose_sensor(bench)
    bench.run(5)
    assert bench.command.hold is Hold.STALE_PENALTY
    bench.autopilot.sensor_on = True
    bench.arrive()


def test_a_plane_that_cannot_be_heard_is_circled_and_its_mode_left_alone(caplog):
    bench = cruising(Plane)
    lose_positions(bench)
    assert farthest(bench, 120) < 300
    assert bench.autopilot.mode == Plane.GUIDED
    assert "not accepting its course commands" in caplog.text


@pytest.mark.parametrize("heard", [True, False])
def test_a_plane_that_the_pilot_has_just_taken_back_is_not_put_in_loiter(heard):
    bench = cruising(Plane)
    bench.autopilot.intervals[0] = 2.0
    bench.run(0.3)
    bench.autopilot.take_over()
    bench.downlink = heard
    shut_down(bench)
    bench.run(10)
    assert (bench.autopilot.mode, bench.autopilot.violations) == (Plane.MANUAL, [])


def test_a_plane_that_holds_from_the_hand_over_on_is_put_in_loiter_too():
    plane = Plane(-500, -400)
    plane.sensor_on = False
    bench = Bench(plane)
    bench.run(1)
    plane.hand_over()
    assert bench.run(6, lambda: plane.mode == Plane.LOITER)


def test_a_plane_that_has_never_given_its_position_is_not_sent_off_on_a_course():
    plane = Plane(-700, -400)
    plane.refused_streams = {33}
    bench = Bench(plane)
    bench.run(1)
    plane.hand_over()
    bench.run(20)
    assert (plane.mode, plane.messages("COMMAND_INT")) == (Plane.GUIDED, [])


def test_an_old_course_is_ended_even_if_the_plane_never_gives_its_position():
    plane = cruising(Plane).autopilot
    plane.refused_streams, plane.intervals[33] = {33}, 1e9
    plane.advance(0.2)
    assert Bench(plane).run(7, lambda: plane.mode == Plane.LOITER)


@pytest.mark.parametrize("sensor_on", [True, False])
def test_a_link_started_after_a_kill_does_not_leave_a_plane_on_its_old_course(sensor_on):
    plane = cruising(Plane).autopilot
    plane.sensor_on = sensor_on
    bench = Bench(plane)
    bench.run(10)
    assert (bench.command.status is Status.FLYING) == sensor_on
    assert plane.mode == (Plane.GUIDED if sensor_on else Plane.LOITER)


@pytest.mark.parametrize("kind", [Copter, Px4, Plane])
def test_a_position_jump_is_a_short_hold_and_the_flight_goes_on(kind):
    bench = cruising(kind)
    bench.autopilot.north += 20
    assert bench.run(0.2, lambda: bench.command.hold is Hold.POSITION_JUMP)
    assert bench.run(0.5, lambda: bench.command.status is Status.FLYING)
    bench.arrive()


def test_a_multirotor_that_gets_nowhere_is_reported_and_stopped():
    bench = cruising(Copter)
    bench.autopilot.move = lambda seconds: None
    bench.autopilot.velocity = [0, 0, 0]
    assert bench.run(60, lambda: bench.command.hold is Hold.NO_PROGRESS)
    assert bench.autopilot.wanted == (0, 0, 0)


def test_a_refused_airspeed_is_reported_and_not_asked_for_again(caplog):
    bench = cruising(Plane, speed=35)
    assert caplog.text.count("refused an airspeed of 35 m/s (MAV_RESULT_FAILED)") == 1
    assert [m.command for m in bench.autopilot.messages("COMMAND_INT")].count(43000) == 1


@pytest.mark.parametrize("vtol_state", [3, 4], ids=["hovering", "on the wing"])
def test_a_quadplane_that_calls_itself_a_fixed_wing_is_refused_before_it_is_steered(vtol_state):
    plane = Plane(-700, -400)
    plane.vtol_state = vtol_state
    plane.hand_over()
    with pytest.raises(UnsupportedVehicle, match="system 1 is a QuadPlane"):
        Bench(plane).run(5)
    assert plane.messages("COMMAND_INT") == []


def test_a_plane_built_without_the_heading_command_is_refused_by_name():
    plane = Plane(-700, -400)
    plane.has_guided_heading = False
    with pytest.raises(UnsupportedVehicle, match="no MAV_CMD_GUIDED_CHANGE_HEADING"):
        Bench(plane).engage().run(1)
