import numpy as np
from support.recordings import flown, mission, samples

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
    history = History(mission(grid=[2000, 2000]).exemplars, detections)
    for _ in detections:
        history.watch(None)
    assert {0, 17, 18, 4001, 49_999} <= set(history.frames)
    assert len(history.frames) <= 25
