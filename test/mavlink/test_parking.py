"""A plane's holds and shutdown, in a corridor where its circle fits and LOITER does not."""

import math

import numpy as np
import pytest
from support.autopilot import DENIED, Plane
from support.link_bench import STEP, Bench

from minimax_nav import Hold, Status
from minimax_nav.mavlink.session import STOP_WAIT

HALF_WIDTH = 330


def in_corridor(wind=(0, 0), radius=300, **options):
    plane = Plane(-800, 0)
    plane.nose, plane.wind, plane.parameters["WP_LOITER_RAD"] = math.pi / 2, wind, radius
    area = {"x": [-1000, 1000], "y": [-HALF_WIDTH, HALF_WIDTH]}
    bench = Bench(plane, area=area, goal={"x": 600, "y": 0, "radius": 40}, **options).engage()
    bench.run(15)
    return bench


def stayed_inside(bench):
    return (np.abs(bench.autopilot.track) < (1000, HALF_WIDTH)).all()


def shut_down(bench):
    """As the session does, before it ends."""
    bench.link.stop()
    return bench.run(STOP_WAIT, lambda: bench.link.is_safe(bench.autopilot.time))


@pytest.mark.parametrize("wind", [(0, 0), (5, 2)], ids=str)
def test_where_loiter_is_not_clear_a_hold_stays_in_guided_and_the_flight_goes_on(wind):
    bench = in_corridor(wind)
    bench.autopilot.sensor_on = False
    bench.run(200)
    assert (bench.command.hold, bench.autopilot.mode) == (Hold.STALE_PENALTY, Plane.GUIDED)
    bench.autopilot.sensor_on = True
    bench.arrive().run(200)
    assert bench.autopilot.mode == Plane.GUIDED
    assert stayed_inside(bench)


def test_where_loiter_is_clear_it_is_chosen():
    bench = in_corridor(radius=80).arrive()
    bench.run(100)
    assert bench.autopilot.mode == Plane.LOITER
    assert stayed_inside(bench)


def test_loiter_is_not_chosen_if_its_radius_is_unknown():
    bench = in_corridor(radius=None).arrive()
    bench.run(30)
    assert bench.autopilot.mode == Plane.GUIDED


@pytest.mark.parametrize("options", [{}, {"loss": 0.2}, {"origin": None}], ids=str)
@pytest.mark.parametrize("wind", [(0, 0), (5, 2)], ids=str)
@pytest.mark.parametrize("arrived", [False, True])
def test_at_shutdown_the_autopilot_takes_up_the_clear_circle(arrived, wind, options):
    bench = in_corridor(wind, **options)
    if arrived:
        bench.arrive().run(20)
    assert shut_down(bench)
    plane = bench.autopilot
    for _ in range(round(200 / STEP)):
        plane.advance(STEP)
    assert (plane.mode, plane.wanted, plane.violations) == (Plane.GUIDED, None, [])
    assert stayed_inside(bench)


def test_without_positions_the_autopilot_keeps_the_circle_until_they_are_back():
    bench = in_corridor((5, 2))
    plane = bench.autopilot
    plane.refused_streams, plane.intervals[33] = {33}, 1e9
    bench.run(300)
    assert (bench.command.hold, plane.mode, plane.wanted) == (Hold.STALE_POSE, Plane.GUIDED, None)
    plane.reboot(plane.origin)
    plane.refused_streams = set()
    assert bench.run(15, lambda: bench.command.status is Status.FLYING)
    assert stayed_inside(bench.arrive())


def test_if_the_circle_is_refused_loiter_is_the_last_resort_and_that_is_said(caplog):
    bench = in_corridor()
    bench.autopilot.reposition_answer = DENIED
    assert shut_down(bench)
    assert bench.autopilot.mode == Plane.LOITER
    assert "refused the clear circle (MAV_RESULT_DENIED)" in caplog.text
    assert "LOITER, which may cross a hard limit" in caplog.text


@pytest.mark.parametrize("radius", [80, 300])
def test_a_loiter_that_is_accepted_but_not_entered_is_not_taken_for_safe(radius, caplog):
    bench = in_corridor(radius=radius)
    bench.autopilot.blocked_modes = [Plane.LOITER]
    bench.link.stop()
    assert not bench.run(100, lambda: bench.link.is_safe(bench.autopilot.time))
    assert "does not enter LOITER" in caplog.text
    assert stayed_inside(bench)


def test_a_pilot_who_takes_over_half_way_to_the_circle_keeps_the_plane():
    bench = in_corridor()
    plane = bench.autopilot
    bench.link.stop()
    assert bench.run(STOP_WAIT, lambda: plane.mode == Plane.LOITER)
    plane.take_over()
    bench.run(10)
    assert (plane.mode, plane.violations) == (Plane.MANUAL, [])
    assert bench.link.is_safe(plane.time)
