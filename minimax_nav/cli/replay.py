"""`minimax-nav replay`: learn from a recording, and check its commands against today's."""

import argparse
import json
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

from minimax_nav.cli.outputs import check_outputs
from minimax_nav.cli.sensor_options import add_thresholds, thresholds
from minimax_nav.errors import InputError
from minimax_nav.recording.formats import files_in, has_logs, is_bag, is_journal, log_format
from minimax_nav.recording.selector import Selector
from minimax_nav.settings import overridden

if TYPE_CHECKING:
    from minimax_nav.mapping.memory import Memory
    from minimax_nav.mission.mission import Mission
    from minimax_nav.recording.recording import Recording
    from minimax_nav.recording.replay import Replay
    from minimax_nav.sim.record import Flight


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "recordings",
        type=Path,
        nargs="+",
        metavar="RECORDING",
        help="a rosbag2 folder, an .mcap, .db3 or CSV file; or any number of .ulg, .bin and .tlog "
        "files, or folders of them",
    )
    add(
        "--mission",
        help="a mission file or a shipped scenario; default: the recording's own, or one made "
        "from the track",
    )
    add("--memory", type=Path, metavar="FILE", help="add what is learned to this memory file")
    add(
        "--start-memory",
        type=Path,
        metavar="FILE",
        help="what the navigator knew at the start, only read; default: the recording's own",
    )
    add("--report", type=Path, metavar="FILE.html", help="write an animated page")
    add("--picture", type=Path, metavar="FILE.png", help="write the tracks and the cost-to-go")
    add("--pilot", action="store_true", help="someone else flew: ignore any recorded commands")
    add("--namespace", help="the vehicle to replay, if the bag has several")
    add(
        "--topic",
        type=_renaming,
        action="append",
        default=[],
        metavar="ROLE=NAME",
        help="a remapped topic, as in pose=/mavros/local_position/pose; may be repeated",
    )
    add(
        "--reading",
        action="append",
        default=[],
        metavar="NAME.field",
        help="the sensor, in place of `penalty`: a field as in GPS.NSats, or a CSV's column; "
        "may be repeated for logs of several kinds",
    )
    add_thresholds(parser)
    add("--json", action="store_true", help="print JSON in place of text")


def _renaming(text: str) -> tuple[str, str]:
    role, _, name = text.replace(":=", "=").partition("=")
    if not name:
        raise argparse.ArgumentTypeError(f"is {text!r}; allowed: ROLE=NAME, as in pose=/my/pose")
    return role, name


def run(args: argparse.Namespace) -> int:
    logs = filter(log_format, files_in(args.recordings))
    inputs = [*args.recordings, *logs, args.mission, args.memory, args.start_memory]
    check_outputs(args, inputs)
    from minimax_nav.guidance.memory_file import load_if_present

    recording = _read(args)
    check_outputs(args, recording.mission.files)
    kept = load_if_present(args.memory, recording.mission) if args.memory else None

    from minimax_nav.recording.replay import replay
    from minimax_nav.report.page import write_page
    from minimax_nav.report.story import History, Story

    history = History.of_recording(recording)
    result = replay(recording, args.pilot, history.watch if args.report else None)
    if args.memory:
        _save(args.memory, result, kept)
    if args.report:
        write_page(args.report, Story.of_replay(result), history)
    if args.picture:
        from minimax_nav.report.picture import draw_story

        draw_story(args.picture, Story.of_replay(result))
    written = [str(path) for path in (args.memory, args.report, args.picture) if path]
    print(_as_json(result) if args.json else _as_text(result, written))
    return 1 if result.comparison.failed else 0


def _read(args: argparse.Namespace) -> "Recording":
    from minimax_nav.guidance.memory_file import load
    from minimax_nav.mission.mission import Mission
    from minimax_nav.sim.scenario import find

    paths = args.recordings
    for path in paths:
        path.stat()
    mission = Mission.load(find(args.mission)[0], thresholds(args)) if args.mission else None
    if any(map(has_logs, paths)):
        from minimax_nav.recording.autopilot.logs import read_logs

        readings = [Selector.parse(text) for text in args.reading]
        recording = read_logs(paths, readings, time.time(), mission, thresholds(args))
    elif len(paths) > 1 or len(args.reading) > 1:
        raise InputError(
            f"{paths[0]}: is not a .ulg, .bin or .tlog file, so it is replayed by itself, with "
            "one --reading at most"
        )
    else:
        recording = _read_one(paths[0], mission, next(iter(args.reading), None), args)
    if args.start_memory:
        return replace(recording, memory=load(args.start_memory, recording.mission))
    return recording


def _read_one(
    path: Path, mission: "Mission | None", reading: str | None, args: argparse.Namespace
) -> "Recording":
    from minimax_nav.mission.mission import Mission

    if is_journal(path):
        from minimax_nav.recording.journal import read_journal

        if reading:
            raise InputError(f"{path}: holds only one sensor, so --reading cannot choose another")
        recording = read_journal(path, mission)
    elif is_bag(path):
        from minimax_nav.recording.bag_log import read_bag

        selector = Selector.parse(reading) if reading else None
        recording = read_bag(path, mission, args.namespace, dict(args.topic), selector)
    else:
        from minimax_nav.recording.csv_log import read_csv

        return read_csv(path, mission, time.time(), reading, thresholds(args), args.pilot)
    if mission is None and (given := thresholds(args)):
        data = overridden(recording.mission.to_dict(), given)
        return replace(recording, mission=Mission.from_dict(data))
    return recording


def _save(path: Path, result: "Replay", kept: "Memory | None") -> None:
    from minimax_nav.guidance.memory_file import save
    from minimax_nav.recording.repeats import without_copies, without_repeats

    learned = result.memory()
    if kept and result.recording.is_dated:
        learned = without_repeats(learned, kept)
    elif kept and result.recording.is_survey:
        learned = without_copies(learned, kept)
    if kept:
        # The file stays its own vehicle's, whose motion may rest on many more flights than this.
        owner = learned.vehicle_id if kept.vehicle_id is None else kept.vehicle_id
        learned = replace(learned, vehicle=learned.vehicle | kept.vehicle, vehicle_id=owner)
    save(path, learned)


def _totals(result: "Replay") -> dict[str, int]:
    memory = result.memory()
    return {
        "poses": result.poses,
        "spots": memory.pass_count,
        "spots_with_penalty": memory.alarm_count,
    }


def _as_json(result: "Replay") -> str:
    recording = result.recording
    content = {
        **_totals(result),
        "learned_motion": result.learned_motion,
        "commands_compared": result.comparison.compared,
        "commands_different": len(result.comparison.differences),
        "earlier_release": result.comparison.earlier_release,
        "notes": result.notes,
        "flights": [
            _scores(flight, recording.has_task) | ({"log": label} if label else {})
            for flight, label in zip_longest(result.flights, recording.labels)
        ],
    }
    if not recording.has_task:
        made = recording.mission.to_dict()
        content |= {name: made[name] for name in ("origin", "area")}
    return json.dumps(content, indent=2)


def _scores(flight: "Flight", has_task: bool) -> dict[str, object]:
    names = "arrived time exposure length bound setback left_area entered_known_zone clearance"
    names += " waypoint skipped lines returning margin"
    summary = flight.summary()
    if not has_task:
        summary |= dict.fromkeys(("arrived", "left_area", "entered_known_zone"))
    return {name: summary[name] for name in names.split()} | {"unmeasured": flight.unmeasured}


def _table(result: "Replay") -> Iterator[str]:
    recording = result.recording
    if recording.has_task:
        yield "flight  arrived    time/s  exposure/s  clearance/m"
    else:
        yield "flight    time/s  exposure/s    length/m"
    for number, (flight, label) in enumerate(zip_longest(result.flights, recording.labels), 1):
        scores = f"{flight.time:8.1f}  {flight.exposure_in_words(f'{flight.exposure:.2f}'):>10}"
        if recording.has_task:
            scores = f"{'yes' if flight.arrived else 'no':>7}  {scores}  {flight.clearance:11.2f}"
        else:
            scores += f"  {flight.length:10.0f}"
        piloted = result.steered and not any(command.speed for command in flight.commands)
        remarks = filter(None, ["; ".join(flight.breaches).upper(), label, "not steered" * piloted])
        yield "  ".join([f"{number:6}", scores, *remarks, "; ".join(flight.tour_notes())]).rstrip()
    if not recording.has_task and (origin := recording.mission.origin):
        yield (
            f"From the track: origin {{lat: {origin.lat}, lon: {origin.lon}}}, "
            f"area {recording.mission.area}."
        )


def _as_text(result: "Replay", written: list[str]) -> str:
    totals = _totals(result)
    sources = ", ".join(result.recording.sources.values())
    lines = [
        f"Read {totals['poses']:,} poses, from {sources}.",
        *_table(result),
        *result.notes,
        str(result.comparison),
        "It knows {spots:,} passes, {spots_with_penalty:,} with an alarm.".format(**totals),
    ]
    if not result.learned_motion:
        lines.append("No motion is learned, as the vehicle was not flying the replay's commands.")
    return "\n".join(lines + [f"Wrote {path}" for path in written])
