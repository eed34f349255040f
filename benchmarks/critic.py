"""The navigator's critic on large grids, against dijkstra3d and scipy."""

import math
import time
from collections.abc import Iterator

import dijkstra3d
import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from benchmarks.measure import Row, seconds
from minimax_nav import Mission, Navigator, Status
from minimax_nav.mission.limits import Limits
from minimax_nav.planning.critic import Critic
from minimax_nav.zones.grid import COMPASS, Grid
from minimax_nav.zones.keepout import KeepOut

SEED = 2027
BLOCKED = 0.2


def _obstacles(side: int, rng: np.random.Generator) -> np.ndarray:
    blocked = rng.random((side, side)) < BLOCKED
    blocked[:4, :4] = blocked[-4:, -4:] = False
    return blocked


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


def _dijkstra3d(blocked: np.ndarray) -> tuple[float, np.ndarray]:
    free, goal = np.asfortranarray(~blocked), (len(blocked) - 1,) * 2
    return seconds(lambda: dijkstra3d.euclidean_distance_field(free, goal)), (
        dijkstra3d.euclidean_distance_field(free, goal)
    )


def _cost_to_go(side: int, rng: np.random.Generator) -> Iterator[Row]:
    blocked, grid = _obstacles(side, rng), Grid(0, 0, side, side, side, side)
    limits = Limits(KeepOut(grid, blocked, np.zeros(grid.shape, np.float32)))
    critic, goal = Critic(grid, (80, 80)), np.array([side - 1])
    critic.set_costs(np.zeros((80, 80), np.float32), limits, 0.0, 0.0)

    def solve() -> None:
        critic.set_goal(goal, goal)
        critic.solve()

    graph, last = _graph(blocked, cut_corners=False), side * side - 1
    ours, scipy_time = seconds(solve), seconds(lambda: dijkstra(graph, indices=last), 3)
    exact = dijkstra(graph, indices=last).reshape(grid.shape)
    np.testing.assert_allclose(critic.cost_to_go(), exact, rtol=1e-9)
    # dijkstra3d lets a diagonal cut a corner, which the navigator must not.
    peer_time, peer_values = _dijkstra3d(blocked)
    cutting = dijkstra(_graph(blocked, cut_corners=True), indices=last).reshape(grid.shape)
    np.testing.assert_allclose(
        peer_values[np.isfinite(cutting)], cutting[np.isfinite(cutting)], 1e-4
    )
    work = f"Cost-to-go, {side}², {BLOCKED:.0%} blocked"
    yield Row(work, ours, "s", "dijkstra3d", peer_time, 3)
    yield Row(work, ours, "s", "scipy", scipy_time)

    strays = np.array([[2.6] * 8, [3.2] * 8])  # four cells besides the leg's nominal end
    critic.set_legs(1.0, (0.0, 0.0), strays)
    drifting = seconds(solve)
    assert np.array_equal(np.isfinite(critic.cost_to_go()), np.isfinite(exact))
    assert (critic.cost_to_go() >= exact - 1e-6).all()
    yield Row(f"{work}, 5 next states a leg", drifting, "s", "scipy, no drift", scipy_time, 1)


def _detections(side: int, rng: np.random.Generator) -> Iterator[Row]:
    """Fly into a disc among scattered buildings, three cells a step, in several worlds."""
    first, steps = [], []
    for _ in range(5):
        area = {"x": [0, side], "y": [0, side]}
        goal = {"x": 0.95 * side, "y": 0.95 * side, "radius": 0.02 * side}
        mission = Mission.from_dict({"area": area, "goal": goal, "speed": 3, "grid": [side] * 2})
        blocks = rng.random((25, 25)) < BLOCKED
        blocks[np.eye(25, dtype=bool) | np.eye(25, k=1, dtype=bool)] = False
        blocked = np.kron(blocks, np.ones((side // 25,) * 2, bool))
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
            start = time.perf_counter()
            command = navigator.step(clock, x, y, float(inside))
            steps.append(time.perf_counter() - start)
            if inside and not was_inside:
                first.append(steps[-1])
            if command.status is Status.ARRIVED:
                break
            x, y, was_inside = x + command.velocity[0], y + command.velocity[1], inside
        assert command.status is Status.ARRIVED
    replan = _dijkstra3d(blocked)[0]
    work = f"The step that meets a new zone, {side}², worst of {len(first)}"
    yield Row(work, max(first), "s", "dijkstra3d replan", replan, 10)
    yield Row(
        f"The longest of {len(steps):,} steps, replanning included",
        max(steps),
        "s",
        "limit",
        0.02,
        1,
    )


def run() -> Iterator[Row]:
    rng = np.random.default_rng(SEED)
    for side in (200, 1000):
        yield from _cost_to_go(side, rng)
    yield from _detections(1000, rng)
