import numpy as np
import pytest
from support.fields import write_ramp
from support.recordings import flown, mission, samples
from support.zones import write_map

from minimax_nav.report import story
from minimax_nav.report.story import History, Story


def test_reliving_a_run_gives_the_maps_of_the_navigator_that_flew_it():
    run, navigator = flown(2, memory=flown(1)[1].memory(), world={"start": [20, 90]})
    history = History(navigator.mission.exemplars, np.zeros(samples(run), bool))
    relived = Story.of_run(run, history).navigator
    assert (relived.cost_to_go() == navigator.cost_to_go()).all()
    assert list(history.frames) == list(range(samples(run)))
    assert (history.frames[samples(run) - 1].sensed == navigator.sensed()).all()


def test_a_long_run_on_a_large_grid_has_few_frames_and_they_include_its_detections(monkeypatch):
    monkeypatch.setattr(story.Maps, "of", lambda navigator, side: None)
    detections = np.zeros(50_000, bool)
    detections[[17, 18, 4001]] = True
    history, navigator = History(mission(grid=[2000, 2000]).exemplars, detections), flown(0)[1]
    for _ in detections:
        history.watch(navigator)
    assert {0, 17, 18, 4001, 49_999} <= set(history.frames)
    assert len(history.frames) <= 25


def test_zone_files_are_named_without_the_folder_that_they_were_in(tmp_path):
    name = write_map(tmp_path, [[0]], resolution=5, origin=[10, 180, 0])
    (tmp_path / "a.poly").write_text("47.01 8\n47.01 8.01\n47.02 8")
    zones = [str(tmp_path / name), {"file": str(tmp_path / "a.poly")}]
    run, navigator = flown(1, known_zones=zones, origin={"lat": 47, "lon": 8})
    history = History(navigator.mission.exemplars, np.zeros(samples(run), bool))
    shown = Story.of_run(run, history).settings["Mission"]["known_zones"]
    assert shown == [name, {"file": "a.poly"}]


def test_a_field_gives_the_true_zone_and_is_named_without_its_folder(tmp_path):
    world = {"radars": [], "field": write_ramp(tmp_path), "time_limit": 3}
    told = Story.of_run(flown(1, world=world, sensor={"threshold": 150})[0])
    (ring,) = told.zones
    assert [*ring.min(0), *ring.max(0)] == pytest.approx([150, 0, 200, 200])
    assert told.settings["World"]["field"]["file"] == "ramp.npy"
