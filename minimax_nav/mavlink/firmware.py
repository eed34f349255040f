"""Which firmware a heartbeat comes from, and whether its pilot has handed over."""

from dataclasses import dataclass

from minimax_nav.errors import InputError
from minimax_nav.mavlink.channel import Message, enum_name, mav


class UnsupportedVehicle(InputError):
    """The link cannot steer this vehicle. The message says what it is."""


@dataclass(frozen=True)
class Firmware:
    name: str
    mode_name: str  # the one mode in which the link steers
    mode: int
    mode_mask: int
    estimator_message: int

    def is_guided(self, heartbeat: Message) -> bool:
        return bool(heartbeat.custom_mode & self.mode_mask == self.mode)


COPTER = Firmware("ArduCopter", "GUIDED", 4, 0xFFFFFFFF, mav.MAVLINK_MSG_ID_EKF_STATUS_REPORT)
PLANE = Firmware("ArduPlane", "GUIDED", 15, 0xFFFFFFFF, mav.MAVLINK_MSG_ID_EKF_STATUS_REPORT)
PX4 = Firmware("PX4", "OFFBOARD", 6 << 16, 0xFF << 16, mav.MAVLINK_MSG_ID_ESTIMATOR_STATUS)

_MULTIROTORS = (
    mav.MAV_TYPE_TRICOPTER,
    mav.MAV_TYPE_QUADROTOR,
    mav.MAV_TYPE_HEXAROTOR,
    mav.MAV_TYPE_OCTOROTOR,
    mav.MAV_TYPE_DECAROTOR,
    mav.MAV_TYPE_DODECAROTOR,
    mav.MAV_TYPE_COAXIAL,
)
_SUPPORTED = {
    (mav.MAV_AUTOPILOT_ARDUPILOTMEGA, mav.MAV_TYPE_FIXED_WING): PLANE,
    **{(mav.MAV_AUTOPILOT_ARDUPILOTMEGA, frame): COPTER for frame in _MULTIROTORS},
    **{(mav.MAV_AUTOPILOT_PX4, frame): PX4 for frame in _MULTIROTORS},
}


def identify(heartbeat: Message) -> Firmware:
    if firmware := _SUPPORTED.get((heartbeat.autopilot, heartbeat.type)):
        return firmware
    raise UnsupportedVehicle(
        f"system {heartbeat.get_srcSystem()} is a {enum_name('MAV_TYPE', heartbeat.type)} on "
        f"{enum_name('MAV_AUTOPILOT', heartbeat.autopilot)}; supported: multirotors on ArduCopter "
        "or PX4, and fixed wings on ArduPlane"
    )
