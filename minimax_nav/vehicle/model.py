"""All that is learned of one vehicle, and what a memory keeps of it."""

import numpy as np

from minimax_nav.mission.mission import Mission
from minimax_nav.tuning import Tuning
from minimax_nav.vehicle.legs import Legs
from minimax_nav.vehicle.motion import Motion

_SAMPLES_A_LEG = 4  # at least, or a leg's time would be one gust's


class VehicleModel:
    def __init__(
        self, mission: Mission, tuning: Tuning, saved: dict[str, np.ndarray], learns: bool = True
    ) -> None:
        self.learns, self._flight_at = learns, (mission.speed, mission.sample_time)
        stride = mission.speed * mission.sample_time
        self.motion = Motion(mission.speed, mission.sample_time, mission.zone_radius / 2)
        self.legs = Legs(max(tuning.leg * mission.zone_radius, (_SAMPLES_A_LEG - 0.5) * stride))
        self._unaware = 2 * mission.sensor.delay + mission.sample_time  # seconds, in and out
        self._radii_a_second = mission.speed / mission.zone_radius
        self._restore(saved)
        self.trust()

    def observe(self, seconds: float, heading: float, speed: float, x: float, y: float) -> None:
        """The vehicle has followed a command for `seconds`, and is now at (x, y)."""
        if self.learns:
            self.motion.observe(seconds, heading, speed / self._flight_at[0], x, y)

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
        """Unlearn what came after that mark."""
        self._restore(self._trusted)

    def saved(self) -> dict[str, np.ndarray]:
        return {
            "flight_at": np.array(self._flight_at),
            "motion": self.motion.saved(),
            "legs": self.legs.saved(),
        }

    def _restore(self, saved: dict[str, np.ndarray]) -> None:
        """Motion holds only for the speed and sample time at which it was learned."""
        blank = self.saved()
        whole = all(name in saved and saved[name].shape == blank[name].shape for name in blank)
        if whole and np.array_equal(saved["flight_at"], blank["flight_at"]):
            self.motion.restore(saved["motion"])
            self.legs.restore(saved["legs"])
