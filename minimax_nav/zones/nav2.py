"""A Nav2 map: a YAML file and the image that it names, read by the rules of nav2_map_server.

Its versions disagree about colour and transparency, so each pixel takes the stricter reading.
"""

import difflib
import re
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from minimax_nav.errors import InputError
from minimax_nav.settings import describe, parse, read_yaml, setting
from minimax_nav.zones.grid_mask import BAND, LETHAL, MAX_PIXELS, Mask, check_size

UNKNOWN = -1
FORMATS = ("PPM", "PNG", "BMP", "JPEG")  # Pillow's PPM includes PGM
WHITE = 255
LUMA = (299, 587, 114)  # Rec. 601, in thousandths
ROUNDING = 1e-6  # of an occupancy that Nav2 holds in single precision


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

    def values(self, grey: np.ndarray, doubt: int) -> np.ndarray:
        """The mask's value for greys from 0 to `WHITE`, each good to `doubt` levels.

        Nav2 may round a grey either way, so it is a hard limit if any level in reach is one.
        """
        levels = self._levels()
        limits_below = np.concatenate([[0], np.cumsum(levels == LETHAL)])
        darkest = np.maximum(np.floor(grey) - doubt, 0).astype(int)
        lightest = np.minimum(np.ceil(grey) + doubt, WHITE).astype(int)
        hard = limits_below[lightest + 1] > limits_below[darkest]
        return np.where(hard, LETHAL, levels[np.rint(grey).astype(int)]).astype(np.int8)

    def _levels(self) -> np.ndarray:
        grey = np.arange(WHITE + 1)
        if self.mode == "raw":
            return np.where(grey <= LETHAL, grey, UNKNOWN)
        occupancy = (grey if self.negate else WHITE - grey) / WHITE
        free, occupied, most = self.free_thresh, self.occupied_thresh, occupancy + ROUNDING
        scaled = np.rint(np.interp(most, (free, occupied), (0, LETHAL)))
        between = scaled if self.mode == "scale" else UNKNOWN
        return np.select([most >= occupied, occupancy <= free], [LETHAL, 0], between)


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


def _doubt(image: Any) -> int:
    """1 if the file's samples lose bits on the way through Pillow. Ask before it is loaded."""
    codec, _, _, layout = image.tile[0]
    if codec.startswith("ppm") and isinstance(white := layout[-1], int):
        return int(WHITE % white != 0)
    return int(image.mode.startswith("RGB") and re.search(";1[56]", str(layout)) is not None)


def _loses_alpha(image: Any) -> bool:
    """Nav2's image library may drop the alpha of a grey PNG, and an RGB one's clear colour."""
    layout = str(image.tile[0][3])
    return layout.startswith("LA") or (image.mode == "RGB" and "transparency" in image.info)


def _bands(image: Image.Image) -> Iterator[tuple[np.ndarray, np.ndarray | None]]:
    """Some rows at a time: red, green and blue on the last axis, and any alpha, up to `WHITE`."""
    clear, deep = image.info.get("transparency"), image.mode.startswith("I")
    pixels = np.asarray(image if deep else image.convert("RGBA"))
    has_alpha = clear is not None or "A" in (image.palette or image).mode
    rows = max(BAND // image.width, 1)
    for top in range(0, image.height, rows):
        band = pixels[top : top + rows].astype(float)
        if deep:
            band = np.dstack([*[band / 257] * 3, np.where(band == clear, 0, WHITE)])
        yield band[..., :3], band[..., 3] if has_alpha else None


def _readings(
    colour: np.ndarray, alpha: np.ndarray | None, rules: MapFile, doubt: int
) -> list[np.ndarray]:
    """The values by Humble's rule, and by that of Jazzy and later."""
    jazzy = rules.values(colour @ LUMA / 1000, doubt)
    if alpha is None or rules.mode == "raw":
        return [rules.values(colour.mean(axis=-1), doubt), jazzy]
    if rules.mode == "trinary":  # to Humble, alpha is then a fourth colour
        humble = rules.values((colour.sum(axis=-1) + alpha) / 4, doubt)
    else:
        humble = np.where(alpha < WHITE, UNKNOWN, rules.values(colour.mean(axis=-1), doubt))
    return [humble, np.where(alpha < WHITE, UNKNOWN, jazzy)]


def _read_values(path: Path, rules: MapFile) -> np.ndarray:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)
        opened = Image.open(path, formats=FORMATS)
    with opened as image:
        check_size(*image.size)
        if not image.tile:
            raise ValueError("it ends before its pixels")
        doubt = _doubt(image)
        if image.mode == "L" and "transparency" not in image.info:  # the versions agree
            return rules.values(np.arange(WHITE + 1), doubt)[np.asarray(image)]
        may_pass_for_opaque = _loses_alpha(image)
        values = []
        for colour, alpha in _bands(image):
            readings = _readings(colour, alpha, rules, doubt)
            if may_pass_for_opaque:
                readings += _readings(colour, np.full(colour.shape[:2], WHITE), rules, doubt)
            values.append(np.max(readings, axis=0).astype(np.int8))
    return np.vstack(values)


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
