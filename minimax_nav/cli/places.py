"""An option for a place, which comes in metres or in degrees."""

import argparse
from typing import TYPE_CHECKING

from minimax_nav.errors import InputError

if TYPE_CHECKING:
    from minimax_nav.mission.mission import Origin


def add_place(parser: argparse.ArgumentParser, name: str, meaning: str, required: bool) -> None:
    group = parser.add_mutually_exclusive_group(required=required)
    for option, axes, unit in (("", ("X", "Y"), "metres"), ("-lat-lon", ("LAT", "LON"), "degrees")):
        group.add_argument(
            f"--{name}{option}", nargs=2, type=float, metavar=axes, help=f"{meaning}, in {unit}"
        )


def chosen_place(
    args: argparse.Namespace, name: str, origin: "Origin | None", source: object
) -> tuple[float, float] | None:
    """In metres. `source` is the file that should have the origin."""
    metres, degrees = getattr(args, name), getattr(args, f"{name}_lat_lon")
    if not degrees:
        return (metres[0], metres[1]) if metres else None
    from minimax_nav.mission.mission import Origin
    from minimax_nav.settings import parse
    from minimax_nav.zones.geo import to_local

    if origin is None:
        raise InputError(f"--{name}-lat-lon needs an origin in {source}")
    place = parse(Origin, dict(zip(("lat", "lon"), degrees, strict=True)), f"--{name}-lat-lon")
    return to_local(origin, place.lat, place.lon)
