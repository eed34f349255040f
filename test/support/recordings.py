"""Simulated runs, and bags made from them with changes."""

from dataclasses import replace
from functools import cache

from rosbags.rosbag2 import CompressionFormat, StoragePlugin, Writer

from minimax_nav import Mission, Navigator
from minimax_nav.guidance.events import NewFlight, Pose, Reading
from minimax_nav.recording.bag_log import STORE
from minimax_nav.recording.writer import messages_of
from minimax_nav.sim.flights import each_flight
from minimax_nav.sim.record import Run
from minimax_nav.sim.scenario import Scenario
from minimax_nav.sim.world import World

MISSION = {
    "area": {"x": [0, 200], "y": [0, 200]},
    "goal": {"x": 180, "y": 180, "radius": 12},
    "speed": 8,
}
WORLD = {
    "start": [20, 20],
    "radars": [{"x": 100, "y": 100, "radius": 28}],
    "wind": [1, -0.5],
    "gust": 0.5,
    "position_noise": 0.2,
}
# Changes for `flown`: a fixed wing, with room to circle its goal.
PLANE = {
    "area": {"x": [-60, 260], "y": [-60, 260]},
    "sample_time": 0.5,
    "vehicle": {"turn_rate": 40},
    "world": {"vehicle": {"stops": False, "turn_rate": 40}},
}


def mission(**changes):
    return Mission.from_dict(MISSION | changes)


def flown(flights=3, *, name="test", world=None, memory=None, epoch=0.0, **changes):
    """A run, and the navigator that flew it."""
    scenario = Scenario(name, mission(**changes), World.from_dict(WORLD | (world or {})))
    navigator = Navigator(scenario.mission, memory, epoch=epoch)
    records = tuple(each_flight(navigator, scenario, flights, 7))
    return Run(scenario, 7, records, memory, epoch), navigator


@cache
def usual_run():
    return flown()[0]


def samples(run):
    return sum(len(flight.times) for flight in run.flights)


def messages(run=None, only=None, namespace=""):
    """A run's (topic, time, message), to be changed and then written."""
    return [
        (f"{namespace}/{role}", time, message)
        for role, time, message in messages_of(run or usual_run())
        if only is None or role in only.split()
    ]


def write_bag(folder, entries, storage="mcap", compression=None):
    """Write a rosbag2 folder, and return its storage file."""
    writer = Writer(folder, version=8, storage_plugin=StoragePlugin[storage.upper()])
    if compression:
        writer.set_compression(compression, CompressionFormat.ZSTD)
    with writer:
        links = {}
        for topic, time, message in sorted(entries, key=lambda entry: entry[1]):
            kind = message.__msgtype__
            if topic not in links:
                links[topic] = writer.add_connection(topic, kind, typestore=STORE)
            writer.write(links[topic], round(time * 1e9), STORE.serialize_cdr(message, kind))
    return next(path for path in folder.iterdir() if path.name != "metadata.yaml")


def offset_of_pose(file, number):
    """Where an uncompressed bag of the usual run holds that pose, whatever lies round it."""
    message = messages(only="pose")[number][2]
    return file.read_bytes().rindex(STORE.serialize_cdr(message, message.__msgtype__))


def pilot_rows(speed=8.0):
    """Time, x, y and penalty of a flight due east, straight through the radar."""
    track = [(second, 4 + speed * second) for second in range(int(190 / speed))]
    return [(time, x, 100.5, float(abs(x - 100) < 28)) for time, x in track]


def as_events(recording):
    """A recording of surveys, with every pose and reading as an event for a runtime."""
    events = []
    for survey in recording.surveys:
        events += [NewFlight(float(survey.stamps[0]))] * bool(events)
        for pose, now in enumerate(survey.stamps.tolist()):
            own = survey.readings[survey.owners == pose].tolist()
            events += [Reading(now, now, value) for value in own]
            events.append(Pose(now, now, *survey.places[pose].tolist()))
    return replace(recording, events=events, surveys=())


def write_csv(path, rows, header="time,x,y,penalty"):
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n")
    return path
