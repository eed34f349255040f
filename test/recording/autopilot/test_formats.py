"""One flight, written in each format, must read alike."""

from functools import partial

import numpy as np
import pytest

from benchmarks.flight_logs import (
    BOOTED,
    CLEAR,
    JAMMED,
    tlog_records,
    trip,
    write_dataflash,
    write_tlog,
    write_ulog,
)
from minimax_nav.errors import InputError
from minimax_nav.recording.autopilot import dataflash, logs, tlog
from minimax_nav.recording.replay import replay
from minimax_nav.recording.selector import Selector

UNDER_9 = {"sensor.threshold": "9", "sensor.danger": "below"}
SATELLITES = {
    ".ulg": "vehicle_gps_position.satellites_used",
    ".bin": "GPS.NSats",
    ".tlog": "GPS_RAW_INT.satellites_visible",
}
USUAL = {".ulg": write_ulog, ".bin": write_dataflash, ".tlog": write_tlog}
WRITERS = USUAL | {
    "old.ulg": partial(write_ulog, old=True),
    "old.bin": partial(write_dataflash, old=True),
    "plane.bin": partial(write_dataflash, plane=True),
    "version1.tlog": partial(write_tlog, version=1),
    "signed.tlog": partial(write_tlog, signed=True),
}


@pytest.fixture
def written(tmp_path):
    return lambda name, flown=None: WRITERS[name](tmp_path / f"a{name}", flown or trip())


def read(path, reading=None):
    selectors = [Selector.parse(reading or SATELLITES[path.suffix])] if reading != "" else []
    return logs.read_logs([path], selectors, 1.8e9, overrides=UNDER_9)


def values(recording):
    return set(recording.readings().tolist())


@pytest.mark.parametrize("name", WRITERS)
def test_the_flight_is_read_from_take_off_to_landing_and_dated(written, name):
    recording = read(written(name))
    result = replay(recording)
    (flight,) = result.flights
    assert recording.epoch == pytest.approx(BOOTED + 20, abs=0.21)
    assert recording.mission.origin.lat == pytest.approx(47, abs=1e-6)
    assert recording.mission.origin.lon == pytest.approx(8, abs=3e-5)
    assert np.abs(flight.track - np.outer(flight.times, (10, 0))).max() < 0.05
    assert (flight.time, flight.exposure) == pytest.approx((30, 10), abs=0.3)
    (share,) = result.memory().shares
    alarms = share.rows[share.rows["alarms"] > 0]
    assert (alarms["x"].min(), alarms["x"].max()) == pytest.approx((100, 200), abs=6)
    assert alarms["time"] - BOOTED == pytest.approx(20 + alarms["x"] / 10, abs=1)
    assert [note for note in result.notes if "first is read" not in note] == []


@pytest.mark.parametrize(
    ("name", "reading", "expected"),
    [
        (".ulg", "SENSOR_MAG.Field[2]", {4}),
        (".ulg", "sensor_mag.field", {5}),
        (".ulg", "sensor_mag[1].field", {10}),
        (".bin", "gps[1].nsats", {JAMMED + 1, CLEAR + 1}),
        (".bin", "GPS.HDop", {1.45}),
        (".bin", "IMU.Acc", {10}),
        (".tlog", "NAMED_VALUE_FLOAT[WIND].value", {7}),
        (".tlog", "radio_status.remrssi", {10 * JAMMED, 10 * CLEAR}),
        (".tlog", "", {0, 1}),
    ],
)
def test_any_number_can_be_the_sensor(written, name, reading, expected):
    assert values(read(written(name), reading)) == expected


def test_of_several_sensors_the_first_is_read_and_the_others_are_named(written):
    assert read(written(".bin")).notes == (
        "a.bin: has GPS[0], GPS[1], of which the first is read.",
    )


@pytest.mark.parametrize(
    ("name", "reading", "cause"),
    [
        (".ulg", "vehicle_gps_position.satelites", "did you mean satellites_used.*fix_type"),
        (".ulg", "never_sent.value", "no message never_sent; allowed: sensor_mag, vehicle_gl"),
        (".ulg", "sensor_mag[2].field", r"allowed: sensor_mag\[0\], sensor_mag\[1\]"),
        (".ulg", "", "name the sensor, as in --reading .*; the log has sensor_mag, "),
        (".bin", "GPS.Sats", "did you mean NSats.*allowed: TimeUS, I, Status"),
        (".bin", "STAT.isFlying", "no message STAT; allowed: EV, FMT, FMTU, GPS, IMU"),
        (".bin", "GPS", "that names no field"),
        (".tlog", "GPS_RAW_INT.sats", "has no number sats.*satellites_visible"),
        (".tlog", "VFR_HUD.alt", "no message VFR_HUD.*allowed: GLOBAL_POSITION_INT, GPS_RAW"),
        (".tlog", "NAMED_VALUE_FLOAT[JAM].value", r"allowed: NAMED_VALUE_FLOAT\[WIND\], "),
    ],
)
def test_a_wrong_name_lists_what_the_log_has(written, name, reading, cause):
    with pytest.raises(InputError, match=f"a{name}: .*{cause}"):
        read(written(name), reading)


def test_the_protocols_unknown_is_no_reading(written):
    satellites = np.where(trip().satellites == CLEAR, 255, JAMMED)
    assert values(read(written(".tlog", trip(satellites=satellites)))) == {JAMMED}


def test_each_vehicle_in_a_tlog_has_its_own_track_and_readings(tmp_path):
    clear = trip(north=100, satellites=np.full(len(trip().times), CLEAR))
    records = sorted([*tlog_records(trip()), *tlog_records(clear, system=2)])
    (path := tmp_path / "a.tlog").write_bytes(b"".join(records))
    result = replay(read(path))
    assert [label.split(", ")[1] for label in result.recording.labels] == [
        "a.tlog (system 1)",
        "a.tlog (system 2)",
    ]
    assert [round(flight.exposure) for flight in result.flights] == [10, 0]
    assert [round(flight.track[-1, 1]) for flight in result.flights] == [0, 100]
    with pytest.raises(InputError, match=r"has no reading of RADIO_STATUS\.rssi"):
        read(path, "RADIO_STATUS.rssi")


@pytest.mark.parametrize("name", USUAL)
def test_a_file_cut_short_is_read_up_to_the_cut(written, name):
    path = written(name)
    data = path.read_bytes()
    path.write_bytes(data[: len(data) * 2 // 3])
    result = replay(read(path))
    assert 15 < result.flights[0].time < 25
    assert f"a{name}: ends in flight, so it may be cut short." in result.notes


@pytest.mark.parametrize("name", USUAL)
def test_a_hole_in_a_file_is_named_and_passed_over_in_silence(written, name, capfd):
    path = written(name)
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) // 2 + 1000] = bytes(1000)
    path.write_bytes(data)
    recording = read(path)
    assert any("is damaged in places" in note for note in recording.notes)
    assert recording.tracks()[-1][-1, 0] > 290
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.ulg", b"", "is empty"),
        ("a.ulg", b"time,x,y,penalty\n" * 9, "cannot be read as a PX4 log"),
        ("a.bin", b"\x7fELF" * 99, "is not an ArduPilot log"),
        ("a.tlog", b"\x7fELF" * 99, "holds no MAVLink messages"),
    ],
)
def test_a_file_that_only_has_a_logs_name_is_refused(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: {cause}"):
        read(tmp_path / name)


def test_a_library_that_ends_its_process_does_not_end_ours(written, monkeypatch):
    monkeypatch.setattr(dataflash, "DFReader_binary", lambda path: dataflash.os._exit(1))
    with pytest.raises(InputError, match="cannot be read as an ArduPilot log"):
        read(written(".bin"))


def test_a_file_over_the_limit_is_refused_unread(written, monkeypatch):
    monkeypatch.setattr(logs, "MAX_BYTES", 100)
    monkeypatch.delattr(tlog, "read")
    with pytest.raises(InputError, match="larger than the limit of 100 bytes"):
        read(written(".tlog"))
