"""The navigator: a position and a penalty in, a heading out."""

import cmath
import math
from collections.abc import Iterable, Sequence

import numpy as np

from minimax_nav.errors import GoalError, InputError
from minimax_nav.guidance.arrival import Arrival
from minimax_nav.guidance.command import ASKED, FLYING, WAITING, Command, Hold, Status
from minimax_nav.guidance.flight import PARTS, FlightLearner
from minimax_nav.guidance.goal_check import check_goal, check_room, check_waypoints
from minimax_nav.guidance.guard import Guard
from minimax_nav.guidance.itinerary import Progress
from minimax_nav.guidance.learner import Learner, Plan, Sample
from minimax_nav.guidance.monitor import Clock, Fault, PoseCheck, ProgressCheck, SensorCheck
from minimax_nav.guidance.task import Task
from minimax_nav.guidance.tour import Tour
from minimax_nav.mapping.mapper import Mapper
from minimax_nav.mapping.memory import Memory
from minimax_nav.mission.limits import Limits
from minimax_nav.mission.mission import Goal, Mission
from minimax_nav.mission.vehicle import Vehicle
from minimax_nav.mission.waypoints import Waypoint
from minimax_nav.tuning import DEFAULT, Tuning
from minimax_nav.vehicle.model import VehicleModel
from minimax_nav.vehicle.safety import Circle
from minimax_nav.zones.keepout import KeepOut

__all__ = ["PARTS", "Navigator", "Plan", "Progress"]


class Navigator:
    """Steers one vehicle, and learns as it goes. It reads no clock and is not thread-safe."""

    def __init__(
        self,
        mission: Mission,
        memory: Memory | None = None,
        *,
        epoch: float = 0.0,
        without: Iterable[str] = (),
        tuning: Tuning = DEFAULT,
    ) -> None:
        """`epoch` is the Unix time now, by which a saved or shared detection is aged.

        `without` names `PARTS` of the flight learner to switch off.
        """
        self.mission, self.goal, self.engaged = mission, mission.goal, True
        self.imposed: Fault | None = None  # a hold that the caller asks for, and goes on steering
        self.vehicle = mission.vehicle  # as last described
        self._without, self._tuning = frozenset(without), tuning
        if not self._without <= set(PARTS):
            raise InputError(f"without is {sorted(self._without)}; allowed: {', '.join(PARTS)}")
        self._clock = Clock(mission, epoch)
        self._poses, self._progress = PoseCheck(mission), ProgressCheck(mission)
        self._limits = self._own_limits = Limits(mission.keep_out)
        self._revisions, self._set_off_at = 0, epoch
        self._answered: tuple[object, ...] = ()  # the last sample, while its answer still holds
        self._check_goal(self.goal)
        self._task = Task(mission, memory.vehicle if memory else {})
        self._begin(memory)

    def start_flight(self) -> None:
        """Begin a flight, from anywhere, keeping what was learned."""
        self._poses.restart()
        self._last, self._sensor = WAITING, SensorCheck(self.mission)
        self._mapper.start_flight()
        self._guard.start_flight()
        self._task.sortie.start_flight()
        self._set_off(wait=True)

    def step(
        self, time: float, x: float, y: float, penalty: float | None, deviation: float = 0.0
    ) -> Command:
        """The command for a vehicle at (x, y). `penalty` is the sensor's raw reading, or None.

        `deviation` is the position's standard deviation in metres, if its source gives one.
        """
        x, y, reading = float(x), float(y), self.mission.sensor.checked(penalty)
        last, clock, poses, mapper = self._last, self._clock, self._poses, self._mapper
        steering = last.status is FLYING and self.engaged
        asked = time, x, y, reading
        if asked == self._answered and steering:
            return last
        self._answered = asked

        before, here = poses.position, complex(x, y)
        seconds = clock.tick(float(time))
        elapsed = seconds or (0.0 if before is None else clock.gap)
        self._sensor.heard(penalty, reading, elapsed)
        if fault := poses.check(here, elapsed, cmath.rect(last.speed, last.heading), deviation):
            return self._refuse(fault, elapsed)

        # What this flight has met is kept until it ends, or a trap could hold it for ever.
        arrived = self._arrival.made
        mapper.forget(clock.now, self._set_off_at if self.engaged and not arrived else math.inf)
        if reading is not None:
            mapper.passes.read(x, y, reading)
        passes = mapper.step(clock.now, elapsed or self.mission.sample_time, x, y, poses.joined)

        joined = seconds if poses.joined else 0.0
        obeying = steering or (self.engaged and last.hold is not Hold.NOT_ENGAGED)
        self._guard.observe(joined, last if obeying else None, x, y, poses.deviation)

        steered, away = joined * steering, self._guard.turned_away
        sample = Sample(clock.now, x, y, passes, steered, away, self.engaged, clock.gap)
        self._task.sortie.note(clock.now, x, y, self.engaged)
        if (tour := self._tour) and (reason := tour.reason_to_turn(sample, arrived)):
            self.return_home(reason)
        if self._arrival.made or self._arrives(before if poses.joined else None, here):
            command = self._arrive(sample, confirmed=poses.joined)
        else:
            command = self._act(sample)
        command = self._guard.filtered(command)
        self._last = tour.reported(command, clock.now) if tour else command
        return self._last

    def unguided(self, hold: Hold, details: str, seconds: float) -> Command:
        """A hold for `seconds` after the last step. A fixed wing's circle is flown by reckoning."""
        return self._guard.reckoned(self._last, seconds).held(hold, details)

    def sense(self, x: float, y: float, penalty: float | None) -> None:
        """Take one more reading, for a position that `step` accepts. The next step learns it."""
        reading = self.mission.sensor.checked(penalty)
        if reading is not None and self._poses.is_near(complex(x, y)):
            self._sensor.heard(penalty, reading, 0.0)
            self._mapper.passes.read(float(x), float(y), reading)
            self._answered = ()

    def set_goal(self, x: float, y: float, radius: float | None = None) -> None:
        """Begin a flight from here to a new goal. On `GoalError` the old goal stands."""
        goal = Goal(float(x), float(y), self.goal.radius if radius is None else float(radius))
        self.set_waypoints((), goal)

    def set_waypoints(
        self, waypoints: Sequence[Waypoint], goal: Goal | None = None, resume: bool = False
    ) -> None:
        """Begin a flight from here through these to the goal. On `GoalError` nothing changes.

        With `resume` it goes on from where these same waypoints were left, if they were.
        """
        check_waypoints(self.mission, waypoints)
        self._check_goal(goal := goal or self.goal)
        self._task.set_waypoints(waypoints, resume, self._arrival.made)
        self.goal = goal
        self._arrival.restart()
        self._set_task()
        self._set_off(wait=False)

    def resume(self) -> None:
        """Go on from where a pilot has left the vehicle. After an arrival it is a new flight."""
        returning = "" if self._arrival.made else self._task.returning
        self._set_task()
        self._set_off(wait=False)
        if returning:
            self.return_home(returning)

    def return_home(self, reason: str = ASKED) -> None:
        """Give up the goal, and fly home by ground that is known to be clear."""
        tour = self._toured()
        if not self._task.returning:
            self._task.turn_home(reason, self._arrival.made)
            self._under_way()
            tour.turn_home()

    def set_home(self, x: float, y: float) -> None:
        """In place of where the flight began."""
        if not self._poses.is_near(complex(x, y)):
            raise InputError(f"home ({x:g}, {y:g}) is not a position near the area")
        self._task.sortie.set_home((float(x), float(y)))

    def set_endurance(self, seconds: float) -> None:
        """The flying that is left from now, as a battery tells. The mission's still counts."""
        if math.isnan(seconds):
            raise InputError("the endurance is nan; allowed: seconds")
        self._toured()
        self._task.sortie.set_left(self._clock.now, float(seconds))

    @property
    def waypoints(self) -> tuple[Waypoint, ...]:
        return self._task.itinerary.waypoints if self._task.itinerary else ()

    @property
    def progress(self) -> Progress:
        return self._task.progress

    @property
    def home(self) -> tuple[float, float] | None:
        """None until there is a position."""
        return self._task.sortie.home

    def set_vehicle(self, vehicle: Vehicle | None) -> None:
        """Replace the mission's `vehicle`, as with what an autopilot says of itself."""
        if vehicle != self.vehicle:
            self.vehicle = vehicle
            self._vehicle.describe(vehicle)
            self._set_task()

    @property
    def can_stop(self) -> bool:
        """False for a vehicle that is described as a fixed wing, or has flown like one."""
        return self._vehicle.motion.stops

    @property
    def circle(self) -> Circle | None:
        """The clear circle that a fixed wing is holding, once it has found one."""
        return self._guard.circle

    @property
    def wind(self) -> tuple[float, float]:
        """As learned: east and north, in m/s."""
        east, north = self._vehicle.motion.wind
        return east * self.mission.speed, north * self.mission.speed

    def clearance(self, x: float, y: float) -> float:
        """Metres from a place to the nearest hard limit, less `margin`; negative beyond one."""
        return self._limits.clearance(float(x), float(y))

    @property
    def keep_out(self) -> KeepOut:
        return self._limits.keep_out

    def prepare_keep_out(self, keep_out: KeepOut) -> Limits:
        """The slow part of `set_keep_out`. It may run on another thread."""
        if keep_out.grid != self.mission.exemplars:
            raise InputError(f"the zones are on {keep_out.grid}, not on the mission's grid")
        return Limits(self.mission.keep_out | keep_out)

    def set_keep_out(self, keep_out: KeepOut | Limits | None) -> None:
        """Replace the live known zones, which add to the mission's."""
        limits = self.prepare_keep_out(keep_out) if isinstance(keep_out, KeepOut) else keep_out
        self._limits = limits or self._own_limits
        self._set_task()

    def plan(self, x: float, y: float) -> Plan:
        """The route from a position on what is known now. It does not disturb a flight."""
        fault = PoseCheck(self.mission).check(complex(x, y), 0.0, 0j)
        if fault:
            raise InputError(f"the start {fault[1]}")
        self._check_goal(self.goal)
        plan = (self._tour or self._learner).plan(float(x), float(y))
        if plan is None:
            raise GoalError(
                f"goal ({self.goal.x:.10g}, {self.goal.y:.10g}) is walled in: known zones leave "
                f"no route to it from ({x:.10g}, {y:.10g}), {self._vehicle.motion.needs}"
            )
        return plan

    def route(self) -> np.ndarray:
        """The waypoints of the route being flown, from the vehicle on."""
        route = self._learner.route()
        if len(route) and (here := self._poses.position) is not None:
            route[0] = here.real, here.imag
        return route

    @property
    def position(self) -> tuple[float, float] | None:
        """The last position that `step` accepted."""
        here = self._poses.position
        return None if here is None else (here.real, here.imag)

    def cost_to_go(self) -> np.ndarray:
        """Each cell's worst-case cost to the goal; infinite where it has none."""
        return self._learner.cost_to_go()

    def policy(self) -> np.ndarray:
        """Each cell's best action, as an index into `COMPASS`, or -1."""
        return self._learner.policy()

    def sensed(self) -> np.ndarray:
        """The worst penalty sensed in each cell, unless superseded or forgotten."""
        return self._mapper.sensed()

    def presumed(self) -> np.ndarray:
        """How strongly each cell is presumed covered, from 0 to 1."""
        return self._learner.presumed()

    @property
    def revision(self) -> int:
        """Grows whenever the zones of `memory()` would differ."""
        return self._revisions + self._mapper.evidence.revision

    def memory(self) -> Memory:
        """A snapshot of all that has been learned."""
        return self._mapper.evidence.memory(
            self._kept
            | self._vehicle.saved()
            | self._learner.vehicle()
            | self._task.saved(self._arrival.made)
        )

    def absorb(self, memory: Memory) -> None:
        """Add the zones that another vehicle sensed. Its motion is its own."""
        before = self.revision
        self._mapper.absorb(memory, self._clock.now)
        if self.revision != before:
            self._answered = ()

    def reset(self) -> None:
        """Forget all that was learned, and begin a flight."""
        self._revisions = self.revision + 1
        self._task.forget()
        self._begin(None)

    def _begin(self, memory: Memory | None) -> None:
        self._mapper = Mapper(self.mission, memory, self._clock.now, self._tuning, self._without)
        self._kept = dict(memory.vehicle) if memory else {}  # with what another learner saved
        learns = "motion" not in self._without
        self._vehicle = VehicleModel(self.mission, self._tuning, self._kept, learns)
        if self.vehicle != self.mission.vehicle:
            self._vehicle.describe(self.vehicle)
        self._guard = Guard(self.mission, self._vehicle.motion, "guard" not in self._without)
        self._guard.set_task(self.goal, self._limits)
        self._arrival = Arrival(self._guard, self._vehicle.motion)
        learner = self._make_learner()
        learner.set_task(self.goal, self._limits)
        self._learner = learner  # only now, since another thread may be drawing from it
        self._tour: Tour | None = None
        self.start_flight()

    def _make_learner(self) -> Learner:
        if self.mission.learner == "paper":
            from minimax_nav.guidance.paper import PaperLearner

            return PaperLearner(self.mission, self._mapper, self._kept)
        return FlightLearner(
            self.mission, self._mapper, self._vehicle, self._kept, self._tuning, self._without
        )

    def _set_task(self) -> None:
        self._learner.set_task(self.goal, self._limits)
        self._guard.set_task(self.goal, self._limits)
        self._answered = ()
        self._begin_tour()

    def _toured(self) -> Tour:
        """A plain flight to a goal has none, and pays nothing for one."""
        if self._tour is None:
            if not isinstance(self._learner, FlightLearner):
                raise GoalError("learner paper flies only to a goal; allowed: learner flight")
            parts = self._learner, self._mapper.risk, self._task
            self._tour = Tour(*parts, self.mission, self._tuning, self.goal)
        return self._tour

    def _begin_tour(self) -> None:
        self._destination: Goal | None = self.goal
        if self._tour:
            self._tour.begin(self.goal)
        elif not self._task.is_plain:
            self._toured()

    def _under_way(self) -> None:
        self._answered = ()
        self._arrival.restart()
        self._progress.restart()

    def _set_off(self, wait: bool) -> None:
        self._vehicle.trust()
        self._task.set_off(self._arrival.made)
        self._under_way()
        if self._tour:
            self._set_task()
        self._set_off_at = self._clock.now
        self._mapper.forget(self._clock.now, math.inf)
        self._learner.start_flight(wait)
        if not self._tour:
            self._begin_tour()

    def _check_goal(self, goal: Goal) -> None:
        check_goal(self.mission, goal, self._limits)
        if "guard" not in self._without:
            check_room(self.mission, goal, self._limits, self.vehicle)

    def _act(self, sample: Sample) -> Command:
        command = (self._tour or self._learner).act(sample)
        if self._progress.stalled(sample.clock, sample.steered, self._learner.headway):
            self._vehicle.distrust()
            self._learner.stall()
        fault = self._reason_to_hold()
        return command.held(*fault) if fault else command

    def _arrives(self, before: complex | None, here: complex) -> bool:
        if self._tour and self._tour.destination is not self._destination:
            self._destination = self._tour.destination
            self._guard.stop_at(self._destination)
        return self._arrival.is_due(self._destination, before, here, self._clock.now)

    def _arrive(self, sample: Sample, confirmed: bool) -> Command:
        self._mapper.risk.refresh()
        if not (arrival := self._arrival).made:
            arrival.setback = self._learner.arrive(sample)
        arrival.make(confirmed)
        command = Command(self._last.heading, 0.0, Status.ARRIVED, "", 0.0, None, arrival.setback)
        returning = self._task.returning
        return command.held(Hold.HOME, returning) if returning else command

    def _refuse(self, fault: Fault, seconds: float) -> Command:
        self._arrival.doubt()
        self._last = self._guard.missed(self._last, seconds)
        if not self._arrival.made:
            setback = self._learner.miss(self._clock.now)
            self._last = self._last._replace(setback=setback).held(*fault)
        return self._last

    def _reason_to_hold(self) -> Fault | None:
        if not self.engaged:
            self._progress.restart()
            return Hold.NOT_ENGAGED, ""
        if self._task.returning:  # that is over known ground, and a battery does not wait
            return self.imposed or (None if self._task.sortie.limited else self._stalled())
        return self.imposed or self._sensor.fault() or self._stalled()

    def _stalled(self) -> Fault | None:
        return self._progress.fault(self._clock.now)
