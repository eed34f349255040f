"""At what heights and times a zone applies, and whether a flight can meet it.

Every limit is read as the widest that it could mean, so in doubt a zone blocks.
"""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from minimax_nav.errors import InputError
from minimax_nav.settings import as_number, brief
from minimax_nav.zones.times import HOUR, Span, shown, span

FLIGHT_HOURS = 3  # a flight is taken to last this long
METRES = {"M": 1.0, "FT": 0.3048}
ALWAYS = ((-math.inf, math.inf),)
_UNSET = 48 * HOUR  # programs write an end that is not set as their first day: 1970, or before


class Scope(NamedTuple):
    restricts: bool = True
    lower: float = 0.0  # metres above ground
    upper: float = math.inf
    periods: tuple[Span, ...] = ALWAYS
    height_doubt: str = ""
    time_doubt: str = ""

    def between(self, lower: tuple[Any, Any], upper: tuple[Any, Any], unit: Any) -> "Scope":
        """With these heights, each a value and its reference, as a file gives them."""
        (low, low_doubt), (high, high_doubt) = _height(*lower, unit), _height(*upper, unit)
        if high <= low or high <= 0:
            return self._replace(height_doubt="its upper limit is not above its lower one")
        return self._replace(
            lower=low if low > 0 else 0.0,
            upper=high if high > 0 else math.inf,
            height_doubt=high_doubt or low_doubt,
        )

    def during(self, periods: Iterable[tuple[Any, Any]], doubt: str = "") -> "Scope":
        """With these starts and ends, as a file gives them. With none, it is always in force."""
        read = [_period(start, end) for start, end in periods]
        doubt = next((each for _, each in read if each), doubt)
        return self._replace(periods=tuple(each for each, _ in read) or ALWAYS, time_doubt=doubt)


def _height(value: Any, reference: Any, unit: Any) -> tuple[float, str]:
    """Metres above ground, or NaN and the reason."""
    if value in (None, ""):
        return math.nan, ""
    if not math.isfinite(as_number(value)):
        return math.nan, f"its height {brief(value)} is no number"
    if str(unit).upper() not in METRES:
        return math.nan, f"the unit of its heights is {brief(unit)}, not m or ft"
    if str(reference).upper() != "AGL":
        return math.nan, f"a height is measured from {brief(reference)}, not from the ground (AGL)"
    return as_number(value) * METRES[unit.upper()], ""


def _period(start: Any, end: Any) -> tuple[Span, str]:
    (first, _), (_, last) = spans = [span(text) or ALWAYS[0] for text in (start, end)]
    if last <= max(first, _UNSET):
        return ALWAYS[0], "it ends before it begins"
    for text, (early, late) in zip((start, end), spans, strict=True):
        if text not in (None, "") and early < late:
            fault = "is no ISO 8601 date" if late == math.inf else "has no time, or no time zone"
            return (first, last), f"{brief(text)} {fault}"
    return (first, last), ""


class Flight(NamedTuple):
    """What the mission says of its height and its time."""

    altitude: float | None = None
    begins: Span | None = None

    @classmethod
    def of(cls, altitude: float | None, flight_time: str | None) -> "Flight":
        begins = span(flight_time)
        if flight_time is not None and begins is None:
            raise InputError(
                f"flight_time is {brief(flight_time)}; "
                "allowed: a date and time as 2027-03-01T10:00:00Z or 2027-03-01T11:00+01:00"
            )
        return cls(altitude, begins)

    def exemption(self, scope: Scope) -> str:
        """Why the flight cannot meet a zone, or nothing if it may."""
        if not scope.restricts:
            return "its type is NO_RESTRICTION"
        if self.begins and not self._meets(scope, FLIGHT_HOURS * HOUR):
            if later := [start for start, _ in scope.periods if start > self.begins[1]]:
                return f"not in force until {shown(min(later))}"
            return f"not in force since {shown(max(end for _, end in scope.periods))}"
        if self.altitude is None or scope.lower <= self.altitude <= scope.upper:
            return ""
        if scope.lower > self.altitude:
            return f"it begins {scope.lower:g} m above ground, and altitude is {self.altitude:g} m"
        return f"it ends {scope.upper:g} m above ground, and altitude is {self.altitude:g} m"

    def doubts(self, scope: Scope) -> Iterator[str]:
        """Why a zone blocks, though the flight may not meet it."""
        if self.altitude is None:
            if scope.lower > 0:
                yield "it begins above the ground, but the mission gives no altitude"
        elif scope.height_doubt:
            yield scope.height_doubt
        if self.begins is None:
            if scope.periods != ALWAYS:
                yield "it has dates, but the mission gives no flight_time"
        elif not self._meets(scope, 0):
            yield f"it comes into force within {FLIGHT_HOURS} h of flight_time"
        elif scope.time_doubt:
            yield scope.time_doubt
        elif self.begins[0] < self.begins[1] and scope.periods != ALWAYS:
            yield "flight_time has no time, or no time zone"

    def _meets(self, scope: Scope, duration: float) -> bool:
        first, last = self.begins or ALWAYS[0]
        return any(start <= last + duration and first <= end for start, end in scope.periods)
