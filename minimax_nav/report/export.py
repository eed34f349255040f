"""A planned route as GeoJSON, and as a QGroundControl plan. The mission must have an origin."""

from typing import Any

import numpy as np

from minimax_nav.guidance.learner import Plan
from minimax_nav.mission.mission import Mission, Origin
from minimax_nav.zones.geo import to_lat_lon

DECIMALS = 8  # of a degree: about a millimetre
NAV_WAYPOINT = 16
FRAME_ABOVE_HOME = 3  # MAV_FRAME_GLOBAL_RELATIVE_ALT
ALTITUDE_MODE_RELATIVE = 1
AUTOPILOT_GENERIC, TYPE_GENERIC = 0, 0


def lat_lon(origin: Origin | None, points: np.ndarray) -> np.ndarray:
    assert origin is not None
    return np.column_stack(to_lat_lon(origin, *points.T)).round(DECIMALS)


def as_geojson(mission: Mission, plan: Plan, figures: dict[str, Any]) -> dict[str, Any]:
    """`figures` become properties of the route."""
    line = lat_lon(mission.origin, plan.route)[:, ::-1].tolist()
    goal = lat_lon(mission.origin, np.array([[mission.goal.x, mission.goal.y]]))[0, ::-1].tolist()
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


def as_qgc_plan(
    mission: Mission, plan: Plan, altitude: float, fence: dict[str, Any], rally_points: list[Any]
) -> dict[str, Any]:
    """Waypoints at `altitude` above home."""
    waypoints = lat_lon(mission.origin, plan.route).tolist()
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
        "geoFence": fence,
        "rallyPoints": {"version": 2, "points": rally_points},
    }
