"""Keeping the navigator's description of the vehicle in step with the autopilot's parameters."""

import logging

from minimax_nav.guidance.events import Described
from minimax_nav.guidance.runtime import Runtime
from minimax_nav.mavlink import handling
from minimax_nav.mavlink.channel import Channel
from minimax_nav.mavlink.firmware import COPTER, PLANE, Firmware, UnsupportedVehicle
from minimax_nav.mavlink.parameters import Parameters
from minimax_nav.mavlink.settings import LinkSettings
from minimax_nav.mission.vehicle import Vehicle

log = logging.getLogger(__name__)


class VehicleKeeper:
    def __init__(
        self,
        now: float,
        channel: Channel,
        firmware: Firmware,
        settings: LinkSettings,
        runtime: Runtime,
    ) -> None:
        self._firmware, self._settings, self._runtime = firmware, settings, runtime
        self._told = runtime.mission.vehicle or Vehicle()
        _check_kind(self._told, firmware)
        self.parameters = Parameters(channel, handling.WANTED[firmware])
        self.problem = "reading the autopilot's parameters"  # why the vehicle must not fly yet
        self.thinning = 1.0
        self._used: tuple[dict[str, float], float] | None = None
        self.vehicle = self._described()
        runtime.take(Described(now, self.vehicle))

    @property
    def loiter(self) -> handling.Loiter:
        speed = self._runtime.mission.speed
        return handling.loiter(self.parameters.values, speed, self.thinning)

    @property
    def course_lead(self) -> float:
        return handling.course_lead(self.parameters.values, self._runtime.mission.speed)

    def tick(self, now: float, altitude: float | None) -> None:
        self.parameters.tick(now)
        if not self.parameters.is_read:
            return
        # With some slack, or a flight at one altitude could keep changing the description.
        if (
            altitude is not None
            and abs((thin := handling.thinning(altitude)) - self.thinning) > 0.015
        ):
            self.thinning = thin
        if (self.parameters.values, self.thinning) == self._used:
            return
        self._used = dict(self.parameters.values), self.thinning
        vehicle = self._described()
        if self.problem or vehicle != self.vehicle:
            self.vehicle, self.problem = vehicle, ""
            self._runtime.take(Described(now, vehicle))
            log.info("the vehicle %s, after a delay of %g s", _ability(vehicle), vehicle.delay)

    def _described(self) -> Vehicle:
        values, told = self.parameters.values, self._told
        if self._firmware is PLANE:
            speed, asked = self._runtime.mission.speed, self._settings.turn_acceleration
            return handling.plane(values, told, speed, asked, self.thinning)
        return (handling.copter if self._firmware is COPTER else handling.px4)(values, told)


def _ability(vehicle: Vehicle) -> str:
    if vehicle.can_stop:
        return f"brakes at {vehicle.acceleration:g} m/s2"
    return f"turns at {vehicle.turn_rate:g} degrees/s"


def _check_kind(told: Vehicle, firmware: Firmware) -> None:
    says = told.stops is not None or told.acceleration or told.turn_rate
    if says and told.can_stop == (firmware is PLANE):
        raise UnsupportedVehicle(
            f"the mission's vehicle {'stops' if told.can_stop else 'does not stop'}, but the "
            f"autopilot is {firmware.name} on a {'fixed wing' if told.can_stop else 'multirotor'}; "
            f"allowed: vehicle.stops {'false' if told.can_stop else 'true'}, or no `vehicle`"
        )
