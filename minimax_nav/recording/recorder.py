"""Writes a runtime's journal to an MCAP file during the flight."""

import logging
import os
import threading
import time
from collections import deque
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from minimax_nav.errors import InputError
from minimax_nav.guidance.news import Began, Entry
from minimax_nav.recording.formats import JOURNAL_PROFILE
from minimax_nav.recording.journal_format import NAMES, VERSION, to_json

log = logging.getLogger(__name__)

PERIOD = 0.25  # seconds between writes, and so the most that a kill loses
SYNC_EVERY = 8  # writes
MAX_WAITING = 200_000  # entries: minutes of flight, for a disk that has stalled
SUFFIX = ".mcap"


class Recorder:
    """A `Journal`. It writes on a thread of its own, and a failure ends only the recording.

    `place` is a file, or a folder in which to make one. It never writes over a file, and never
    refuses to start because of one: a name that is taken gets a number.
    """

    def __init__(self, place: str | os.PathLike[str]) -> None:
        try:
            from mcap.writer import Writer
        except ModuleNotFoundError:
            raise InputError(
                "record needs mcap: from the checkout, pip install '.[replay]'"
            ) from None
        self.problem = ""
        self.path, self._file = _create(os.fspath(place))
        # With no chunks, a file that is cut short keeps every message before the cut.
        self._writer = Writer(self._file, use_chunking=False)
        self._channels: dict[type, int] = {}
        self._waiting: deque[Entry] = deque()
        self._epoch, self._time = 0.0, 0
        self._first: float | None = None  # the steady clock at the first event
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="recorder", daemon=True)
        self._thread.start()
        log.info("recording to %s", self.path)

    def write(self, entry: Entry) -> None:
        if len(self._waiting) >= MAX_WAITING:
            self._fail("the disk does not keep up")
        if not self.problem:
            self._waiting.append(entry)

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _run(self) -> None:
        try:
            self._writer.start(JOURNAL_PROFILE, f"minimax_nav journal {VERSION}")
            for round_ in count():
                last = self._closing.wait(PERIOD) or self.problem
                while self._waiting:
                    self._add(self._waiting.popleft())
                if last and not self.problem:
                    self._writer.finish()
                self._file.flush()
                if last or round_ % SYNC_EVERY == 0:
                    os.fsync(self._file.fileno())
                if last:
                    break
        except OSError as cause:
            self._fail(cause.strerror or str(cause))
            self._waiting.clear()
        with suppress(OSError):  # it would only fail to flush again
            self._file.close()
        if self._first is None:  # nothing ever happened
            self.path.unlink(missing_ok=True)

    def _add(self, entry: Entry) -> None:
        kind, writer = type(entry), self._writer
        if kind not in self._channels:
            schema_name = f"{JOURNAL_PROFILE}.{VERSION}.{NAMES[kind]}"
            schema = writer.register_schema(schema_name, "jsonschema", b'{"type":"object"}')
            self._channels[kind] = writer.register_channel(f"/{NAMES[kind]}", "json", schema)
        if isinstance(entry, Began):
            self._epoch = seconds = entry.epoch
        else:
            self._first = entry.now if self._first is None else self._first
            seconds = self._epoch + entry.now - self._first
        self._time = max(self._time, round(seconds * 1e9))
        writer.add_message(self._channels[kind], self._time, to_json(entry), self._time)

    def _fail(self, cause: str) -> None:
        if not self.problem:
            self.problem = f"{self.path}: the recording has stopped: {cause}"
            log.error(self.problem)


def _create(place: str) -> tuple[Path, BinaryIO]:
    path = Path(os.path.expanduser(place))  # noqa: PTH111
    if place.endswith("/") or os.path.isdir(path):  # noqa: PTH112
        path /= f"flight-{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}{SUFFIX}"
    if path.suffix.lower() != SUFFIX:
        raise InputError(
            f"record is {place}; allowed: a folder that exists, or a name ending in / or {SUFFIX}"
        )
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        for number in count(1):
            free = path if number == 1 else path.with_stem(f"{path.stem}-{number}")
            with suppress(FileExistsError):
                return free, free.open("xb")
    except OSError as cause:
        raise InputError(f"record is {place}, which cannot be written: {cause.strerror}") from None
    raise AssertionError
