"""Each launch file, read by support.launch and run as real nodes."""

import math
import re
import signal
import sys
from contextlib import suppress

import psutil
import pytest
import yaml
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, TwistStamped, Vector3Stamped
from nav_msgs.msg import Path
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Bool, UInt8MultiArray
from support.autopilot import Plane
from support.launch import launch, nodes_of, start, stop_timeouts
from support.link_bench import short_hop
from support.ros import ROOT, ros_arguments
from support.ros_vehicle import Reports, Vehicle, header, reading, velocity, write_mission
from support.wires import Live, UdpCaller
from visualization_msgs.msg import MarkerArray

from minimax_nav import Mission, Navigator
from minimax_nav.guidance.memory_file import decode
from minimax_nav.mavlink.session import STOP_WAIT
from minimax_nav.ros.mavlink_node import MavlinkSettings
from minimax_nav.ros.mavros_poses import MavrosSettings
from minimax_nav.ros.messages import to_pose
from minimax_nav.ros.settings import NavigatorSettings, SimulatorSettings
from minimax_nav.ros.sharing import FROM_MANY, TOPIC
from minimax_nav.settings import describe
from minimax_nav.sim.flights import fly
from minimax_nav.sim.scenario import Scenario

FILES = sorted(path.name for path in (ROOT / "launch").iterdir())
LAUNCHER = "import subprocess, sys; subprocess.run([sys.executable, *sys.argv[1:]])"


def drawn_as_vehicle():
    """The topic of RViz's vehicle, and the only frame in which it can be drawn without tf."""
    manager = yaml.safe_load((ROOT / "config/minimax_nav.rviz").read_text())[
        "Visualization Manager"
    ]
    (display,) = (entry for entry in manager["Displays"] if entry["Name"] == "Vehicle")
    return display["Topic"]["Value"], manager["Global Options"]["Fixed Frame"]


def exposures(simulator):
    return [float(text) for text in re.findall(r"arrived in .* exposure (\S+) s", simulator.output)]


@pytest.mark.parametrize("name", FILES)
def test_every_executable_and_parameter_exists(name):
    classes = {
        "navigator": [NavigatorSettings, Mission],
        "mavlink": [MavlinkSettings, Mission],
        "mavros_poses": [MavrosSettings],
        "simulator": [SimulatorSettings],
    }
    for node in nodes_of(name, mission="mission.yaml", connect="/dev/ttyAMA0"):
        assert (ROOT / "scripts" / node.executable).stat().st_mode & 0o100
        known = {entry.name for cls in classes[node.executable] for entry in describe(cls)}
        assert set(node.parameters) <= known | {"use_sim_time"}
        assert node.environment == {"MINIMAX_NAV_END_WITH_PARENT": "1"}


def test_a_node_stops_the_vehicle_and_ends_when_its_launcher_dies(network, tmp_path):
    """On SIGTERM `ros2 launch` exits at once, and tells its nodes nothing."""
    (node,) = nodes_of("navigator.launch.xml", mission=write_mission(tmp_path))
    words = [ROOT / "scripts" / node.executable, *ros_arguments(**node.parameters)]
    launcher = network.run([sys.executable, "-c", LAUNCHER, *words], **node.environment)
    vehicle = Vehicle(network)
    vehicle.step(125, 525)
    vehicle.until_moving()
    (orphan,) = psutil.Process(launcher.popen.pid).children()
    try:
        launcher.stop(signal.SIGTERM)
        network.until(lambda: "holding: shutdown" in launcher.output)
        vehicle.until_stopped()
    finally:
        with suppress(psutil.NoSuchProcess):
            orphan.terminate()


def test_neither_launch_nor_systemd_cuts_a_plane_s_shutdown_short():
    to_term, to_kill = stop_timeouts("mavlink.launch.xml", mission="m.yaml", connect="/dev/ttyAMA0")
    unit = (ROOT / "config/minimax_nav.service").read_text()
    assert to_term >= STOP_WAIT + 5
    assert to_term + to_kill < float(re.search(r"^TimeoutStopSec=(\d+)$", unit, re.M)[1])
    assert sum(stop_timeouts("sim.launch.xml")) >= STOP_WAIT + 2  # launch's own, as in a group


def test_the_link_takes_its_vehicle_from_the_file_and_outlasts_an_escalation(network, tmp_path):
    plane, mission = short_hop(Plane, tmp_path, goal={"x": 0, "y": 900, "radius": 40})
    wire, params, memory = UdpCaller(tmp_path), tmp_path / "params.yaml", tmp_path / "site.mem"
    params.write_text("/**: {ros__parameters: {vehicle: {stops: false, turn_rate: 12}}}")
    arguments = {"mission": mission, "connect": wire.address, "params": params, "memory": memory}
    with Live(plane, wire) as live:
        (node,) = launch(network, "mavlink.launch.xml", **arguments)
        live.hand_over()
        network.until(lambda: plane.wanted is not None)
        live.plugged = False
        node.popen.send_signal(signal.SIGINT)
        network.until(lambda: "not accepting its course commands" in node.output)
        assert node.stop(signal.SIGTERM) == 0
    assert "turns at 12 degrees/s" in node.output
    assert re.search(r"ERROR.*has not confirmed a circle", node.output)
    assert memory.exists()


def test_the_simulation_learns_publishes_all_that_rviz_shows_and_ends_cleanly(network):
    *ours, rviz = sorted(nodes_of("sim.launch.xml", rviz="true", namespace="a"))
    navigator, simulator = (start(network, node) for node in ours)
    clocks, tracks = network.listen(Clock, "/clock"), network.listen(Path, "a/track")
    radars = network.listen(MarkerArray, "a/radars")
    network.until(lambda: len(exposures(simulator)) > 1 and exposures(simulator)[-1] == 0)
    assert exposures(simulator)[0] > 0
    assert clocks[-1].clock.sec > 50
    assert max(len(track.poses) for track in tracks) > 10
    assert len(radars[-1].markers[0].points) > 100

    assert (rviz.executable, rviz.namespace) == ("rviz2", "a")
    manager = yaml.safe_load((ROOT / rviz.words[1]).read_text())["Visualization Manager"]
    types = dict(network.node.get_topic_names_and_types())
    kinds = {"Map": "OccupancyGrid", "Pose": "PoseStamped", "SetGoal": "PoseStamped"}
    for entry in (*manager["Displays"], manager["Tools"][-1]):
        kind = entry["Class"].partition("/")[2]
        assert types[f"/a/{entry['Topic']['Value']}"][0].endswith(kinds.get(kind, kind))

    for node in (navigator, simulator):
        assert node.stop(signal.SIGINT, signal.SIGINT) == 0
        assert "Traceback" not in node.output


def test_the_simulated_vehicle_stops_when_the_navigator_is_killed(network):
    navigator, _ = launch(network, "sim.launch.xml", scenario="field", speed_up=5)
    poses = network.listen(PoseStamped, "pose")
    network.until(lambda: len(poses) > 3)
    navigator.stop(signal.SIGKILL)

    def moved():
        a, b = poses[-20].pose.position, poses[-1].pose.position
        return math.hypot(a.x - b.x, a.y - b.y)

    network.until(lambda: len(poses) > 20 and moved() < 60)  # of 140 m under way


def test_four_vehicles_that_share_have_at_most_half_the_exposure(network):
    """Each sets off once it has heard all that a one-process run says the others learned."""
    nodes = nodes_of("fleet.launch.xml", interval=0, lockstep="true", flights=3)
    heard = network.listen(UInt8MultiArray, TOPIC, FROM_MANY)
    for node in nodes[::2]:
        start(network, node)

    def passes_of(namespace):
        own = [m for m in heard if m.layout.dim[0].label.startswith(f"/{namespace}/")]
        return decode(bytes(own[-1].data), "topic").pass_count if own else -1

    scenario, total = Scenario.load(), 0.0
    known = Navigator(scenario.mission).memory()
    for node in nodes[1::2]:
        network.until(lambda: passes_of(node.namespace) == known.pass_count)  # noqa: B023
        simulator = start(network, node)
        assert simulator.wait() == 0
        total += sum(exposures(simulator))
        twin = Navigator(scenario.mission)
        twin.absorb(known)
        fly(twin, scenario, flights=3)
        known = twin.memory()
    alone = fly(Navigator(scenario.mission), scenario, flights=3).flights
    assert 0 < total <= 4 * sum(flight.exposure for flight in alone) / 2


@pytest.mark.parametrize(
    ("name", "pose_topic", "label", "cmd_vel_topic"),
    [
        ("mavros", "/mavros/local_position/pose", "map", "/mavros/setpoint_velocity/cmd_vel"),
        ("ardupilot", "/ap/pose/filtered", "base_link", "/ap/cmd_vel"),
    ],
)
def test_an_autopilot_s_topics_fly_it_to_the_goal(
    network, tmp_path, name, pose_topic, label, cmd_vel_topic
):
    """Both autopilots are best effort and volatile. ArduPilot turns a velocity not in `map`."""
    mission = write_mission(
        tmp_path, speed=200, sample_time=0.2, vehicle={"acceleration": 400, "delay": 0.2}
    )
    launch(network, f"{name}.launch.xml", mission=mission)
    setpoints = network.listen(TwistStamped, cmd_vel_topic, qos_profile_sensor_data)
    answers, reports = network.listen(DiagnosticArray, "command"), Reports(network)
    poses = network.publisher(PoseStamped, pose_topic, qos_profile_sensor_data)
    penalties, engaged = (
        network.publisher(Vector3Stamped, "penalty"),
        network.publisher(Bool, "engaged"),
    )
    topic, fixed_frame = drawn_as_vehicle()
    drawn = network.listen(PoseStamped, topic, qos_profile_sensor_data)
    state = {"time": 1.0, "position": 425 + 125j}

    def autopilot():
        state["time"] += 1 / 30
        state["position"] += complex(*velocity(setpoints[-1])) / 30 if setpoints else 0
        penalties.publish(reading(0, 0))
        position = state["position"]
        poses.publish(to_pose(header(state["time"], label), position.real, position.imag))

    network.until(
        lambda: answers and setpoints and "not engaged" in reports["reason"], autopilot, 1 / 30
    )
    assert state["position"] == 425 + 125j
    network.until(lambda: drawn, autopilot, 1 / 30)
    where = drawn[0].pose.position
    assert (where.x, where.y, drawn[0].header.frame_id) == (425, 125, fixed_frame)
    engaged.publish(Bool(data=True))
    network.until(lambda: reports["state"] == "arrived", autopilot, 1 / 30)
    network.until(lambda: not any(velocity(setpoints[-1])))
    assert math.dist((state["position"].real, state["position"].imag), (925, 525)) < 100
    assert {setpoint.header.frame_id for setpoint in setpoints} == {"map"}
