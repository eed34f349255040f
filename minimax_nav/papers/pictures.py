"""The experiments' pictures."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle

from minimax_nav.report import drawing
from minimax_nav.report.palette import COLOURS, SERIES
from minimax_nav.sim.scenario import Scenario


def _chart(axes: Axes, title: str, x_label: str, y_label: str) -> None:
    drawing.set_title(axes, title)
    axes.set_xlabel(x_label, color=COLOURS["muted"])
    axes.set_ylabel(y_label, color=COLOURS["muted"])
    axes.spines[["top", "right"]].set_visible(False)


def _map(axes: Axes, scenario: Scenario, title: str) -> None:
    goal = scenario.mission.goal
    drawing.frame_map(axes, scenario.mission.exemplars, title)
    drawing.draw_radars(axes, [np.array(radar.outline()) for radar in scenario.world.radars])
    style: dict[str, Any] = {
        "color": COLOURS["goal"],
        "linewidth": 1.6,
        "label": "target",
        "zorder": 4,
    }
    axes.add_artist(Circle((goal.x, goal.y), goal.radius, fill=False, **style))


def _tracks(axes: Axes, tracks: list[np.ndarray]) -> None:
    drawing.draw_tracks(axes, tracks, "track", COLOURS["track"], linewidths=1.1, alpha=0.7)
    starts = np.array([track[0] for track in tracks])
    axes.plot(*starts.T, "s", ms=4, color=COLOURS["ink"], label="start", zorder=5)


def _diagram(
    axes: Axes,
    title: str,
    states: dict[str, tuple[float, float]],
    moves: list[tuple[str, str, str, bool]],
) -> None:
    """Each move is its two states, its label, and whether it is dashed."""
    drawing.set_title(axes, title)
    axes.set(xlim=(0, 10), ylim=(0, 7), aspect="equal")
    axes.axis("off")
    for name, place in states.items():
        axes.add_artist(Circle(place, 0.5, facecolor=COLOURS["rule"], edgecolor=COLOURS["ink"]))
        axes.text(*place, name, ha="center", va="center", fontweight="bold")
    for source, target, label, dashed in moves:
        start, end = np.array(states[source]), np.array(states[target])
        arrow: dict[str, Any] = {
            "arrowstyle": "-|>",
            "color": COLOURS["ink"],
            "linestyle": "--" if dashed else "-",
        }
        middle = (start + end) / 2
        if source == target:
            out = 1 if start[1] > 3.5 else -1
            middle = start + np.array([0, 1.55 * out])
            start, end = (start + np.array([side * out, 0.4 * out]) for side in (0.3, -0.3))
            arrow["connectionstyle"] = "arc3,rad=2"
        else:
            bend = 0.35 * dashed
            middle[1] += bend * abs(end[0] - start[0]) / 2
            arrow |= {"shrinkA": 17, "shrinkB": 17, "connectionstyle": f"arc3,rad={-bend}"}
        axes.annotate("", tuple(end), tuple(start), arrowprops=arrow)
        box = {"facecolor": COLOURS["paper"], "edgecolor": "none", "pad": 2}
        axes.text(middle[0], middle[1], label, ha="center", va="center", fontsize=9, bbox=box)


def replacement(path: Path, exact: np.ndarray, learned: dict[str, np.ndarray]) -> None:
    figure, (axes,) = drawing.new_figure(aspect=0.7)
    ages = np.arange(len(exact)) + 1
    axes.plot(ages, exact, ".", color=COLOURS["ink"], label="exact", zorder=3)
    for (clusters, values), colour, dash in zip(
        learned.items(), SERIES, ("-", "--", ":"), strict=False
    ):
        axes.step(ages, values, dash, where="mid", color=colour, label=f"Q-hat, {clusters} states")
    _chart(axes, "Table 1: what aggregation costs", "age (quarters)", "worst-case cost-to-go ($)")
    drawing.save(figure, path)


def uav(path: Path, layouts: list[tuple[Scenario, list[np.ndarray], np.ndarray]]) -> None:
    figure, panels = drawing.new_figure(2, 2, aspect=0.85)
    for index, (scenario, tracks, values) in enumerate(layouts):
        above, below = panels[index], panels[index + 2]
        _map(above, scenario, f"Figure {index + 2}: trajectories, layout {index + 1}")
        _tracks(above, tracks)
        grid = scenario.mission.exemplars
        drawing.draw_values(below, grid, values, "discounted cost", top=16)
        _map(below, scenario, f"Figure {index + 4}: cost-to-go, layout {index + 1}")
    drawing.save(figure, path)


def risk(path: Path, discounts: np.ndarray, costs: np.ndarray) -> None:
    """`costs` is [fast or slow, discount, expected or worst]."""
    figure, (left, axes) = drawing.new_figure(2, aspect=0.6)
    moves = [
        ("1", "G", "fast: cost 10", True),
        ("1", "G", "slow: cost 1, chance 0.9", False),
        ("1", "2", "slow: cost 1,\nchance 0.1", False),
        ("2", "2", "cost 1", False),
        ("G", "G", "cost 0", False),
    ]
    _diagram(left, "Figure 1", {"1": (1, 4.6), "G": (9, 4.6), "2": (5, 2)}, moves)
    axes.plot(discounts, costs[0, :, 1], "--", color=SERIES[0], label="fast")
    axes.plot(discounts, costs[1, :, 1], color=SERIES[1], label="slow, worst case")
    axes.plot(discounts, costs[1, :, 0], ":", color=SERIES[2], label="slow, expected")
    _chart(axes, "The cost of each move from state 1", "discount", "cost-to-go")
    drawing.save(figure, path)


def aggregation(path: Path, cases: list[dict[str, float]]) -> None:
    figure, (left, axes) = drawing.new_figure(2, aspect=0.6)
    moves = [
        ("1", "3", "move: c1", False),
        ("2", "3", "move: c2", False),
        ("1", "1", "stay: a1", False),
        ("2", "2", "stay: a2", False),
        ("3", "3", "cost 0", False),
    ]
    states = {"1": (2.0, 4.8), "2": (2.0, 2.2), "3": (8.0, 3.6)}
    _diagram(left, "Figure 6: states 1 and 2 are one cluster", states, moves)
    schemes = {
        "one_action_error": ("o-", "one action a cluster (Prop. 5.1)"),
        "worst_member_error": ("s--", "worst member (Prop. 5.2)"),
    }
    for (key, (style, label)), colour in zip(schemes.items(), SERIES, strict=False):
        points = np.array([(case["c2"], case[key]) for case in cases])
        axes.plot(*points.T, style, color=colour, label=label)
    axes.set_xscale("log")
    axes.set_yscale("symlog", linthresh=1)
    axes.set_ylim(-0.3, 2 * cases[-1]["c2"])
    _chart(axes, "The error in the cost-to-go", "c2", "largest error")
    drawing.save(figure, path)


def learners(path: Path, flown: dict[str, tuple[Scenario, list[np.ndarray]]]) -> None:
    figure, panels = drawing.new_figure(3, 2, aspect=0.7)
    figure.set_figwidth(11)
    for axes, (title, (scenario, tracks)) in zip(panels, flown.items(), strict=True):
        _map(axes, scenario, title)
        _tracks(axes, tracks)
    drawing.save(figure, path)
