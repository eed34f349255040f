"""From logs to flights, a site and a memory."""

import math
import os
from dataclasses import replace

import numpy as np
import pytest
from support.recordings import as_events

from benchmarks.flight_logs import BOOTED, CLEAR, HOME, JAMMED, trip, write_tlog, write_ulog
from minimax_nav import Mission
from minimax_nav.cli import main
from minimax_nav.errors import InputError
from minimax_nav.guidance.memory_file import load
from minimax_nav.mission.mission import Origin
from minimax_nav.recording.autopilot import playlist
from minimax_nav.recording.autopilot.logs import read_logs
from minimax_nav.recording.replay import replay
from minimax_nav.recording.selector import Selector
from minimax_nav.recording.survey import Survey

NOW, DAY = 1.8e9, 86_400
UNDER_9 = {"sensor.threshold": "9", "sensor.danger": "below"}
READINGS = ["vehicle_gps_position.satellites_used", "GPS_RAW_INT.satellites_visible"]
SITE = {
    "origin": {"lat": HOME.lat, "lon": HOME.lon},
    "area": {"x": [-100, 400], "y": [-200, 200]},
    "goal": {"x": 280, "y": 0, "radius": 10},
    "speed": 10,
    "sensor": {"threshold": 9, "danger": "below"},
}
TIMES = trip().times
ELSEWHERE = Origin(-35.0, 179.999)  # a trip from here crosses the date line


@pytest.fixture
def read(tmp_path):
    def run(*trips, mission=None, overrides=UNDER_9):
        for number, flown in enumerate(trips):
            write_ulog(tmp_path / f"{number}.ulg", flown)
        mission = mission and Mission.from_dict(mission)
        return read_logs([tmp_path], [*map(Selector.parse, READINGS)], NOW, mission, overrides)

    return run


def passes(result):
    return np.concatenate([share.rows for share in result.memory().shares])


def test_flights_go_in_the_order_of_their_dates_which_date_their_passes(read):
    result = replay(read(trip(north=80, booted=BOOTED + 30 * DAY), trip()))
    assert result.recording.labels == ("2023-11-14 22:13 UTC, 1.ulg", "2023-12-14 22:13 UTC, 0.ulg")
    rows = passes(result)
    assert set(zip(rows["y"].round(), (rows["time"] - BOOTED) // DAY, strict=True)) == {
        (0, 0),
        (80, 30),
    }


def test_a_log_with_no_date_ends_when_its_file_was_saved(read, tmp_path):
    os.utime(write_ulog(tmp_path / "a.ulg", trip(booted=0)), (BOOTED, BOOTED))
    recording = read()
    assert recording.epoch == pytest.approx(BOOTED - 30)
    assert recording.notes == ("a.ulg: holds no date, so it is dated by its file.",)


@pytest.mark.parametrize(("seconds", "times"), [(1, [30]), (6, [10, 14])])
def test_a_landing_ends_a_flight_and_a_bounce_does_not(read, seconds, times):
    landed = (TIMES >= 30) & (30 + seconds > TIMES)
    flights = replay(read(trip(flying=trip().flying & ~landed))).flights
    assert [flight.time for flight in flights] == pytest.approx(times)


def test_a_log_from_the_bench_is_left_out_and_one_that_was_carried_is_read(read):
    carried = trip(flying=np.zeros(len(TIMES), bool))
    assert read(carried, carried.but(places=0 * carried.places)).notes == (
        "0.ulg: shows no take-off, but it moved, so all of it is read.",
        "Left out: 1.ulg: shows no take-off, and stays in one place.",
    )


def test_a_spoofed_stretch_neither_stretches_the_area_nor_counts_as_measured(read):
    spoofed = (TIMES >= 42) & (TIMES < 47)
    result = replay(read(trip(places=trip().places + 50_000 * spoofed[:, None])))
    assert result.recording.mission.area == read(trip()).mission.area
    assert "0.ulg: has 25 positions that it cannot have flown to" in result.notes[1]
    assert result.flights[0].unmeasured == pytest.approx(5, abs=0.5)


def test_the_busiest_site_is_mapped_and_the_others_are_named(read):
    far = [trip(home=ELSEWHERE, booted=BOOTED + days * DAY) for days in (1, 2)]
    recording = read(trip(), *far)
    assert recording.mission.origin == ELSEWHERE
    assert max(recording.mission.area.size) < 500
    assert "at another site, lat 47.0000, lon 8.0000: 0.ulg." in recording.notes[0]


def test_a_mission_takes_the_flights_in_its_area_and_judges_them(read):
    zones = {"known_zones": [{"x": 50, "y": 0, "radius": 20}]}
    result = replay(read(trip(), trip(home=ELSEWHERE), mission=SITE | zones))
    (flight,) = result.flights
    assert (flight.arrived, flight.entered_known_zone) == (True, True)
    assert flight.time == pytest.approx(27, abs=0.01)
    assert "outside the mission's area: 1.ulg (lat -35.0000, lon 179.9990)" in result.notes[0]


def test_a_flight_that_is_in_two_logs_counts_once(read, tmp_path):
    write_tlog(tmp_path / "a.tlog", trip().only(slice(0, None, 5)))
    recording = read(trip())
    assert recording.labels == ("2023-11-14 22:13 UTC, 0.ulg",)
    assert "Left out, as the same flight again: a.tlog (as 0.ulg)." in recording.notes


def test_what_is_no_log_is_named_and_the_rest_is_read(read, tmp_path):
    (tmp_path / "day").mkdir()
    write_ulog(tmp_path / "day" / "A.ULG", trip())
    for name in ("photo.jpg", "firmware.bin", ".hidden"):
        (tmp_path / name).write_bytes(b"something else")
    assert read(trip(fixed=np.zeros(len(TIMES), bool))).notes == (
        "Left out: 0.ulg: has no position with a GPS fix.",
        "Left out: firmware.bin: is not an ArduPilot log, as it defines no messages.",
        "Left out, as no autopilot's log: photo.jpg.",
    )


def test_a_sensor_that_is_slower_than_the_poses_loses_no_exposure(read, tmp_path):
    write_tlog(path := tmp_path / "a.tlog", trip())
    (flight,) = replay(read_logs([path], [], NOW)).flights
    assert np.isnan(flight.penalties).mean() > 0.4
    assert (flight.exposure, flight.unmeasured) == pytest.approx((10, 0), abs=0.5)


def test_a_slow_log_keeps_its_readings_under_a_missions_delay(read):
    late = SITE | {"sensor": SITE["sensor"] | {"delay": 3}}
    rows = passes(replay(read(trip().only(slice(0, None, 15)), mission=late)))
    assert sorted(rows["x"][rows["alarms"] > 0]) == pytest.approx([80, 110, 140, 170], abs=1)


@pytest.mark.parametrize("delay", [0, 1])
def test_a_survey_learns_and_scores_what_a_runtime_would(read, delay):
    places = trip().places + 30 * (TIMES == 25)[:, None]
    noisy = np.random.default_rng(0).integers(JAMMED, CLEAR, len(TIMES))
    mission = SITE | {"sensor": SITE["sensor"] | {"delay": delay}}
    recording = read(trip(places=places, satellites=noisy), mission=mission)
    # A runtime keeps all but one of the first pose's readings for its second step.
    (survey,) = recording.surveys
    values, counts = survey.samples(recording.mission)
    kept, owners = np.arange(len(counts)), np.arange(len(counts)).repeat(counts)
    later = slice(counts[0] - 1, None)
    thin = Survey(
        survey.stamps[survey.kept], survey.places[survey.kept], values[later], owners[later], kept
    )
    recording = replace(recording, surveys=(thin,))
    ours, theirs = replay(recording), replay(as_events(recording))
    assert ours.notes == theirs.notes != ()
    assert ours.flights[0].summary() == theirs.flights[0].summary()
    assert len(passes(ours)) - len(passes(theirs)) in (0, 1)  # the last, which a runtime has open
    known = np.isin(passes(ours)["serial"], passes(theirs)["serial"])
    for name in ("x", "y", "time", "level", "alarms"):
        assert passes(ours)[name][known] == pytest.approx(passes(theirs)[name], 0, 1e-3, True)


def test_a_watcher_sees_the_map_grow(read):
    sensed = []
    replay(read(trip()), watch=lambda navigator: sensed.append(navigator.sensed().sum()))
    assert sensed[0] == 0 < sensed[len(sensed) // 2] < sensed[-1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"overrides": {}}, "needs a threshold.* runs from 5 to 14, with a median of 14"),
        ({"overrides": {"sensor.threshold": math.nan}}, "sensor.threshold"),
        ({"mission": SITE | {"origin": None}}, "the mission needs origin"),
        ({"mission": SITE | {"origin": {"lat": 8, "lon": 47}}}, "no position inside.*lat 47"),
    ],
)
def test_what_is_missing_is_named(read, options, cause):
    with pytest.raises(InputError, match=cause):
        read(trip(), **options)


def test_too_many_poses_are_refused(read, monkeypatch):
    monkeypatch.setattr(playlist, "MAX_POSES", 10)
    with pytest.raises(InputError, match="poses; allowed in one replay: 10"):
        read(trip())


def test_a_folder_that_has_grown_adds_only_its_new_flights_to_the_memory(tmp_path):
    (folder := tmp_path / "logs").mkdir()
    file, counts = tmp_path / "site.mem", []
    words = ["replay", str(folder), "--reading", READINGS[0], "--below", "9", "--memory", str(file)]
    earlier = trip(home=Origin(HOME.lat + 0.002, HOME.lon), booted=BOOTED - DAY)
    for number, flown in enumerate([trip(), earlier]):  # the second moves the origin and the area
        write_ulog(folder / f"{number}.ulg", flown)
        assert main(words) == 0
        times = np.concatenate([share.rows["time"] for share in load(file).shares])
        counts.append((np.count_nonzero(times > BOOTED), np.count_nonzero(times < BOOTED)))
    assert counts[0][0] == counts[1][0] > 0 == counts[0][1] < counts[1][1]
