"""The safety filter beside the exact answer: the viability kernel, from `hj-reachability`.

Both are given the same vehicle, with no delay or noise, in a steady wind and under gusts that an
adversary steers. They are compared at every node of the oracle's grid that is clear of the limits.
"""

import math
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import shapely

from benchmarks.measure import Row, seconds
from minimax_nav import Mission
from minimax_nav.jit import kernel
from minimax_nav.mission.clearance import Bounds
from minimax_nav.mission.limits import Limits
from minimax_nav.vehicle.dynamics import DRIFTS, NOSE
from minimax_nav.vehicle.motion import Motion
from minimax_nav.vehicle.safety import has_backup
from minimax_nav.zones.shapes import Shapes

WIND, GUST = (0.2, 0.15), 0.05  # shares of the speed
# On a field of 1.5 by 1: a fence with a notch, a disc, and a wall that leaves a gap at each end.
FENCE = (0.03, 0.03), (1.47, 0.03), (1.47, 0.62), (1.2, 0.75), (1.2, 0.97), (0.03, 0.97)
WALL = (0.8, 0.2), (0.86, 0.2), (0.86, 0.6), (0.8, 0.6)
DISC = 0.38, 0.55, 0.1


class Case(NamedTuple):
    name: str
    side: float  # metres
    speed: float
    vehicle: dict[str, Any]
    nodes: tuple[int, ...]
    horizon: float  # seconds; by then the kernel has stopped shrinking

    def mission(self) -> Mission:
        x, y, radius = np.multiply(DISC, self.side).tolist()
        fence, wall = (np.multiply(ring, self.side).tolist() for ring in (FENCE, WALL))
        zones = [{"polygon": fence, "inclusion": True}, {"polygon": wall}]
        return Mission.from_dict(
            {
                "area": {"x": [0, 1.5 * self.side], "y": [0, self.side]},
                "goal": {"x": x, "y": 0.2 * self.side, "radius": radius},
                "speed": self.speed,
                "sample_time": 0.1,
                "grid": [150, 100],
                "vehicle": {"delay": 0, **self.vehicle},
                "known_zones": [*zones, {"x": x, "y": y, "radius": radius}],
            }
        )

    def clearance(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """By shapely, so that the oracle owes nothing to the filter's geometry."""
        free = shapely.Polygon(FENCE) - shapely.Polygon(WALL)
        free -= shapely.Point(DISC[:2]).buffer(DISC[2], 64)
        points = shapely.points(x / self.side, y / self.side)
        sign = np.where(shapely.contains(free, points), self.side, -self.side)
        return sign * shapely.distance(free.boundary, points)


PLANE = Case("plane", 1000.0, 22.0, {"turn_rate": 17.5}, (91, 61, 40), 40.0)
MULTIROTOR = Case("multirotor", 200.0, 10.0, {"acceleration": 2.5}, (49, 33, 17, 17), 8.0)


def viability(case: Case) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """The nodes; each one's clearance, and the least that it can keep; and the seconds to solve."""
    import hj_reachability as hj
    import jax.numpy as jnp

    turns, speed = "turn_rate" in case.vehicle, case.speed

    class Dynamics(hj.ControlAndDisturbanceAffineDynamics):
        def open_loop_dynamics(self, state: Any, time: Any) -> Any:
            air = speed * jnp.array([jnp.cos(state[2]), jnp.sin(state[2])]) if turns else state[2:]
            return jnp.concatenate([air + speed * jnp.array(WIND), 0 * state[2:]])

        def control_jacobian(self, state: Any, time: Any) -> Any:
            return jnp.eye(len(state))[:, 2:]

        def disturbance_jacobian(self, state: Any, time: Any) -> Any:
            return jnp.eye(len(state))[:, :2]

    most = math.radians(case.vehicle["turn_rate"]) if turns else case.vehicle["acceleration"]
    control = hj.sets.Ball(jnp.zeros(len(case.nodes) - 2), most)
    dynamics = Dynamics("max", "min", control, hj.sets.Ball(jnp.zeros(2), GUST * speed))
    low, high = ([0.0], [math.tau]) if turns else ([-speed] * 2, [speed] * 2)
    box = hj.sets.Box(np.array([0, 0, *low]), np.array([1.5 * case.side, case.side, *high]))
    periodic = 2 if turns else None
    grid = hj.Grid.from_lattice_parameters_and_boundary_conditions(
        box, case.nodes, periodic_dims=periodic
    )
    nodes = np.asarray(grid.states, float).reshape(case.nodes[0] * case.nodes[1], -1, len(low) + 2)
    clear = np.repeat(case.clearance(nodes[:, 0, 0], nodes[:, 0, 1]), nodes.shape[1])
    start = jnp.array(clear.reshape(case.nodes))
    tube = hj.solver.backwards_reachable_tube
    settings = hj.SolverSettings.with_accuracy("high", hamiltonian_postprocessor=tube)

    def solve(horizon: float) -> np.ndarray:
        return np.asarray(hj.step(settings, dynamics, grid, 0.0, start, -horizon, False))

    solve(1e-3)  # compiles
    began = time.perf_counter()
    kept = solve(case.horizon)
    return nodes.reshape(len(clear), -1), clear, kept.ravel(), time.perf_counter() - began


@kernel()
def _admitted(state: np.ndarray, bounds: Bounds, poses: np.ndarray) -> np.ndarray:
    s, found = state[0], np.empty(len(poses), np.bool_)
    for k, (x, y, vx, vy) in enumerate(poses):
        s.now.x, s.now.y, s.ahead.x, s.ahead.y, s.ahead.vx, s.ahead.vy = x, y, x, y, vx, vy
        found[k] = has_backup(s, bounds)
    return found


def admitted(case: Case, nodes: np.ndarray) -> np.ndarray:
    """Whether the filter finds a backup from each state, once it has learned the weather."""
    mission, turns = case.mission(), nodes.shape[1] == 3
    state = Motion(mission).settled()
    state["kind"], state["gust"] = NOSE if turns else DRIFTS, GUST
    state["wind_x"], state["wind_y"] = WIND
    air = [np.cos(nodes[:, 2]), np.sin(nodes[:, 2])] if turns else nodes[:, 2:].T / case.speed
    return _admitted(state, Limits(mission.keep_out).bounds, np.column_stack([nodes[:, :2], *air]))


def run() -> Iterator[Row]:
    for case in (PLANE, MULTIROTOR):
        nodes, clear, kept, solved_in = viability(case)
        flyable = clear > 0
        if nodes.shape[1] == 4:
            flyable &= np.hypot(nodes[:, 2], nodes[:, 3]) <= case.speed
        nodes, clear, kept = nodes[flyable], clear[flyable], kept[flyable]
        ours, cell = admitted(case, nodes), case.side / (case.nodes[1] - 1)
        name, near = f"{case.name}, {len(nodes):,} states", clear < 0.1 * case.side
        yield Row(f"{name}: share in the kernel", 100 * np.mean(kept > 0), "%")
        yield Row(f"{name}: of those, admitted (target 90)", 100 * ours[kept > 0].mean(), "%")
        share = 100 * ours[(kept > 0) & near].mean()
        yield Row(f"{name}: the same, within {0.1 * case.side:g} m of a limit", share, "%")
        wrong = np.count_nonzero(ours & (kept < -cell))
        yield Row(f"{name}: admitted over a cell of {cell:.3g} m outside it (target 0)", wrong, "")
        yield Row(f"{name}: furthest outside it", max(-kept[ours].min(), 0.0), "m")

        mission = case.mission()
        zones, grid = mission.zones.shapes.zones, mission.exemplars
        ready = seconds(lambda zones=zones, grid=grid: Limits(Shapes(zones).keep_out(grid, 0.0)))
        yield Row(f"{case.name}: ready for a new fence", ready, "s", "HJ", solved_in, 100)
