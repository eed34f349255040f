"""A plain mission for the tests of single layers."""

from minimax_nav import Mission


def square_km(**changes):
    """Flown at 10 m/s. Its zone radius is 100 m, so an evidence cell is 12.5 m."""
    data = {
        "area": {"x": [0, 1000], "y": [0, 1000]},
        "goal": {"x": 900, "y": 500, "radius": 30},
        "speed": 10,
    }
    return Mission.from_dict(data | changes)
