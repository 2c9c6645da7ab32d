#!/usr/bin/env bash
# Usage: exports.sh SDK HOSTILE. Each C function that the SDK exports is called by HOSTILE, or is in left_out.txt.
set -euo pipefail
sdk=$1 hostile=$2

# libc_sec.so is plain C that trusts its callers' sizes, and tests/conformance/libraries covers it.
# The core's own exports are the table's symbols, which abi.exports checks. Programs call its functions by their names.
exported() {
    awk -F '\t' '$1 == "function" && $3 == "npushim" { print $2 }' "$sdk/share/npushim/api.tsv"
    find "$sdk/lib64/" "$sdk/hal/lib/" -type f -name '*.so' ! -name libnpushim.so ! -name libc_sec.so ! -exec grep -Iq . {} \; \
        -exec nm --dynamic --defined-only {} + | awk '$2 ~ /^[TW]$/ && $3 !~ /^_/ { print $3 }'
}

known() {
    { "$hostile" --list && awk '!/^#/ { print $1 }' "$(dirname "$0")/left_out.txt"; } | sort
}

if ! diff <(exported | sort -u) <(known); then
    echo "Lines with < are exports that are neither called nor left out; lines with > are not exported, or are both."
    exit 1
fi
