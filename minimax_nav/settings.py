"""Settings are frozen dataclasses. This module declares, reads, checks and lists their fields."""

import dataclasses
import difflib
import math
import reprlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import MISSING, dataclass
from functools import cache
from itertools import chain
from numbers import Real
from os import PathLike
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np
import yaml
from yaml.composer import Composer

from minimax_nav.errors import InputError

T = TypeVar("T")

MAX_FILE_BYTES = 4_000_000
MAX_SEED = 4_000_000_000
_NOTHING = ("", "~", "null", "Null", "NULL")
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_MERGE = "<<"
_LONGEST_SHOWN = 120
_SHALLOW = reprlib.Repr()
_SHALLOW.maxlevel = 3


@dataclass(frozen=True)
class Rule:
    """What a setting means, and the values that it allows. Bounds are inclusive."""

    doc: str
    unit: str = ""
    low: float = -1e9
    high: float = 1e9
    choices: tuple[str, ...] = ()
    or_file: bool = False  # a list may be the name of a file, which its owner then reads

    def allowed(self, kind: type) -> str:
        if self.choices:
            return "one of " + ", ".join(self.choices)
        if kind in (int, float):
            noun = "a whole number" if kind is int else "a number"
            return f"{noun} from {self.low:g} to {self.high:g} {self.unit}".rstrip()
        return "true or false" if kind is bool else "text"


def setting(doc: str, default: Any = MISSING, **rule: Any) -> Any:
    """A dataclass field that carries its `Rule`."""
    return dataclasses.field(default=default, metadata={"rule": Rule(doc, **rule)})


@dataclass(frozen=True)
class Setting:
    """One field of a settings class, as ROS parameters and the reference tables need it."""

    name: str
    kind: Any
    optional: bool
    default: Any
    rule: Rule


@cache
def _settings(cls: Any) -> dict[str, Setting]:
    hints, found = get_type_hints(cls), {}
    for field in dataclasses.fields(cls):
        if "rule" in field.metadata:
            kind = hints[field.name]
            optional = isinstance(kind, UnionType) and NoneType in get_args(kind)
            kind = get_args(kind)[0] if optional else kind
            rule = field.metadata["rule"]
            found[field.name] = Setting(field.name, kind, optional, field.default, rule)
    return found


def describe(cls: Any, prefix: str = "") -> Iterator[Setting]:
    """Every setting of `cls`, with nested ones under dotted names such as `goal.x`."""
    for name, entry in _settings(cls).items():
        if dataclasses.is_dataclass(entry.kind):
            yield from describe(entry.kind, f"{prefix}{name}.")
        else:
            yield dataclasses.replace(entry, name=prefix + name)


# libyaml parses several times faster, but its composer overflows the stack on deep nesting.
_Parser: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class _TextLoader(_Parser, Composer):
    """Leaves every scalar as text for `parse`: YAML 1.1 would misread `1e3`, `010` and `no`."""

    get_single_node = Composer.get_single_node

    def __init__(self, stream: bytes) -> None:
        _Parser.__init__(self, stream)
        self.anchors = {}

    def construct_document(self, node: yaml.Node) -> Any:
        _written_size(node, {})
        return super().construct_document(node)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        own: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _invalid(key, "a key is a list or a mapping")
            if key.value in own:
                raise _invalid(key, f"the key {brief(key.value)} is given twice")
            own[key.value] = self.construct_object(value, deep)
        merged = own.pop(_MERGE, [])
        for other in merged if isinstance(merged, list) else [merged]:
            if not isinstance(other, dict):
                raise _invalid(node, f"{_MERGE} takes a mapping, or a list of them")
            own.update({key: value for key, value in other.items() if key not in own})
        return own


def _invalid(node: yaml.Node, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)


def _written_size(node: yaml.Node, sizes: dict[yaml.Node, int]) -> int:
    """The least bytes that it would take with no aliases, which must fit in a file too."""
    if isinstance(node, yaml.ScalarNode):
        return len(node.value) + 1
    if node not in sizes:
        sizes[node] = MAX_FILE_BYTES  # meanwhile, so that what holds itself is too large
        parts = chain(*node.value) if isinstance(node, yaml.MappingNode) else node.value
        sizes[node] = 1 + sum(_written_size(part, sizes) for part in parts)
        if sizes[node] > MAX_FILE_BYTES:
            raise _invalid(node, f"its aliases unfold past the limit of {MAX_FILE_BYTES:,} bytes")
    return sizes[node]


def brief(value: Any) -> str:
    """`repr`, short enough for a message whatever the value."""
    text = _SHALLOW.repr(value)
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}..."


def read_yaml(path: str | PathLike[str], error: type[InputError] = InputError) -> Any:
    """The contents of a YAML file, with scalars as text."""
    try:
        with Path(path).open("rb") as file:
            raw = file.read(MAX_FILE_BYTES + 1)
        if len(raw) > MAX_FILE_BYTES:
            raise error(f"{path}: is larger than the limit of {MAX_FILE_BYTES:,} bytes")
        return yaml.load(raw, _TextLoader)
    except OSError as cause:
        raise error(f"{path}: cannot be read: {cause.strerror}") from None
    except yaml.MarkedYAMLError as cause:
        line = f"line {cause.problem_mark.line + 1}: " if cause.problem_mark else ""
        hint = "; replace the file's no-break spaces" if "\u00a0".encode() in raw else ""
        raise error(f"{path}: {line}not valid YAML: {cause.problem}{hint}") from None
    except yaml.reader.ReaderError as cause:
        raise error(f"{path}: is not UTF-8 text ({cause.reason}); save it as UTF-8") from None
    except RecursionError:
        raise error(f"{path}: is nested too deeply") from None


def parse(cls: type[T], data: Any, source: object, error: type[InputError] = InputError) -> T:
    """Build `cls` from plain data, or raise `error` naming `source`, key, value and rule.

    A class checks its fields against each other in `__post_init__`, by raising `InputError`.
    """
    try:
        return build(cls, data)
    except InputError as cause:
        raise (type(cause) if isinstance(cause, error) else error)(f"{source}: {cause}") from None


def plain(value: Any) -> Any:
    """Settings as dictionaries, lists and scalars that `parse` reads back."""
    if dataclasses.is_dataclass(value):
        cls: Any = type(value)
        given = ((name, getattr(value, name)) for name in _settings(cls))
        return {name: plain(item) for name, item in given if item is not None}
    return [plain(item) for item in value] if isinstance(value, tuple | list) else value


def overridden(data: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of `data` with the values under the dotted names of `overrides` replaced."""
    result = dict(data)
    for name, value in overrides.items():
        head, dot, rest = name.partition(".")
        inner = result.get(head)
        inner = inner if isinstance(inner, Mapping) else {}
        result[head] = overridden(inner, {rest: value}) if dot else value
    return result


def _refuse(key: str, value: Any, allowed: str) -> InputError:
    shown = "empty" if value is None or (isinstance(value, str) and not value) else None
    return InputError(f"{key or 'the content'} is {shown or brief(value)}; allowed: {allowed}")


def build(cls: Any, data: Any, key: str = "") -> Any:
    """`parse`, with errors that name no source. `key` is the dotted name of `data`."""
    values = parse_some(cls, data, _settings(cls), key)
    try:
        return cls(**values)
    except InputError as cause:
        raise type(cause)(f"{key}: {cause}" if key else str(cause)) from None


def parse_some(cls: Any, data: Any, names: Iterable[str], key: str = "") -> dict[str, Any]:
    """The checked values of those of `names` that `data` gives, when others depend on them."""
    known, prefix = _settings(cls), f"{key}." if key else ""
    if isinstance(data, cls):
        data = plain(data)
    if not isinstance(data, Mapping):
        raise _refuse(key, data, "a mapping with the keys " + ", ".join(known))
    for name in data:
        if name not in known:
            near = difflib.get_close_matches(str(name), known, 1)
            hint = f" (did you mean {near[0]}?)" if near else ""
            shown = name if str(name).isprintable() else repr(name)
            raise InputError(
                f"unknown key {prefix}{shown}{hint} with the value {brief(data[name])}; "
                f"allowed: {', '.join(known)}"
            )
    values = {}
    for name in names:
        entry, value = known[name], data.get(name)
        if name not in data and entry.default is MISSING:
            raise InputError(f"{prefix}{name} is missing: {entry.rule.doc}")
        if name in data and not (is_empty(value) and (entry.optional or entry.default == ())):
            values[name] = convert(entry.kind, value, entry.rule, prefix + name)
    return values


def is_empty(value: Any) -> bool:
    return value is None or (isinstance(value, str) and value in _NOTHING)


def convert(kind: Any, value: Any, rule: Rule, key: str) -> Any:
    if kind is Any or (rule.or_file and isinstance(value, str)):
        return value
    if dataclasses.is_dataclass(kind):
        return build(kind, value, key)
    if get_origin(kind) is tuple:
        return _convert_list(get_args(kind), value, rule, key)
    if kind is bool and str(value).lower() in _TRUTHS:
        return _TRUTHS[str(value).lower()]
    if kind is str and hasattr(value, "isoformat"):  # a date, from Python or another YAML reader
        value = value.isoformat()
    if kind is str and isinstance(value, str) and (not rule.choices or value in rule.choices):
        return value
    if kind in (int, float):
        number = as_number(value)
        if rule.low <= number <= rule.high and (kind is float or number.is_integer()):
            return kind(number)
    raise _refuse(key, value, rule.allowed(kind))


def _convert_list(kinds: tuple[Any, ...], value: Any, rule: Rule, key: str) -> tuple[Any, ...]:
    any_length = kinds[-1] is Ellipsis
    items = value.tolist() if isinstance(value, np.ndarray) else value
    if not isinstance(items, list | tuple) or not (any_length or len(items) == len(kinds)):
        allowed = "a list" if any_length else f"a list of {len(kinds)} values"
        raise _refuse(key, value, allowed + ", or the name of a file" * rule.or_file)
    return tuple(
        convert(kinds[0 if any_length else index], item, rule, f"{key}[{index}]")
        for index, item in enumerate(items)
    )


def as_number(value: Any) -> float:
    """NaN, which no range allows, for anything that is not a number."""
    try:
        return (
            float(value) if isinstance(value, str | Real) and type(value) is not bool else math.nan
        )
    except (ValueError, OverflowError):
        return math.nan
