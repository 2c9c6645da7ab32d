#!/usr/bin/env bash
# shellcheck source=tests/tools/cli/harness.sh
source "$(dirname "$0")/harness.sh"

test_every_command_is_listed_and_has_examples() {
    for command in run sweep report demo doctor coverage explain manifest completions; do
        exits 0 "$NPUSHIM" --help
        has out "  $command "
        exits 0 "$NPUSHIM" "$command" --help
        has out "Examples:"
    done
    exits 0 "$NPUSHIM" --version
    has out "npushim $(sed -n 's/^version = "\(.*\)"/\1/p' "$HERE/../../../Cargo.toml")"
}

# completes WORD...: what bash offers for the last word goes to `out`.
completes() {
    COMP_WORDS=(npushim "$@") COMP_CWORD=$#
    set +eu
    _npushim npushim "${COMP_WORDS[$#]}" "${COMP_WORDS[$# - 1]}"
    set -eu
    echo "${COMPREPLY[*]}" >out
}

test_bash_completes_commands_options_and_values() {
    exits 0 "$NPUSHIM" completions bash
    # shellcheck source=/dev/null
    source out
    completes d && is out "demo doctor"
    completes p && is out "prefix"
    completes run --sch && is out "--schedule"
    completes run --check a && is out "api all"
    completes doctor --machine atlas-a && is out "atlas-a2 atlas-a3"
}

test_zsh_reads_its_completions() {
    command -v zsh >/dev/null || return 0
    "$NPUSHIM" completions zsh >_npushim
    # shellcheck disable=SC2016
    exits 0 zsh -fec 'autoload compinit; compinit -uD; source ./_npushim; print $_comps[npushim]'
    is out _npushim
}

test_colour_is_for_terminals_that_want_it() {
    exits 0 "$NPUSHIM" doctor
    lacks out $'\e'
    command -v script >/dev/null || return 0
    unset NO_COLOR CLICOLOR
    export TERM=xterm SHELL=/bin/sh
    exits 0 script -qec "'$NPUSHIM' doctor" /dev/null </dev/null
    has out $'\e[32mok'
    exits 0 env NO_COLOR=1 script -qec "'$NPUSHIM' doctor" /dev/null </dev/null
    lacks out $'\e'
}

run_tests
