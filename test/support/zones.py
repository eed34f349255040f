"""Small zone files, and a cell-by-cell oracle of overlap."""

import json

import numpy as np
import shapely
import yaml
from PIL import Image

from minimax_nav import Mission

ORIGIN = {"lat": 47.0, "lon": 8.0}
# Metres in a degree at that origin, from the WGS 84 radii of curvature.
EAST, NORTH = 76_056.0, 111_170.8


def square(west, south, east, north):
    return [[west, south], [east, south], [east, north], [west, north]]


def lon_lat(points):
    """Local metres in degrees, good to 0.2 m within a kilometre."""
    return (np.divide(points, (EAST, NORTH)) + np.array([ORIGIN["lon"], ORIGIN["lat"]])).tolist()


def lat_lon(points):
    return np.flip(lon_lat(points), axis=-1).tolist()


def cells(marked):
    return set(map(tuple, np.argwhere(marked).tolist()))


def overlapped(grid, shape, reach):
    x, y = np.meshgrid(*grid.axes(), indexing="ij")
    boxes = shapely.box(x - grid.dx / 2, y - grid.dy / 2, x + grid.dx / 2, y + grid.dy / 2)
    if reach:
        return shapely.distance(boxes, shape) < reach
    return shapely.area(shapely.intersection(boxes, shape)) > 1e-9


def write_json(path, content):
    path.write_text(json.dumps(content, indent=1, ensure_ascii=False), encoding="utf-8")
    return path.name


def feature(kind, coordinates, name=None, **members):
    geometry = {"type": kind, "coordinates": coordinates, **members}
    return {"type": "Feature", "properties": {"name": name}, "geometry": geometry}


def collection(*features):
    return {"type": "FeatureCollection", "features": list(features)}


def qgc_plan(polygons=(), circles=()):
    """From (inclusion, corners) and (inclusion, centre, radius), in local metres."""
    fence = {
        "polygons": [{"inclusion": i, "polygon": lat_lon(p), "version": 1} for i, p in polygons],
        "circles": [
            {"inclusion": i, "circle": {"center": lat_lon(c), "radius": r}, "version": 1}
            for i, c, r in circles
        ],
        "version": 2,
    }
    return {"fileType": "Plan", "version": 1, "geoFence": fence}


def write_map(folder, pixels, image="map.pgm", **changes):
    """A Nav2 map of an image, or of rows of grey levels with the northern one first."""
    picture = pixels if isinstance(pixels, Image.Image) else Image.fromarray(np.uint8(pixels))
    picture.save(folder / image)
    content = {
        "image": image,
        "resolution": 1,
        "origin": [0, 0, 0],
        "negate": 0,
        "occupied_thresh": 0.65,
        "free_thresh": 0.196,
    }
    (folder / "map.yaml").write_text(yaml.safe_dump(content | changes))
    return "map.yaml"


def write_mission(folder, *zones, **changes):
    """A kilometre square of 50 m cells. A change to None leaves that key out."""
    content = {
        "area": {"x": [0, 1000], "y": [0, 1000]},
        "goal": {"x": 975, "y": 975, "radius": 10},
        "speed": 10,
        "grid": [20, 20],
        "origin": ORIGIN,
        "known_zones": list(zones),
    } | changes
    path = folder / "mission.yaml"
    path.write_text(yaml.safe_dump({k: v for k, v in content.items() if v is not None}))
    return path


def summary(mission):
    return "\n".join(mission.zones.summary(mission.exemplars, mission.margin))


def load(folder, *zones, **changes):
    return Mission.load(write_mission(folder, *zones, **changes))
