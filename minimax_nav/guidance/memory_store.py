"""Loading a memory from a file, and saving it safely."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from time import sleep

from minimax_nav.files import write_whole
from minimax_nav.guidance.memory_format import MAX_BYTES, MemoryFileError, decode, encode
from minimax_nav.mapping.memory import Memory, MemoryMismatch
from minimax_nav.mission.mission import Mission

LOCK_WAIT = 20.0  # seconds
_LOCK_POLL = 0.005


def load(path: str | PathLike[str], place: Mission | Memory | None = None) -> Memory:
    """Read and check a file. With `place`, its passes must also fit that frame."""
    file = Path(path)
    try:
        if file.exists() and not file.is_file():
            raise MemoryFileError(f"{path}: is not an ordinary file")
        if file.stat().st_size > MAX_BYTES:
            raise MemoryFileError(f"{path}: is larger than the limit of {MAX_BYTES:,} bytes")
        memory = decode(file.read_bytes(), path)
        if place is not None:
            memory.check_place(place)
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

    Passes already in the file are kept unless `replace` is set, so two processes can share it.
    A damaged file, or one that cannot be placed, raises and is left as it is.
    """
    file = Path(os.path.realpath(path))
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with _locked(file.parent):
            old = load_if_present(path, memory)
            whole = memory if old is None or replace else memory.merged(old)
            data = encode(whole)
            decode(data, f"{path}: not saved, as the result")
            write_whole(file, data, alone=True)
    except OSError as cause:
        raise MemoryFileError(f"{path}: cannot be saved: {cause.strerror or cause}") from None
    return whole


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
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
        yield
    finally:
        os.close(descriptor)
