"""What a report or a picture shows, whether of a simulated run or of a replayed recording."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from minimax_nav.guidance.navigator import Navigator
from minimax_nav.mapping.memory import Memory
from minimax_nav.mission.mission import Goal, Mission
from minimax_nav.mission.waypoints import Waypoint
from minimax_nav.recording.recording import Recording
from minimax_nav.recording.replay import Replay
from minimax_nav.recording.surveyor import MAPS_SHOWN
from minimax_nav.report.raster import shrink
from minimax_nav.sim.radar import Radar
from minimax_nav.sim.record import Flight, Run
from minimax_nav.sim.truth import truth_of
from minimax_nav.sim.world import World
from minimax_nav.zones.grid import Grid
from minimax_nav.zones.keepout import KeepOut
from minimax_nav.zones.outline import Outline

FRAME_SIDE = 128
MAX_FRAME_CELLS = 4_000_000  # over all frames, as kept
MAX_CELLS_READ = 100_000_000  # over all frames, on the navigator's own grid
FEWEST_FRAMES, MOST_FRAMES = 24, 2000
_NO_TASK = "With no mission, the area is taken from the track."


class Maps(NamedTuple):
    sensed: np.ndarray
    presumed: np.ndarray
    cost_to_go: np.ndarray

    @classmethod
    def of(cls, navigator: Navigator, side: int) -> "Maps":
        return cls(
            shrink(navigator.sensed(), side).astype(np.float32),
            shrink(navigator.presumed(), side).astype(np.float32),
            shrink(navigator.cost_to_go(), side, np.minimum).astype(np.float32),
        )


class History:
    """The learned maps at a bounded number of steps. Call `watch` after every step.

    `detections` says at which steps a zone is sensed. Half of the frames go to those, since
    that is when the maps change most. `limits` and `waypoints` have each step at which they
    changed, and None stands for the mission's own limits.
    """

    def __init__(self, grid: Grid, detections: np.ndarray, most: int = MOST_FRAMES) -> None:
        kept = min(grid.nx, FRAME_SIDE) * min(grid.ny, FRAME_SIDE)
        most = min(MAX_FRAME_CELLS // kept, MAX_CELLS_READ // (grid.nx * grid.ny), most)
        halves = np.arange(len(detections)), np.flatnonzero(detections)
        self._due = {int(n) for half in halves for n in spread(half, max(most, FEWEST_FRAMES) // 2)}
        self._step = 0
        self._keep_out: KeepOut | None = None
        self._waypoints: tuple[Waypoint, ...] | None = None
        self.frames: dict[int, Maps] = {}
        self.limits: dict[int, Outline | None] = {}
        self.waypoints: dict[int, tuple[Waypoint, ...]] = {}

    @classmethod
    def of_recording(cls, recording: Recording) -> "History":
        """A survey's map changes only so often, and more frames would repeat it."""
        most = 4 * MAPS_SHOWN if recording.is_survey else MOST_FRAMES
        return cls(recording.mission.exemplars, recording.detections(), most)

    def watch(self, navigator: Navigator) -> None:
        if self._step in self._due:
            self.frames[self._step] = Maps.of(navigator, FRAME_SIDE)
        if (keep_out := navigator.keep_out) is not self._keep_out:
            own, self._keep_out = keep_out is navigator.mission.keep_out, keep_out
            self.limits[self._step] = None if own else keep_out.outline()
        if navigator.waypoints is not self._waypoints:
            self.waypoints[self._step] = self._waypoints = navigator.waypoints
        self._step += 1


def spread(items: np.ndarray, most: int) -> np.ndarray:
    """At most that many of the items, evenly spaced, with the first and the last."""
    return items[np.linspace(0, len(items) - 1, min(len(items), most)).round().astype(int)]


@dataclass(frozen=True, eq=False)
class Story:
    title: str
    flights: tuple[Flight, ...]
    goals: tuple[Goal, ...]  # of each flight
    navigator: Navigator  # after the last flight
    radars: tuple[Radar, ...] | None  # None where nobody knows the truth
    settings: Mapping[str, Mapping[str, Any]]  # by heading
    notes: tuple[str, ...] = ()
    zones: tuple[np.ndarray, ...] = ()  # the true outlines that emitters or a field give
    has_task: bool = True  # False if nobody was flying to the goal, or keeping to the area
    memory: Memory | None = None  # what was known before the first flight
    now: float = 0.0  # the Unix time at the end, by which detections are aged
    sensor: str = ""  # the field or topic that the readings are of
    labels: tuple[str, ...] = ()  # the date and file of each flight from an autopilot's log

    @property
    def is_simulated(self) -> bool:
        return self.radars is not None

    @property
    def decimals(self) -> int:
        """Of a position in words: a decimetre, or finer in a small area."""
        return max(3 - math.floor(math.log10(max(self.navigator.mission.area.size))), 1)

    @property
    def cost_unit(self) -> str:
        """The paper's learner counts a discounted squared distance, not time."""
        return "s" if self.navigator.mission.learner == "flight" else ""

    @classmethod
    def of_run(cls, run: Run, history: History | None = None) -> "Story":
        """A run keeps no maps, so a new navigator relives it."""
        scenario, mission = run.scenario, run.scenario.mission
        navigator = Navigator(mission, run.memory, epoch=run.epoch)
        for flight in run.flights:
            navigator.start_flight()
            for reading in np.column_stack([flight.times, flight.measured, flight.penalties]):
                navigator.step(*reading.tolist())
                if history:
                    history.watch(navigator)
        began = f"{run.memory.pass_count:,} passes" if run.memory else "none"
        settings = {
            "Run": {
                "scenario": scenario.name,
                "seed": run.seed,
                "flights": len(run.flights),
                "memory at the start": began,
            },
            "Mission": _shown(mission),
            "World": _shown_world(scenario.world),
        }
        goals = (mission.goal,) * len(run.flights)
        radars, zones = scenario.world.radars, tuple(truth_of(mission, scenario.world).outlines())
        return cls(
            scenario.name,
            run.flights,
            goals,
            navigator,
            radars,
            settings,
            zones=zones,
            memory=run.memory,
            now=run.epoch + float(run.flights[-1].times[-1] - run.flights[0].times[0]),
        )

    @classmethod
    def of_replay(cls, replay: Replay) -> "Story":
        recording = replay.recording
        sources = recording.sources
        settings = {"Read from": sources, "Mission": _shown(recording.mission)}
        return cls(
            recording.path.resolve().name,
            replay.flights,
            replay.goals,
            replay.navigator,
            None,
            settings,
            (*replay.notes, str(replay.comparison) if recording.has_task else _NO_TASK),
            has_task=recording.has_task,
            memory=recording.memory,
            now=recording.ended,
            sensor=sources.get("sensor") or sources.get("penalty", ""),
            labels=recording.labels,
        )


def _shown(mission: Mission) -> dict[str, Any]:
    """A report gets passed on, so it names zone files without their folders."""
    values = mission.to_dict()
    return values | {"known_zones": [_shown_zone(zone) for zone in values["known_zones"]]}


def _shown_zone(zone: Any) -> Any:
    if isinstance(zone, str):
        return Path(zone).name
    return zone | {"file": Path(zone["file"]).name} if "file" in zone else zone


def _shown_world(world: World) -> dict[str, Any]:
    """The seed is the run's, and a field's file loses its folder as zone files do."""
    hidden = ("seed",) if world.emitters else ("seed", "emitters", "noise_floor")
    values = {key: value for key, value in world.to_dict().items() if key not in hidden}
    if world.field:
        values["field"]["file"] = Path(world.field.file).name
    return values
