"""Reading a JSON zone file, and the members that it must have."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from minimax_nav.errors import InputError
from minimax_nav.settings import brief
from minimax_nav.zones.reading import decoded, read_bytes
from minimax_nav.zones.shapes import check_vertices

_KINDS = {dict: "an object", list: "a list", bool: "true or false", str: "text"}


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"the key {brief(key)} is given twice in one object")
    return members


def read_json(path: Path) -> Any:
    return parse_json(read_bytes(path))


def parse_json(raw: bytes) -> Any:
    check_vertices(raw.count(b"]"))
    try:
        return json.loads(decoded(raw), object_pairs_hook=_object)
    except json.JSONDecodeError as cause:
        where = f"line {cause.lineno}, column {cause.colno}"
        raise InputError(f"{where}: not valid JSON: {cause.msg}") from None
    except ValueError as cause:
        raise InputError(str(cause)) from None


def member(parent: Any, key: str, kind: type, name: str) -> Any:
    """`parent[key]`, which must be of that kind. `name` is what errors call the parent."""
    if not isinstance(parent, dict):
        raise InputError(f"{name} is {brief(parent)}; allowed: an object")
    if not isinstance(parent.get(key), kind):
        shown = brief(parent[key]) if parent.get(key) is not None else "missing"
        raise InputError(f"{name}: {key} is {shown}; allowed: {_KINDS[kind]}")
    return parent[key]
