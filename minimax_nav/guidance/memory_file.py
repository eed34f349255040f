"""The memory file's public names: its format, saving it, and keeping it up to date in flight."""

from minimax_nav.guidance.memory_format import MemoryFileError, decode, encode
from minimax_nav.guidance.memory_keeper import MemoryKeeper
from minimax_nav.guidance.memory_store import load, load_if_present, save

__all__ = ["MemoryFileError", "MemoryKeeper", "decode", "encode", "load", "load_if_present", "save"]
