"""One still picture of a run: its tracks over what was learned, and the cost-to-go."""

from os import PathLike

import numpy as np
from matplotlib.axes import Axes

from minimax_nav.report import drawing
from minimax_nav.report.palette import COLOURS
from minimax_nav.report.raster import colour_limit
from minimax_nav.report.story import Maps, Story, spread
from minimax_nav.sim.record import Run

MAX_MIDDLE_FLIGHTS = 50
MAX_TRACK_POINTS = 5000
MAX_TITLE_LENGTH = 28


def write_picture(path: str | PathLike[str], run: Run) -> None:
    draw_story(path, Story.of_run(run))


def draw_story(path: str | PathLike[str], story: Story) -> None:
    mission, flights = story.navigator.mission, story.flights
    grid, maps = mission.exemplars, Maps.of(story.navigator, drawing.MAX_CELLS_A_SIDE)
    width, height = mission.area.size
    if width > 2.5 * height:
        figure, (learned, cost) = drawing.new_figure(rows=2)
        figure.set_size_inches(10.8, 19 * height / width + 2.4)
    else:
        figure, (learned, cost) = drawing.new_figure(2, aspect=height / width)
    name = story.title[:MAX_TITLE_LENGTH] + "…" * (len(story.title) > MAX_TITLE_LENGTH)
    drawing.frame_map(learned, grid, f"{name}: tracks and learned zones")
    drawing.frame_map(cost, grid, f"Cost to reach the goal, after flight {len(flights):,}")

    _draw_flights(learned, story)
    waypoints = story.navigator.waypoints
    skipped = [number - 1 for number in flights[-1].skipped if number <= len(waypoints)]
    drawing.draw_waypoints(learned, waypoints, skipped)
    sensed = np.where(maps.sensed > 0, 0.4 + 0.35 * maps.sensed / (maps.sensed.max() or 1), 0)
    drawing.draw_shade(learned, grid, sensed, COLOURS["sensed"], "zone sensed")
    presumed = 0.5 * maps.presumed * (sensed == 0)
    drawing.draw_shade(learned, grid, presumed, COLOURS["presumed"], "zone likely")
    top = colour_limit(grid, maps.cost_to_go, mission.speed)
    unit = f" ({story.cost_unit})" if story.cost_unit else ""
    drawing.draw_values(cost, grid, maps.cost_to_go, f"worst case{unit}", top)
    last = [spread(flights[-1].track, MAX_TRACK_POINTS)]
    for colour, line_width in (("paper", 4.4), ("track", 2.4)):
        drawing.draw_tracks(cost, last, "", COLOURS[colour], linewidth=line_width)

    end = float(flights[-1].times[-1])
    outlines = [np.array(radar.outline(end)) for radar in story.radars or () if radar.is_on(end)]
    for axes in (learned, cost):
        drawing.draw_radars(axes, outlines)
        drawing.draw_radars(axes, story.zones, "true zone")
        drawing.draw_keep_out(axes, story.navigator.keep_out)
        drawing.draw_ends(axes, flights[-1].track[0], story.goals[-1])
    drawing.save(figure, path)


def _draw_flights(axes: Axes, story: Story) -> None:
    def draw(numbers: np.ndarray, label: str, colour: str, **style: object) -> None:
        tracks = [spread(story.flights[n - 1].track, MAX_TRACK_POINTS) for n in numbers]
        drawing.draw_tracks(axes, tracks, label, COLOURS[colour], **style)

    def scored(number: int) -> str:
        flight = story.flights[number - 1]
        exposure = flight.exposure_in_words(f"{flight.exposure:,.2f} s")
        return f"flight {number:,}: {exposure} " + (
            "exposed" if flight.exposure >= 0 else "exposure"
        )

    numbers = np.arange(1, len(story.flights) + 1)
    draw(numbers[:-1][:1], scored(1), "ink", linewidth=1.6, linestyle=(0, (1, 1.2)))
    draw(spread(numbers[1:-1], MAX_MIDDLE_FLIGHTS), "flights between", "earlier", linewidth=1)
    draw(numbers[-1:], scored(len(numbers)), "track", linewidth=2.6)
