# shellcheck shell=bash
# Runs every function named test_*, each in a new directory and with none of the SDK's variables set.
set -euo pipefail

SDK=$(realpath "$SDK")
HERE=$(dirname "$(realpath "$0")")
export SDK HERE NPUSHIM=$SDK/bin/npushim
unset GITHUB_ACTIONS GITHUB_WORKSPACE CI_PROJECT_DIR LD_LIBRARY_PATH "${!ASCEND_@}" "${!NPUSHIM_@}"

fail() {
    printf 'line %s: %s\n--- stdout\n%s\n--- stderr\n%s\n' "${BASH_LINENO[1]}" "$1" "$(cat out)" "$(cat err)" >&2
    exit 1
}

# exits STATUS COMMAND...: the command's output goes to the files `out` and `err`.
exits() {
    local status=0
    "${@:2}" >out 2>err || status=$?
    ((status == $1)) || fail "the status is $status, not $1"
}

has() { grep -qF -- "$2" "$1" || fail "$1 lacks: $2"; }
is() { [[ -r $1 && $(cat "$1") == "$2" ]] || fail "$1 is not: $2"; }

lacks() {
    local status=0
    grep -qF -- "$2" "$1" || status=$?
    ((status != 0)) || fail "$1 has: $2"
    ((status == 1)) || fail "$1 cannot be read"
}

eventually() {
    for _ in {1..600}; do
        "$@" && return
        sleep 0.05
    done
    fail "never true: $*"
}

run_tests() {
    local name names
    if ! names=$(compgen -A function test_); then
        echo "$0 has no function named test_*" >&2
        exit 1
    fi
    scratch=$(realpath "$(mktemp -d)")
    trap 'rm -rf "$scratch"' EXIT
    for name in $names; do
        echo "$name"
        mkdir "$scratch/$name"
        (cd "$scratch/$name"; "$name")
    done
}
