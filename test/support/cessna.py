"""JSBSim's c172x under its own heading and altitude hold, over a flat patch at the equator."""

import math
from pathlib import Path
from xml.etree import ElementTree

import jsbsim

SPEED = 50.0  # m/s: about its true airspeed as trimmed here
FOOT = 0.3048
EAST_RADIUS, NORTH_RADIUS = 6_378_137.0, 6_335_439.0  # WGS84, at the equator
ALTITUDE = 3000  # ft


class Cessna:
    def __init__(self, folder, start, heading, wind, seed):
        root = jsbsim.get_default_root_dir()
        model = ElementTree.parse(Path(root, "aircraft", "c172x", "c172x.xml")).getroot()
        channels = [item.get("type") for item in model if item.tag in ("input", "output")]
        assert channels == ["CSV"], "this version of the model may open sockets"

        jsbsim.FGJSBBase().debug_lvl = 0
        fdm = self._fdm = jsbsim.FGFDMExec(root)
        self._start = start
        fdm.set_output_path(str(folder))
        fdm.load_model("c172x")
        fdm.disable_output()
        self._set({"ic/h-sl-ft": ALTITUDE, "ic/vc-kts": 90, "ic/psi-true-deg": _compass(heading)})
        fdm.run_ic()
        self._set(
            {
                "propulsion/set-running": -1,
                "fcs/mixture-cmd-norm": 0.9,
                "fcs/throttle-cmd-norm": 0.8,
            }
        )
        fdm.run()
        self._set(
            {
                "simulation/do_simple_trim": 1,
                "simulation/randomseed": seed,
                "ap/heading_setpoint": _compass(heading),
                "ap/heading_hold": 1,
                "ap/altitude_setpoint": ALTITUDE,
                "ap/altitude_hold": 1,
                "atmosphere/wind-east-fps": wind[0] / FOOT,
                "atmosphere/wind-north-fps": wind[1] / FOOT,
                "atmosphere/turb-type": 3,
                "atmosphere/turbulence/milspec/windspeed_at_20ft_AGL-fps": 25,
                "atmosphere/turbulence/milspec/severity": 3,
            }
        )

    def _set(self, properties):
        for name, value in properties.items():
            self._fdm[name] = value

    @property
    def position(self):
        return (
            self._start[0] + EAST_RADIUS * self._fdm["position/long-gc-rad"],
            self._start[1] + NORTH_RADIUS * self._fdm["position/lat-geod-rad"],
        )

    @property
    def turbulence(self):
        """The air's speed beyond the steady wind, in m/s."""
        axes = "north", "east", "down"
        return FOOT * math.hypot(*(self._fdm[f"atmosphere/turb-{axis}-fps"] for axis in axes))

    def fly(self, heading, seconds):
        self._fdm["ap/heading_setpoint"] = _compass(heading)
        for _ in range(round(seconds / self._fdm.get_delta_t())):
            self._fdm.run()


def _compass(heading):
    return (90 - math.degrees(heading)) % 360
