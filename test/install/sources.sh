#!/usr/bin/env bash
# Installs the committed tree from a git URL, in place and with colcon, and starts each outside the checkout.
# Usage: test/install/sources.sh FOLDER PYTHON, after wheel.sh has used that folder. PYTHON has the
# extras `ros` and `test`.
set -euo pipefail
python=$(realpath --no-symlinks "$(command -v "$2")")
source "$(dirname "$0")/common.sh"

echo "From a git URL"
pip uninstall --yes minimax_nav
building pip install "git+file://$root"
arrives venv/bin/minimax-nav fly paper2
pip uninstall --yes minimax_nav

echo "In place"
git clone --quiet "$root" editable
building pip install --editable ./editable
without_compiling venv/bin/python -c 'import minimax_nav.guidance.navigator'
pip uninstall --yes minimax_nav

echo "With colcon"
pip install colcon-ros colcon-bash 'setuptools<80'
(cd colcon && building ../venv/bin/colcon --log-base /dev/null build >/dev/null)
rm -r colcon/src
prefix=$work/colcon/install/minimax_nav
test -f "$prefix/share/minimax_nav/launch/sim.launch.xml"
test -f "$prefix/share/ament_index/resource_index/packages/minimax_nav"
set +u
source colcon/install/setup.bash
set -u
PATH=$(dirname "$python"):$PATH without_compiling "$python" - "$prefix" <<'PYTHON'
import os, subprocess, sys
import minimax_nav
from minimax_nav.ros.loopback import private_domain

prefix = sys.argv[1]
assert minimax_nav.__file__.startswith(prefix), minimax_nav.__file__

def command(node, *parameters):
    words = [word for parameter in parameters for word in ("-p", parameter)]
    return [f"{prefix}/lib/minimax_nav/{node}", "--ros-args", *words]

with private_domain() as variables:
    os.environ.update(variables)
    mission = f"mission:={prefix}/share/minimax_nav/config/paper.mission.yaml"
    with subprocess.Popen(command("navigator", mission)) as navigator:
        try:
            simulator = command("simulator", "lockstep:=true", "flights:=2")
            log = subprocess.check_output(simulator, stderr=subprocess.STDOUT, text=True, timeout=240)
        finally:
            navigator.terminate()
    print(log)
    assert log.count("arrived in") == 2 and navigator.returncode == 0
PYTHON
echo "Every install flies."
