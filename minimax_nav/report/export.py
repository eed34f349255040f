"""A planned route as GeoJSON, and as a QGroundControl plan. The mission must have an origin."""

from typing import Any

import numpy as np
import shapely

from minimax_nav.guidance.learner import Plan
from minimax_nav.mission.mission import Mission
from minimax_nav.zones.geo import to_lat_lon
from minimax_nav.zones.shapes import Zone

DECIMALS = 8  # of a degree: about a millimetre
NAV_WAYPOINT = 16
FRAME_ABOVE_HOME = 3  # MAV_FRAME_GLOBAL_RELATIVE_ALT
ALTITUDE_MODE_RELATIVE = 1
AUTOPILOT_GENERIC, TYPE_GENERIC = 0, 0


def _lat_lon(mission: Mission, points: np.ndarray) -> np.ndarray:
    assert mission.origin is not None
    return np.column_stack(to_lat_lon(mission.origin, *points.T)).round(DECIMALS)


def as_geojson(mission: Mission, plan: Plan, figures: dict[str, Any]) -> dict[str, Any]:
    """`figures` become properties of the route."""
    line = _lat_lon(mission, plan.route)[:, ::-1].tolist()
    goal = _lat_lon(mission, np.array([[mission.goal.x, mission.goal.y]]))[0, ::-1].tolist()
    features = (
        ("LineString", line, {"name": "route", **figures}),
        ("Point", line[0], {"name": "start"}),
        ("Point", goal, {"name": "goal", "radius": mission.goal.radius}),
    )
    return {
        "type": "FeatureCollection",
        "features": [
            {"type": "Feature", "geometry": {"type": kind, "coordinates": at}, "properties": facts}
            for kind, at, facts in features
        ],
    }


def as_qgc_plan(mission: Mission, plan: Plan, altitude: float, notes: list[str]) -> dict[str, Any]:
    """Waypoints at `altitude` above home. `notes` gets what the plan's fence cannot hold."""
    waypoints = _lat_lon(mission, plan.route).tolist()
    items = [
        {
            "type": "SimpleItem",
            "command": NAV_WAYPOINT,
            "doJumpId": number,
            "frame": FRAME_ABOVE_HOME,
            "params": [0, 0, 0, None, lat, lon, altitude],
            "autoContinue": True,
            "Altitude": altitude,
            "AltitudeMode": ALTITUDE_MODE_RELATIVE,
            "AMSLAltAboveTerrain": None,
        }
        for number, (lat, lon) in enumerate(waypoints, 1)
    ]
    return {
        "fileType": "Plan",
        "version": 1,
        "groundStation": "minimax_nav",
        "mission": {
            "version": 2,
            "firmwareType": AUTOPILOT_GENERIC,
            "vehicleType": TYPE_GENERIC,
            "globalPlanAltitudeMode": ALTITUDE_MODE_RELATIVE,
            "cruiseSpeed": mission.speed,
            "hoverSpeed": mission.speed,
            "plannedHomePosition": [*waypoints[0], 0],
            "items": items,
        },
        "geoFence": _fence(mission, notes),
        "rallyPoints": {"version": 2, "points": []},
    }


def _fence(mission: Mission, notes: list[str]) -> dict[str, Any]:
    """Uploading a plan replaces the vehicle's fence, so the known zones must travel with it."""
    fence: dict[str, Any] = {"version": 2, "polygons": [], "circles": []}
    if not mission.zones:
        return fence
    notes += [f"the plan's fence cannot hold the mask {name}" for name in mission.zones.masks]
    near = mission.zones.shapes.near(mission.exemplars, mission.margin)
    if far := len(mission.zones.shapes.zones) - len(near):
        notes.append(f"the plan's fence leaves out zones far from the area: {far:,}")
    for zone in near:
        entry = {"version": 1, "inclusion": zone.inclusion}
        if zone.radius:
            circle = {"center": _corners(mission, zone)[0], "radius": zone.radius}
            fence["circles"].append(entry | {"circle": circle})
        elif zone.shape.interiors:
            notes.append(f"the plan's fence cannot hold {zone.name}, which has a hole")
        else:
            fence["polygons"].append(entry | {"polygon": _corners(mission, zone)[:-1]})
    return fence


def _corners(mission: Mission, zone: Zone) -> list[list[float]]:
    if zone.degrees:
        return shapely.get_coordinates(zone.degrees)[:, ::-1].tolist()
    return _lat_lon(mission, shapely.get_coordinates(zone.shape)).tolist()
