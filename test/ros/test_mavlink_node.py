import signal

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, Vector3, Vector3Stamped
from std_srvs.srv import Trigger
from support.autopilot import Copter, Plane
from support.link_bench import short_hop
from support.ros import Network
from support.wires import Live, UdpCaller

from minimax_nav.guidance.memory_file import load
from minimax_nav.recording.journal import read_journal
from minimax_nav.recording.replay import replay
from minimax_nav.ros.messages import LATCHED


def states(diagnostics):
    return [message.status[0].message for message in diagnostics]


def test_the_node_flies_a_ros_goal_on_a_ros_sensor_and_saves(tmp_path):
    copter, mission = short_hop(Copter, tmp_path)
    copter.sensor_on, wire = False, UdpCaller(tmp_path)
    with Network(tmp_path) as network, Live(copter, wire) as live:
        node = network.start("mavlink", mission=mission, connect=wire.address, record=tmp_path)
        diagnostics = network.listen(DiagnosticArray, "/diagnostics")
        poses = network.listen(PoseStamped, "pose")
        goals = network.listen(PoseStamped, "goal", LATCHED)
        sensor = network.publisher(Vector3Stamped, "penalty")
        requests, goal = network.publisher(PoseStamped, "goal_pose"), PoseStamped()
        goal.pose.position.x = -17.0
        network.until(
            lambda: goals and goals[-1].pose.position.x == -17, lambda: requests.publish(goal), 0.2
        )
        live.hand_over()
        network.until(
            lambda: "arrived" in states(diagnostics) and poses and poses[-1].pose.position.x < -4,
            lambda: sensor.publish(Vector3Stamped(vector=Vector3(x=copter.penalty()))),
        )
        assert network.call(Trigger, "mavlink/save").success
        assert node.stop(signal.SIGINT, signal.SIGINT) == 0
    assert copter.east < -4
    assert copter.violations == []
    assert "connected to ArduCopter" in node.output
    (memory,) = (tmp_path / "ros_home" / "minimax_nav").glob("*.mem")
    assert load(memory).alarm_count
    (record,) = tmp_path.glob("flight-*.mcap")
    comparison = replay(read_journal(record)).comparison
    assert comparison.compared and not comparison.differences


def test_a_node_that_is_ended_in_flight_puts_the_plane_in_loiter(tmp_path):
    plane, mission = short_hop(Plane, tmp_path, goal={"x": 0, "y": 990, "radius": 0.01})
    wire = UdpCaller(tmp_path)
    with Network(tmp_path) as network, Live(plane, wire) as live:
        node = network.start("mavlink", mission=mission, connect=wire.address, memory="none")
        live.hand_over()
        network.until(lambda: plane.wanted is not None)
        assert node.stop(signal.SIGTERM) == 0
    assert plane.mode == Plane.LOITER


def test_an_unsupported_vehicle_ends_the_node_with_the_name(tmp_path):
    rover, mission = short_hop(Copter, tmp_path)
    rover.frame, wire = 10, UdpCaller(tmp_path)
    with Network(tmp_path) as network, Live(rover, wire):
        node = network.start("mavlink", mission=mission, connect=wire.address)
        assert node.wait() == 2
    assert "MAV_TYPE_GROUND_ROVER" in node.output
    assert "Traceback" not in node.output


def test_a_named_memory_that_cannot_be_saved_at_the_end_is_an_error(tmp_path):
    copter, mission = short_hop(Copter, tmp_path)
    wire, memory = UdpCaller(tmp_path), tmp_path / "file/site.mem"
    memory.parent.touch()
    with Network(tmp_path) as network, Live(copter, wire):
        node = network.start("mavlink", mission=mission, connect=wire.address, memory=memory)
        network.until(lambda: "connected to ArduCopter" in node.output)
        assert node.stop(signal.SIGTERM) == 2
    assert "cannot be saved" in node.output
