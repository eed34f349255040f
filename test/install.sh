#!/usr/bin/env bash
# Installs the committed tree from a wheel, from a git URL and with colcon, and flies each outside
# the checkout. Usage: test/install.sh [PYTHON], where PYTHON has the extras `ros` and `test`.
set -euo pipefail
python=$(command -v "${1:-python3}")
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH _ROS_WHEELS_BOOTSTRAP_COMPLETE
export ROS_HOME=$work/ros_home PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1

arrives() {
  local table
  table=$("$@" --flights 2)
  echo "$table"
  test "$(grep -c ' yes ' <<<"$table")" = 2
}

git clone --quiet "$root" colcon/src/minimax_nav
"$python" -m venv venv
pip() { venv/bin/python -m pip "$@"; }

echo "From a wheel, with no extras"
pip wheel --no-deps --wheel-dir wheels colcon/src/minimax_nav
git -C colcon/src/minimax_nav clean --quiet -dxf
pip install wheels/*.whl
arrives venv/bin/minimax-nav fly --report report.html
test -s report.html

# The wheel has shown that the kernels compile, and each new place would compile them again.
export NUMBA_DISABLE_JIT=1

echo "From a git URL"
pip uninstall --yes minimax_nav
pip install "git+file://$root"
arrives venv/bin/minimax-nav fly paper2
pip uninstall --yes minimax_nav

echo "With colcon"
pip install colcon-ros colcon-bash 'setuptools<80'
(cd colcon && ../venv/bin/colcon --log-base /dev/null build >/dev/null)
rm -r colcon/src
prefix=$work/colcon/install/minimax_nav
test -f "$prefix/share/minimax_nav/launch/sim.launch.xml"
test -f "$prefix/share/ament_index/resource_index/packages/minimax_nav"
set +u
source colcon/install/setup.bash
set -u
PATH=$(dirname "$python"):$PATH "$python" - "$prefix" <<'PYTHON'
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
