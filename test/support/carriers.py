"""One way to drive a runtime through each of its converters, for the contract tests."""

import math
from contextlib import ExitStack, contextmanager

import numpy as np
from support.autopilot import LAT, LON, Copter, fence_polygon
from support.link_bench import Bench, box

from minimax_nav import InputError, Mission
from minimax_nav.guidance import events
from minimax_nav.guidance.feed import Stepped
from minimax_nav.guidance.runtime import Runtime
from minimax_nav.recording.journal_format import NAMES, from_json, to_json
from minimax_nav.recording.recorder import Recorder
from minimax_nav.recording.recording import Recording
from minimax_nav.recording.replay import Player
from minimax_nav.sim.pilot import RuntimePilot

PERIOD, GOAL = 0.1, (80.0, 0.0)
MISSION = {
    "area": {"x": [-100, 100], "y": [-100, 100]},
    "goal": {"x": GOAL[0], "y": GOAL[1], "radius": 10},
    "speed": 5,
    "sample_time": PERIOD,
    "origin": {"lat": LAT, "lon": LON},
    "pose_timeout": 60,  # so that a busy machine makes nothing stale
    "penalty_timeout": 30,
}
WALL = (-20, 20, -100, 60)  # west, east, south, north


def wall_pixels(raised):
    """Of 10 m, from (-100, -100)."""
    values = np.zeros((20, 20), np.int8)
    values[:16, 8:12] = 100 * raised
    return values


class InProcess:
    """What a converter has no message for goes to its runtime as an event."""

    now = 0.0

    def give(self, event):
        self.runtime.take(event)

    def engage(self, engaged):
        self.give(events.Engaged(self.now, engaged))

    def go_to(self, x, y):
        """Whether the goal was taken. The goal in force begins the flight again, from anywhere."""
        try:
            self.give(events.NewFlight(self.now, (x, y)))
        except InputError:
            return False
        return True

    def wall(self, raised):
        self.give(events.Mask(self.now, wall_pixels(raised), 10.0, -100.0, -100.0, 0.0))

    def reset(self):
        self.give(events.Reset(self.now))

    def memory(self):
        return self.runtime.navigator.memory()


class Simulated(InProcess):
    def __init__(self, recorder):
        self.runtime = Runtime(Mission.from_dict(MISSION), journal=recorder)
        self._pilot = RuntimePilot(self.runtime)

    def step(self, x, y, reading=0.0, seconds=PERIOD):
        self.now += seconds
        return self._pilot.step(self.now, x, y, reading)


class Replayed(InProcess):
    """Every event goes through the recording's format."""

    def __init__(self):
        self._player = Player(Recording(None, [], Mission.from_dict(MISSION), 0.0), True, None)
        self.runtime = self._player.runtime

    def give(self, event):
        self._player.refusals.clear()
        self._player.play(from_json(NAMES[type(event)], to_json(event)))
        if self._player.refusals:
            raise InputError

    def step(self, x, y, reading=0.0, seconds=PERIOD):
        self.now += seconds
        self.give(events.Reading(self.now, self.now, reading))
        self.give(events.Pose(self.now, self.now, x, y))
        return self._player.trace.steps[-1].command


class _Carried(Copter):
    """It is wherever the test puts it, and its sensor is the autopilot's own."""

    reading = 0.0

    def move(self, seconds):
        pass

    def emit(self, kind):
        if kind == 33:
            self.out.named_value_float_send(self.boot_ms, b"PENALTY", self.reading)
        if kind != "sensor":
            super().emit(kind)


class OverMavlink(InProcess):
    def __init__(self, recorder):
        self._copter = _Carried(-80, 0)
        self._bench = Bench(self._copter, journal=recorder, **MISSION).engage()
        self.runtime = self._bench.runtime

    @property
    def now(self):
        return self._copter.time

    def engage(self, engaged):
        (self._copter.hand_over if engaged else self._copter.take_over)()
        assert self._bench.run(5, lambda: self.runtime.navigator.engaged == engaged)

    def wall(self, raised):
        self._copter.fence = fence_polygon(5002, box(*WALL)) if raised else []
        assert self._bench.run(30, lambda: self.runtime.navigator.keep_out.covers(0, 0) == raised)

    def step(self, x, y, reading=0.0, seconds=PERIOD):
        copter, calls = self._copter, self._bench.calls
        copter.east, copter.north, copter.reading = x, y, reading
        calls.clear()
        self._bench.run(seconds)
        return next(call.command for call in reversed(calls) if isinstance(call, Stepped))


class OverRos:
    def __init__(self, network, record):
        from nav_msgs.msg import OccupancyGrid
        from std_msgs.msg import Bool
        from support.ros_vehicle import Vehicle, write_mission

        from minimax_nav.ros.messages import LATCHED

        self._network, self._file = network, network.folder / "site.mem"
        mission = write_mission(network.folder, **MISSION)
        self.node = network.start("navigator", mission=mission, memory=self._file, record=record)
        self._vehicle = Vehicle(network, goal=GOAL)
        self._masks = network.publisher(OccupancyGrid, "keepout_filter_mask", LATCHED)
        self._engaged = network.publisher(Bool, "engaged")
        self._reports = self._vehicle.reports

    def engage(self, engaged):
        self._engaged.publish(self._engaged.msg_type(data=engaged))
        self._network.until(lambda: self._reports["engaged"] == str(engaged))

    def go_to(self, x, y):
        from support.ros_vehicle import header

        from minimax_nav.ros.messages import to_pose

        vehicle = self._vehicle
        vehicle.stamp += PERIOD
        vehicle.goal_poses.publish(request := to_pose(header(vehicle.stamp), x, y))
        refusal = f"refused: goal ({x:g}, {y:g})"
        self._network.until(
            lambda: vehicle.goals[-1] == request or refusal in self._reports["problem"]
        )
        return vehicle.goals[-1] == request

    def wall(self, raised):
        from support.ros_vehicle import mask

        message, before = mask(wall_pixels(raised), 10.0), self._reports["keep-out masks"]
        message.info.origin.position.x = message.info.origin.position.y = -100.0
        self._masks.publish(message)
        self._network.until(lambda: self._reports["keep-out masks"] != before)

    def reset(self):
        self._call("reset")

    def memory(self):
        from minimax_nav.guidance.memory_file import load

        self._call("save")
        return load(self._file)

    def step(self, x, y, reading=0.0, seconds=PERIOD):
        self._vehicle.stamp += seconds - 1
        return self._vehicle.step(x, y, reading)

    def _call(self, service):
        from std_srvs.srv import Trigger

        assert self._network.call(Trigger, f"navigator/{service}").success


@contextmanager
def carrier(name, folder):
    """On leaving, `folder` holds the recording flight.mcap, except of a replay."""
    record = folder / "flight.mcap"
    with ExitStack() as stack:
        if name == "replay":
            yield Replayed()
        elif name == "ros":
            from support.ros import Network

            over_ros = OverRos(stack.enter_context(Network(folder)), record)
            yield over_ros
            assert over_ros.node.stop() == 0
        else:
            recorder = Recorder(record)
            stack.callback(recorder.close)
            yield {"simulator": Simulated, "mavlink": OverMavlink}[name](recorder)


def fly(carrier, start, sensor=lambda x, y: 0.0, samples=1500):
    """Obey at once, until arrival. Gives the track and the last command."""
    track = [start]
    for _ in range(samples):
        x, y = track[-1]
        if (command := carrier.step(x, y, sensor(x, y))).status == "arrived":
            break
        track.append((x + PERIOD * command.velocity[0], y + PERIOD * command.velocity[1]))
    assert math.isfinite(command.heading)
    return np.array(track), command
