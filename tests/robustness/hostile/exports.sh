#!/usr/bin/env bash
# Usage: exports.sh SDK HOSTILE. Each C function that the SDK exports is called by HOSTILE, or is in left_out.txt.
set -euo pipefail
sdk=$1 hostile=$2

# The core exports a vendor's function with its library's name in front.
exported() {
    nm --dynamic --defined-only "$sdk"/lib64/*.so "$sdk"/hal/lib/*.so |
        awk '$2 ~ /^[TW]$/ && $3 !~ /^_/ { sub(/^npushim(_unsupported)?__[a-z0-9]+(_[a-z0-9]+)*__/, "", $3); print $3 }' | sort -u
}

known() {
    { "$hostile" --list && awk '!/^#/ { print $1 }' "$(dirname "$0")/left_out.txt"; } | sort
}

if ! diff <(exported) <(known); then
    echo "Lines with < are exports that are neither called nor left out; lines with > are not exported, or are both."
    exit 1
fi
