"""The automobile replacement problem.

The figures are from R. A. Howard, *Dynamic Programming and Markov Processes*, MIT Press, 1960.
"""

import numpy as np

from minimax_nav.dp.model import Model

OLDEST = 40
KEEP = 0  # action k + 1 trades the car in for one aged k

# By age in quarters: dollars to buy, to trade in, to run for a quarter; the chance of lasting it.
PRICE, TRADE_IN, RUNNING_COST, SURVIVAL = np.transpose(
    [
        (2000, 1600, 50, 1),  # 0
        (1840, 1460, 53, 0.999),  # 1
        (1680, 1340, 56, 0.998),  # 2
        (1560, 1230, 59, 0.997),  # 3
        (1300, 1050, 62, 0.996),  # 4
        (1220, 980, 65, 0.994),  # 5
        (1150, 910, 68, 0.991),  # 6
        (1080, 840, 71, 0.988),  # 7
        (900, 710, 75, 0.985),  # 8
        (840, 650, 78, 0.983),  # 9
        (780, 600, 81, 0.98),  # 10
        (730, 550, 84, 0.975),  # 11
        (600, 480, 87, 0.97),  # 12
        (560, 430, 90, 0.965),  # 13
        (520, 390, 93, 0.96),  # 14
        (480, 360, 96, 0.955),  # 15
        (440, 330, 100, 0.95),  # 16
        (420, 310, 103, 0.945),  # 17
        (400, 290, 106, 0.94),  # 18
        (380, 270, 109, 0.935),  # 19
        (360, 255, 112, 0.93),  # 20
        (345, 240, 115, 0.925),  # 21
        (330, 225, 118, 0.919),  # 22
        (315, 210, 121, 0.91),  # 23
        (300, 200, 125, 0.9),  # 24
        (290, 190, 129, 0.89),  # 25
        (280, 180, 133, 0.88),  # 26
        (265, 170, 137, 0.865),  # 27
        (250, 160, 141, 0.85),  # 28
        (240, 150, 145, 0.82),  # 29
        (230, 145, 150, 0.79),  # 30
        (220, 140, 155, 0.76),  # 31
        (210, 135, 160, 0.73),  # 32
        (200, 130, 167, 0.66),  # 33
        (190, 120, 175, 0.59),  # 34
        (180, 115, 182, 0.51),  # 35
        (170, 110, 190, 0.43),  # 36
        (160, 105, 205, 0.3),  # 37
        (150, 95, 220, 0.2),  # 38
        (140, 87, 235, 0.1),  # 39
        (130, 80, 250, 0),  # 40
    ]
)


def replacement_model() -> Model:
    """State i is a car aged i + 1. In a quarter it ages by one, or breaks down and is aged 40."""
    rows = []
    for age in range(1, OLDEST + 1):
        for action in range(OLDEST + 1):
            driven = age if action == KEEP else action - 1
            cost = RUNNING_COST[driven] + (0 if action == KEEP else PRICE[driven] - TRADE_IN[age])
            rows.append((age - 1, action, min(driven, OLDEST - 1), cost, SURVIVAL[driven]))
            rows.append((age - 1, action, OLDEST - 1, cost, 1 - SURVIVAL[driven]))
    return Model.from_transitions(*np.transpose(rows))
