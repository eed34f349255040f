"""The items of an autopilot's fence, as the MAVLink mission protocol gives them."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from minimax_nav.errors import InputError
from minimax_nav.zones.keepout import KeepOut
from minimax_nav.zones.shapes import Shapes, Zone, disc, polygon, projected

if TYPE_CHECKING:
    from minimax_nav.mission.mission import Mission

# MAV_CMD_NAV_FENCE_*
RETURN_POINT = 5000
POLYGON_INCLUSION, POLYGON_EXCLUSION = 5001, 5002
CIRCLE_INCLUSION, CIRCLE_EXCLUSION = 5003, 5004

Item = tuple[int, float, float, float, float]  # command, param1, param2, lat and lon in degrees


def zones_of(items: Sequence[Item]) -> Iterator[Zone]:
    index = 0
    while index < len(items):
        command, size, param2, lat, lon = items[index]
        name, used = f"item {index}", 1
        inclusion = command in (POLYGON_INCLUSION, CIRCLE_INCLUSION)
        group = int(param2) if inclusion and abs(param2) < 2**31 else 0
        if command in (CIRCLE_INCLUSION, CIRCLE_EXCLUSION):
            yield disc(name, (lon, lat), size, inclusion, group)
        elif command in (POLYGON_INCLUSION, POLYGON_EXCLUSION):
            used = int(min(size, len(items))) if size >= 1 else 1
            vertices = [item for item in items[index : index + used] if item[0] == command]
            if len(vertices) != size:
                raise InputError(f"{name}: a polygon of {size:g} vertices has {len(vertices)}")
            yield polygon(name, [[(item[4], item[3]) for item in vertices]], inclusion, group)
        elif command != RETURN_POINT:
            raise InputError(f"{name}: the command is {command}; allowed: 5000 to 5004")
        index += used


def keep_out_from_fence(mission: "Mission", items: Sequence[Item]) -> KeepOut:
    """The fence on the mission's grid, with its margin. The mission needs an origin."""
    try:
        zones = list(zones_of(items))
        if not zones:
            return KeepOut.empty(mission.exemplars)
        return Shapes(projected(zones, mission.origin)).keep_out(mission.exemplars, mission.margin)
    except InputError as cause:
        raise InputError(f"the autopilot's fence: {cause}") from None
