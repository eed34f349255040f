"""What a report is written from: a story and its history."""

import numpy as np
from support.recordings import mission, write_csv

from minimax_nav.recording.csv_log import read_csv
from minimax_nav.recording.replay import replay
from minimax_nav.report.story import History, Story


def of_recording(recording):
    history = History.of_recording(recording)
    return Story.of_replay(replay(recording, watch=history.watch)), history


def of_rows(path, rows, header="time,x,y,penalty", **changes):
    return of_recording(read_csv(write_csv(path, rows, header), mission(**changes), 0.0))


def of_run(run):
    detections = np.concatenate([flight.detections for flight in run.flights])
    history = History(run.scenario.mission.exemplars, detections)
    return Story.of_run(run, history), history


def box(west, south, east, north):
    return {"polygon": [[west, south], [east, south], [east, north], [west, north]]}
