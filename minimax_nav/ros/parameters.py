"""ROS parameters, declared from settings classes and checked by their rules."""

import difflib
from collections.abc import Iterable
from dataclasses import MISSING, is_dataclass
from typing import Any, TypeVar, get_args, get_origin

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from minimax_nav.errors import InputError
from minimax_nav.settings import Setting, brief, convert, describe, overridden, parse

T = TypeVar("T")

NODE_OPTIONS: dict[str, Any] = {"automatically_declare_parameters_from_overrides": True}
OF_ROS = ("use_sim_time", "start_type_description_service", "qos_overrides")
SOURCE = "parameters"
PLACES = "the name of a file, or a list of numbers, as [x1, y1, x2, y2]"


def _descriptor(entry: Setting) -> ParameterDescriptor:
    listed = get_origin(entry.kind) is tuple
    allowed = entry.rule.allowed(get_args(entry.kind)[0] if listed else entry.kind)
    allowed = f"a list, each item {allowed}" if listed else allowed
    return ParameterDescriptor(
        description=entry.rule.doc,
        additional_constraints=PLACES if _lists_places(entry) else allowed,
        dynamic_typing=True,  # or `speed: 5` would be refused for not being 5.0
    )


class Parameters:
    """The parameters of a node made with `NODE_OPTIONS`.

    `settings` is the node's own class. Each value of `overriding`, the class of a file that the
    node reads, is also a parameter, unset unless given. Empty text counts as not given.
    """

    def __init__(self, node: Node, settings: type, overriding: type | None = None) -> None:
        self.frozen = "parameters are read once, at the start"  # why none can change, or ""
        self._node = node
        own = list(describe(settings))
        self._entries = {e.name: e for e in (*own, *(describe(overriding) if overriding else ()))}
        self._check_names(node.get_parameters_by_prefix(""))
        for name, entry in self._entries.items():
            if node.has_parameter(name):
                node.undeclare_parameter(name)
            default = entry.default if entry in own and entry.default is not MISSING else None
            node.declare_parameter(name, default, _descriptor(entry))
            _check(entry, node.get_parameter_or(name).value)
        node.add_on_set_parameters_callback(self._on_set)

    def given(self, cls: type) -> dict[str, Any]:
        """The values that are set among those of `cls`, by dotted name."""
        values = ((e, self._node.get_parameter_or(e.name).value) for e in describe(cls))
        return {e.name: _as_in_file(e, value) for e, value in values if value not in (None, "")}

    def read(self, cls: type[T]) -> T:
        return parse(cls, overridden({}, self.given(cls)), SOURCE)

    def _check_names(self, names: Iterable[str]) -> None:
        """A file for all nodes may hold the parameters of others, so only near misses are fatal."""
        for name in names:
            if name in self._entries or name.startswith(OF_ROS):
                continue
            value = _plain(self._node.get_parameter(name).value)
            unknown = f"unknown parameter {name} with the value {value!r}"
            near = difflib.get_close_matches(name, self._entries, 1, cutoff=0.8)
            near = near or [known for known in self._entries if known.startswith(f"{name}.")]
            if near:
                hint = " or ".join(near)
                raise InputError(
                    f"{unknown} (did you mean {hint}?); allowed: {', '.join(self._entries)}"
                )
            self._node.get_logger().warning(f"ignoring the {unknown}")

    def _on_set(self, parameters: list[Parameter]) -> SetParametersResult:
        for parameter in parameters:
            if entry := self._entries.get(parameter.name):
                try:
                    if self.frozen:
                        raise InputError(self.frozen)
                    _check(entry, parameter.value)
                except InputError as error:
                    return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)


def _check(entry: Setting, value: Any) -> None:
    if value not in (None, ""):
        convert(entry.kind, _as_in_file(entry, value), entry.rule, f"parameter {entry.name}")


def _lists_places(entry: Setting) -> bool:
    return get_origin(entry.kind) is tuple and is_dataclass(get_args(entry.kind)[0])


def _as_in_file(entry: Setting, value: Any) -> Any:
    """A parameter cannot hold mappings, so a list of places is given as their coordinates."""
    value = _plain(value)
    if not _lists_places(entry) or isinstance(value, str):
        return value
    if not isinstance(value, list | tuple) or len(value) % 2:
        raise InputError(f"parameter {entry.name} is {brief(value)}; allowed: {PLACES}")
    return [{"x": x, "y": y} for x, y in zip(value[::2], value[1::2], strict=True)]


def _plain(value: Any) -> Any:
    """Lists that come through a service are `array.array`."""
    return value.tolist() if hasattr(value, "tolist") else value
