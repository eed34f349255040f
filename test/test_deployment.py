"""The steps that install the package beside a system's ROS, as far as they run with no network."""

import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

ROOT = Path(__file__).parents[1]


def test_rosdep_is_asked_for_numba_only_where_ubuntu_is_known_to_have_it():
    needs = ElementTree.parse(ROOT / "package.xml").findall("exec_depend")
    conditions = [need.get("condition") for need in needs if need.text == "python3-numba"]
    assert conditions == ["$ROS_DISTRO == humble"]


def test_after_the_documented_steps_pip_refuses_to_replace_the_system_s_numpy(tmp_path):
    page = (ROOT / "docs/deployment.md").read_text(encoding="utf-8")
    steps, pip = re.search(r"^rosdep install.*\n((?:.+\n)*?)(\S*pip) install ", page, re.M).groups()
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    plain = {key: value for key, value in os.environ.items() if not key.startswith("PIP_")}
    run = {"cwd": tmp_path, "env": plain | {"PATH": path}, "capture_output": True, "text": True}
    subprocess.run(["bash", "-ec", steps], check=True, **run)
    upgrade = [tmp_path / pip, "install", "--no-index", f"numpy>{np.__version__}"]
    assert f"(constraint) numpy=={np.__version__}" in subprocess.run(upgrade, **run).stdout
