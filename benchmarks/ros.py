"""The navigator node as a process: latency, start-up, memory, CPU share and setpoint gaps."""

import array
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest import mock

import numpy as np
import psutil

from benchmarks.measure import Row
from minimax_nav import Navigator, Status, shipped
from minimax_nav.ros.loopback import private_domain
from minimax_nav.sim.flights import fly
from minimax_nav.sim.scenario import Scenario

ROOT = Path(__file__).parents[1]
SCENARIO = "field"
FLIGHTS = 8
PAUSE = 0.002  # seconds between round trips
DEADLINE = 120.0
ECHO = """
import rclpy, sys
from geometry_msgs.msg import PoseStamped
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Float64
rclpy.init()
node = rclpy.create_node("echo")
out = node.create_publisher(Float64, "heading", 10)
echo = lambda pose: out.publish(Float64(data=pose.pose.position.x))
node.create_subscription(PoseStamped, "pose", echo, qos_profile_sensor_data)
if "events" in sys.argv:
    from rclpy.experimental import EventsExecutor
    executor, never = EventsExecutor(), rclpy.Future()
    executor.add_node(node)
    while rclpy.ok():
        executor.spin_until_future_complete(never, 0.1)
rclpy.spin(node)
"""
BARE = """
import numba, rclpy, sys
from rclpy.node import Node
@numba.njit("f8(f8)", cache=True)
def twice(x):
    return 2 * x
print(twice(1.0), flush=True)
sys.stdin.read()
"""


@contextmanager
def _process(*words: object) -> Iterator["subprocess.Popen[bytes]"]:
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    command = [sys.executable, *map(str, words)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **pipes) as process:
        try:
            yield process
        finally:
            process.terminate()


class Bench:
    """A client node, and the processes that it measures."""

    def __init__(self, stack: ExitStack) -> None:
        import rclpy
        from rclpy.experimental import EventsExecutor

        self.folder = Path(stack.enter_context(TemporaryDirectory()))
        variables = {"ROS_HOME": str(self.folder), "PYTHONPATH": str(ROOT)}
        stack.enter_context(mock.patch.dict(os.environ, stack.enter_context(private_domain())))
        stack.enter_context(mock.patch.dict(os.environ, variables))
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
        rclpy.init(args=[], signal_handler_options=rclpy.SignalHandlerOptions.NO)
        stack.callback(rclpy.shutdown)
        self.node, self.executor = rclpy.create_node("bench"), EventsExecutor()
        self.executor.add_node(self.node)
        stack.callback(self.executor.shutdown)
        self._names = (f"v{number}" for number in count())

    def script(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text)
        return self.folder / name

    @contextmanager
    def node_of(self, *words: object, **parameters: object) -> Iterator["Peer"]:
        peer = Peer(self, next(self._names))
        values = [word for pair in parameters.items() for word in ("-p", "{}:={}".format(*pair))]
        peer.started = time.perf_counter()
        with _process(*words, "--ros-args", "-r", f"__ns:=/{peer.name}", *values) as process:
            peer.process = psutil.Process(process.pid)
            yield peer

    def navigator(self, **parameters: object) -> Any:
        mission = shipped.folder("config") / f"{SCENARIO}.mission.yaml"
        return self.node_of(ROOT / "scripts/navigator", mission=mission, **parameters)

    def until(self, done: Callable[[], object], doing: Callable[[], object] | None = None) -> None:
        end, due = time.perf_counter() + DEADLINE, 0.0
        while not done():
            if (now := time.perf_counter()) > end:
                raise TimeoutError("a node did not answer")
            if doing and now > due:
                doing()
                due = now + 0.01
            self.executor.spin_once(0.01)


class Peer:
    """The vehicle's side of one node."""

    process: psutil.Process
    started: float

    def __init__(self, bench: Bench, name: str) -> None:
        from geometry_msgs.msg import PoseStamped, Vector3Stamped
        from std_msgs.msg import Float64

        self.bench, self.name = bench, name
        self.headings: list[tuple[float, float]] = []
        self.poses = self.publisher(PoseStamped, "pose")
        self.penalties = self.publisher(Vector3Stamped, "penalty")
        self.goals = self.publisher(PoseStamped, "goal_pose")
        self.accepted = self.listen(PoseStamped, "goal")
        bench.node.create_subscription(
            Float64,
            f"{name}/heading",
            lambda m: self.headings.append((time.perf_counter(), m.data)),
            10,
        )

    def publisher(self, kind: type, topic: str, qos: Any = 10) -> Any:
        return self.bench.node.create_publisher(kind, f"{self.name}/{topic}", qos)

    def listen(self, kind: type, topic: str, raw: bool = False) -> list[Any]:
        heard: list[Any] = []
        self.bench.node.create_subscription(
            kind, f"{self.name}/{topic}", heard.append, 100, raw=raw
        )
        return heard

    def send(self, stamp: float, x: float, y: float, penalty: float | None = None) -> float:
        """Returns when the pose left."""
        from geometry_msgs.msg import Vector3Stamped

        pose = _pose(stamp, x, y)
        if penalty is not None:
            reading = Vector3Stamped(header=pose.header)
            reading.vector.x = penalty
            self.penalties.publish(reading)
        sent = time.perf_counter()
        self.poses.publish(pose)
        return sent

    def round_trip(self, *sample: Any) -> tuple[float, float]:
        """Seconds from pose to heading, and the heading."""
        time.sleep(PAUSE)
        self.headings.clear()
        sent = self.send(*sample)
        self.bench.until(lambda: self.headings)
        return self.headings[0][0] - sent, self.headings[0][1]

    def set_goal(self, stamp: float, x: float, y: float) -> None:
        goal = _pose(stamp, x, y)
        self.bench.until(lambda: goal in self.accepted, lambda: self.goals.publish(goal))


def _pose(stamp: float, x: float, y: float) -> Any:
    from std_msgs.msg import Header

    from minimax_nav.ros.messages import to_pose, to_stamp

    return to_pose(Header(stamp=to_stamp(stamp), frame_id="map"), x, y)


def _peak_megabytes(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024


def latency(bench: Bench) -> Iterator[Row]:
    """Every node is given the samples of the same flights, in turn, and its answers are checked."""
    from nav_msgs.msg import OccupancyGrid, Path
    from visualization_msgs.msg import MarkerArray

    scenario, echo = Scenario.load(SCENARIO), bench.script("echo.py", ECHO)
    flights, goal = (
        fly(Navigator(scenario.mission), scenario, FLIGHTS).flights,
        scenario.mission.goal,
    )
    with ExitStack() as stack:
        echoes = [stack.enter_context(bench.node_of(echo, how)) for how in ("usual", "events")]
        ours = [
            stack.enter_context(bench.navigator(pose_timeout=60, penalty_timeout=60)) for _ in "12"
        ]
        views = dict.fromkeys(["cost_to_go", "sensed", "presumed"], OccupancyGrid)
        for topic, kind in {**views, "route": Path, "policy": MarkerArray}.items():
            ours[1].listen(kind, topic, raw=True)
        for peer in echoes:
            bench.until(lambda p=peer: p.headings, lambda p=peer: p.send(0, 0, 0))  # type: ignore[misc]
        trips: dict[Peer, list[float]] = {peer: [] for peer in (*ours, *echoes)}
        for flight in flights:
            for peer in ours:
                peer.set_goal(flight.times[0], goal.x, goal.y)
            samples = np.column_stack([flight.times, flight.measured, flight.penalties]).tolist()
            for sample, command in zip(samples, flight.commands, strict=True):
                for peer, times in trips.items():
                    if command.status is not Status.FLYING:
                        if peer in ours:
                            peer.send(*sample)
                            time.sleep(0.05)
                        continue
                    seconds, answer = peer.round_trip(*sample[: 4 if peer in ours else 3])
                    assert answer == (command.heading if peer in ours else sample[1])
                    times.append(seconds)
    for name, share in (("median", 50), ("p99", 99)):
        plain, watched, usual, events = (float(np.percentile(t, share)) for t in trips.values())
        work = f"Pose to heading over ROS, {name}"
        yield Row(work, plain, "s", "echo node", usual, 1 / 1.3)
        target = 1 / 1.15 if share == 50 else None
        yield Row(work, plain, "s", "echo node on the events executor", events, target)
        yield Row(f"{work}, with every view subscribed", watched, "s", "echo node", usual)


def _bare_start() -> tuple[float, float]:
    with TemporaryDirectory() as folder:
        script = Path(folder, "bare.py")
        script.write_text(BARE)
        for _ in ("filling the cache", "measured"):
            start = time.perf_counter()
            with _process(script) as process:
                assert process.stdout and process.stdout.readline() == b"2.0\n"
                figures = time.perf_counter() - start, _peak_megabytes(process.pid)
    return figures


def _node_start() -> tuple[float, float]:
    """The vehicle's side starts with the node, in a new domain, and discovery is included.

    Joining a participant that is already idle can take Fast DDS seconds more, for any node.
    """
    with ExitStack() as stack, (bench := Bench(stack)).navigator() as peer:
        bench.until(lambda: peer.headings, lambda: peer.send(0, 200, 200, 0.0))
        return peer.headings[0][0] - peer.started, _peak_megabytes(peer.process.pid)


def start_up(repeats: int = 5) -> Iterator[Row]:
    starts = [(_node_start(), _bare_start()) for _ in range(repeats)]
    (seconds, size), (bare_seconds, bare_size) = np.median(starts, 0)
    peer_name = "rclpy and one cached kernel"
    yield Row("Start to first heading, warm cache", seconds, "s", peer_name, bare_seconds, 1 / 1.5)
    yield Row("Peak memory of the node", size, "MB", peer_name, bare_size, 1 / 1.3)


def cpu_share(bench: Bench, rate: int = 200, seconds: int = 5) -> Iterator[Row]:
    def share(peer: Peer, penalty: float | None) -> float:
        bench.until(lambda: peer.headings, lambda: peer.send(1, 200, 200, penalty))
        before, start = sum(peer.process.cpu_times()[:2]), time.perf_counter()
        for n in range(1, rate * seconds):
            peer.send(1 + n / rate, 200 + 12 * n / rate, 200 + 9 * n / rate, penalty)
            bench.executor.spin_once(0)
            time.sleep(max(start + n / rate - time.perf_counter(), 0))
        return 100 * (sum(peer.process.cpu_times()[:2]) - before) / (time.perf_counter() - start)

    with bench.node_of(bench.script("echo.py", ECHO)) as peer:
        echo = share(peer, None)
    with bench.navigator() as peer:
        ours = share(peer, 0.0)
    work = f"CPU with poses and penalties at {rate} Hz"
    yield Row(work, ours, "% of a core", "echo node, poses only", echo)


def setpoint_gap(bench: Bench, side: int = 2000) -> Iterator[Row]:
    from geometry_msgs.msg import TwistStamped
    from nav_msgs.msg import OccupancyGrid

    from minimax_nav.ros.messages import LATCHED

    wall = np.zeros((1500, 2000), np.int8)
    wall[:1400, 400] = 100
    mask = OccupancyGrid(data=array.array("b", wall.tobytes()))
    mask.info.resolution, (mask.info.height, mask.info.width) = 1.0, wall.shape
    with bench.navigator(grid=[side, side]) as peer:
        setpoints = peer.listen(TwistStamped, "cmd_vel")
        masks = peer.publisher(OccupancyGrid, "keepout_filter_mask", LATCHED)

        def hover_until(north: Callable[[float], bool]) -> None:
            bench.until(
                lambda: setpoints and north(setpoints[-1].twist.linear.y),
                lambda: peer.send(0, 200, 200, 0.0),
            )

        hover_until(lambda north: north > 0)
        setpoints.clear()
        masks.publish(mask)
        hover_until(lambda north: north > 13)
        peer.set_goal(1, 200, 20)
        hover_until(lambda north: north < 0)
    work = f"Longest gap in cmd_vel over a new mask and a new goal, {side}×{side}"
    yield Row(work, _longest_gap(setpoints), "s", "limit", 0.1, 1.0)


def survey_gap(bench: Bench, lines: int = 20, each: int = 50) -> Iterator[Row]:
    """The vehicle obeys each command for a sample, and sends its next pose at once."""
    from diagnostic_msgs.msg import DiagnosticArray
    from geometry_msgs.msg import TwistStamped
    from nav_msgs.msg import Path
    from visualization_msgs.msg import MarkerArray

    from minimax_nav.mission.waypoints import Waypoint
    from minimax_nav.recording.fields import to_command
    from minimax_nav.sim.simulator import Simulator

    scenario = Scenario.load(SCENARIO)
    goal, xs = scenario.mission.goal, np.linspace(200, 1800, each)
    places = [
        (x, y)
        for line, y in enumerate(np.linspace(200, 1300, lines))
        for x in (xs[::-1] if line % 2 else xs)
    ]
    mission = scenario.mission.changed(waypoints=tuple(Waypoint(*place) for place in places))
    simulator = Simulator(mission, scenario.world)
    path = Path(poses=[_pose(0, *place) for place in (*places, (goal.x, goal.y))])
    with bench.navigator(pose_timeout=60, penalty_timeout=60, endurance=20_000) as peer:
        setpoints = peer.listen(TwistStamped, "cmd_vel")
        answers = peer.listen(DiagnosticArray, "command")
        in_force = peer.listen(Path, "waypoints", raw=True)
        peer.listen(MarkerArray, "progress", raw=True)
        paths, reading = peer.publisher(Path, "goal_path"), simulator.start_flight()
        bench.until(
            lambda: setpoints and answers and paths.get_subscription_count(),
            lambda: peer.send(0, *reading[1:]),
        )
        setpoints.clear()
        paths.publish(path)
        bench.until(lambda: in_force and len(in_force[-1]) > len(places))
        while not simulator.over:
            answers.clear()
            peer.send(*reading)
            bench.until(lambda: answers)
            reading = simulator.follow(to_command(answers[-1]))
    assert simulator.arrived
    work = f"Longest gap in cmd_vel while {len(places):,} waypoints are sent and flown"
    yield Row(work, _longest_gap(setpoints), "s", "limit", 0.1, 1.0)


def _longest_gap(setpoints: list[Any]) -> float:
    from minimax_nav.recording.fields import to_seconds

    return float(np.diff([to_seconds(message.header.stamp) for message in setpoints]).max())


def run() -> Iterator[Row]:
    from minimax_nav.errors import InputError
    from minimax_nav.ros.process import check_ros

    try:
        check_ros()
    except InputError as error:
        print(f"Not measured: {error}", file=sys.stderr)
        return
    with ExitStack() as stack:
        bench = Bench(stack)
        for measure in (latency, cpu_share, setpoint_gap, survey_gap):
            yield from measure(bench)
    yield from start_up()
