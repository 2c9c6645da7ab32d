#!/usr/bin/env bash
# Prints the assembly source that leads functions into the core: jumps.sh API_TABLE CHOICE...
# A CHOICE is a library, a header, or a regular expression for functions' names.
set -euo pipefail

cat "$(dirname "$0")/jumps.S"
for choice in "${@:2}"; do
    jumps=$(awk -F '\t' -v choice="$choice" \
        '$1 == "function" && ($3 == choice || $5 == choice || $2 ~ "^(" choice ")$") { print "jump " $2 ", " $6 }' "$1")
    if [[ -z $jumps ]]; then
        echo "$1 has no function of $choice; run \`make headers\`" >&2
        exit 1
    fi
    echo "$jumps"
done
echo .cfi_endproc
