"""A measured field: a raster file, laid on the ground and read between its cells."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from minimax_nav.errors import InputError
from minimax_nav.mission.mission import Area
from minimax_nav.settings import setting
from minimax_nav.sim.raster_file import Raster, read_raster
from minimax_nav.zones.grid import Grid, Point

LARGEST = 1e30  # beyond this is the mark for no data that GIS programs round in many ways
LAYOUTS = {
    "rows_from_north": lambda stored: stored[::-1].T,
    "rows_from_south": lambda stored: stored.T,
    "x_then_y": lambda stored: stored,
}


@dataclass(frozen=True)
class Field:
    """Called with positions, it gives the values there. Once read, they are pickled with it."""

    file: str = setting("An ESRI ASCII grid, or a .npy or .npz file, relative to the world file")
    array: str | None = setting("Which array of an .npz file, if it holds several", None)
    cell_size: float | None = setting(
        "Side of a cell; by default the grid header's", None, unit="m", low=1e-9
    )
    corner: tuple[float, float] | None = setting(
        "Where the raster's south-west corner lies; by default the grid header's", None, unit="m"
    )
    layout: str = setting("How a NumPy array is indexed", "rows_from_north", choices=tuple(LAYOUTS))
    nodata: float | None = setting(
        "The value that marks a cell with no data, besides NaN; by default the grid header's", None
    )
    fill: float | None = setting("The value where there is no data, and beyond the raster", None)

    def read_from(self, folder: Path) -> "Field":
        """Read now, and under an absolute name, so that a saved world loads from anywhere."""
        if not self.file or "\0" in self.file:
            raise InputError(f"file is {self.file!r}; allowed: the name of a file")
        field = replace(self, file=str((folder / os.path.expanduser(self.file)).absolute()))  # noqa: PTH111
        _ = field.grid
        return field

    def moved_to(self, corner: Point) -> "Field":
        """The same raster in another place. The file is not read again."""
        field = replace(self, corner=corner)
        vars(field)["_raster"] = self._raster
        return field

    @cached_property
    def _raster(self) -> Raster:
        """With values as `[ix, iy]`, and `fill` or else NaN for no data."""
        raster = read_raster(Path(self.file), self.array)
        if raster.cell and self.layout != Field.layout:
            raise InputError(f"layout is {self.layout}; an ESRI ASCII grid is {Field.layout}")
        stored = LAYOUTS[self.layout](raster.values)
        values = stored.astype(float)
        missing = ~(np.abs(values) < LARGEST)
        if (nodata := raster.nodata if self.nodata is None else self.nodata) is not None:
            missing |= stored == nodata
        values[missing] = np.nan if self.fill is None else self.fill
        return raster._replace(values=values)

    @cached_property
    def grid(self) -> Grid:
        raster = self._raster
        cell = (self.cell_size, self.cell_size) if self.cell_size else raster.cell
        corner = self.corner or raster.corner
        if cell is None or corner is None:
            raise InputError(
                f"{'corner' if cell else 'cell_size'} is missing: a NumPy file says neither how "
                "large its cells are nor where it lies"
            )
        (west, south), (nx, ny) = corner, raster.values.shape
        return Grid(west, south, west + nx * cell[0], south + ny * cell[1], nx, ny)

    def __call__(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Bilinear between the cells' centres. With no `fill`, the outermost values go on."""
        grid, values = self.grid, self._raster.values
        (ix, east), (iy, north) = self._between_centres(x, y)
        below = values[ix, iy] + east * (values[ix + 1, iy] - values[ix, iy])
        above = values[ix, iy + 1] + east * (values[ix + 1, iy + 1] - values[ix, iy + 1])
        value = below + north * (above - below)
        if self.fill is None:
            return value
        inside = (grid.x0 <= x) & (x <= grid.x1) & (grid.y0 <= y) & (y <= grid.y1)
        return np.where(inside, value, self.fill)

    def gap_in(self, area: Area) -> str:
        """Why some of the area has no value, or nothing if all of it has."""
        if self.fill is not None:
            return ""
        grid = self.grid
        slack = 1e-6 * grid.dx
        (west, east), (south, north) = area.x, area.y
        if min(west - grid.x0, grid.x1 - east, south - grid.y0, grid.y1 - north) < -slack:
            covered = "x [{0:.10g}, {2:.10g}], y [{1:.10g}, {3:.10g}]".format(*grid.bounds)
            return f"covers {covered}, and not all of the area {area}"
        (ix, _), (iy, _) = self._between_centres(np.array(area.x), np.array(area.y))
        holes = np.argwhere(np.isnan(self._raster.values[ix[0] : ix[1] + 2, iy[0] : iy[1] + 2]))
        if not len(holes):
            return ""
        x, y = grid.exemplar(ix[0] + holes[0, 0], iy[0] + holes[0, 1])
        return f"has no data in {len(holes):,} cells at the area, the first at ({x:.10g}, {y:.10g})"

    def _between_centres(self, x: np.ndarray, y: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """Along each axis, the centre before a position, and the share of the way to the next."""
        grid, found = self.grid, []
        for cells, count in (
            ((x - grid.x0) / grid.dx, grid.nx),
            ((y - grid.y0) / grid.dy, grid.ny),
        ):
            place = np.minimum(np.maximum(cells - 0.5, 0.0), count - 1.0)
            before = np.minimum(place, count - 2.0).astype(np.intp)
            found.append((before, place - before))
        return found
