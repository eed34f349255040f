"""What is taken from one vehicle's log, whatever its format."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from minimax_nav.errors import InputError
from minimax_nav.recording.selector import Selector

Item = TypeVar("Item")
FIX_3D = 3  # the least GPS status that counts, in PX4's, ArduPilot's and MAVLink's numbering
DAMAGED = "is damaged in places, which are left out"


class Series(NamedTuple):
    times: np.ndarray  # seconds on the log's clock
    values: np.ndarray  # a row for each time

    def where(self, rows: np.ndarray | slice) -> "Series":
        return Series(self.times[rows], self.values[rows])


NOTHING = Series(np.empty(0), np.empty(0))


@dataclass(frozen=True, eq=False)
class Log:
    fixes: Series  # latitude and longitude, in degrees
    readings: Series  # NaN for none
    flying: Series  # whether it is off the ground from each time on; empty if the log does not say
    epoch: float  # the Unix time at which the log's clock read 0, if it says
    position: str  # where the fixes came from
    sensor: str  # and the readings
    notes: tuple[str, ...] = ()  # each the rest of a sentence that begins with the log's name
    vehicle: int | None = None  # its system id, in a log that has several
    needs_threshold: bool = True  # False for readings that may be plain penalties


def fixes_of(times: np.ndarray, lat: np.ndarray, lon: np.ndarray, good: np.ndarray) -> Series:
    """Autopilots write zeros until they have a fix."""
    on_earth = (np.abs(lat) <= 90) & (np.abs(lon) <= 180) & ((lat != 0) | (lon != 0))
    return Series(times, np.column_stack([lat, lon])).where(good & on_earth)


def spelt(name: str, names: Iterable[str]) -> str | None:
    """The one of `names` that it is, with case heeded only where that tells two apart."""
    alike = [other for other in names if other.lower() == name.lower()]
    return name if name in alike else next(iter(alike), None)


def chosen(readings: Sequence[Selector], messages: Iterable[str], example: str) -> Selector:
    """The first of `readings` whose message the log has, spelt as the log does."""
    names = sorted(messages)
    for reading in readings:
        if name := spelt(reading.source, names):
            return reading._replace(source=name)
    if not readings:
        raise InputError(
            f"name the sensor, as in --reading {example}; the log has {', '.join(names) or 'none'}"
        )
    given = " or ".join(reading.source for reading in readings)
    raise readings[0].refusal(f"the log has no message {given}", names, readings[0].source)


def one_instance(reading: Selector, instances: Mapping[str, Item]) -> tuple[Item, tuple[str, ...]]:
    """The sensor that is named, or else the first, with a note if there are others."""
    names = [f"{reading.source}[{key}]" if key else reading.source for key in instances]
    if reading.instance is None:
        note = f"has {', '.join(names)}, of which the first is read"
        return next(iter(instances.values())), (note,) * (len(names) > 1)
    if reading.instance not in instances:
        raise reading.refusal(f"the log has no {reading.source}[{reading.instance}]", names)
    return instances[reading.instance], ()
