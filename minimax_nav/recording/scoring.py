"""The flights of a replay, scored on what was measured, since nothing truer is known."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from minimax_nav.guidance.command import Command, Hold, Status
from minimax_nav.guidance.feed import DISTRUSTED, Sensed, Stepped
from minimax_nav.mission.mission import Goal, Mission
from minimax_nav.mission.sensor import Sensor
from minimax_nav.recording.exposure import exposure_of
from minimax_nav.recording.survey import stray
from minimax_nav.sim.geometry import circle_crossings
from minimax_nav.sim.record import Blank, Flight
from minimax_nav.sim.scoring import LimitScore, bounds_in_force, clearances, score_limits
from minimax_nav.zones.outline import Outline

AWAY = 2.0  # radii from the goal; noise does not carry a position so far


class Flown(NamedTuple):
    """One flight. It is scored on all of its poses, though only some may have been stepped."""

    goal: Goal
    clock: np.ndarray  # at each pose
    places: np.ndarray
    penalties: np.ndarray  # the mean at each pose; NaN for none
    steps: np.ndarray  # the poses that were stepped, with the first and the last
    worst: np.ndarray  # at each step, the raw reading that is furthest into danger
    commands: tuple[Command, ...]
    engaged: Sequence[bool]
    limits: Mapping[int, Outline]  # as each mask or fence left them, by the poses before it
    halts: tuple[tuple[int, Command], ...] = ()  # as in `Flight`


@dataclass
class Trace:
    """What a runtime did. A number is that of the steps before the event."""

    goals: dict[int, Goal]  # at the start of each flight
    steps: list[Stepped] = field(default_factory=list)
    engaged: list[bool] = field(default_factory=list)  # at each step
    sensed: list[tuple[int, Sensed]] = field(default_factory=list)  # the readings beside the steps
    limits: dict[int, Outline] = field(default_factory=dict)  # as each mask or fence left them
    halts: dict[int, Command] = field(default_factory=dict)  # the first new hold between steps

    def note_between_steps(self, command: Command) -> None:
        done = len(self.steps)
        if done in self.goals or not self.engaged[-1]:  # no flight is under way, or not ours
            return
        last = self.steps[-1].command
        if not last.ended and command.hold not in (None, last.hold):
            self.halts.setdefault(done, command)

    def flights(self, sensor: Sensor) -> Iterator[Flown]:
        steps = self.steps
        readings = _by_step(steps, self.sensed)
        pick = max if sensor.danger == "above" else min
        worst = np.array([pick(own) if own else math.nan for own in readings])
        # The worst of a fast sensor's readings would count its noise as exposure.
        counts = np.array([len(own) for own in readings])
        values: Any = np.array([value for own in readings for value in own])
        sums = np.bincount(np.arange(len(steps)).repeat(counts), sensor.penalty(values), len(steps))
        penalties = np.where(counts > 0, sums / counts.clip(1), math.nan)
        rows = np.array([step[:3] for step in steps])
        times = np.cumsum(np.diff(rows[:, 0], prepend=rows[0, 0]).clip(0))
        firsts = [first for first in self.goals if first < len(steps)]
        for first, end in pairwise([*firsts, len(steps)]):
            yield Flown(
                self.goals[first],
                times[first:end],
                rows[first:end, 1:],
                penalties[first:end],
                np.arange(end - first),
                worst[first:end],
                tuple(step.command for step in steps[first:end]),
                self.engaged[first:end],
                {step - first: outline for step, outline in self.limits.items()},
                tuple((n - 1 - first, hold) for n, hold in self.halts.items() if first < n <= end),
            )


def score(flown: Flown, mission: Mission, same: bool, has_task: bool) -> tuple[Flight, list[str]]:
    """The flight, with what keeps its exposure from being known in full.

    `same`: these are the commands that were sent. Unless it `has_task`, the mission's goal and
    area were not the pilot's, and so judge nothing.
    """
    goal, steps, commands = flown.goal, flown.steps, flown.commands
    holds = [command.hold for command in commands]
    if not same or Hold.NOT_ENGAGED in holds:
        # A bound promises nothing about a vehicle that flew other commands.
        commands = tuple(c if c.bound == math.inf else c._replace(bound=math.inf) for c in commands)
    places = _placed(flown, _at_poses(_none_of([Hold.BAD_POSE], holds), steps))
    clock, track = flown.clock[steps], places[steps]
    # A glitch of the position is not where the vehicle went.
    trusted = _none_of(DISTRUSTED, holds)
    arrival = None
    limits = LimitScore(False, False, math.inf)
    if has_task:
        arrival = _arrival(commands, flown.engaged, track, trusted, goal)
        judged = _at_poses(trusted, steps)
        if len(steps) < len(places) and trusted.any():
            judged &= _near_limits(mission, places, steps[trusted])
        limits = _limits(mission, places, judged, flown.limits)
    ended = clock[-1] if arrival is None else _crossing(clock, track, arrival, goal)
    last = arrival
    if last is None and Hold.HOME in holds:
        ended = clock[last := holds.index(Hold.HOME)]
    scored = slice(None if last is None else steps[last] + 1)
    exposure = exposure_of(flown.clock[scored], flown.penalties, mission)
    flight = Flight(
        clock,
        track,
        track,
        flown.worst,
        commands,
        arrived=arrival is not None,
        time=float(ended - clock[0]),
        exposure=exposure.seconds,
        unmeasured=exposure.unmeasured,
        blanks=tuple(_at_steps(blank, steps) for blank in exposure.blanks),
        halts=flown.halts,
        length=float(np.hypot(*np.diff(places[scored].T)).sum()),
        sensor=mission.sensor,
        **limits._asdict(),
    )
    return flight, exposure.doubts


def _at_steps(blank: Blank, steps: np.ndarray) -> Blank:
    """From between two poses to between the steps round them."""
    first, last = steps.searchsorted(blank.first, "right") - 1, steps.searchsorted(blank.last)
    return blank._replace(first=int(first), last=int(last))


def _none_of(faults: Sequence[Hold], holds: Sequence[Hold | None]) -> np.ndarray:
    return np.array([hold not in faults for hold in holds])


def _at_poses(good: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """A pose between two steps lies close to both, so it is good if either is."""
    poses = (good | np.r_[good[1:], False]).repeat(np.diff(steps, append=steps[-1] + 1))
    poses[steps] = good
    return np.asarray(poses)


def _placed(flown: Flown, good: np.ndarray) -> np.ndarray:
    """A position that is no position is drawn as the last good one."""
    places = flown.places
    good = good & np.isfinite(places[:, 0]) & np.isfinite(places[:, 1])
    if good.all():
        return places
    if not good.any():
        return np.full_like(places, (flown.goal.x, flown.goal.y))
    return np.asarray(
        places[np.maximum.accumulate(np.where(good, np.arange(len(good)), good.argmax()))]
    )


def _by_step(steps: Sequence[Stepped], sensed: Sequence[tuple[int, Sensed]]) -> list[list[float]]:
    """Each step's readings. One beside the steps goes to the next if it is of that very place."""
    readings = [[] if step.penalty is None else [step.penalty] for step in steps]
    for following, call in sensed:
        ahead = following < len(steps) and (steps[following].x, steps[following].y) == call[:2]
        readings[following if ahead else following - 1].append(call.penalty)
    return readings


def _arrival(
    commands: Sequence[Command],
    engaged: Sequence[bool],
    track: np.ndarray,
    trusted: np.ndarray,
    goal: Goal,
) -> int | None:
    """The navigator's own, but a pilot who sets off from the goal arrives by coming back."""
    arrival = next((n for n, c in enumerate(commands) if c.status is Status.ARRIVED), None)
    radii = np.hypot(*(track - (goal.x, goal.y)).T) / goal.radius
    away = trusted & (radii > AWAY)
    if arrival is None or engaged[arrival] or radii[trusted.argmax()] > 1 or not away.any():
        return arrival
    back = np.logical_or.accumulate(away) & trusted & (radii <= 1)
    return int(back.argmax()) if back.any() else None


def _near_limits(mission: Mission, places: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """The steps, and the poses between them that could break a limit or come nearest to one."""
    least = max(score_limits(mission, places[steps]).clearance, 0)
    found = clearances(mission, places[steps], bounds_in_force(mission))
    near = found.min(axis=0) <= least + stray(mission)
    near = np.r_[True, near[1:], True]  # each line, and what lies beyond the ends
    poses = near.repeat(np.diff(steps, prepend=0, append=len(places)))
    poses[steps] = True
    return poses


def _limits(
    mission: Mission,
    track: np.ndarray,
    trusted: np.ndarray,
    live: Mapping[int, Outline],
) -> LimitScore:
    """The mission's on all of the track, and each live mask or fence while it was in force."""
    rows = np.flatnonzero(trusted) if trusted.any() else np.zeros(1, int)
    left, entered, clearance = score_limits(mission, track[rows])
    edges = rows.searchsorted([*live, len(track)])
    for outline, (start, end) in zip(live.values(), pairwise(edges), strict=True):
        if start < end:
            part = score_limits(mission, track[rows[max(start - 1, 0) : end]], outline)
            entered, clearance = entered or part.entered_known_zone, min(clearance, part.clearance)
    return LimitScore(left, entered, clearance)


def _crossing(clock: np.ndarray, track: np.ndarray, arrival: int, goal: Goal) -> float:
    """When the track reached the goal, between the sample that shows it and the one before."""
    ends = [max(arrival - 1, 0), arrival]
    shares = circle_crossings(goal.x, goal.y, goal.radius, *track[ends].tolist())
    return float(np.interp(shares[0] if shares else 1, [0, 1], clock[ends]))
