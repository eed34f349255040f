from dataclasses import replace

import numpy as np
import pytest
from support.recordings import flown, usual_run

from minimax_nav.report.page import write_page, write_report
from minimax_nav.report.page_data import page_data, verdict
from minimax_nav.report.story import History, Maps, Story
from minimax_nav.sim.radar import Radar

LIMIT = 5_000_000


def test_a_report_of_100_flights_is_under_5_mb(tmp_path):
    write_report(tmp_path / "r.html", flown(100)[0])
    assert (tmp_path / "r.html").stat().st_size < LIMIT


def test_long_flights_many_radars_and_maps_of_noise_on_the_largest_grid_stay_under_5_mb(tmp_path):
    random = np.random.default_rng(0)
    run, navigator = flown(1, grid=[2000, 2000], world={"time_limit": 2})
    track = random.uniform(-1e4, 1e4, (20_000, 2))
    long = replace(run.flights[0], track=track, penalties=np.ones(len(track)))
    flights = tuple(replace(long, times=(np.arange(2e4) + n * 2e4) * 1.001) for n in range(100))
    corners = tuple(map(tuple, random.uniform(0, 200, (1000, 2)).tolist()))
    radars = (Radar(polygon=corners, velocity=(0.3, 0.7)),) * 1000
    settings = {"World": {"radars": [{"polygon": corners}] * 1000}}
    history = History(navigator.mission.exemplars, np.zeros(1, bool))
    history.frames = {n * 8000: Maps(*random.uniform(0, 1, (3, 128, 128))) for n in range(244)}
    story = Story("worst", flights, (navigator.goal,) * 100, navigator, radars, settings)
    write_page(tmp_path / "r.html", story, history)
    assert (tmp_path / "r.html").stat().st_size < LIMIT


def test_a_thinned_track_keeps_its_ends_and_its_one_detection():
    story, count = Story.of_run(flown(1)[0]), 500_000
    penalties = np.zeros(count)
    penalties[250_001] = 1
    track = np.linspace([0, 0], [200, 100], count)
    track[250_001] = 30, 170
    flight = replace(story.flights[0], times=np.arange(count), track=track, penalties=penalties)
    points = page_data(replace(story, flights=(flight,)), {})["points"]
    assert len(points["x"]) < count / 10
    shown = np.array([points["x"], points["y"]]).T * points["unit"]
    assert shown[[0, *points["hits"], -1]] == pytest.approx(track[[0, 250_001, -1]], abs=0.1)


@pytest.mark.parametrize(
    ("time", "arrived", "setback", "expected"),
    [
        (30, True, "", "kept"),
        (31, True, "wind", "voided"),
        (31, True, "", "broken"),
        (31, False, "", "broken"),
        (20, False, "", "open"),
    ],
)
def test_each_flight_is_judged_against_its_bound(time, arrived, setback, expected):
    flight = usual_run().flights[0]
    commands = (flight.commands[0]._replace(bound=30.0, setback=setback),)
    assert verdict(replace(flight, time=time, arrived=arrived, commands=commands)) == expected
