# shellcheck shell=bash
# shellcheck source=tests/support/harness.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../support/harness.sh"
ulimit -c 0

alone() { LD_LIBRARY_PATH=$SDK/lib64 "$CLIENT" "$@"; }

# number MARK [FILE]: the number of the line that has that comment. `line` gives its place.
number() { grep -nF "/* $1 */" "$HERE/${2:-scenes.c}" | cut -d: -f1; }
line() { echo "${2:-scenes.c}:$(number "$@")"; }
