"""Real nodes as processes in a private DDS domain, and a real rclpy node to talk to them.

with Network(tmp_path) as network:
    node = network.start("navigator", mission=path)
    headings = network.listen(Float64, "heading")
    network.until(lambda: headings)
"""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

import rclpy
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.srv import GetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from minimax_nav.ros.loopback import private_domain

ROOT = Path(__file__).parents[2]
DEADLINE = 300  # seconds; enough for a cold compile on a busy machine
STAND_INS = ROOT / "test/support/stand_ins"
WITHOUT_EVENTS = """
import sys
sys.modules["rclpy.experimental"] = None
from minimax_nav.ros.main import navigator
sys.exit(navigator())
"""


class Process:
    def __init__(self, command, environment, log):
        self.log = log
        with log.open("w") as stream:
            self.popen = subprocess.Popen(
                command, env=environment, cwd=log.parent, stdout=stream, stderr=subprocess.STDOUT
            )

    @property
    def output(self):
        return self.log.read_text()

    def wait(self):
        return self.popen.wait(DEADLINE)

    def stop(self, *signals):
        """Send the signals, by default one SIGINT, and return the exit code."""
        for number in signals or [signal.SIGINT]:
            self.popen.send_signal(number)
        return self.wait()


def ros_arguments(namespace="", remap=None, params_file=None, **parameters):
    words = ["--ros-args"]
    for name, target in {"__ns": f"/{namespace}", **(remap or {})}.items():
        words += ["-r", f"{name}:={target}"]
    for name, value in parameters.items():
        words += ["-p", f"{name}:={json.dumps(value, default=str)}"]
    return words + (["--params-file", str(params_file)] if params_file else [])


class Network(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.processes = Path(folder), []
        variables = {
            **self.enter_context(private_domain()),
            "ROS_HOME": str(self.folder / "ros_home"),
            "ROS_PYTHON_CHECK_FIELDS": "1",  # as Humble always does
        }
        self.environment = {**os.environ, **variables, "PYTHONPATH": str(ROOT)}
        context = rclpy.Context()
        with mock.patch.dict(os.environ, variables):
            rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
            self.node = rclpy.create_node("test", context=context, start_parameter_services=False)
        self.executor = SingleThreadedExecutor(context=context)
        self.executor.add_node(self.node)
        self.callback(context.try_shutdown)
        self.callback(self.node.destroy_node)
        self.callback(self.executor.shutdown)
        self.callback(self._end_processes)

    def _end_processes(self):
        for process in self.processes:
            process.popen.terminate()
        for process in self.processes:
            try:
                process.popen.wait(20)
            except subprocess.TimeoutExpired:
                process.popen.kill()
            print(process.output)

    def install(self, folder):
        """Let the nodes that start from now on import the packages in `folder`."""
        self.environment["PYTHONPATH"] += f"{os.pathsep}{folder}"

    def run(self, command, **environment):
        """Start any command in this domain. An environment value of None unsets the variable."""
        merged = {
            k: str(v) for k, v in {**self.environment, **environment}.items() if v is not None
        }
        log = self.folder / f"process{len(self.processes)}.log"
        self.processes.append(Process([str(word) for word in command], merged, log))
        return self.processes[-1]

    def start(self, script, **arguments):
        """Start scripts/SCRIPT with the arguments of `ros_arguments`."""
        return self.run([sys.executable, ROOT / "scripts" / script, *ros_arguments(**arguments)])

    def listen(self, kind, topic, qos=1000):
        """A list that fills with the topic's messages while this object waits."""
        heard = []
        self.node.create_subscription(kind, topic, heard.append, qos)
        return heard

    def publisher(self, kind, topic, qos=10):
        """A publisher that some subscriber has matched."""
        publisher = self.node.create_publisher(kind, topic, qos)
        self.until(publisher.get_subscription_count)
        return publisher

    def call(self, kind, service, **fields):
        """Send the request once, since a second `change_state` would not do the same."""
        client = self.node.create_client(kind, service)
        self.until(client.service_is_ready)
        self.until_known_to(service.rpartition("/")[0])
        future = client.call_async(kind.Request(**fields))
        self.until(future.done)
        self.node.destroy_client(client)
        return future.result()

    def transition(self, label):
        """Whether the navigator has made that lifecycle transition."""
        request = {"transition": Transition(label=label)}
        return self.call(ChangeState, "navigator/change_state", **request).success

    def until_known_to(self, node):
        """Wait until that node has discovered every client made so far.

        `service_is_ready` shows only that we know the server, which drops its reply to a client
        that it does not know yet. Endpoints are discovered in order, so a reply to a newer client
        settles it, and that one can ask a harmless question as often as it takes.
        """
        probe, asked = self.node.create_client(GetParameters, f"{node}/get_parameters"), []
        self.until(probe.service_is_ready)
        self.until(
            lambda: any(future.done() for future in asked),
            doing=lambda: asked.append(probe.call_async(GetParameters.Request())),
            period=0.5,
        )
        self.node.destroy_client(probe)

    def spin(self, seconds):
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self.executor.spin_once(left)

    def until(self, condition, doing=None, period=0.02):
        """Wait for a true result and return it, calling `doing` once a period meanwhile."""
        end, due = time.monotonic() + DEADLINE, 0.0
        while not (result := condition()):
            now = time.monotonic()
            assert now < end, "the wait timed out"
            assert not any("Traceback" in p.output for p in self.processes if p.popen.poll())
            if doing and now >= due:
                doing()
                due = now + period
            self.executor.spin_once(period)
        return result
