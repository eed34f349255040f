"""`minimax-nav memory`: list the zones in a memory file, export them, or delete one."""

import argparse
import json
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from minimax_nav.cli.outputs import check_outputs
from minimax_nav.cli.places import add_place, chosen_place
from minimax_nav.errors import InputError
from minimax_nav.files import write_whole

if TYPE_CHECKING:
    from minimax_nav.mapping.learned import Survey

_UNITS = (("d", 86400), ("h", 3600), ("min", 60), ("s", 1))


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("memory", type=Path, metavar="MEMORY", help="a memory file")
    add("--mission", help="show what this mission makes of it, in its frame and its area")
    add_place(parser, "delete", "delete the zone at this place", required=False)
    add("--geojson", type=Path, metavar="FILE.geojson", help="export the zones as GeoJSON")
    add("--kml", type=Path, metavar="FILE.kml", help="export the zones as KML")
    add("--json", action="store_true", help="print JSON in place of the table")


def run(args: argparse.Namespace) -> int:
    from minimax_nav.guidance.memory_file import load, save
    from minimax_nav.mapping.learned import Survey
    from minimax_nav.mission.mission import Mission
    from minimax_nav.report import zone_export
    from minimax_nav.sim.scenario import find

    file = find(args.mission)[0] if args.mission else None
    mission = Mission.load(file) if file else None
    check_outputs(args, [args.memory, file, *(mission.files if mission else ())])
    memory, now = load(args.memory, mission), time.time()
    survey = Survey(memory, mission, now)
    origin = survey.frame.origin
    if (args.geojson or args.kml) and origin is None:
        raise InputError(
            f"{args.memory}: exports are in degrees, and it was learned with no origin"
        )
    if place := chosen_place(args, "delete", origin, args.memory):
        memory = save(args.memory, survey.without(_zone_at(survey, place, args.memory)))
        survey = Survey(memory, mission, now)
        print("deleted the zone at ({:.10g}, {:.10g})".format(*place), file=sys.stderr)
    for path, export in ((args.geojson, zone_export.as_geojson), (args.kml, zone_export.as_kml)):
        if path and origin:
            write_whole(path, export(survey.zones, origin, now))
            print(f"wrote {path}", file=sys.stderr)
    zones = [zone_export.facts(n, zone, origin, now) for n, zone in enumerate(survey.zones, 1)]
    if args.json:
        where = origin and {"lat": origin.lat, "lon": origin.lon}
        print(json.dumps({"origin": where, "passes": memory.pass_count, "zones": zones}, indent=2))
    else:
        frame = f", in metres from {origin.lat:.7f}, {origin.lon:.7f}" if origin else ""
        count = f"{len(zones):,} zone{'s' * (len(zones) != 1)}"
        print(f"{args.memory}: {count} from {memory.pass_count:,} passes{frame}")
        print(_table(zones), end="")
    return 0


def _zone_at(survey: "Survey", place: tuple[float, float], file: Path) -> Any:
    nowhere = "{}: has no zone at ({:.10g}, {:.10g})".format(file, *place)
    if not all(abs(value) < 1e12 for value in place):
        raise InputError(f"{nowhere}, which is not a position")
    if not survey.zones:
        raise InputError(f"{nowhere}, or anywhere")
    zone, apart = survey.nearest(*place)
    if apart > survey.frame.zone_radius / 4:
        raise InputError(f"{nowhere}; the nearest is at ({zone.x:.6g}, {zone.y:.6g})")
    return zone


def _table(zones: list[dict[str, Any]]) -> str:
    columns: dict[str, Any] = {
        "x/m": lambda zone: f"{zone['x']:.6g}",
        "y/m": lambda zone: f"{zone['y']:.6g}",
        "latitude": lambda zone: f"{zone['lat']:.6f}",
        "longitude": lambda zone: f"{zone['lon']:.6f}",
        "area/m2": lambda zone: f"{float(format(zone['area'], '.3g')):,.10g}",
        "confidence": lambda zone: f"{zone['confidence']:.0%}",
        "alarms": lambda zone: str(zone["alarms"]),
        "age": lambda zone: _age(zone["age"]),
    }
    if not zones:
        return ""
    if zones[0]["lat"] is None:
        del columns["latitude"], columns["longitude"]
    rows = [["zone", *columns]]
    rows += [
        [str(n), *(cell(zone) for cell in columns.values())] for n, zone in enumerate(zones, 1)
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "".join("  ".join(map(str.rjust, row, widths)) + "\n" for row in rows)


def _age(seconds: float | None) -> str:
    if seconds is None:
        return "unknown"
    unit, size = next((each for each in _UNITS if seconds >= 2 * each[1]), _UNITS[-1])
    return f"{seconds / size:.0f} {unit}"
