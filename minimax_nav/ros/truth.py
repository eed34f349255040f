"""What only the simulator knows, as RViz and Foxglove draw it."""

from functools import cache

import numpy as np
from nav_msgs.msg import Path
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from minimax_nav.ros.display import Display, to_lines, to_path
from minimax_nav.ros.wiring import Wiring
from minimax_nav.sim.simulator import Simulator

RADAR_COLOUR = (0.84, 0.37, 0.0)


def show_simulator(wiring: Wiring, simulator: Simulator) -> None:
    def track() -> np.ndarray:
        return np.array(simulator.track[:]).reshape(-1, 2)

    fixed = cache(simulator.truth.outlines)

    def edges() -> np.ndarray:
        time = simulator.time
        rings = [np.array(r.outline(time)) for r in simulator.world.radars if r.is_on(time)]
        sides = [np.stack([ring, np.roll(ring, -1, axis=0)], axis=1) for ring in rings + fixed()]
        return np.concatenate([np.empty((0, 2, 2)), *sides])

    def draw(header: Header, segments: np.ndarray) -> MarkerArray:
        width = simulator.mission.exemplars.diagonal / 250
        return MarkerArray(markers=[to_lines(header, "radars", segments, width, RADAR_COLOUR)])

    Display(wiring, [(Path, "track", track, to_path), (MarkerArray, "radars", edges, draw)])
