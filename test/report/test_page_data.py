import json
import re
import sys
from dataclasses import replace

import numpy as np
import pytest
from support.recordings import flown, pilot_rows, usual_run
from support.stories import box, of_rows, of_run

from minimax_nav.guidance.command import Hold
from minimax_nav.mission.sensor import Sensor
from minimax_nav.mission.waypoints import Waypoint
from minimax_nav.report import zone_list
from minimax_nav.report.account import accounts_of
from minimax_nav.report.explored import first_explored
from minimax_nav.report.page import write_page
from minimax_nav.report.story import Maps
from minimax_nav.report.track_data import FILTERED, Points
from minimax_nav.report.words import rounded
from minimax_nav.sim.radar import Radar
from minimax_nav.zones.outline import Outline, edges


def data_of(folder, story, history):
    write_page(folder / "r.html", story, history)
    return json.loads(re.search(r'application/json">([^<]*)', (folder / "r.html").read_text())[1])


def test_100_flights_with_too_much_of_everything_stay_under_5_mb(tmp_path):
    random, count = np.random.default_rng(0), 450
    changes = {"world": {"time_limit": 2}, "sensor": {"threshold": -70}, "grid": [128, 128]}
    story, history = of_run(flown(1, **changes)[0])
    usual = story.flights[0].commands[0]
    held = usual.held(Hold.NO_ROUTE, "long" * 99)
    commands = tuple(
        (usual if n % 9 else held)._replace(margin=1e4 * random.random(), waypoint=n // 50 * 999)
        for n in range(count)
    )
    long = replace(
        story.flights[0],
        track=random.uniform(-1e3, 1e3, (count, 2)),
        penalties=random.normal(-71.5, 1, count),
        commands=commands,
        time=count * 100.0,
    )
    times = (np.arange(count) * 100.1 + n * 2e5 for n in range(100))
    corners = random.uniform(0, 200, (10_000, 2))
    radar = Radar(polygon=tuple(map(tuple, corners[:100].tolist())), velocity=(0.3, 0.7))
    history.frames = {n * 999: Maps(*random.uniform(0, 1, (3, 128, 128))) for n in range(28)}
    wheel = 100 + 50 * np.exp(1j * np.linspace(0, 6.28, 15_000))[:, None].view(float)
    history.limits = {0: Outline(edges(wheel, np.roll(wheel, -1, 0)))}
    history.waypoints = {0: tuple(Waypoint(x, y) for x, y in corners.tolist())}
    story = replace(
        story,
        has_task=False,  # or it would search all those edges for each flight's nearest
        flights=tuple(replace(long, times=each) for each in times),
        goals=story.goals * 100,
        radars=(radar,) * 150,
        settings={"World": {"radars": [{"polygon": radar.polygon}] * 1000}},
    )
    data = data_of(tmp_path, story, history)
    assert len(data["points"]["x"]) > 40_000 and data["flights"][0]["omitted"] > 30
    assert (tmp_path / "r.html").stat().st_size < 5_000_000


def test_a_thinned_track_keeps_its_ends_its_one_detection_its_peaks_and_the_filter():
    (story, history), count = of_run(flown(1, world={"time_limit": 2})[0]), 100_000
    readings, track = np.full(count, -90.0), np.linspace([0, 0], [200, 100], count)
    readings[[50_001, 70_001, 70_012, 70_023]], track[50_001] = (-60, -71, -72, -73), (30, 170)
    commands = [story.flights[0].commands[0]] * count
    commands[30_001] = commands[0]._replace(filtered=True)
    arrays = {"times": np.arange(count), "track": track, "penalties": readings, "time": count - 1}
    flight = replace(story.flights[0], commands=commands, sensor=Sensor(-70), **arrays)
    accounts = accounts_of(replace(story, flights=(flight,)), history)
    data = Points(accounts).data(np.zeros(2), 0.01)
    assert len(data["x"]) < count / 2
    shown = np.cumsum([data["x"], data["y"]], axis=1).T * data["unit"]
    assert shown[[0, *data["hits"], -1]] == pytest.approx(track[[0, 50_001, -1]], abs=0.01)
    assert {-71, -72, -73} < set(data["reading"])
    (marked,) = np.flatnonzero(np.array(data["flags"]) & FILTERED)
    assert sum(data["ms"][:marked]) == 30_001_000


@pytest.mark.parametrize(
    ("reading", "threshold", "shown"),
    [(-81.2345, -70, -81.2), (-69.99871, -70, -69.9987), (48123.4, 9e3, 48123), (0, None, 0)],
)
def test_a_reading_is_rounded_but_never_onto_its_threshold(reading, threshold, shown):
    assert rounded(reading, Sensor(threshold)) == shown


def test_ground_is_explored_where_a_late_reading_was_of_and_by_an_earlier_memory(tmp_path):
    story, history = of_rows(tmp_path / "a.csv", pilot_rows(), sensor={"delay": 3})
    story = replace(story, memory=flown(1, world={"time_limit": 5})[1].memory())
    first = first_explored(story, accounts_of(story, history))  # its cells are a metre wide
    assert [first[x, y] for x, y in ((44, 100), (180, 100), (20, 20))] == [8, np.inf, 0]


def test_each_flight_is_drawn_with_the_waypoints_that_it_had(tmp_path):
    story, history = of_run(usual_run())
    second = len(story.flights[0].times)
    history.waypoints = {0: (Waypoint(1, 2),), second: (), second + 9: (Waypoint(3, 4),)}
    data = data_of(tmp_path, story, history)
    assert [flight.get("route") for flight in data["flights"]] == [0, None, 1]
    assert data["routes"] == [[[1, 2]], [[3, 4]]]


def test_of_too_many_zones_the_largest_are_listed(tmp_path, monkeypatch):
    rows = [(t, 4 + 4 * t, 100, int(t in (5, 6) or 30 < t < 42)) for t in range(48)]
    story, history = of_rows(tmp_path / "a.csv", rows, zone_size=10)
    monkeypatch.setattr(zone_list, "MAX_ZONES", 1)
    (zone,) = data_of(tmp_path, story, history)["learned"]
    assert zone["centre"][0] > 120
    assert "The 1 largest of 2" in (tmp_path / "r.html").read_text()


def test_with_no_extra_installed_the_page_is_written_and_says_what_it_lacks(tmp_path, monkeypatch):
    told = of_rows(tmp_path / "a.csv", pilot_rows(), known_zones=[box(0, 0, 9, 9)], grid=[20, 20])
    monkeypatch.delitem(sys.modules, "minimax_nav.mapping.learned", raising=False)
    monkeypatch.setitem(sys.modules, "shapely", None)
    assert data_of(tmp_path, *told)["learned"] == []
    assert "install the extra `zones`" in (tmp_path / "r.html").read_text()


def test_places_and_sizes_keep_their_digits_in_an_area_of_one_metre(tmp_path):
    rows = [(t, x / 200, y / 200, reading) for t, x, y, reading in pilot_rows()]
    small = {"area": {"x": [0, 1], "y": [0, 1]}, "goal": {"x": 0.9, "y": 0.9, "radius": 0.06}}
    write_page(tmp_path / "r.html", *of_rows(tmp_path / "a.csv", rows, speed=0.04, **small))
    page = (tmp_path / "r.html").read_text()
    assert re.search(r"about 0\.\d+\sm across.*?>0\.\d{3}\sm east", page)
