"""All that is learned of one vehicle, and what a memory keeps of it."""

import math

import numpy as np

from minimax_nav.mission.mission import Mission
from minimax_nav.mission.vehicle import Vehicle
from minimax_nav.tuning import Tuning
from minimax_nav.vehicle.legs import Legs
from minimax_nav.vehicle.motion import Motion

_SAMPLES_A_LEG = 4  # at least, or a leg's time would be one gust's
_IMPLAUSIBLE = 0.6  # of the speed, for the wind and a gust together


class VehicleModel:
    def __init__(
        self, mission: Mission, tuning: Tuning, saved: dict[str, np.ndarray], learns: bool = True
    ) -> None:
        self.learns, self._flight_at = learns, (mission.speed, mission.sample_time)
        stride = mission.speed * mission.sample_time
        self.motion = Motion(mission, learns)
        self.legs = Legs(max(tuning.leg * mission.zone_radius, (_SAMPLES_A_LEG - 0.5) * stride))
        self._unaware = 2 * mission.sensor.delay + mission.sample_time  # seconds, in and out
        self._radii_a_second = mission.speed / mission.zone_radius
        self._restore(saved)
        self.trust()

    def describe(self, vehicle: Vehicle | None) -> None:
        saved = self.motion.saved()
        self.motion.describe(vehicle)
        self.motion.restore(saved)

    @property
    def touch(self) -> float:
        """Zone radii flown from entering a zone until the vehicle is as far out again."""
        return (self.motion.reversal + self._unaware) * self._radii_a_second

    def expect_turn(self) -> None:
        """Joining a new route is no leg of it."""
        self.legs.skip(2 * self.motion.reach)

    def trust(self) -> None:
        """Mark what has been learned so far as sound."""
        self._trusted = self.saved()

    def distrust(self) -> None:
        """Unlearn what came after that mark, if it is what a vehicle that is stuck would teach."""
        motion = self.motion
        if motion.widened or math.hypot(*motion.wind) + motion.gust > _IMPLAUSIBLE:
            self._restore(self._trusted)
        else:
            self.legs.restore(self._trusted["legs"])

    def saved(self) -> dict[str, np.ndarray]:
        flight_at = np.array(self._flight_at)
        return {"flight_at": flight_at, "legs": self.legs.saved(), **self.motion.saved()}

    def _restore(self, saved: dict[str, np.ndarray]) -> None:
        """Motion holds only for the speed and sample time at which it was learned."""
        if np.array_equal(saved.get("flight_at", ()), self._flight_at):
            self.motion.restore(saved)
            if "legs" in saved and saved["legs"].shape == self.legs.outcomes.shape:
                self.legs.restore(saved["legs"])
