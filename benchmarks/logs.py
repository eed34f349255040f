"""`replay` of each kind of log, against its library's parse of the same messages.

Each figure is the processor time of a new process, children included, after its imports.
"""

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
from typing import Any

import numpy as np

from benchmarks import flight_logs
from benchmarks.flight_logs import CLEAR, JAMMED, Trip
from benchmarks.measure import Row

SIZES = (20, 200)  # MB
TARGET = 1 / 1.5
SIDE, LANES, SPEED = 1000.0, 20, 10.0  # of the survey: m, lanes, m/s
MISSION = (
    "{origin: {lat: 47, lon: 8}, area: {x: [-100, 1100], y: [-100, 1100]}, speed: 10, "
    "goal: {x: 1050, y: 1050, radius: 20}}"
)
_IMPORTS = "cli.replay recording.replay recording.autopilot.logs report.page sim.scenario"


def survey(seconds: float) -> Trip:
    """Lanes to and fro over a jammer, at 5 Hz."""
    times = 10 + np.arange(round(5 * seconds)) / 5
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


# Writer, sensor, peer, and the other messages in each sample. Those give about the bytes a second
# of a real PX4 log (37 kB) and a real ArduPilot one (12 kB), and a full link at 57,600 baud.
FORMATS: dict[str, tuple[Callable[..., Path], str, str, Callable[[Path], None], int]] = {
    ".ulg": (
        flight_logs.write_ulog,
        "vehicle_gps_position.satellites_used",
        "pyulog",
        _pyulog,
        127,
    ),
    ".bin": (
        flight_logs.write_dataflash,
        "GPS.NSats",
        "pymavlink",
        partial(_pymavlink, ["POS", "GPS", "EV"]),
        60,
    ),
    ".tlog": (
        flight_logs.write_tlog,
        "GPS_RAW_INT.satellites_visible",
        "pymavlink",
        partial(_pymavlink, ["GLOBAL_POSITION_INT", "GPS_RAW_INT", "HEARTBEAT"]),
        25,
    ),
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


def _write_csv(path: Path, trip: Trip) -> None:
    np.savetxt(
        path, np.array(list(trip.rows()))[:, [0, 1, 2, 5]], "%.10g", ",", header="t,lat,lon,reading"
    )


def run() -> Iterator[Row]:
    with TemporaryDirectory() as name:
        mission, memory = Path(name, "mission.yaml"), Path(name, "memory")
        mission.write_text(MISSION)

        def ours(*words: object) -> tuple[float, float]:
            memory.unlink(missing_ok=True)
            return _apart(_timed, True, _replay, *words, "--below", 9, "--memory", memory)

        for suffix, (write, reading, library, parse, filler) in FORMATS.items():
            path = Path(name, f"flight{suffix}")
            rate = write(path, survey(100), filler=filler).stat().st_size / 100
            for size in SIZES:
                flown = size * 1e6 / rate
                _apart(write, path, survey(flown), filler=filler)
                work = f"`{suffix}`, {size} MB, {flown / 3600:.2g} h"
                peer, _ = _apart(_timed, False, parse, path)
                target = TARGET if size == SIZES[-1] else None
                seconds, peak = ours(path, "--reading", reading)
                yield Row(work, seconds, "s", library, peer, target)
                if target:
                    yield Row(f"{work}: peak memory", peak, "MB")
                    seconds, _ = ours(path, "--reading", reading, "--mission", mission)
                    yield Row(f"{work}, with a mission", seconds, "s", library, peer, target)
                    seconds, _ = ours(path, "--reading", reading, "--report", Path(name, "r.html"))
                    yield Row(f"{work}, with a report", seconds, "s", library, peer)
            path.unlink()
        for rows in (10_000, 100_000):
            _write_csv(path := Path(name, "flight.csv"), survey(rows / 5))
            seconds, peak = ours(path)
            yield Row(f"CSV, {rows:,} rows", seconds)
        yield Row(f"CSV, {rows:,} rows: peak memory", peak, "MB")
