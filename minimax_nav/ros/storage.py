"""Where a node keeps what must outlast it: its memory, and whether it may steer unasked."""

import hashlib
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from minimax_nav.files import write_whole
from minimax_nav.mission.mission import Mission
from minimax_nav.ros.process import ros_home
from minimax_nav.ros.settings import NO_MEMORY


def memory_path(memory: str, node_name: str, mission: Mission) -> Path | None:
    """The file that the parameter `memory` stands for. In a folder, each node and area has one.

    With no origin, nothing shows that x = y = 0 is where it was, so there is none by default.
    """
    if memory == NO_MEMORY or not (memory or mission.origin):
        return None
    path = Path(os.path.expanduser(memory)) if memory else _home()  # noqa: PTH111
    if memory and not memory.endswith("/") and not os.path.isdir(path):  # noqa: PTH112
        return path
    origin = mission.origin and (mission.origin.lat, mission.origin.lon)
    place = hashlib.sha256(f"{mission.area} {origin}".encode()).hexdigest()[:8]
    return _rooted(path) / f"{_stem(node_name)}-{place}.mem"


class Flag:
    """An empty file that stands for a fact about one node in one domain.

    Where the home cannot be written, the temporary folder at least outlasts the process.
    """

    def __init__(self, node_name: str, fact: str) -> None:
        name = f"{_stem(node_name)}-{os.environ.get('ROS_DOMAIN_ID') or 0}.{fact}"
        self._files = [_rooted(_home()) / name]
        with suppress(OSError):  # there is no folder that can be written
            self._files.append(Path(tempfile.gettempdir(), f"minimax_nav-{os.getuid()}-{name}"))

    @property
    def stands(self) -> bool:
        return any(map(os.path.lexists, self._files))

    def record(self) -> bool:
        """Whether it could be, durably."""
        for file in self._files:
            with suppress(OSError):
                file.parent.mkdir(parents=True, exist_ok=True)
                file.unlink(missing_ok=True)  # in a shared folder it could be somebody's link
                write_whole(file, b"")
                return True
        return False

    def lift(self) -> None:
        for file in self._files:
            with suppress(OSError):
                file.unlink()


def _home() -> Path:
    return ros_home() / "minimax_nav"


def _rooted(folder: Path) -> Path:
    """A home that could not be found must not become a folder named "~"."""
    return Path("/", folder) if folder.parts[:1] == ("~",) else folder


def _stem(node_name: str) -> str:
    return node_name.strip("/").replace("/", ".")
