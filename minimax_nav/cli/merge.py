"""`minimax-nav merge`: combine the zones that several vehicles or flights have sensed."""

import argparse
from pathlib import Path


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "memories", nargs="+", type=Path, metavar="MEMORY", help="all with an origin, or none"
    )
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        type=Path,
        metavar="FILE",
        help="gets every pass. An existing file keeps its own passes and motion model; "
        "a new one takes the first MEMORY's motion model",
    )


def run(args: argparse.Namespace) -> int:
    from minimax_nav.guidance.memory_file import load, load_if_present, save

    whole = load(args.memories[0])
    for path in args.memories[1:]:
        whole = whole.merged(load(path, whole))
    if own := load_if_present(args.output, whole):
        whole = own.merged(whole)
    saved = save(args.output, whole)
    print(f"{args.output}: {saved.pass_count:,} passes, {saved.alarm_count:,} with an alarm")
    return 0
