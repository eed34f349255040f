"""Reading a JSON zone file, and the members that it must have."""

import json
import reprlib
from collections import Counter
from pathlib import Path
from typing import Any

from minimax_nav.errors import InputError

MAX_BYTES = 50_000_000
_KINDS = {dict: "an object", list: "a list", bool: "true or false"}


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"the key {key!r} is given twice in one object")
    return members


def read_json(path: Path) -> Any:
    with path.open("rb") as file:
        raw = file.read(MAX_BYTES + 1)
    if len(raw) > MAX_BYTES:
        raise InputError(
            f"is larger than the limit of {MAX_BYTES:,} bytes; "
            "cut it down to the region of the flight"
        )
    try:
        return json.loads(raw, object_pairs_hook=_object)
    except json.JSONDecodeError as cause:
        where = f"line {cause.lineno}, column {cause.colno}"
        raise InputError(f"{where}: not valid JSON: {cause.msg}") from None
    except UnicodeDecodeError as cause:
        raise InputError(f"is not UTF-8 text ({cause.reason}); save it as UTF-8") from None
    except ValueError as cause:
        raise InputError(str(cause)) from None


def member(parent: Any, key: str, kind: type, name: str) -> Any:
    """`parent[key]`, which must be of that kind. `name` is what errors call the parent."""
    if not isinstance(parent, dict):
        raise InputError(f"{name} is {reprlib.repr(parent)}; allowed: an object")
    if not isinstance(parent.get(key), kind):
        shown = reprlib.repr(parent[key]) if parent.get(key) is not None else "missing"
        raise InputError(f"{name}: {key} is {shown}; allowed: {_KINDS[kind]}")
    return parent[key]
