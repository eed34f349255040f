from dataclasses import replace

import numpy as np
import pytest
from support.recordings import as_events, flown, mission, pilot_rows, usual_run, write_csv
from support.stories import box, of_recording, of_rows, of_run

from minimax_nav.guidance.command import Hold
from minimax_nav.guidance.events import Engaged, Mask, Pose, Tick
from minimax_nav.recording.csv_log import read_csv
from minimax_nav.report import account
from minimax_nav.report.account import accounts_of, verdict
from minimax_nav.report.headlines import answers
from minimax_nav.report.zone_list import ZoneList


def only(story, history):
    (told,) = accounts_of(story, history)
    return told


def with_flight(told, **changes):
    story, history = told
    return replace(story, flights=(replace(story.flights[0], **changes),)), history


def where(told, kind):
    steps = np.array([event.step for event in told.events if event.kind == kind])
    return told.places(steps)


def words(event):
    return " ".join(event.text.split())


@pytest.mark.parametrize(
    ("time", "arrived", "setback", "expected"),
    [
        (30, True, "", "kept"),
        (31, True, "wind", "voided"),
        (31, True, "", "broken"),
        (31, False, "", "broken"),
        (20, False, "", "open"),
    ],
)
def test_each_flight_is_judged_against_its_bound(time, arrived, setback, expected):
    flight = usual_run().flights[0]
    commands = (flight.commands[0]._replace(bound=30.0, setback=setback),)
    assert verdict(replace(flight, time=time, arrived=arrived, commands=commands)) == expected


def test_a_zone_thinner_than_a_step_is_marked_where_it_was_crossed(tmp_path):
    zones = [box(62, 90, 62.5, 110), {"x": 140, "y": 100.5, "radius": 10}]
    told = only(*of_rows(tmp_path / "a.csv", pilot_rows(), known_zones=zones, grid=[20, 20]))
    assert where(told, "entered") == pytest.approx(np.array([[62, 100.5], [130, 100.5]]), abs=0.15)


def test_the_way_in_from_a_start_outside_is_no_breach(tmp_path):
    rows = [(t, -20 + 8 * t, 100, 0) for t in range(30)]
    told = only(*of_rows(tmp_path / "a.csv", rows))
    assert where(told, "left") == pytest.approx(np.array([[200, 100]]), abs=0.15)


def test_a_flight_that_never_comes_in_is_not_called_clear(tmp_path):
    zones = [box(0, 90, 200, 110)]
    story, history = of_rows(tmp_path / "a.csv", pilot_rows(), known_zones=zones, grid=[20, 20])
    said = answers(story, accounts_of(story, history), ZoneList([], 0, b""), 0)
    assert "It began beyond one, and never came in" in said


def test_a_breach_between_the_samples_of_a_simulation_is_marked_at_the_nearest(tmp_path):
    rows = [(t, 50 + 8 * t, 1 + 2 * abs(t - 6), 0) for t in range(12)]
    told = only(*with_flight(of_rows(tmp_path / "a.csv", rows), left_area=True, clearance=-0.1))
    assert where(told, "left").tolist() == [[98, 1]]


def test_a_live_mask_counts_only_while_it_was_in_force(tmp_path):
    recording = as_events(read_csv(write_csv(tmp_path / "a.csv", pilot_rows()), mission(), 0.0))
    events, pixels = list(recording.events), np.zeros((20, 20), np.int8)
    pixels[:, [4, 15]] = 100  # the vehicle is past the first wall when the mask comes
    at = next(n for n, event in enumerate(events) if isinstance(event, Pose) and event.x > 90)
    events.insert(at + 1, Mask(events[at].now, pixels, 10.0, 0.0, 0.0, 0.0))
    story, history = of_recording(replace(recording, events=events))
    assert where(only(story, history), "entered")[:, 0] == pytest.approx([150], abs=0.15)


def test_a_glitch_of_the_position_is_an_event_and_not_part_of_the_track(tmp_path):
    rows = [(t, x, y + 900 * (t == 6), reading) for t, x, y, reading in pilot_rows()]
    told = only(*of_rows(tmp_path / "a.csv", rows))
    assert told.track[:, 1].max() == 100.5
    assert words(told.first("glitch")).startswith("Position not trusted for 1.00 s (position jump")
    assert not (told.first("left") or told.first("hold"))


def test_the_cause_is_the_turn_for_home():
    told = only(*of_run(flown(1, endurance=20)[0]))
    assert words(told.cause).startswith("Turned home: ")
    assert told.end.text == "Got home"


@pytest.mark.parametrize(
    ("hold", "cause"),
    [
        (Hold.NO_PROGRESS, "Held for 2.00 s, as it was getting no nearer (no progress)"),
        (Hold.PLANNING, "The simulation's time limit ran out, "),
    ],
)
def test_an_earlier_hold_is_the_cause_only_if_it_was_a_stall(hold, cause):
    told = of_run(flown(1, world={"time_limit": 8})[0])
    commands = list(told[0].flights[0].commands)
    commands[3:5] = [commands[3].held(hold)] * 2
    assert words(only(*with_flight(told, commands=tuple(commands))).cause).startswith(cause)


def test_thinning_the_events_keeps_the_rare_ones_and_counts_the_rest(tmp_path, monkeypatch):
    rows = [(t, 4 + 2 * t, 100, int(t % 5 == 1)) for t in range(100)]
    monkeypatch.setattr(account, "MAX_EVENTS", 6)
    told = only(*of_rows(tmp_path / "a.csv", rows))
    assert [event.kind for event in told.events] == ["detection"] * 4 + ["left", "end"]
    assert told.omitted == 16


def test_a_gap_in_a_fast_log_is_drawn_where_it_was_though_the_log_is_thinned(tmp_path):
    rows = [(n / 50, 4 + n * 0.16, 100, 0) for n in range(1000) if not 400 < n < 600]
    told = only(*of_rows(tmp_path / "a.csv", rows))
    ((first, last, *_),) = told.flight.blanks
    assert len(told.track) < len(rows) / 5
    assert told.track[[first, last], 0] == pytest.approx([68, 100])


@pytest.mark.parametrize(
    ("engaged", "cause"),
    [
        (True, "Held after this position, as no position came (stale pose: no pose for 4.0 s)"),
        (False, "The recording ends, "),
    ],
)
def test_poses_that_stop_in_a_steered_flight_are_its_cause(tmp_path, engaged, cause):
    recording = as_events(read_csv(write_csv(tmp_path / "a.csv", pilot_rows()[:6]), mission(), 0))
    events = [Engaged(0, engaged), *recording.events, Tick(10), Tick(12)]
    told = only(*of_recording(replace(recording, events=events)))
    assert words(told.cause).startswith(cause)
    assert told.cause.step == 5
