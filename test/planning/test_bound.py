import math

import numpy as np
import pytest

from minimax_nav.planning import bound, lines
from minimax_nav.planning.bound import AT_END, AT_START, BEFORE, DIRECTION, Deadline, timetable

SPEED, LEG = 10.0, 100.0


def table(route, *, radius=1e-9, wind=(0, 0), turn_time=0, lag=0, usual=1, slowest=1):
    terms = np.zeros(lines.TERMS)
    terms[[lines.GOAL_X, lines.GOAL_Y, lines.GOAL_RADIUS]] = *route[-1], radius
    vehicle = tuple(map(float, (SPEED, *wind, turn_time, lag, usual, slowest, LEG)))
    return timetable(np.array(route, float), terms, vehicle)


def seconds(route, **given):
    return table(route, **given)[0, AT_START]


@pytest.mark.parametrize(
    ("wind", "ground_speed"),
    [((0, 0), 10), ((0.3, 0.4), 15), ((-0.3, -0.4), 5), ((-0.48, 0.36), 8)],
)
def test_a_straight_line_takes_its_length_to_the_goals_edge_over_the_ground_speed(
    wind, ground_speed
):
    found = seconds([(0, 0), (600, 800)], radius=40, wind=wind, usual=1.2, slowest=1.2)
    assert found == pytest.approx(1.2 * 960 / ground_speed)


def worst_case(legs):
    """The seconds of legs that usually take 11 s, and at worst 15 s."""
    return 11 * legs + 4 * min(legs, bound.BUDGET * math.sqrt(legs))


@pytest.mark.parametrize("legs", [1, 2, 4, 9, 10, 100])
def test_the_slowest_legs_allowed_for_grow_as_the_root_of_the_legs(legs):
    found = seconds([(0, 0), (legs * LEG, 0)], usual=1.1, slowest=1.5)
    assert found == pytest.approx(worst_case(legs), rel=1e-6)


@pytest.mark.parametrize("legs", [0.1, 0.5, 1.01, 2.5, 5.01, 5.5, 5.99, 30.3])
def test_a_line_that_is_no_whole_number_of_legs_has_its_share_of_the_slowest(legs):
    found = seconds([(0, 0), (legs * LEG, 0)], usual=1.1, slowest=1.5)
    # Budgets are tabulated in whole legs. Interpolating loses at most a quarter of one's 4 s.
    assert -1 <= found - worst_case(legs) <= 1e-6


def test_the_slowest_legs_are_put_where_they_cost_most():
    """Half of the legs are into a wind, and take three times as long as the others."""
    route = [(0, 0), (50 * LEG, 0), (0, 0.001)]
    for wind in ((0.5, 0), (-0.5, 0)):
        calm, gusty = (seconds(route, radius=1e-4, wind=wind, slowest=s) for s in (1, 1.5))
        assert gusty - calm == pytest.approx(bound.BUDGET * 10 * 0.5 * 20, rel=0.03)


@pytest.mark.parametrize("bearing", [0, 3.0])
@pytest.mark.parametrize("degrees", [0, 30, 90, -90, 150])
def test_a_corner_adds_what_a_turn_and_a_lag_lose_along_the_new_line(degrees, bearing):
    angle = math.radians(degrees)
    points = np.array([0, 300, 300 + 400 * np.exp(1j * angle)]) * np.exp(1j * bearing)
    found = seconds(np.column_stack([points.real, points.imag]), turn_time=3, lag=0.5)
    lost = 3 * (abs(angle) - math.sin(abs(angle))) + 0.5 * (1 - math.cos(angle))
    assert found == pytest.approx(70 + lost)


def test_each_row_has_the_time_left_and_none_is_counted_after_the_goal_is_entered():
    rows = table([(0, 0), (300, 0), (300, 390), (310, 400), (300, 400)], radius=50)
    assert rows[:2, [BEFORE, DIRECTION]].tolist() == [[0, 0], [300, 2]]
    expected = [[65, 35], [35, 0], [0, 0], [0, 0]]
    np.testing.assert_allclose(rows[:, [AT_START, AT_END]], expected, atol=1e-6)


@pytest.mark.parametrize("spacing", [300, 100, 50, 20])
def test_waypoints_along_a_straight_line_leave_its_bound_as_it_is(spacing):
    route = [(x, 0) for x in range(0, 901, spacing)]
    assert seconds(route, usual=1.1, slowest=1.5) == pytest.approx(worst_case(9), rel=0.01)


def test_a_deadline_holds_for_as_long_as_it_can_be_met():
    deadline = Deadline(100.0)
    assert [deadline.check(time) for time in (50, 100, 100.1, 50)] == ["", "", *[bound.SLOWER] * 2]


def test_an_excuse_is_reported_only_if_the_flight_falls_behind():
    deadline = Deadline(100.0)
    deadline.excuse = bound.INTERRUPTED
    assert [deadline.check(time) for time in (99, 101)] == ["", bound.INTERRUPTED]


def test_the_first_setback_stands():
    deadline = Deadline(100.0)
    deadline.void(bound.DETECTED)
    deadline.void(bound.REROUTED)
    assert deadline.check(500) == bound.DETECTED


def test_nothing_voids_a_bound_that_has_not_been_given():
    deadline = Deadline()
    deadline.void(bound.DETECTED)
    assert deadline.check(1e300) == ""
