"""Small mission plans, in the forms that QGroundControl and Mission Planner write."""

from support.zones import lat_lon, qgc_plan


def item(command, place=None, first=0, radius=0, height=50, frame=3, yaw=None):
    params = [first, radius, 0, yaw, *(lat_lon(place) if place else (0, 0)), height]
    return {"type": "SimpleItem", "command": command, "frame": frame, "params": params}


def pattern(kind, *items):
    transects = {"TransectStyleComplexItem": {"Items": list(items)}} if items else {}
    return {"type": "ComplexItem", "complexItemType": kind, **transects}


def plan(*items, home=(0, 0), **fence):
    mission = {"items": list(items), "plannedHomePosition": home and [*lat_lon(home), 400]}
    return qgc_plan(**fence) | {"mission": mission}


def waypoints_text(*items, home=(0, 0)):
    lines = ["QGC WPL 110"]
    for number, each in enumerate((item(16, home, frame=0), *items)):
        values = [number, 0, each["frame"], each["command"], *each["params"], 1]
        lines.append("\t".join(str(value or 0) for value in values))
    return "\n".join(lines) + "\n"
