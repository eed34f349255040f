"""An ArduPilot `.bin` file, through pymavlink's index and formats."""

import math
import os
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pymavlink.DFReader import FORMAT_TO_STRUCT, DFReader_binary
from pymavlink.mavutil import mavlink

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
)
from minimax_nav.recording.selector import Selector

EXAMPLE = "GPS.NSats --below 9"
# The estimate is best, since it goes on for a while after the receiver is jammed.
POSITIONS = ("POS", "GPS", "GPS2")
ARMED, DISARMED, LANDED, TOOK_OFF = 10, 11, 18, 28  # of EV.Id

_FORMAT, _SEARCHED = b"\xa3\x95\x80", 65_536  # a .bin may as well be firmware
_HEAD = 3  # bytes before a message's fields
_PADDING = 528  # bytes of a last flash page, which may hold anything
# A message's own time since boot. In old logs, the TimeMS of GPS is of the week, and T follows it.
_CLOCKS = {"TimeUS": 1e6, "T": 1e3, "TimeMS": 1e3}


def read(path: Path, readings: Sequence[Selector]) -> list[Log]:
    """In a process of its own, since pymavlink's indexer calls `exit` on some damage."""
    with path.open("rb") as file:
        if _FORMAT not in file.read(_SEARCHED):
            raise InputError("is not an ArduPilot log, as it defines no messages")
    with ProcessPoolExecutor(1, get_context("fork"), _hush) as pool:
        try:
            return [pool.submit(_read, path, readings).result()]
        except BrokenProcessPool:
            raise InputError("cannot be read as an ArduPilot log: pymavlink gave up") from None


def _hush() -> None:
    """The indexer prints a line for each damaged byte."""
    sys.stdout = sys.stderr = nowhere = Path(os.devnull).open("w")  # noqa: SIM115
    os.dup2(nowhere.fileno(), 2)


def _read(path: Path, readings: Sequence[Selector]) -> Log:
    try:
        reader = DFReader_binary(os.fspath(path))
    except OSError:
        raise
    except Exception as cause:  # damage surfaces as errors of any kind
        raise InputError(f"cannot be read as an ArduPilot log: {cause}") from None
    messages = _Messages(reader)
    reading = chosen(readings, messages.formats, EXAMPLE)
    values, notes = readings_of(reading, messages.instances(reading.source))
    position, fixes = next(_positions(messages), ("", NOTHING))
    flying = _flying(messages, reader.mav_type == mavlink.MAV_TYPE_QUADROTOR)
    epoch = getattr(reader.clock, "timebase", math.nan)
    return Log(fixes, values, flying, epoch, position, reading.text, notes + messages.damage())


class _Messages:
    """Unpacks all the messages of a kind at once, which is far quicker than one by one."""

    def __init__(self, reader: Any) -> None:
        self._reader, self._bytes = reader, np.frombuffer(reader.data_map, np.uint8)
        self.formats = {
            form.name: form
            for form in reader.formats.values()
            if reader.offsets[form.type] and _layout(form)
        }

    def instances(self, name: str) -> dict[str, Columns]:
        if name not in self.formats:
            return {}
        offsets, rows = self._rows(name)
        form, times = self.formats[name], _times(rows)
        if times is None:  # it was written at about the time of its neighbours
            times = np.interp(offsets, *self._clock())
        # Logs from before ArduPilot 3.6 do not mark the field that tells sensors apart.
        field = form.instance_field or "Instance"
        keys = rows[field] if field in form.columns else np.zeros(len(rows), "S1")
        return {
            _text(key): Columns(times[keys == key], _numbers(form, rows[keys == key]))
            for key in np.unique(keys)[:256]
        }

    def damage(self) -> tuple[str, ...]:
        reader = self._reader
        whole = sum(len(reader.offsets[key]) * form.len for key, form in reader.formats.items())
        lost = len(self._bytes) - whole
        return (f"{DAMAGED} ({lost:,} bytes)",) * (lost > _PADDING)

    def _rows(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        form = self.formats[name]
        offsets = np.array(self._reader.offsets[form.type], np.int64)
        offsets = offsets[offsets + form.len <= len(self._bytes)]
        bodies = sliding_window_view(self._bytes, form.len - _HEAD)[offsets + _HEAD]
        return offsets, bodies.view(_layout(form))[:, 0]

    def _clock(self) -> tuple[np.ndarray, np.ndarray]:
        """Places in the file, and the times at which they were written."""
        for name in (name for name in ("ATT", *POSITIONS) if name in self.formats):
            offsets, rows = self._rows(name)
            if (times := _times(rows)) is not None and len(times):
                return offsets, times
        raise InputError("has no position with a time since boot")


def _layout(form: Any) -> np.dtype | None:
    """None for a format that contradicts itself."""
    codes = [FORMAT_TO_STRUCT[letter][0] for letter in form.msg_fmts]
    kinds = [f"S{code[:-1]}" if code.endswith("s") else f"<{code}" for code in codes]
    try:
        layout = np.dtype(list(zip(form.columns, kinds, strict=True)))
    except ValueError:
        return None
    return layout if layout.itemsize == form.len - _HEAD and all(form.columns) else None


def _times(rows: np.ndarray) -> np.ndarray | None:
    for name, per_second in _CLOCKS.items():
        if name in (rows.dtype.names or ()) and rows.dtype[name].kind in "iu":
            return np.asarray(rows[name] / per_second)
    return None


def _text(key: Any) -> str:
    return key.partition(b"\0")[0].decode(errors="replace") if isinstance(key, bytes) else str(key)


def _numbers(form: Any, rows: np.ndarray) -> dict[str, np.ndarray]:
    """Scaled as pymavlink does it, by dividing."""
    return {
        name: rows[name] / (1 / scale) if scale else rows[name]
        for name, scale in zip(form.columns, form.msg_mults, strict=True)
        if rows.dtype[name].kind != "S"
    }


def _positions(messages: _Messages) -> Iterator[tuple[str, Series]]:
    for name in POSITIONS:
        for times, fields in messages.instances(name).values():
            if fields.keys() >= {"Lat", "Lng"}:
                good = np.asarray(fields.get("Status", FIX_3D) >= FIX_3D)
                if len((fixes := fixes_of(times, fields["Lat"], fields["Lng"], good)).times):
                    yield name, fixes


def _flying(messages: _Messages, is_copter: bool) -> Series:
    """A plane logs a state, and a copter events. Of others it is known only when they are armed."""
    for times, fields in messages.instances("STAT").values():
        if "isFlying" in fields:
            return Series(times, fields["isFlying"] != 0)
    for times, fields in messages.instances("EV").values():
        events = fields.get("Id", np.zeros(len(times)))
        begin, end = (TOOK_OFF, LANDED) if is_copter or TOOK_OFF in events else (ARMED, DISARMED)
        changes = Series(times, events).where(np.isin(events, (begin, end, DISARMED)))
        if len(changes.times):
            states = np.r_[changes.values[0] == end, changes.values == begin]
            return Series(np.r_[-math.inf, changes.times], states)
    return NOTHING
