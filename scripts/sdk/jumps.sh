#!/usr/bin/env bash
# Prints the assembly source that leads the functions of each LIBRARY into the core: jumps.sh API_TABLE LIBRARY...
set -euo pipefail

cat "$(dirname "$0")/jumps.S"
for library in "${@:2}"; do
    jumps=$(awk -F '\t' -v library="$library" '$1 == "function" && $3 == library { print "jump " $2 ", " $6 }' "$1")
    if [[ -z $jumps ]]; then
        echo "$1 has no function of $library; run \`make headers\`" >&2
        exit 1
    fi
    echo "$jumps"
done
