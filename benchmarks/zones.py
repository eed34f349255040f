"""Each zone reader and `minimax-nav plan`, at the usual size and at ten times that.

With `MOVINGAI` naming a folder of `.map` and `.map.scen` files, it also compares routes on those
maps with their published optima.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import shapely
import yaml
from PIL import Image

from benchmarks.measure import Row, seconds
from minimax_nav import Memory, Mission, Navigator
from minimax_nav.mission.mission import MAX_CELLS_A_SIDE, SMALLEST_ZONE, Goal, Origin
from minimax_nav.sim.flights import fly
from minimax_nav.sim.scenario import Scenario
from minimax_nav.sim.world import World
from minimax_nav.zones.fence import POLYGON_EXCLUSION, keep_out_from_fence
from minimax_nav.zones.geo import to_lat_lon
from minimax_nav.zones.grid_mask import keep_out_from_occupancy
from minimax_nav.zones.scope import Flight
from minimax_nav.zones.sources import from_file

SIDE = 10_000.0
ORIGIN = Origin(47.0, 8.0)
START = (5.0, 5.0)
# Zones in a file, pixels along a map's side, and cells along the grid's side.
SIZES = ((100, 632, 200), (1000, 2000, 632))
QUERIES = 100  # on each Moving AI map


def outlines(count: int) -> np.ndarray:
    """Star-shaped polygons of 32 corners, which cover about a tenth of the area."""
    rng = np.random.default_rng(count)
    angles = np.linspace(0, 2 * np.pi, 32, endpoint=False)
    spokes = rng.uniform(0.6, 1, (count, 32, 1)) * 0.22 * SIDE / count**0.5
    centres = rng.uniform(0.05 * SIDE, 0.95 * SIDE, (count, 1, 2))
    return centres + spokes * np.column_stack([np.cos(angles), np.sin(angles)])


def lat_lon(count: int) -> np.ndarray:
    return np.stack(to_lat_lon(ORIGIN, *np.moveaxis(outlines(count), -1, 0)), axis=-1)


def occupied(pixels: int) -> np.ndarray:
    """Blocks of 20 by 20 pixels over a fifth of the map, with its corners free."""
    blocks = np.random.default_rng(pixels).random((pixels // 20 + 1,) * 2) < 0.2
    blocks[:3, :3] = blocks[-3:, -3:] = False
    return blocks.repeat(20, 0).repeat(20, 1)[:pixels, :pixels]


def write_plan(folder: Path, count: int) -> str:
    polygons = [{"inclusion": False, "polygon": ring} for ring in lat_lon(count).tolist()]
    content = {"fileType": "Plan", "geoFence": {"polygons": polygons}}
    (folder / "fence.plan").write_text(json.dumps(content))
    return "fence.plan"


def write_geojson(folder: Path, count: int) -> str:
    features = [
        {"type": "Feature", "geometry": {"type": "Polygon", "coordinates": [[*ring, ring[0]]]}}
        for ring in lat_lon(count)[..., ::-1].tolist()
    ]
    content = {"type": "FeatureCollection", "features": features}
    (folder / "zones.geojson").write_text(json.dumps(content))
    return "zones.geojson"


def write_ed269(folder: Path, count: int) -> str:
    layer = {"uomDimensions": "M", "upperLimit": 120, "upperVerticalReference": "AGL"}
    dates = [{"permanent": "NO", "startDateTime": "2027-01-01T00:00:00Z"}]
    zones = [
        {
            "restriction": "PROHIBITED",
            "applicability": dates,
            "geometry": [layer | {"horizontalProjection": {"type": "Polygon", "coordinates": [r]}}],
        }
        for r in lat_lon(count)[..., ::-1].tolist()
    ]
    (folder / "ed269.json").write_text(json.dumps({"UASZoneList": zones}))
    return "ed269.json"


def write_kml(folder: Path, count: int) -> str:
    placemark = (
        "<Placemark><Polygon><outerBoundaryIs><LinearRing><coordinates>{}</coordinates>"
        "</LinearRing></outerBoundaryIs></Polygon></Placemark>"
    )
    rings = (" ".join(f"{lon},{lat},0" for lat, lon in ring) for ring in lat_lon(count).tolist())
    (folder / "zones.kml").write_text(f"<kml>{''.join(map(placemark.format, rings))}</kml>")
    return "zones.kml"


def write_kmz(folder: Path, count: int) -> str:
    with zipfile.ZipFile(folder / "zones.kmz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(folder / write_kml(folder, count), "doc.kml")
    return "zones.kmz"


def write_waypoints(folder: Path, count: int) -> str:
    corners = enumerate(lat_lon(count).reshape(-1, 2).tolist())
    items = (f"{n} 0 3 {POLYGON_EXCLUSION} 32 0 0 0 {lat} {lon} 0 1" for n, (lat, lon) in corners)
    (folder / "fence.waypoints").write_text("\n".join(["QGC WPL 110", *items]))
    return "fence.waypoints"


def write_ring(name: str, folder: Path, count: int, inner: float = 1.0) -> str:
    """One outline with the corners of `count` polygons. An `inner` under 1 makes it a star."""
    turns = np.exp(2j * np.pi * np.arange(32 * count) / (32 * count))
    corners = SIDE * (0.5 + 0.5j + 0.3 * turns * np.resize([1, inner], len(turns)))
    np.savetxt(folder / name, np.transpose(to_lat_lon(ORIGIN, corners.real, corners.imag)))
    return name


FORMATS: dict[str, Callable[[Path, int], str]] = {
    "a `.plan`": write_plan,
    "GeoJSON": write_geojson,
    "ED-269": write_ed269,
    "KML": write_kml,
    "KMZ": write_kmz,
    "a `.waypoints` fence": write_waypoints,
    "a `.fen`": partial(write_ring, "fence.fen"),
    "a `.poly`": partial(write_ring, "zone.poly"),
    "a `.poly` of one star": partial(write_ring, "star.poly", inner=0.3),
}


def formats(folder: Path) -> Iterator[Row]:
    """Processor time from a file to its zones in metres."""
    for kind, write in FORMATS.items():
        for count in (1000, 10_000):
            read = partial(from_file, folder / write(folder, count), ORIGIN, Flight())
            yield Row(f"Read {kind}, {32 * count:,} corners", seconds(read, 3, time.process_time))


def write_map(folder: Path, pixels: int, yaw: float = 0.0) -> str:
    Image.fromarray(np.where(occupied(pixels), 0, 255).astype(np.uint8)[::-1]).save(
        folder / "m.png"
    )
    content = {"image": "m.png", "resolution": SIDE / pixels, "origin": [0, 0, yaw], "negate": 0}
    thresholds = {"occupied_thresh": 0.65, "free_thresh": 0.196}
    (folder / "map.yaml").write_text(yaml.safe_dump(content | thresholds))
    return "map.yaml"


def write_mission(folder: Path, cells: int, *zones: Any) -> Path:
    content = {
        "area": {"x": [0, SIDE], "y": [0, SIDE]},
        "goal": {"x": SIDE - 5, "y": SIDE - 5, "radius": 50},
        "speed": 15,
        "grid": [cells, cells],
        "origin": {"lat": ORIGIN.lat, "lon": ORIGIN.lon},
        "margin": 10,
        "known_zones": list(zones),
    }
    (folder / "mission.yaml").write_text(yaml.safe_dump(content))
    return folder / "mission.yaml"


def plan(mission: Path, *options: object) -> float:
    """Run the command, and return its peak memory in MB."""
    words = [sys.executable, "-m", "minimax_nav", "plan", mission, "--from", *START, *options]
    child = subprocess.Popen(list(map(str, words)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, child.args)
    return usage.ru_maxrss / 1024


def readers(folder: Path, count: int, pixels: int, cells: int) -> Iterator[Row]:
    def load(work: str, *zones: Any) -> Row:
        mission = write_mission(folder, cells, *zones)
        return Row(f"Load {work} onto {cells}²", seconds(partial(Mission.load, mission), 3))

    yield load(f"a plan of {count} polygons", write_plan(folder, count))
    yield load(f"GeoJSON of {count} polygons", write_geojson(folder, count))
    discs = [{"x": x, "y": y, "radius": 50} for x, y in outlines(count).mean(axis=1).tolist()]
    yield load(f"{count} discs in the mission", *discs)
    yield load(f"a {pixels}² Nav2 map", write_map(folder, pixels))
    yield load(f"a {pixels}² Nav2 map with yaw", write_map(folder, pixels, yaw=0.3))

    mission = Mission.load(write_mission(folder, cells))
    corners = lat_lon(count).reshape(-1, 2).tolist()
    items = [(POLYGON_EXCLUSION, 32, 0, lat, lon) for lat, lon in corners]
    fence = partial(keep_out_from_fence, mission, items)
    yield Row(f"A MAVLink fence of {count} polygons onto {cells}²", seconds(fence, 3))
    mask = (occupied(pixels) * 100, SIDE / pixels, 0, 0, 0, mission.margin)
    live = partial(keep_out_from_occupancy, mission.exemplars, *mask)
    yield Row(f"A live {pixels}² mask onto {cells}²", seconds(live, 3))


def nimble_vehicle(mission: Mission) -> Memory:
    """What is learned of a vehicle that turns at once, on a few trips in calm air.

    The optima are for a point, and an unknown vehicle's route keeps a cautious margin from walls.
    """
    width, height = mission.area.size
    open_ground = mission.changed(
        known_zones=(), grid=None, goal=Goal(0.9 * width, 0.9 * height, 1)
    )
    radar = {"x": 0.6 * width, "y": 0.6 * height, "radius": 0.1 * min(width, height)}  # to turn at
    navigator = Navigator(open_ground)
    for start in ((0.1, 0.1), (0.4, 0.2), (0.2, 0.4)):
        x, y = np.multiply(start, mission.area.size).tolist()
        world = World.from_dict({"start": [x, y], "radars": [radar]})
        fly(navigator, Scenario("calm", open_ground, world), 1)
    return Memory(vehicle=navigator.memory().vehicle)


def moving_ai(folder: Path, path: Path) -> Iterator[Row]:
    """A cell per pixel, and queries spread evenly through the map's scenario file."""
    solid = np.array([[c not in ".G" for c in row] for row in path.read_text().splitlines()[4:]])
    (height, width), (j, i) = solid.shape, np.nonzero(solid)
    Image.fromarray(np.where(solid, 0, 255).astype(np.uint8)[::-1]).save(folder / "m.png")
    mask = {"image": "m.png", "resolution": 1, "origin": [0, 0, 0], "negate": 0}
    thresholds = {"occupied_thresh": 0.65, "free_thresh": 0.196}
    (folder / "map.yaml").write_text(yaml.safe_dump(mask | thresholds))
    queries = np.loadtxt(f"{path}.scen", skiprows=1, usecols=range(4, 9))
    queries = queries[queries[:, 4] > 0]
    queries = queries[np.linspace(0, len(queries) - 1, QUERIES).astype(int)]
    queries[:, :4] += 0.5
    content = {
        "area": {"x": [0, width], "y": [0, height]},
        "goal": {"x": queries.item(-1, 2), "y": queries.item(-1, 3), "radius": 0.25},
        "speed": 1,
        "grid": [width, height],
        "zone_size": SMALLEST_ZONE * max(width, height),
        "known_zones": ["map.yaml"],
    }
    mission = Mission.from_dict(content, folder / "mission.yaml")
    navigator = Navigator(mission, nimble_vehicle(mission))
    walls, shares, touching = shapely.STRtree(shapely.box(i, j, i + 1, j + 1)), [], 0
    for x, y, goal_x, goal_y, optimum in queries.tolist():
        navigator.set_goal(goal_x, goal_y)
        route = shapely.LineString(navigator.plan(x, y).route)
        touching += len(walls.query(route, "intersects")) > 0
        shares.append(route.length / optimum)
    work = f"{QUERIES} routes on `{path.stem}`"
    yield Row(f"{work}: touch a wall", touching, "")
    yield Row(f"{work}: over the optimum", sum(share > 1 + 1e-4 for share in shares), "")
    yield Row(f"{work}: mean length over the optimum", float(np.mean(shares)), "")


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield from formats(folder)
        outputs = ("--picture", folder / "a.png", "--geojson", folder / "a.json")
        for count, pixels, cells in SIZES:
            yield from readers(folder, count, pixels, cells)
            mission = write_mission(folder, cells, write_geojson(folder, count))
            work = f"`plan`, {count} polygons on {cells}²"
            yield Row(work, seconds(partial(plan, mission), 2))
            everything = partial(plan, mission, *outputs, "--qgc", folder / "a.plan")
            yield Row(f"{work}, with the picture and both exports", seconds(everything, 2))

        zones = write_geojson(folder, 1000), write_map(folder, 2000)
        for kind, zone in zip(("1000 polygons", "a 2000² map"), zones, strict=True):
            largest = partial(plan, write_mission(folder, MAX_CELLS_A_SIDE, zone), *outputs)
            work = f"`plan`, {kind} on {MAX_CELLS_A_SIDE}², with the picture"
            yield Row(work, seconds(largest, 1))
            yield Row(f"{work}: peak memory", largest(), "MB")

        if maps := os.environ.get("MOVINGAI"):
            for path in sorted(Path(maps).glob("*.map")):
                yield from moving_ai(folder, path)
