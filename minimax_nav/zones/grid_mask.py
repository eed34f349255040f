"""An occupancy mask, live or from a file, on the exemplar grid. Only a turned one needs shapely."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from minimax_nav.errors import InputError
from minimax_nav.zones.cells import Canvas, entered, slack
from minimax_nav.zones.grid import Grid
from minimax_nav.zones.keepout import KeepOut
from minimax_nav.zones.outline import Outline, edge_count, round_cells

LETHAL = 100
MAX_PIXELS = 64_000_000
MAX_EDGES = 4_000_000  # of a mask's outline; a busier one is traced in coarser pixels
BAND = 250_000  # pixels worked on at once; it bounds the memory


def check_size(width: int, height: int) -> None:
    if not 0 < width * height <= MAX_PIXELS:
        raise InputError(f"the mask is {width} by {height}; allowed: 1 to {MAX_PIXELS:,} pixels")


@dataclass(frozen=True, eq=False)
class Mask:
    """100 is a hard limit and 1 to 99 a cost. Unknown pixels, below 0, change nothing."""

    values: np.ndarray  # [row, column], with row 0 at the origin
    resolution: float
    x: float  # the outer corner of pixel [0, 0]
    y: float
    yaw: float = 0.0

    def __post_init__(self) -> None:
        check_size(*self.values.shape[::-1])
        if not 1e-6 <= self.resolution <= 1e9:
            raise InputError(
                f"the mask's resolution is {self.resolution:g}; allowed: 1e-06 to 1e+09 m"
            )
        if not all(abs(number) <= 1e9 for number in (self.x, self.y, self.yaw)):
            raise InputError(
                f"the mask's origin is [{self.x:g}, {self.y:g}, {self.yaw:g}]; "
                "allowed: numbers from -1e+09 to 1e+09"
            )

    def keep_out(self, grid: Grid, margin: float) -> KeepOut:
        turned = abs(self.yaw) * self.resolution * max(self.values.shape) > slack(grid)
        if turned:
            blocked = self._turned_overlaps(grid, LETHAL, margin)
        else:
            blocked = self._square_overlaps(grid, margin)
        grades = self._turned_grades(grid) if turned else self._square_grades(grid)
        cost = grades / np.float32(LETHAL)
        covers = partial(self.covers, margin=margin)
        return KeepOut(grid, blocked, cost, covers, self.outline, margin)

    def outline(self) -> Outline:
        lethal, step = self.values >= LETHAL, self._column_step
        while edge_count(lethal) > MAX_EDGES:
            lethal, step = np.pad(lethal, [(0, side % 2) for side in lethal.shape]), 2 * step
            lethal = lethal[::2] | lethal[1::2]
            lethal = lethal[:, ::2] | lethal[:, 1::2]
        return round_cells(lethal.T, complex(self.x, self.y), step, step * 1j)

    def covers(self, x: float, y: float, margin: float) -> bool:
        """Whether the point is in a lethal pixel, or nearer to one than `margin`."""
        column, row = self._pixel(x, y)
        reach = margin / self.resolution
        rows, row_gaps = _gaps(row, reach, self.values.shape[0])
        columns, column_gaps = _gaps(column, reach, self.values.shape[1])
        if margin:
            near = np.hypot(row_gaps[:, None], column_gaps) < reach
            return bool((near & (self.values[rows, columns] >= LETHAL)).any())
        # On an edge between pixels, the point is inside only if all that meet there are lethal.
        meeting = self.values[rows, columns][np.ix_(row_gaps == 0, column_gaps == 0)]
        within = 0 < row < self.values.shape[0] and 0 < column < self.values.shape[1]
        return within and bool((meeting >= LETHAL).all())

    def footprint(self) -> Any:
        """The mask's rectangle, as a shapely polygon."""
        height, width = self.values.shape
        return self._rectangles(np.zeros(1), np.full(1, width), height)[0]

    def _patches(self, value: int) -> Iterator[np.ndarray]:
        """Batches of shapely rectangles that together are the pixels of `value`."""
        for offset, band in self._bands(1):
            chosen = np.pad(np.minimum(band, LETHAL) == value, ((0, 0), (1, 1)))
            rows, columns = np.nonzero(chosen[:, 1:] != chosen[:, :-1])
            runs = np.stack([rows[::2] + offset, columns[::2], columns[1::2]])
            runs = runs[:, np.lexsort(runs)]
            # A run that repeats the one in the row before makes that rectangle higher.
            fresh = np.flatnonzero((np.diff(runs, prepend=-2).T != (1, 0, 0)).any(axis=1))
            row, first, stop = runs[:, fresh]
            heights = np.diff(fresh, append=runs.shape[1])
            yield self._rectangles(first + 1j * row, stop + 1j * row, heights)

    def _rectangles(self, left: np.ndarray, right: np.ndarray, rows: Any) -> np.ndarray:
        """From their lower corners, as column + row * 1j."""
        import shapely

        corners = np.stack([left, right, right + rows * 1j, left + rows * 1j], axis=1)
        corners = corners * self._column_step + complex(self.x, self.y)
        return shapely.polygons(np.stack([corners.real, corners.imag], axis=-1))

    def _pixel(self, x: float, y: float) -> tuple[float, float]:
        point = complex(x - self.x, y - self.y) / self._column_step
        return point.real, point.imag

    @property
    def _column_step(self) -> complex:
        return self.resolution * complex(math.cos(self.yaw), math.sin(self.yaw))

    def _bands(self, width: int) -> list[tuple[int, np.ndarray]]:
        rows = max(BAND // max(width, self.values.shape[1]), 1)
        return [(row, self.values[row : row + rows]) for row in range(0, len(self.values), rows)]

    def _square_overlaps(self, grid: Grid, margin: float) -> np.ndarray:
        """A distance transform: along each row of pixels to each column of cells, then across."""
        size, width, canvas = self.resolution, self.values.shape[1], Canvas(grid)
        edges = grid.x0 + np.arange(grid.nx + 1) * grid.dx - self.x
        west, east = edges[:-1] + slack(grid), edges[1:] - slack(grid)
        first = np.clip(np.floor(west / size), 0, width).astype(np.intp)
        pixel_edges = np.arange(width + 1) * size
        for offset, band in self._bands(grid.nx):
            rows = np.flatnonzero((band >= LETHAL).any(axis=1))
            lethal = np.pad(band[rows] >= LETHAL, ((0, 0), (1, 1)))
            ends = np.maximum.accumulate(np.where(lethal[:, :-1], pixel_edges, -np.inf), axis=1)
            starts = np.where(lethal[:, 1:], pixel_edges, np.inf)
            starts = np.minimum.accumulate(starts[:, ::-1], axis=1)[:, ::-1]
            gap = np.minimum(starts[:, first] - east, west - ends[:, first]).clip(0)
            row, i = np.nonzero(gap <= margin)
            reach = np.sqrt(margin**2 - gap[row, i] ** 2)
            south = self.y + (offset + rows[row]) * size
            span = entered(
                south - reach, south + size + reach, grid.y0, grid.dy, grid.ny, slack(grid)
            )
            canvas.mark(i, i + 1, *span)
        return canvas.marked()

    def _square_grades(self, grid: Grid) -> np.ndarray:
        grades = np.where((self.values > 0) & (self.values < LETHAL), self.values, 0)
        if not grades.any():
            return np.zeros(grid.shape, np.uint8)
        for start, low, size, count in (
            (self.x, grid.x0, grid.dx, grid.nx),
            (self.y, grid.y0, grid.dy, grid.ny),
        ):
            edges = low + np.arange(count + 1) * size
            pixels = grades.shape[1]
            first, stop = entered(
                edges[:-1], edges[1:], start, self.resolution, pixels, slack(grid)
            )
            bounds = np.stack([first, stop], axis=1).ravel()
            worst = np.maximum.reduceat(np.pad(grades, ((0, 0), (0, 1))), bounds, axis=1)[:, ::2]
            grades = (worst * (first < stop)).T
        return grades.T.astype(np.uint8, order="C")

    def _turned_overlaps(self, grid: Grid, value: int, margin: float) -> np.ndarray:
        from minimax_nav.zones.raster import mark_overlaps

        canvas = Canvas(grid)
        for patches in self._patches(value):
            mark_overlaps(canvas, grid, patches, np.full(len(patches), margin))
        return canvas.marked()

    def _turned_grades(self, grid: Grid) -> np.ndarray:
        grades = np.zeros(grid.shape, np.uint8)
        for value in np.unique(self.values[(self.values > 0) & (self.values < LETHAL)]):
            grades[self._turned_overlaps(grid, value, 0.0)] = value
        return grades


def _gaps(at: float, reach: float, count: int) -> tuple[slice, np.ndarray]:
    """Along one axis: the pixels within `reach` of `at`, and how far each one is."""
    first, stop = (min(max(math.floor(end), 0), count) for end in (at - reach - 1, at + reach + 1))
    pixels = np.arange(first, stop)
    return slice(first, stop), np.maximum(pixels - at, at - pixels - 1).clip(0)


def keep_out_from_occupancy(
    grid: Grid,
    values: np.ndarray,
    resolution: float,
    origin_x: float,
    origin_y: float,
    yaw: float,
    margin: float,
) -> KeepOut:
    """The fields of a `nav_msgs/OccupancyGrid`, with `values` as `[row, column]`."""
    # The message carries a float32, in which 0.05 is 0.0500000007: pixels would creep over cells.
    resolution = float(str(np.float32(resolution)))
    return Mask(np.array(values, np.int8), resolution, origin_x, origin_y, yaw).keep_out(
        grid, margin
    )
