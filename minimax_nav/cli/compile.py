"""`minimax-nav compile`: store the navigator's kernels in the install, for every user of it."""

import argparse
from importlib import import_module
from pathlib import Path

from minimax_nav.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--into",
        type=Path,
        metavar="FOLDER",
        help="store them in the copy of the package that is in this folder, as a build does",
    )


def run(args: argparse.Namespace) -> int:
    import minimax_nav
    from minimax_nav.jit import FILES

    package = Path(minimax_nav.__file__).parent
    if args.into:
        package = args.into / package.name
        if not package.is_dir():
            raise InputError(f"{args.into} holds no copy of {package.name}")
    import_module("minimax_nav.guidance.navigator")
    stored = sum(file.install(args.into) for file in FILES)
    if not FILES or stored < len(FILES):
        raise InputError(
            f"{len(FILES) - stored or 'the'} kernels could not be stored: this needs to write "
            f"to {package}, and numba's compiler switched on"
        )
    print(f"{stored} kernels are ready in {package}")
    return 0
