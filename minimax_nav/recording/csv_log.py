"""A CSV file of time, x, y and reading, as a recording."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from minimax_nav.errors import InputError
from minimax_nav.guidance.events import Engaged, Event, NewFlight, Pose, Reading
from minimax_nav.mission.mission import Mission
from minimax_nav.recording.recording import Recording, RecordingError, Sent
from minimax_nav.recording.table import Column, Table, read_table

_METRES = ("m", "metres", "meters")
COLUMNS = {
    "time": Column(("time", "t", "stamp", "timestamp"), ("s", "sec", "seconds"), required=True),
    "x": Column(("x", "east"), _METRES, required=True),
    "y": Column(("y", "north"), _METRES, required=True),
    "penalty": Column(("penalty", "reading"), required=True),
    "flight": Column(("flight",)),
    "engaged": Column(("engaged",)),
    "commanded_heading": Column(("commanded_heading",), ("rad", "radians")),
}
EARLIEST_UNIX_TIME = 1e9


def read_csv(path: Path, mission: Mission, now: float) -> Recording:
    """`now`, a Unix time, dates a file whose own times are not Unix times."""
    try:
        table = read_table(path, COLUMNS)
        events = list(_events(table, mission.sample_time))
        _check_seconds(table, mission)
    except InputError as cause:
        raise RecordingError(f"{path}: {cause}") from None
    times = table.values["time"]
    torn = f"Line {table.torn_line} breaks off, so the recording ends at time {times[-1]:.15g}."
    return Recording(
        path,
        events,
        mission,
        epoch=float(times[0]) if EARLIEST_UNIX_TIME <= times[0] <= now else now,
        sources=table.headings,
        notes=(torn,) if table.torn_line else (),
    )


def _check_seconds(table: Table, mission: Mission) -> None:
    """Milliseconds show as rows that are far apart, of a vehicle that hardly moves."""
    periods, east, north = (np.diff(table.values[name]) for name in ("time", "x", "y"))
    strides = np.hypot(east, north)
    known = np.isfinite(strides)
    if known.any() and (period := np.median(periods[known])) > mission.max_pose_age:
        speed = np.median(strides[known]) / period
        if speed < mission.speed / 100:
            raise InputError(
                f"its rows are usually {period:g} apart in time, which in seconds would be a speed "
                f"of {speed:.2g} m/s; allowed: times in seconds, not in milliseconds or less"
            )


def _clock(table: Table, sample_time: float) -> tuple[np.ndarray, np.ndarray]:
    """Each row's time on one clock over all flights, and whether the row begins a flight."""
    times = table.values["time"]
    if (wrong := ~np.isfinite(times)).any():
        raise InputError(f"line {table.lines[wrong.argmax()]}: time is empty or not finite")
    # A spreadsheet's merged cells give the flight's number only on its first row.
    numbers = table.values.get("flight", np.zeros(len(times)))
    numbered = np.flatnonzero(np.isfinite(numbers))
    begins = np.zeros(len(times), bool)
    begins[numbered[1:]] = np.diff(numbers[numbered]) != 0
    steps = np.diff(times, prepend=times[0])
    if (back := (steps < 0) & ~begins).any():
        row = back.argmax()
        raise InputError(
            f"line {table.lines[row]}: time goes back from {times[row - 1]:.15g} to "
            f"{times[row]:.15g}; sort the rows by time, or number the flights in a column 'flight'"
        )
    restarts = np.where(begins & (steps <= 0), sample_time - steps, 0)
    # The clock starts above zero, since a zero stamp means "now".
    return times - times[0] + sample_time + np.cumsum(restarts), begins


def _events(table: Table, sample_time: float) -> Iterator[Event | Sent]:
    clock, begins = _clock(table, sample_time)
    empty = np.full(len(clock), math.nan)
    names = ("x", "y", "penalty", "engaged", "commanded_heading")
    columns = [clock, begins, *(table.values.get(name, empty) for name in names)]
    for now, begin, x, y, penalty, engaged, heading in zip(
        *(column.tolist() for column in columns), strict=True
    ):
        if begin:
            yield NewFlight(now)
        if not math.isnan(engaged):
            yield Engaged(now, bool(engaged))
        yield Reading(now, now, penalty)
        if not (math.isnan(x) and math.isnan(y)):
            yield Pose(now, now, x, y)
        if not math.isnan(heading):
            yield Sent(now, heading, stamp=now)
