"""The flights of a replay, scored on what was measured, since nothing truer is known."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from minimax_nav.guidance.command import Hold, Status
from minimax_nav.guidance.feed import DISTRUSTED, Sensed, Stepped
from minimax_nav.mission.mission import Goal, Mission
from minimax_nav.sim.geometry import circle_crossings
from minimax_nav.sim.record import Flight
from minimax_nav.sim.scoring import score_limits


def score(
    steps: Sequence[Stepped],
    sensed: Sequence[tuple[int, Sensed]],
    mission: Mission,
    goals: Mapping[int, Goal],
    same: bool,
) -> Iterator[Flight]:
    """`goals` is by each flight's first step. `same`: these are the commands that were sent.

    `sensed` holds the readings that came beside the steps, each with the number of steps before it.
    """
    readings, sensor = _by_step(steps, sensed), mission.sensor
    worst = np.array([max(own, key=sensor.level, default=math.nan) for own in readings])
    # The worst of a fast sensor's readings would count its noise as exposure.
    penalties = np.array([sum(map(sensor.penalty, own)) / (len(own) or 1) for own in readings])
    rows = np.array([step[:3] for step in steps])
    times = np.cumsum(np.diff(rows[:, 0], prepend=rows[0, 0]).clip(0))
    # A position that is no position is drawn as the last good one.
    good = np.array([step.command.hold is not Hold.BAD_POSE for step in steps])
    good &= np.isfinite(rows).all(axis=1)
    places = rows[np.maximum.accumulate(np.where(good, np.arange(len(rows)), good.argmax())), 1:]
    for first, end in pairwise([*goals, len(steps)]):
        clock, track = times[first:end], places[first:end]
        commands = tuple(step.command for step in steps[first:end])
        if not same or any(command.hold is Hold.NOT_ENGAGED for command in commands):
            # A bound promises nothing about a vehicle that flew other commands.
            commands = tuple(command._replace(bound=math.inf) for command in commands)
        arrival = next((n for n, c in enumerate(commands) if c.status is Status.ARRIVED), None)
        ended = clock[-1] if arrival is None else _crossing(clock, track, arrival, goals[first])
        last = len(commands) - 1 if arrival is None else arrival
        # A glitch of the position is not where the vehicle went.
        trusted = np.array([command.hold not in DISTRUSTED for command in commands])
        yield Flight(
            clock,
            track,
            track,
            worst[first:end],
            commands,
            arrived=arrival is not None,
            time=float(ended - clock[0]),
            exposure=float(penalties[first + 1 : first + last + 1] @ np.diff(clock)[:last]),
            length=float(np.hypot(*np.diff(track, axis=0)[:last].T).sum()),
            sensor=sensor,
            **score_limits(mission, track[trusted] if trusted.any() else track[:1])._asdict(),
        )


def _by_step(steps: Sequence[Stepped], sensed: Sequence[tuple[int, Sensed]]) -> list[list[float]]:
    """Each step's readings. One beside the steps goes to the next if it is of that very place."""
    readings = [[] if step.penalty is None else [step.penalty] for step in steps]
    for following, call in sensed:
        ahead = following < len(steps) and (steps[following].x, steps[following].y) == call[:2]
        readings[following if ahead else following - 1].append(call.penalty)
    return readings


def _crossing(clock: np.ndarray, track: np.ndarray, arrival: int, goal: Goal) -> float:
    """When the track reached the goal, between the sample that shows it and the one before."""
    ends = [max(arrival - 1, 0), arrival]
    shares = circle_crossings(goal.x, goal.y, goal.radius, *track[ends].tolist())
    return float(np.interp(shares[0] if shares else 1, [0, 1], clock[ends]))
