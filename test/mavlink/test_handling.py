"""What the link tells the navigator of the vehicle, against what the test autopilot then does."""

import math
import random

import pytest
from support.autopilot import Copter, Plane, Px4, braking
from support.link_bench import Bench

from minimax_nav import Command, Hold, Status
from minimax_nav.mavlink import handling
from minimax_nav.mavlink.firmware import UnsupportedVehicle

RENAMED_COPTER = {"WP_ACC": 1.5, "PSC_NE_JERK": 1, "ATC_ANGLE_MAX": 30, "PSC_ANGLE_MAX": 0}
OLD_PLANE = {"LIM_ROLL_CD": 3000, "ARSPD_FBW_MIN": 10, "ARSPD_FBW_MAX": 30, "TRIM_ARSPD_CM": 2200}


def watched(autopilot, **options):
    """A bench, and the descriptions that its navigator is given."""
    bench, given = Bench(autopilot, **options), []
    describe = bench.navigator.set_vehicle
    bench.navigator.set_vehicle = lambda vehicle: (given.append(vehicle), describe(vehicle))
    return bench, given


def figures(vehicle):
    return vehicle.acceleration or vehicle.turn_rate, vehicle.delay


def described(kind, parameters, *, only=False, **options):
    autopilot = kind()
    autopilot.parameters = ({} if only else autopilot.parameters) | parameters
    bench, given = watched(autopilot, **options)
    bench.run(4)
    assert bench.navigator.can_stop == (kind is not Plane)
    return figures(given[-1])


@pytest.mark.parametrize(
    ("kind", "parameters", "expected"),
    [
        (Copter, {}, (2.5, 1.5)),
        (Copter, {"WPNAV_ACCEL": 100, "PSC_JERK_XY": 1}, (1.0, 2.5)),
        (Copter, {"ANGLE_MAX": 1000}, (1.73, 1.5)),
        (Copter, {"ANGLE_MAX": 4500, "PSC_ANGLE_MAX": 10}, (1.73, 1.5)),
        (Copter, {"ANGLE_MAX": 0}, (2.0, 1.5)),
        (Copter, {"ANGLE_MAX": math.nan}, (2.0, 1.5)),
        (Px4, {}, (3.0, 0.756)),
        (Px4, {"MPC_ACC_HOR": 10, "MPC_TILTMAX_AIR": 20}, (3.57, 0.756)),
        (Plane, {}, (18.4, 1.0)),
        (Plane, {"ROLL_LIMIT_DEG": 30}, (10.6, 1.0)),
        (Plane, {"AIRSPEED_MIN": 19.5}, (8.57, 1.0)),
        (Plane, {"AIRSPEED_MIN": 21, "AIRSPEED_CRUISE": 30}, (12.2, 1.0)),
    ],
    ids=str,
)
def test_the_limits_come_from_the_parameters(kind, parameters, expected):
    assert described(kind, parameters) == pytest.approx(expected, rel=0.01)


def test_the_names_of_other_releases_are_understood():
    assert described(Copter, RENAMED_COPTER, only=True) == (1.5, 3.5)
    assert described(Plane, OLD_PLANE, only=True) == (10.6, 1.0)


def test_the_links_own_limit_on_turns_counts():
    assert described(Plane, {}, settings={"turn_acceleration": 4.9})[0] == pytest.approx(9.2, 0.01)


@pytest.mark.parametrize(
    ("kind", "vehicle", "expected"),
    [
        (Copter, {"acceleration": 1, "delay": 0.1}, (1.0, 1.5)),
        (Copter, {"acceleration": 9, "delay": 2}, (2.5, 2.0)),
        (Plane, {"turn_rate": 10}, (10.0, 1.0)),
        (Plane, {"turn_rate": 90, "delay": 0}, (18.4, 1.0)),
        (Plane, {"delay": 2}, (18.4, 2.0)),
    ],
    ids=str,
)
def test_the_more_cautious_of_the_mission_and_the_autopilot_counts(kind, vehicle, expected):
    assert described(kind, {}, vehicle=vehicle) == expected


@pytest.mark.parametrize(
    ("kind", "vehicle"),
    [(Copter, {"stops": False}), (Px4, {"turn_rate": 90}), (Plane, {"acceleration": 2})],
    ids=str,
)
def test_a_mission_for_the_other_kind_of_vehicle_is_refused(kind, vehicle):
    with pytest.raises(UnsupportedVehicle, match=r"the mission's vehicle .* but the autopilot is"):
        Bench(kind(), vehicle=vehicle).run(2)


def test_unanswered_parameters_are_named_once_and_delay_the_flight_only_briefly(caplog):
    copter = Copter(-70, -40)
    copter.parameters = {}
    copter.hand_over()
    bench, given = watched(copter, settings={"fence": False})
    bench.run(2)
    assert (bench.command.hold, copter.speed) == (Hold.WAITING, 0)
    assert bench.run(2, lambda: bench.command.status is Status.FLYING)
    bench.arrive()
    assert figures(given[-1]) == (2.0, 1.0)
    assert caplog.text.count("did not give WPNAV_ACCEL or WP_ACC") == 1


def test_the_mission_stands_in_for_a_parameter_that_is_not_answered():
    assert described(Copter, {}, only=True, vehicle={"acceleration": 4, "delay": 0.3}) == (4, 0.3)


@pytest.mark.parametrize(
    ("event", "seconds"),
    [
        (lambda copter: None, 10),
        (lambda copter: copter.hand_over(), 0.5),
        (lambda copter: copter.reboot((0, 0)), 3),
        (lambda copter: copter.out.param_value_send(b"WPNAV_ACCEL", 100, 9, 1, 0), 0.1),
    ],
    ids=["polled", "hand-over", "restart", "announced"],
)
def test_a_parameter_that_changes_is_read_again(event, seconds):
    bench, given = watched(Copter(-70, -40))
    bench.run(2)
    bench.autopilot.parameters["WPNAV_ACCEL"] = 100
    event(bench.autopilot)
    bench.autopilot.intervals[33] = 0.1  # even after a restart, as its SR parameters can ask
    assert bench.run(seconds, lambda: given[-1].acceleration == 1)


@pytest.mark.parametrize("kind", [Copter, Px4])
@pytest.mark.parametrize(("asked", "tailwind"), [(2, 0), (12, 5), (15, 0), (10, -5)])
def test_a_multirotor_stops_within_the_distance_that_it_is_described_to_need(kind, asked, tailwind):
    acceleration, delay = described(kind, {})
    flown = braking(kind(), asked, tailwind)
    assert flown.metres < flown.speed * delay + flown.speed**2 / 2 / acceleration


@pytest.mark.parametrize("grip", [0.69, 1])
@pytest.mark.parametrize("degrees", [10, 90, 170])
def test_a_plane_turns_as_promptly_as_it_is_described_to_and_does_not_swing(degrees, grip):
    plane, heading = Plane(), math.pi / 2
    plane.grip = grip
    bench, given = watched(plane)
    bench.runtime.feed.command = lambda now: Command(heading, 20.0, Status.FLYING)
    bench.engage().run(10)
    heading, begun, noses = heading - math.radians(degrees), plane.time, []
    bench.run(20, lambda: noses.append((plane.time - begun, math.degrees(plane.nose))))
    rate, delay = figures(given[-1])
    assert all(nose > min(rate * (time - delay), degrees) - 6 for time, nose in noses)
    assert max(nose for _, nose in noses) < degrees + 5
    assert noses[-1][1] == pytest.approx(degrees, abs=0.1)


def test_loiter_stays_within_its_reach():
    chance = random.Random(0)
    for _ in range(150):
        plane, speed = Plane(), chance.uniform(12, 35)
        radius, period = chance.choice([-1, 1]) * chance.uniform(30, 300), chance.uniform(12, 25)
        bank, wind = chance.uniform(25, 65), chance.uniform(0, 0.4) * speed
        plane.parameters |= {"WP_LOITER_RAD": radius, "NAVL1_PERIOD": period}
        plane.parameters |= {"ROLL_LIMIT_DEG": bank, "AIRSPEED_CRUISE": speed}
        plane.nose, plane.bank = chance.uniform(0, math.tau), chance.uniform(-0.4, 0.4)
        plane.wind, plane.grip = (wind, 0), chance.uniform(0.69, 1)
        plane.set_mode(Plane.LOITER)
        for _ in range(1200):
            plane.advance(0.1)
        values = {"loiter radius": radius, "L1 period": period, "bank": math.radians(bank)}
        reach = handling.loiter(values | {"slowest": 5}, speed, 1.04).reach(wind)
        assert max(math.hypot(*place) for place in plane.track) < reach, plane.parameters
