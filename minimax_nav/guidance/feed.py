"""Poses and sensor readings as they arrive, turned into navigator calls and a safe command."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from minimax_nav.guidance.command import WAITING, Command, Hold, Status
from minimax_nav.guidance.monitor import out_of_range

if TYPE_CHECKING:
    from minimax_nav.guidance.navigator import Navigator

MAX_QUEUED = 4096  # poses or readings: 20 s at 200 Hz
DISTRUSTED = (Hold.BAD_POSE, Hold.POSITION_JUMP)  # nothing is learned from such a pose
TOP_SPEED = 2.0  # of the mission's, wind included: a slower move is surely no jump


class Stepped(NamedTuple):
    """A call of `Navigator.step`, and its answer."""

    time: float
    x: float
    y: float
    penalty: float | None
    command: Command


class Sensed(NamedTuple):
    """A call of `Navigator.sense`."""

    x: float
    y: float
    penalty: float


class Ages(NamedTuple):
    """Seconds since each input last arrived; infinite if it never has."""

    pose: float
    penalty: float


@dataclass(slots=True)
class _Pose:
    arrival: float
    stamp: float  # NaN if it repeats the one before, and so tells nothing
    time: float
    x: float
    y: float
    deviation: float
    matched: bool = False  # a reading came with this very stamp
    trusted: bool = False


class _Reading(NamedTuple):
    arrival: float
    stamp: float
    value: float | None  # None if it was out of range


class Feed:
    """The input layer that ROS, MAVLink and Python users share. It reads no clock.

    `now` is the caller's steady clock, and alone decides what is stale. Stamps only decide which
    pose a reading belongs to: the one with its stamp, else the nearest by stamp, else, when the
    stamp is zero or on another clock, the nearest by arrival. A pose waits for its reading only
    while every pose has been getting one with its own stamp.
    """

    def __init__(
        self, navigator: "Navigator", listener: Callable[[Stepped | Sensed], object] | None = None
    ) -> None:
        self.navigator = navigator
        self.listener = listener
        self._sensor, self._speed = navigator.mission.sensor, navigator.mission.speed
        self._max_pose_age = navigator.mission.max_pose_age
        self._max_penalty_age = navigator.mission.max_penalty_age
        self._has_sensor = math.isfinite(self._max_penalty_age)
        self._patience = min(self._max_pose_age, self._max_penalty_age) / 2
        self._reach = max(self._max_pose_age, self._max_penalty_age if self._has_sensor else 0)
        self._paired = self._has_sensor
        self._waiting: deque[_Pose] = deque()
        self._flown: deque[_Pose] = deque(maxlen=MAX_QUEUED)
        self._readings: deque[_Reading] = deque(maxlen=MAX_QUEUED)
        self._heard_at = self._pose_at = self._penalty_at = -math.inf
        self._refused = -math.inf, math.nan  # the last reading out of range: arrival and value
        self._stamp = self._time = math.nan
        self._position = math.nan, math.nan
        self._command = WAITING
        self._shadowed = False  # whether the last step was made while not engaged

    def pose(
        self, now: float, stamp: float, x: float, y: float, deviation: float = 0.0
    ) -> Command | None:
        """Take a position. Returns the new command, or None while it waits for its reading."""
        repeated = stamp == self._stamp or not math.isfinite(stamp)
        if stamp and math.isfinite(stamp):
            self._time = stamp
        elif math.isnan(self._time) or not repeated:
            self._time = 0.0
        else:
            self._time += now - self._heard_at
        pose = _Pose(now, math.nan if repeated else stamp, self._time, x, y, deviation)
        # A source that is stuck on one message says nothing of a vehicle that is told to move.
        stuck = repeated and stamp and (x, y) == self._position
        if not (stuck and self._command.status is Status.FLYING):
            self._pose_at = now
        self._heard_at, self._stamp, self._position = now, stamp, (x, y)
        for reading in self._readings:
            if reading.stamp == pose.stamp:
                pose.matched = True
                break
        if self._paired and not (pose.matched or repeated or self._readings or self._overdue(now)):
            self._waiting.append(pose)
            return None
        self._paired = pose.matched and (not self._flown or self._flown[-1].matched)
        self._release()
        self._step(pose)
        return self._judged(now)

    def penalty(self, now: float, stamp: float, value: float) -> Command | None:
        """Take a raw reading. Returns the new command if a pose was waiting for it."""
        reading = _Reading(now, stamp, self._sensor.checked(value))
        if reading.value is not None:
            self._penalty_at = now
        elif not math.isnan(value):
            self._refused = now, value
        waiting = self._waiting
        if waiting and waiting[0].stamp == stamp:
            self._readings.append(reading)
            waiting[0].matched = True
            self._step(waiting.popleft())
            return self._judged(now)
        if not self._place_late(reading):
            self._readings.append(reading)
        if not waiting:
            return None
        for pose in waiting:
            pose.matched = pose.stamp == stamp
        self._release()
        return self._judged(now)

    def command(self, now: float) -> Command:
        """What to send at this moment: the latest command, unless an input has gone stale."""
        if self._overdue(now):
            self._release()
        return self._judged(now)

    def held(self, now: float, hold: Hold, details: str = "") -> Command:
        """A hold that the navigator has not been told of, with a heading that is safe for it."""
        if self._command is WAITING:
            return WAITING.held(hold, details)
        return self.navigator.unguided(hold, details, now - self._pose_at)

    def hand_over(self) -> None:
        """Begin a flight from where a pilot has left the vehicle."""
        self._shadowed = False
        self.navigator.resume()

    def ages(self, now: float) -> Ages:
        return Ages(now - self._pose_at, now - self._penalty_at)

    def refusal(self, now: float) -> str:
        """What is wrong with the readings, while only ones that are out of range are coming."""
        arrival, value = self._refused
        coming = arrival > self._penalty_at and now - arrival <= self._max_penalty_age
        return out_of_range(self._sensor, value) if coming else ""

    def _judged(self, now: float) -> Command:
        command = self._command
        if command is WAITING:
            return (
                command.held(Hold.WAITING, "no penalty reading yet") if self._waiting else command
            )
        if (age := now - self._pose_at) > self._max_pose_age:
            held = self.navigator.unguided(Hold.STALE_POSE, f"no pose for {age:.1f} s", age)
            return command._replace(heading=held.heading) if command.ended else held
        if command.ended:
            return command
        if command.status is Status.FLYING and not self.navigator.engaged:
            return command.held(Hold.NOT_ENGAGED)
        if (age := now - self._penalty_at) > self._max_penalty_age and not command.returning:
            if command.status is not Status.FLYING and command.hold is not Hold.STALE_PENALTY:
                return command
            if refusal := self.refusal(now):
                return self.held(now, Hold.STALE_PENALTY, refusal)
            if math.isinf(age):
                return self.held(now, Hold.WAITING, "no penalty reading yet")
            return self.held(now, Hold.STALE_PENALTY, f"no penalty reading for {age:.1f} s")
        return command

    def _overdue(self, now: float) -> bool:
        waiting = self._waiting
        return bool(waiting) and (
            now - waiting[0].arrival > self._patience or len(waiting) >= MAX_QUEUED
        )

    def _release(self) -> None:
        """Stop waiting: these poses will not each get a reading of their own."""
        while self._waiting:
            self._paired = False
            self._step(self._waiting.popleft())

    def _step(self, pose: _Pose) -> None:
        engaged = self.navigator.engaged
        if engaged and self._shadowed and self._command.ended:
            self.hand_over()  # an arrival latches, and the pilot may have flown far since
        self._shadowed = not engaged
        extras = self._collect(pose)
        penalty = extras.pop() if extras else None
        # The others count towards this step, unless only the step can tell if the pose is good.
        pose.trusted = bool(extras) and self._follows_on(pose)
        while extras and pose.trusted:
            self._sense(pose, extras.pop(0))
        command = self.navigator.step(pose.time, pose.x, pose.y, penalty, pose.deviation)
        self._command = command
        pose.trusted = command.hold not in DISTRUSTED
        if self._flown and pose.time < self._flown[-1].time:
            self._flown.clear()
        self._flown.append(pose)
        if self.listener:
            self.listener(Stepped(pose.time, pose.x, pose.y, penalty, command))
        for value in extras:
            self._sense(pose, value)

    def _follows_on(self, pose: _Pose) -> bool:
        """Whether an ordinary move leads there from a pose that was good."""
        if not (self._flown and (before := self._flown[-1]).trusted):
            return False
        reach = TOP_SPEED * self._speed * min(pose.time - before.time, self._max_pose_age)
        no_vaguer = pose.deviation <= before.deviation
        return no_vaguer and math.hypot(pose.x - before.x, pose.y - before.y) <= reach

    def _collect(self, pose: _Pose) -> list[float]:
        """The queued readings that belong to `pose`. Earlier ones go to the pose before."""
        readings, own, found = self._readings, [], False
        before = self._flown[-1] if self._flown else None
        while readings:
            arrival, stamp, value = readings[0]
            ahead = stamp - pose.stamp
            if ahead == 0:
                found, here, there = True, 0.0, math.inf
            elif found or (0 < ahead <= self._reach and pose.arrival - arrival <= self._reach):
                break
            elif stamp and -self._reach <= ahead < 0:
                here, there = -ahead, abs(stamp - before.time) if before else math.inf
            else:
                here = abs(pose.arrival - arrival)
                there = abs(arrival - before.arrival) if before else math.inf
            readings.popleft()
            if value is None or min(here, there) > self._patience:
                continue  # taken while no pose was coming, so nobody knows where
            if before and there < here:
                self._sense(before, value)
            else:
                own.append(value)
        return own

    def _place_late(self, reading: _Reading) -> bool:
        """Give a reading to the pose, already flown, that is nearest by stamp."""
        flown, stamp = self._flown, reading.stamp
        if not (stamp and flown and 0 <= flown[-1].stamp - stamp <= self._reach):
            return False
        poses = reversed(flown)
        nearest, before = next(poses), None
        for before in poses:
            if abs(before.time - stamp) > abs(nearest.time - stamp):
                break
            nearest = before
        if nearest.stamp == stamp:
            nearest.matched = True
            prompt = reading.arrival - nearest.arrival < self._patience / 2
            self._paired = prompt and before is not None and before.matched
        if reading.value is not None:
            self._sense(nearest, reading.value)
        return True

    def _sense(self, pose: _Pose, value: float) -> None:
        if pose.trusted:
            self.navigator.sense(pose.x, pose.y, value)
            if self.listener:
                self.listener(Sensed(pose.x, pose.y, value))
