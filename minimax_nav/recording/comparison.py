"""Compares the commands in a recording with those of its replay."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from minimax_nav.guidance.command import Command, Status
from minimax_nav.guidance.news import Commanded
from minimax_nav.recording.recording import Sent

TOLERANCE = 1e-5  # radians, and as a share of the speed
# A recorder hears topics in no fixed order, so a command with no stamp of its pose is looked for
# this many seconds, but no more than this many commands, either side of its arrival.
SLACK, SLACK_COMMANDS = 0.25, 100


class Replayed(NamedTuple):
    now: float
    stamp: float | None  # None for a change that no pose caused, such as going stale
    command: Command
    can_stop: bool = True


class Pair(NamedTuple):
    sent: Sent
    replayed: Replayed


@dataclass(frozen=True)
class Comparison:
    compared: int
    differences: tuple[Pair, ...]
    earlier_release: bool = False  # whether another learner gave the recorded commands

    @property
    def failed(self) -> bool:
        """Whether commands differ that should have been the same."""
        return bool(self.differences) and not self.earlier_release

    def __str__(self) -> str:
        if not self.compared:
            return "There are no recorded commands to compare."
        if not self.differences:
            return f"All {self.compared:,} recorded commands are the same in the replay."
        if self.earlier_release:
            return (
                "The recorded commands came from an earlier release's learner, so they are "
                f"expected to differ from this one's: {len(self.differences):,} of "
                f"{self.compared:,} do. The readings are learned all the same."
            )
        sent, replayed = self.differences[0]
        recorded = "a stop" if sent.heading is None else _heading_text(sent.heading)
        return (
            f"{len(self.differences):,} of {self.compared:,} recorded commands differ in the "
            f"replay. The first is {sent.now:.2f} s into the recording: {recorded} was recorded, "
            f"and the replay gives {_command_text(replayed.command)}."
        )


def compare(sent: Sequence[Sent], replayed: Sequence[Replayed]) -> Comparison:
    """Commands that answer a pose which the recorder missed are left out."""
    stamped = [command for command in sent if command.stamp is not None]
    pairs = list(_pair_by_stamp(stamped, replayed) if stamped else _pair_by_time(sent, replayed))
    return Comparison(len(pairs), tuple(pair for pair in pairs if not _agree(*pair)))


def compare_in_order(recorded: Sequence[Commanded], replayed: Sequence[Replayed]) -> Comparison:
    """For a runtime's own recording, which has every command: a hold and its circle count too."""
    differences = []
    for (now, stamp, command), answer in zip(recorded, replayed, strict=False):
        other = answer.command
        if (command.status, command.hold) != (other.status, other.hold) or not _steers_alike(
            command.heading, command.speed, other
        ):
            heading = command.heading if command.status is Status.FLYING else None
            differences.append(Pair(Sent(now, heading, command.speed, stamp), answer))
    return Comparison(min(len(recorded), len(replayed)), tuple(differences))


def _agree(sent: Sent, replayed: Replayed) -> bool:
    command = replayed.command
    if sent.speed is None and command.status is not Status.FLYING and not replayed.can_stop:
        return True  # a circle's headings may come from the node's timer, which is not recorded
    if sent.heading is None or command.status is not Status.FLYING:
        return sent.heading is None and command.status is not Status.FLYING
    return _steers_alike(sent.heading, sent.speed, command)


def _steers_alike(heading: float, speed: float | None, command: Command) -> bool:
    return (
        math.isfinite(heading)
        and abs(math.remainder(heading - command.heading, math.tau)) <= TOLERANCE
        and (speed is None or math.isclose(speed, command.speed, rel_tol=TOLERANCE))
    )


def _pair_by_stamp(sent: Sequence[Sent], replayed: Sequence[Replayed]) -> Iterator[Pair]:
    answers = defaultdict(list)
    for step in replayed:
        answers[step.stamp].append(step)
    arrivals = {stamp: [step.now for step in steps] for stamp, steps in answers.items()}
    for command in sent:
        if steps := answers.get(command.stamp):
            index = _nearest_agreeing(command, steps, arrivals[command.stamp], 0)
            yield Pair(command, steps[index])


def _pair_by_time(sent: Sequence[Sent], replayed: Sequence[Replayed]) -> Iterator[Pair]:
    arrivals, earliest = [step.now for step in replayed], 0
    for command in sent:
        if command.now < arrivals[0] - SLACK:
            continue
        index = _nearest_agreeing(command, replayed, arrivals, earliest)
        if _agree(command, replayed[index]):
            earliest = index
        yield Pair(command, replayed[index])


def _nearest_agreeing(
    sent: Sent, steps: Sequence[Replayed], arrivals: list[float], earliest: int
) -> int:
    """The first step near `sent` that agrees with it, or else the one in force at its arrival."""
    in_force = max(bisect_right(arrivals, sent.now) - 1, 0)
    first = max(bisect_left(arrivals, sent.now - SLACK) - 1, in_force - SLACK_COMMANDS, earliest)
    end = min(bisect_right(arrivals, sent.now + SLACK), in_force + SLACK_COMMANDS)
    return next((n for n in range(first, end) if _agree(sent, steps[n])), in_force)


def _heading_text(heading: float) -> str:
    return f"heading {math.degrees(heading):.3f}°"


def _command_text(command: Command) -> str:
    if command.status is Status.FLYING:
        return f"{_heading_text(command.heading)} at {command.speed:g} m/s"
    return f"a stop ({command.reason or command.status})"
