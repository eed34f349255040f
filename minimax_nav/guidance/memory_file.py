"""The memory file: its format, saving it safely, and keeping it up to date in flight."""

import fcntl
import json
import logging
import math
import os
import shutil
import struct
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from time import sleep
from typing import TYPE_CHECKING, Any

import numpy as np

from minimax_nav.errors import InputError
from minimax_nav.guidance.command import Command, Status
from minimax_nav.mapping.memory import SPOT, Memory, MemoryMismatch
from minimax_nav.mission.mission import Area, Mission, Origin
from minimax_nav.mission.sensor import MAX_PENALTY
from minimax_nav.settings import parse, plain

if TYPE_CHECKING:
    from minimax_nav.guidance.navigator import Navigator

log = logging.getLogger(__name__)

MAGIC = b"MMXNAV\r\n"
VERSION = 1
MAX_BYTES = 128_000_000
MAX_HEADER_BYTES = 65_536
LOCK_WAIT = 20.0  # seconds

_START = struct.Struct("<8sII")  # magic, version, length of the JSON header
_CHECKSUM = struct.Struct("<I")
_FLOAT = np.dtype("<f8")
_LOCK_POLL = 0.005


class MemoryFileError(InputError):
    """A memory file cannot be read, trusted or written. The message names it."""


def encode(memory: Memory) -> bytes:
    vehicle = {name: np.asarray(array, _FLOAT) for name, array in sorted(memory.vehicle.items())}
    header = json.dumps(
        {
            "area": plain(memory.area),
            "origin": plain(memory.origin),
            "spots": len(memory.spots),
            "vehicle": {name: array.shape for name, array in vehicle.items()},
        }
    ).encode()
    arrays = (np.asarray(memory.spots, SPOT), *vehicle.values())
    start = _START.pack(MAGIC, VERSION, len(header))
    body = b"".join([start, header, *(array.tobytes() for array in arrays)])
    return body + _CHECKSUM.pack(zlib.crc32(body))


def decode(data: bytes, source: object) -> Memory:
    """The memory in `data`, or a `MemoryFileError` that names `source` and the cause."""
    try:
        memory = _unpack(*_open_envelope(data))
        _check_values(memory)
    except InputError as cause:
        raise MemoryFileError(f"{source}: {cause}") from None
    return memory


def _open_envelope(data: bytes) -> tuple[bytes, memoryview]:
    """The header and the arrays' bytes, once the size, version and checksum are right."""
    if len(data) > MAX_BYTES:
        raise InputError(f"is larger than the limit of {MAX_BYTES:,} bytes")
    if not data.startswith(MAGIC):
        raise InputError("is not a minimax_nav memory file" + ("" if data else ": it is empty"))
    end = len(data) - _CHECKSUM.size
    body = memoryview(data)[:end]
    if end < _START.size or zlib.crc32(body) != _CHECKSUM.unpack_from(data, end)[0]:
        raise InputError("is damaged: its checksum is wrong, so it was cut short or altered")
    _, version, length = _START.unpack_from(data)
    if version != VERSION:
        raise InputError(
            f"has format version {version}, and this minimax_nav reads version {VERSION}; "
            "use the release that wrote it, or a newer one"
        )
    if length > MAX_HEADER_BYTES:
        raise InputError(f"is damaged: its header is over {MAX_HEADER_BYTES:,} bytes long")
    return bytes(body[_START.size : _START.size + length]), body[_START.size + length :]


def _unpack(text: bytes, payload: memoryview) -> Memory:
    try:
        header = json.loads(text)
        area = parse(Area, header["area"], "area")
        origin = None if header["origin"] is None else parse(Origin, header["origin"], "origin")
        spots, payload = _take(payload, SPOT, [header["spots"]])
        vehicle = {}
        for name, shape in header["vehicle"].items():
            vehicle[name], payload = _take(payload, _FLOAT, shape)
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as cause:
        raise InputError(f"is damaged: its header is wrong ({cause})") from None
    if len(payload):
        raise InputError("is damaged: it holds more than its header lists")
    return Memory(area, origin, spots, vehicle)


def _take(payload: memoryview, kind: np.dtype, shape: Any) -> tuple[np.ndarray, memoryview]:
    whole = all(type(side) is int and 0 <= side <= MAX_BYTES for side in shape)
    if not whole or (size := math.prod(shape) * kind.itemsize) > len(payload):
        raise ValueError("it lists an array that the file does not hold")
    return np.frombuffer(bytearray(payload[:size]), kind).reshape(shape), payload[size:]


def _check_values(memory: Memory) -> None:
    spots, area = memory.spots, memory.area
    slack = 1e-6 * max(area.size)
    largest = np.finfo(float).max
    limits = {
        "x": (area.x[0] - slack, area.x[1] + slack),
        "y": (area.y[0] - slack, area.y[1] + slack),
        "worst": (0, MAX_PENALTY),
        "sensed_at": (-largest, largest),
        "clear_at": (-largest, largest),
    }
    for name, (low, high) in limits.items():
        values = spots[name]
        wrong = ~((values >= low) & (values <= high))
        if wrong.any():
            raise InputError(f"is damaged: a spot's {name} is {values[wrong.argmax()]:g}")
    east, north = np.diff(spots["x"]), np.diff(spots["y"])
    if ((east < 0) | ((east == 0) & (north < 0))).any():
        raise InputError("is damaged: its spots are out of order")
    for name, array in memory.vehicle.items():
        if not np.isfinite(array).all():
            raise InputError(f"is damaged: the vehicle's {name!r} is not finite")


def load(path: str | PathLike[str], place: Mission | Memory | None = None) -> Memory:
    """Read and check a file. With `place`, it must also be of that area and origin."""
    file = Path(path)
    try:
        if file.exists() and not file.is_file():
            raise MemoryFileError(f"{path}: is not an ordinary file")
        if file.stat().st_size > MAX_BYTES:
            raise MemoryFileError(f"{path}: is larger than the limit of {MAX_BYTES:,} bytes")
        memory = decode(file.read_bytes(), path)
        if place is not None:
            memory.check_place(place.area, place.origin)
    except OSError as cause:
        raise MemoryFileError(f"{path}: cannot be read: {cause.strerror}") from None
    except MemoryMismatch as cause:
        raise MemoryMismatch(f"{path}: {cause}") from None
    return memory


def load_if_present(path: str | PathLike[str], place: Mission | Memory) -> Memory | None:
    """As `load`, but None if nothing has been saved there yet."""
    # os.path.exists never raises, which Path.exists does in a folder that cannot be searched.
    return load(path, place) if os.path.exists(path) else None  # noqa: PTH110


def save(path: str | PathLike[str], memory: Memory, *, replace: bool = False) -> Memory:
    """Add `memory` to the file, atomically and durably, and return what the file now holds.

    Zones already in the file are kept unless `replace` is set, so two processes can share it.
    A damaged file, or one of another area, raises and is left as it is.
    """
    file = Path(os.path.realpath(path))
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with _locked(file.parent) as folder:
            old = load_if_present(path, memory)
            whole = memory if old is None or replace else memory.merged(old)
            data = encode(whole)
            decode(data, f"{path}: not saved, as the result")
            _swap_in(file, data)
            os.fsync(folder)
    except OSError as cause:
        raise MemoryFileError(f"{path}: cannot be saved: {cause.strerror or cause}") from None
    return whole


@contextmanager
def _locked(folder: Path) -> Iterator[int]:
    """Locks the folder, since the file is replaced. The kernel unlocks when a process dies."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        for _ in range(round(LOCK_WAIT / _LOCK_POLL)):
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                sleep(_LOCK_POLL)
        else:
            raise TimeoutError("another process keeps its folder locked")
        yield descriptor
    finally:
        os.close(descriptor)


def _swap_in(file: Path, data: bytes) -> None:
    # One fixed name is safe under the lock, and kills cannot pile up leftovers.
    draft = file.with_name(f".{file.name}.saving")
    draft.unlink(missing_ok=True)
    try:
        with draft.open("xb") as stream:
            with suppress(OSError):  # a first save, or a FAT card, has no mode to keep
                shutil.copymode(file, draft)
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


class MemoryKeeper:
    """Loads a file at the start, and saves to it on a thread of its own.

    Construction raises for a damaged file or one of another area. A failed save never raises:
    it sets `problem`, tells `warn` once, and is tried again a period later.
    Call every method from the thread that owns the navigator.
    """

    def __init__(
        self,
        path: str | PathLike[str],
        mission: Mission,
        period: float = 10.0,
        warn: Callable[[str], object] = log.warning,
    ) -> None:
        self.path = Path(path).expanduser()
        self.loaded = load_if_present(self.path, mission)
        self.problem = ""  # why the latest save failed
        self._period, self._warn = period, warn
        self._writer = ThreadPoolExecutor(1, "memory")
        self._latest: Future[str] | None = None
        self._due: float | None = None
        self._revision: int | None = None
        self._arrived = False
        self._replace = False

    def tend(self, now: float, navigator: "Navigator", command: Command) -> None:
        """Call often. Starts a save on arrival, and once a period if there is anything new."""
        was_arrived, self._arrived = self._arrived, command.status is Status.ARRIVED
        if self._due is None or self._due > now + self._period:
            self._due = now + self._period
        if self._arrived and not was_arrived:
            self.save(navigator)
        elif now >= self._due and (self._latest is None or self._latest.done()):
            self._due = now + self._period
            if self.problem or navigator.revision != self._revision:
                self.save(navigator)

    def save(self, navigator: "Navigator", *, replace: bool = False) -> "Future[str]":
        """Start a save. Its result is "" or the problem. Use `replace` after `reset`."""
        self._revision = navigator.revision
        self._latest = self._writer.submit(self._write, navigator.memory(), replace)
        return self._latest

    def close(self, navigator: "Navigator | None" = None) -> str:
        """Save once more, wait for the disk, and return "" or the problem."""
        if navigator is not None:
            self.save(navigator)
        self._writer.shutdown()
        return self.problem

    def _write(self, memory: Memory, replace: bool) -> str:
        # A reset that could not be written must not be undone by the next save's merge.
        self._replace |= replace
        try:
            save(self.path, memory, replace=self._replace)
            self._replace, self.problem = False, ""
        except InputError as error:
            known, self.problem = self.problem, str(error)
            if self.problem != known:
                self._warn(self.problem)
        return self.problem
