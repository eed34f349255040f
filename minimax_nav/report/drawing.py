"""The pieces from which the PNG pictures are drawn. Pyplot is not used, so no display is needed."""

from collections.abc import Sequence
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap, to_rgb, to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Polygon, Rectangle

from minimax_nav.errors import InputError
from minimax_nav.files import write_whole
from minimax_nav.mission.mission import Goal
from minimax_nav.mission.waypoints import Waypoint
from minimax_nav.report.palette import COLOURS, RAMP
from minimax_nav.report.raster import shrink
from minimax_nav.zones.grid import Grid
from minimax_nav.zones.keepout import KeepOut

MAX_CELLS_A_SIDE = 500
_HATCHED = {"facecolor": COLOURS["rule"], "edgecolor": COLOURS["known"], "hatch": "////"}


def new_figure(columns: int = 1, rows: int = 1, aspect: float = 1.0) -> tuple[Figure, list[Axes]]:
    """A figure of panels, row by row, each `aspect` times as high as it is wide."""
    size = (5.4 * columns, (4.3 * min(max(aspect, 0.3), 1.5) + 1.2) * rows)
    figure = Figure(size, layout="constrained", facecolor=COLOURS["paper"])
    panels = list(figure.subplots(rows, columns, squeeze=False).flat)
    for axes in panels:
        axes.tick_params(colors=COLOURS["muted"], labelsize=9)
        axes.spines[:].set_color(COLOURS["muted"])
    return figure, panels


def set_title(axes: Axes, text: str) -> None:
    """Dollar signs in `text` stay text."""
    axes.set_title(text, loc="left", color=COLOURS["ink"], fontweight="bold", parse_math=False)


def frame_map(axes: Axes, grid: Grid, title: str) -> None:
    """Make `axes` a map of the grid's area, to scale."""
    axes.set(xlim=(grid.x0, grid.x1), ylim=(grid.y0, grid.y1), aspect="equal")
    axes.ticklabel_format(style="plain", useOffset=False)
    tall = (grid.y1 - grid.y0) / (grid.x1 - grid.x0)
    axes.locator_params("x", nbins=5 if tall < 2 else 1, min_n_ticks=1)
    axes.set_xlabel("east (m)", color=COLOURS["muted"])
    axes.set_ylabel("north (m)", color=COLOURS["muted"])
    set_title(axes, title)


def draw_values(
    axes: Axes, grid: Grid, values: np.ndarray, label: str, top: float | None = None
) -> None:
    """A map of `values[ix, iy]` with its colour bar, clipped at `top`. Infinite cells are grey."""
    ramp = LinearSegmentedColormap.from_list("ramp", RAMP).with_extremes(bad=COLOURS["rule"])
    shown = np.ma.masked_invalid(shrink(values, MAX_CELLS_A_SIDE))
    image = _draw_cells(axes, grid, shown, cmap=ramp, vmax=top)
    clipped = top is not None and bool((shown > top).any())
    beside = axes.inset_axes((1.03, 0, 0.035, 1))
    bar = axes.figure.colorbar(image, cax=beside, extend="max" if clipped else "neither")
    bar.set_label(label, color=COLOURS["muted"])
    beside.tick_params(colors=COLOURS["muted"], labelsize=9)


def draw_shade(axes: Axes, grid: Grid, shares: np.ndarray, colour: str, label: str) -> None:
    """Tint each cell with `colour`, as opaque as its share from 0 to 1."""
    shares = shrink(shares, MAX_CELLS_A_SIDE)
    if shares.any():
        pixels = np.empty((*shares.shape, 4))
        pixels[..., :3], pixels[..., 3] = to_rgb(colour), np.clip(shares, 0, 1)
        _draw_cells(axes, grid, pixels)
        _add_key(axes, label, facecolor=to_rgba(colour, min(float(shares.max()), 1.0)))


def draw_keep_out(axes: Axes, keep_out: KeepOut) -> None:
    """Hatch the blocked cells, and shade those that only cost more."""
    grid = keep_out.grid
    draw_shade(axes, grid, 0.5 * keep_out.cost * ~keep_out.blocked, COLOURS["known"], "costly")
    blocked = shrink(keep_out.blocked, MAX_CELLS_A_SIDE)
    if blocked.any():
        # Sampling each cell just inside both of its edges makes the contour follow those edges.
        x, y = (
            np.repeat(np.linspace(low, high, count + 1), 2)
            + np.tile([-1e-6, 1e-6], count + 1) * (high - low)
            for low, high, count in zip(
                (grid.x0, grid.y0), (grid.x1, grid.y1), blocked.shape, strict=True
            )
        )
        doubled = np.pad(blocked.repeat(2, 0).repeat(2, 1), 1).T
        filled = axes.contourf(x, y, doubled, [0.5, 1.5], colors=COLOURS["rule"], zorder=1.5)
        filled.set(linewidth=0.8, **_HATCHED)
        _add_key(axes, "known zone", **_HATCHED)


def draw_radars(axes: Axes, outlines: Sequence[np.ndarray], label: str = "true radar") -> None:
    """Dashed outlines, each an (n, 2) array."""
    style: dict[str, Any] = {"edgecolor": COLOURS["radar"], "linestyle": "--", "linewidth": 1.6}
    for outline in outlines:
        axes.add_artist(Polygon(outline, fill=False, zorder=2, **style))
    if len(outlines):
        _add_key(axes, label, fill=False, **style)


def draw_tracks(
    axes: Axes, tracks: Sequence[np.ndarray], label: str, colour: str, **style: Any
) -> None:
    """Lines of one style, each an (n, 2) array. `style` is that of a `LineCollection`."""
    if len(tracks):
        lines = LineCollection(tracks, colors=colour, label=label, zorder=3, **style)
        axes.add_collection(lines, autolim=False)


def draw_waypoints(axes: Axes, waypoints: Sequence[Waypoint], skipped: Sequence[int]) -> None:
    """The lines as drawn, and a cross on each waypoint whose index is in `skipped`."""
    places = np.array([(waypoint.x, waypoint.y) for waypoint in waypoints]).reshape(-1, 2)
    if len(places):
        style: dict[str, Any] = {"lw": 0.7, "ms": 3, "zorder": 2.5}
        axes.plot(*places.T, "o--", color=COLOURS["muted"], label="waypoints", **style)
    if len(skipped):
        missed = places[list(skipped)].T
        axes.plot(*missed, "x", ms=8, mew=2, color=COLOURS["sensed"], label="skipped", zorder=5)


def draw_ends(axes: Axes, start: Sequence[float], goal: Goal) -> None:
    """A square at the start, and a star in the goal's circle."""
    axes.add_artist(
        Circle((goal.x, goal.y), goal.radius, fill=False, color=COLOURS["goal"], lw=1.6, zorder=4)
    )
    style: dict[str, Any] = {"mec": COLOURS["paper"], "clip_on": False, "zorder": 5}
    axes.plot(start[0], start[1], "s", ms=8, color=COLOURS["ink"], label="start", **style)
    axes.plot(goal.x, goal.y, "*", ms=16, color=COLOURS["goal"], label="goal", **style)


def save(figure: Figure, path: str | PathLike[str]) -> None:
    """Write the figure, with one legend under it for everything that was given a label."""
    kind = Path(path).suffix.lstrip(".").lower() or "png"
    if kind not in ("png", "svg", "pdf"):
        raise InputError(f"{path}: a picture's name must end in .png, .svg or .pdf")
    keys = {
        label: handle
        for axes in figure.axes
        if axes.get_legend() is None
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if keys:
        most = int(figure.get_figwidth() / 1.3)
        rows = -(-len(keys) // most)
        figure.legend(
            keys.values(),
            keys,
            loc="outside lower center",
            ncols=-(-len(keys) // rows),
            frameon=False,
            fontsize=9,
        )
    figure.savefig(picture := BytesIO(), dpi=130, format=kind, bbox_inches="tight", pad_inches=0.15)
    write_whole(path, picture.getvalue())


def _draw_cells(axes: Axes, grid: Grid, cells: np.ndarray, **style: Any) -> Any:
    extent = (grid.x0, grid.x1, grid.y0, grid.y1)
    return axes.imshow(
        cells.swapaxes(0, 1), origin="lower", extent=extent, interpolation="nearest", **style
    )


def _add_key(axes: Axes, label: str, **style: Any) -> None:
    """Images and contours have no legend entry of their own."""
    axes.add_artist(Rectangle((np.nan, np.nan), 0, 0, label=label, **style))
