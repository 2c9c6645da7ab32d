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
    local what_varies='s/0x[0-9a-f]*/ADDRESS/g; s/thread [0-9]*/THREAD/' line number
    touch err
    "$NPUSHIM" demo 2>&1 | sed "$what_varies" >out
    blocks README.md text | grep -vxF ... | sed "$what_varies" >shown
    has shown "examples ran as expected"
    cp out rest
    while IFS= read -r line; do
        number=$(grep -nxF -m 1 -- "$line" rest | cut -d : -f 1) || fail "the demo does not go on to print: $line"
        sed -i "1,${number}d" rest
    done <shown
}

test_the_demo_opens_with_the_examples_of_the_readmes_table() {
    exits 0 "$NPUSHIM" demo
    sed -n 's/^== //p' out | sed -n 1,3p >first
    is first "$(sed -n 's,^|.*(examples-c/\([a-z0-9_]*\)\.c.*,\1,p' "$ROOT/README.md")"
}

test_the_paths_that_the_manual_names_exist() {
    touch out err
    # shellcheck disable=SC2016  # the backquotes are Markdown's
    grep -ohE '`(crates|tests|examples-c|scripts|sdk|docs)/[A-Za-z0-9_./-]*`' "$ROOT/README.md" "$ROOT"/docs/*/*.md |
        tr -d '`' >paths
    while read -r path; do
        [[ -e $ROOT/$path ]] || fail "there is no $path"
    done <paths
}

test_the_readme_lists_every_page() {
    touch out err
    for page in "$ROOT"/docs/*/*.md; do
        has "$ROOT/README.md" "(${page#"$ROOT"/})"
    done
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
