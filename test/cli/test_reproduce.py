import json

import pytest

from minimax_nav.cli import main


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def reproduce(capsys, tmp_path):
    def run(name):
        assert main(["reproduce", name, "--json", "--picture", "figure.png"]) == 0
        assert (tmp_path / "figure.png").read_bytes().startswith(b"\x89PNG")
        return json.loads(capsys.readouterr().out)

    return run


def test_replacement_learns_table_1_and_solves_howards_policy(reproduce):
    figures = reproduce("replacement")
    assert figures["error_percent"] == pytest.approx({"40": 0, "20": 2.50, "10": 5.87}, abs=0.005)
    assert max(figures["gap_to_exact"].values()) < 0.01
    assert figures["updates"]["40"] > figures["updates"]["20"] > figures["updates"]["10"] > 0
    assert figures["expected_cost_policy"] == {"buy_at": 12, "trade_at": 26}


def test_the_uav_learns_to_arrive_clear_of_the_radars_in_both_layouts(reproduce):
    first, second = reproduce("uav")["layouts"]
    for layout in (first, second):
        assert layout["clear"] >= 0.98 * layout["starts"] > 300
        assert layout["exact_values"] >= 380


def test_expected_cost_goes_slow_and_the_worst_case_goes_fast(reproduce):
    figures = reproduce("risk")
    slow = {"choice": "slow", "learned": "slow", "fast": 10, "slow": 1 + 0.1 * 0.95 / 0.05}
    fast = {"choice": "fast", "learned": "fast", "fast": 10, "slow": 1 / 0.05}
    assert (figures["expected"], figures["worst_case"]) == (
        pytest.approx(slow),
        pytest.approx(fast),
    )


def test_one_action_a_cluster_errs_without_bound_and_the_worst_member_does_not(reproduce):
    figures = reproduce("aggregation")
    assert len(figures["cases"]) > 2
    for case in figures["cases"]:
        assert case["one_action_error"] == pytest.approx(case["c2"] - figures["c1"])
        assert (case["worst_member_error"], case["bound"]) == pytest.approx((0, 0), abs=1e-6)


def test_the_trained_paper_learner_flies_in_calm_and_is_lost_in_gusts(reproduce):
    rows = {(row["learner"], row["weather"]): row for row in reproduce("learners")["rows"]}
    assert rows["paper, trained", "calm"]["arrived"] == rows["flight", "gusts"]["arrived"] == 20
    assert rows["paper, trained", "calm"]["exposure"] < 0.1 * rows["paper", "calm"]["exposure"]
    assert rows["paper, trained", "gusts"]["arrived"] < 15


def test_by_default_it_prints_both_figures_and_draws_but_json_writes_no_file(capsys, tmp_path):
    assert main(["reproduce", "aggregation", "--json"]) == 0
    assert not list(tmp_path.iterdir())
    assert main(["reproduce", "aggregation"]) == 0
    assert ["100", "90.00", "90.00", "0.00", "0.00"] in map(
        str.split, capsys.readouterr().out.splitlines()
    )
    assert [file.name for file in tmp_path.iterdir()] == ["reproduce-aggregation.png"]


def test_a_picture_never_overwrites_another_kind_of_file(capsys, tmp_path):
    (tmp_path / "mission.yaml").write_text("kept")
    assert main(["reproduce", "aggregation", "--picture", "mission.yaml"]) == 2
    out, err = capsys.readouterr()
    assert not out and ".png" in err
    assert (tmp_path / "mission.yaml").read_text() == "kept"
