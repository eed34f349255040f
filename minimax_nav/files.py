"""The one way in which a file is written: whole, or not at all."""

import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path


def write_whole(path: str | os.PathLike[str], data: bytes, *, alone: bool = False) -> None:
    """Durably, through a draft beside the file. A link is followed, and a mode is kept.

    A writer that is `alone`, as under a lock, uses one name for its draft, so that kills cannot
    pile them up. An `OSError` names `path`, and leaves the old file as it was.
    """
    file = Path(os.path.realpath(path))
    mark = "" if alone else f".{secrets.token_hex(4)}"
    draft = file.with_name(f".{file.name[:50]}{mark}.saving")
    try:
        draft.unlink(missing_ok=True)
        with draft.open("xb") as stream:
            with suppress(OSError):  # a first write, or a FAT card, has no mode to keep
                shutil.copymode(file, draft)
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file)
        sync_folder(file.parent)
    except OSError as cause:
        raise OSError(cause.errno, cause.strerror, os.fspath(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def sync_folder(folder: Path) -> None:
    """So that a new name in it outlasts a power cut."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
