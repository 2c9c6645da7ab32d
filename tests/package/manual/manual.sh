#!/usr/bin/env bash
# shellcheck source=tests/support/harness.sh
source "$(dirname "$0")/../../support/harness.sh"
unset MAKEFLAGS MAKELEVEL
export ROOT=$HERE/../../..

# blocks PAGE LANGUAGE
blocks() { awk -v fence="\`\`\`$2" '/^```/ { inside = !inside && $0 == fence; next } inside' "$ROOT/$1"; }

# Runs standard input as a reader would, in a checkout whose tree is built already.
# shellcheck disable=SC2317  # the script calls this make
follow() {
    make() { command make -s -C "$ROOT" -o sdk SDK="$SDK" "$@"; }
    export -f make
    mkdir build home
    ln -s "$SDK" build/sdk
    ln -s "$ROOT/examples-c" .
    cat >script.sh
    exits 0 env HOME="$PWD/home" bash -eux script.sh
}

test_ci_runs_the_readmes_make_commands() {
    blocks README.md sh | grep -o '^make [a-z-]*' >out
    has out "make test"
    while read -r command; do
        grep -qx "$command" "$ROOT/.ci/run" || fail ".ci/run lacks: $command"
    done <out
}

test_the_readmes_other_commands_work() {
    blocks README.md sh | grep -v '^make ' | follow
    has err "+ npushim run"
}

test_the_readme_shows_what_the_demo_prints() {
    "$NPUSHIM" demo 2>&1 | sed 's/[0-9a-fx]*[0-9][0-9a-f]*/N/g' >out
    blocks README.md text | grep -v '^ *\.\.\.$' | sed 's/[0-9a-fx]*[0-9][0-9a-f]*/N/g' >shown
    has shown "examples ran as expected"
    while IFS= read -r line; do has out "$line"; done <shown
}

test_getting_started_works() {
    blocks docs/guide/getting-started.md sh | follow
    has out "100% tests passed, 0 tests failed out of 2"
}

test_links_lead_somewhere() {
    touch out err
    for page in "$ROOT/README.md" "$ROOT"/docs/*/*.md; do
        for link in $(grep -o '\]([^):]*)' "$page" | tr -d '()]' || true); do
            file=${link%%#*}
            file=$(dirname "$page")/${file:-$(basename "$page")}
            [[ -e $file ]] || fail "$page links to $link"
            [[ $link == *#* ]] || continue
            sed -n 's/^#* //p' "$file" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-' >headings
            grep -qx -- "${link#*#}" headings || fail "$page links to $link"
        done
    done
}

run_tests
