#!/usr/bin/env bash
# Usage: build.sh SDK BUILD_DIRECTORY STAND_IN_LIBRARY
set -euo pipefail
here=$(dirname "$0")
unset LD_LIBRARY_PATH
TCIM_RUNTIME_PATH=$1 HOUMO_SDK_PATH=$1 cmake -S "$here" -B "$2"
cmake --build "$2"
"$2/monitor"
for schedule in lazy eager; do
    "$1/bin/npushim" run --check all --strict --schedule $schedule --kernels "$3" -- "$2/infer" "$here/negate.hmm"
done
