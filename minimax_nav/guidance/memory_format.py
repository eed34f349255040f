"""A memory as bytes, for a file, a message or a recording."""

import json
import math
import struct
import zlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from minimax_nav.errors import InputError
from minimax_nav.guidance.memory_v1 import SPOT, migrated
from minimax_nav.mapping.erasure import Erasure
from minimax_nav.mapping.memory import Memory, in_order
from minimax_nav.mapping.share import ROW, Header, Share
from minimax_nav.mission.mission import Area, Origin
from minimax_nav.mission.sensor import MAX_PENALTY
from minimax_nav.settings import parse

MAGIC = b"MMXNAV\r\n"
VERSION = 3
_WITHOUT_ERASURES = 2  # is written where it will do, so that earlier readers can open it
MAX_BYTES = 128_000_000
MAX_HEADER_BYTES = 65_536

_START = struct.Struct("<8sII")  # magic, version, length of the JSON header
_CHECKSUM = struct.Struct("<I")
_FLOAT = np.dtype("<f8")
# The shares are listed outside the JSON header, whose limit would cap the size of a fleet.
_SHARE = np.dtype(
    [
        ("vehicle_id", "<u8"),
        ("passes", "<u8"),
        ("lat", "<f8"),  # NaN with no origin
        ("lon", "<f8"),
        ("cell", "<f8"),
        ("threshold", "<f8"),  # NaN with none
        ("below", "<u8"),
    ]
)
# A deletion has a row for each corner. `begins` is 2 at its first, and 1 at each further ring's.
_CORNER = np.dtype(
    [("begins", "<u8"), ("vehicle_id", "<i8")]
    + [(name, "<f8") for name in ("lat", "lon", "time", "x", "y")]
)
_ANY = -1e200, 1e200  # so that differences, and a position over a cell, stay finite
_SHARE_LIMITS = {"passes": (1, MAX_BYTES), "cell": (1e-9, _ANY[1]), "below": (0, 1)}
_PASS_LIMITS = dict.fromkeys(("x", "y", "time", "level"), _ANY) | {
    "alarms": (0, 1),
    "penalty": (0, MAX_PENALTY * (1 + 1e-9)),  # a mean may round up
    "serial": (0, 2**53),
}


class MemoryFileError(InputError):
    """A memory file cannot be read, trusted or written. The message names it."""


def encode(memory: Memory) -> bytes:
    vehicle = {name: np.asarray(array, _FLOAT) for name, array in sorted(memory.vehicle.items())}
    erasures = np.array([row for each in _ordered(memory) for row in _corners(each)], _CORNER)
    header = json.dumps(
        {
            "shares": len(memory.shares),
            "passes": memory.pass_count,
            "vehicle_id": memory.vehicle_id,
            "vehicle": {name: array.shape for name, array in vehicle.items()},
        }
        | ({"corners": len(erasures)} if len(erasures) else {})
    ).encode()
    listing = np.array([_entry(share) for share in memory.shares], _SHARE)
    arrays = (listing, *(share.rows for share in memory.shares), erasures, *vehicle.values())
    start = _START.pack(MAGIC, VERSION if len(erasures) else _WITHOUT_ERASURES, len(header))
    body = b"".join([start, header, *(array.tobytes() for array in arrays)])
    return body + _CHECKSUM.pack(zlib.crc32(body))


def decode(data: bytes, source: object) -> Memory:
    """The memory in `data`, or a `MemoryFileError` that names `source` and the cause."""
    try:
        return _unpack(*_open_envelope(data))
    except InputError as cause:
        raise MemoryFileError(f"{source}: {cause}") from None


def _entry(share: Share) -> tuple[float, ...]:
    vehicle_id, origin, cell, threshold, danger = share.header
    lat, lon = (origin.lat, origin.lon) if origin else (math.nan, math.nan)
    threshold = math.nan if threshold is None else threshold
    return vehicle_id, len(share.rows), lat, lon, cell, threshold, danger == "below"


def _ordered(memory: Memory) -> list[Erasure]:
    return sorted(memory.erasures, key=repr)


def _corners(erasure: Erasure) -> Iterator[tuple[float, ...]]:
    origin, rings, time, vehicle_id = erasure
    lat, lon = (origin.lat, origin.lon) if origin else (math.nan, math.nan)
    for number, ring in enumerate(rings):
        for index, corner in enumerate(ring):
            begins = 0 if index else 1 if number else 2
            yield begins, -1 if vehicle_id is None else vehicle_id, lat, lon, time, *corner


def _erasures(rows: np.ndarray) -> Iterator[Erasure]:
    _check_limits(rows, dict.fromkeys(("time", "x", "y"), _ANY), "deletion")
    if len(rows) and rows["begins"][0] != 2:
        raise InputError("its deletions begin in the middle of one")
    for part in np.split(rows, np.flatnonzero(rows["begins"] == 2))[1:]:
        _, vehicle_id, lat, lon, time, *_ = part[0].tolist()
        rings = np.split(part[["x", "y"]], np.flatnonzero(part["begins"]))[1:]
        corners = tuple(tuple(ring.tolist()) for ring in rings)
        yield Erasure(_origin(lat, lon), corners, time, None if vehicle_id < 0 else vehicle_id)


def _origin(lat: float, lon: float) -> Origin | None:
    return None if math.isnan(lat) else parse(Origin, {"lat": lat, "lon": lon}, "origin")


def _open_envelope(data: bytes) -> tuple[int, bytes, memoryview]:
    """The version, the header and the arrays' bytes, once the size and checksum are right."""
    if len(data) > MAX_BYTES:
        raise InputError(f"is larger than the limit of {MAX_BYTES:,} bytes")
    if not data.startswith(MAGIC):
        raise InputError("is not a minimax_nav memory file" + ("" if data else ": it is empty"))
    end = len(data) - _CHECKSUM.size
    body = memoryview(data)[:end]
    if end < _START.size or zlib.crc32(body) != _CHECKSUM.unpack_from(data, end)[0]:
        raise InputError("is damaged: its checksum is wrong, so it was cut short or altered")
    _, version, length = _START.unpack_from(data)
    if not 1 <= version <= VERSION:
        raise InputError(
            f"has format version {version}, and this minimax_nav reads 1 to {VERSION}; "
            "use the release that wrote it, or a newer one"
        )
    if length > MAX_HEADER_BYTES:
        raise InputError(f"is damaged: its header is over {MAX_HEADER_BYTES:,} bytes long")
    rest = body[_START.size :]
    return version, bytes(rest[:length]), rest[length:]


def _unpack(version: int, text: bytes, payload: memoryview) -> Memory:
    try:
        header = json.loads(text)
        if version == 1:
            area, vehicle_id = parse(Area, header["area"], "area"), None
            origin = None if header["origin"] is None else parse(Origin, header["origin"], "origin")
            spots, payload = _take(payload, SPOT, [header["spots"]])
        else:
            vehicle_id = _checked_id(header["vehicle_id"])
            listing, payload = _take(payload, _SHARE, [header["shares"]])
            rows, payload = _take(payload, ROW, [header["passes"]])
        corners, payload = _take(payload, _CORNER, [header["corners"] if version > 2 else 0])
        vehicle = {}
        for name, shape in header["vehicle"].items():
            vehicle[name], payload = _take(payload, _FLOAT, shape)
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as cause:
        raise InputError(f"is damaged: its header is wrong ({cause})") from None
    try:
        if len(payload):
            raise InputError("it holds more than its header lists")
        for name, array in vehicle.items():
            if not np.isfinite(array).all():
                raise InputError(f"the vehicle's {name!r} is not finite")
        shares = _from_spots(spots, area, origin) if version == 1 else _shares(listing, rows)
        memory = Memory(shares, vehicle, vehicle_id, frozenset(_erasures(corners)))
        if len({origin is None for origin in memory.origins}) > 1:
            raise InputError("only some of its shares have an origin")
    except InputError as cause:
        raise InputError(f"is damaged: {cause}") from None
    return memory


def _take(payload: memoryview, kind: np.dtype, shape: Any) -> tuple[np.ndarray, memoryview]:
    whole = all(type(side) is int and 0 <= side <= MAX_BYTES for side in shape)
    if not whole or (size := math.prod(shape) * kind.itemsize) > len(payload):
        raise ValueError("it lists an array that the file does not hold")
    return np.frombuffer(bytearray(payload[:size]), kind).reshape(shape), payload[size:]


def _checked_id(value: Any) -> int | None:
    if value is None or (type(value) is int and 0 < value < 2**64 and value % 2 == 0):
        return value
    raise ValueError("vehicle_id is neither null nor an even number above 0")


def _shares(listing: np.ndarray, rows: np.ndarray) -> tuple[Share, ...]:
    _check_limits(listing, _SHARE_LIMITS, "share")
    _check_limits(rows, _PASS_LIMITS, "pass")
    if listing["passes"].sum() != len(rows):
        raise InputError("its shares do not add up to its passes")
    shares, start = [], 0
    for vehicle_id, count, lat, lon, cell, threshold, below in listing.tolist():
        origin = _origin(lat, lon)
        sensor = None if math.isnan(threshold) else threshold, "below" if below else "above"
        share = Share(Header(vehicle_id, origin, cell, *sensor), rows[start : start + count])
        if share != Share.of(share.header, share.rows):
            raise InputError("its passes are out of order, repeated, or too many for a cell")
        shares.append(share)
        start += count
    if len({share.header for share in shares}) < len(shares):
        raise InputError("it lists a share twice")
    return in_order(shares)


def _from_spots(spots: np.ndarray, area: Area, origin: Origin | None) -> tuple[Share, ...]:
    slack = 1e-6 * max(area.size)
    limits = {
        "x": (area.x[0] - slack, area.x[1] + slack),
        "y": (area.y[0] - slack, area.y[1] + slack),
        "worst": (0, MAX_PENALTY),
        "sensed_at": _ANY,
        "clear_at": _ANY,
    }
    _check_limits(spots, limits, "spot")
    east, north = np.diff(spots["x"]), np.diff(spots["y"])
    if ((east < 0) | ((east == 0) & (north < 0))).any():
        raise InputError("its spots are out of order")
    share = migrated(spots, origin)
    return (share,) if len(share.rows) else ()


def _check_limits(rows: np.ndarray, limits: Mapping[str, tuple[float, float]], noun: str) -> None:
    for name, (low, high) in limits.items():
        values = rows[name]
        wrong = ~((values >= low) & (values <= high))
        if name == "level":
            wrong &= ~np.isnan(values)
        if wrong.any():
            raise InputError(f"a {noun}'s {name} is {values[wrong.argmax()]:g}")
