"""The critic's problem, written out leg by leg in plain Python, for `minimax_nav.dp` to solve."""

import math

import numpy as np

from minimax_nav.dp import Model, reach_goal, value_iteration
from minimax_nav.planning.critic import LEG_OVER_STRAY, WIDEST
from minimax_nav.planning.pricing import CAUTION
from minimax_nav.zones.grid import COMPASS

HELD, GIVE_UP = 8, 16  # actions: 0 to 7 are the free legs, and 8 to 15 the held ones
NEVER = 1e9  # the cost of giving up, which stands for infinity
DISCOUNT = 1 - 1e-13


class Legs:
    """`legs[cell, action]` lists the (next cell, cost) of each leg that meets no blocked cell."""

    def __init__(self, grid, cost, goals, speed, wind, strays):
        self.grid, self.goals, self._speed, self._wind = grid, set(goals), speed, wind
        self._cost = {cell: float(c) for cell, c in np.ndenumerate(cost) if c < math.inf}
        beside = [self._beside(a, strays) for a in range(8)]
        furthest = max(abs(n) for offsets in beside for offset in offsets for n in offset)
        length = LEG_OVER_STRAY * min(round(furthest), WIDEST)
        if np.max(strays) < min(grid.dx, grid.dy) / 2:
            length = 0
        self.legs = {}
        for a, step in enumerate(COMPASS):
            self._add_held(a, step, beside[a] if length else [])
            if length:
                scale = min(WIDEST / furthest, 1)
                self._add_free(a, step, length, [(i * scale, j * scale) for i, j in beside[a]])

    def _seconds(self, i, j):
        """To fly (i, j) cells, by the wind triangle."""
        east, north = i * self.grid.dx, j * self.grid.dy
        off = math.atan2(self._wind[1], self._wind[0]) - math.atan2(north, east)
        along, across = (math.hypot(*self._wind) * f(off) for f in (math.cos, math.sin))
        return math.hypot(east, north) / self._speed / (along + math.sqrt(1 - across**2))

    def _beside(self, a, strays):
        """In cells: the furthest stray to each side, and half of it where that skips a cell."""
        (i, j), dx, dy = COMPASS[a], self.grid.dx, self.grid.dy
        metres, length = [strays[0][a], -strays[1][a]], math.hypot(i * dx, j * dy)
        if np.max(strays) > 1.5 * min(dx, dy):
            metres += [side / 2 for side in metres]
        return [(side * (-j * dy / length / dx), side * (i * dx / length / dy)) for side in metres]

    def _mean(self, *cells):
        return sum(self._cost.get(cell, math.inf) for cell in cells) / len(cells)

    def _add_held(self, a, step, beside):
        (i, j), seconds, self._steps = step, self._seconds(*step), {}
        if beside:  # out to the side of the cone of a free leg, and straight back
            seconds *= math.hypot(1, 1 / LEG_OVER_STRAY) + 1 / LEG_OVER_STRAY
        for x, y in self._cost:
            ends = (x, y), (x + i, y + j)
            price = max(self._mean(*ends), self._mean(*ends, (x + i, y), (x, y + j)))
            if price < math.inf:
                self._steps[x, y] = price
                touched = [(x + i + round(p), y + j + round(q)) for p, q in beside]
                worst = max([price, *(self._cost.get(cell, 1 + CAUTION) for cell in touched)])
                self.legs[(x, y), HELD + a] = [(ends[1], seconds * worst)]

    def _add_free(self, a, step, length, beside):
        (i, j), quickest = step, min(self._seconds(*each) for each in COMPASS)
        paths = [
            [
                (k * i + round(p * k / length), k * j + round(q * k / length))
                for k in range(length + 1)
            ]
            for p, q in [(0, 0), *beside]
        ]
        times = [max(self._seconds(*path[-1]), quickest) for path in paths]
        for x, y in self._cost:
            outcomes = []
            for path, seconds in zip(paths, times, strict=True):
                cells = [(x + p, y + q) for p, q in path]
                if outcomes:
                    price = (self._mean(*cells[:-1]) + self._mean(*cells[1:])) / 2
                else:  # the nominal line must not cut a corner
                    price = sum(self._steps.get(cell, math.inf) for cell in cells[:-1]) / length
                if price == math.inf:
                    break
                outcomes.append((cells[-1], seconds * price))
            else:
                self.legs[(x, y), a] = outcomes

    def factor(self, values, cell, action):
        outcomes = self.legs.get((cell, action), [(cell, math.inf)])
        return max(cost + values[end] for end, cost in outcomes)

    def _model(self, give_up):
        """Each state needs an action. Without `give_up`, that one leads nowhere."""
        ny, goal = self.grid.ny, min(self.goals)
        rows = [
            (cell, action, end, cost)
            for (cell, action), outcomes in self.legs.items()
            for end, cost in outcomes
            if cell not in self.goals
        ]
        for cell in np.ndindex(self.grid.shape):
            stays = cell in self.goals or not give_up
            rows.append((cell, GIVE_UP, cell if stays else goal, NEVER * (cell not in self.goals)))
        numbered = [(x * ny + y, a, p * ny + q, cost) for (x, y), a, (p, q), cost in rows]
        return Model.from_transitions(*zip(*numbered, strict=True))

    def by_value_iteration(self):
        start = np.full(self.grid.shape, NEVER)
        start[tuple(np.transpose(list(self.goals)))] = 0
        solution = value_iteration(self._model(give_up=True), DISCOUNT, initial=start.ravel())
        assert solution.converged
        return np.where(solution.values < NEVER / 2, solution.values, np.inf).reshape(start.shape)

    def by_reach_goal(self):
        goals = [x * self.grid.ny + y for x, y in self.goals]
        return reach_goal(self._model(give_up=False), goals).values.reshape(self.grid.shape)
