"""How well the navigator learns, beside its peers. docs/results.md has the method.

`python -m benchmarks.learning --help` shows how to run a part, a smaller size or another seed.
"""

import argparse
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from benchmarks.__main__ import line, shown
from benchmarks.measure import Row
from benchmarks.peers import QLearner, Replanner, shortest_route
from minimax_nav import Memory, Mission, Navigator
from minimax_nav.guidance.navigator import PARTS
from minimax_nav.sim.campaign import Campaign
from minimax_nav.sim.flights import Pilot, each_flight
from minimax_nav.sim.layouts import KINDS
from minimax_nav.sim.record import Flight
from minimax_nav.sim.scenario import Scenario
from minimax_nav.sim.summary import fault_counts, faulty
from minimax_nav.sim.world import World

SETTLED = slice(5, None)
UNIT = {
    "area": {"x": [0, 1], "y": [0, 1]},
    "goal": {"x": 1, "y": 1, "radius": 0.125},
    "speed": 0.05,
}
METRES = {
    "area": {"x": [0, 2000], "y": [0, 2000]},
    "goal": {"x": 1850, "y": 1850, "radius": 150},
    "speed": 15,
    "sample_time": 0.5,
}
WINDY = {"wind": [4.5, 0], "gust": 3, "gust_time": 0.5, "position_noise": 2}
VEHICLES = {
    "turn rate 25°/s": {"turn_rate": 25},
    "multirotor": {"preset": "multirotor"},
    "fixed wing": {"preset": "fixed_wing"},
}


def _campaign(mission: dict[str, Any], detection: float = 1.0, **world: Any) -> Campaign:
    base = Scenario("base", Mission.from_dict(mission), World.from_dict(world))
    return Campaign(base, detection=detection)


CONDITIONS = {
    "calm": _campaign(UNIT),
    "gust": _campaign(UNIT, gust=0.01),
    "wind": _campaign(UNIT, gust=0.01, wind=[0.015, 0]),
    "flicker": _campaign(UNIT, 0.4, gust=0.005),
    "field": _campaign(METRES, 1.0, **WINDY, vehicle=VEHICLES["turn rate 25°/s"]),
}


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


def _figures(scores: np.ndarray, shortest: np.ndarray) -> dict[str, float]:
    exposure, length = scores["exposure"], scores["length"] / shortest[:, None]
    return {
        "Arrived, %": 100 * scores["arrived"].mean(),
        "Left area, %": 100 * scores["left_area"].mean(),
        "Exposure, s": exposure.sum(axis=1).mean(),
        **{kind: exposure[n :: len(KINDS)].sum(axis=1).mean() for n, kind in enumerate(KINDS)},
        "flight 1": exposure[:, 0].mean(),
        "Clean 6-10, %": 100 * (exposure[:, SETTLED] == 0).mean(),
        "Undetected 6-10, %": 100 * (~scores["detected"][:, SETTLED]).mean(),
        "Length 1": length[:, 0].mean(),
        "Length 6-10": length[:, SETTLED].mean(),
    }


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

    def _campaigns(self, worlds: int) -> Iterator[tuple[str, Campaign]]:
        return ((name, self._sized(CONDITIONS[name], worlds)) for name in self.conditions)

    def _note(self, table: str, row: dict[str, Any]) -> None:
        self.tables.setdefault(table, []).append(row)

    def _keep(self, label: str, scenario: Scenario) -> None:
        if self.save:
            self.save.mkdir(parents=True, exist_ok=True)
            replace(scenario, name=f"{label}-{scenario.name}").save(self.save)

    def peers(self) -> Iterator[Row]:
        for name, campaign in self._campaigns(60):
            shortest = np.array(_each(shortest_route, campaign.scenarios(range(campaign.worlds))))
            ours = _figures(campaign.fly(), shortest)
            self._note("Against the peers", {"Condition": name, "Pilot": "navigator"} | ours)
            for peer, settings in PEERS.items():
                tried = (_figures(campaign.fly(make), shortest) for make in settings)
                best = min(tried, key=lambda figures: figures["Exposure, s"])
                self._note("Against the peers", {"Condition": name, "Pilot": peer} | best)
                work = f"{name}: exposure over ten flights"
                yield Row(work, ours["Exposure, s"], "s", peer, best["Exposure, s"], 2)
                if peer == "replanner":
                    work = f"{name}: length of flights 6-10 over the shortest"
                    yield Row(work, ours["Length 6-10"], "", peer, best["Length 6-10"], 1)
            for work, wanted in (("Arrived, %", 100), ("Clean 6-10, %", 99)):
                yield Row(f"{name}: {work.lower()}", ours[work], "", "wanted", wanted, 1, True)

    def parts(self) -> Iterator[Row]:
        campaigns = dict(self._campaigns(30))
        scenarios = [s for each in campaigns.values() for s in each.scenarios(range(each.worlds))]
        shortest = np.array(_each(shortest_route, scenarios))
        for part in ("nothing", *PARTS):
            make = partial(Navigator, without=(part,) if part in PARTS else ())
            scores = {name: campaign.fly(make) for name, campaign in campaigns.items()}
            pooled = _figures(np.concatenate(list(scores.values())), shortest)
            exposures = {name: each["exposure"].sum(axis=1).mean() for name, each in scores.items()}
            rest = {key: value for key, value in pooled.items() if "%" in key or "Length" in key}
            self._note("With one part off; exposure in s", {"Off": part} | exposures | rest)
        yield from ()

    def bound(self) -> Iterator[Row]:
        flights = broken = 0
        for name, campaign in self._campaigns(200):
            scores = campaign.fly()
            late = scores["time"] > scores["bound"]
            unprovoked = late & ~scores["detected"]
            wrong = (faulty(scores) | unprovoked).any(axis=1)
            for scenario in campaign.scenarios(np.flatnonzero(wrong).tolist()):
                self._keep(name, scenario)
            promised = scores[~scores["setback"] & scores["arrived"]]
            slack = promised["bound"] / promised["time"] if len(promised) else np.array([math.nan])
            faults = fault_counts(scores)
            flights, broken = flights + scores.size, broken + faults["broke_bound"]
            row = {
                "Condition": name,
                "Flights": scores.size,
                "Out of time": faults["out_of_time"],
                "Left area": faults["left_area"],
                "Broken unannounced": faults["broke_bound"],
                "Setback, %": 100 * scores["setback"].mean(),
                "in 6-10, %": 100 * scores["setback"][:, SETTLED].mean(),
                "Late, %": 100 * late.mean(),
                "Late with no detection": int(unprovoked.sum()),
                "Bound / time: least": slack.min(),
                "median": np.median(slack),
                "most": slack.max(),
            }
            self._note("The bound", row)
        yield Row(f"Bounds broken unannounced in {flights:,} flights", broken, "")

    def sharing(self) -> Iterator[Row]:
        for name, campaign in self._campaigns(60):
            scenarios = campaign.scenarios(range(campaign.worlds))
            shared, alone = np.mean(_each(_fleet_exposures, scenarios), axis=0)
            yield Row(f"{name}: exposure of four that share", shared, "s", "alone", alone, 2)

    def zones(self) -> Iterator[Row]:
        for (name, vehicle), worlds in zip(VEHICLES.items(), (250, 60, 60), strict=True):
            campaign = self._sized(_campaign(METRES, 1.0, **WINDY, vehicle=vehicle), worlds)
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


STUDIES = ("peers", "parts", "bound", "sharing", "zones")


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
