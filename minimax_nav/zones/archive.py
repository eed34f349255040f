"""Limits on what a zip archive, such as a KMZ or an .npz file, may unpack to."""

import zipfile
import zlib
from collections.abc import Sequence

from minimax_nav.errors import InputError

# The ways in which zipfile reports damage, or a password.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)
# zipfile stops these at the size that the archive states. It unpacks bzip2 and LZMA without bound.
_BOUNDED = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def check_bytes(size: int, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"holds {size:,} bytes; allowed: up to {limit:,}. "
            "Cut it down to the region of the flight"
        )


def check_members(members: Sequence[zipfile.ZipInfo], limit: int) -> None:
    """Call it before any is unpacked, and then give a size to every `read`."""
    check_bytes(sum(member.file_size for member in members), limit)
    if any(member.compress_type not in _BOUNDED for member in members):
        raise InputError("is packed by an unusual method; allowed: deflate, or none. Zip it again")
