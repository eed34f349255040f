"""A PX4 `.ulg` file, through pyulog."""

import io
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np
from pyulog import ULog

from minimax_nav.errors import InputError
from minimax_nav.recording.autopilot.columns import Columns, readings_of
from minimax_nav.recording.autopilot.log import (
    DAMAGED,
    FIX_3D,
    NOTHING,
    Log,
    Series,
    chosen,
    fixes_of,
    spelt,
)
from minimax_nav.recording.selector import Selector

EXAMPLE = "vehicle_gps_position.jamming_indicator --above 40"
# The estimate is best, since it goes on for a while after the receiver is jammed.
POSITIONS = ("vehicle_global_position", "vehicle_gps_position", "sensor_gps")
LANDED = "vehicle_land_detected"

_Topics = Mapping[str, Mapping[str, Columns]]  # by name and instance


def read(path: Path, readings: Sequence[Selector]) -> list[Log]:
    defined = _parsed(path, parse_header_only=True).message_formats
    named = [name for reading in readings if (name := spelt(reading.source, defined))]
    ulog = _parsed(path, [*POSITIONS, LANDED, *named] if named else None)
    if named and not any(data.name in named for data in ulog.data_list):
        ulog = _parsed(path)  # to list all that it has
    topics = _topics(ulog)
    reading = chosen(readings, topics, EXAMPLE)
    values, notes = readings_of(reading, topics[reading.source])
    position, fixes = next(_positions(topics), ("", NOTHING))
    notes += (DAMAGED,) * ulog.file_corruption
    return [Log(fixes, values, _flying(topics), _epoch(topics), position, reading.text, notes)]


def _parsed(path: Path, topics: list[str] | None = None, **options: bool) -> Any:
    with path.open("rb") as file, redirect_stdout(io.StringIO()):  # pyulog prints its warnings
        try:
            return ULog(file, topics, **options)
        except Exception as cause:  # damage surfaces as errors of any kind
            raise InputError(f"cannot be read as a PX4 log: {cause}") from None


def _topics(ulog: Any) -> _Topics:
    topics: defaultdict[str, dict[str, Columns]] = defaultdict(dict)
    for data in sorted(ulog.data_list, key=lambda data: data.multi_id):
        fields = {name: values for name, values in data.data.items() if "_padding" not in name}
        if "timestamp" in fields:
            topics[data.name][str(data.multi_id)] = Columns(fields["timestamp"] / 1e6, fields)
    return dict(topics)


def _each(topics: _Topics, *names: str) -> Iterator[tuple[str, Columns]]:
    return ((name, columns) for name in names for columns in topics.get(name, {}).values())


def _positions(topics: _Topics) -> Iterator[tuple[str, Series]]:
    for name, (times, fields) in _each(topics, *POSITIONS):
        keys = ("latitude_deg", "longitude_deg") if "latitude_deg" in fields else ("lat", "lon")
        if not fields.keys() >= set(keys):
            continue
        # Before PX4 1.15, a receiver's degrees were whole numbers.
        lat, lon = (fields[key] / (1e7 if fields[key].dtype.kind == "i" else 1) for key in keys)
        good = (fields.get("lat_lon_valid", 1) != 0) & (fields.get("fix_type", FIX_3D) >= FIX_3D)
        if len((fixes := fixes_of(times, lat, lon, np.asarray(good))).times):
            yield name, fixes


def _flying(topics: _Topics) -> Series:
    for _, (times, fields) in _each(topics, LANDED):
        if "landed" in fields:
            return Series(times, fields["landed"] == 0)
    return NOTHING


def _epoch(topics: _Topics) -> float:
    for _, (times, fields) in _each(topics, *POSITIONS):
        utc = fields.get("time_utc_usec", np.zeros(len(times))) / 1e6
        if (known := (utc > 0) & (fields.get("fix_type", FIX_3D) >= FIX_3D)).any():
            return float(np.median((utc - times)[known]))
    return math.nan
