"""A runtime's journal entries as JSON, each on the topic of its kind. docs/replay.md has a table.

JSON has no NaN or infinity, so those are written as text. Bytes and masks are deflated, in base64.
"""

import base64
import json
import math
import re
import zlib
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np

from minimax_nav.errors import InputError
from minimax_nav.guidance import memory_format
from minimax_nav.guidance.news import Entry
from minimax_nav.mapping.memory import Memory
from minimax_nav.mission.mission import Mission, Origin
from minimax_nav.mission.vehicle import Vehicle
from minimax_nav.settings import build, plain
from minimax_nav.zones.grid_mask import MAX_PIXELS

VERSION = 1
KINDS: dict[str, Any] = {
    re.sub(r"\B(?=[A-Z])", "_", kind.__name__).lower(): kind for kind in get_args(Entry)
}
NAMES = {kind: name for name, kind in KINDS.items()}
_LARGEST = max(MAX_PIXELS, memory_format.MAX_BYTES)


def to_json(entry: Entry) -> bytes:
    return json.dumps(_written(entry), separators=(",", ":"), default=str).encode()


def from_json(name: str, data: bytes, mission: Mission | None = None) -> Entry:
    """`mission` replaces the one in `Began`. Damage raises `ValueError` or `InputError`."""
    try:
        values = json.loads(data)
        entry: Entry = _read(KINDS[name], values | {"mission": mission} if mission else values)
    except (TypeError, LookupError, AttributeError, RecursionError, zlib.error) as cause:
        raise ValueError(cause) from None
    return entry


def _written(value: Any) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if hasattr(value, "_fields"):
        return {name: _written(item) for name, item in zip(value._fields, value, strict=True)}
    if isinstance(value, tuple):
        return [_written(item) for item in value]
    if isinstance(value, np.ndarray):
        return {"shape": value.shape, "int8": _written(value.astype(np.int8).tobytes())}
    if isinstance(value, Memory):
        return _written(memory_format.encode(value))
    if isinstance(value, bytes):
        return base64.b64encode(zlib.compress(value, 1)).decode()
    return plain(value)


@cache
def _hints(kind: type) -> dict[str, Any]:
    return get_type_hints(kind)


def _read(kind: Any, value: Any) -> Any:
    if kind in (float, int, str, bool):
        return kind(value)
    if get_origin(kind) in (UnionType, Union):
        given = next(each for each in get_args(kind) if each is not NoneType)
        return None if value is None else _read(given, value)
    if get_origin(kind) is tuple:
        kinds = get_args(kind)
        kinds = kinds[:1] * len(value) if kinds[-1] is Ellipsis else kinds
        return tuple(_read(*pair) for pair in zip(kinds, value, strict=True))
    if hasattr(kind, "_fields"):
        hints = _hints(kind)
        return kind(**{name: _read(hints[name], value[name]) for name in hints if name in value})
    if kind is np.ndarray:
        rows, columns = value["shape"]
        return np.frombuffer(_read(bytes, value["int8"]), np.int8).reshape(rows, columns)
    if kind is Memory:
        return memory_format.decode(_read(bytes, value), "the memory that it began with")
    if kind is bytes:
        return zlib.decompressobj().decompress(base64.b64decode(value), _LARGEST)
    if kind is Mission:
        return value if isinstance(value, Mission) else _mission(value)
    if kind in (Vehicle, Origin):
        return build(kind, value)
    assert issubclass(kind, Enum)
    return kind(value)


def _mission(values: Any) -> Mission:
    try:
        return Mission.from_dict(values, "its mission")
    except InputError as cause:
        raise InputError(f"{cause}; give the mission with --mission") from None
