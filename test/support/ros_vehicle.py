"""The vehicle's side of a navigator node's topics."""

import array

import numpy as np
import yaml
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, TwistStamped, Vector3Stamped
from nav_msgs.msg import OccupancyGrid, Path
from std_msgs.msg import Float64, Header

from minimax_nav.recording.fields import to_command, to_seconds
from minimax_nav.ros.messages import to_pose, to_stamp

# Long timeouts, so that a busy machine makes nothing stale unless a test asks for it.
MISSION = {
    "area": {"x": [0, 1000], "y": [0, 1000]},
    "goal": {"x": 925, "y": 525, "radius": 40},
    "speed": 20,
    "pose_timeout": 60,
    "penalty_timeout": 60,
}


def write_mission(folder, **changes):
    path = folder / "mission.yaml"
    path.write_text(yaml.safe_dump(MISSION | changes))
    return path


def header(stamp=0.0, frame="map"):
    return Header(stamp=to_stamp(stamp), frame_id=frame)


def reading(stamp, value):
    message = Vector3Stamped(header=header(stamp))
    message.vector.x = float(value)
    return message


def mask(values, resolution=50.0, frame="map"):
    """`values` is indexed [row, column], from the corner at the origin."""
    data = array.array("b", np.asarray(values, np.int8).tobytes())
    message = OccupancyGrid(header=header(frame=frame), data=data)
    message.info.resolution, (message.info.height, message.info.width) = resolution, values.shape
    return message


def path(*places, frame="map"):
    """Only the path has a frame, and not its poses."""
    return Path(header=header(frame=frame), poses=[to_pose(Header(), *place) for place in places])


def places(poses):
    return [(pose.pose.position.x, pose.pose.position.y) for pose in poses]


def nearest(track, place):
    return np.hypot(*(track - place).T).min()


def picture(message):
    return np.array(message.data).reshape(message.info.height, message.info.width)


def velocity(message):
    return message.twist.linear.x, message.twist.linear.y


class Reports:
    """One node's entries on /diagnostics."""

    def __init__(self, network, namespace="", node="navigator"):
        self._heard = network.listen(DiagnosticArray, "/diagnostics")
        self._node = f"/{namespace}/{node}".replace("//", "/")

    def __getitem__(self, key):
        for message in reversed(self._heard):
            if (status := message.status[0]).hardware_id == self._node:
                return {"level": status.level, **{v.key: v.value for v in status.values}}.get(
                    key, ""
                )
        return ""


class Vehicle:
    def __init__(self, network, namespace="", goal=(925, 525)):
        self.network, self.stamp, self.position = network, 0.0, (125.0, 525.0)
        self.reports = Reports(network, namespace)

        def topic(name):
            return f"{namespace}/{name}"

        self.velocities = network.listen(TwistStamped, topic("cmd_vel"))
        self.headings = network.listen(Float64, topic("heading"))
        self.answers = network.listen(DiagnosticArray, topic("command"))
        self.goals = network.listen(PoseStamped, topic("goal"))
        self.penalties = network.publisher(Vector3Stamped, topic("penalty"), 1000)
        self.poses = network.publisher(PoseStamped, topic("pose"), 1000)
        self.goal_poses = network.publisher(PoseStamped, topic("goal_pose"))
        network.until(lambda: self.velocities)
        self.start_flight(goal)

    def start_flight(self, goal=(925, 525), start=(125.0, 525.0)):
        """Send the goal twice: when it is already in force, a flight may begin anywhere."""
        for _ in range(2):
            self.stamp += 1
            request = to_pose(header(self.stamp), *goal)
            self.network.until(
                lambda request=request: self.goals and self.goals[-1] == request,
                doing=lambda request=request: self.goal_poses.publish(request),
                period=0.2,
            )
        self.position = start

    def send(self, x, y, penalty=0.0, stamp=None, frame="map"):
        self.stamp = self.stamp + 1 if stamp is None else stamp
        self.position = x, y
        if penalty is not None:
            self.penalties.publish(reading(self.stamp, penalty))
        self.poses.publish(to_pose(header(self.stamp, frame), x, y))

    def step(self, x, y, penalty=0.0, stamp=None):
        """Send one sample, and return the command that answers it."""
        count = len(self.answers)
        self.send(x, y, penalty, stamp)

        self.network.until(lambda: len(self.answers) > count and self._answers_last(stamp))
        return to_command(self.answers[-1])

    def _answers_last(self, odd_stamp):
        answered = to_seconds(self.answers[-1].header.stamp)
        return odd_stamp is not None or abs(answered - self.stamp) < 1e-6

    def fly(self, sensor=lambda x, y: 0.0, samples=200):
        """Obey commands for a second each, to the goal or home. Returns the track and the last."""
        track = [self.position]
        for _ in range(samples):
            (x, y) = track[-1]
            command = self.step(x, y, sensor(x, y))
            if command.status == "arrived" or command.hold == "home":
                break
            track.append((x + command.velocity[0], y + command.velocity[1]))
        self.position = track[-1]
        return np.array(track), command

    def hover(self):
        return self.step(*self.position)

    def until_moving(self):
        self.network.until(lambda: any(velocity(self.velocities[-1])))

    def until_stopped(self):
        self.network.until(lambda: not any(velocity(self.velocities[-1])))
