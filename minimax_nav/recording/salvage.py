"""Read a storage file from its start up to where it breaks off. rosbags needs the whole file.

The record layouts are those of the MCAP specification, version 0.
"""

import mmap
import os
import shutil
import sqlite3
import struct
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from lz4.frame import LZ4FrameDecompressor

from minimax_nav.recording.formats import MCAP, SQLITE, ZSTD, magic

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_CHUNK_BYTES = 1 << 30
MAX_UNPACKED_BYTES = 1 << 32  # of a compressed part, which is unpacked into a temporary file

_SCHEMA, _CHANNEL, _MESSAGE, _CHUNK, _DATA_END = 0x03, 0x04, 0x05, 0x06, 0x0F
_RECORD = struct.Struct("<BQ")  # opcode, length
_MESSAGE_HEAD = struct.Struct("<HIQQ")  # channel, sequence, log time, publish time
_CHUNK_HEAD = struct.Struct("<QQQI")  # first and last log time, unpacked size, checksum
_Record = tuple[int, int, bytes, bool]  # offset, opcode, body, and whether all of it is there
_DECOMPRESSORS = {"zstd": zstd.ZstdDecompressor, "lz4": LZ4FrameDecompressor}


class Topic(NamedTuple):
    name: str
    type: str


class Message(NamedTuple):
    topic: Topic
    nanoseconds: int  # when the recorder received it
    data: bytes


class Damage(Exception):
    """Where a file breaks off, as the rest of a sentence that begins with its name."""


def salvage(path: Path) -> Iterator[Message]:
    """As `salvage_mcap`, for a bag's part of any kind, compressed as a whole or by message."""
    for message in (_salvage_packed if magic(path).startswith(ZSTD) else _salvage_plain)(path):
        if not message.data.startswith(ZSTD):  # as no serialised message does
            yield message
            continue
        try:
            data = zstd.ZstdDecompressor().decompress(message.data, MAX_CHUNK_BYTES)
        except zstd.ZstdError:
            raise Damage("has a message that cannot be unpacked") from None
        yield message._replace(data=data)


def _salvage_plain(path: Path) -> Iterator[Message]:
    if (reader := {MCAP: salvage_mcap, SQLITE: salvage_sqlite}.get(magic(path))) is None:
        raise Damage("holds no MCAP or SQLite data")
    return reader(path)


def _salvage_packed(path: Path) -> Iterator[Message]:
    damage = None
    with TemporaryDirectory() as folder:
        plain = Path(folder, "part")
        with zstd.open(path) as packed, plain.open("wb") as file:
            try:
                while block := packed.read1():
                    if file.write(block) and file.tell() > MAX_UNPACKED_BYTES:
                        raise Damage(f"unpacks past the limit of {MAX_UNPACKED_BYTES:,} bytes")
            except (EOFError, zstd.ZstdError):
                damage = Damage(f"is cut short or damaged after {file.tell():,} unpacked bytes")
        try:
            yield from _salvage_plain(plain)
        except Damage as inner:
            damage = damage or inner
    if damage:
        raise damage


def salvage_mcap(path: Path) -> Iterator[Message]:
    """Yield every whole message, then raise `Damage` unless the file ended properly."""
    types: dict[int, str] = {}
    topics: dict[int, Topic] = {}
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        end = _written(data)
        for offset, opcode, body, whole in _records(data, 8, end):
            if opcode == _DATA_END:
                return
            try:
                records = _unpack(body, whole) if opcode == _CHUNK else [(0, opcode, body, whole)]
                for _, kind, content, complete in records:
                    if complete and (message := _interpret(kind, content, types, topics)):
                        yield message
            except (struct.error, ValueError, KeyError, RuntimeError, zstd.ZstdError):
                if whole:
                    raise Damage(f"is damaged at byte {offset:,}") from None
        raise Damage(f"is cut short at byte {end:,}")


def _written(data: mmap.mmap) -> int:
    """The length without the zeros that a power cut leaves in place of the last data."""
    for start in reversed(range(0, len(data), mmap.PAGESIZE)):
        if page := data[start : start + mmap.PAGESIZE].rstrip(b"\0"):
            return start + len(page)
    return 0


def _records(data: bytes | mmap.mmap, offset: int, end: int) -> Iterator[_Record]:
    while offset + _RECORD.size <= end:
        opcode, length = _RECORD.unpack_from(data, offset)
        if not opcode:
            return
        start = offset + _RECORD.size
        body = data[start : min(start + min(length, MAX_CHUNK_BYTES), end)]
        yield offset, opcode, body, len(body) == length
        offset = start + length


def _unpack(chunk: bytes, whole: bool) -> Iterable[_Record]:
    """The records in a chunk: as many as there are, if it is not `whole`."""
    *_, size, checksum = _CHUNK_HEAD.unpack_from(chunk)
    compression, offset = _text(chunk, _CHUNK_HEAD.size)
    records = chunk[offset + 8 :]
    if compression:
        records = _DECOMPRESSORS[compression]().decompress(records, min(size, MAX_CHUNK_BYTES))
    if whole and checksum and zlib.crc32(records) != checksum:
        raise ValueError("wrong checksum")
    return _records(records, 0, len(records))


def _interpret(
    opcode: int, body: bytes, types: dict[int, str], topics: dict[int, Topic]
) -> Message | None:
    if opcode == _MESSAGE:
        channel, _, log_time, _ = _MESSAGE_HEAD.unpack_from(body)
        return Message(topics[channel], log_time, body[_MESSAGE_HEAD.size :])
    if opcode == _SCHEMA:
        types[struct.unpack_from("<H", body)[0]] = _text(body, 2)[0]
    elif opcode == _CHANNEL:
        channel, schema = struct.unpack_from("<HH", body)
        topics[channel] = Topic(_text(body, 4)[0], types.get(schema, "no type"))
    return None


def _text(data: bytes, offset: int) -> tuple[str, int]:
    end = offset + 4 + struct.unpack_from("<I", data, offset)[0]
    return data[offset + 4 : end].decode(), end


def salvage_sqlite(path: Path) -> Iterator[Message]:
    """As `salvage_mcap`. It works on a copy, since recovery writes to a database."""
    size = path.stat().st_size
    with TemporaryDirectory() as folder:
        copy = Path(shutil.copyfile(path, Path(folder, "copy.db3")))
        if (log := Path(f"{path}-wal")).exists():
            shutil.copyfile(log, f"{copy}-wal")
        with copy.open("rb") as file:
            page = int.from_bytes(file.read(18)[16:], "big")
        # SQLite would fill the rest of a torn page with zeros, and return them as data.
        os.truncate(copy, size - size % (page if page >= 512 else 65536))
        with closing(sqlite3.connect(copy)) as database:
            try:
                # This lets SQLite open a file that is shorter than its header says.
                database.execute("PRAGMA writable_schema = ON")
                rows = database.execute("SELECT id, name, type FROM topics")
                topics = {key: Topic(name, kind) for key, name, kind in rows}
                query = "SELECT topic_id, timestamp, data FROM messages ORDER BY id"
                for key, nanoseconds, data in database.execute(query):
                    yield Message(topics[key], nanoseconds, data)
            except (sqlite3.DatabaseError, KeyError) as cause:
                raise Damage(f"is cut short or damaged at {size:,} bytes ({cause})") from None
