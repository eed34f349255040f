"""Readings in, a map out: joins the passes, the evidence that is kept, and the risk."""

import math

import numpy as np

from minimax_nav.mapping import cells
from minimax_nav.mapping.evidence import Evidence
from minimax_nav.mapping.memory import Memory
from minimax_nav.mapping.passes import Pass, Passes
from minimax_nav.mapping.risk import RiskMap
from minimax_nav.mission.mission import Mission
from minimax_nav.tuning import Tuning
from minimax_nav.zones.grid import first_held


class Mapper:
    """`told` counts the times that another vehicle's passes, or forgetting, changed the map."""

    def __init__(
        self,
        mission: Mission,
        memory: Memory | None,
        clock: float,
        tuning: Tuning,
        without: frozenset[str] = frozenset(),
    ) -> None:
        self._grid, self._lifetime = mission.exemplars, mission.forget_after or math.inf
        self._tuning = tuning
        self.evidence = Evidence(mission, memory, clock)
        self.risk = RiskMap(mission, tuning, without)
        self.passes = Passes(mission, self.risk.cell / 2)
        self.told, self._oldest_alarm = 0, math.inf
        self._lapsed = clock - self._lifetime  # alarms up to this time are no longer heeded
        self._rebuild(levels=True)

    def start_flight(self) -> None:
        """Derive the map afresh, so that a flight is the same after a restart from memory."""
        self._keep(self.passes.restart())
        if self._derived != self.evidence.revision or self.risk.relearning:
            self.risk.catch_up()
            self._rebuild(levels=False)

    def step(self, clock: float, seconds: float, x: float, y: float, joined: bool) -> list[Pass]:
        """Move on, and learn the passes that have ended. `risk.refresh` shows them."""
        made = self.passes.step(clock, seconds, x, y, joined)
        self._keep(made)
        self.risk.catch_up(self._tuning.levels_a_step)
        return made

    def absorb(self, memory: Memory, clock: float) -> None:
        erasures = self.evidence.erasures
        news, risk = self.evidence.absorb(memory, clock), self.risk
        if self.evidence.erasures != erasures:
            self.told += 1
            self._rebuild(levels=True, wait=False)
            return
        if not len(news):
            return
        self.told += 1
        risk.add_levels(news[news["time"] > self._lapsed])
        where = risk.lattice.cells(news["x"], news["y"])
        contested = risk.layers.chance[where].max() > self._tuning.contested
        if news["alarms"].any() or contested or len(news) > self._tuning.most_added:
            self._rebuild(levels=False)
        else:
            for row in news.tolist():
                risk.add(Pass(*row)._replace(level=math.nan))

    def forget(self, clock: float, spared_from: float) -> None:
        """Let old alarms lapse, but not those raised after `spared_from`.

        That is finite in flight. The levels are then learned afresh over the steps that follow.
        """
        if self._oldest_alarm <= clock - self._lifetime and self._oldest_alarm <= spared_from:
            flying = spared_from < math.inf
            if flying and self.risk.relearning:
                return
            age = self._lifetime * (1 - self._tuning.lapse_together)
            self._lapsed = min(clock - age, spared_from)
            self.told += 1
            self._rebuild(levels=True, wait=not flying)

    def sensed(self) -> np.ndarray:
        """The worst penalty that stands in each exemplar cell."""
        return self.on_exemplars(cells.sensed(self.risk.layers.cells))

    def sensed_at(self, x: float, y: float) -> float:
        return float(cells.sensed(self.risk.layers.cells[self.risk.lattice.cell(x, y)]))

    def on_exemplars(self, values: np.ndarray) -> np.ndarray:
        """For each exemplar cell, the largest of `values` among the evidence cells in it."""
        for axis, count in enumerate(self._grid.shape):
            values = np.maximum.reduceat(values, first_held(count, values.shape[axis])[:-1], axis)
        return values

    def _keep(self, passes: list[Pass]) -> None:
        for made in passes:
            self.evidence.add(made)
            self.risk.add(made)
            if made.alarms:
                self._oldest_alarm = min(self._oldest_alarm, made.time)

    def _rebuild(self, levels: bool, wait: bool = True) -> None:
        passes = self.evidence.passes()
        recent = passes["time"] > self._lapsed
        if levels:
            self.risk.replace_levels(passes[recent])
            self.risk.catch_up(None if wait else 0)
        alarms = passes["alarms"] > 0
        self.risk.rebuild(passes[recent | ~alarms])
        self._derived = self.evidence.revision
        self._oldest_alarm = float(passes["time"][recent & alarms].min(initial=math.inf))
