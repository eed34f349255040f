"""What a recording holds, whatever its format. `now` is seconds of arrival since it began."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from minimax_nav.errors import InputError
from minimax_nav.guidance.events import Event, Pose, Reading
from minimax_nav.guidance.news import Commanded
from minimax_nav.mapping.memory import Memory
from minimax_nav.mission.mission import Mission
from minimax_nav.recording.survey import Survey

EARLIEST_UNIX_TIME = 1e9  # a smaller time is one since the start


class RecordingError(InputError):
    """A recording cannot be read or replayed. The message names it."""


class Sent(NamedTuple):
    """A command that the navigator sent, as far as its topic shows it."""

    now: float
    heading: float | None  # None for a stop
    speed: float | None = None  # None on a topic that has only headings
    stamp: float | None = None  # of the pose that it answers, on a topic that says


@dataclass(frozen=True, eq=False)
class Recording:
    path: Path
    events: list[Event | Sent]  # in order of arrival
    mission: Mission
    epoch: float  # the Unix time at which it began
    memory: Memory | None = None  # what the navigator began with
    sources: dict[str, str] = field(default_factory=dict)  # the topic or column of each input
    notes: tuple[str, ...] = ()  # what a user should know, such as where it breaks off
    earlier_release: bool = False  # whether it was made by one with another learner
    answers: tuple[Commanded, ...] = ()  # every command in order, if a runtime wrote it
    has_task: bool = True  # False if the mission was made from the track, goal and area included
    is_dated: bool = False  # whether a pilot's flights in it can be known again by their times
    surveys: tuple[Survey, ...] = ()  # in place of `events`, if no navigator need relive it
    labels: tuple[str, ...] = ()  # when each flight was, and its file, if it is one of a log's

    @property
    def is_survey(self) -> bool:
        return bool(self.surveys)

    @property
    def ended(self) -> float:
        """The Unix time of the last that it holds."""
        if self.surveys:
            return self.epoch + float(self.surveys[-1].stamps[-1] - self.surveys[0].stamps[0])
        return self.epoch + self.events[-1].now - self.events[0].now

    def tracks(self) -> list[np.ndarray]:
        """All the positions, in one or more parts."""
        poses = [(event.x, event.y) for event in self.events if isinstance(event, Pose)]
        return [survey.places for survey in self.surveys] + [np.array(poses)] * bool(poses)

    def readings(self) -> np.ndarray:
        """All of them, whether or not they count."""
        values = [event.value for event in self.events if isinstance(event, Reading)]
        return np.concatenate([values, *(survey.readings for survey in self.surveys)])

    def detections(self) -> np.ndarray:
        """For each step of a replay, whether a zone was sensed since the one before it."""
        if self.surveys:
            worst: Any = np.concatenate([survey.worst(self.mission) for survey in self.surveys])
            return np.asarray(self.mission.sensor.level(worst) > 0)
        sensor, sensed, seen = self.mission.sensor, [], False
        for event in self.events:
            if isinstance(event, Pose):
                sensed.append(seen)
                seen = False
            elif isinstance(event, Reading) and sensor.checked(event.value) is not None:
                seen = seen or sensor.level(event.value) > 0
        return np.array(sensed, bool)
