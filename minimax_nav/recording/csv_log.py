"""A CSV file of times, positions and readings, as a recording."""

import math
from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path

import numpy as np

from minimax_nav.errors import InputError
from minimax_nav.guidance.events import Engaged, Event, NewFlight, Pose, Reading
from minimax_nav.mission.mission import Mission
from minimax_nav.recording import csv_frames
from minimax_nav.recording.recording import EARLIEST_UNIX_TIME, Recording, RecordingError, Sent
from minimax_nav.recording.survey import Survey, poses_of, thinned
from minimax_nav.recording.table import Column, Table, read_table

MAX_RELIVED = 400_000  # rows that go through a navigator, one by one

_TIME = Column(("time", "t", "stamp", "timestamp"), ("s", "sec", "seconds"), required=True)
_OTHERS = {
    "penalty": Column(("penalty", "reading"), required=True),
    "flight": Column(("flight",)),
    "engaged": Column(("engaged",)),
    "commanded_heading": Column(("commanded_heading",), ("rad", "radians")),
}
COLUMNS = {"time": _TIME, **csv_frames.METRES, **_OTHERS}
_PX4_HEADINGS = {"xy_valid", "timestamp_sample", "lat_lon_reset_counter", "time_utc_usec"}
_SLOWEST_PX4_TOPIC = 1000.0  # seconds, and in microseconds its fastest
_FAR_OFF = 100.0  # times the mission's speed, or a share of it, that only a wrong unit explains
_NO_AIRCRAFT = 1000.0  # m/s


def read_csv(
    path: Path,
    mission: Mission | None,
    now: float,
    reading: str | None = None,
    overrides: Mapping[str, str] | None = None,
    pilot: bool = False,
) -> Recording:
    """`now`, a Unix time, dates a file whose own times are not Unix times.

    `reading` is the heading of the sensor, in place of `penalty`. With no `mission`, one is made
    from the track, with `overrides` such as `sensor.threshold`. With `pilot`, someone else flew
    throughout.
    """
    frames = [csv_frames.METRES, csv_frames.DEGREES][:: 1 if mission else -1]
    sensor = {"penalty": Column((reading.strip().lower(),), required=True)} if reading else {}
    layouts = [{"time": _TIME, **frame, **_OTHERS, **sensor} for frame in (*frames, csv_frames.PX4)]
    try:
        table = read_table(path, *layouts)
        times = table.values["time"] = _seconds(table)
        flown = mission or csv_frames.mission_of(table, overrides or {})
        if reading and flown.sensor.threshold is None:
            raise InputError(f"reading is {reading}, which needs --above N or --below N")
        relived = _must_be_relived(table, flown, pilot)
        places, notes = csv_frames.places_of(table, flown)
        clock, begins = _clock(table, flown.sample_time)
        _check_seconds(table, places, flown)
    except InputError as cause:
        raise RecordingError(f"{path}: {cause}") from None
    torn = f"Line {table.torn_line} breaks off, so the recording ends at time {times[-1]:.15g}."
    is_dated = bool(EARLIEST_UNIX_TIME <= times[0] <= now)
    return Recording(
        path,
        list(_events(table, clock, begins, places)) if relived else [],
        flown,
        epoch=float(times[0]) if is_dated else now,
        sources=table.headings,
        notes=(*notes, torn) if table.torn_line else notes,
        has_task=mission is not None,
        is_dated=is_dated,
        surveys=() if relived else tuple(_surveys(table, clock, begins, places, flown)),
    )


def _must_be_relived(table: Table, mission: Mission, pilot: bool) -> bool:
    """Only a navigator can check commands, learn motion, or follow waypoints and an endurance."""
    none = np.empty(0)
    steered = not pilot and (
        not np.isnan(table.values.get("commanded_heading", none)).all()
        or (np.abs(table.values.get("engaged", none)) > 0).any()
    )
    if mission.waypoints or mission.endurance:
        why, cure = "waypoints or an endurance in the mission", "take those out"
    elif steered:
        why, cure = "commanded_heading or engaged", "give --pilot to learn only the zones"
    else:
        return False
    if (rows := len(table.lines)) > MAX_RELIVED:
        raise InputError(
            f"has {rows:,} rows; allowed with {why}: {MAX_RELIVED:,}. Split it, or {cure}"
        )
    return True


def _seconds(table: Table) -> np.ndarray:
    """PX4 writes microseconds, but a user may have turned them into seconds."""
    times = table.values["time"]
    if (wrong := ~np.isfinite(times)).any():
        raise InputError(f"line {table.lines[wrong.argmax()]}: time is empty or not finite")
    if len(times) > 1 and not np.ptp(times):
        raise InputError(
            f"the time column, {table.headings['time']!r}, is {times[0]:.15g} in every row; "
            "allowed: seconds that rise, with all their digits"
        )
    from_px4 = table.names & _PX4_HEADINGS and len(times) > 1
    return times / 1e6 if from_px4 and np.median(np.diff(times)) >= _SLOWEST_PX4_TOPIC else times


def _check_seconds(table: Table, places: np.ndarray, mission: Mission) -> None:
    """Milliseconds show as rows far apart, of a vehicle that hardly moves; days the other way."""
    posed = csv_frames.placed(places)
    periods, strides = np.diff(table.values["time"][posed]), np.hypot(*np.diff(places[posed].T))
    if not (periods > 0).any():
        return
    period, stride = np.median(periods[periods > 0]), np.median(strides)
    slow = period > mission.max_pose_age and stride / period < mission.speed / _FAR_OFF
    if slow or stride / period > max(mission.speed * _FAR_OFF, _NO_AIRCRAFT):
        raise InputError(
            f"the rows are usually {period:g} apart in the time column, "
            f"{table.headings['time']!r}, which in seconds would be a speed of "
            f"{stride / period:.2g} m/s; allowed: times in seconds, not in "
            + ("milliseconds or less" if slow else "hours or days")
        )


def _clock(table: Table, sample_time: float) -> tuple[np.ndarray, np.ndarray]:
    """Each row's time on one clock over all flights, and whether the row begins a flight."""
    times = table.values["time"]
    # A spreadsheet's merged cells give the flight's number only on its first row.
    numbers = table.values.get("flight", np.empty(0))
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


def _surveys(
    table: Table, clock: np.ndarray, begins: np.ndarray, places: np.ndarray, mission: Mission
) -> Iterator[Survey]:
    """A reading belongs to the pose in its row, or else to the nearest."""
    for first, end in pairwise([0, *np.flatnonzero(begins), len(clock)]):
        times, track, values = (
            clock[first:end],
            places[first:end],
            table.values["penalty"][first:end],
        )
        if not (has_pose := ~np.isnan(track).all(axis=1)).any():
            continue
        posed, read = map(csv_frames.rows_where, (has_pose, ~np.isnan(values)))
        stamps, track, owners = times[posed], track[posed], has_pose.cumsum() - 1
        if not has_pose.all():
            owners[~has_pose] = poses_of(times[~has_pose], stamps, mission)
        yield Survey(stamps, track, values[read], owners[read], thinned(stamps, track, mission))


def _events(
    table: Table, clock: np.ndarray, begins: np.ndarray, places: np.ndarray
) -> Iterator[Event | Sent]:
    empty = np.full(len(clock), math.nan)
    names = ("penalty", "engaged", "commanded_heading")
    columns = [clock, begins, *places.T, *(table.values.get(name, empty) for name in names)]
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
