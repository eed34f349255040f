"""Any field of any message, as the sensor."""

import math
import re
from types import SimpleNamespace

import pytest
from pymavlink.dialects.v20 import ardupilotmega as mavlink
from support.autopilot import Copter
from support.link_bench import Bench
from support.memories import alarms_of

from minimax_nav import InputError, Navigator
from minimax_nav.mavlink.sensor import Sensor
from minimax_nav.mavlink.settings import LinkSettings
from minimax_nav.recording.unknown import unknown_values
from minimax_nav.sim.flights import fly
from minimax_nav.sim.scenario import Scenario, find

SATELLITES = {"reading": "GPS_RAW_INT.satellites_visible"}
UNDER_9 = {"threshold": 9, "danger": "below"}


class Jammed(Copter):
    """It sends GPS_RAW_INT only if asked."""

    satellites = None

    def emit(self, kind):
        if kind == 24:
            count = self.satellites or (5 if self.penalty() else 14)
            self.out.gps_raw_int_send(self.boot_ms * 1000, 3, 0, 0, 0, 0, 0, 0, 0, count)
        else:
            super().emit(kind)


def readings(bench):
    return {call.penalty for call in bench.calls} - {None}


def heard(reading, *senders):
    """The readings that are taken, when each (system, component, send) sends ten times."""
    bench = Bench(Copter(), settings={"reading": reading}, sensor=UNDER_9)
    wire = SimpleNamespace(write=lambda packet: bench.link.receive(bench.autopilot.time, packet))
    bench.run(2)
    for _ in range(10):
        for system, component, send in senders:
            send(mavlink.MAVLink(wire, system, component))
        bench.run(0.2)
    return readings(bench), bench


def test_it_asks_for_the_field_and_learns_the_zone_from_it_alone():
    copter = Jammed(-70, -40, radars=[(0, 0, 15)])
    bench = Bench(copter, settings=SATELLITES, sensor=UNDER_9).engage().arrive()
    assert readings(bench) == {5, 14}
    alarms = alarms_of(bench.navigator.memory())
    assert len(alarms)
    assert all(math.hypot(x, y) < 17 for x, y in alarms[["x", "y"]].tolist())


def test_unknown_is_no_reading_and_not_a_full_sky():
    copter = Jammed(-70, -40)
    bench = Bench(copter, settings=SATELLITES, sensor=UNDER_9).engage()
    copter.satellites = 255
    bench.run(4)
    assert (bench.command.hold, readings(bench)) == ("stale penalty", {14})


@pytest.mark.parametrize(
    ("field", "unknown"),
    [
        ("GPS_RAW_INT.satellites_visible", {255}),
        ("GPS_RAW_INT.eph", {65535}),
        ("RADIO_STATUS.remrssi", {255}),
        ("RC_CHANNELS.rssi", {255}),
        ("SERVO_OUTPUT_RAW.servo1_raw", set()),
        ("HIL_RC_INPUTS_RAW.rssi", {255}),
        ("RC_CHANNELS_RAW.rssi", {255}),
        ("SYS_STATUS.battery_remaining", {-1}),
        ("BATTERY_STATUS.temperature", {32767}),
        ("BATTERY_STATUS.voltages", {65535}),
        ("EKF_STATUS_REPORT.compass_variance", set()),
    ],
)
def test_the_values_for_unknown_are_the_protocols(field, unknown):
    assert unknown_values(*field.split(".")) == unknown


def test_a_radios_own_report_is_heard_and_not_asked_for_but_another_vehicles_is_not():
    def report(rssi):
        return lambda out: out.radio_status_send(rssi, 0, 0, 0, 0, 0, 0)

    taken, bench = heard("radio_status.RSSI", (51, 68, report(120)), (2, 1, report(7)))
    assert taken == {120}
    assert 109 not in bench.autopilot.intervals


@pytest.mark.parametrize(("instance", "taken"), [("", 11000), ("[1]", 12000)])
def test_two_sensors_that_send_one_message_are_not_mixed(instance, taken):
    def battery(number):
        cells = [0, 11000 + 1000 * number, *[0] * 8]
        return 1, 1, lambda out: out.battery_status_send(number, 0, 0, 0, cells, 0, 0, 0, 0)

    assert heard(f"BATTERY_STATUS{instance}.voltages[1]", battery(0), battery(1))[0] == {taken}


@pytest.mark.parametrize(
    ("reading", "words"),
    [
        ("GPS_RAW.satellites_visible", r"no message GPS_RAW \(did you mean GPS2_RAW|GPS_RAW_INT"),
        ("GPS_RAW_INT.satelites", "did you mean satellites_visible.*allowed: time_usec, fix_type"),
        ("GPS_RAW_INT", "names no field; allowed: time_usec"),
        ("GPS_RAW_INT.eph[0]", "not one number; allowed: eph"),
        ("GPS_RAW_INT[1].eph", "has no instances"),
        ("BATTERY_STATUS.voltages", r"allowed: voltages\[0\] to voltages\[9\]"),
        ("BATTERY_STATUS.voltages[10]", "not one number"),
        ("STATUSTEXT.text", "has no number text"),
        ("NAMED_VALUE_INT.value", r"allowed: NAMED_VALUE_INT\[NAME\].value"),
        ("GPS RAW", "allowed: NAME.field"),
    ],
)
def test_a_wrong_name_is_refused_at_the_start_with_the_right_ones(reading, words):
    with pytest.raises(InputError, match=words):
        Bench(Copter(), settings={"reading": reading}, sensor=UNDER_9)


def test_fourteen_satellites_are_not_taken_for_a_penalty_of_fourteen():
    with pytest.raises(InputError, match=r"needs a threshold.*--below"):
        Bench(Copter(), settings=SATELLITES)


@pytest.mark.parametrize("name", ["gnss", "deadspot"])
def test_a_worked_mission_names_a_real_field_and_learns_its_world(name):
    scenario = Scenario.load(name)
    (reading,) = re.findall(r"--reading (\S+)", find(name)[0].read_text())
    assert Sensor(LinkSettings("udpin:127.0.0.1:14550", reading=reading), scenario.mission).stream
    first, *later = fly(Navigator(scenario.mission), scenario, 3).flights
    assert all(flight.arrived and not flight.breaches for flight in (first, *later))
    assert sum(flight.exposure for flight in later) < first.exposure / 2
