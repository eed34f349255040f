import json
import sys

import pytest
import rclpy
from rclpy.parameter import Parameter
from support.launch import launch
from support.plans import item, plan
from support.ros import ROOT
from support.ros_vehicle import Reports, Vehicle, write_mission
from support.tables import assert_documented

from minimax_nav import InputError, Mission
from minimax_nav.guidance.memory_file import load
from minimax_nav.mission.sensor import Sensor
from minimax_nav.ros.parameters import NODE_OPTIONS, Parameters
from minimax_nav.ros.settings import NavigatorSettings, SimulatorSettings


@pytest.fixture
def declare(network):
    def declare(**values):
        overrides = [Parameter(name, value=value) for name, value in values.items()]
        node = rclpy.create_node(
            "navigator", context=network.node.context, parameter_overrides=overrides, **NODE_OPTIONS
        )
        network.callback(node.destroy_node)
        return Parameters(node, NavigatorSettings, Mission)

    return declare


def test_whole_numbers_text_and_lists_override_the_file(declare, tmp_path):
    parameters = declare(**{"speed": 5, "goal.x": "1e1", "grid": [30, 40], "rate": 10, "share": ""})
    mission = Mission.load(write_mission(tmp_path), parameters.given(Mission))
    assert (mission.speed, mission.goal.x, mission.goal.y, mission.grid) == (5, 10, 525, (30, 40))
    assert parameters.read(NavigatorSettings) == NavigatorSettings(rate=10)


def test_waypoints_and_the_endurance_are_parameters(declare, tmp_path):
    parameters = declare(waypoints=[100, 200, 300, 400], endurance=600)
    path = write_mission(tmp_path, waypoints=[{"x": 5, "y": 5}])
    mission = Mission.load(path, parameters.given(Mission))
    assert [(point.x, point.y) for point in mission.waypoints] == [(100, 200), (300, 400)]
    assert mission.endurance == 600
    assert len(Mission.load(path, declare().given(Mission)).waypoints) == 1


def test_a_plan_is_a_parameter_and_what_it_leaves_out_is_logged(network, tmp_path):
    items = item(16, (300, 300)), item(19, (400, 300), first=30), item(16, (400, 600))
    (tmp_path / "survey.plan").write_text(json.dumps(plan(*items)))
    path = write_mission(tmp_path)
    mission = Mission.load(path, {"waypoints": "survey.plan"})
    node, reports = (
        network.start("navigator", mission=path, waypoints="survey.plan"),
        Reports(network),
    )
    network.until(lambda: reports["waypoints"] == str(len(mission.waypoints)))
    assert mission.waypoints and mission.left_out
    assert all(sentence in node.output for sentence in mission.left_out)


def test_the_flights_height_and_time_are_parameters(declare, tmp_path):
    values = {"altitude": 50, "flight_time": "2027-03-01T10:00:00Z", "fences": "union"}
    mission = Mission.load(write_mission(tmp_path), declare(**values).given(Mission))
    assert values.items() <= mission.to_dict().items()


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"speed": True}, "parameter speed is True; allowed: a number from"),
        ({"speed": float("nan")}, "parameter speed is nan; allowed"),
        ({"grid": [10, 100000]}, r"parameter grid\[1\] is 100000; allowed"),
        ({"waypoints": [1, 2, 3]}, r"waypoints is \[1, 2, 3\]; allowed: the name of a file, or a"),
        ({"waypoints": ["1", "north"]}, r"parameter waypoints\[0\].y is 'north'; allowed"),
        ({"endurance": 0}, "parameter endurance is 0; allowed"),
        ({"rate": 0}, "parameter rate is 0; allowed"),
        ({"sped": 5}, r"unknown parameter sped with the value 5 \(did you mean speed"),
        ({"goal": [1.0, 2.0]}, r"unknown parameter goal .*goal\.x"),
    ],
)
def test_a_wrong_parameter_is_refused_with_its_name_value_and_rule(declare, values, message):
    with pytest.raises(InputError, match=message):
        declare(**values)


@pytest.mark.parametrize(
    ("script", "words", "message"),
    [
        ("navigator", ["-p", "mission:=absent.yaml"], "absent.yaml: cannot be read"),
        ("navigator", ["--params-file", "absent.yaml"], "ROS cannot start"),
        ("simulator", ["-p", "speed_up:=-1"], "speed_up is -1; allowed"),
    ],
)
def test_a_node_that_cannot_start_says_why_with_no_traceback(network, script, words, message):
    node = network.run([sys.executable, ROOT / "scripts" / script, "--ros-args", *words])
    assert node.wait() == 2
    assert message in node.output
    assert "Traceback" not in node.output


def test_the_wheels_refuse_to_run_inside_another_ros(network, tmp_path):
    marker = tmp_path / "opt/share/ament_index/resource_index/packages/rclpy"
    marker.parent.mkdir(parents=True)
    marker.touch()
    node = network.run(
        [sys.executable, ROOT / "scripts/navigator"], AMENT_PREFIX_PATH=tmp_path / "opt"
    )
    assert node.wait() == 2
    assert "two ROS installs are mixed" in node.output


def test_two_vehicles_take_one_parameter_file_and_share_no_topic_or_memory(network, tmp_path):
    params = tmp_path / "both.yaml"
    params.write_text(f"/**:\n  ros__parameters: {{speed: 5, memory: {tmp_path}/kept/}}\n")
    arguments = {"mission": write_mission(tmp_path), "params": params}
    nodes = [launch(network, "navigator.launch.xml", namespace=n, **arguments)[0] for n in "ab"]
    a, b = Vehicle(network, "a"), Vehicle(network, "b")
    assert a.step(125, 525, 1.0).speed == 5
    assert not b.answers
    assert b.step(125, 525).speed == 5

    topics = {name for name, _ in network.node.get_topic_names_and_types()}
    shared = {name for name in topics if not name.startswith(("/a/", "/b/"))}
    assert shared == {"/diagnostics", "/parameter_events", "/rosout"}
    assert [node.stop() for node in nodes] == [0, 0]
    files = sorted((tmp_path / "kept").glob("*.mem"))
    assert [load(file).alarm_count > 0 for file in files] == [True, False]


@pytest.mark.parametrize("settings", [NavigatorSettings, SimulatorSettings])
def test_the_docs_list_every_parameter(settings):
    assert_documented("ros.md", settings)


def test_the_sensor_and_the_exposure_weight_are_parameters(declare, tmp_path):
    values = {"sensor.threshold": 0, "sensor.danger": "below", "exposure_weight": 10}
    path = write_mission(tmp_path, sensor={"delay": 1.5})
    mission = Mission.load(path, declare(**values).given(Mission))
    assert (mission.sensor, mission.exposure_weight) == (Sensor(0, "below", 1.5), 10)


def test_the_vehicle_is_described_by_parameters(declare, tmp_path):
    values = {"vehicle.stops": False, "vehicle.turn_rate": 15, "vehicle.delay": 0}
    mission = Mission.load(write_mission(tmp_path), declare(**values).given(Mission))
    assert mission.to_dict()["vehicle"] == {"stops": False, "turn_rate": 15, "delay": 0}
    assert Mission.load(write_mission(tmp_path), declare().given(Mission)).vehicle is None
