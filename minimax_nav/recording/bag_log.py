"""A rosbag2 recording of the navigator's topics, as a `Recording`."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore

from minimax_nav.errors import InputError
from minimax_nav.guidance.command import Status
from minimax_nav.guidance.events import (
    Engaged,
    Event,
    Mask,
    NewFlight,
    Pose,
    Reading,
    Shared,
    Waypoints,
)
from minimax_nav.guidance.memory_file import decode
from minimax_nav.mapping.memory import Memory
from minimax_nav.mission.mission import Mission, Origin
from minimax_nav.recording import fields, topics
from minimax_nav.recording.fields import frames_differ, to_seconds, to_yaw
from minimax_nav.recording.recording import Recording, RecordingError, Sent
from minimax_nav.recording.salvage import Message, Topic
from minimax_nav.recording.selector import Selector
from minimax_nav.recording.storage import Bag
from minimax_nav.zones.grid import Point

# These messages have been the same in every distribution, and old bags hold no definitions.
STORE = get_typestore(Stores.ROS2_JAZZY)
# Of topics that tell the same story, the one that tells it best is read.
_RIVALS = (("goal", "goal_pose"), ("command", "heading", "cmd_vel"))


def read_bag(
    path: Path,
    mission: Mission | None = None,
    namespace: str | None = None,
    renamed: Mapping[str, str] | None = None,
    reading: Selector | None = None,
) -> Recording:
    """`mission` replaces the bag's own. `renamed` gives the topics of roles that were remapped.

    `reading` names the sensor, in place of `penalty`.
    """
    names = [*(renamed or {}).values(), *([reading.source] if reading else [])]
    named = set(map(topics.absolute, names))
    bag = Bag(path, lambda topic: bool(topics.role_of(topic)) or topic.name in named)
    try:
        namespace, found = topics.find(bag.topics, namespace, renamed or {})
        if reading:
            found["penalty"] = _sensor_topic(bag, reading)
        return _recording(path, bag, mission, namespace, found, reading or fields.PENALTY)
    except InputError as cause:
        damage = "".join(f"{damage}, and as far as it goes it " for damage in bag.damage[-1:])
        raise RecordingError(f"{path}: {damage}{cause}") from None


def _sensor_topic(bag: Bag, reading: Selector) -> Topic:
    name = topics.absolute(reading.source)
    topic = next((topic for topic in bag.topics if topic.name == name), None)
    if topic is None:
        raise InputError(f"has no messages on {name}. {topics.listing(bag.topics)}")
    if topic.type not in STORE.types:
        raise InputError(
            f"has {topic.type} on {name}; allowed: a standard type. For another, record with the "
            "node's parameter `record`"
        )
    return topic


def _recording(
    path: Path,
    bag: Bag,
    mission: Mission | None,
    namespace: str,
    found: dict[str, Topic],
    reading: Selector,
) -> Recording:
    for rivals in _RIVALS:
        for role in [role for role in rivals if role in found][1:]:
            del found[role]
    if "goal" not in found:  # nothing else says when they took effect
        found.pop("waypoints", None)
    roles = {topic: role for role, topic in found.items()}
    messages = [message for message in bag.messages if message.topic in roles]
    start = messages[0].nanoseconds
    reader = _Interpreter(namespace, reading)
    for message in messages:
        if roles[message.topic] == "mission":
            reader.take("mission", 0.0, message)
    mission, earlier = mission or reader.mission(), reader.is_of_earlier_release()
    reader.origin, reader.heeds_covariance = mission.origin, not earlier
    for message in messages:
        reader.take(roles[message.topic], (message.nanoseconds - start) / 1e9, message)
    if "penalty" not in found and math.isfinite(mission.max_penalty_age):
        raise InputError(
            f"has no penalty readings on {namespace}/penalty; name their topic with "
            f"--topic penalty=NAME, or any field with --reading TOPIC.field. "
            f"{topics.listing(bag.topics)}"
        )
    events = list(reader.ordered(mission))
    notes = [f"Left out: {count:,} {what}." for what, count in reader.left_out.items()]
    last = next((event for event in reversed(events) if isinstance(event, Pose)), None)
    if last is None:
        raise InputError("has no pose that can be decoded")
    if bag.damage:
        notes.append(
            f"The recording is incomplete: {'; '.join(bag.damage)}. What can be read ends "
            f"{last.now:.2f} s in, with the pose stamped {last.stamp:.3f}."
        )
    sources = {role: found[role].name for role in topics.TYPES if role in found}
    return Recording(
        path, events, mission, start / 1e9, reader.memory, sources, tuple(notes), earlier
    )


class _Interpreter:
    """Turns each message into what the node would have made of it. `_on_ROLE` takes a role's."""

    def __init__(self, namespace: str, reading: Selector) -> None:
        self.origin: Origin | None = None
        self.heeds_covariance = True
        self.memory: Memory | None = None
        self.left_out: Counter[str] = Counter()
        self._namespace, self._reading = namespace, reading
        self._events: list[Event | Sent] = []
        self._mission = ""
        self._source: tuple[str, str] | None = None  # the topic and frame of the first pose
        self._goals: list[tuple[float, str, NewFlight]] = []  # with stamp and frame
        self._paths: defaultdict[float, list[tuple[float, list[Point]]]] = defaultdict(list)
        self._accepted = False  # the goals are those that the node accepted, not the requests
        self._sharing = False

    def take(self, role: str, now: float, message: Message) -> None:
        try:
            content = STORE.deserialize_cdr(message.data, message.topic.type)
            if role in fields.POSITIONS:
                event = self._position(now, role, content)
            else:
                event = getattr(self, f"_on_{role}")(now, content)
        except InputError:
            raise
        except (SerdeError, ValueError, LookupError):
            self.left_out[f"messages on {message.topic.name} that cannot be decoded"] += 1
        else:
            if event:
                self._events.append(event)

    def mission(self) -> Mission:
        source = f"{self._namespace}/mission"
        if not self._mission:
            raise InputError(f"has no message on {source}; give the mission with --mission")
        try:
            return Mission.from_dict(json.loads(self._mission), f"the mission on {source}")
        except (ValueError, RecursionError) as cause:
            raise InputError(f"{cause}; give the mission with --mission") from None

    def is_of_earlier_release(self) -> bool:
        """A node sends its mission with every default, and 0.1.0 had no `exposure_weight`."""
        try:
            settings = json.loads(self._mission)
            return "learner" in settings and "exposure_weight" not in settings
        except (ValueError, TypeError, RecursionError):
            return False

    def ordered(self, mission: Mission) -> Iterator[Event | Sent]:
        """The events by arrival, with the goals among them.

        The simulator starts a flight by repeating the goal with the stamp of its first pose. Such
        a goal goes just before that pose, whichever of the two was logged first.
        """
        in_force: tuple[float, float] | None = mission.goal.x, mission.goal.y
        stamps = {event.stamp for event in self._events if isinstance(event, Pose)} - {0}
        by_stamp: defaultdict[float, list[NewFlight]] = defaultdict(list)
        by_arrival: list[Event] = []
        path = [(waypoint.x, waypoint.y) for waypoint in mission.waypoints]
        for index, (stamp, goal) in enumerate(self._new_goals()):
            repeated, in_force = goal.goal == in_force, goal.goal
            before, path = path, self._path_of(stamp, goal.now, path if repeated else [])
            # `goal` is latched, so its first message was in force before the recording.
            now = 0.0 if self._accepted and not index else goal.now
            if goal.goal and (path != before or (path and not repeated)):
                places = tuple((x, y, 0.0) for x, y in path)
                by_arrival.append(Waypoints(now, places, (*goal.goal, 0.0), resume=True))
            elif repeated and stamp in stamps:
                by_stamp[stamp].append(goal)
            else:
                by_arrival.append(goal._replace(now=now))
        for event in sorted([*by_arrival, *self._events], key=lambda event: event.now):
            if isinstance(event, Pose):
                yield from (goal._replace(now=event.now) for goal in by_stamp.pop(event.stamp, ()))
            if self._sharing or not isinstance(event, Shared):
                yield event

    def _path_of(self, stamp: float, now: float, otherwise: list[Point]) -> list[Point]:
        """A goal's waypoints have its stamp. Requests with none are told apart by arrival."""
        sent = self._paths.get(stamp)
        return min(sent, key=lambda path: abs(path[0] - now))[1] if sent else otherwise

    def _new_goals(self) -> Iterator[tuple[float, NewFlight]]:
        frame, before = self._source[1] if self._source else "", None
        for stamp, label, goal in self._goals:
            if not self._accepted and frames_differ(label, frame):
                self.left_out[f"goals in the frame '{label}', as the poses are in '{frame}'"] += 1
                continue
            # The node announces its goal again once it knows the frame.
            again = before and before[:2] == (stamp, goal.goal) and (stamp or before[2] != label)
            before = stamp, goal.goal, label
            if not again:
                yield stamp, goal

    def _position(self, now: float, role: str, message: Any) -> Pose | None:
        if (position := fields.to_position(role, message, self.origin)) is None:
            return None
        source = role, fields.frame_of(role, message)
        self._source = self._source or source
        if source == self._source:
            x, y, deviation = position
            return Pose(now, fields.stamp_of(message), x, y, deviation * self.heeds_covariance)
        what = "poses on {} in the frame '{}', as the first came on {} in '{}'"
        self.left_out[what.format(*source, *self._source)] += 1
        return None

    def _on_penalty(self, now: float, message: Any) -> Reading:
        return Reading(now, fields.stamp_of(message), self._reading.value(message))

    def _on_goal_pose(self, now: float, message: Any) -> None:
        header, position = message.header, message.pose.position
        goal = NewFlight(now, (position.x, position.y))
        self._goals.append((to_seconds(header.stamp), header.frame_id, goal))

    def _on_goal(self, now: float, message: Any) -> None:
        self._accepted = True
        self._on_goal_pose(now, message)

    def _on_waypoints(self, now: float, message: Any) -> None:
        places = [(each.pose.position.x, each.pose.position.y) for each in message.poses]
        self._paths[to_seconds(message.header.stamp)].append((now, places))

    def _on_engaged(self, now: float, message: Any) -> Engaged:
        return Engaged(now, message.data)

    def _on_keepout_filter_mask(self, now: float, message: Any) -> Mask:
        info = message.info
        corner, yaw = info.origin.position, to_yaw(info.origin.orientation)
        values = message.data.reshape(info.height, info.width)
        return Mask(now, values, info.resolution, corner.x, corner.y, yaw)

    def _on_sensed_zones(self, now: float, message: Any) -> Shared | None:
        sender = message.layout.dim[0].label if message.layout.dim else ""
        # Only a navigator that shares its own zones listens to the others'.
        if sender and topics.namespace_of(sender) == self._namespace:
            self._sharing = True
            return None
        return Shared(now, message.data.tobytes(), sender or "an unnamed sender")

    def _on_mission(self, now: float, message: Any) -> None:
        self._mission = self._mission or message.data

    def _on_start_memory(self, now: float, message: Any) -> None:
        if self.memory is None:
            self.memory = decode(message.data.tobytes(), "the memory on start_memory")

    def _on_command(self, now: float, message: Any) -> Sent:
        text = {pair.key: pair.value for pair in message.status[0].values}
        heading = float(text["heading"]) if text["status"] == Status.FLYING else None
        return Sent(now, heading, float(text["speed"]), to_seconds(message.header.stamp))

    def _on_heading(self, now: float, message: Any) -> Sent:
        return Sent(now, message.data)

    def _on_cmd_vel(self, now: float, message: Any) -> Sent:
        east, north = message.twist.linear.x, message.twist.linear.y
        speed = math.hypot(east, north)
        return Sent(now, math.atan2(north, east) if speed else None, speed)
