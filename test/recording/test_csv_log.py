import pytest
from support.recordings import mission, pilot_rows, samples, usual_run, write_csv

from minimax_nav.recording.csv_log import read_csv
from minimax_nav.recording.recording import RecordingError
from minimax_nav.recording.replay import replay

NOW = 1.8e9


@pytest.fixture
def read(tmp_path):
    return lambda *content: read_csv(write_csv(tmp_path / "log.csv", *content), mission(), NOW)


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
    ],
)
def test_times_that_cannot_be_seconds_in_order_are_refused(read, rows, cause):
    with pytest.raises(RecordingError, match=rf"log\.csv: .*{cause}"):
        read(rows)


def test_the_readings_column_may_be_named_so_and_carry_any_unit(read):
    recording = read([(0, 4, 100, -85.5), (1, 12, 100, -60)], "time,x,y,Reading (dBm)")
    assert [event.value for event in recording.events[::2]] == [-85.5, -60]
