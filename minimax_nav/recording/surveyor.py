"""Learns from flights that no navigator took part in, without planning at every pose.

A runtime gathers the same passes, but it keeps a map and a route up to date as it goes. That is
most of its work, and nobody was there to fly the route.
"""

import math
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from minimax_nav.guidance.command import WAITING, Command, Hold, Status
from minimax_nav.guidance.goal_check import reached
from minimax_nav.guidance.monitor import PoseCheck
from minimax_nav.guidance.navigator import Navigator
from minimax_nav.mapping.mapper import Mapper
from minimax_nav.mapping.memory import Memory
from minimax_nav.recording.recording import Recording
from minimax_nav.recording.scoring import Flown
from minimax_nav.recording.survey import Survey
from minimax_nav.tuning import DEFAULT

MAPS_SHOWN = 30  # to a watcher, over the whole recording

_PILOTED = WAITING.held(Hold.NOT_ENGAGED)
_ARRIVED = WAITING._replace(status=Status.ARRIVED, hold=None, reason="")


class Surveyor:
    def __init__(self, recording: Recording, watch: Callable[[Navigator], object] | None) -> None:
        self._recording, self._mission = recording, recording.mission
        mapper = Mapper(self._mission, recording.memory, recording.epoch, DEFAULT)
        self._passes, self._evidence = mapper.passes, mapper.evidence
        self._zero = recording.epoch - float(recording.surveys[0].stamps[0])  # as a Unix time
        self._check, self._watch = PoseCheck(self._mission), watch

    def run(self) -> Iterator[Flown]:
        """Learn each flight in turn."""
        mission, surveys, watch = self._mission, self._recording.surveys, self._watch
        shown = self._navigator(self._recording.memory) if watch else None
        stride, steps = sum(len(survey.kept) for survey in surveys) // MAPS_SHOWN + 1, 0
        for survey in surveys:
            commands = []
            for command in self._learn(survey):
                commands.append(command)
                if watch and shown:
                    if (steps := steps + 1) % stride == 0:
                        shown.absorb(self.memory())
                    watch(shown)
            yield Flown(
                mission.goal,
                survey.stamps - surveys[0].stamps[0],
                survey.places,
                survey.penalties(mission),
                survey.kept,
                survey.worst(mission),
                tuple(commands),
                [False] * len(commands),
                {},
            )

    def memory(self) -> Memory:
        start = self._recording.memory
        return self._evidence.memory(start.vehicle if start else {})

    def navigator(self) -> Navigator:
        """One that loads all that was learned, as the recording ends."""
        return self._navigator(self.memory())

    def _navigator(self, memory: Memory | None) -> Navigator:
        ended = float(self._recording.surveys[-1].stamps[-1])
        return Navigator(self._mission, memory, epoch=self._zero + ended)

    def _learn(self, survey: Survey) -> Iterator[Command]:
        """What a navigator that was not engaged would have answered to each kept pose."""
        mission, check, passes, keep = self._mission, self._check, self._passes, self._evidence.add
        values, counts = survey.samples(mission)
        stamps = survey.stamps[survey.kept]
        periods = np.diff(stamps, prepend=math.nan)
        periods[~(periods > 0)] = mission.sample_time
        # A memoryview gives Python's own numbers, and only one at a time.
        columns = self._zero + stamps, periods, *survey.places[survey.kept].T, counts
        readings = iter(values.data)
        about_turn = 0j  # nobody knows what the pilot commanded, so allow for the sharpest turn
        for now, seconds, x, y, count in zip(*(column.data for column in columns), strict=True):
            before, here, own = check.position, complex(x, y), list(islice(readings, int(count)))
            if fault := check.check(here, seconds, about_turn):
                yield WAITING.held(*fault)
                continue
            for value in own:
                passes.read(x, y, value)
            for made in passes.step(now, seconds, x, y, check.joined):
                keep(made)
            before = before if check.joined else None
            about_turn = 0j if before is None else (before - here) / seconds
            yield _ARRIVED if reached(mission.goal, before, here) else _PILOTED
        for made in passes.restart():
            keep(made)
        check.restart()
