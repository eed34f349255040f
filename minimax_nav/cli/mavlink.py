"""`minimax-nav mavlink`: steer an autopilot until SIGINT or SIGTERM."""

import argparse
import logging
import time
from contextlib import ExitStack
from dataclasses import MISSING
from pathlib import Path

from minimax_nav.mavlink.settings import LinkSettings
from minimax_nav.mission.mission import Mission
from minimax_nav.settings import describe, parse
from minimax_nav.signals import abandonable, finished, signals_caught


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("mission", type=Path, metavar="MISSION", help="the mission file")
    parser.add_argument("--memory", type=Path, metavar="FILE", help="load it, and save to it")
    for entry in describe(LinkSettings):
        option, required = "--" + entry.name.replace("_", "-"), entry.default is MISSING
        default = f"{entry.default} {entry.rule.unit}".strip()
        parser.add_argument(
            option,
            required=required,
            default=argparse.SUPPRESS,
            action=argparse.BooleanOptionalAction if entry.kind is bool else "store",
            help=entry.rule.doc + ("" if required else f" (default: {default})"),
        )


def run(args: argparse.Namespace) -> int:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("minimax_nav").setLevel(logging.INFO)
    given = {entry.name for entry in describe(LinkSettings)} & vars(args).keys()
    settings = parse(LinkSettings, {name: getattr(args, name) for name in given}, "options")
    with signals_caught(), ExitStack() as ending:
        with abandonable():
            mission = Mission.load(args.mission)
            from minimax_nav.guidance.feed import Feed
            from minimax_nav.guidance.memory_file import MemoryKeeper
            from minimax_nav.guidance.navigator import Navigator
            from minimax_nav.mavlink.session import Session, check_memory_is_placed

            check_memory_is_placed(mission, args.memory)
            keeper = MemoryKeeper(args.memory, mission) if args.memory else None
            navigator = Navigator(mission, keeper.loaded if keeper else None, epoch=time.time())
        session = Session(Feed(navigator), settings)
        if keeper:
            ending.callback(keeper.close, navigator)
        ending.callback(session.close)
        while not finished():
            now = session.poll()
            if keeper:
                keeper.tend(now, navigator, session.link.command)
            session.wait()
    return 1 if keeper and keeper.problem else 0
