"""The default learner in a flight model that shares nothing with it or with the simulator."""

import math

import numpy as np
import pytest
from support.cessna import SPEED, Cessna
from support.flying import START, Site

from minimax_nav import Status
from minimax_nav.sim.scoring import score_limits

SITE = Site("cessna", (0, 12_000), (0, 12_000), SPEED, 1.0, (20, 20))
PARTS_OF_A_SAMPLE = 4


def fly(navigator, cessna, radars):
    """The track, four points to a sample, and the seconds that it spent in radars."""

    def penalty():
        x, y = cessna.position
        return float(any(math.hypot(x - r["x"], y - r["y"]) <= r["radius"] for r in radars))

    navigator.start_flight()
    track, exposure, roughest = [cessna.position], 0.0, 0.0
    for second in range(1500):
        command = navigator.step(second, *cessna.position, penalty())
        if command.status != Status.FLYING:
            break
        for _ in range(PARTS_OF_A_SAMPLE):
            cessna.fly(command.heading, 1 / PARTS_OF_A_SAMPLE)
            track.append(cessna.position)
            exposure += penalty() / PARTS_OF_A_SAMPLE
        roughest = max(roughest, cessna.turbulence)
    assert command.status == Status.ARRIVED, command
    assert roughest > 2
    return np.array(track), exposure


@pytest.mark.parametrize("turns, degrees", [(0, 70), (1, 200), (3, 310)])
def test_a_cessna_arrives_in_wind_and_turbulence_and_is_clean_by_its_fifth_flight(
    turns, degrees, tmp_path
):
    site = SITE.but(turns=turns)
    navigator = site.navigator(known_zones=[site.disc(0.75, 0.3, 0.06)])
    radars = [site.disc(0.38, 0.48, 0.1), site.disc(0.64, 0.62, 0.09)]
    exposures = []
    for seed in range(6):
        cessna = Cessna(
            tmp_path, site.at(*START), turns * math.pi / 2, site.vector(8, degrees), seed
        )
        track, exposure = fly(navigator, cessna, radars)
        assert score_limits(navigator.mission, track)[:2] == (False, False)
        exposures.append(exposure)
    assert exposures[0] > 0 and exposures[4:] == [0, 0], exposures
