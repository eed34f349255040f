"""What a runtime does, whatever carries its events. Each clause begins on a fresh memory."""

import math

import pytest
from support.carriers import GOAL, WALL, carrier, fly
from support.link_bench import outside_of
from support.memories import alarms_of

from minimax_nav.guidance import events
from minimax_nav.recording.journal import read_journal
from minimax_nav.recording.replay import replay

START = (-80.0, 0.0)


def radar(x, y):
    return float(math.hypot(x + 40, y) < 12)


def it_flies_to_the_goal_and_stops(vehicle):
    first = vehicle.step(*START)
    assert first.velocity == pytest.approx((5, 0), abs=0.3)
    track, last = fly(vehicle, START)
    assert (last.status, last.speed) == ("arrived", 0)
    assert math.dist(track[-1], GOAL) < 10.02


def it_learns_a_zone_where_it_is_and_a_reset_forgets_it(vehicle):
    fly(vehicle, START, radar, samples=120)
    alarms = alarms_of(vehicle.memory())
    assert len(alarms)
    assert all(math.hypot(x + 40, y) < 13 for x, y in alarms[["x", "y"]].tolist())
    vehicle.reset()
    assert not len(alarms_of(vehicle.memory()))


def a_jump_holds_and_teaches_nothing(vehicle):
    track, _ = fly(vehicle, START, samples=10)
    jump = vehicle.step(0, 70, 1.0)
    assert (jump.hold, jump.speed) == ("position jump", 0)
    assert vehicle.step(*track[-1]).status == "flying"
    assert not len(alarms_of(vehicle.memory()))


def no_reading_is_not_taken_for_clear(vehicle):
    vehicle.step(*START)
    vehicle.engage(False)  # or standing still would be "no progress"
    for _ in range(4):
        vehicle.step(*START, math.nan, seconds=9.0)
    vehicle.engage(True)
    assert vehicle.step(*START, math.nan).hold == "stale penalty"
    assert vehicle.step(*START, 0.0).status == "flying"


def in_shadow_it_learns_and_never_steers_and_then_goes_on_from_there(vehicle):
    vehicle.step(*START)
    vehicle.engage(False)
    for n in range(1, 121):
        command = vehicle.step(-80, n / 2, float(40 < n < 60))
        assert (command.hold, command.speed) == ("not engaged", 0)
    assert len(alarms_of(vehicle.memory()))
    vehicle.engage(True)
    assert vehicle.step(-80, 60).status == "flying"
    assert fly(vehicle, (-80, 60))[1].status == "arrived"


def a_bad_goal_is_refused_and_a_good_one_is_flown(vehicle):
    vehicle.step(*START)
    assert not vehicle.go_to(500, 0)
    assert vehicle.step(*START).heading == pytest.approx(0, abs=0.1)
    assert vehicle.go_to(-80.0, 50.0)
    assert math.dist(fly(vehicle, START)[0][-1], (-80, 50)) < 10.02  # MAVLink rounds to 1 cm


def zones_that_come_in_flight_are_flown_round(vehicle):
    track, _ = fly(vehicle, START, samples=10)
    vehicle.wall(True)
    track, last = fly(vehicle, tuple(track[-1]))
    assert last.status == "arrived"
    assert outside_of(track, *WALL).min() > 0
    vehicle.wall(False)


CLAUSES = [
    it_flies_to_the_goal_and_stops,
    it_learns_a_zone_where_it_is_and_a_reset_forgets_it,
    a_jump_holds_and_teaches_nothing,
    no_reading_is_not_taken_for_clear,
    in_shadow_it_learns_and_never_steers_and_then_goes_on_from_there,
    a_bad_goal_is_refused_and_a_good_one_is_flown,
    zones_that_come_in_flight_are_flown_round,
]


def check(name, folder):
    """One runtime keeps every clause in turn, and its recording replays to the same commands."""
    with carrier(name, folder) as vehicle:
        for clause in CLAUSES:
            assert vehicle.go_to(*GOAL)
            vehicle.reset()
            clause(vehicle)
        learned = vehicle.memory()
    if name == "replay":
        return
    result = replay(read_journal(folder / "flight.mcap"))
    kinds = {type(event) for event in result.recording.events}
    assert {events.Reset, events.Engaged, events.NewFlight} <= kinds
    assert kinds & {events.Mask, events.Fence}
    assert result.comparison.compared == len(result.recording.answers) > 1000
    assert not result.comparison.differences, result.comparison
    assert result.memory().shares == learned.shares
