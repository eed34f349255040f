"""The way home: kept in hand, taken in time, and round what was learned."""

import math

import numpy as np
import pytest
from support.flying import FIELD, PAPER, Tampered

from benchmarks import endurance
from minimax_nav import GoalError, Hold, InputError, Navigator, Status
from minimax_nav.guidance.feed import Feed
from minimax_nav.sim.simulator import Simulator

SITE = FIELD.but(turns=0, grid=(50, 50))
HOME = (100, 500)
SURVEY = [
    {"x": x, "y": y} for k, y in enumerate(range(200, 900, 100)) for x in (300, 800)[:: (-1) ** k]
]
VEHICLES = [
    (None, {}),
    ({"acceleration": 2.4, "delay": 0.4}, {"preset": "multirotor"}),
    ({"turn_rate": 16.4, "delay": 0.1}, {"preset": "fixed_wing"}),
]


@pytest.mark.parametrize(("told", "vehicle"), VEHICLES, ids=range(3))
@pytest.mark.parametrize("wind", [(3.5, 0), (-2, 2)])
def test_it_turns_back_while_the_way_home_fits_and_not_long_before(told, vehicle, wind):
    navigator = SITE.navigator(waypoints=SURVEY, endurance=300, vehicle=told)
    (flight,) = SITE.fly(navigator, vehicle=vehicle, wind=list(wind), gust=1)
    assert flight.came_home and not flight.arrived and not flight.out_of_time
    assert 220 < flight.time <= 300 and flight.margin == pytest.approx(300 - flight.time, abs=2)
    assert "s are left" in flight.returning and flight.setback
    assert flight.commands[-1].reason == f"home: {flight.returning}"
    at_home = next(n for n, command in enumerate(flight.commands) if command.hold is Hold.HOME)
    assert math.dist(flight.track[at_home], HOME) < 60


def test_with_a_new_battery_it_goes_on_where_it_turned_back():
    flights = SITE.fly(SITE.navigator(waypoints=SURVEY, endurance=330), 3)
    assert [flight.arrived for flight in flights] == [False, True, False]
    assert 0.3 < flights[0].lines < 0.8 and flights[1].lines > 0.95
    assert flights[2].lines == pytest.approx(flights[0].lines, abs=0.1)
    assert max(flight.time for flight in flights) <= 330


def test_with_time_enough_it_flies_just_as_with_no_endurance():
    radars = [SITE.disc(0.5, 0.5, 0.1)]
    free, limited = (
        SITE.fly(SITE.navigator(**more), radars=radars)[0] for more in ({}, {"endurance": 900})
    )
    assert limited.arrived and np.array_equal(free.track, limited.track)
    assert (
        free.margin == math.inf
        and 900 - limited.time - 140 < limited.margin < 900 - limited.time - 74
    )


def test_a_detour_that_would_not_fit_is_not_begun():
    wall = SITE.box(0.48, 0.08, 0.52, 1)
    (flight,) = SITE.fly(SITE.navigator(endurance=200, known_zones=[wall]))
    assert flight.came_home and "would not fit" in flight.returning and flight.time < 30
    assert SITE.fly(SITE.navigator(endurance=200))[0].arrived


def test_plan_says_whether_the_mission_and_the_way_home_fit():
    for seconds, fits in ((200, True), (140, False)):
        plan = SITE.navigator(endurance=seconds).plan(*HOME)
        assert 74 < plan.home < 100 and plan.margin == seconds - plan.bound - plan.home
        assert (plan.margin >= 0) == fits


def go_home(navigator, simulator):
    command, start = navigator.step(*simulator.advance(0, 0)), len(simulator.track)
    while command.hold is not Hold.HOME:
        command = navigator.step(*simulator.follow(command))
        assert len(simulator.track) < start + 500
    return np.array(simulator.track[start:])


def flown_out(navigator, **world):
    simulator = Simulator(navigator.mission, SITE.world(**world))
    command = navigator.step(*simulator.start_flight())
    while command.status is not Status.ARRIVED:
        command = navigator.step(*simulator.follow(command))
    return simulator


def test_the_way_home_keeps_to_ground_that_is_known_to_be_clear():
    """The straight way home has a zone that the flight out never came near."""
    navigator = SITE.navigator(waypoints=[{"x": 300, "y": 850}, {"x": 700, "y": 850}])
    simulator = flown_out(navigator, radars=[SITE.disc(0.5, 0.5, 0.15)])
    navigator.return_home()
    track = go_home(navigator, simulator)
    assert np.hypot(*(track - 500).T).min() > 150 and math.dist(track[-1], HOME) <= 30
    assert navigator.step(*simulator.advance(0, 0)).reason == "home: it was asked to"


def test_short_of_time_it_cuts_across_unknown_ground_and_presses_through_a_zone():
    navigator = SITE.navigator(waypoints=[{"x": 300, "y": 850}, {"x": 700, "y": 850}])
    simulator = flown_out(navigator, radars=[SITE.disc(0.5, 0.5, 0.15)])
    navigator.set_endurance(85)
    assert len(go_home(navigator, simulator)) <= 85


def test_at_its_goal_it_waits_only_until_it_must_leave():
    navigator = SITE.navigator(endurance=250)
    simulator = flown_out(navigator)
    go_home(navigator, simulator)
    assert 225 < simulator.time <= 251


def test_a_silent_sensor_does_not_keep_it_from_home():
    navigator = SITE.navigator(endurance=200)
    feed, simulator = Feed(navigator), Simulator(navigator.mission, SITE.world())
    reading, holds = simulator.start_flight(), set()
    while Hold.HOME not in holds and reading.time < 201:
        if reading.time < 40:
            feed.penalty(reading.time, reading.time, reading.penalty)
        feed.pose(reading.time, reading.time, reading.x, reading.y)
        command = feed.command(reading.time)
        holds.add(command.hold)
        reading = simulator.follow(command)
    assert {Hold.STALE_PENALTY, Hold.HOME} <= holds


@pytest.mark.parametrize(("gap", "home"), [(10, HOME), (1000, (500, 500))])
def test_a_restart_in_the_air_keeps_its_home_and_its_clock(gap, home):
    mission = SITE.mission(endurance=400)
    navigator = Navigator(mission, epoch=1e9)
    for second in range(41):
        before = navigator.step(second, 100 + 10 * second, 500, 0)
    restarted = Navigator(mission, navigator.memory(), epoch=1e9 + 40 + gap)
    after = restarted.step(0, 500, 500, 0)
    assert restarted.home == home
    assert after.margin == pytest.approx(before.margin - gap if home == HOME else 390, abs=15)


def test_the_lesser_of_the_missions_endurance_and_the_batterys_counts():
    navigator = SITE.navigator(endurance=1000)

    def gauge(number, _):
        navigator.set_endurance(5000 if number < 30 else 70 - number)

    (flight,) = SITE.fly(Tampered(navigator, gauge))
    assert 900 < flight.commands[29].margin < 1000
    assert flight.came_home and flight.time <= 70


def test_an_autopilots_home_replaces_the_start():
    navigator = SITE.navigator()
    navigator.set_home(300, 900)
    simulator = flown_out(navigator)
    navigator.return_home()
    assert math.dist(go_home(navigator, simulator)[-1], (300, 900)) <= 30


def test_what_makes_no_sense_is_refused():
    with pytest.raises(InputError, match="home"):
        SITE.navigator().set_home(math.nan, 0)
    with pytest.raises(InputError, match="endurance"):
        SITE.navigator().set_endurance(math.nan)
    with pytest.raises(GoalError, match="learner paper"):
        PAPER.navigator(learner="paper").return_home()


@pytest.mark.parametrize(("name", "worlds"), [("wind", 9), ("multirotor", 1), ("fixed wing", 1)])
def test_in_random_worlds_none_runs_out(name, worlds):
    scenarios = endurance.CAMPAIGNS[name][0].scenarios(range(worlds))
    _, finished, spare, _ = np.vstack([endurance.sorties(each) for each in scenarios]).T
    assert finished.any() and spare.min() >= 0


def test_a_home_beyond_the_limits_is_the_nearest_place_inside():
    navigator = SITE.navigator(vehicle=VEHICLES[2][0])
    navigator.set_home(-400, 500)
    simulator = flown_out(navigator, vehicle=VEHICLES[2][1])
    navigator.return_home()
    x, y = go_home(navigator, simulator)[-1]
    assert 0 < x < 120 and abs(y - 500) < 50


def test_a_rest_after_no_progress_does_not_outlast_the_margin():
    navigator = SITE.navigator()
    commands = [navigator.step(t, min(100 + 10 * t, 400), 500, 0) for t in range(70)]
    assert commands[-1].hold is Hold.NO_PROGRESS
    navigator.set_endurance(20)
    commands = [navigator.step(t, 400, 500, 0) for t in range(70, 140)]
    assert all(command.returning and command.status is Status.FLYING for command in commands)
