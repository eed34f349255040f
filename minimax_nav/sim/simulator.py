"""The stepping simulator behind both the ROS node and the one-process run."""

import math
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from minimax_nav.guidance.command import Command, Hold, Status
from minimax_nav.mission.mission import Mission
from minimax_nav.mission.waypoints import Waypoint
from minimax_nav.sim.geometry import circle_crossings
from minimax_nav.sim.record import Flight
from minimax_nav.sim.scoring import score_limits
from minimax_nav.sim.sensor import Receiver
from minimax_nav.sim.truth import Move, truth_of
from minimax_nav.sim.vehicle import Airframe
from minimax_nav.sim.world import MAX_SAMPLES, World, usual_time_limit
from minimax_nav.zones.grid import Point

# A vehicle can stop only where it believes the goal to be.
ARRIVAL_SLACK = 4  # standard deviations of the position noise
RUN_OUT_CIRCLES = 2


class Reading(NamedTuple):
    """What the vehicle's sensors say: the arguments of `Navigator.step`."""

    time: float
    x: float
    y: float
    penalty: float  # the raw reading: a penalty only if the mission has no threshold


class Simulator:
    """Flies one flight after another on one clock, which starts at one sample time.

    Call `start_flight`, then `follow` each command until `over`, then `flight` for the record.
    A flight is `done` once it has arrived or run out of time, and `over` after its run-out.
    The navigator should be given the last reading too, which may be the one to show the arrival.
    """

    def __init__(self, mission: Mission, world: World, seed: int | None = None) -> None:
        self.mission, self.world, self.goal = mission, world, mission.goal
        self.seed = world.seed if seed is None else seed
        self.truth = truth_of(mission, world)
        self.flights = 0
        self.time_ns = 0
        self.position = world.start_in(mission)
        self.track: list[Point] = []
        self.readings: list[Reading] = []
        self.arrived = self.done = self.came_home = False
        self._sample_ns = round(mission.sample_time * 1e9)
        self._gust_samples = max(round(world.gust_time / mission.sample_time), 1)
        self._time_limit = world.time_limit_in(mission)
        self._longest_run_out = min(usual_time_limit(mission), MAX_SAMPLES * mission.sample_time)

    @property
    def time(self) -> float:
        return self.time_ns / 1e9

    @property
    def exposure(self) -> float:
        """Of this flight so far."""
        return self.truth.exposure(self._moves)

    @property
    def heading(self) -> float:
        """The true direction of motion through the air."""
        return math.atan2(self._airframe.velocity[1], self._airframe.velocity[0])

    @property
    def over(self) -> bool:
        """Whether it ran out of time, or has arrived and then come to rest or circled twice."""
        if not self._ended:
            return self.done
        airframe, (time, heading) = self._airframe, self._arrival
        if self.time - time >= self._longest_run_out:  # its pilot is doing neither
            return True
        if airframe.vehicle.stops:
            return airframe.at_rest
        return abs(airframe.heading - heading) >= RUN_OUT_CIRCLES * math.tau

    def set_waypoints(self, waypoints: Sequence[Waypoint]) -> None:
        """Replace the mission's, as a navigator has. The default time limit follows them."""
        self.mission = self.mission.changed(waypoints=tuple(waypoints))
        self._time_limit = self.world.time_limit_in(self.mission)

    def start_flight(self) -> Reading:
        world, mission, goal = self.world, self.mission, self.goal
        self.flights += 1
        self.time_ns += self._sample_ns
        # A stream for each flight, so that a flight's weather does not depend on earlier ones.
        self._random = Random(self.seed << 32 | self.flights)
        x, y = self.position = world.start_in(mission)
        heading = math.atan2(goal.y - y, goal.x - x)
        heading = heading if world.heading is None else math.radians(world.heading)
        self._airframe = Airframe(
            world.vehicle, mission.speed, mission.sample_time, world.wind, heading
        )
        self._gust = 0.0, 0.0
        # The sensor's stream is apart, so that its faults leave the weather as it is.
        faults = Random(f"sensor {self.seed} {self.flights}")
        self._receiver = Receiver(world.sensor, mission.sensor, faults, self.time, self.position)
        self._moves: list[Move] = []
        self._path = [self.position]  # the track between samples too
        self._arrival = self.time, heading  # the clock and the heading, as the run-out begins
        self.track, self.readings = [], []
        self.elapsed = self._length = 0.0
        self._bound_for_goal, self.came_home = not mission.waypoints, False
        self.arrived = self.done = self._near_goal(0.0)
        return self._read(sensing=True)

    def follow(self, command: Command) -> Reading:
        """Fly for one sample under a navigator's command.

        The sensor is silent in the run-out, so nothing is learned where exposure is not scored.
        """
        heading = None if command.hold is Hold.NOT_ENGAGED else command.heading
        sensing = not (self.arrived and command.status is Status.ARRIVED)
        self._heed(command)
        self._move(*command.velocity, heading)
        return self._read(sensing)

    def advance(self, vx: float, vy: float) -> Reading:
        """Fly for one sample under a velocity command, east and north.

        Zero means stop, at which a vehicle that cannot stop circles to the right.
        """
        self._move(vx, vy, None)
        return self._read(sensing=True)

    def _heed(self, command: Command) -> None:
        """The goal counts only after the waypoints, and a flight that turns back ends at home."""
        if not self.arrived:
            self._bound_for_goal = command.waypoint >= len(self.mission.waypoints)
            self._bound_for_goal &= not command.returning
        if command.hold is Hold.HOME and not self.arrived:
            self.came_home = True

    def flight(self, commands: Sequence[Command]) -> Flight:
        """The record of the flight so far, with the command that answered each reading."""
        readings = np.array(self.readings)
        return Flight(
            times=readings[:, 0],
            track=np.array(self.track),
            measured=readings[:, 1:3],
            penalties=readings[:, 3],
            commands=tuple(commands),
            arrived=self.arrived,
            time=self.elapsed,
            exposure=self.exposure,
            length=self._length,
            sensor=self.mission.sensor,
            **score_limits(self.mission, np.array(self._path))._asdict(),
        )

    def _move(self, vx: float, vy: float, heading: float | None) -> None:
        if not math.isfinite(vx + vy):
            raise ValueError(f"the commanded velocity ({vx}, {vy}) is not finite")
        world, time, airframe, under_way = self.world, self.time, self._airframe, not self._ended
        if world.gust and (len(self.readings) - 1) % self._gust_samples == 0:
            draw = self._random.random
            self._gust = world.gust * (2 * draw() - 1), world.gust * (2 * draw() - 1)
        if not (vx or vy) and self._near_goal(ARRIVAL_SLACK * world.position_noise):
            self.arrived = True
        if not (vx or vy or airframe.vehicle.stops or heading is None):
            vx, vy = airframe.cruise * math.cos(heading), airframe.cruise * math.sin(heading)
        for duration, east, north in airframe.fly((vx, vy), self._gust):
            a = self.position
            b = self.position = a[0] + east * duration, a[1] + north * duration
            if not self._ended:
                self._score(time, duration, a, b)
            time += duration
            self._path.append(b)
            self._receiver.passes(time, b)
        self.time_ns += self._sample_ns
        self.done = self._ended or self.elapsed >= self._time_limit - 1e-9
        if under_way:
            self._arrival = self.time, airframe.heading

    def _near_goal(self, slack: float) -> bool:
        gap = math.dist(self.position, (self.goal.x, self.goal.y))
        return self._bound_for_goal and gap <= self.goal.radius + slack

    @property
    def _ended(self) -> bool:
        return self.arrived or self.came_home

    def _score(self, time: float, duration: float, a: Point, b: Point) -> None:
        """Count a straight piece of track, as far as the point where it reaches the goal."""
        shares = circle_crossings(self.goal.x, self.goal.y, self.goal.radius, a, b)
        if self._bound_for_goal and shares and shares[0] <= 1 and shares[1] >= 0:
            self.arrived, share = True, max(shares[0], 0.0)
            duration, b = (
                duration * share,
                (a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])),
            )
        self.elapsed += duration
        self._length += math.dist(a, b)
        self._moves.append((time, duration, a, b))

    def _read(self, sensing: bool) -> Reading:
        time, (x, y), receiver = self.time, self.position, self._receiver
        true = self.truth.reading(*receiver.source(time, self.position), self._random)
        if noise := self.world.position_noise:
            x, y = self._random.gauss(x, noise), self._random.gauss(y, noise)
        reading = Reading(time, x, y, receiver.distorted(true) if sensing else math.nan)
        self.track.append(self.position)
        self.readings.append(reading)
        return reading
