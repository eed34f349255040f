from support.zones import cells

from minimax_nav.guidance.grid import Grid
from minimax_nav.guidance.keepout import KeepOut
from minimax_nav.zones.shapes import Shapes, disc

TEN = Grid(0, 0, 10, 10, 10, 10)


def test_a_union_takes_every_limit_and_the_higher_cost():
    exact, coarse = Shapes([disc("d", (5.5, 5.5), 0.1)]).keep_out(TEN, 0), KeepOut.empty(TEN)
    coarse.blocked[0, 0], coarse.cost[2, 2], exact.cost[2, 2] = True, 0.25, 0.5
    both = exact | coarse
    assert cells(both.blocked) == {(0, 0), (5, 5)}
    assert both.cost[2, 2] == 0.5
    points = (0.9, 0.9), (5.5, 5.5), (5.9, 5.9), (-1, -1)
    assert [both.covers(*point) for point in points] == [True, True, False, False]
