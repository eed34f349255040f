"""One number in a message, as a user names it: `SOURCE.field`, for ROS, MAVLink and their logs."""

import dataclasses
import difflib
import math
import re
from collections.abc import Iterable
from functools import cache
from numbers import Real
from typing import Any, NamedTuple

from minimax_nav.errors import InputError

_FORM = re.compile(r"([\w/~]+)(?:\[([^\]]+)\])?((?:\.\w+(?:\[\d+\])?)*)", re.ASCII)
_STEP = re.compile(r"\.(\w+)|\[(\d+)\]")
_AXES = ("x", "y", "z")


class Selector(NamedTuple):
    text: str
    source: str  # a topic, or a kind of message
    instance: str | None  # which of several sensors that send it, as in DISTANCE_SENSOR[1]
    path: tuple[str | int, ...]  # fields and indices

    @classmethod
    def parse(cls, text: str) -> "Selector":
        if not (form := _FORM.fullmatch(text.strip())):
            raise InputError(
                f"reading is {text!r}; allowed: NAME.field, as in GPS_RAW_INT.satellites_visible, "
                "BATTERY_STATUS[1].voltages[0] or /imu/mag.magnetic_field"
            )
        path = tuple(name or int(index) for name, index in _STEP.findall(form[3]))
        return cls(form[0], form[1], form[2], path)

    def value(self, message: Any) -> float:
        """True is 1, and a vector is its length. With no field named, it is `data`.

        An index past the end of a list gives NaN. A wrong field raises `InputError`.
        """
        at = message
        for step in self.path or ("data",):
            if isinstance(step, str):
                if step not in (names := _names(at.__class__)):
                    raise self.refusal(f"there is no field {step}", names, step)
                at = getattr(at, step)
            elif isinstance(at, str) or not hasattr(at, "__len__"):
                raise self.refusal(f"[{step}] follows a field that is no list", ())
            elif step >= len(at):
                return math.nan
            else:
                at = at[step]
        if isinstance(at, (float, Real)):  # the first is the quicker test
            return float(at)
        if isinstance(at, bytes) and len(at) == 1:  # rclpy's `byte`
            return float(at[0])
        if (names := _names(at.__class__)) == _AXES:
            return math.hypot(at.x, at.y, at.z)
        listed = hasattr(at, "__len__") and not isinstance(at, str)
        raise self.refusal(f"that is {'a list; add [0]' if listed else 'no number'}", names)

    def refusal(
        self, fault: str, allowed: Iterable[str], given: str = "", unlisted: Iterable[str] = ()
    ) -> InputError:
        """`unlisted` are allowed too, but too many to show."""
        names = list(allowed)
        guesses = difflib.get_close_matches(given, [*names, *unlisted], 1)
        near = f" (did you mean {guesses[0]}?)" if guesses else ""
        choices = f"; allowed: {', '.join(names)}" if names else ""
        return InputError(f"reading is {self.text}, but {fault}{near}{choices}")


@cache
def _names(kind: Any) -> tuple[str, ...]:
    """The fields of a type of message of rclpy, pymavlink or rosbags."""
    if hasattr(kind, "get_fields_and_field_types"):
        return tuple(kind.get_fields_and_field_types())
    if dataclasses.is_dataclass(kind):
        return tuple(field.name for field in dataclasses.fields(kind) if field.name[0].islower())
    return tuple(getattr(kind, "fieldnames", ()))
