"""Numbers as the page writes them, and the only ways in which text gets into its markup."""

import math
from collections.abc import Iterable
from html import escape

from minimax_nav.mission.sensor import Sensor

NBSP = "\N{NO-BREAK SPACE}"


def figure(value: float) -> str:
    decimals = sum(0 < abs(value) < size for size in (10, 1000))
    return f"{value:,.{decimals}f}" if math.isfinite(value) else "none"


def amount(value: float, unit: str) -> str:
    return f"{figure(value)}{NBSP}{unit}"


def coordinate(metres: float, decimals: int) -> str:
    return f"{round(metres, decimals) or 0:,.{decimals}f}"


def extent(metres: float) -> str:
    return f"{metres:,.0f}" if metres >= 10 else f"{metres:.2g}"


def milliseconds(seconds: float) -> int:
    return round(seconds * 1000)


def tenths(ms: int) -> str:
    """Seconds on a flight's clock. `tenths` in `assets/axes.js` rounds in just the same way."""
    return f"{(ms + 50) // 100 / 10:,.1f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def rounded(reading: float, sensor: Sensor) -> float:
    """To three digits, or to more where that would blur its distance from the threshold."""
    sizes = (abs(reading) / 100, abs(sensor.level(reading)) / 10, 1.0)
    return round(reading, -math.floor(math.log10(min(size for size in sizes if size))))


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most] + "…"


def each(tag: str, texts: Iterable[object]) -> str:
    """An element for each text."""
    return "".join(f"<{tag}>{escape(str(text))}</{tag}>" for text in texts)


def term(name: str, *values: str) -> str:
    return each("dt", [name]) + each("dd", values)


def button(text: str, label: str, **targets: int) -> str:
    """One that `assets/main.js` makes show a flight, one of its events, or a zone."""
    data = "".join(f' data-{name}="{number:d}"' for name, number in targets.items())
    return f'<button type="button" aria-label="{escape(label)}"{data}>{escape(text)}</button>'


def place(x: float, y: float, decimals: int) -> str:
    """An element whose text the page follows with the latitude and longitude, if it can."""
    metres = f"{coordinate(x, decimals)}{NBSP}m east, {coordinate(y, decimals)}{NBSP}m north"
    return f'<span data-place="{x:.10g} {y:.10g}">{metres}</span>'
