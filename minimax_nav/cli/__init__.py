"""The `minimax-nav` command. A subcommand is a module with `configure(parser)` and `run(args)`."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from minimax_nav.errors import InputError

COMMANDS = {
    "fly": "fly simulated flights, learning from one to the next",
    "plan": "check a mission before flight, and show its route",
    "campaign": "fly a mission through many random worlds",
    "replay": "learn from a recorded flight, and compare its commands",
    "memory": "list, export or delete the zones that were learned",
    "merge": "combine memory files",
    "mavlink": "steer an autopilot over MAVLink",
    "reproduce": "rerun an experiment of the two papers",
    "compile": "compile the kernels now, so that no start has to",
}
EXTRAS = {
    "shapely": "zones",
    "pyproj": "zones",
    "PIL": "zones",
    "pymavlink": "mavlink",
    "serial": "mavlink",
    "matplotlib": "report",
    "rosbags": "replay",
    "mcap": "replay",
    "pyulog": "replay",
    "joblib": "campaign",
    "tqdm": "campaign",
    "scipy": "campaign",
    "distributed": "cluster",
    "lz4": "replay",
    "backports": "replay",
    "gymnasium": "gym",
    "rclpy": "ros",
}


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    """Only the chosen subcommand's module is imported."""
    parser = argparse.ArgumentParser(
        prog="minimax-nav", description="Steer a UAV round zones that it was not told about."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
        )
        if name == chosen:
            module = import_module(f"{__name__}.{name}")
            module.configure(command)
            command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        args = _parser(words[0] if words else None).parse_args(words)
        return int(args.run(args))
    except InputError as error:
        problem = str(error)
    except BrokenPipeError:
        return 141
    except OSError as error:
        problem = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except ModuleNotFoundError as error:
        package = (error.name or "").partition(".")[0]
        if package not in EXTRAS:
            raise
        problem = f"this needs {package}: from the checkout, pip install '.[{EXTRAS[package]}]'"
    except KeyboardInterrupt:
        return 130
    print(f"minimax-nav: {problem}", file=sys.stderr)
    return 2
