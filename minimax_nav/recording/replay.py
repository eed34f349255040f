"""Gives a recording's events to a new `Runtime`, and scores and compares what comes of them."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from minimax_nav.errors import InputError
from minimax_nav.guidance import events as on
from minimax_nav.guidance.command import Command, Status
from minimax_nav.guidance.events import Engaged, Event, Tick
from minimax_nav.guidance.feed import DISTRUSTED, Sensed, Stepped
from minimax_nav.guidance.monitor import out_of_range
from minimax_nav.guidance.navigator import Navigator
from minimax_nav.guidance.news import News, ZonesChanged
from minimax_nav.guidance.runtime import Runtime
from minimax_nav.mapping.memory import Memory
from minimax_nav.mission.mission import Goal
from minimax_nav.recording.comparison import Comparison, Replayed, compare, compare_in_order
from minimax_nav.recording.recording import Recording, RecordingError, Sent
from minimax_nav.recording.scoring import Flown, Trace, score
from minimax_nav.recording.surveyor import Surveyor
from minimax_nav.sim.record import Flight

_BEGIN_A_FLIGHT = on.NewFlight | on.Waypoints | on.HandOver | on.Activated | on.Reset
_NO_COMMANDS = Comparison(0, ())


@dataclass(frozen=True, eq=False)
class Replay:
    recording: Recording
    learned: Memory  # with the motion, whether or not it counts
    make_navigator: Callable[[], Navigator]
    flights: tuple[Flight, ...]  # scored on what was measured, as nothing truer is known
    goals: tuple[Goal, ...]  # of each flight
    poses: int  # that were scored; the flights of a survey show fewer
    comparison: Comparison
    steered: bool  # whether the vehicle was ever following a navigator
    notes: tuple[str, ...]

    @cached_property
    def navigator(self) -> Navigator:
        """As the recording leaves it."""
        return self.make_navigator()

    @property
    def learned_motion(self) -> bool:
        """Motion is learned against the commands given, so it counts only if they were flown."""
        return self.steered and not self.comparison.differences

    def memory(self) -> Memory:
        memory, start = self.learned, self.recording.memory
        if self.learned_motion:
            return memory
        return replace(memory, vehicle=start.vehicle if start else {})


def replay(
    recording: Recording, pilot: bool = False, watch: Callable[[Navigator], object] | None = None
) -> Replay:
    """With `pilot`, someone else flew throughout. `watch` is called after every step."""
    _check_usable(recording)
    if recording.is_survey:
        surveyor = Surveyor(recording, watch)
        flown = list(surveyor.run())
        return _scored(recording, flown, surveyor.memory(), surveyor.navigator)
    events = recording.events
    if pilot:
        events = [event for event in events if not isinstance(event, Engaged | Sent)]
    player = Player(recording, _engaged_at_first(events), watch)
    for event in events:
        player.play(event)
    if recording.answers and not pilot:
        comparison = compare_in_order(recording.answers, player.commands)
    else:
        player.finish()
        sent = [event for event in events if isinstance(event, Sent)]
        comparison = compare(sent, player.commands)
    comparison = replace(comparison, earlier_release=recording.earlier_release)
    navigator, refusals = player.runtime.navigator, player.refusals.items()
    flown = list(player.trace.flights(recording.mission.sensor))
    result = _scored(recording, flown, navigator.memory(), lambda: navigator, comparison)
    refused = (f"Refused{f' {n:,} times' if n > 1 else ''}: {refusal}." for refusal, n in refusals)
    return replace(result, steered=player.steered, notes=(*result.notes, *refused))


def _scored(
    recording: Recording,
    flown: list[Flown],
    learned: Memory,
    make_navigator: Callable[[], Navigator],
    comparison: Comparison = _NO_COMMANDS,
) -> Replay:
    same = not comparison.differences
    scored = [score(each, recording.mission, same, recording.has_task) for each in flown]
    return Replay(
        recording,
        learned,
        make_navigator,
        tuple(flight for flight, _ in scored),
        tuple(each.goal for each in flown),
        sum(len(each.clock) for each in flown),
        comparison,
        steered=False,
        notes=(*_unmeasured(scored), *recording.notes, *_doubts(recording, flown)),
    )


def _check_usable(recording: Recording) -> None:
    mission, tracks = recording.mission, recording.tracks()
    grid = mission.exemplars
    inside = (
        (x >= grid.x0) & (x <= grid.x1) & (y >= grid.y0) & (y <= grid.y1)
        for x, y in map(np.transpose, tracks)
    )
    if not any(map(np.any, inside)):
        first = "; the first is ({:.10g}, {:.10g})".format(*tracks[0][0]) if tracks else ""
        raise RecordingError(
            f"{recording.path}: has no position inside the mission's area, {mission.area}{first}. "
            "Positions must be metres east and north in the mission's frame, or degrees near its "
            "origin"
        )
    usable = not np.isnan(mission.sensor.all_checked(recording.readings())).all()
    if usable or math.isinf(mission.max_penalty_age):
        return
    if len(refused := _refused(recording)):
        raise RecordingError(
            f"{recording.path}: has no penalty reading that counts. "
            f"At first {out_of_range(mission.sensor, refused[0])}"
        )
    raise RecordingError(
        f"{recording.path}: has no penalty reading; "
        "for a vehicle with no sensor, set the mission's penalty_timeout to 0"
    )


def _refused(recording: Recording) -> np.ndarray:
    """The readings that are out of range. NaN only stands for none."""
    readings = recording.readings()
    counts = ~np.isnan(recording.mission.sensor.all_checked(readings))
    return np.asarray(readings[~(counts | np.isnan(readings))])


def _engaged_at_first(events: list[Event | Sent]) -> bool:
    """Until `engaged` says, only a command to fly shows that the navigator had the vehicle."""
    for event in events:
        if isinstance(event, Engaged):
            return False
        if isinstance(event, Sent) and event.heading is not None:
            return True
    return False


class Player:
    """The converter round the runtime. It keeps all that scoring and comparing need."""

    def __init__(
        self, recording: Recording, engaged: bool, watch: Callable[[Navigator], object] | None
    ) -> None:
        self.runtime = Runtime(recording.mission, recording.memory, epoch=recording.epoch)
        self.runtime.listeners.append(self._hear)
        self.runtime.take(Engaged(0.0, engaged))
        self.trace = Trace({0: self.runtime.navigator.goal})
        self.commands: list[Replayed] = []
        self.refusals: Counter[str] = Counter()
        self.steered = False
        self._watch, self._now = watch, 0.0

    def play(self, event: Event | Sent) -> None:
        runtime, self._now = self.runtime, event.now
        try:
            runtime.take(Tick(event.now) if isinstance(event, Sent) else event)
        except InputError as refusal:
            self.refusals[str(refusal)] += 1
            return
        if isinstance(event, _BEGIN_A_FLIGHT):
            self.trace.goals[len(self.trace.steps)] = runtime.navigator.goal
        elif isinstance(event, Tick) or (isinstance(event, Sent) and self._hold_has_changed()):
            self._note(None, runtime.command)
            self.trace.note_between_steps(runtime.command)

    def finish(self) -> None:
        """Step the poses that are still waiting for a reading."""
        self.runtime.take(Tick(self._now + self.runtime.mission.max_pose_age))

    def _hold_has_changed(self) -> bool:
        return not self.commands or self.runtime.command.hold is not self.commands[-1].command.hold

    def _note(self, stamp: float | None, command: Command) -> None:
        self.commands.append(Replayed(self._now, stamp, command, self.runtime.navigator.can_stop))

    def _hear(self, news: News) -> None:
        trace = self.trace
        if isinstance(news, Sensed):
            trace.sensed.append((len(trace.steps), news))
        elif isinstance(news, Stepped):
            trace.steps.append(news)
            trace.engaged.append(self.runtime.navigator.engaged)
            self._note(news.time, news.command)
            self.steered = self.steered or news.command.status is Status.FLYING
            if self._watch:
                self._watch(self.runtime.navigator)
        elif isinstance(news, ZonesChanged) and news.refusal:
            self.refusals[news.refusal] += 1
        elif isinstance(news, ZonesChanged):
            trace.limits[len(trace.steps)] = self.runtime.navigator.keep_out.outline()


def _unmeasured(scored: list[tuple[Flight, list[str]]]) -> Iterator[str]:
    for number, (flight, doubts) in enumerate(scored, 1):
        if doubts:
            known = "is unknown" if math.isnan(flight.exposure) else "may be more"
            yield (
                f"In flight {number:,}, {', and '.join(doubts)}. So {flight.unmeasured:,.1f} s "
                f"were not measured, and the exposure {known}."
            )


def _doubts(recording: Recording, flown: list[Flown]) -> Iterator[str]:
    holds = [command.hold for each in flown for command in each.commands]
    poses = sum(len(each.clock) for each in flown)
    for hold in DISTRUSTED:
        if count := holds.count(hold):
            yield f"Nothing was learned from {count:,} of {poses:,} poses: {hold}."
    if len(refused := _refused(recording)):
        first = out_of_range(recording.mission.sensor, refused[0])
        yield f"Left out: {len(refused):,} readings out of range. At first {first}."
