"""The navigator's critic on large grids, against dijkstra3d and scipy."""

import math
import time
from collections.abc import Callable, Iterator
from functools import partial

import dijkstra3d
import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from benchmarks.measure import Row, seconds
from minimax_nav import Mission, Navigator, Status
from minimax_nav.mission.limits import Limits
from minimax_nav.planning.critic import Critic
from minimax_nav.planning.sweep import HELD, best_action
from minimax_nav.zones.grid import COMPASS, Grid
from minimax_nav.zones.keepout import KeepOut

SEED = 2027
BLOCKED = 0.2
STRAYS = np.array([[2.6] * 8, [3.2] * 8])  # four cells besides a leg's nominal end


def _specks(side: int, rng: np.random.Generator) -> np.ndarray:
    blocked = rng.random((side, side)) < BLOCKED
    blocked[:4, :4] = blocked[-4:, -4:] = False
    return blocked


def _buildings(side: int, rng: np.random.Generator) -> np.ndarray:
    blocks = rng.random((25, 25)) < BLOCKED
    blocks[np.eye(25, dtype=bool) | np.eye(25, k=1, dtype=bool)] = False
    return np.kron(blocks, np.ones((side // 25,) * 2, bool))


def _graph(blocked: np.ndarray, cut_corners: bool) -> csr_matrix:
    side, free = len(blocked), np.pad(~blocked, 1)
    edges = []
    for i, j in COMPASS:
        shifted = [
            free[1 + a : 1 + a + side, 1 + b : 1 + b + side] for a, b in ((i, j), (i, 0), (0, j))
        ]
        start = np.flatnonzero(~blocked & np.all(shifted[: 1 if cut_corners else 3], axis=0))
        edges.append((np.full(len(start), math.hypot(i, j)), start, start + i * side + j))
    length, start, end = map(np.concatenate, zip(*edges, strict=True))
    return csr_matrix((length, (start, end)), (side * side,) * 2)


def _dijkstra3d(blocked: np.ndarray) -> Callable[[], np.ndarray]:
    free, goal = np.asfortranarray(~blocked), (len(blocked) - 1,) * 2
    return lambda: dijkstra3d.euclidean_distance_field(free, goal)


def _in_turn(*works: Callable[[], object]) -> list[float]:
    """The least processor time of each, taking turns so that all meet the same load."""
    rounds = [[seconds(work, 1, time.process_time) for work in works] for _ in range(5)]
    return np.min(rounds, axis=0).tolist()


def _cost_to_go(name: str, blocked: np.ndarray) -> Iterator[Row]:
    side = len(blocked)
    grid, goal = Grid(0, 0, side, side, side, side), np.array([side - 1])
    limits = Limits(KeepOut(grid, blocked, np.zeros(grid.shape, np.float32)))
    plain, drifting = Critic(grid, (80, 80)), Critic(grid, (80, 80))
    drifting.set_legs(1.0, (0.0, 0.0), STRAYS)
    for critic in (plain, drifting):
        critic.set_costs(np.zeros((80, 80), np.float32), limits, 0.0, 0.0)

    def solve(critic: Critic) -> None:
        critic.set_goal(goal, goal)
        critic.solve()

    last, by_field = side * side - 1, _dijkstra3d(blocked)
    by_graph = partial(dijkstra, _graph(blocked, cut_corners=False), indices=last)
    ours, field_time, ours_drifting, graph_time = _in_turn(
        partial(solve, plain), by_field, partial(solve, drifting), by_graph
    )
    exact = by_graph().reshape(grid.shape)
    np.testing.assert_allclose(plain.cost_to_go(), exact, rtol=1e-9)
    assert np.array_equal(np.isfinite(drifting.cost_to_go()), np.isfinite(exact))
    assert (drifting.cost_to_go() >= exact - 1e-6).all()
    # dijkstra3d lets a diagonal cut a corner, which the navigator must not.
    cutting = dijkstra(_graph(blocked, cut_corners=True), indices=last).reshape(grid.shape)
    reached = np.isfinite(cutting)
    np.testing.assert_allclose(by_field()[reached], cutting[reached], 1e-4)

    work, has_target = f"Cost-to-go, {side}², {name}", side == 1000
    yield Row(work, ours, "s", "dijkstra3d", field_time, 6 if has_target else None)
    work += f", five next states in {_branching(drifting):.0%} of cells"
    yield Row(work, ours_drifting, "s", "scipy, with one", graph_time, 2 if has_target else None)


def _branching(critic: Critic) -> float:
    """In a sample of cells, the share whose value comes from a leg with several next states."""
    cells = np.flatnonzero(np.isfinite(critic.problem.values))
    sample = np.random.default_rng(SEED).choice(cells, 2000).tolist()
    return float(np.mean([0 <= best_action(critic.problem, cell) < HELD for cell in sample]))


def _detections(side: int, rng: np.random.Generator) -> Iterator[Row]:
    """Fly into a disc among scattered buildings, three cells a step, in several worlds."""
    first = []
    for _ in range(5):
        area = {"x": [0, side], "y": [0, side]}
        goal = {"x": 0.95 * side, "y": 0.95 * side, "radius": 0.02 * side}
        mission = Mission.from_dict({"area": area, "goal": goal, "speed": 3, "grid": [side] * 2})
        blocked = _buildings(side, rng)
        navigator = Navigator(mission)
        navigator.set_keep_out(
            KeepOut(mission.exemplars, blocked, np.zeros(blocked.shape, np.float32))
        )
        navigator.start_flight()
        centre, x, y, was_inside = (
            (side * rng.uniform(0.3, 0.7),) * 2,
            0.05 * side,
            0.05 * side,
            False,
        )
        for clock in range(5 * side):
            inside = math.dist((x, y), centre) < 0.1 * side
            start = time.process_time()
            command = navigator.step(clock, x, y, float(inside))
            if inside and not was_inside:
                first.append(time.process_time() - start)
            if command.status is Status.ARRIVED:
                break
            x, y, was_inside = x + command.velocity[0], y + command.velocity[1], inside
        assert command.status is Status.ARRIVED
    replan = _in_turn(_dijkstra3d(blocked))[0]
    work = f"The step that meets a new zone, {side}², worst of {len(first)}"
    yield Row(work, max(first), "s", "dijkstra3d replan", replan, 10)


def run() -> Iterator[Row]:
    rng = np.random.default_rng(SEED)
    for side in (200, 1000):
        yield from _cost_to_go("specks", _specks(side, rng))
        yield from _cost_to_go("buildings", _buildings(side, rng))
    yield from _detections(1000, rng)
