import math

import numpy as np
import pytest
import shapely
from support.pilots import strip

from minimax_nav import InputError
from minimax_nav.sim.layouts import KINDS, Layouts
from minimax_nav.sim.scenario import Scenario


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ["paper", "field"])
def test_layouts_block_the_straight_line_but_leave_a_wide_way(name, kind):
    scenario, rng = Scenario.load(name), np.random.default_rng(0)
    mission, start = scenario.mission, scenario.world.start
    layouts, goal = Layouts(mission, start), (mission.goal.x, mission.goal.y)
    area = shapely.box(mission.area.x[0], mission.area.y[0], mission.area.x[1], mission.area.y[1])
    blocked = 0
    for _ in range(30):
        shapes = [shapely.Polygon(radar.outline()) for radar in layouts.draw(kind, rng)]
        assert shapely.is_valid(shapes).all()
        zones, target = shapely.union_all(shapes), shapely.Point(goal).buffer(mission.goal.radius)
        wide = shapely.get_parts(area.difference(zones).buffer(-0.45 * mission.zone_radius))
        assert any(
            part.intersects(shapely.Point(start)) and part.intersects(target) for part in wide
        )
        assert not zones.intersects(target & area)
        blocked += zones.intersects(shapely.LineString([start, goal]))
    assert blocked >= 27


def test_a_trap_opens_towards_the_start():
    layouts, rng = Layouts(Scenario.load().mission, (0.1, 0.1)), np.random.default_rng(1)
    for _ in range(20):
        trap = shapely.Polygon(layouts.draw("traps", rng)[0].polygon)
        hollow = max(shapely.get_parts(trap.convex_hull - trap), key=shapely.area).centroid
        assert math.hypot(hollow.x, hollow.y) < math.hypot(trap.centroid.x, trap.centroid.y)


def test_a_mission_with_no_room_for_radars_is_refused():
    with pytest.raises(InputError, match="no layout of walls"):
        Layouts(strip().mission, (98, 0)).draw("walls", np.random.default_rng(0))


def test_radars_never_close_the_only_door_in_a_known_wall():
    wall = [[50, -60], [52, -60], [52, 20], [50, 20]]
    layouts = Layouts(strip({"known_zones": [{"polygon": wall}]}).mission, (0, 0))
    free, rng = shapely.box(-10, -50, 110, 50) - shapely.Polygon(wall), np.random.default_rng(2)
    for _ in range(30):
        zones = shapely.union_all(
            [shapely.Polygon(r.outline()) for r in layouts.draw("discs", rng)]
        )
        assert shapely.contains(
            shapely.get_parts(free - zones), shapely.MultiPoint([(0, 0), (100, 0)])
        ).any()


@pytest.mark.parametrize("kind", KINDS)
def test_shapes_shrink_to_fit_a_long_narrow_area(kind):
    mission = strip({"area": {"x": [-10, 110], "y": [-5, 5]}}).mission
    radar = Layouts(mission, (0, 0)).draw(kind, np.random.default_rng(0))[0]
    assert radar.reach[3] - radar.reach[2] < 9
