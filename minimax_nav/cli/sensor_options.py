"""`--above` and `--below`: a sensor's threshold, given without editing the mission."""

import argparse


def add_thresholds(parser: argparse.ArgumentParser) -> None:
    group = parser.add_mutually_exclusive_group()
    for side in ("above", "below"):
        group.add_argument(
            f"--{side}", metavar="N", help=f"readings {side} N are in a zone; replaces `sensor`'s"
        )


def thresholds(args: argparse.Namespace) -> dict[str, str]:
    """As overrides of a mission."""
    for side in ("above", "below"):
        if (threshold := getattr(args, side)) is not None:
            return {"sensor.threshold": threshold, "sensor.danger": side}
    return {}
