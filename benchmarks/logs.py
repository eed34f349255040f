"""`replay` of each kind of log, against its library's parse of the same messages.

Each figure is the processor time of a new process, children included, after its imports.
"""

import csv
import os
import resource
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from functools import partial
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from benchmarks import flight_logs
from benchmarks.flight_logs import CLEAR, JAMMED, Trip
from benchmarks.measure import Row
from minimax_nav.zones.geo import to_lat_lon

SIZES = (20, 200)  # MB
TARGET = 1 / 1.5
SIDE, LANES, SPEED = 1000.0, 20, 10.0  # of the survey: m, lanes, m/s
MISSION = (
    "{origin: {lat: 47, lon: 8}, area: {x: [-100, 1100], y: [-100, 1100]}, speed: 10, "
    "goal: {x: 1050, y: 1050, radius: 20}}"
)
_IMPORTS = "cli.replay recording.replay recording.autopilot.logs report.page sim.scenario"


def survey(seconds: float, rate: int = 5) -> Trip:
    """Lanes to and fro over a jammer, at `rate` Hz."""
    times = 10 + np.arange(round(rate * seconds)) / rate
    lanes = SPEED * (times - 10) / SIDE
    east, north = (SIDE * np.arccos(np.cos(np.pi * n)) / np.pi for n in (lanes, lanes / LANES))
    jammed = np.hypot(east - 600, north - 400) < 150
    satellites = np.where(jammed, JAMMED, CLEAR) + np.random.default_rng(0).integers(
        2, size=len(times)
    )
    always = np.ones(len(times), bool)
    return Trip(times, np.column_stack([east, north]), always, always, satellites)


def _pyulog(path: Path) -> None:
    topics = ["vehicle_global_position", "vehicle_gps_position", "vehicle_land_detected"]
    import_module("pyulog").ULog(str(path), topics)


def _pymavlink(kinds: list[str], path: Path) -> None:
    log = import_module("pymavlink.mavutil").mavlink_connection(str(path))
    while log.recv_match(type=kinds):
        pass


def _csv(path: Path) -> None:
    with path.open(newline="") as file:
        rows = csv.reader(file)
        next(rows)
        for row in rows:
            float(row[0]), float(row[1]), float(row[2]), float(row[3])


def _loadtxt(path: Path) -> None:
    np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(4))


def _write_csv(path: Path, trip: Trip, filler: int) -> Path:
    """`filler` is the number of other columns."""
    rows = np.column_stack([trip.times, *to_lat_lon(trip.home, *trip.places.T), trip.satellites])
    header = "t,lat,lon,satellites" + ",other" * filler
    np.savetxt(path, rows, "%.10g,%.10g,%.10g,%d" + ",-0.1234567" * filler, header=header)
    return path


class Format(NamedTuple):
    suffix: str
    write: Callable[..., Path]
    reading: str
    library: str
    parse: Callable[[Path], None]
    filler: int  # other messages, or columns, in each sample
    rate: int = 5


# The fillers give about the bytes a second of a real PX4 log (37 kB) and a real ArduPilot one
# (12 kB), and a full link at 57,600 baud. The wide CSV is like an export of one PX4 topic.
FORMATS = {
    "`.ulg`": Format(
        ".ulg",
        flight_logs.write_ulog,
        "vehicle_gps_position.satellites_used",
        "pyulog",
        _pyulog,
        127,
    ),
    "`.bin`": Format(
        ".bin",
        flight_logs.write_dataflash,
        "GPS.NSats",
        "pymavlink",
        partial(_pymavlink, ["POS", "GPS", "EV"]),
        60,
    ),
    "`.tlog`": Format(
        ".tlog",
        flight_logs.write_tlog,
        "GPS_RAW_INT.satellites_visible",
        "pymavlink",
        partial(_pymavlink, ["GLOBAL_POSITION_INT", "GPS_RAW_INT", "HEARTBEAT"]),
        25,
    ),
    **{
        f"CSV of {width} columns at {rate} Hz": Format(
            ".csv", _write_csv, "satellites", "csv", _csv, width - 4, rate
        )
        for width, rate in ((40, 10), (4, 50), (4, 5))
    },
}


def _replay(*words: object) -> None:
    with Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere):
        if import_module("minimax_nav.cli").main(["replay", *map(str, words)]):
            raise AssertionError(f"replay failed: {words}")


def _timed(ours: bool, work: Callable[..., None], *arguments: Any) -> tuple[float, float]:
    os.environ["MAVLINK20"] = "1"
    for name in ("pyulog", "pymavlink.DFReader"):
        import_module(name)
    for name in _IMPORTS.split() * ours:
        import_module(f"minimax_nav.{name}")
    before = sum(os.times()[:4])
    work(*arguments)
    peaks = (resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(os.times()[:4]) - before, max(usage.ru_maxrss for usage in peaks) / 1e3


def _apart(work: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments, **options).result()


def run() -> Iterator[Row]:
    with TemporaryDirectory() as name:
        mission, memory = Path(name, "mission.yaml"), Path(name, "memory")
        mission.write_text(MISSION)

        def ours(*words: object) -> tuple[float, float]:
            memory.unlink(missing_ok=True)
            return _apart(_timed, True, _replay, *words, "--below", 9, "--memory", memory)

        for kind, (suffix, write, reading, library, parse, filler, hertz) in FORMATS.items():
            path = Path(name, f"flight{suffix}")
            # A late stretch, since in text the later times are longer.
            sample = survey(100, hertz)
            sample = sample.but(times=sample.times + 100_000)
            rate = write(path, sample, filler=filler).stat().st_size / 100
            for size in SIZES:
                flown = size * 1e6 / rate
                _apart(write, path, survey(flown, hertz), filler=filler)
                work = f"{kind}, {size} MB, {flown / 3600:.3g} h"
                peer, _ = _apart(_timed, False, parse, path)
                target = TARGET if size == SIZES[-1] else None
                seconds, peak = ours(path, "--reading", reading)
                yield Row(work, seconds, "s", library, peer, target)
                if target:
                    yield Row(f"{work}: peak memory", peak, "MB")
                    if suffix == ".csv":
                        fastest, _ = _apart(_timed, False, _loadtxt, path)
                        yield Row(work, seconds, "s", "numpy.loadtxt", fastest)
                    seconds, _ = ours(path, "--reading", reading, "--mission", mission)
                    yield Row(f"{work}, with a mission", seconds, "s", library, peer, target)
                    seconds, _ = ours(path, "--reading", reading, "--report", Path(name, "r.html"))
                    yield Row(f"{work}, with a report", seconds, "s", library, peer)
            path.unlink()
