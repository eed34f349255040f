import pytest

from minimax_nav import InputError, shipped


def test_a_checkout_has_its_files_beside_the_package():
    assert (shipped.folder("config") / "paper.world.yaml").is_file()


@pytest.mark.parametrize(
    "code", ["lib/python3.11/site-packages", "local/lib/python3/dist-packages", "."]
)
def test_an_install_has_its_files_under_its_prefix(tmp_path, monkeypatch, code):
    config = tmp_path / "share/minimax_nav/config"
    config.mkdir(parents=True)
    monkeypatch.setattr(shipped, "__file__", str(tmp_path / code / "minimax_nav/shipped.py"))
    assert shipped.folder("config") == config
    with pytest.raises(InputError, match="share/minimax_nav/models is not installed"):
        shipped.folder("models")
