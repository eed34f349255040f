import pytest
from support.autopilot import LAT, LON, Copter
from support.link_bench import Bench
from support.memories import alarms_of

from minimax_nav import Hold, Status
from minimax_nav.mavlink.channel import mav
from minimax_nav.mavlink.position import Locator
from minimax_nav.mission.mission import Origin


def at(milliseconds, lat, lon):
    return mav.MAVLink_global_position_int_message(milliseconds, lat, lon, 430_000, 0, 0, 0, 0, 0)


@pytest.mark.parametrize(
    ("lat", "lon", "x", "y"),
    [
        (473_900_000, 85_410_000, 75.50, 0),
        (473_910_000, 85_400_000, 0, 111.18),
        (473_900_000, 85_390_000, -75.50, 0),
        (473_890_000, 85_400_000, 0, -111.18),
        (473_904_497, 85_411_470, 86.60, 50),
    ],
)
def test_latitude_and_longitude_become_these_literal_metres(lat, lon, x, y):
    fix = Locator(Origin(LAT, LON)).receive(at(2500, lat, lon))
    assert fix[:4] == pytest.approx((2.5, x, y, 430), abs=0.01)


def test_the_zeros_before_a_gps_fix_and_overtaken_packets_are_no_positions():
    locator = Locator(Origin(LAT, LON))
    assert locator.receive(at(1000, 0, 0)) is None
    assert locator.receive(at(1200, 473_900_000, 85_400_000))
    assert locator.receive(at(1100, 473_900_000, 85_400_000)) is None


RADAR = (0, 0, 20)


def detections(memory):
    return alarms_of(memory)


def on_the_radar(spots):
    return len(spots) and max(map(abs, spots["x"] + 1j * spots["y"])) < 23


def test_memory_stays_on_the_same_ground_when_the_autopilot_boots_elsewhere():
    first = Bench(Copter(-70, -40, origin=(-70, -40), radars=[RADAR])).engage().arrive()
    memory = first.navigator.memory()
    second = Bench(Copter(-70, -40, origin=(55, 80), radars=[RADAR]), memory=memory)
    second.engage().arrive()
    assert second.to_goal < 9
    assert on_the_radar(detections(second.navigator.memory()))
    assert second.autopilot.exposure < first.autopilot.exposure / 2


def test_without_an_origin_the_first_boot_sets_the_frame_for_later_ones():
    copter = Copter(-70, -40, radars=[RADAR])
    bench = Bench(copter, origin=None).engage().arrive()
    copter.take_over()
    bench.run(5)
    copter.east, copter.north = -70, -40
    copter.reboot(origin=(-70, -40))
    bench.engage().arrive()
    assert bench.to_goal < 9
    assert on_the_radar(detections(bench.navigator.memory()))


@pytest.mark.parametrize(
    ("flags", "cause"), [(0b1000_0111, "no position estimate"), (0x803F, "GPS glitch")]
)
def test_positions_that_the_autopilot_doubts_stop_the_vehicle(flags, cause):
    bench = Bench(Copter(-70, -40)).engage()
    bench.autopilot.estimator_flags = flags
    bench.run(4)
    assert bench.command.hold is Hold.STALE_POSE
    assert cause in bench.command.reason
    assert bench.autopilot.speed == 0
    bench.autopilot.estimator_flags = 0x3F
    assert bench.run(1, lambda: bench.command.status is Status.FLYING)
