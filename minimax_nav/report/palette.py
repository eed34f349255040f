"""The colours of every picture and page.

The hues are Okabe and Ito's, which stay apart under the common colour-vision deficiencies, and
a dark red for faults. No drawing relies on hue alone: each thing also has a shape, dash or hatch.
"""

COLOURS = {
    "ink": "#1b2430",
    "muted": "#5b6675",
    "rule": "#d9dee5",
    "paper": "#ffffff",
    "track": "#0072b2",
    "earlier": "#56b4e9",
    "sensed": "#9c3a00",
    "radar": "#d55e00",
    "presumed": "#e69f00",
    "known": "#4a5361",
    "goal": "#009e73",
    "filter": "#cc79a7",
    "fault": "#b00020",
    "unexplored": "#e2e6ec",
}
SERIES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
# From low to high. Lightness falls all the way, so it reads in grey too.
RAMP = ("#fdfbe4", "#d3ecc4", "#8fd0c3", "#52a7c4", "#3574b0", "#2b4488", "#1d2352")
