from itertools import combinations

import numpy as np
import pytest
from matplotlib.colors import to_rgb

from minimax_nav.report.palette import COLOURS, RAMP


def luminance(colour):
    """Relative luminance, as WCAG 2 defines it."""
    parts = np.array(to_rgb(colour))
    linear = np.where(parts <= 0.04045, parts / 12.92, ((parts + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]


def contrast(*names):
    dark, light = sorted(luminance(COLOURS[name]) + 0.05 for name in names)
    return light / dark


def test_the_cost_scale_reads_without_hue():
    assert (np.diff([luminance(colour) for colour in RAMP]) < 0).all()


@pytest.mark.parametrize("names", [("sensed", "presumed", "paper"), ("track", "earlier", "paper")])
def test_things_of_one_shape_differ_in_lightness(names):
    assert min(contrast(*pair) for pair in combinations(names, 2)) > 2


def test_text_has_the_contrast_that_wcag_asks():
    assert min(contrast(name, "paper") for name in ("ink", "muted", "track")) >= 4.5
