#!/usr/bin/env bash
# Usage: build.sh SDK. Kernels build through each of CMake's routes, and bisheng names what it cannot compile.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
# shellcheck source=/dev/null
source "$1/set_env.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cmake -S "$here/project" -B build -DCMAKE_INSTALL_PREFIX=out >/dev/null
cmake --build build
build/from_language
build/from_host out/fatbin/fat/fat.o

fails_with() {
    local wanted=$1
    shift
    if "$@" >said 2>&1 || ! grep -q "$wanted" said; then
        cat said
        echo "$* did not fail with: $wanted"
        exit 1
    fi
}

head -c -1 out/fatbin/fat/fat.o >short.o
fails_with "cut short" build/from_host short.o
printf '__global__ void k()\n{\n    vadd(1);\n}\n' >raw.asc
fails_with "raw.asc:3: vadd is a raw intrinsic" bisheng -c raw.asc
fails_with "dav-3510. is another architecture" bisheng --npu-arch=dav-3510 -c raw.asc
