"""Run the benchmarks, and print a Markdown table for each: `python -m benchmarks [NAME...]`."""

import argparse
import pkgutil
from importlib import import_module

import benchmarks
from benchmarks.measure import Row

SUPPORT = {"__main__", "ablations", "conditions", "flight_logs", "measure", "peers", "stepper"}


def shown(value: float, unit: str) -> str:
    if unit == "s" and value < 1:
        value, unit = (value * 1e3, "ms") if value >= 1e-3 else (value * 1e6, "µs")
    return f"{value:,.0f} {unit}".strip() if value >= 1000 else f"{value:.3g} {unit}".strip()


def line(row: Row) -> str:
    peer = ratio = target = ""
    if row.peer is not None and row.ratio is not None:
        peer, ratio = f"{row.peer_name}: {shown(row.peer, row.unit)}", shown(row.ratio, "") + "×"
        if row.target is not None:
            target = f"{row.target:.3g}×" + ("" if row.ratio >= row.target else " **missed**")
    return f"| {row.work} | {shown(row.ours, row.unit)} | {peer} | {ratio} | {target} |"


def main() -> None:
    names = sorted({module.name for module in pkgutil.iter_modules(benchmarks.__path__)} - SUPPORT)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="of " + ", ".join(names))
    for name in parser.parse_args().names or names:
        if name not in names:
            parser.error(f"no benchmark {name}; allowed: {', '.join(names)}")
        print(f"\n## {name}\n\n| Work | Ours | Peer | Ratio | Target |\n|---|---|---|---|---|")
        for row in import_module(f"benchmarks.{name}").run():
            print(line(row), flush=True)


if __name__ == "__main__":
    main()
