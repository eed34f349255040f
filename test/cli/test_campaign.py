import io
import json
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

from minimax_nav.cli import main

SMALL = ["campaign", "paper2", "--worlds", "40", "--flights", "3"]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def result(capsys):
    def run(*words):
        assert main([*words, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


@pytest.fixture(scope="module")
def in_one_process():
    with redirect_stdout(io.StringIO()) as out:
        assert main([*SMALL, "--worst", "0", "--jobs", "1", "--json"]) == 0
    return json.loads(out.getvalue())


def test_results_do_not_depend_on_the_number_of_workers(result, in_one_process):
    assert result(*SMALL, "--worst", "0", "--jobs", "2") == in_one_process
    assert in_one_process["learners"]["flight"]["exposure"]["worst"] > 0
    assert not list(Path().iterdir())


def test_a_dask_cluster_gives_the_same_results(result, in_one_process):
    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        Client(cluster) as client,
    ):
        spread = result(*SMALL, "--worst", "0", "--cluster", cluster.scheduler_address)
        tasks = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(tasks.values()) >= 20
    assert spread == in_one_process


def test_a_saved_worst_world_flies_to_the_same_score_under_each_learner(result):
    both = ["--learner", "flight", "--learner", "paper"]
    learners = result("campaign", "--worlds", "3", "--flights", "2", "--jobs", "1", *both)[
        "learners"
    ]
    assert list(learners) == ["flight", "paper"]
    for learner, figures in learners.items():
        worst = figures["worst_worlds"][0]
        again = result("fly", worst["scenario"], "--flights", "2")
        assert again["learner"] == learner
        assert sum(flight["exposure"] for flight in again["flights"]) == worst["exposure"]


def test_earlier_worst_worlds_are_never_overwritten(capsys):
    tiny = ["campaign", "--worlds", "1", "--flights", "1", "--jobs", "1"]
    assert [main(tiny), main(tiny), main([*tiny, "--save", "worst-worlds"])] == [0, 0, 2]
    out, err = capsys.readouterr()
    assert "minimax-nav fly worst-worlds-2/flight-0.mission.yaml --flights 1" in out
    assert "allowed: a new or empty folder" in err


def test_a_terminal_gets_a_progress_bar_beside_the_table(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert main([*SMALL, "--worlds", "2", "--jobs", "1"]) == 0
    out, err = capsys.readouterr()
    assert "0/2" in err
    assert all(word in out for word in ("mean", "p99", "worst", "arrival", "exposure", "time"))


def test_a_worst_world_of_emitters_is_saved_and_flies_again_to_the_same_exposure(result):
    whole = result("campaign", "emitters", "--worlds", "2", "--flights", "1", "--jobs", "1")
    saved = whole["learners"]["flight"]["worst_worlds"][0]
    (again,) = result("fly", saved["scenario"], "--flights", "1")["flights"]
    assert (whole["shapes"], again["exposure"]) == (["emitters"], saved["exposure"])


def test_the_least_clearance_is_that_of_the_worst_flight_flown_again(result, capsys):
    words = ["campaign", "paper2", "--worlds", "3", "--flights", "2", "--jobs", "1"]
    found = result(*words)["learners"]["flight"]
    again = [result("fly", saved["scenario"], "--flights", "2") for saved in found["worst_worlds"]]
    least = min(flight["clearance"] for run in again for flight in run["flights"])
    assert found["clearance"]["worst"] == least
    assert main(words) == 0
    assert "clearance, least (m)" in capsys.readouterr().out
