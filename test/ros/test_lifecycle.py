import re
import shutil
import signal
import sys
from pathlib import Path

import psutil
import pytest
from geometry_msgs.msg import TwistStamped
from lifecycle_msgs.srv import GetState
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from std_msgs.msg import UInt8MultiArray
from support.ros import ROOT, ros_arguments
from support.ros_vehicle import Reports, Vehicle, velocity, write_mission

import minimax_nav.guidance.navigator  # noqa: F401 (fills the cache that a test copies)
from minimax_nav.guidance.memory_file import decode, load
from minimax_nav.ros.messages import LATCHED

ORIGIN = {"lat": 47, "lon": 8}  # with one, there is a memory file by default


def set_parameter(network, name, value):
    parameters = [Parameter(name, value=value).to_parameter_msg()]
    return network.call(SetParameters, "navigator/set_parameters", parameters=parameters).results[0]


def bring_up(network, speed):
    assert network.transition("configure")
    assert network.transition("activate")
    vehicle = Vehicle(network)
    assert vehicle.step(125, 525).speed == speed
    vehicle.until_moving()
    return vehicle


def test_a_manager_can_take_it_through_every_state(network, tmp_path):
    node, reports = network.start("navigator", autostart=False), Reports(network)
    assert network.call(GetState, "navigator/get_state").current_state.label == "unconfigured"
    assert not network.transition("configure")
    network.until(lambda: "mission is not set" in reports["problem"])
    assert set_parameter(network, "mission", str(write_mission(tmp_path))).successful
    assert "speed is -1; allowed" in set_parameter(network, "speed", -1).reason
    vehicle = bring_up(network, speed=20)

    assert network.transition("deactivate")
    vehicle.until_stopped()
    network.until(lambda: "inactive" in reports["reason"])
    assert network.transition("cleanup")
    assert set_parameter(network, "speed", 5).successful
    vehicle = bring_up(network, speed=5)

    assert network.transition("shutdown")
    vehicle.until_stopped()
    assert node.stop() == 0


@pytest.mark.parametrize(
    "signals", [[signal.SIGINT, signal.SIGINT], [signal.SIGTERM]], ids=["SIGINT twice", "SIGTERM"]
)
def test_a_signal_in_flight_stops_the_vehicle_saves_and_exits_cleanly(network, tmp_path, signals):
    node = network.start("navigator", mission=write_mission(tmp_path, origin=ORIGIN))
    vehicle = Vehicle(network)
    vehicle.step(125, 525)
    vehicle.step(145, 525, 1.0)
    vehicle.until_moving()
    files = (Path(file.path) for file in psutil.Process(node.popen.pid).open_files())
    segments = [file for file in files if re.fullmatch(r"fast\w+_[0-9a-f]{16}_el", file.name)]
    assert node.stop(*signals) == 0
    assert segments
    assert not any(segment.exists() for segment in segments)
    assert "Traceback" not in node.output
    vehicle.until_stopped()
    network.until(lambda: vehicle.reports["reason"] == "shutdown")
    (file,) = (tmp_path / "ros_home/minimax_nav").glob("*.mem")
    assert load(file).alarm_count


def test_after_a_kill_it_restarts_with_a_stop_and_its_memory(network, tmp_path):
    arguments = {"mission": write_mission(tmp_path), "memory": tmp_path / "site.mem"}
    node = network.start("navigator", **arguments)
    vehicle = Vehicle(network)
    vehicle.fly(lambda x, y: float(480 < x < 520 and 450 < y < 600))
    network.until(lambda: arguments["memory"].exists() and load(arguments["memory"]).alarm_count)
    vehicle.start_flight()
    vehicle.step(125, 525)
    vehicle.until_moving()
    node.stop(signal.SIGKILL)

    network.start("navigator", **arguments)
    vehicle.until_stopped()
    memories = network.listen(UInt8MultiArray, "start_memory", LATCHED)
    network.until(lambda: memories)
    assert decode(bytes(memories[0].data), "topic").alarm_count


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_compiling_exits_cleanly(network, tmp_path, number):
    cache = tmp_path / "cache"
    words = [sys.executable, ROOT / "scripts/navigator"]
    words += ros_arguments(mission=write_mission(tmp_path, origin=ORIGIN))
    node = network.run(words, NUMBA_CACHE_DIR=cache, NUMBA_CPU_NAME="generic")
    network.until(cache.exists)
    assert node.stop(number, number) == 0
    assert "Traceback" not in node.output
    assert not (tmp_path / "ros_home/minimax_nav").exists()


def test_it_flies_with_no_home_and_nowhere_to_write_and_with_empty_cache_files(network, tmp_path):
    """Root can write anywhere, so a file stands where each folder would have to be.

    The packages with kernels keep their cache folders, as those take minutes to compile.
    """
    drafts = shutil.ignore_patterns(
        "*.pyc.*", "*.saving"
    )  # which other workers are about to rename
    package = shutil.copytree(ROOT / "minimax_nav", tmp_path / "copy/minimax_nav", ignore=drafts)
    for folder in (file.with_name("__pycache__") for file in list(package.rglob("__init__.py"))):
        if folder.parent.name not in ("mapping", "mission", "planning", "vehicle"):
            shutil.rmtree(folder, ignore_errors=True)
            folder.touch()
    codes = list(package.rglob("*.mapping.costs.*.nbc"))
    assert codes
    for file in codes:
        file.write_bytes(b"")

    mission = write_mission(tmp_path, origin=ORIGIN)
    nowhere = dict.fromkeys(["ROS_HOME", "ROS_LOG_DIR", "NUMBA_CACHE_DIR", "XDG_CACHE_HOME"])
    variables = {"PYTHONPATH": package.parent, "HOME": mission, **nowhere}
    command = [sys.executable, ROOT / "scripts/navigator", *ros_arguments(mission=mission)]
    node = network.run(command, **variables)
    assert Vehicle(network).fly()[1].status == "arrived"
    assert node.stop() == 0
    assert "cannot be saved" in node.output


def test_a_damaged_memory_is_refused_by_name_and_left_alone(network, tmp_path):
    file = tmp_path / "site.mem"
    file.write_bytes(b"not a memory")
    velocities = network.listen(TwistStamped, "cmd_vel")
    node = network.start("navigator", mission=write_mission(tmp_path), memory=file)
    assert node.wait() == 2
    assert f"{file}: is not a minimax_nav memory file" in node.output
    assert file.read_bytes() == b"not a memory"
    assert not any(any(velocity(message)) for message in velocities)
