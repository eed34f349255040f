"""Autopilots' logs, and folders of them, as one `Recording`."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timezone
from importlib import import_module
from pathlib import Path

import numpy as np

from minimax_nav.errors import InputError
from minimax_nav.mission.mission import Mission
from minimax_nav.recording.autopilot import choice
from minimax_nav.recording.autopilot.choice import listed
from minimax_nav.recording.autopilot.log import Log
from minimax_nav.recording.autopilot.playlist import surveys_of
from minimax_nav.recording.autopilot.sorties import Sortie, sorties_of
from minimax_nav.recording.formats import files_in, log_format
from minimax_nav.recording.recording import Recording, RecordingError
from minimax_nav.recording.selector import Selector
from minimax_nav.recording.site import mission_round, usual_period

MAX_BYTES = 1_000_000_000


def read_logs(
    paths: Sequence[Path],
    readings: Sequence[Selector],
    now: float,
    mission: Mission | None = None,
    overrides: Mapping[str, str] | None = None,
) -> Recording:
    """Each log's sensor is the first of `readings` that it has. `now` is the Unix time.

    With no `mission`, one is made from the tracks, with `overrides` such as `sensor.threshold`.
    A file that cannot be used is named in the notes, unless none can.
    """
    top = paths[0] if len(paths) == 1 else Path(os.path.commonpath([p.absolute() for p in paths]))
    if mission and not mission.origin:
        raise RecordingError(
            f"{top}: has latitudes and longitudes, so the mission needs origin: {{lat, lon}}; "
            "or give no mission"
        )
    shelf = _Shelf(top, readings, now)
    for file in files_in(paths):
        shelf.add(file)
    shelf.check(mission.sensor.threshold if mission else (overrides or {}).get("sensor.threshold"))
    try:
        return _recording(top, shelf, mission, overrides or {})
    except InputError as cause:
        raise RecordingError(f"{top}: {cause}") from None


class _Shelf:
    """The flights of the files so far, and what there is to say of each file."""

    def __init__(self, top: Path, readings: Sequence[Selector], now: float) -> None:
        self.sorties: list[Sortie] = []
        self.sources: dict[str, tuple[str, str]] = {}  # of positions and readings, by log
        self._top, self._readings, self._now = top, readings, now
        self._raw = ""  # a sensor whose readings mean nothing without a threshold
        self._strangers: list[str] = []
        self._refusals: defaultdict[str, list[str]] = defaultdict(list)  # names, by cause
        self._remarks: defaultdict[str, list[str]] = defaultdict(list)

    def add(self, file: Path) -> None:
        inner = file != self._top
        name = str(file.absolute().relative_to(self._top.absolute())) if inner else file.name
        try:
            if not (kind := log_format(file)):
                self._strangers.append(name)
            elif (size := file.stat().st_size) > MAX_BYTES:
                raise InputError(f"is larger than the limit of {MAX_BYTES:,} bytes")
            elif not size:
                raise InputError("is empty")
            else:  # only the formats at hand need their libraries
                for log in import_module(f"{__package__}.{kind}").read(file, self._readings):
                    self._add_log(log, name, file.stat().st_mtime)
        except InputError as cause:
            self._refusals[str(cause)].append(name)
        except OSError as cause:
            self._refusals[f"cannot be read: {cause.strerror}"].append(name)

    def _add_log(self, log: Log, name: str, saved: float) -> None:
        name += "" if log.vehicle is None else f" (system {log.vehicle})"
        try:
            sorties, remarks = sorties_of(log, name, saved, self._now)
            if not any(np.isfinite(sortie.readings.values).any() for sortie in sorties):
                raise InputError(f"has no reading of {log.sensor} while it flew")
        except InputError as cause:
            self._refusals[str(cause)].append(name)
            return
        self.sorties += sorties
        self.sources[name] = log.position, log.sensor
        self._raw = log.sensor if log.needs_threshold else self._raw
        for remark in remarks:
            self._remarks[remark].append(name)

    def check(self, threshold: object) -> None:
        if not self.sorties:
            causes = [f"{listed(names)}: {cause}" for cause, names in self._refusals.items()]
            none = f"{self._top}: holds no PX4 .ulg, ArduPilot .bin or .tlog file"
            raise RecordingError("\n".join(causes[: choice.MAX_LISTED]) or none)
        if self._raw and threshold is None:
            values = np.concatenate([sortie.readings.values for sortie in self.sorties])
            low, usual, high = np.percentile(values[np.isfinite(values)], [0, 50, 100])
            raise RecordingError(
                f"{self._top}: reading is {self._raw}, which needs a threshold: give --above N or "
                f"--below N. In flight it runs from {low:g} to {high:g}, with a median of {usual:g}"
            )

    def notes(self) -> Iterator[str]:
        used = {sortie.name for sortie in self.sorties}
        for remark, names in self._remarks.items():
            if names := [name for name in names if name in used]:
                yield f"{listed(names)}: {remark}."
        for cause, names in self._refusals.items():
            yield f"Left out: {listed(names)}: {cause.partition('; allowed')[0]}."
        if self._strangers:
            yield f"Left out, as no autopilot's log: {listed(self._strangers)}."


def _recording(
    top: Path, shelf: _Shelf, given: Mission | None, overrides: Mapping[str, str]
) -> Recording:
    sorties, repeats = choice.once_each(shelf.sorties)
    if given and given.origin:
        sorties, elsewhere = choice.in_area(sorties, given, given.origin)
        if not sorties:
            raise InputError(f"has no position inside the mission's area. {elsewhere[0]}")
        period = usual_period([sortie.fixes.times for sortie in sorties])
        mission = given.changed(sample_time=period) if period > given.sample_time else given
    else:
        sorties, elsewhere = choice.at_one_site(sorties)
        times = [sortie.readings.times for sortie in sorties]
        mission = mission_round([sortie.fixes for sortie in sorties], times, overrides)
    assert mission.origin
    shelf.sorties = sorties
    positions, sensors = zip(*(shelf.sources[sortie.name] for sortie in sorties), strict=True)
    return Recording(
        top,
        [],
        mission,
        epoch=float(sorties[0].fixes.times[0]),
        sources={"position": listed(positions), "sensor": listed(sensors)},
        notes=(*shelf.notes(), *repeats, *elsewhere),
        has_task=given is not None,
        surveys=surveys_of(sorties, mission, mission.origin),
        labels=tuple(map(_label, sorties)),
        is_dated=True,
    )


def _label(sortie: Sortie) -> str:
    start = datetime.fromtimestamp(max(sortie.fixes.times[0], 0), timezone.utc)
    return f"{start:%Y-%m-%d %H:%M} UTC, {sortie.name}"
