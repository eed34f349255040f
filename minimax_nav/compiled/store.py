"""Where a compiled kernel's file is looked for, and where it is written.

numba's own cache reads only a folder that it can write to, so it cannot serve a read-only install.
"""

import os
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import NullCache

from minimax_nav.compiled import keys
from minimax_nav.compiled.packing import pack, unpack
from minimax_nav.files import write_whole

BESIDE = "__pycache__"
SHARED = "minimax_nav"


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4, "big")


class KernelFile(NullCache):
    """The cache of one kernel. A damaged file or a full disk costs a compilation, and no more."""

    def __init__(self, kernel: Any, signature: Any, direct: bool) -> None:
        function = kernel.py_func
        name = re.sub("[<>]", "", f"{function.__module__}.{function.__qualname__}")
        self._family = f"{name}.{keys.machine(kernel)}"
        self._name = f"{self._family}.{keys.content(kernel, signature)}.nbc"
        self._direct = direct
        self._source_folder = Path(function.__code__.co_filename).absolute().parent
        self._depth = function.__module__.count(".")

    def _folders(self) -> Iterator[Path]:
        if chosen := getattr(numba.config, "CACHE_DIR", ""):
            yield Path(chosen, SHARED)
        yield self._source_folder / BESIDE
        with suppress(RuntimeError):  # a user with no home
            yield Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", SHARED)

    def _read(self, folder: Path) -> bytes:
        """Nothing, if the file is missing or damaged."""
        with suppress(OSError):
            stored = (folder / self._name).read_bytes()
            if stored[:4] == _checksum(data := stored[4:]):
                return data
        return b""

    def _write(self, folder: Path, data: bytes) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        write_whole(folder / self._name, _checksum(data) + data)
        if folder.name == BESIDE:  # the other folders serve other versions of the source too
            for file in folder.glob(f"{self._family}.*.nbc"):
                if file.name != self._name:
                    file.unlink(missing_ok=True)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        for data in filter(None, map(self._read, self._folders())):
            with suppress(Exception):  # unpickling can fail in any way
                return unpack(data, target_context)
        return None

    def save_overload(self, sig: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # addresses that hold in this process alone
            return
        with suppress(Exception):  # a numba whose results have other parts
            data = pack(result, self._direct)
            for folder in self._folders():
                with suppress(OSError):
                    self._write(folder, data)
                    return

    def install(self, root: Path | None = None) -> bool:
        """Put the file beside the source, or beside a copy of it under `root`, if there is one."""
        folder = self._source_folder
        if root is not None:
            folder = root.joinpath(*folder.parts[len(folder.parts) - self._depth :])
        data = next(filter(None, map(self._read, self._folders())), b"")
        if data and not self._read(folder / BESIDE):
            self._write(folder / BESIDE, data)
        return bool(data)
