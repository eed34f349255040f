"""Learns from flights that no navigator took part in, without planning at every pose.

A runtime gathers the same passes, but it keeps a map and a route up to date as it goes. That is
most of its work, and nobody was there to fly the route.
"""

import math
from collections.abc import Callable

from minimax_nav.guidance.command import WAITING, Hold, Status
from minimax_nav.guidance.events import NewFlight, Pose, Reading
from minimax_nav.guidance.feed import Sensed, Stepped
from minimax_nav.guidance.monitor import PoseCheck
from minimax_nav.guidance.navigator import Navigator
from minimax_nav.mapping.mapper import Mapper
from minimax_nav.mapping.memory import Memory
from minimax_nav.mapping.passes import Pass
from minimax_nav.recording.recording import Recording
from minimax_nav.recording.scoring import Trace
from minimax_nav.tuning import DEFAULT

MAPS_SHOWN = 30  # to a watcher, over the whole recording

_PILOTED = WAITING.held(Hold.NOT_ENGAGED)
_ARRIVED = WAITING._replace(status=Status.ARRIVED, hold=None, reason="")


class Surveyor:
    """For a recording of new flights and poses, each pose after its own readings."""

    def __init__(self, recording: Recording) -> None:
        self._recording, self._mission = recording, recording.mission
        mapper = Mapper(self._mission, recording.memory, recording.epoch, DEFAULT)
        self._passes, self._evidence = mapper.passes, mapper.evidence
        self._check, self._stamp = PoseCheck(self._mission), math.nan
        self._zero = recording.epoch - recording.events[0].now  # as a Unix time
        self.trace = Trace({0: self._mission.goal})

    def run(self, watch: Callable[[Navigator], object] | None = None) -> None:
        events, steps = self._recording.events, self.trace.steps
        shown = self._navigator(self._recording.memory) if watch else None
        stride = sum(isinstance(event, Pose) for event in events) // MAPS_SHOWN + 1 if watch else 0
        checked, readings = self._mission.sensor.checked, []
        for event in events:
            if isinstance(event, Reading):
                if (value := checked(event.value)) is not None:
                    readings.append(value)
            elif isinstance(event, Pose):
                self._step(event, readings)
                readings = []
                if watch and shown:
                    if len(steps) % stride == 0:
                        shown.absorb(self.memory())
                    watch(shown)
            elif isinstance(event, NewFlight):
                self._end_flight()
                self.trace.goals[len(steps)] = self._mission.goal
        self._end_flight()

    def memory(self) -> Memory:
        start = self._recording.memory
        return self._evidence.memory(start.vehicle if start else {})

    def navigator(self) -> Navigator:
        """One that loads all that was learned, as the recording ends."""
        return self._navigator(self.memory())

    def _navigator(self, memory: Memory | None) -> Navigator:
        return Navigator(self._mission, memory, epoch=self._zero + self._recording.events[-1].now)

    def _step(self, pose: Pose, readings: list[float]) -> None:
        _, stamp, x, y, _ = pose
        mission, goal, check, trace = self._mission, self._mission.goal, self._check, self.trace
        seconds = stamp - self._stamp if stamp > self._stamp else mission.sample_time
        self._stamp = stamp
        if fault := check.check(complex(x, y), seconds, 0j):
            command = WAITING.held(*fault)
        else:
            for value in readings:
                self._passes.read(x, y, value)
            self._keep(self._passes.step(self._zero + stamp, seconds, x, y, check.joined))
            command = _ARRIVED if math.hypot(x - goal.x, y - goal.y) <= goal.radius else _PILOTED
        trace.sensed += [(len(trace.steps), Sensed(x, y, value)) for value in readings[:-1]]
        trace.steps.append(Stepped(stamp, x, y, readings[-1] if readings else None, command))
        trace.engaged.append(False)

    def _end_flight(self) -> None:
        self._keep(self._passes.restart())
        self._check.restart()

    def _keep(self, passes: list[Pass]) -> None:
        for made in passes:
            self._evidence.add(made)
