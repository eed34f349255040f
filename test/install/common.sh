# Sourced by the scripts beside it, whose first argument is the folder that they share.
root=$(cd "$(dirname "$0")/../.." && pwd)
cd "$1"
work=$PWD
unset PYTHONPATH _ROS_WHEELS_BOOTSTRAP_COMPLETE NUMBA_CACHE_DIR
export ROS_HOME=$work/ros_home PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1

pip() { venv/bin/python -m pip "$@"; }

add_kernels() { tar -xf kernels.tar -C "$1"; }

arrives() {
  local table
  table=$("$@" --flights 2)
  echo "$table"
  test "$(grep -c ' yes ' <<<"$table")" = 2
}
