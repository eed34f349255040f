"""`minimax-nav campaign`: one mission, many random worlds."""

import argparse
import json
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from minimax_nav.cli.scenario_options import LEARNERS, add_scenario_options, chosen_scenario, number
from minimax_nav.cli.take_off import check_goal
from minimax_nav.errors import InputError

if TYPE_CHECKING:
    import numpy as np

    from minimax_nav.sim.campaign import Campaign

FOLDER = "worst-worlds"
CLUSTER_WAIT = 10  # s
LABELS = {
    "arrival": "arrival, share of flights",
    "exposure": "exposure, all flights (s)",
    "first_exposure": "exposure, first flight (s)",
    "last_exposure": "exposure, last flight (s)",
    "time": "time, mean flight (s)",
    "longest_time": "time, longest flight (s)",
    "clearance": "clearance, least (m)",
    "lines": "lines flown, share",
    "came_home": "turned home, share",
    "margin": "time to spare, least (s)",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add_scenario_options(parser)
    add = parser.add_argument
    add("--worlds", type=number(int, 1, 2_000_000), default=1000, metavar="N", help="default 1000")
    add(
        "--learner",
        choices=LEARNERS,
        action="append",
        help="repeat to compare; default: the mission's",
    )
    add(
        "--shapes",
        metavar="LIST",
        help="of discs, walls, traps, emitters and field; default: the world's emitters or field, "
        "or else discs,walls,traps",
    )
    add(
        "--detection",
        type=number(float, 0, 1),
        default=1.0,
        metavar="P",
        help="below 1, radars flicker",
    )
    add("--keep-wind", action="store_true", help="do not turn the wind to a random direction")
    add(
        "--worst",
        type=number(int, 0, 1000),
        default=3,
        metavar="N",
        help="worlds to save; default 3",
    )
    add(
        "--save",
        type=Path,
        metavar="FOLDER",
        help=f"new or empty; default {FOLDER}, numbered if taken",
    )
    add("--jobs", type=number(int, 1, 1024), metavar="N", help="processes; default: every core")
    add("--cluster", metavar="ADDRESS", help="a Dask scheduler, as tcp://HOST:PORT")


def run(args: argparse.Namespace) -> int:
    from tqdm import tqdm

    from minimax_nav.sim.campaign import Campaign
    from minimax_nav.sim.summary import CONFIDENCE, share_beyond_worst

    base, seed = chosen_scenario(args)
    shapes = None if args.shapes is None else tuple(map(str.strip, args.shapes.split(",")))
    settings = args.worlds, args.flights, seed, shapes, args.detection, not args.keep_wind
    campaigns = {
        learner: Campaign(base.with_learner(learner), *settings)
        for learner in args.learner or [base.mission.learner]
    }
    check_goal(base)
    folder = _empty_folder(args.save) if args.worst else Path()
    results = {}
    with _backend(args.cluster):
        for learner, campaign in campaigns.items():
            with tqdm(
                total=args.worlds, desc=learner, unit=" worlds", disable=None, leave=False
            ) as bar:
                scores = campaign.fly(jobs=args.jobs or -1, progress=bar.update)
            results[learner] = _result(campaign, scores, args.worst, folder)
    whole = {
        "scenario": base.name,
        "worlds": args.worlds,
        "flights": args.flights,
        "seed": seed,
        "shapes": campaign.kinds,
        "confidence": CONFIDENCE,
        "share_beyond_worst": share_beyond_worst(args.worlds),
        "learners": results,
    }
    print(json.dumps(whole, indent=2) if args.json else "\n".join(_lines(whole)))
    return 0


def _empty_folder(given: Path | None) -> Path:
    """Made before the flights, so that they are not flown in vain. Nothing is overwritten."""
    names = (Path(FOLDER if n == 1 else f"{FOLDER}-{n}") for n in count(1))
    for folder in [given] if given else names:
        if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
            folder.mkdir(parents=True, exist_ok=True)
            return folder
    raise InputError(f"--save is {given}, which is in use; allowed: a new or empty folder")


@contextmanager
def _backend(address: str | None) -> Iterator[None]:
    if address is None:
        yield
        return
    import joblib
    from distributed import Client

    try:
        client = Client(address, timeout=CLUSTER_WAIT)
    except (OSError, ValueError) as cause:
        raise InputError(f"--cluster is {address}; no Dask scheduler answers: {cause}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=CLUSTER_WAIT)
        except TimeoutError:
            raise InputError(f"--cluster is {address}; its scheduler has no workers") from None
        with joblib.parallel_config(backend="dask"):
            yield


def _result(campaign: "Campaign", scores: "np.ndarray", worst: int, folder: Path) -> dict[str, Any]:
    from minimax_nav.sim.summary import fault_counts, measures, worst_worlds

    numbers = worst_worlds(scores, worst)
    saved = [
        {
            "world": number,
            "arrival": float(scores["arrived"][number].mean()),
            "exposure": float(scores["exposure"][number].sum()),
            "scenario": str(scenario.save(folder)[0]),
        }
        for number, scenario in zip(numbers, campaign.scenarios(numbers), strict=True)
    ]
    figures = {name: each._asdict() for name, each in measures(scores).items()}
    return figures | {"faults": fault_counts(scores), "worst_worlds": saved}


def _shown(value: float | None) -> str:
    return "?" if value is None else f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def _lines(whole: dict[str, Any]) -> Iterator[str]:
    yield (
        f"{whole['scenario']}: {whole['worlds']:,} worlds of {', '.join(whole['shapes'])}; "
        f"{whole['flights']} flights in each; seed {whole['seed']}"
    )
    for learner, result in whole["learners"].items():
        yield f"\n{'learner ' + learner:28}{'mean':30}{'p99':26}worst"
        for name, label in ((name, LABELS[name]) for name in LABELS if name in result):
            mean, p99 = (
                "{} [{}, {}]".format(
                    *map(_shown, (result[name][key], *result[name][f"{key}_interval"]))
                )
                for key in ("mean", "p99")
            )
            yield f"{label:28}{mean:29} {p99:25} {_shown(result[name]['worst'])}"
        faults = (f"{name.replace('_', ' ')} {n}" for name, n in result["faults"].items())
        yield "flights with a fault: " + ", ".join(faults)
        for saved in result["worst_worlds"]:
            yield (
                f"arrival {saved['arrival']:.0%}, exposure {_shown(saved['exposure'])} s: "
                f"minimax-nav fly {shlex.quote(saved['scenario'])} --flights {whole['flights']}"
            )
    confidence, beyond = whole["confidence"], whole["share_beyond_worst"]
    yield f"\nA world is one sample. Intervals are at {confidence:.0%}; ? needs more worlds."
    yield f"At that confidence, up to {beyond:.2%} of such worlds may be worse than the worst."
