"""The map: each evidence cell's chance of being in a zone, and the cost of a second there."""

import math
from copy import copy
from typing import Any

import numpy as np

from minimax_nav.mapping import cells, contacts, costs, layers, levels, unseen
from minimax_nav.mapping.contacts import Contacts, Weights, Window
from minimax_nav.mapping.costs import Outlook
from minimax_nav.mapping.layers import Layers, Rules
from minimax_nav.mapping.passes import Pass
from minimax_nav.mapping.reliability import Reliability
from minimax_nav.mapping.shapes import shapes_through_a_point
from minimax_nav.mission.mission import Mission
from minimax_nav.tuning import Tuning

_LEAST_CELLS = 16  # along the area, however large its zones are
_SHORT = 1 - 1e-12
_REDRAWN = 3  # contacts in one step, which bounds its time
_ROUNDS = 3  # of estimating the sensor's reliability afresh

Level = tuple[float, float, float]  # x and y in cells, and the level there


class RiskMap:
    """`revision` grows whenever `cost` changes."""

    def __init__(self, mission: Mission, tuning: Tuning, without: frozenset[str]) -> None:
        self._weight, self._tuning, self._without = mission.exposure_weight, tuning, without
        self.cell = min(cells.cell_size(mission), max(mission.area.size) / _LEAST_CELLS)
        nx, ny = (max(round(side / self.cell), 2) for side in mission.area.size)
        self.lattice = mission.area.grid(nx, ny)
        self.layers, self.cost = Layers.blank((nx, ny)), np.zeros((nx, ny), np.float32)
        self.reliability = Reliability(tuning)
        spacing = tuning.contact_spacing * cells.CELLS_A_RADIUS
        self._contacts = Contacts.none(shapes_through_a_point(tuning), spacing)
        self.graded = mission.sensor.threshold is not None and "levels" not in without
        self._field = levels.Field.untried((nx, ny), tuning) if self.graded else None
        self._successor: levels.Field | None = None
        self._backlog: list[Level] = []  # what the successor has yet to learn
        self.revision, self.coverage, self._outlook = 0, 0.0, Outlook()
        self._new_levels, self._alarmed, self._common = False, False, tuning.coverage
        self._redrawn = False  # since the sensor's reliability was last estimated
        self._rules = Rules.of(tuning)
        self._heed_reliability()

    def rebuild(self, passes: np.ndarray) -> None:
        """Derive all but the levels afresh from `PASS` rows, oldest first."""
        x, y, passes = self._on_lattice(passes)
        alarms, sudden = passes["alarms"], self._sudden(passes["alarms"], passes["level"])
        self.reliability.restart(int((sudden | (alarms == 0)).sum()), float(alarms[sudden].sum()))
        self._common = self._tuning.coverage
        self._heed_reliability()
        fresh, self._contacts.used[0] = Layers.blank(self.lattice.shape), 0
        self.layers = fresh._replace(coming=self.layers.coming, doubtful=self.layers.doubtful)
        rows = np.array([x, y, alarms, passes["penalty"]])
        layers.add_all(fresh, rows, self._rules)
        for row in rows.T[sudden].tolist():
            layers.add_contact(fresh, self._contacts, *row)
        for _ in range(_ROUNDS):
            contacts.infer_all(self._contacts, self._weights)
            self._estimate_reliability()
        for _ in range(2):  # the first round shows how common zones are
            contacts.redraw(self._contacts, contacts.MOST, -1.0, self._weights)
            self._alarmed = True
            self._take_in((0, self.lattice.nx, 0, self.lattice.ny))

    def add_levels(self, passes: np.ndarray) -> None:
        """Learn the levels of `PASS` rows, in any order. `rebuild` or `refresh` shows them."""
        if self._field is not None:
            for row in self._levels_of(passes):
                self._add_level(self._field, row)

    def replace_levels(self, passes: np.ndarray) -> None:
        """Begin to learn these levels afresh. The old ones stand until `catch_up` has done."""
        if self._field is not None:
            self._successor = levels.Field.untried(self.lattice.shape, self._tuning)
            self._backlog = self._levels_of(passes)

    @property
    def relearning(self) -> bool:
        return self._successor is not None

    def catch_up(self, most: int | None = None) -> None:
        """Learn `most` of the levels that `replace_levels` was given, or all."""
        if self._successor is not None:
            for row in self._backlog[:most]:
                levels.add_level(self._successor, *row)
            del self._backlog[:most]
            if not self._backlog:
                self._field, self._successor = self._successor, None
                self._new_levels = True

    def _levels_of(self, passes: np.ndarray) -> list[Level]:
        x, y, passes = self._on_lattice(passes[~np.isnan(passes["level"])])
        return list(zip(x.tolist(), y.tolist(), passes["level"].tolist(), strict=True))

    def _add_level(self, field: levels.Field, row: Level) -> None:
        levels.add_level(field, *row)
        self._new_levels = True
        if self._successor is not None:
            self._backlog.append(row)

    def add(self, made: Pass) -> None:
        """Learn one more pass. `refresh` shows it."""
        if not self.lattice.contains(made.x, made.y):
            return
        x, y = self._place(made.x, made.y)
        layers.add_pass(self.layers, self._contacts, x, y, made.alarms, made.penalty, self._rules)
        if self._field is not None and not math.isnan(made.level):
            self._add_level(self._field, (x, y, made.level))
        if self.is_sudden(made):
            layers.add_contact(self.layers, self._contacts, x, y, made.alarms, made.penalty)
            self.reliability.add(made.alarms)
            self._alarmed = True
        elif not made.alarms:
            self.reliability.add(0.0)

    def is_sudden(self, made: Pass) -> bool:
        """Whether it is an alarm of which no rising level gave warning."""
        return bool(made.alarms and self._sudden(made.alarms, made.level))

    def _sudden(self, alarms: Any, level: Any) -> Any:
        return (alarms > 0) & ((level != level) | (not self.graded))  # NaN, for an array or a float

    def refresh(self, outlook: Outlook | None = None) -> None:
        """Update the chances and costs, if enough has been learned to change a route."""
        tolerance = self._tuning.redraw_after
        window = contacts.redraw(self._contacts, _REDRAWN, tolerance, self._weights)
        if window[0] < window[1] or self._new_levels:
            self._outlook = outlook or self._outlook
            self._redrawn |= window[0] < window[1]
            self._take_in(window)
        elif self._redrawn:  # in a step with nothing else to do
            self._estimate_reliability()

    def set_outlook(self, outlook: Outlook) -> None:
        """Begin a flight."""
        before, self._outlook = self._outlook, outlook
        if self.graded or outlook[1:] != before[1:]:
            self._price()

    def seen_from(self, outlook: Outlook) -> "RiskMap":
        """A copy to plan another flight on, with costs of its own."""
        other = copy(self)
        other.cost, other._outlook = np.empty_like(self.cost), outlook
        other._price()
        return other

    def chance(self, x: float, y: float) -> float:
        """Of a zone in the cell that holds a position."""
        return self.layers.chance.item(self.lattice.cell(x, y))

    def evident(self, x: float, y: float) -> float:
        """The same, on that cell's own alarms."""
        return self.layers.evident.item(self.lattice.cell(x, y))

    def threat(self, x: float, y: float) -> float:
        """The chance of a zone at the very position, where alarms have just been raised."""
        exact = contacts.chance_at(self._contacts, *self._place(x, y))
        return max(exact, self.evident(x, y) - 0.5)

    def _place(self, x: Any, y: Any) -> tuple[Any, Any]:
        """In cells, and just short of the upper edges for a position on them."""
        lattice = self.lattice
        return (x - lattice.x0) / lattice.dx * _SHORT, (y - lattice.y0) / lattice.dy * _SHORT

    def _on_lattice(self, passes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        (west, south, east, north), x, y = self.lattice.bounds, passes["x"], passes["y"]
        passes = passes[(west <= x) & (x <= east) & (south <= y) & (y <= north)]
        x, y = self._place(passes["x"], passes["y"])
        return x, y, passes

    def _estimate_reliability(self) -> None:
        self._redrawn = False
        if "reliability" not in self._without:
            self.reliability.update(*contacts.in_zones(self._contacts))
            self._heed_reliability()

    def _heed_reliability(self) -> None:
        t, alarm, clear = self._tuning, self.reliability.alarm, self.reliability.clear
        link = t.same_zone * self.reliability.faintness  # fewer contacts must speak for a zone
        weights = clear, alarm, link, -math.log(self._common), t.misfit, t.least_misfit
        self._weights = Weights(*map(float, weights))

    def _take_in(self, window: Window) -> None:
        m, (nx, ny) = self.layers, self.lattice.shape
        if window[0] < window[1] and "shapes" not in self._without:
            window = max(window[0], 0), min(window[1], nx), max(window[2], 0), min(window[3], ny)
            contacts.overlay(self._contacts, m.met, m.penalty, window)
            if "unseen" not in self._without:
                self._update_unseen(window)
        if self._field is not None and self._new_levels:
            levels.exceedance(self._field, m.coming, m.doubtful)
        self._new_levels = self._alarmed = False
        layers.combine(m)
        self._price()

    def _update_unseen(self, window: Window) -> None:
        """Zones are taken to be as common in untried ground as in that which has been searched."""
        m, t, c = self.layers, self._tuning, self._contacts
        unseen.share_left(m.possible, m.untried, window)
        if self._alarmed:
            prior = t.coverage_weight * cells.CELLS_A_RADIUS**2
            met, searched, any_real = layers.totals(m, c)
            self._common = (met + t.coverage * prior) / (searched + prior)
            self.coverage = any_real * self._common
            self._heed_reliability()

    def _price(self) -> None:
        here, repeats, searched, touch = self._outlook
        # What a faint sensor found clear is little safer, so doubt is less worth avoiding.
        touch = max(touch, self._tuning.least_touch) / self.reliability.faintness
        repeats *= "repeats" not in self._without
        rates = costs.prices(self._tuning, self._weight, self.coverage, repeats, searched, touch)
        costs.price(self.layers, self.cost, rates)
        if self.graded and self.lattice.contains(*here):
            reach = self._tuning.nearby * touch * cells.CELLS_A_RADIUS
            costs.price_nearby(self.layers, self.cost, *self._place(*here), reach, rates.nearby)
        self.revision += 1
