"""The serialised messages of a rosbag2 recording, whole or cut short."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from rosbags.rosbag2 import Reader

from minimax_nav.recording.formats import MCAP, SQLITE, ZSTD, magic
from minimax_nav.recording.recording import RecordingError
from minimax_nav.recording.salvage import Damage, Message, Topic, salvage
from minimax_nav.settings import read_yaml

_PART = re.compile(r"(.*?)(?:_\d+)?\.(?:mcap|db3)(?:\.zstd)?", re.DOTALL)
_EMPTY_FOLDER = "is a folder with no .mcap or .db3 file in it, and no .ulg, .bin or .tlog"


class Bag:
    """A bag's `topics`, and the `messages` of those that are `wanted`, in order of arrival.

    `damage` names what kept any of it from being read.
    """

    def __init__(self, path: Path, wanted: Callable[[Topic], bool]) -> None:
        path = path.parent if path.name == "metadata.yaml" else path
        self._wanted = wanted
        self.topics: set[Topic] = set()
        self.messages: list[Message] = []
        self.damage: list[str] = []
        parts = _parts(path)
        # rosbags ignores a write-ahead log, which holds the last messages of a killed recorder.
        logged = any(Path(f"{part}-wal").exists() for part in parts)
        refusal = None if logged else _unlisted(path, parts) or self._read_whole(path)
        if logged or refusal:
            self._salvage(path, parts, refusal)
        self.messages.sort(key=lambda message: message.nanoseconds)

    def _read_whole(self, path: Path) -> Exception | None:
        try:
            if (path / "metadata.yaml").is_file():  # rosbags puts no limit on its aliases
                read_yaml(path / "metadata.yaml")
            with Reader(path) as reader:
                topics = {
                    link.id: Topic(link.topic, link.msgtype)
                    for link in reader.connections
                    if link.msgcount
                }
                links = [
                    link
                    for link in reader.connections
                    if link.id in topics and self._wanted(topics[link.id])
                ]
                rows = reader.messages(links) if links else ()
                messages = [Message(topics[link.id], time, data) for link, time, data in rows]
        except Exception as refusal:  # damage surfaces as the errors of five libraries
            return refusal
        if lost := {topics[link.id] for link in links} - {message.topic for message in messages}:
            return Damage(f"the messages listed on {min(lost).name} cannot be found")
        self.topics, self.messages = set(topics.values()), messages
        return None

    def _salvage(self, path: Path, parts: list[Path], refusal: Exception | None) -> None:
        if not any(magic(part).startswith((MCAP, SQLITE, ZSTD)) for part in parts):
            raise RecordingError(f"{path}: {_why_not_a_bag(path, parts, refusal)}")
        for part in parts:
            try:
                self.messages.extend(self._sift(salvage(part)))
            except Damage as damage:
                self.damage.append(f"{part.name} {damage}")
        if path.is_dir() and not self.damage:
            if not (path / "metadata.yaml").exists():
                self.damage.append("metadata.yaml is missing, so the recorder may have been killed")
            elif refusal:
                self.damage.append(f"metadata.yaml does not describe it ({refusal})")

    def _sift(self, messages: Iterable[Message]) -> Iterator[Message]:
        for message in messages:
            self.topics.add(message.topic)
            if self._wanted(message.topic):
                yield message


def _parts(path: Path) -> list[Path]:
    """The storage files, with `_2` before `_10`.

    A recorder compresses a part once it is full, and then deletes the plain one. If both are
    there it was killed between, and only the plain one is sure to be whole.
    """
    if not path.is_dir():
        return [path]
    found = {part.name: form[1] for part in path.iterdir() if (form := _PART.fullmatch(part.name))}
    names = {name.removesuffix(".zstd") for name in found}
    runs = set(found.values())
    if len(runs) > 1 and not (path / "metadata.yaml").exists():
        listed = ", ".join(sorted(runs))
        raise RecordingError(f"{path}: holds several recordings ({listed}); name one")
    in_order = sorted(names, key=lambda name: (len(name), name))
    return [path / (name if name in found else f"{name}.zstd") for name in in_order]


def _unlisted(path: Path, parts: list[Path]) -> Damage | None:
    """A killed recorder may leave a description that is older than its last parts."""
    if not (path / "metadata.yaml").is_file():
        return None
    listing = (path / "metadata.yaml").read_text("utf-8", "replace")
    for part in parts:
        run = re.escape(_PART.sub(r"\1", part.name))
        if (
            re.search(rf"\b{run}(_0)?\.(mcap|db3)", listing)
            and part.name.removesuffix(".zstd") not in listing
        ):
            return Damage(f"it does not list {part.name}")
    return None


def _why_not_a_bag(path: Path, parts: list[Path], refusal: Exception | None) -> str:
    if path.is_dir():
        if (path / "metadata.yaml").exists():
            return f"cannot be read as a rosbag2 recording: {refusal}"
        return "its recording is empty" if parts else _EMPTY_FOLDER
    start = magic(path)
    if start.startswith(b"#ROSBAG"):
        return "is a ROS 1 bag; convert it with rosbags-convert"
    return "is neither an MCAP nor an SQLite file" if start else "is empty"
