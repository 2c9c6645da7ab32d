#!/usr/bin/env bash
# Builds the operators, and leaves their installer in build_out.
set -euo pipefail
cd "$(dirname "$0")"
cmake --preset=default
cmake --build build_out --target "${1:-package}" -j"$(nproc)"
