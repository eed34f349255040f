# Sourced by the scripts beside it, whose first argument is the folder that they share.
shopt -s inherit_errexit
root=$(cd "$(dirname "$0")/../.." && pwd)
cd "$1"
work=$PWD
unset PYTHONPATH _ROS_WHEELS_BOOTSTRAP_COMPLETE NUMBA_CACHE_DIR
export ROS_HOME=$work/ros_home PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1

pip() { venv/bin/python -m pip "$@"; }

# The builds share one cache, so only the first compiles. No flight is given it.
building() { NUMBA_CACHE_DIR=$work/kernels "$@"; }

# Whatever a start compiles, it saves in NUMBA_CACHE_DIR.
without_compiling() {
  NUMBA_CACHE_DIR=$work/compiled_late "$@"
  if [ -e "$work/compiled_late" ]; then
    echo "The install left kernels to compile: $*" >&2
    return 1
  fi
}

arrives() {
  local table
  table=$(without_compiling "$@" --flights 2)
  echo "$table"
  test "$(grep -c ' yes ' <<<"$table")" = 2
}
