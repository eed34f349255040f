"""setuptools' build backend, with one more step: it compiles the navigator's kernels.

They serve only the numba that compiled them. So the build uses the numba of the environment that it
installs into, and asks for one of its own only if that has none yet, when pip will pick the same.
"""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from setuptools import build_meta
from setuptools.build_meta import *  # noqa: F403
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py

NEEDS = ["numpy", "numba", "pyyaml"]
ROOT = Path(__file__).resolve().parent
# pip isolates a build through PYTHONPATH, so -E shows the environment that it installs into.
TARGET_PYTHON = [sys.executable, "-B", "-E"]


def _is_wanted() -> bool:
    return os.environ.get("MINIMAX_NAV_COMPILE") != "0"


def _target_can_compile() -> bool:
    probe = [*TARGET_PYTHON, "-c", "import numba, yaml"]
    return subprocess.run(probe, capture_output=True).returncode == 0


def _compiler() -> list[str]:
    return NEEDS if _is_wanted() and not _target_can_compile() else []


def get_requires_for_build_wheel(config_settings: Any = None) -> list[str]:
    return build_meta.get_requires_for_build_wheel(config_settings) + _compiler()


def get_requires_for_build_editable(config_settings: Any = None) -> list[str]:
    return build_meta.get_requires_for_build_editable(config_settings) + _compiler()


def compile_kernels(*options: str) -> None:
    """In a process of its own, so that no failure of it can fail the install."""
    if not _is_wanted():
        return
    python = TARGET_PYTHON if _target_can_compile() else [sys.executable, "-B"]
    if subprocess.run([*python, "-m", "minimax_nav", "compile", *options], cwd=ROOT).returncode:
        print(
            "The first start will compile the kernels, or `minimax-nav compile`.", file=sys.stderr
        )


class BuildPy(build_py):
    def run(self) -> None:
        super().run()
        if getattr(self, "editable_mode", False):
            compile_kernels()
        else:
            compile_kernels("--into", str(Path(self.build_lib).resolve()))


class BuildExt(build_ext):
    """The one build step of `setup.py develop`, which is colcon's `--symlink-install`."""

    def run(self) -> None:
        super().run()
        if self.inplace:
            compile_kernels()


COMMANDS = {"build_py": BuildPy, "build_ext": BuildExt}
