"""A ground station's `.tlog` file: MAVLink frames, each after its Unix time in microseconds.

pymavlink checks and decodes the frames that are wanted. Its own reader of these files is not used,
since that switches the dialect of the whole process.
"""

import mmap
import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pymavlink.dialects.v20 import ardupilotmega as mav

from minimax_nav.errors import InputError
from minimax_nav.recording.autopilot.log import (
    DAMAGED,
    FIX_3D,
    NOTHING,
    Log,
    Series,
    chosen,
    fixes_of,
    one_instance,
)
from minimax_nav.recording.mavlink_field import KINDS, RADIO_SYSTEM, MavlinkField, instance_of
from minimax_nav.recording.selector import Selector

EXAMPLE = "GPS_RAW_INT.satellites_visible --below 9"
PENALTY = Selector.parse("NAMED_VALUE_FLOAT[PENALTY].value")
# The estimate is best, since it goes on for a while after the receiver is jammed.
POSITIONS = ("GLOBAL_POSITION_INT", "GPS_RAW_INT")

_STAMP = 8  # bytes
_RECORD = re.compile(rb"\x00[\x00-\x0f].{6}[\xfd\xfe]", re.DOTALL)  # of any time up to 2112


def read(path: Path, readings: Sequence[Selector]) -> list[Log]:
    """A log for each vehicle."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        frames = _Frames(data)
        names = [name for name, kind in KINDS.items() if kind.id in frames.places]
        if not names:
            raise InputError("holds no MAVLink messages with their times")
        default = [PENALTY] if PENALTY.source in names else []
        field = MavlinkField(chosen(readings or default, names, EXAMPLE))
        return _logs(frames, field)


class _Frames:
    """`places` has the offset and the length of each record, by its message's id."""

    def __init__(self, data: mmap.mmap) -> None:
        self._data, self._decode = data, mav.MAVLink(None).decode
        self.places: defaultdict[int, array[int]] = defaultdict(lambda: array("q"))
        self.damaged = False
        places, at, last = self.places, 0, len(data) - _STAMP - mav.HEADER_LEN_V1 - 2
        while at <= last:
            head = data[at : at + 18]
            if head[8] == 0xFD and not head[0] and len(head) == 18:
                kind = head[15] | head[16] << 8 | head[17] << 16
                length = head[9] + (33 if head[10] & 1 else 20)  # with a signature, or without
            elif head[8] == 0xFE and not head[0]:
                kind, length = head[13], head[9] + 16
            elif found := _RECORD.search(data, at + 1):
                at, self.damaged = found.start(), True
                continue
            else:
                break
            if at + length <= len(data):
                places[kind].append(at << 9 | length)
            at += length

    def series(self, name: str, row: Callable[[Any], Any]) -> dict[tuple[int, str], Series]:
        """By sender and instance. A message for which `row` gives None is left out."""
        found: defaultdict[tuple[int, str], tuple[list[float], list[Any]]]
        found = defaultdict(lambda: ([], []))
        for time, message in self._messages(KINDS[name].id):
            if (values := row(message)) is not None:
                times, rows = found[message.get_srcSystem(), instance_of(message)]
                times.append(time)
                rows.append(values)
        return {key: Series(*map(np.array, lists)) for key, lists in found.items()}

    def _messages(self, kind: int) -> Iterator[tuple[float, Any]]:
        for place in self.places.get(kind, ()):
            at, length = divmod(place, 1 << 9)
            record = self._data[at : at + length]
            try:
                message = self._decode(bytearray(record[_STAMP:]))
            except mav.MAVError:
                self.damaged = True
            else:
                yield int.from_bytes(record[:_STAMP], "big") / 1e6, message


def _logs(frames: _Frames, field: MavlinkField) -> list[Log]:
    flying = frames.series("HEARTBEAT", _is_flying)
    # A ground station may send its own position, for a vehicle to follow.
    vehicles = {system for system, _ in flying}
    tracks: dict[int, tuple[str, Series]] = {}
    for name in POSITIONS:
        if tracks and vehicles <= tracks.keys():
            break
        for (system, _), (times, rows) in frames.series(name, _place).items():
            fixes = fixes_of(times, rows[:, 0] / 1e7, rows[:, 1] / 1e7, rows[:, 2] >= FIX_3D)
            if len(fixes.times) and (system in vehicles or not vehicles):
                tracks.setdefault(system, (name, fixes))
    readings, reading = frames.series(field.kind.msgname, field.value), field.selector
    if readings:
        one_instance(reading, {instance: None for _, instance in readings})
    logs = []
    for system, (position, fixes) in sorted(tracks.items()) or [(0, ("", NOTHING))]:
        # Among several vehicles, nothing says whose link a radio reports on.
        senders = [system] + [RADIO_SYSTEM] * (field.from_the_radio and len(tracks) == 1)
        own = {
            instance: series
            for (sender, instance), series in sorted(readings.items(), reverse=True)
            if sender in senders and reading.instance in (None, instance)
        }
        values, notes = one_instance(reading, dict(sorted(own.items()))) if own else (NOTHING, ())
        logs.append(
            Log(
                fixes,
                values,
                flying.get((system, ""), NOTHING),
                0.0,
                position,
                reading.text,
                notes + (DAMAGED,) * frames.damaged,
                system if len(tracks) > 1 else None,
                needs_threshold=not field.by_name,
            )
        )
    return logs


def _place(message: Any) -> tuple[int, int, int]:
    return message.lat, message.lon, getattr(message, "fix_type", FIX_3D)


def _is_flying(heartbeat: Any) -> bool | None:
    """None for what is no autopilot. ArduPilot stands by while it is armed on the ground."""
    if heartbeat.autopilot == mav.MAV_AUTOPILOT_INVALID or heartbeat.type == mav.MAV_TYPE_GCS:
        return None
    armed = heartbeat.base_mode & mav.MAV_MODE_FLAG_SAFETY_ARMED
    return bool(armed) and heartbeat.system_status != mav.MAV_STATE_STANDBY
