"""The autopilot's home and battery, and the operator's call to return."""

import math
from types import SimpleNamespace

import pytest
from support.autopilot import IN_AIR, ON_GROUND, Copter, Plane, Px4, mavlink
from support.link_bench import Bench, told

from minimax_nav import Hold, Status
from minimax_nav.mavlink.battery import Gauge

HOME = -70, -40
LAPS = [{"x": x, "y": y} for y in (-20, 10, 40, 70) for x in (-60, 60)]


def is_home(bench):
    return bench.command.hold is Hold.HOME


def draining(kind=Copter, charge=100.0, rate=0.5, smart=False, **settings):
    autopilot = kind(*HOME, origin=HOME)
    autopilot.charge, autopilot.drain_rate, autopilot.smart_battery = charge, rate, smart
    return Bench(autopilot, settings=settings, waypoints=LAPS)


def gauged(charge_at, seconds):
    gauge = Gauge(counts=True)
    for now in range(seconds):
        gauge.read(now, int(charge_at(now)), 0, airborne=True)
    return gauge


@pytest.mark.parametrize(("kind", "smart"), [(Copter, False), (Px4, True)])
def test_a_low_battery_brings_it_home_with_the_reserve_and_says_why(kind, smart):
    bench = draining(kind, charge=70, smart=smart, battery_reserve=25).engage()
    assert bench.run(100, lambda: is_home(bench))
    autopilot = bench.autopilot
    assert 25 <= autopilot.charge < 45 and math.dist(autopilot.track[-1], HOME) < 8
    [reason] = (line for line in told(autopilot) if line.startswith("turning home: "))
    assert "s left" in reason or "s are left" in reason
    assert autopilot.violations == []


def test_the_battery_is_not_read_unless_a_reserve_is_given():
    bench = draining(charge=1, smart=True)
    bench.autopilot.intervals[147] = 0.5
    bench.engage().run(15)
    assert bench.command.status is Status.FLYING and not bench.command.returning


def test_a_new_pack_lifts_the_last_ones_estimate():
    bench = draining(charge=10, battery_reserve=25)
    copter = bench.autopilot
    copter.landed = ON_GROUND
    bench.run(6)
    copter.charge, copter.landed = 100, IN_AIR
    bench.engage().run(3)
    assert bench.command.status is Status.FLYING and not bench.command.returning


@pytest.mark.parametrize(
    ("kind", "charge", "seconds", "lacks"),
    [(Copter, None, 15, "no percentage"), (Px4, 100, 125, "no time remaining")],
)
def test_the_pilot_is_told_if_there_is_no_estimate(kind, charge, seconds, lacks):
    bench = draining(kind, charge, battery_reserve=25)
    bench.autopilot.sensor_on, bench.autopilot.estimator_flags = False, 0  # for a quicker test
    bench.run(seconds)
    assert told(bench.autopilot).count(f"no battery estimate: the autopilot gives {lacks}") == 1


@pytest.mark.parametrize("rate", [0.03, 0.11, 0.7])
def test_whole_percentages_give_the_time_to_the_reserve(rate):
    assert gauged(lambda now: 90.5 - rate * now, 20).seconds(20) == math.inf
    left = gauged(lambda now: 90.5 - rate * now, 70).seconds(20)
    truth = 70.5 / rate - 69
    assert 0.9 * truth < left < 1.02 * truth


def test_a_harder_minute_counts_and_an_easier_one_does_not():
    harder = gauged(lambda now: 100 - 0.1 * now - 0.1 * max(now - 200, 0), 301)
    assert harder.seconds(20) == pytest.approx(40 / 0.2, rel=0.05)
    easier = gauged(lambda now: 100 - 0.2 * now + 0.1 * max(now - 100, 0), 201)
    assert easier.seconds(20) == pytest.approx(50 / 0.15, rel=0.05)


def test_neither_a_surge_nor_the_ground_sets_the_drain():
    gauge = Gauge(counts=False)
    for now, (left, airborne) in enumerate(
        [(800, True)] * 11 + [(80, True)] + [(9999, False)] * 20
    ):
        gauge.read(now, 80, left, airborne)
        assert gauge.seconds(20) == (pytest.approx(600, abs=10.1) if now >= 10 else math.inf)


def test_one_wild_percentage_is_not_believed():
    gauge = Gauge(counts=True)
    for now, percent in enumerate([0, 80, 80, 80, 0, 80]):
        gauge.read(now, percent, 0, airborne=True)
        assert gauge.seconds(20) == math.inf


def test_the_switch_brings_it_home_round_a_zone_that_it_has_met():
    copter = Copter(*HOME, origin=HOME, radars=[(0, 0, 20)])
    copter.switches[7] = 2000
    bench = Bench(copter, settings={"return_channel": 8}).engage()
    assert bench.run(120, lambda: copter.east > 45) and not bench.command.returning
    copter.switches[7] = 1000
    bench.run(0.5)
    copter.switches[7], exposure = 2000, copter.exposure
    assert bench.run(120, lambda: is_home(bench))
    assert math.dist(copter.track[-1], HOME) < 8 and copter.exposure == exposure > 0
    assert "turning home: the pilot's switch asked for it" in told(copter)


def command_from_the_ground(bench, component, command=20):
    """The results with which the link answers."""
    packets = []
    station = mavlink.MAVLink(SimpleNamespace(write=packets.append), 255, 190)
    station.command_long_send(1, component, command, 0, *[0] * 7)
    answers, send = [], bench.autopilot.receive
    bench.autopilot.receive = lambda data: answers.extend(station.parse_buffer(data))
    bench.link.receive(bench.autopilot.time, packets[0])
    bench.autopilot.receive = send
    return [ack.result for ack in answers if ack.target_system == 255]


def test_a_ground_station_turns_a_plane_home_where_it_is_left_to_loiter():
    plane = Plane(-500, -300, origin=(-600, -500))
    bench = Bench(plane)
    bench.run(1)
    assert command_from_the_ground(bench, 191) == [4]
    bench.engage().run(20)
    assert "cannot turn home: the mode is not GUIDED" in told(plane)
    assert command_from_the_ground(bench, 0) == command_from_the_ground(bench, 1) == []
    assert command_from_the_ground(bench, 191, command=21) == [3]
    bench.run(1)
    assert not bench.command.returning
    assert command_from_the_ground(bench, 191) == [0]
    assert bench.run(120, lambda: is_home(bench))
    assert math.dist(plane.track[-1], (-600, -500)) < 85
    assert bench.run(2, lambda: plane.mode == plane.LOITER) and plane.violations == []


def test_a_home_far_from_the_area_is_reported_and_the_flight_goes_on():
    bench = Bench(Copter(origin=(900_000, 0))).engage()
    assert any(line.startswith("the autopilot's home") for line in told(bench.autopilot))
