"""Reads a raster of measurements: an ESRI ASCII grid, or a NumPy .npy or .npz file."""

import json
import math
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from tokenize import TokenError
from typing import NamedTuple

import numpy as np

from minimax_nav.errors import InputError
from minimax_nav.zones.archive import DAMAGE, check_bytes, check_members
from minimax_nav.zones.grid import Point

MAX_CELLS = 16_000_000
MAX_BYTES = 200_000_000
ESRI_NODATA = -9999.0  # unless the header says otherwise
_NPY, _ZIP = b"\x93NUMPY", b"PK"
_KEYS = ("ncols", "nrows", "xllcorner", "yllcorner", "xllcenter", "yllcenter", "cellsize")
_KEYS_OF_GDAL = ("dx", "dy")
_Line = tuple[int, list[str]]  # its number and its words


class Raster(NamedTuple):
    """A file's array as it is stored, and what its header says. A NumPy file has no header."""

    values: np.ndarray
    cell: Point | None = None  # width and height
    corner: Point | None = None  # the south-west corner of the south-west cell
    nodata: float | None = None


def read_raster(path: Path, array: str | None = None) -> Raster:
    """The format is told by the content. `array` chooses among those of an .npz file."""
    try:
        if not path.is_file():
            raise InputError("is not a file" if path.exists() else "does not exist")
        check_bytes(path.stat().st_size, MAX_BYTES)
        with path.open("rb") as file:
            start = file.read(len(_NPY))
        if array is not None and not start.startswith(_ZIP):
            raise InputError(f"is no .npz file, so it has no array {array!r}; leave that key out")
        if start.startswith((_NPY, _ZIP)):
            return Raster(_numpy_array(path, array, zipped=start != _NPY))
        with path.open(encoding=json.detect_encoding(start)) as text:
            return _esri_grid((n, words) for n, row in enumerate(text, 1) if (words := row.split()))
    except OSError as cause:
        raise InputError(f"{path}: cannot be read: {cause.strerror or cause}") from None
    except UnicodeDecodeError:
        raise InputError(
            f"{path}: is neither UTF-8 text nor a NumPy file; allowed: an ESRI ASCII grid, .npy "
            "or .npz. `gdal_translate -of AAIGrid` converts other rasters"
        ) from None
    except InputError as cause:
        raise InputError(f"{path}: {cause}") from None


def _check_shape(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or min(shape) < 2 or math.prod(shape) > MAX_CELLS:
        raise InputError(
            f"has the shape {shape}; allowed: rows and columns, at least 2 of each, "
            f"and up to {MAX_CELLS:,} cells"
        )


def _numpy_array(path: Path, name: str | None, zipped: bool) -> np.ndarray:
    try:
        values = _from_archive(path, name) if zipped else np.load(path, mmap_mode="r")
    except InputError:
        raise
    except (*DAMAGE, MemoryError, TokenError) as cause:
        raise InputError(f"is damaged, or is not an array of numbers ({cause})") from None
    _check_shape(values.shape)
    if values.dtype.kind not in "biuf":
        raise InputError(f"holds values of type {values.dtype}; allowed: real numbers")
    return np.array(values)


def _from_archive(path: Path, name: str | None) -> np.ndarray:
    with zipfile.ZipFile(path) as archive:
        members = {e.filename[:-4]: e for e in archive.infolist() if e.filename.endswith(".npy")}
        if not members:
            raise InputError("is an archive with no NumPy array in it; unpack it")
        if name is None and len(members) == 1:
            (name,) = members
        if name not in members:
            problem = "holds several arrays" if name is None else f"has no array {name!r}"
            raise InputError(f"{problem}; allowed as array: {', '.join(members)}")
        check_members([members[name]], MAX_BYTES)
        with archive.open(members[name]) as member:
            return np.lib.format.read_array(member, allow_pickle=False)


def _esri_grid(lines: Iterator[_Line]) -> Raster:
    header, body = _header(lines)

    def entry(*names: str) -> float:
        given = [name for name in names if name in header]
        if len(given) != 1:
            raise InputError(
                f"its header has {' and '.join(given) or 'no ' + names[0]}; allowed: an ESRI ASCII "
                "grid, which begins with ncols, nrows, xllcorner or xllcenter, yllcorner or "
                "yllcenter, and cellsize, each on a line with its value"
            )
        if not math.isfinite(value := header[given[0]]):
            raise InputError(f"{given[0]} is {value}; allowed: a finite number")
        return value

    columns, rows = entry("ncols"), entry("nrows")
    if columns % 1 or rows % 1:
        raise InputError(f"ncols and nrows are {columns:g} and {rows:g}; allowed: whole numbers")
    _check_shape(shape := (int(rows), int(columns)))
    cell = entry("cellsize", "dx"), entry("cellsize", "dy")
    if min(cell) <= 0:
        raise InputError(f"cellsize is {min(cell):g}; allowed: a positive number")
    west, south = (
        entry(f"{axis}llcorner", f"{axis}llcenter") - side / 2 * (f"{axis}llcenter" in header)
        for axis, side in zip("xy", cell, strict=True)
    )
    values = np.concatenate([np.empty(0), *(_numbers(*line) for line in body)])
    if values.size != rows * columns:
        raise InputError(
            f"has {values.size:,} values; its header promises {shape[0]:,} rows of {shape[1]:,}"
        )
    nodata = header.get("nodata_value", ESRI_NODATA)
    return Raster(values.reshape(shape), cell, (west, south), nodata)


def _header(lines: Iterator[_Line]) -> tuple[dict[str, float], Iterable[_Line]]:
    """The header's entries, and the lines after it."""
    header: dict[str, float] = {}
    for number, words in lines:
        key = words[0].lower().replace("centre", "center")
        if key not in (*_KEYS, *_KEYS_OF_GDAL, "nodata_value"):
            if words[0][0].isalpha() and key not in ("nan", "inf"):
                raise InputError(
                    f"line {number}: {words[0]!r:.40} is not in an ESRI ASCII grid's header; "
                    f"allowed: {', '.join(_KEYS)}, NODATA_value"
                )
            return header, chain([(number, words)], lines)
        if key in header or len(words) != 2:
            raise InputError(f"line {number}: {words[0]} must be given once, with one value")
        header[key] = float(_numbers(number, words[1:])[0])
    return header, ()


def _numbers(line: int, words: list[str]) -> np.ndarray:
    try:
        return np.array(words, float)
    except ValueError as cause:
        raise InputError(
            f"line {line}: {cause!s:.80}; allowed: numbers with a decimal point, parted by spaces"
        ) from None
