"""Cells of text as numbers, with either decimal mark, and as spreadsheets spell them."""

import math
import re
import reprlib
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from minimax_nav.errors import InputError

SWAP_MARKS = str.maketrans(",.", ".,")

_WORDS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0} | dict.fromkeys(
    ("", "-", "na", "n/a", "#n/a", "null", "none"), math.nan
)
_MARK = re.compile("[.,]")
_COULD_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_MILLIONS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})+")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?:[,\s'’]\d{3})+(?:\.\d*)?")


def mark_of(cells: Sequence[str]) -> str | None:
    """The decimal mark, from the first cell that leaves no doubt of it."""
    for cell in filter(_MARK.search, dict.fromkeys(cells)):
        marks = _MARK.findall(cell)
        if marks.count(marks[-1]) == 1 and not _COULD_BE_THOUSANDS.fullmatch(cell.strip()):
            return str(marks[-1])
        if _MILLIONS.fullmatch(cell.strip()):
            return str(marks[-1].translate(SWAP_MARKS))
    return None


def check_unmarked(key: str, cells: Sequence[str], lines: Sequence[int], marks: set[str]) -> None:
    for line, cell in zip(lines, cells, strict=True):
        if not marks.isdisjoint(cell):
            raise InputError(
                f"line {line}: {key} is {reprlib.repr(cell)}, where the mark could be decimal "
                "or for thousands; save it with decimal points, and commas between columns"
            )


def numbers(key: str, cells: Sequence[str], lines: Sequence[int], mark: str) -> np.ndarray:
    """NaN where a cell is empty."""
    if mark == ".":
        with suppress(ValueError):
            return np.fromiter(map(float, cells), float)
    known = {cell: _number(cell, mark) for cell in dict.fromkeys(cells)}
    for cell, number in known.items():
        if number is None:
            raise InputError(
                f"line {lines[cells.index(cell)]}: {key} is {reprlib.repr(cell)}; "
                f"allowed: a plain number such as 12{mark}5"
            )
    return np.fromiter(map(known.get, cells), float)


def _number(cell: str, mark: str) -> float | None:
    text = (cell.translate(SWAP_MARKS) if mark == "," else cell).strip().lower().replace("−", "-")
    if _GROUPED.fullmatch(text):
        text = re.sub(r"[^\d.+-]", "", text)
    try:
        return float(text)
    except ValueError:
        return _WORDS.get(text)
