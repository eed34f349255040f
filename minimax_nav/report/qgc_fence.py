"""The fence and rally points of an exported plan. Uploading a plan replaces the vehicle's own."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from minimax_nav.errors import InputError
from minimax_nav.mapping.learned import LearnedZone
from minimax_nav.mission.mission import Mission
from minimax_nav.report.export import lat_lon
from minimax_nav.zones.json_file import member, read_json
from minimax_nav.zones.shapes import Shapes, Zone


class QgcFence:
    """`notes` names all that it cannot hold."""

    def __init__(self, mission: Mission) -> None:
        assert mission.origin is not None
        self._origin = mission.origin
        self.notes: list[str] = []
        self.fence: dict[str, Any] = {"version": 2, "polygons": [], "circles": []}
        self.rally_points: list[Any] = []
        if zones := mission.zones:
            self._add_known(mission, zones)

    def add_learned(self, learned: Sequence[LearnedZone], route: np.ndarray) -> None:
        """A fence across the route would make the autopilot abandon it."""
        track = shapely.LineString(route)
        for zone in learned:
            if zone.outline.intersects(track):
                self.notes.append(
                    f"the plan's fence leaves out the learned zone at ({zone.x:.6g}, "
                    f"{zone.y:.6g}), since the route touches it"
                )
            else:
                self._add(Zone("", zone.outline))

    def _add_known(self, mission: Mission, zones: Any) -> None:
        self.notes += [f"the plan's fence cannot hold the mask {name}" for name in zones.masks]
        kept = {id(zone.shape) for zone in zones.shapes.near(mission.exemplars, mission.margin)}
        for source in zones.sources:
            name = Path(source.name).name
            if lifted := Shapes(source.left_out).near(mission.exemplars, mission.margin):
                self.notes.append(
                    f"the plan's fence leaves out zones of {name} that do not apply to this "
                    f"flight: {len(lifted):,}"
                )
            if name.lower().endswith((".fen", ".waypoints")):
                self.notes.append(f"the plan leaves out any return point of {name}")
            if self._add_extras_of_plan(source):
                kept |= {id(zone.shape) for zone in source.zones}
        every = zones.shapes.zones
        if far := sum(id(zone.shape) not in kept for zone in every):
            self.notes.append(f"the plan's fence leaves out zones far from the area: {far:,}")
        if len({zone.group for zone in every if zone.inclusion}) > 1:
            self.notes.append(
                "a plan cannot say that its inclusion fences are united; see that the autopilot "
                "takes them so, as with ArduPilot's FENCE_OPTIONS"
            )
        for zone in every:
            if id(zone.shape) in kept:
                self._add(zone)

    def _add_extras_of_plan(self, source: Any) -> bool:
        """Whether the source is a plan."""
        if not source.files or source.files[0].suffix.lower() not in (".plan", ".json"):
            return False
        file = source.files[0]
        plan = read_json(file)
        if not (isinstance(plan, dict) and plan.get("fileType") == "Plan"):
            return False
        try:
            rally = plan.get("rallyPoints") or {"points": []}
            points = member(rally, "points", list, "rallyPoints")
        except InputError as cause:
            raise InputError(f"{file}: {cause}") from None
        self.rally_points += [point for point in points if point not in self.rally_points]
        breach = plan["geoFence"].get("breachReturn")
        if breach and self.fence.setdefault("breachReturn", breach) != breach:
            self.notes.append(f"a plan has one breach return point, so {file.name}'s is left out")
        return True

    def _add(self, zone: Zone) -> None:
        entry = {"version": 1, "inclusion": zone.inclusion}
        if zone.radius:
            circle = {"center": self._corners(zone)[0], "radius": zone.radius}
            self.fence["circles"].append(entry | {"circle": circle})
        elif zone.shape.interiors:
            self.notes.append(f"the plan's fence cannot hold {zone.name}, which has a hole")
        else:
            self.fence["polygons"].append(entry | {"polygon": self._corners(zone)[:-1]})

    def _corners(self, zone: Zone) -> list[list[float]]:
        if zone.degrees:
            return shapely.get_coordinates(zone.degrees)[:, ::-1].tolist()
        return lat_lon(self._origin, shapely.get_coordinates(zone.shape)).tolist()
