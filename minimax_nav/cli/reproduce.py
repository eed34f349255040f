"""`minimax-nav reproduce`: rerun an experiment, and print the published figures beside ours."""

import argparse
import json
import sys
import textwrap
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from minimax_nav.cli.outputs import check_outputs
from minimax_nav.cli.scenario_options import number
from minimax_nav.papers import Table

EXPERIMENTS = {
    "replacement": "Table 1 of 1998",
    "uav": "Figures 2 to 5 of 2003",
    "risk": "Figure 1 of 2003",
    "aggregation": "Figure 6 of 2003",
    "learners": "the printed learner beside the flight learner",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    names = "; ".join(f"{name}: {summary}" for name, summary in EXPERIMENTS.items())
    add("name", choices=EXPERIMENTS, metavar="NAME", help=names)
    add("--seed", type=number(int, 0, 2**31 - 1), default=0, help="default: 0")
    add("--json", action="store_true", help="print the figures as JSON, and draw only if asked")
    add("--picture", type=Path, metavar="FILE.png", help="default: reproduce-NAME.png")


def run(args: argparse.Namespace) -> int:
    check_outputs(args)
    result = import_module(f"minimax_nav.papers.{args.name}").run(args.seed)
    if args.json:
        print(json.dumps(result.figures, indent=2, allow_nan=False))
    else:
        notes = (textwrap.fill(note, 96) for note in result.notes)
        print(result.title, _aligned(result.table), *notes, sep="\n\n")
    sys.stdout.flush()
    if args.picture or (not args.json and find_spec("matplotlib")):
        path = args.picture or Path(f"reproduce-{args.name}.png")
        result.draw(path)
        print(f"wrote {path}", file=sys.stderr)
    elif not args.json:
        print("for the picture: from the checkout, pip install '.[report]'", file=sys.stderr)
    return 0


def _aligned(table: Table) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in table
    )
