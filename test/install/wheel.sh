#!/usr/bin/env bash
# Installs the committed tree from a wheel, with no extras, and flies it outside the checkout.
# Usage: test/install/wheel.sh FOLDER, which is empty.
set -euo pipefail
source "$(dirname "$0")/common.sh"

git clone --quiet "$root" colcon/src/minimax_nav
"${PYTHON:-python3}" -m venv venv

echo "From a wheel, with no extras"
building pip wheel --no-deps --wheel-dir wheels colcon/src/minimax_nav
git -C colcon/src/minimax_nav clean --quiet -dxf
pip install wheels/*.whl
arrives venv/bin/minimax-nav fly --report report.html
test -s report.html
