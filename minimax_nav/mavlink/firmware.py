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
    streams: tuple[int, ...]  # the messages to ask for, besides positions

    def is_guided(self, heartbeat: Message) -> bool:
        return bool(heartbeat.custom_mode & self.mode_mask == self.mode)


_ARDUPILOT_STREAMS = (
    mav.MAVLINK_MSG_ID_EXTENDED_SYS_STATE,
    mav.MAVLINK_MSG_ID_HEARTBEAT,
    mav.MAVLINK_MSG_ID_EKF_STATUS_REPORT,
    mav.MAVLINK_MSG_ID_SYS_STATUS,
)
# PX4 refuses any interval for HEARTBEAT. By default it forwards nothing from a sensor's port, but
# it repeats the latest NAMED_VALUE_FLOAT as a stream of its own.
_PX4_STREAMS = (
    mav.MAVLINK_MSG_ID_EXTENDED_SYS_STATE,
    mav.MAVLINK_MSG_ID_ESTIMATOR_STATUS,
    mav.MAVLINK_MSG_ID_NAMED_VALUE_FLOAT,
)
COPTER = Firmware("ArduCopter", "GUIDED", 4, 0xFFFFFFFF, _ARDUPILOT_STREAMS)
PLANE = Firmware("ArduPlane", "GUIDED", 15, 0xFFFFFFFF, _ARDUPILOT_STREAMS)
PX4 = Firmware("PX4", "OFFBOARD", 6 << 16, 0xFF << 16, _PX4_STREAMS)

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
    frame = enum_name("MAV_TYPE", heartbeat.type)
    raise _refusal(heartbeat, f"{frame} on {enum_name('MAV_AUTOPILOT', heartbeat.autopilot)}")


def check_airframe(firmware: Firmware, extended_state: Message) -> None:
    """A QuadPlane's heartbeat is by default a fixed wing's. Only its VTOL state tells it apart."""
    if firmware is PLANE and extended_state.vtol_state != mav.MAV_VTOL_STATE_UNDEFINED:
        raise _refusal(extended_state, "QuadPlane")


def _refusal(message: Message, vehicle: str) -> UnsupportedVehicle:
    return UnsupportedVehicle(
        f"system {message.get_srcSystem()} is a {vehicle}; supported: multirotors on ArduCopter "
        "or PX4, and fixed wings on ArduPlane"
    )
