#!/usr/bin/env bash
# Sets up a virtual environment in this folder on first use, then does one thing in it.
set -euo pipefail
root=$(dirname "$(readlink -f "$0")")
venv=${SOV_SEG_VENV:-$root/.venv}

usage() {
  cat <<'TEXT'
usage: ./run.sh test [PYTEST OPTIONS]   run the tests
       ./run.sh lint                    run ruff, the check of the layers, and mypy
       ./run.sh benchmark [OPTIONS]     time the stages, the commands and the graph beside their peers
       ./run.sh models DATA             train the shipped models again
       ./run.sh COMMAND ...             any sov-seg command, such as demo
TEXT
}

install() {
  local stamp="$venv/installed-$1" wanted
  wanted=$(cksum <"$root/setup.py")
  [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ] && return
  echo "Installing sov_seg[$1] into $venv" >&2
  [ -x "$venv/bin/pip" ] || "${PYTHON:-python3}" -m venv "$venv"
  # The older way would put the commands where colcon wants them, outside bin.
  "$venv/bin/pip" install --quiet --use-pep517 --editable "${root}[$1]"
  echo "$wanted" >"$stamp"
}

[ $# -gt 0 ] || { usage; exit 2; }
# The ROS wheels must not meet a system ROS that the shell has sourced.
unset PYTHONPATH LD_LIBRARY_PATH AMENT_PREFIX_PATH RMW_IMPLEMENTATION
export PATH="$venv/bin:$PATH"

case $1 in
  -h | --help) usage ;;
  test)
    install ros,sound,test
    cd "$root"
    exec pytest "${@:2}"
    ;;
  lint)
    install ros,sound,test
    cd "$root"
    ruff check
    ruff format --check
    lint-imports --no-cache
    mypy
    ;;
  benchmark)
    install ros,sound,test
    # Two of the peers come as source, and need NumPy's headers and Cython to build.
    pip install --quiet cython setuptools wheel
    CFLAGS="-O3 -march=native -I$(python -c 'import numpy; print(numpy.get_include())')"
    CFLAGS=$CFLAGS CXXFLAGS=$CFLAGS pip install --quiet --no-build-isolation fast-slic pyelas
    install peers
    cd "$root"
    exec python -m benchmarks "${@:2}"
    ;;
  models)
    install network
    data=${2:?give the data folder} models=$root/sov_seg/model/shipped network=$(mktemp -d)/network
    sov-seg train-network "$data" --out "$network"
    sov-seg train "$data/kitti2015/train" --network "$network" --out "$models/default.npz" --overwrite
    sov-seg train "$data/kitti2015/train" --preset paper --out "$models/paper.npz" --overwrite
    sov-seg train --preset letham --out "$models/letham.npz" --overwrite
    ;;
  *)
    install ros,sound
    exec sov-seg "$@"
    ;;
esac
