"""Small rasters whose values are known everywhere."""

import numpy as np


def write_ramp(folder):
    """A world's `field` whose value is x, from -95 to 295 m along both axes."""
    np.save(folder / "ramp.npy", np.tile(np.arange(-95, 300, 10), (40, 1)))
    return {"file": str(folder / "ramp.npy"), "cell_size": 10, "corner": [-100, -100]}
