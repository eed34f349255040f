"""A Nav2 map: a YAML file and the image that it names, read by the rules of nav2_map_server."""

import difflib
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from minimax_nav.errors import InputError
from minimax_nav.settings import describe, parse, read_yaml, setting
from minimax_nav.zones.grid_mask import LETHAL, MAX_PIXELS, Mask, check_size

UNKNOWN = -1
FORMATS = ("PPM", "PNG", "BMP", "JPEG")  # Pillow's PPM includes PGM


@dataclass(frozen=True)
class MapFile:
    image: str = setting("The image, relative to this file")
    resolution: float = setting("The side of a pixel", unit="m", low=1e-6)
    origin: tuple[float, float, float] = setting("The lower left corner, as [x, y, yaw]")
    negate: bool = setting("1 if white is occupied, or else 0")
    occupied_thresh: float = setting("The occupancy of a hard limit", low=0, high=1)
    free_thresh: float = setting("The occupancy up to which a pixel is free", low=0, high=1)
    mode: str = setting("How grey is read", "trinary", choices=("trinary", "scale", "raw"))

    def __post_init__(self) -> None:
        if self.mode != "raw" and self.free_thresh > self.occupied_thresh:
            raise InputError(
                f"free_thresh is {self.free_thresh:g}; "
                f"allowed: up to occupied_thresh, {self.occupied_thresh:g}"
            )

    def values(self, white: int) -> np.ndarray:
        """The mask's value for each grey level from 0 to `white`."""
        grey = np.arange(white + 1)
        if self.mode == "raw":
            raw = np.rint(grey * (255 / white))
            return np.where(raw <= LETHAL, raw, UNKNOWN).astype(np.int8)
        occupancy = (grey if self.negate else white - grey) / white
        free, occupied = self.free_thresh, self.occupied_thresh
        scaled = np.rint(np.interp(occupancy, (free, occupied), (0, LETHAL)))
        between = scaled if self.mode == "scale" else UNKNOWN
        values = np.select([occupancy >= occupied, occupancy <= free], [LETHAL, 0], between)
        return values.astype(np.int8)


def _as_nav2_reads(data: Any) -> Any:
    """Nav2 skips other tools' keys. One that looks like a misspelling is kept, to be refused."""
    if not isinstance(data, Mapping):
        return data
    known = [entry.name for entry in describe(MapFile)]
    data = {
        key: value for key, value in data.items() if difflib.get_close_matches(key, known, 1, 0.75)
    }
    if isinstance(data.get("mode"), str):
        data["mode"] = data["mode"].lower()
    if data.get("negate") in ("0", "1"):
        data["negate"] = data["negate"] == "1"
    return data


def _read_values(path: Path, rules: MapFile) -> np.ndarray:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)
        opened = Image.open(path, formats=FORMATS)
    with opened as image:
        check_size(*image.size)
        if image.mode.startswith("I"):
            return rules.values(2**16 - 1)[np.asarray(image)]
        if "A" not in image.getbands() and "transparency" not in image.info:
            return rules.values(255)[np.asarray(image.convert("L"))]
        grey, alpha = image.convert("RGBA").convert("LA").split()
    values = rules.values(255)[np.asarray(grey)]
    if rules.mode != "raw":
        values[np.asarray(alpha) < 255] = UNKNOWN
    return values


def read_map(path: Path) -> tuple[Mask, Path]:
    """The mask, and the image that it came from. Errors name the file."""
    rules = parse(MapFile, _as_nav2_reads(read_yaml(path)), path)
    image = path.parent / rules.image
    try:
        values = _read_values(image, rules)
        return Mask(values[::-1], rules.resolution, *rules.origin), image
    except Image.DecompressionBombError:
        problem = f"it has over {MAX_PIXELS:,} pixels"
    except Image.UnidentifiedImageError:
        problem = "it is not a PGM, PNG, BMP or JPEG image"
    except (OSError, ValueError, SyntaxError) as cause:  # the ways in which Pillow reports damage
        problem = getattr(cause, "strerror", None) or str(cause)
    raise InputError(f"{path}: its image {image} cannot be read: {problem}")
