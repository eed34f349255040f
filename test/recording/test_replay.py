import math
from dataclasses import replace

import numpy as np
import pytest
from support.fields import write_ramp
from support.recordings import (
    as_events,
    flown,
    messages,
    mission,
    pilot_rows,
    samples,
    usual_run,
    write_bag,
    write_csv,
)

from minimax_nav.guidance.command import Hold
from minimax_nav.guidance.events import Fence, Mask
from minimax_nav.mission.mission import Origin
from minimax_nav.recording.bag_log import read_bag
from minimax_nav.recording.csv_log import read_csv
from minimax_nav.recording.recording import RecordingError
from minimax_nav.recording.replay import replay
from minimax_nav.zones.geo import to_lat_lon


@pytest.fixture
def replayed(tmp_path):
    def run(rows, **changes):
        return replay(read_csv(write_csv(tmp_path / "log.csv", rows), mission(**changes), 0.0))

    return run


def test_a_pilots_flight_seeds_the_zones_and_not_the_motion(replayed):
    result = replayed(pilot_rows())
    assert {command.hold for command in result.flights[0].commands} == {Hold.NOT_ENGAGED}
    assert (result.memory().vehicle, result.flights[0].bound) == ({}, math.inf)
    task = {"goal": {"x": 190, "y": 100, "radius": 10}, "world": {"start": [10, 100]}}
    seeded, unseeded = (flown(1, memory=memory, **task)[0] for memory in (result.memory(), None))
    assert seeded.flights[0].arrived
    assert seeded.flights[0].exposure < unseeded.flights[0].exposure


@pytest.mark.parametrize("changes", [{"speed": 2.5}, {"goal": {"x": 30, "y": 100, "radius": 9}}])
def test_a_pilot_who_flies_fast_or_on_past_the_goal_still_teaches_the_zones(replayed, changes):
    sensed = replayed(pilot_rows(), **changes).navigator.sensed()
    assert sensed.any()
    assert (sensed == replayed(pilot_rows()).navigator.sensed()).all()


def test_recorded_commands_are_ignored_when_a_pilot_is_said_to_have_flown(tmp_path):
    recording = read_bag(write_bag(tmp_path / "bag", messages()))
    ours, pilots = replay(recording), replay(recording, pilot=True)
    assert ours.memory().vehicle
    assert (pilots.comparison.compared, pilots.memory().vehicle) == (0, {})
    assert (pilots.navigator.sensed() == ours.navigator.sensed()).all()


def test_a_joysticks_commands_differ_and_so_teach_no_motion(tmp_path):
    entries = messages(only="mission pose penalty goal cmd_vel")
    for topic, _, message in entries:
        if topic == "/cmd_vel":
            message.twist.linear.x += 1.0
    result = replay(read_bag(write_bag(tmp_path / "bag", entries)))
    assert len(result.comparison.differences) == len(messages(only="cmd_vel"))
    assert result.memory().vehicle == {}
    assert result.navigator.sensed().any()


def test_the_stops_of_a_node_whose_poses_ended_are_replayed_too(tmp_path):
    entries = messages(only="mission pose penalty goal cmd_vel")[:17]
    (_, last, going), stop = entries[-1], messages(only="cmd_vel")[-1][2]
    stream = [("/cmd_vel", last + n / 20, going if n <= 40 else stop) for n in range(1, 80)]
    comparison = replay(read_bag(write_bag(tmp_path / "bag", entries + stream))).comparison
    assert (comparison.compared, comparison.differences) == (5 + 79, ())


def test_flights_are_scored_on_what_was_measured(tmp_path, replayed):
    flight = replayed(pilot_rows()).flights[0]
    assert (flight.arrived, flight.time, flight.exposure, flight.length) == (False, 22, 7, 176)
    flights = replay(read_bag(write_bag(tmp_path / "bag", messages()))).flights
    assert any(flight.arrived for flight in flights)
    for ours, true in zip(flights, usual_run().flights, strict=True):
        # Noise can put the last position just short of a goal that was truly reached.
        assert ours.arrived == (true.commands[-1].status == "arrived")
        assert ours.time == pytest.approx(true.time, abs=0.2)
        assert ours.bound == true.bound


def test_bad_values_are_counted_and_never_learned_or_drawn(replayed):
    rows = [(time, x, y, 0) for time, x, y, _ in pilot_rows()]
    rows[0], rows[5], rows[9] = (0, math.nan, 3, 1), (5, 40, 190, 1), (9, 76, 100.5, -1)
    result = replayed(rows)
    assert not result.navigator.sensed().any()
    assert np.isfinite(result.flights[0].track).all()
    assert result.notes == (
        "Nothing was learned from 1 of 23 poses: bad pose.",
        "Nothing was learned from 1 of 23 poses: position jump.",
        "Left out: 1 readings out of range. At first the reading is -1; allowed: 0 to 1000; "
        "for another unit, set the mission's sensor.threshold.",
    )


def test_a_recording_of_another_place_is_refused(replayed):
    with pytest.raises(RecordingError, match=r"no position inside.*the first is \(-8.54, 47.39\)"):
        replayed([(0, -8.54, 47.39, 0), (1, -8.55, 47.39, 1)])


def test_a_recording_with_no_reading_is_refused(replayed):
    with pytest.raises(RecordingError, match="has no penalty reading"):
        replayed([(time, x, y, "") for time, x, y, _ in pilot_rows()])


@pytest.mark.parametrize(("danger", "clear", "zone"), [("above", -85, -50), ("below", 12, -80)])
def test_raw_readings_are_scored_by_the_missions_threshold(replayed, danger, clear, zone):
    rows = [(time, x, y, zone if hit else clear) for time, x, y, hit in pilot_rows()]
    rows[2] = (*rows[2][:3], "")
    result = replayed(rows, sensor={"threshold": -70, "danger": danger})
    hits = [bool(hit) for *_, hit in pilot_rows()]
    assert (result.flights[0].exposure, result.notes) == (7, ())
    assert list(result.flights[0].detections) == list(result.recording.detections()) == hits


def test_a_fast_sensor_is_scored_on_the_share_of_its_readings_and_drawn_by_the_worst(replayed):
    rows = []
    for time, x, y, _ in pilot_rows():
        early = [(time - 0.3, "", "", 9), (time - 0.2, "", "", 3), (time - 0.1, "", "", 9)]
        rows += [*early * (time in (5, 6)), (time, x, y, 9)]
    (flight,) = replayed(rows, sensor={"threshold": 6, "danger": "below"}).flights
    assert flight.exposure == 2 / 4
    assert list(flight.penalties[4:8]) == [9, 3, 3, 9]


def test_dbm_with_no_threshold_is_refused_with_the_value_and_the_cure(replayed):
    with pytest.raises(RecordingError, match=r"is -85; allowed: 0 to 1000.*sensor\.threshold"):
        replayed([(time, x, y, -85) for time, x, y, _ in pilot_rows()])


def test_a_recorded_run_over_a_field_replays_without_the_raster(tmp_path):
    world = {"radars": [], "field": write_ramp(tmp_path), "sensor": {"noise": 2, "delay": 1.5}}
    run, _ = flown(1, world=world, sensor={"threshold": 100, "delay": 1.5})
    (tmp_path / "ramp.npy").unlink()
    result = replay(read_bag(write_bag(tmp_path / "bag", messages(run))))
    assert result.recording.mission.sensor == run.scenario.mission.sensor
    assert np.array_equal(result.flights[0].penalties, run.flights[0].penalties)
    assert (result.comparison.compared, result.comparison.differences) == (samples(run), ())


@pytest.mark.parametrize(("seconds", "arrived", "time"), [(21, True, 18.5), (15, False, 14)])
def test_a_pilot_who_sets_off_from_the_goal_arrives_by_coming_back(
    replayed, seconds, arrived, time
):
    rows = [(t, 100 + 8 * abs(t - 10), 180, t == 10) for t in range(seconds)]
    (flight,) = replayed(rows).flights
    assert (flight.arrived, flight.time, flight.exposure) == (arrived, pytest.approx(time), 1)


def test_a_sensor_that_reads_at_every_third_pose_loses_no_exposure(replayed):
    rows = [(time, x, y, "" if time % 3 else hit) for time, x, y, hit in pilot_rows()]
    result = replayed(rows)
    assert (result.flights[0].exposure, result.notes) == (9, ())


def test_rows_that_are_always_far_apart_have_no_gap(replayed):
    result = replayed(pilot_rows()[::4])
    assert (result.flights[0].exposure, result.notes) == (4, ())


def _mask(now):
    values = np.zeros((20, 20), np.int8)
    values[9:12, 9:11] = 100  # x from 90 to 110
    return Mask(now, values, 10.0, 0.0, 0.0, 0.0)


def _fence(now):
    home = Origin(45.0, 10.0)
    return Fence(now, (((5004, 10.0, 0.0, *to_lat_lon(home, 100, 100.5)),),), home)


@pytest.mark.parametrize("zones", [_mask, _fence])
@pytest.mark.parametrize(
    ("begins", "ends", "entered"), [(2, 99, True), (16, 99, False), (2, 8, False)]
)
def test_live_zones_are_scored_while_they_are_in_force(tmp_path, zones, begins, ends, entered):
    recording = as_events(read_csv(write_csv(tmp_path / "log.csv", pilot_rows()), mission(), 0.0))
    events = [*recording.events, zones(begins + 0.5), Fence(ends + 0.5, (), None)]
    recording = replace(recording, events=sorted(events, key=lambda event: event.now))
    (flight,) = replay(recording).flights
    assert (flight.entered_known_zone, flight.left_area) == (entered, False)
    assert (flight.clearance < 0) == entered
