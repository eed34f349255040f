"""Tells the kinds of recording apart, with no need of the libraries that read them."""

from collections.abc import Iterable
from pathlib import Path

MCAP, SQLITE, ZSTD = b"\x89MCAP0\r\n", b"SQLite f", b"\x28\xb5\x2f\xfd"
JOURNAL_PROFILE = "minimax_nav"
# By the module of `autopilot` that reads each. A .tlog has no mark.
_LOG_MARKS = {b"ULog\x01\x12\x35": "ulog", b"\xa3\x95\x80": "dataflash"}
_LOG_SUFFIXES = {".ulg": "ulog", ".bin": "dataflash", ".tlog": "tlog"}


def magic(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(8)


def is_journal(path: Path) -> bool:
    """An MCAP file's first record, after an opcode and two lengths, begins with its profile."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(64)
    return start[:8] == MCAP and start[21:].startswith(JOURNAL_PROFILE.encode())


def is_bag(path: Path) -> bool:
    named = path.suffix in (".mcap", ".db3", ".bag", ".zstd") or path.name == "metadata.yaml"
    return named or path.is_dir() or (path.is_file() and magic(path) in (MCAP, SQLITE))


def log_format(path: Path) -> str | None:
    """Of an autopilot's log: by its first bytes, or else by its name."""
    if not path.is_file():
        return None
    start = magic(path)
    marked = (kind for mark, kind in _LOG_MARKS.items() if start.startswith(mark))
    return next(marked, _LOG_SUFFIXES.get(path.suffix.lower()))


def has_logs(path: Path) -> bool:
    """Whether it is an autopilot's log, or a folder of them that is not a bag."""
    if not path.is_dir():
        return log_format(path) is not None
    named = (file.suffix.lower() in _LOG_SUFFIXES for file in files_in([path]))
    return not (path / "metadata.yaml").exists() and any(named)


def files_in(paths: Iterable[Path]) -> list[Path]:
    """The files that are named, and those under the folders, hidden ones aside."""
    files = []
    for path in paths:
        below = (file for file in path.rglob("*") if file.is_file())
        shown = (file for file in below if "/." not in f"/{file.relative_to(path).as_posix()}")
        files += sorted(shown) if path.is_dir() else [path]
    return list(dict.fromkeys(files))
