"""A build compiles the kernels, and never fails for them. `test/install` has the real installs."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest
import setuptools

ROOT = Path(__file__).parents[1]
SAYS_ITS_WORDS = "import sys; print('ran:', *sys.argv[1:])"
ASKS = "import build_backend as b; print(); print(b.get_requires_for_build_{}())"


@pytest.fixture
def build(tmp_path):
    """Runs Python in a tree with the real build files, and a stand-in for the command."""
    for name in ("setup.py", "build_backend.py"):
        shutil.copy(ROOT / name, tmp_path)
    (package := tmp_path / "minimax_nav").mkdir()
    (package / "__init__.py").touch()

    def build(*words, command=SAYS_ITS_WORDS, python=sys.executable, **variables):
        (package / "__main__.py").write_text(command)
        env = os.environ | {"MINIMAX_NAV_COMPILE": ""} | variables
        done = subprocess.run(
            [python, *words], cwd=tmp_path, env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done

    return build


def test_a_build_compiles_into_what_it_will_install(build, tmp_path):
    done = build("setup.py", "build", "--build-lib", "lib")
    assert f"ran: compile --into {tmp_path / 'lib'}\n" in done.stdout


def test_a_build_in_place_compiles_in_place(build):
    assert "ran: compile\n" in build("setup.py", "build_ext", "--inplace").stdout


def test_a_compiler_that_is_killed_does_not_fail_the_build(build):
    done = build("setup.py", "build", command="import os; os.kill(os.getpid(), 9)")
    assert "The first start will compile" in done.stderr


def test_compiling_can_be_left_out(build):
    assert "ran:" not in build("setup.py", "build", MINIMAX_NAV_COMPILE="0").stdout


@pytest.mark.parametrize("kind", ["wheel", "editable"])
def test_a_build_asks_for_numba_only_if_the_target_has_none(build, tmp_path, kind):
    venv.create(tmp_path / "bare")
    isolated = {
        "python": tmp_path / "bare/bin/python",
        "PYTHONPATH": str(Path(setuptools.__file__).parents[1]),
    }

    def asks_for_numba(**options):
        return "numba" in build("-c", ASKS.format(kind), **options).stdout.splitlines()[-1]

    assert asks_for_numba(**isolated)
    assert not asks_for_numba(**isolated, MINIMAX_NAV_COMPILE="0")
    assert not asks_for_numba()
