"""Logs of each autopilot format, written from one description of a flight; for tests too."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from pymavlink.dialects.v20 import ardupilotmega as mav
from pyulog import ULog

from minimax_nav.mission.mission import Origin
from minimax_nav.zones.geo import to_lat_lon

HOME = Origin(47.0, 8.0)
BOOTED = 1.7e9  # the Unix time
GPS_EPOCH = 315_964_800 - 18  # as a Unix time, less the leap seconds since
CLEAR, JAMMED = 14, 5  # satellites


@dataclass(frozen=True)
class Trip:
    """The arrays have a row for each sample."""

    times: np.ndarray  # seconds since boot
    places: np.ndarray  # metres from `home`
    fixed: np.ndarray
    flying: np.ndarray
    satellites: np.ndarray
    home: Origin = HOME
    booted: float = BOOTED  # 0 if the receiver never told

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """Time, latitude, longitude, fix, flying and satellites."""
        lat, lon = to_lat_lon(self.home, *self.places.T)
        columns = self.times, lat * self.fixed, lon * self.fixed, self.fixed, self.flying
        return zip(*(column.tolist() for column in (*columns, self.satellites)), strict=True)

    def but(self, **changes: Any) -> "Trip":
        return replace(self, **changes)

    def only(self, rows: slice) -> "Trip":
        names = ("times", "places", "fixed", "flying", "satellites")
        return self.but(**{name: getattr(self, name)[rows] for name in names})


def trip(north: float = 0.0, **changes: Any) -> Trip:
    """No fix until 14 s, and few satellites until the take-off at 20 s.

    It then flies 300 m east in 30 s, and is jammed from 100 m to 200 m.
    """
    times = np.arange(50, 276) / 5
    east = 10 * (times - 20).clip(0, 30)
    jammed = (times < 20) | ((east > 100) & (east <= 200))
    places = np.column_stack([east, np.full(len(east), north)])
    flying = (times >= 20) & (times < 50)
    return Trip(times, places, times >= 14, flying, np.where(jammed, JAMMED, CLEAR)).but(**changes)


def _ulog_message(kind: str, body: bytes) -> bytes:
    return struct.pack("<HB", len(body), ord(kind)) + body


def write_ulog(path: Path, trip: Trip, old: bool = False, filler: int = 0) -> Path:
    """`old` has only a receiver's whole-number degrees. `filler` is other messages per sample."""
    degrees = "int32_t lat;int32_t lon" if old else "double latitude_deg;double longitude_deg"
    formats = {
        "vehicle_gps_position": f"uint64_t time_utc_usec;{degrees};uint8_t fix_type;"
        "uint8_t satellites_used",
        "vehicle_land_detected": "bool landed",
        "sensor_mag": "float[3] field",
        "vehicle_global_position": "double lat;double lon",
        "sensor_combined": "float[11] values",
        "never_sent": "float value",
    }
    parts = [b"ULog\x01\x12\x35\x01" + bytes(8)]
    for name, fields in formats.items():
        parts.append(_ulog_message("F", f"{name}:uint64_t timestamp;{fields};".encode()))
    for key, (name, instance) in enumerate([*((name, 0) for name in formats), ("sensor_mag", 1)]):
        parts.append(_ulog_message("A", struct.pack("<BH", instance, key) + name.encode()))
    for time, lat, lon, fixed, flying, satellites in trip.rows():
        place = (round(lat * 1e7), round(lon * 1e7)) if old else (lat, lon)
        utc = round((trip.booted + time) * 1e6) * bool(fixed and trip.booted)
        for key, count, layout, *values in (
            (0, 1, "QiiBB" if old else "QddBB", utc, *place, 3 * fixed, satellites),
            (1, 1, "?", not flying),
            (2, 1, "3f", 3, 0, 4),
            (6, 1, "3f", 0, 6, 8),
            (3, fixed and not old, "dd", lat, lon),
            (4, filler, "44x"),
        ):
            body = struct.pack(f"<HQ{layout}", key, round(time * 1e6), *values)
            parts.append(_ulog_message("D", body) * count)
        parts.append(_ulog_message("S", ULog.SYNC_BYTES))
    path.write_bytes(b"".join(parts))
    return path


class _Dataflash:
    CODES = str.maketrans({"L": "i", "c": "h", "n": "4s", "N": "16s", "Z": "64s"})

    def __init__(self) -> None:
        self.parts, self._kinds = [], {"FMT": (128, struct.Struct("<BB4s16s64s"))}
        self.add("FMT", 128, 89, b"FMT", b"BBnNZ", b"Type,Length,Name,Format,Columns")

    def define(self, name: str, codes: str, columns: str) -> int:
        key, layout = len(self._kinds), struct.Struct(f"<{codes.translate(self.CODES)}")
        self._kinds[name] = key, layout
        self.add("FMT", key, layout.size + 3, name.encode(), codes.encode(), columns.encode())
        return key

    def add(self, name: str, *values: Any, count: int = 1) -> None:
        key, layout = self._kinds[name]
        self.parts.append((bytes([0xA3, 0x95, key]) + layout.pack(*values)) * count)


def write_dataflash(
    path: Path, trip: Trip, old: bool = False, plane: bool = False, filler: int = 0
) -> Path:
    """With two receivers, of which the second has one satellite more.

    `old` has one receiver, no estimate, times in milliseconds, and events with no time.
    """
    log = _Dataflash()
    log.define("MSG", "Z", "Message")
    log.add("MSG", b"ArduPlane V4.6" if plane else b"ArduCopter V4.6")
    if old:
        log.define("GPS", "BIHBcLLI", "Status,TimeMS,Week,NSats,HDop,Lat,Lng,T")
        log.define("EV", "B", "Id")
    else:
        gps = log.define("GPS", "QBBIHBcLL", "TimeUS,I,Status,GMS,GWk,NSats,HDop,Lat,Lng")
        log.define("FMTU", "QBNN", "TimeUS,FmtType,UnitIds,MultIds")
        log.add("FMTU", 0, gps, b"s#-------", b"F--------")
        log.define("EV", "QB", "TimeUS,Id")
    log.define("POS", "QLL", "TimeUS,Lat,Lng")
    log.define("STAT", "QB", "TimeUS,isFlying")
    log.define("IMU", "Qfffffff", "TimeUS,GyrX,GyrY,GyrZ,AccX,AccY,AccZ,T")
    was_flying = False
    for time, lat, lon, fixed, flying, satellites in trip.rows():
        micros, place, status = round(time * 1e6), (round(lat * 1e7), round(lon * 1e7)), 3 * fixed
        since = round((trip.booted + time - GPS_EPOCH) * 1e3) * bool(fixed and trip.booted)
        week, millis = divmod(since, 604_800_000)
        if plane:
            log.add("STAT", micros, flying)
        elif flying != was_flying:
            log.add("EV", *(() if old else (micros,)), 28 if flying else 18)
        was_flying = flying
        if old:
            log.add("GPS", status, millis, week, satellites, 145, *place, micros // 1000)
            continue
        for unit in (0, 1):
            log.add("GPS", micros, unit, status, millis, week, satellites + unit, 145, *place)
        log.add("POS", micros, *place, count=fixed)
        log.add("IMU", micros, 0, 0, 0, 0, 6, 8, 40, count=filler + 1)
    path.write_bytes(b"".join(log.parts))
    return path


def tlog_records(
    trip: Trip, system: int = 1, version: int = 2, signed: bool = False, filler: int = 0
) -> Iterator[bytes]:
    """With a ground station that sends its own position, and a radio."""
    senders = [mav.MAVLink(None, *ids) for ids in ((system, 1), (255, 190), (51, 68))]
    vehicle, station, radio = senders
    vehicle.signing.secret_key, vehicle.signing.sign_outgoing = bytes(32), signed
    other = vehicle.attitude_encode(1, 1, 1, 1, 1, 1, 1).pack(vehicle)
    for number, (time, lat, lon, fixed, flying, satellites) in enumerate(trip.rows()):
        place, millis = (round(lat * 1e7), round(lon * 1e7)), round(time * 1e3)
        sent = [
            (vehicle, vehicle.global_position_int_encode(millis, *place, *[1] * 6)),
            (vehicle, vehicle.gps_raw_int_encode(0, 3 * fixed, *place, *[1] * 5, satellites)),
        ]
        if number % 5 == 0:
            state = mav.MAV_STATE_ACTIVE if flying else mav.MAV_STATE_STANDBY
            sent[:0] = [
                (vehicle, vehicle.heartbeat_encode(2, 3, mav.MAV_MODE_FLAG_SAFETY_ARMED, 0, state)),
                (vehicle, vehicle.named_value_float_encode(millis, b"WIND", 7)),
                (vehicle, vehicle.named_value_float_encode(millis, b"PENALTY", satellites < 9)),
                (station, station.heartbeat_encode(6, mav.MAV_AUTOPILOT_INVALID, 0, 0, 4)),
                (station, station.global_position_int_encode(0, 10**7, 10**7, *[0] * 6)),
                (radio, radio.radio_status_encode(200, 10 * satellites % 256, *[0] * 5)),
            ]
        stamp = round((trip.booted + time) * 1e6).to_bytes(8, "big")
        yield from (stamp + message.pack(sender, version == 1) for sender, message in sent)
        yield (stamp + other) * filler


def write_tlog(path: Path, trip: Trip, **options: Any) -> Path:
    path.write_bytes(b"".join(tlog_records(trip, **options)))
    return path
