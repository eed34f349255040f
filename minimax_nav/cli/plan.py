"""`minimax-nav plan`: check a mission before flight, and show or export its route."""

import argparse
import json
import math
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

from minimax_nav.cli.outputs import check_output
from minimax_nav.errors import GoalError, InputError

if TYPE_CHECKING:
    from minimax_nav.guidance.learner import Plan
    from minimax_nav.guidance.preflight import Preflight
    from minimax_nav.mission.mission import Mission


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "mission", type=Path, metavar="MISSION", help="a mission file or a shipped scenario"
    )
    start = parser.add_mutually_exclusive_group(required=True)
    start.add_argument(
        "--from", dest="start", nargs=2, type=float, metavar=("X", "Y"), help="the start, in metres"
    )
    start.add_argument(
        "--from-lat-lon", nargs=2, type=float, metavar=("LAT", "LON"), help="the start, in degrees"
    )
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
        default=50.0,
        metavar="M",
        help="of the waypoints of --qgc, above home (default: %(default)g)",
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def run(args: argparse.Namespace) -> int:
    from minimax_nav.mission.mission import Mission
    from minimax_nav.sim.scenario import find

    args.mission, _ = find(args.mission)
    mission = Mission.load(args.mission)
    _check_outputs(args, mission)
    start = _start(args, mission)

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
    _export(args, mission, plan, warnings)
    zones = list(mission.zones.summary(mission.exemplars, mission.margin)) if mission.zones else []
    if args.json:
        result = {"route": plan.route.tolist(), **_figures(plan)}
        print(json.dumps(result | {"zones": zones, "warnings": warnings}))
    else:
        print("\n".join(_lines(mission, plan, zones)))
    for warning in warnings:
        print(f"minimax-nav: warning: {warning}", file=sys.stderr)
    return 0


def _start(args: argparse.Namespace, mission: "Mission") -> tuple[float, float]:
    if args.start:
        return args.start[0], args.start[1]
    from minimax_nav.mission.mission import Origin
    from minimax_nav.settings import parse
    from minimax_nav.zones.geo import to_local

    if mission.origin is None:
        raise InputError(f"--from-lat-lon needs an origin in {args.mission}")
    place = parse(
        Origin, dict(zip(("lat", "lon"), args.from_lat_lon, strict=True)), "--from-lat-lon"
    )
    return to_local(mission.origin, place.lat, place.lon)


def _check_outputs(args: argparse.Namespace, mission: "Mission") -> None:
    if (args.geojson or args.qgc) and mission.origin is None:
        raise InputError(f"{args.mission}: exports are in degrees, so the mission needs origin")
    if not (math.isfinite(args.altitude) and args.altitude > 0):
        raise InputError(f"--altitude is {args.altitude:g}; allowed: metres above home, over 0")
    sources = mission.zones.sources if mission.zones else ()
    inputs = [args.mission, args.memory, *(file for source in sources for file in source.files)]
    for option in ("picture", "geojson", "qgc"):
        if not (path := getattr(args, option)):
            continue
        if path.exists() and any(read and read.exists() and path.samefile(read) for read in inputs):
            raise InputError(
                f"{path}: is an input of this plan; choose another name for the output"
            )
        check_output(option, path)


def _figures(plan: "Plan") -> dict[str, float | None]:
    """The paper's learner gives no bound, and JSON has no infinity."""
    return {"length": plan.length, "bound": plan.bound if math.isfinite(plan.bound) else None}


def _draw(args: argparse.Namespace, preflight: "Preflight", plan: "Plan | None") -> None:
    if args.picture:
        from minimax_nav.report.plan import write_plan

        write_plan(args.picture, preflight, plan)


def _export(args: argparse.Namespace, mission: "Mission", plan: "Plan", notes: list[str]) -> None:
    if not (args.geojson or args.qgc):
        return
    from minimax_nav.report.export import as_geojson, as_qgc_plan

    if args.geojson:
        args.geojson.write_text(json.dumps(as_geojson(mission, plan, _figures(plan)), indent=1))
    if args.qgc:
        args.qgc.write_text(json.dumps(as_qgc_plan(mission, plan, args.altitude, notes), indent=1))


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
    ]
