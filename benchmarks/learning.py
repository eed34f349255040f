"""How well the navigator learns, beside its peers. docs/results.md has the method.

`python -m benchmarks.learning --help` shows how to run a part, a smaller size or another seed.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from benchmarks.__main__ import line, shown
from benchmarks.ablations import ABLATIONS, MEASURES, SETTLED, cost, fly_both
from benchmarks.conditions import CONDITIONS, METRES, VEHICLES, WINDY
from benchmarks.conditions import campaign as made
from benchmarks.measure import Row
from benchmarks.peers import QLearner, Replanner, shortest_route
from minimax_nav import Memory, Mission, Navigator
from minimax_nav.sim.campaign import Campaign
from minimax_nav.sim.flights import Pilot, each_flight
from minimax_nav.sim.layouts import KINDS
from minimax_nav.sim.record import Flight
from minimax_nav.sim.scenario import Scenario
from minimax_nav.sim.summary import fault_counts, faulty

STEADY = ("calm", "wind", "flicker", "field")  # the peers take any reading at its word


def _paper(mission: Mission) -> Pilot:
    return Navigator(mission.changed(learner="paper"))


# Each peer is credited with its best setting for the condition.
PEERS: dict[str, list[Callable[[Mission], Pilot]]] = {
    "replanner": [partial(Replanner, inflation=cells) for cells in (1, 2, 3, 4)],
    "Q-learning": [partial(QLearner, rate=rate) for rate in (0.5, 1.0)],
    "paper": [_paper],
}


def _each(work: Callable[[Scenario], Any], scenarios: Sequence[Scenario]) -> list[Any]:
    return list(joblib.Parallel(-1)(map(joblib.delayed(work), scenarios)))


def _figures(scores: np.ndarray, shortest: np.ndarray, speed: float) -> dict[str, float]:
    exposure, length = scores["exposure"], scores["length"] / shortest[:, None]
    return {
        "Regret": cost(scores).sum() / (scores.shape[1] * shortest.sum() / speed) - 1,
        "Arrived, %": 100 * scores["arrived"].mean(),
        "Left area, %": 100 * scores["left_area"].mean(),
        "Exposure, s": exposure.sum(axis=1).mean(),
        "flight 1": exposure[:, 0].mean(),
        "Clean 6-10, %": 100 * (exposure[:, SETTLED] == 0).mean(),
        "Length 1": length[:, 0].mean(),
        "Length 6-10": length[:, SETTLED].mean(),
    }


def _ratio(over: np.ndarray, under: np.ndarray) -> str:
    """Of two totals over the same worlds, with a 95% interval from resampling the worlds."""
    drawn = np.random.default_rng(0).integers(len(over), size=(4000, len(over)))
    low, high = np.percentile(over[drawn].sum(axis=1) / under[drawn].sum(axis=1), [2.5, 97.5])
    return f"{over.sum() / under.sum():.3f} ({low:.3f} to {high:.3f})"


def _fleet_exposures(scenario: Scenario) -> list[float]:
    """Of four vehicles that fly once each, one after another: sharing, and not."""
    totals = []
    for sharing in (True, False):
        sent: list[Memory] = []
        total = 0.0
        for vehicle in range(4):
            navigator = Navigator(scenario.mission)
            for memory in sent if sharing else ():
                navigator.absorb(memory)
            total += next(
                each_flight(navigator, scenario, 1, scenario.world.seed ^ vehicle)
            ).exposure
            sent.append(navigator.memory())
        totals.append(total)
    return totals


def _with_zones_known(scenario: Scenario) -> Scenario:
    """The world's radars become the mission's known zones."""
    zones = [
        {"polygon": radar.polygon}
        if radar.polygon
        else {"x": radar.x, "y": radar.y, "radius": radar.radius}
        for radar in scenario.world.radars
    ]
    mission = Mission.from_dict(scenario.mission.to_dict() | {"known_zones": zones})
    return replace(scenario, mission=mission, world=replace(scenario.world, radars=()))


def _four_flights(scenario: Scenario) -> list[Flight]:
    flights = each_flight(Navigator(scenario.mission), scenario, 4)
    return [replace(flight, commands=()) for flight in flights]


@dataclass
class Study:
    """Each part yields the rows that have a target, and adds its detail to `tables`."""

    scale: float = 1.0
    seed: int = 0
    conditions: Sequence[str] = tuple(CONDITIONS)
    save: Path | None = None
    tables: dict[str, list[dict[str, Any]]] = field(default_factory=dict)

    def _sized(self, campaign: Campaign, worlds: int) -> Campaign:
        return replace(campaign, worlds=max(round(worlds * self.scale), len(KINDS)), seed=self.seed)

    def _campaigns(self, worlds: dict[str, int]) -> Iterator[tuple[str, Campaign]]:
        chosen = (name for name in worlds if name in self.conditions)
        return ((name, self._sized(CONDITIONS[name], worlds[name])) for name in chosen)

    def _note(self, table: str, row: dict[str, Any]) -> None:
        self.tables.setdefault(table, []).append(row)

    def _keep(self, label: str, scenario: Scenario) -> None:
        if self.save:
            self.save.mkdir(parents=True, exist_ok=True)
            replace(scenario, name=f"{label}-{scenario.name}").save(self.save)

    def peers(self) -> Iterator[Row]:
        for name, campaign in self._campaigns(dict.fromkeys(STEADY, 60)):
            shortest = np.array(_each(shortest_route, campaign.scenarios(range(campaign.worlds))))
            mission = campaign.base.mission
            ours = _figures(campaign.fly(), shortest, mission.speed)
            self._note("Against the peers", {"Condition": name, "Pilot": "navigator"} | ours)
            on_20 = replace(campaign.base, mission=mission.changed(grid=(20, 20)))
            for peer, settings in PEERS.items():
                scores = (replace(campaign, base=on_20).fly(make) for make in settings)
                tried = (_figures(each, shortest, mission.speed) for each in scores)
                best = min(tried, key=lambda figures: figures["Regret"])
                self._note("Against the peers", {"Condition": name, "Pilot": peer} | best)
                yield Row(f"{name}: regret", ours["Regret"], "", peer, best["Regret"], 2)

    def parts(self) -> Iterator[Row]:
        for part, ablation in ABLATIONS.items():
            for name, campaign in self._campaigns({ablation.condition: ablation.worlds}):
                sized = ablation._replace(worlds=campaign.worlds)
                whole, reduced = fly_both(part, sized, self.seed)
                where = name + ", new trips" * ablation.tour
                row = {"Off": part, "Condition": where, "Worlds": campaign.worlds}
                row |= {key: _ratio(of(reduced), of(whole)) for key, of in MEASURES.items()}
                self._note("With one part off, over the whole learner", row)
        yield from ()

    def worst_case(self) -> Iterator[Row]:
        for name, campaign in self._campaigns({"gusts": 120, "plane": 120}):
            pilots = (partial(Navigator, without=w) for w in ((), ["worst_case"]))
            ours, nominal = (campaign.fly(make)[:, SETTLED] for make in pilots)
            row: dict[str, Any] = {"Condition": name, "Worlds": campaign.worlds}
            for label, key, target in (("Exposure", "exposure", 2), ("Time", "time", 1 / 1.1)):
                a, b = ours[key].sum(axis=1), nominal[key].sum(axis=1)
                row |= {f"{label}, s": a.mean(), f"Nominal {key}, s": b.mean()}
                row[f"{label} over nominal"] = _ratio(a, b)
                yield Row(f"{name}: {key}, flights 6-10", a.mean(), "", "nominal", b.mean(), target)
            self._note("The worst case, in flights 6 to 10", row)

    def bound(self) -> Iterator[Row]:
        slacks = []
        sizes = {"calm": 270, "wind": 270, "flicker": 270, "field": 200, "gusts": 120, "plane": 120}
        for name, campaign in self._campaigns(sizes):
            scores = campaign.fly()
            # The first flight in a world meets its weather for the first time.
            counts = ~scores["detected"] & (np.arange(campaign.flights) > 0)
            late = counts & (scores["time"] > scores["bound"])
            wrong = (faulty(scores) | late).any(axis=1)
            for scenario in campaign.scenarios(np.flatnonzero(wrong).tolist()):
                self._keep(name, scenario)
            slacks.append(slack := (scores["bound"] / scores["time"])[counts])
            faults = fault_counts(scores)
            row = {
                "Condition": name,
                "Flights": scores.size,
                "Out of time": faults["out_of_time"],
                "Left area": faults["left_area"],
                "Met nothing new": len(slack),
                "of those, late": int(late.sum()),
                "with a setback": int(scores["setback"][counts].sum()),
                "Bound / time: least": slack.min(),
                "median": np.median(slack),
            }
            self._note("The bound", row)
        slack = np.concatenate(slacks)
        work = f"Late, of {len(slack):,} flights that met nothing new"
        yield Row(work, 100 * (slack < 1).mean(), "%", "allowed", 0.1, 1)
        yield Row("Their median bound over their time", np.median(slack), "", "allowed", 1.25, 1)

    def sharing(self) -> Iterator[Row]:
        for name, campaign in self._campaigns(dict.fromkeys(STEADY, 60)):
            scenarios = campaign.scenarios(range(campaign.worlds))
            shared, alone = np.mean(_each(_fleet_exposures, scenarios), axis=0)
            yield Row(f"{name}: exposure of four that share", shared, "s", "alone", alone, 2)

    def zones(self) -> Iterator[Row]:
        for (name, vehicle), worlds in zip(VEHICLES.items(), (250, 60, 60), strict=True):
            campaign = self._sized(made(METRES, 1.0, **WINDY, vehicle=vehicle), worlds)
            scenarios = [_with_zones_known(s) for s in campaign.scenarios(range(campaign.worlds))]
            faults = np.array(
                [
                    [(f.entered_known_zone, f.left_area, not f.arrived) for f in flights]
                    for flights in _each(_four_flights, scenarios)
                ]
            )
            for number in np.flatnonzero(faults.any(axis=(1, 2))):
                self._keep(f"zones-{name.split()[0]}", scenarios[number])
            entered, left, late = faults.sum(axis=(0, 1)).tolist()
            row = {"Vehicle": name, "Flights": 4 * len(faults), "Entered a zone": entered}
            row |= {
                "on a first flight": int(faults[:, 0, 0].sum()),
                "Left area": left,
                "Out of time": late,
            }
            self._note("Among known zones", row)
            yield Row(
                f"{name}: entries into known zones in {row['Flights']:,} flights", entered, ""
            )

    def run(self, parts: Sequence[str] = ()) -> Iterator[Row]:
        for part in parts or STUDIES:
            yield from getattr(self, part)()
        for title, rows in self.tables.items():
            print(f"\n### {title}\n\n| {' | '.join(rows[0])} |\n{'|---' * len(rows[0])}|")
            for row in rows:
                cells = (v if isinstance(v, str) else shown(v, "") for v in row.values())
                print(f"| {' | '.join(cells)} |")


STUDIES = ("peers", "parts", "worst_case", "bound", "sharing", "zones")


def run() -> Iterator[Row]:
    return Study().run()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--study", action="append", choices=STUDIES, help="may be repeated; default: all")
    add("--condition", action="append", choices=CONDITIONS, help="may be repeated; default: all")
    add("--scale", type=float, default=1.0, help="share of the usual number of worlds")
    add("--seed", type=int, default=0)
    add("--save", type=Path, metavar="FOLDER", help="save each world where the navigator fails")
    args = parser.parse_args()
    study = Study(args.scale, args.seed, args.condition or tuple(CONDITIONS), args.save)
    for row in study.run(args.study):
        print(line(row), flush=True)


if __name__ == "__main__":
    main()
