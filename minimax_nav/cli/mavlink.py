"""`minimax-nav mavlink`: steer an autopilot until SIGINT or SIGTERM."""

import argparse
import logging
import time
from contextlib import ExitStack
from dataclasses import MISSING
from pathlib import Path

from minimax_nav.cli.sensor_options import add_thresholds, thresholds
from minimax_nav.mavlink.settings import LinkSettings
from minimax_nav.mission.mission import Mission
from minimax_nav.settings import describe, parse
from minimax_nav.signals import abandonable, finished, signals_caught


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("mission", type=Path, metavar="MISSION", help="the mission file")
    parser.add_argument("--memory", type=Path, metavar="FILE", help="load it, and save to it")
    parser.add_argument(
        "--record", default="", metavar="FILE.mcap", help="record for replay; a folder will do too"
    )
    add_thresholds(parser)
    for entry in describe(LinkSettings):
        option, required = "--" + entry.name.replace("_", "-"), entry.default is MISSING
        default = "" if entry.default is None else f"{entry.default} {entry.rule.unit}".strip()
        parser.add_argument(
            option,
            required=required,
            default=argparse.SUPPRESS,
            action=argparse.BooleanOptionalAction if entry.kind is bool else "store",
            help=entry.rule.doc + ("" if required or not default else f" (default: {default})"),
        )


def run(args: argparse.Namespace) -> int:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("minimax_nav").setLevel(logging.INFO)
    given = {entry.name for entry in describe(LinkSettings)} & vars(args).keys()
    settings = parse(LinkSettings, {name: getattr(args, name) for name in given}, "options")
    with signals_caught(), ExitStack() as ending:
        with abandonable():
            mission = Mission.load(args.mission, thresholds(args))
            from minimax_nav.mavlink.session import Session, check_memory_is_placed
            from minimax_nav.recording.live import live_runtime

            log = logging.getLogger(__name__)
            for sentence in () if settings.autopilot_mission else mission.left_out:
                log.warning(sentence)
            if mission.zones:
                mission.zones.announce(log, mission.exemplars, mission.margin, time.time())
            check_memory_is_placed(mission, args.memory)
            runtime = ending.enter_context(live_runtime(mission, args.memory, args.record))
        session = Session(runtime, settings)
        ending.callback(session.close)
        while not finished():
            session.poll()
            session.wait()
    return 1 if runtime.keeper and runtime.keeper.problem else 0
