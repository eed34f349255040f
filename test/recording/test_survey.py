"""A fast log is thinned for learning, and scores as if it were not."""

import numpy as np
import pytest
from support.recordings import as_events, mission, write_csv

from minimax_nav.recording.csv_log import read_csv
from minimax_nav.recording.replay import replay

RATE = 50


def fast_rows():
    """20 s due east at 8 m/s, with nothing sensed."""
    times = np.arange(20 * RATE) / RATE
    return np.column_stack([times, 20 + 8 * times, np.full(len(times), 100.0), 0 * times])


@pytest.fixture
def replayed(tmp_path):
    def run(rows, **changes):
        path = write_csv(tmp_path / "log.csv", rows.tolist())
        result = replay(read_csv(path, mission(**changes), 0.0))
        assert len(result.flights[0].times) < result.poses / 5
        return result

    return run


@pytest.mark.parametrize("row", range(500, 505))
@pytest.mark.parametrize(
    ("sensor", "clear", "alarm"), [({}, 0, 1), ({"threshold": 9, "danger": "below"}, 14, 5)]
)
def test_a_detection_in_one_row_is_learned_shown_and_scored(replayed, row, sensor, clear, alarm):
    rows = fast_rows()
    rows[:, 3] = np.where(np.arange(len(rows)) == row, alarm, clear)
    result = replayed(rows, sensor=sensor)
    (flight,) = result.flights
    assert flight.exposure == pytest.approx(1 / RATE)
    assert flight.detections.sum() == result.recording.detections().sum() == 1
    assert any(share.rows["alarms"].any() for share in result.memory().shares)


@pytest.mark.parametrize("row", range(500, 503))
def test_a_limit_that_is_broken_in_one_row_is_reported(replayed, row):
    rows = fast_rows()
    rows[row, 2] += 0.3
    (flight,) = replayed(
        rows, known_zones=[{"x": rows[row, 1].item(), "y": 110.2, "radius": 10}]
    ).flights
    assert flight.entered_known_zone
    assert flight.clearance == pytest.approx(-0.1, abs=0.01)


def test_a_glitch_in_one_row_breaks_no_limit(replayed):
    rows = fast_rows()
    rows[503, 2] = 290
    result = replayed(rows)
    assert not result.flights[0].left_area
    assert result.notes == ("Nothing was learned from 1 of 1,000 poses: position jump.",)


def test_gaps_silence_and_arrival_score_as_in_a_runtime_that_is_given_every_row(replayed):
    rows = fast_rows()
    rows[100:233, 3] = np.random.default_rng(0).random(133)
    rows[400:800, 3] = np.nan
    rows = np.delete(rows, slice(157, 157 + 2 * RATE + 1), axis=0)
    ours = replayed(rows, goal={"x": 170.1, "y": 100, "radius": 5})
    theirs = replay(as_events(ours.recording))
    assert "a gap of 2.0 s, from 3.1 s in, and 400 of 899 poses had no reading" in ours.notes[0]
    assert ours.notes == theirs.notes
    for name in ("arrived", "time", "exposure", "unmeasured", "length", "clearance"):
        assert getattr(ours.flights[0], name) == pytest.approx(getattr(theirs.flights[0], name))


def test_a_step_right_across_the_goal_arrives(tmp_path):
    path = write_csv(tmp_path / "log.csv", fast_rows()[::RATE].tolist())
    (flight,) = replay(read_csv(path, mission(goal={"x": 104, "y": 100, "radius": 3}), 0.0)).flights
    assert (flight.arrived, flight.time) == (True, pytest.approx(81 / 8))


def test_a_pilots_about_turn_is_no_position_jump(replayed):
    rows = np.vstack([fast_rows(), fast_rows()[-2::-1]])
    rows[:, 0] = np.arange(len(rows)) / RATE
    assert replayed(rows, sample_time=0.5).notes == ()


def test_what_was_read_just_before_a_gap_is_learned_on_that_side_of_it(replayed):
    rows = fast_rows()
    rows[310, 3] = 1
    (flight,) = replayed(np.delete(rows, slice(311, 800), axis=0)).flights
    assert flight.track[flight.detections].tolist() == [rows[310, 1:3].tolist()]
