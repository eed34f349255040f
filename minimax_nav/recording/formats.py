"""Tells the kinds of recording apart, with no need of rosbags."""

from pathlib import Path

MCAP, SQLITE = b"\x89MCAP0\r\n", b"SQLite f"
JOURNAL_PROFILE = "minimax_nav"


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
