"""Pairing is checked on the calls that the feed makes, and the rest on the real navigator."""

import math
import random

import pytest

from minimax_nav import Command, Hold, Mission, Navigator, Status
from minimax_nav.guidance.feed import Feed, Sensed, Stepped


def mission(**changes):
    area, goal = {"x": [0, 200], "y": [0, 200]}, {"x": 190, "y": 100, "radius": 5}
    return Mission.from_dict({"area": area, "goal": goal, "speed": 5, "sample_time": 0.1} | changes)


class Notebook:
    """Notes the calls. Positions at y = 999 are jumps."""

    engaged = True

    def __init__(self, **changes):
        self.mission, self.steps, self.readings = mission(**changes), [], []

    def step(self, time, x, y, penalty, deviation):
        self.steps.append((time, x, y, penalty))
        if penalty is not None:
            self.sense(x, y, penalty)
        command = Command(0.0, 5.0, Status.FLYING)
        return command.held(Hold.POSITION_JUMP) if y == 999 else command

    def sense(self, x, y, penalty):
        self.readings.append((x, penalty))

    def unguided(self, hold, details, seconds):
        return Command(0.0, 5.0, Status.FLYING).held(hold, details)


def fed(**changes):
    notebook = Notebook(**changes)
    return Feed(notebook), notebook


@pytest.mark.parametrize("seed", range(30))
def test_any_interleaving_of_the_two_topics_makes_the_calls_of_a_one_process_run(seed):
    chance = random.Random(seed)
    feed, notebook = fed(sample_time=1)
    samples = [(float(n), n * 5.0, 0.0, chance.choice([0.0, 0.5, 1.0])) for n in range(60)]
    poses, penalties = iter(samples), iter(samples)
    order = [poses, penalties] * len(samples)
    chance.shuffle(order)
    for count, topic in enumerate(order):
        stamp, x, y, penalty = next(topic)
        if topic is poses:
            feed.pose(count / 1000, stamp, x, y)
        else:
            feed.penalty(count / 1000, stamp, penalty)
        feed.command(count / 1000)
    assert notebook.steps == samples
    assert len(notebook.readings) == len(samples)


def test_a_pose_is_answered_at_once_when_its_penalty_came_first():
    feed, _ = fed()
    for n in range(1, 5):
        assert feed.penalty(n / 10, n / 10, 0) is None
        assert feed.pose(n / 10, n / 10, n, 0).status is Status.FLYING


@pytest.mark.parametrize("offset", [0.013, -0.013, 3600, -3600, None])
def test_a_sensor_on_its_own_stamps_delays_no_pose_and_lands_where_it_was_read(offset):
    feed, notebook = fed()
    for n in range(100):
        now = n / 10
        assert feed.pose(now, 5000 + now, n, 0) is not None or n == 0
        if n % 3 == 0:
            feed.penalty(now + 0.02, 0.0 if offset is None else 5000 + now + offset, n)
    assert notebook.readings[:33] == [(n, n) for n in range(0, 99, 3)]


def test_a_late_reading_goes_to_the_position_of_its_stamp():
    feed, notebook = fed()
    for n in range(1, 20):
        feed.pose(n / 10, n / 10, n, 0)
    feed.penalty(1.95, 1.22, 1.0)
    assert notebook.readings == [(12, 1.0)]


def test_a_lost_reading_delays_its_pose_only_until_the_next_and_pairing_resumes():
    feed, notebook = fed()
    for n in range(1, 12):
        feed.pose(n / 10, n / 10, n, 0)
        if n != 4:
            feed.penalty(n / 10, n / 10, n)
    assert [x for _, x, _, _ in notebook.steps] == list(range(1, 12))
    assert notebook.readings == [(n, n) for n in range(1, 12) if n != 4]
    assert notebook.steps[-1] == (1.1, 11, 0, 11)


@pytest.mark.parametrize("sensor_rate", [7, 200, 1000])
def test_poses_at_200_hz_leave_no_backlog_and_lose_no_detection(sensor_rate):
    feed, notebook = fed()
    events = [(n / 200, None) for n in range(1, 1001)]
    times = [(n + 0.3) / sensor_rate for n in range(5, int(4.9 * sensor_rate))]
    events += [(time, float(n % 11 == 0)) for n, time in enumerate(times)]
    for time, value in sorted(events, key=lambda event: event[0]):
        if value is None:
            feed.pose(time, time, time, 0)
            assert time < 0.3 or notebook.steps[-1][0] == time
        else:
            feed.penalty(time, time, value)
    detected = [x for x, value in notebook.readings if value]
    assert detected == pytest.approx(times[::11], abs=1 / 400 + 1e-9)
    assert len(notebook.steps) == 1000


def test_a_clear_or_bad_reading_does_not_hide_a_detection_before_the_same_pose():
    feed, notebook = fed()
    for value in (0.0, 1.0, math.nan, 0.0, 1e12, -1.0):
        feed.penalty(1.0, 0.0, value)
    feed.pose(1.01, 7.0, 3, 0)
    assert sorted(notebook.readings) == [(3, 0.0), (3, 0.0), (3, 1.0)]


@pytest.mark.parametrize("danger", ["above", "below"])
def test_every_raw_reading_of_a_fast_sensor_is_handed_over_by_the_time_of_its_step(danger):
    calls, notebook = [], Notebook(sensor={"threshold": -70, "danger": danger})
    feed = Feed(notebook, calls.append)
    feed.penalty(1.0, 1.0, -80)
    feed.pose(1.0, 1.0, 3, 0)
    for stamp, value in ((1.07, -60), (1.08, 5000), (1.09, -85)):
        feed.penalty(stamp, stamp, value)
    command = feed.pose(1.1, 1.1, 3.5, 0)
    assert calls[1:] == [
        Sensed(3.5, 0, -60),
        Sensed(3.5, 0, 5000),
        Stepped(1.1, 3.5, 0, -85, command),
    ]
    assert notebook.readings == [(3, -80), (3.5, -60), (3.5, 5000), (3.5, -85)]


@pytest.mark.parametrize(("y", "learned"), [(999, [0.0]), (5, [0.0, 1.0])])
def test_extra_readings_of_a_surprising_pose_count_only_if_the_step_accepts_it(y, learned):
    feed, notebook = fed()
    feed.penalty(1.0, 1.0, 0.5)
    feed.pose(1.0, 1.0, 3, 0)
    feed.penalty(1.08, 1.08, 1.0)
    feed.penalty(1.09, 1.09, 0.0)
    feed.pose(1.1, 1.1, 3.5, y)
    assert [value for _, value in notebook.readings[1:]] == learned


def test_a_reading_that_belongs_to_a_position_jump_is_not_learned():
    feed, notebook = fed(penalty_timeout=0)
    for n, y in enumerate([0, 999, 0], 1):
        feed.pose(n / 10, n / 10, n, y)
    feed.penalty(0.31, 0.2, 1.0)
    assert notebook.readings == []


def test_readings_taken_while_poses_were_missing_are_not_pinned_on_a_later_position():
    feed, notebook = fed()
    feed.penalty(0, 100, 0.0)
    feed.pose(0, 100, 0, 0)
    for second in range(1, 20):
        feed.penalty(second, 100 + second, 1.0)
    feed.pose(20, 120, 100, 0)
    assert notebook.readings == [(0, 0.0)]


def test_the_listener_hears_each_call():
    calls = []
    feed = Feed(Notebook(), calls.append)
    feed.penalty(0, 5.0, 0.0)
    command = feed.pose(0, 5.0, 1, 2)
    feed.penalty(0.01, 5.0, 1.0)
    assert calls == [Stepped(5.0, 1, 2, 0.0, command), Sensed(1, 2, 1.0)]


class Flight:
    """A vehicle that obeys the feed, with a sample every 0.1 s."""

    def __init__(self, **changes):
        self.feed = Feed(Navigator(mission(**changes)))
        self.now, self.x, self.y = 0.0, 10.0, 100.0

    def sample(self, stamp=None, *, pose=True, penalty=0.0):
        east, north = self.feed.command(self.now).velocity
        self.now, self.x, self.y = self.now + 0.1, self.x + east / 10, self.y + north / 10
        stamp = self.now if stamp is None else stamp
        if pose:
            self.feed.pose(self.now, stamp, self.x, self.y)
        if penalty is not None:
            self.feed.penalty(self.now, stamp, penalty)
        return self.feed.command(self.now)

    def run(self, samples, **inputs):
        return [self.sample(**inputs) for _ in range(samples)][-1]


@pytest.mark.parametrize(
    "stamp_of",
    [
        pytest.param(lambda n: n / 10, id="back to zero"),
        pytest.param(lambda n: 100.2 + n // 2 / 5, id="duplicates"),
        pytest.param(lambda n: 0.0, id="all zero"),
        pytest.param(lambda n: 100.1, id="paused"),
        pytest.param(lambda n: math.nan, id="not a number"),
    ],
)
def test_guidance_resumes_within_two_samples_of_odd_stamps_with_its_memory(stamp_of):
    flight = Flight()
    flight.sample(100.0, penalty=1.0)
    flight.sample(100.1)
    commands = [flight.sample(stamp_of(n)) for n in range(100)]
    assert {command.status for command in commands[2:]} == {Status.FLYING}
    assert flight.feed.navigator.sensed().max() == 1


@pytest.mark.parametrize("offset", [3600, -3600])
def test_stamps_an_hour_off_the_local_clock_fly_to_the_goal(offset):
    flight = Flight()
    flight.now = 1.7e9
    statuses = [flight.sample(flight.now + offset).status for _ in range(450)]
    assert (statuses[0], statuses[-1]) == (Status.FLYING, Status.ARRIVED)
    assert Status.HOLDING not in statuses


def test_when_poses_stop_the_command_is_a_stop_that_names_the_pose_and_its_age():
    flight = Flight()
    assert flight.feed.command(0).reason == "waiting: no pose yet"
    flight.run(10)
    assert flight.run(4, pose=False).status is Status.FLYING
    command = flight.run(16, pose=False)
    assert (command.reason, command.velocity) == ("stale pose: no pose for 2.0 s", (0, 0))
    assert flight.feed.ages(flight.now) == pytest.approx((2.0, 0.0))
    assert flight.run(3).status is Status.FLYING


@pytest.mark.parametrize("reading", [None, math.nan])
def test_when_readings_stop_the_command_is_a_stop_that_names_the_penalty_and_its_age(reading):
    flight = Flight()
    flight.run(10)
    assert flight.run(15, penalty=reading).status is Status.FLYING
    passes = flight.feed.navigator.memory().pass_count
    command = flight.run(15, penalty=reading)
    assert (command.reason, command.speed) == ("stale penalty: no penalty reading for 3.0 s", 0)
    assert flight.feed.navigator.memory().pass_count == passes
    assert flight.run(3).status is Status.FLYING


@pytest.mark.parametrize("good_at_first", [0, 10])
def test_readings_that_are_all_out_of_range_are_named_with_the_range_and_the_cure(good_at_first):
    flight = Flight()
    for _ in range(good_at_first):
        flight.sample()
    command = flight.run(30, penalty=-85.0)
    assert (command.speed, command.reason) == (
        0,
        "stale penalty: the reading is -85; allowed: 0 to 1000; "
        "for another unit, set the mission's sensor.threshold",
    )
    assert "no penalty reading" in flight.run(30, penalty=None).reason
    assert flight.run(3).status is Status.FLYING


def test_with_a_threshold_only_a_reading_that_is_not_finite_is_out_of_range():
    feed, _ = fed(sensor={"threshold": -70})
    feed.penalty(1, 1, -math.inf)
    assert feed.pose(1, 1, 0, 0).reason.endswith("reading is -inf; allowed: any finite number")
    feed.penalty(1.1, 1.1, -85)
    assert feed.pose(1.1, 1.1, 0.5, 0).status is Status.FLYING


def test_a_sensor_that_never_speaks_is_not_taken_for_clear():
    flight = Flight()
    assert flight.run(50, penalty=None).reason == "waiting: no penalty reading yet"
    assert flight.x == 10


def test_a_sensor_whose_readings_always_come_late_is_not_stale():
    flight = Flight()
    for _ in range(100):
        command = flight.sample(penalty=None)
        flight.feed.penalty(flight.now, flight.now - 0.33, 0.0)
    assert command.status is Status.FLYING


def test_a_vehicle_without_a_sensor_flies_on_poses_alone():
    assert Flight(penalty_timeout=0).sample(penalty=None).status is Status.FLYING


def test_disengaging_stops_the_vehicle_without_waiting_for_a_pose():
    flight = Flight()
    flight.run(3)
    flight.feed.navigator.engaged = False
    assert flight.feed.command(flight.now).hold is Hold.NOT_ENGAGED


def test_a_source_that_sticks_on_one_pose_and_stamp_is_stale_though_it_keeps_sending():
    flight = Flight()
    flight.run(10)
    feed, stuck = flight.feed, (flight.now, flight.x, flight.y)
    for _ in range(20):
        flight.sample(0.0, pose=False)
        feed.pose(flight.now, *stuck)
    command = feed.command(flight.now)
    assert (command.reason, command.speed) == ("stale pose: no pose for 2.0 s", 0)
    assert flight.run(3).status is Status.FLYING


def test_a_hover_under_a_paused_clock_is_not_stale_and_may_set_off():
    flight = Flight()
    flight.feed.navigator.engaged = False
    assert flight.run(30, stamp=100.0).hold is Hold.NOT_ENGAGED
    flight.feed.navigator.engaged = True
    assert flight.run(30, stamp=100.0).status is Status.FLYING


def test_a_pilot_who_passes_through_the_goal_hands_over_a_flight_and_not_an_arrival():
    flight = Flight()
    flight.feed.navigator.engaged, flight.x = False, 190.0
    for _ in range(100):
        flight.x -= 0.5
        flight.sample()
    flight.feed.navigator.engaged = True
    assert flight.run(2).status is Status.FLYING
    assert flight.run(120).status is Status.ARRIVED
    assert flight.x == pytest.approx(185, abs=1)
