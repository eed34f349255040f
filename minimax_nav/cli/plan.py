"""`minimax-nav plan`: check a mission before flight, and show or export its route."""

import argparse
import json
import math
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

from minimax_nav.cli.outputs import check_outputs
from minimax_nav.cli.places import add_place, chosen_place
from minimax_nav.errors import GoalError, InputError
from minimax_nav.files import write_whole

if TYPE_CHECKING:
    from minimax_nav.guidance.learner import Plan
    from minimax_nav.guidance.preflight import Preflight
    from minimax_nav.mission.mission import Mission

ALTITUDE = 50.0  # metres


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "mission", type=Path, metavar="MISSION", help="a mission file or a shipped scenario"
    )
    add_place(parser, "from", "the start", required=True)
    for option, text in (
        ("--memory", "plan with what earlier flights learned; the file is only read"),
        ("--picture", "draw the zones and the route: .png, .svg or .pdf"),
        ("--geojson", "export the route as GeoJSON"),
        ("--qgc", "export the route and the fence as a QGroundControl .plan"),
    ):
        parser.add_argument(option, type=Path, metavar="FILE", help=text)
    parser.add_argument(
        "--altitude",
        type=float,
        metavar="M",
        help=f"of the waypoints of --qgc, above home (default: the mission's, or {ALTITUDE:g})",
    )
    parser.add_argument(
        "--learned", action="store_true", help="add the learned zones to --qgc, as exclusion fences"
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def run(args: argparse.Namespace) -> int:
    from minimax_nav.mission.mission import Mission
    from minimax_nav.sim.scenario import find

    args.mission, _ = find(args.mission)
    mission = Mission.load(args.mission)
    _check_exports(args, mission)
    check_outputs(args, [args.mission, args.memory, *mission.files])
    start = chosen_place(args, "from", mission.origin, args.mission)
    assert start is not None

    from minimax_nav.guidance.memory_file import load
    from minimax_nav.guidance.preflight import Preflight

    memory = load(args.memory, mission) if args.memory else None
    preflight = Preflight(mission, start, memory, time.time())
    try:
        plan = preflight.plan()
    except GoalError as cause:
        _draw(args, preflight, None)
        raise GoalError(f"{args.mission}: {cause}") from None
    warnings = list(preflight.warnings(plan))
    _draw(args, preflight, plan)
    warnings += _export(args, preflight, plan)
    zones = list(mission.zones.summary(mission.exemplars, mission.margin)) if mission.zones else []
    if args.json:
        result = {"route": plan.route.tolist(), **_figures(plan), **_tour(mission, plan)}
        print(json.dumps(result | {"zones": zones, "warnings": warnings}))
    else:
        print("\n".join(_lines(mission, plan, zones)))
    for warning in warnings:
        print(f"minimax-nav: warning: {warning}", file=sys.stderr)
    return 0


def _check_exports(args: argparse.Namespace, mission: "Mission") -> None:
    if (args.geojson or args.qgc) and mission.origin is None:
        raise InputError(f"{args.mission}: exports are in degrees, so the mission needs origin")
    if args.altitude is None:
        args.altitude = mission.altitude or ALTITUDE
    elif mission.altitude not in (None, args.altitude):
        raise InputError(
            f"--altitude is {args.altitude:g}, but the zones were chosen for the mission's "
            f"altitude of {mission.altitude:g}; change that one"
        )
    if not (math.isfinite(args.altitude) and args.altitude > 0):
        raise InputError(f"--altitude is {args.altitude:g}; allowed: metres above home, over 0")
    if args.learned and not (args.memory and args.qgc):
        raise InputError("--learned puts the zones of --memory into --qgc, so it needs both")


def _figures(plan: "Plan") -> dict[str, float | None]:
    """The paper's learner gives no bound, and JSON has no infinity."""
    return {"length": plan.length, "bound": plan.bound if math.isfinite(plan.bound) else None}


def _tour(mission: "Mission", plan: "Plan") -> dict[str, object]:
    """Waypoints are numbered from 1."""
    figures: dict[str, object] = {}
    if mission.waypoints:
        figures |= {"waypoints": len(mission.waypoints), "skipped": [k + 1 for k in plan.skipped]}
    if mission.endurance:
        figures["fits"] = plan.margin >= 0
        for name, seconds in (("home", plan.home), ("margin", plan.margin)):
            figures[name] = seconds if math.isfinite(seconds) else None
    return figures


def _fit(mission: "Mission", plan: "Plan") -> list[str]:
    if not mission.endurance:
        return []
    verdict = f"yes, with {plan.margin:.1f} s to spare" if plan.margin >= 0 else "no"
    return [
        f"home    {plan.home:.1f} s at worst, from the goal",
        f"fits    in {mission.endurance:g} s: {verdict}",
    ]


def _draw(args: argparse.Namespace, preflight: "Preflight", plan: "Plan | None") -> None:
    if args.picture:
        from minimax_nav.report.plan import write_plan

        write_plan(args.picture, preflight, plan)


def _export(args: argparse.Namespace, preflight: "Preflight", plan: "Plan") -> list[str]:
    """Gives what the exports leave out."""
    if not (args.geojson or args.qgc):
        return []
    from minimax_nav.report.export import as_geojson, as_qgc_plan

    mission, notes, contents = preflight.mission, [], {}
    if args.geojson:
        contents[args.geojson] = as_geojson(mission, plan, _figures(plan))
    if args.qgc:
        from minimax_nav.mapping.learned import Survey
        from minimax_nav.report.qgc_fence import QgcFence

        limits, memory = QgcFence(mission), preflight.memory
        learned = Survey(memory, mission, preflight.epoch).zones if memory else []
        if args.learned:
            limits.add_learned(learned, plan.route)
        elif learned:
            notes.append(
                f"the plan's fence leaves out the learned zones: {len(learned):,}; "
                "--learned adds them"
            )
        notes += limits.notes
        fence, rally_points = limits.fence, limits.rally_points
        contents[args.qgc] = as_qgc_plan(mission, plan, args.altitude, fence, rally_points)
    for path, content in contents.items():
        write_whole(path, json.dumps(content, indent=1).encode())
    return notes


def _lines(mission: "Mission", plan: "Plan", zones: list[str]) -> list[str]:
    grid = mission.exemplars
    decimals = max(1 - math.floor(math.log10(min(grid.dx, grid.dy))), 1)
    blocked = mission.keep_out.blocked.mean()
    bound = f"{plan.bound:.1f} s at worst, on what is known" if plan.bound < math.inf else "none"
    return [
        f"area    {mission.area}",
        f"grid    {grid.nx} by {grid.ny} cells of {grid.dx:.3g} by {grid.dy:.3g} m, "
        f"{blocked:.1%} blocked",
        *(f"zones   {line}" for line in zones),
        f"route   {'x (m)':>12} {'y (m)':>12}",
        *(f"        {x:12.{decimals}f} {y:12.{decimals}f}" for x, y in plan.route),
        f"length  {plan.length:.{decimals}f} m",
        f"bound   {bound}",
        *_fit(mission, plan),
    ]
