"""The flights of a replay, scored on what was measured, since nothing truer is known."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from minimax_nav.guidance.command import Command, Hold, Status
from minimax_nav.guidance.feed import DISTRUSTED, Sensed, Stepped
from minimax_nav.mission.mission import Goal, Mission
from minimax_nav.recording.exposure import exposure_of
from minimax_nav.sim.geometry import circle_crossings
from minimax_nav.sim.record import Flight
from minimax_nav.sim.scoring import LimitScore, score_limits
from minimax_nav.zones.outline import Outline

AWAY = 2.0  # radii from the goal; noise does not carry a position so far


@dataclass
class Trace:
    """What a runtime did. A number is that of the steps before the event."""

    goals: dict[int, Goal]  # at the start of each flight
    steps: list[Stepped] = field(default_factory=list)
    engaged: list[bool] = field(default_factory=list)  # at each step
    sensed: list[tuple[int, Sensed]] = field(default_factory=list)  # the readings beside the steps
    limits: dict[int, Outline] = field(default_factory=dict)  # as each mask or fence left them

    def flights(self) -> list[tuple[slice, Goal]]:
        firsts = [first for first in self.goals if first < len(self.steps)]
        spans = pairwise([*firsts, len(self.steps)])
        return [(slice(first, end), self.goals[first]) for first, end in spans]


def score(
    trace: Trace, mission: Mission, same: bool, has_task: bool
) -> Iterator[tuple[Flight, list[str]]]:
    """Each flight, with what keeps its exposure from being known in full.

    `same`: these are the commands that were sent. Unless it `has_task`, the mission's goal and
    area were not the pilot's, and so judge nothing.
    """
    steps, sensor = trace.steps, mission.sensor
    readings = _by_step(steps, trace.sensed)
    pick = max if sensor.danger == "above" else min
    worst = np.array([pick(own) if own else math.nan for own in readings])
    # The worst of a fast sensor's readings would count its noise as exposure.
    counts = np.array([len(own) for own in readings])
    values: Any = np.array([value for own in readings for value in own])
    sums = np.bincount(np.arange(len(steps)).repeat(counts), sensor.penalty(values), len(steps))
    penalties = np.where(counts > 0, sums / counts.clip(1), math.nan)
    rows = np.array([step[:3] for step in steps])
    times = np.cumsum(np.diff(rows[:, 0], prepend=rows[0, 0]).clip(0))
    # A position that is no position is drawn as the last good one.
    good = np.array([step.command.hold is not Hold.BAD_POSE for step in steps])
    good &= np.isfinite(rows).all(axis=1)
    places = rows[np.maximum.accumulate(np.where(good, np.arange(len(rows)), good.argmax())), 1:]
    for span, goal in trace.flights():
        clock, track = times[span], places[span]
        commands = tuple(step.command for step in steps[span])
        if not same or any(command.hold is Hold.NOT_ENGAGED for command in commands):
            # A bound promises nothing about a vehicle that flew other commands.
            commands = tuple(command._replace(bound=math.inf) for command in commands)
        # A glitch of the position is not where the vehicle went.
        trusted = np.array([command.hold not in DISTRUSTED for command in commands])
        arrival = None
        limits = LimitScore(False, False, math.inf)
        if has_task:
            arrival = _arrival(commands, trace.engaged[span], track, trusted, goal)
            limits = _limits(mission, track, trusted, span.start, trace.limits)
        ended = clock[-1] if arrival is None else _crossing(clock, track, arrival, goal)
        last = arrival
        if last is None and (last := _homecoming(commands)) is not None:
            ended = clock[last]
        scored = slice(None if last is None else last + 1)
        exposure = exposure_of(clock[scored], penalties[span], mission)
        flight = Flight(
            clock,
            track,
            track,
            worst[span],
            commands,
            arrived=arrival is not None,
            time=float(ended - clock[0]),
            exposure=exposure.seconds,
            unmeasured=exposure.unmeasured,
            blanks=exposure.blanks,
            length=float(np.hypot(*np.diff(track[scored], axis=0).T).sum()),
            sensor=sensor,
            **limits._asdict(),
        )
        yield flight, exposure.doubts


def _by_step(steps: Sequence[Stepped], sensed: Sequence[tuple[int, Sensed]]) -> list[list[float]]:
    """Each step's readings. One beside the steps goes to the next if it is of that very place."""
    readings = [[] if step.penalty is None else [step.penalty] for step in steps]
    for following, call in sensed:
        ahead = following < len(steps) and (steps[following].x, steps[following].y) == call[:2]
        readings[following if ahead else following - 1].append(call.penalty)
    return readings


def _homecoming(commands: Sequence[Command]) -> int | None:
    return next((n for n, command in enumerate(commands) if command.hold is Hold.HOME), None)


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


def _limits(
    mission: Mission,
    track: np.ndarray,
    trusted: np.ndarray,
    first: int,
    live: Mapping[int, Outline],
) -> LimitScore:
    """The mission's on all of the track, and each live mask or fence while it was in force."""
    rows = np.flatnonzero(trusted) if trusted.any() else np.zeros(1, int)
    left, entered, clearance = score_limits(mission, track[rows])
    edges = rows.searchsorted([*(step - first for step in live), len(track)])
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
