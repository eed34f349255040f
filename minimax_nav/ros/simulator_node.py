"""The `simulator` node: flies one flight after another, paced by the clock or in lockstep."""

import math
from collections.abc import Callable
from dataclasses import replace
from time import monotonic

from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, Vector3Stamped
from nav_msgs.msg import Path
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rosgraph_msgs.msg import Clock as ClockMessage
from std_msgs.msg import Header

from minimax_nav.errors import InputError
from minimax_nav.guidance.command import Command
from minimax_nav.mission.waypoints import Waypoint
from minimax_nav.recording.fields import DEFAULT_FRAME, to_command, to_seconds
from minimax_nav.ros import messages
from minimax_nav.ros.messages import LATCHED, RELIABLE
from minimax_nav.ros.parameters import NODE_OPTIONS, Parameters
from minimax_nav.ros.settings import SimulatorSettings
from minimax_nav.ros.truth import show_simulator
from minimax_nav.ros.wiring import Wiring
from minimax_nav.signals import finish
from minimax_nav.sim.record import Flight
from minimax_nav.sim.scenario import Scenario
from minimax_nav.sim.simulator import Simulator

POLL = 0.05  # seconds, as are the rest, all of real time
REPEAT_GOAL, REPEAT_POSE = 0.5, 10.0
COMMAND_TIMEOUT = 1.0  # as an autopilot would, the vehicle stops when commands do


class SimulatorNode(Node):
    """A flight begins by sending the navigator its own goal again, and hearing it accepted."""

    def __init__(self, on_flight: Callable[[Flight], object] | None = None) -> None:
        """`on_flight` is given each record. Only in lockstep has every sample its command."""
        super().__init__("simulator", **NODE_OPTIONS)
        self._settings = settings = Parameters(self, SimulatorSettings).read(SimulatorSettings)
        scenario = Scenario.load(settings.scenario, settings.world or None)
        self._simulator = Simulator(scenario.mission, scenario.world, settings.seed)
        self._on_flight = on_flight
        self._commands: list[Command] = []
        self._flying = self._answered = False
        self._request: Time | None = None
        self._repeat_at, self._answered_at = math.inf, -math.inf
        self._wiring = wiring = Wiring(self, DEFAULT_FRAME)
        # Endpoints are discovered in order, so an answer to a goal shows that the rest work.
        self._clocks = wiring.publisher(ClockMessage, "/clock", RELIABLE)
        self._penalties = wiring.publisher(Vector3Stamped, "penalty", RELIABLE)
        self._poses = wiring.publisher(PoseStamped, "pose", RELIABLE)
        self._goals = wiring.publisher(PoseStamped, "goal_pose", RELIABLE)
        wiring.subscribe(DiagnosticArray, "command", self._on_command, RELIABLE)
        wiring.subscribe(Path, "waypoints", self._on_waypoints, LATCHED)
        wiring.subscribe(PoseStamped, "goal", self._on_goal, LATCHED)
        show_simulator(wiring, self._simulator)
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(POLL, self._repeat, clock=steady)
        period = scenario.mission.sample_time / settings.speed_up
        self._timeout = COMMAND_TIMEOUT + period
        if not settings.lockstep:
            self.create_timer(max(period, 1e-4), self._on_sample, clock=steady)
        wiring.log.info(f"{scenario.name}: waiting for the navigator")

    def destroy_node(self) -> None:
        self._wiring.close()
        super().destroy_node()

    def _on_waypoints(self, message: Path) -> None:
        """The goal counts only once as many as these are done."""
        simulator, places = self._simulator, (pose.pose.position for pose in message.poses)
        waypoints = [Waypoint(place.x, place.y) for place in places]
        try:
            if waypoints != [Waypoint(each.x, each.y) for each in simulator.mission.waypoints]:
                simulator.set_waypoints(waypoints)
        except InputError as error:
            finish(f"the navigator's waypoints do not fit the simulator's mission: {error}")

    def _on_goal(self, message: PoseStamped) -> None:
        simulator, goal = self._simulator, message.pose.position
        simulator.goal = replace(simulator.goal, x=goal.x, y=goal.y)
        if self._request is None:
            self._ask_to_start(self._settings.delay)
        elif not self._flying and message.header.stamp == self._request:
            self._flying, self._commands = True, []
            simulator.start_flight()
            self._send_reading()

    def _on_command(self, message: DiagnosticArray) -> None:
        time, simulator = to_seconds(message.header.stamp), self._simulator
        if not self._flying or self._answered or time < simulator.readings[0].time:
            return
        self._answered, self._answered_at = time == simulator.time, monotonic()
        if self._answered or not self._settings.lockstep:
            self._commands.append(to_command(message))
        if self._answered and simulator.over:
            self._land()
        elif self._answered and self._settings.lockstep:
            self._on_sample()

    def _on_sample(self) -> None:
        if self._flying and self._commands and not self._simulator.over:
            fresh = monotonic() - self._answered_at < self._timeout or self._settings.lockstep
            if fresh:
                self._simulator.follow(self._commands[-1])
            else:
                self._simulator.advance(0.0, 0.0)
            self._send_reading()

    def _land(self) -> None:
        self._flying, number = False, self._simulator.flights
        flight = self._simulator.flight(self._commands)
        ending = "arrived in" if flight.arrived else "ran out of time after"
        ending = "turned back, and came home in" if self._simulator.came_home else ending
        self._wiring.log.info(
            f"flight {number}: {ending} {flight.time:.1f} s, exposure {flight.exposure:.2f} s, "
            + "; ".join([f"least clearance {flight.clearance:.2f} m", *flight.breaches])
        )
        if self._on_flight:
            self._on_flight(flight)
        if number == self._settings.flights:
            self._repeat_at = math.inf
            finish()
        else:
            self._ask_to_start(0.0)

    def _ask_to_start(self, delay: float) -> None:
        simulator = self._simulator
        self._request = messages.to_stamp(simulator.time + simulator.mission.sample_time)
        self._repeat_at = monotonic() + delay
        self._repeat()

    def _repeat(self) -> None:
        """Ask again for whatever has gone unanswered."""
        now, goal = monotonic(), self._simulator.goal
        if now < self._repeat_at:
            return
        if not self._flying:
            self._repeat_at = now + REPEAT_GOAL
            header = Header(stamp=self._request, frame_id=DEFAULT_FRAME)
            self._goals.publish(messages.to_pose(header, goal.x, goal.y))
        elif not self._answered:
            self._send_reading()

    def _send_reading(self) -> None:
        self._answered, self._repeat_at = False, monotonic() + REPEAT_POSE
        time, x, y, penalty = self._simulator.readings[-1]
        header = Header(stamp=messages.to_stamp(time), frame_id=DEFAULT_FRAME)
        reading = Vector3Stamped(header=header)
        reading.vector.x = float(penalty)
        self._clocks.publish(ClockMessage(clock=header.stamp))
        self._penalties.publish(reading)
        self._poses.publish(messages.to_pose(header, x, y, self._simulator.heading))
