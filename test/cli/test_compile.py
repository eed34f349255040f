"""`minimax-nav compile` puts every kernel of the navigator into an install."""

import os
import subprocess
import sys
from importlib import import_module


def compile_into(folder, **variables):
    import_module("minimax_nav.guidance.navigator")
    command = [sys.executable, "-m", "minimax_nav", "compile", "--into", folder]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def test_it_stores_each_kernel_beside_its_module_in_the_copy(tmp_path):
    (package := tmp_path / "minimax_nav").mkdir()
    done = compile_into(tmp_path)
    files = list(package.glob("*/__pycache__/*.nbc"))
    assert (done.returncode, done.stdout) == (0, f"{len(files)} kernels are ready in {package}\n")
    assert all(file.name.startswith(f"minimax_nav.{file.parents[1].name}.") for file in files)


def test_a_folder_without_the_package_is_refused(tmp_path):
    done = compile_into(tmp_path)
    assert done.returncode == 2 and "holds no copy of minimax_nav" in done.stderr


def test_it_fails_by_name_where_it_cannot_write(tmp_path):
    (tmp_path / "minimax_nav").mkdir()
    (obstacle := tmp_path / "minimax_nav/mapping").touch()
    done = compile_into(tmp_path)
    assert done.returncode == 2 and str(obstacle) in done.stderr


def test_it_fails_with_numba_switched_off(tmp_path):
    (tmp_path / "minimax_nav").mkdir()
    done = compile_into(tmp_path, NUMBA_DISABLE_JIT="1")
    assert done.returncode == 2 and "could not be stored" in done.stderr
