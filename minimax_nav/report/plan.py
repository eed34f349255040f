"""The picture of a pre-flight plan: the zones as given, the cells they block, and the route."""

from os import PathLike

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.transforms import Affine2D

from minimax_nav.guidance.learner import Plan
from minimax_nav.guidance.preflight import Preflight
from minimax_nav.mission.mission import Mission
from minimax_nav.report import drawing
from minimax_nav.report.palette import COLOURS
from minimax_nav.report.raster import shrink
from minimax_nav.zones.grid_mask import LETHAL, Mask

MAX_PIXELS_A_SIDE = 1000
BORDER = 0.03  # of the picture, shown round the area


def write_plan(path: str | PathLike[str], preflight: Preflight, plan: Plan | None) -> None:
    """With no plan, it shows what stands in the way."""
    mission, grid = preflight.mission, preflight.mission.exemplars
    width, height = mission.area.size
    figure, [axes] = drawing.new_figure(aspect=height / width)
    figure.set_size_inches(figure.get_size_inches() * 1.5)
    title = f"{plan.length:,.1f} m" if plan else "No route"
    if plan and np.isfinite(plan.bound):
        title += f", at worst {plan.bound:,.1f} s"
    drawing.frame_map(axes, grid, title)
    drawing.draw_keep_out(axes, mission.keep_out)
    _draw_zones(axes, mission)
    if preflight.memory:
        sensed = np.minimum(preflight.sensed(), 1)
        drawing.draw_shade(axes, grid, 0.8 * sensed, COLOURS["sensed"], "sensed before")
    corners = np.array(
        [(grid.x0, grid.y0), (grid.x1, grid.y0), (grid.x1, grid.y1), (grid.x0, grid.y1)]
    )
    edge = corners[[0, 1, 2, 3, 0]]
    drawing.draw_tracks(axes, [edge], "area", COLOURS["muted"], linewidths=1, linestyles=":")
    if plan:
        drawing.draw_tracks(axes, [plan.route], "route", COLOURS["track"], linewidths=2.2)
    drawing.draw_waypoints(axes, mission.waypoints, plan.skipped if plan else ())
    drawing.draw_ends(axes, preflight.start, mission.goal)
    shown = np.vstack([corners, plan.route if plan else preflight.start])
    border = BORDER * np.ptp(shown, axis=0).max()
    (west, south), (east, north) = shown.min(axis=0) - border, shown.max(axis=0) + border
    axes.set(xlim=(west, east), ylim=(south, north), aspect="equal")
    drawing.save(figure, path)


def _draw_zones(axes: Axes, mission: Mission) -> None:
    if not mission.zones:
        return
    for mask in mission.zones.masks.values():
        _draw_mask(axes, mask)
    near = mission.zones.shapes.near(mission.exemplars, mission.margin)
    for inclusion, label, colour, dash in (
        (False, "stay out", COLOURS["ink"], "-"),
        (True, "stay in", COLOURS["goal"], "--"),
    ):
        rings = [ring for zone in near if zone.inclusion == inclusion for ring in zone.rings]
        drawing.draw_tracks(axes, rings, label, colour, linewidths=1.3, linestyles=dash)


def _draw_mask(axes: Axes, mask: Mask) -> None:
    lethal = shrink(mask.values >= LETHAL, MAX_PIXELS_A_SIDE)
    if not lethal.any():
        return
    place = Affine2D().scale(mask.resolution).rotate(mask.yaw).translate(mask.x, mask.y)
    pixels = np.where(lethal[..., None], to_rgba(COLOURS["known"]), to_rgba(COLOURS["known"], 0))
    extent = (0, mask.values.shape[1], 0, mask.values.shape[0])
    axes.imshow(pixels, origin="lower", extent=extent, transform=place + axes.transData, zorder=2)
    axes.fill([np.nan], [np.nan], color=COLOURS["known"], label="occupied")
