import numpy as np
import pytest
from support.recordings import mission, pilot_rows, samples, usual_run, write_csv

from minimax_nav.mission.mission import Origin
from minimax_nav.recording import csv_log
from minimax_nav.recording.csv_log import read_csv
from minimax_nav.recording.recording import RecordingError
from minimax_nav.recording.replay import replay
from minimax_nav.zones.geo import to_lat_lon

NOW = 1.8e9
ORIGIN = {"lat": 45.0, "lon": 10.0}


@pytest.fixture
def read(tmp_path):
    def run(*content, **changes):
        return read_csv(write_csv(tmp_path / "log.csv", *content), mission(**changes), NOW)

    return run


def in_degrees():
    return [(t, *to_lat_lon(Origin(**ORIGIN), x, y), hit) for t, x, y, hit in pilot_rows()]


def is_the_pilots_flight(recording):
    (flight,) = replay(recording).flights
    track = [row[1:3] for row in pilot_rows()]
    return np.allclose(flight.track, track, atol=0.01) and flight.exposure == 7


def test_numbered_flights_with_their_own_clocks_replay_to_the_same_headings(read):
    rows = [
        (number, time - flight.times[0], x, y, penalty, command.heading if command.speed else "")
        for number, flight in enumerate(usual_run().flights)
        for time, (x, y), penalty, command in zip(
            flight.times, flight.measured, flight.penalties, flight.commands, strict=True
        )
    ]
    result = replay(read(rows, "flight,time,x,y,penalty,commanded_heading"))
    assert len(result.flights) == 3
    assert result.comparison.compared >= samples(usual_run()) - 6
    assert not result.comparison.differences


def test_readings_on_rows_of_their_own_go_to_the_nearest_pose(read):
    apart = [
        row
        for time, x, y, penalty in pilot_rows()
        for row in ((time, x, y, ""), (time + 0.1, "", "", penalty))
    ]
    together, result = replay(read(pilot_rows())), replay(read(apart))
    assert together.navigator.sensed().any()
    assert (result.navigator.sensed() == together.navigator.sensed()).all()
    assert result.flights[0].exposure == together.flights[0].exposure


def test_unix_times_date_the_recording_and_other_times_count_as_now(read):
    assert read(pilot_rows()).epoch == NOW
    assert read([(1.7e9 + time, *rest) for time, *rest in pilot_rows()]).epoch == 1.7e9


def test_a_torn_last_line_says_where_the_recording_ends(read):
    assert read([*pilot_rows()[:5], (5, 4)]).notes == (
        "Line 7 breaks off, so the recording ends at time 4.",
    )


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (pilot_rows()[::-1], "line 3: time goes back from 22 to 21; sort the rows"),
        ([*pilot_rows()[:2], ("", 1, 2, 0)], "line 4: time is empty"),
        ([(1000 * time, *rest) for time, *rest in pilot_rows()], "not in milliseconds"),
        ([(time / 86_400, *rest) for time, *rest in pilot_rows()], "not in hours or days"),
        ([(12, *rest) for _, *rest in pilot_rows()], "the time column, 'time', is 12 in every"),
    ],
)
def test_times_that_cannot_be_seconds_in_order_are_refused(read, rows, cause):
    with pytest.raises(RecordingError, match=rf"log\.csv: .*{cause}"):
        read(rows)


def test_the_readings_column_may_be_named_so_and_carry_any_unit(read):
    recording = read([(0, 4, 100, -85.5), (1, 12, 100, -60)], "time,x,y,Reading (dBm)")
    assert recording.readings().tolist() == [-85.5, -60]


def test_latitudes_are_read_through_the_origin_and_zeros_are_no_fix(read):
    rows = [(-1, 0, 0, ""), *in_degrees()]
    assert is_the_pilots_flight(read(rows, "time,Latitude (°),lng_deg,penalty", origin=ORIGIN))


def test_metres_are_read_if_there_are_degrees_too(read):
    rows = [(*row, "45N", "10E") for row in pilot_rows()]
    assert is_the_pilots_flight(read(rows, "time,x,y,penalty,lat,lon"))


def test_with_no_mission_latitudes_give_one_and_any_column_is_the_sensor(tmp_path):
    path = write_csv(tmp_path / "log.csv", in_degrees(), "time,lat,lon,Noise (dB)")
    recording = read_csv(path, None, NOW, "noise", {"sensor.threshold": "0.5"})
    (flight,) = replay(recording).flights
    assert (flight.length, flight.exposure) == pytest.approx((176, 7))
    path.write_text(path.read_text().partition("\n")[2])
    with pytest.raises(RecordingError, match="give one with --mission"):
        read_csv(path, None, NOW)


@pytest.mark.parametrize(
    ("header", "origin", "scale", "cause"),
    [
        ("time,y,x,penalty", ORIGIN, 1, "'x' and 'y' look like degrees"),
        ("time,lat,lon,penalty", None, 1, "the mission needs origin"),
        ("time,lat,lon,penalty", ORIGIN, 1e7, "line 2: lat is 450009043.*from -90 to 90"),
    ],
)
def test_degrees_that_cannot_be_placed_are_refused(read, header, origin, scale, cause):
    rows = [(time, lat * scale, lon * scale, hit) for time, lat, lon, hit in in_degrees()]
    with pytest.raises(RecordingError, match=cause):
        read(rows, header, origin=origin)


def test_a_hover_in_metres_is_not_taken_for_degrees(read):
    assert read([(time, 10 + 0.02 * (time % 3), 45, 0) for time in range(20)]).notes == ()


@pytest.mark.parametrize("second", [1, 1_000_000])
def test_px4s_export_is_north_east_down_in_either_unit_of_time(read, second):
    rows = [(second * (250 + time), y, x, -30, 1, hit) for time, x, y, hit in pilot_rows()]
    recording = read([(second * 249, 0, 0, 0, 0, ""), *rows], "timestamp,x,y,z,XY Valid,penalty")
    assert is_the_pilots_flight(recording)
    assert "x is read as north" in recording.notes[0]


def test_px4s_own_origin_is_heeded(read):
    reference = to_lat_lon(Origin(**ORIGIN), 50, 70)
    rows = [(time, y - 70, x - 50, 1, *reference, hit) for time, x, y, hit in pilot_rows()]
    header = "timestamp,x,y,xy_valid,ref_lat,ref_lon,penalty"
    assert is_the_pilots_flight(read(rows, header, origin=ORIGIN))


@pytest.mark.parametrize(("column", "cell"), [("commanded_heading", 0), ("engaged", 1)])
def test_too_many_steered_rows_are_refused_unless_a_pilot_flew(tmp_path, monkeypatch, column, cell):
    monkeypatch.setattr(csv_log, "MAX_RELIVED", 22)
    rows = [(*row, cell) for row in pilot_rows()]
    path = write_csv(tmp_path / "log.csv", rows, f"time,x,y,penalty,{column}")
    with pytest.raises(RecordingError, match=r"has 23 rows; allowed with .*: 22\. .*--pilot"):
        read_csv(path, mission(), NOW)
    assert is_the_pilots_flight(read_csv(path, mission(), NOW, pilot=True))


def test_columns_that_show_no_steering_need_no_navigator(read):
    rows = [(*row, 0, "") for row in pilot_rows()]
    assert read(rows, "time,x,y,penalty,engaged,commanded_heading").is_survey


def test_a_pilot_who_misses_a_waypoint_has_not_arrived(read):
    goal = {"x": 170, "y": 100, "radius": 10}
    assert replay(read(pilot_rows(), goal=goal)).flights[0].arrived
    missed = read(pilot_rows(), goal=goal, waypoints=[{"x": 50, "y": 180}])
    assert not replay(missed).flights[0].arrived
