#!/usr/bin/env bash
# shellcheck source=tests/tools/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"
SOURCE=$(dirname "$(realpath "$0")")/mistakes.c

# line MARK: the place of the line that ends in that comment.
line() { echo "mistakes.c:$(grep -nF "/* $1 */" "$SOURCE" | cut -d: -f1)"; }

test_a_race_names_both_operations_the_allocation_and_the_fix() {
    exits 66 "$NPUSHIM" run --check all --report report -- "$CLIENT" race
    for file in err report; do
        has $file "aclrtStreamWaitEvent"
        has $file "write of 100 bytes at"
    done
    has err "on stream 2 by aclrtMemsetAsync, thread "
    for mark in fill other allocate caller; do
        has err "$(line $mark)"
    done
    has err "aclrtRecordEvent on stream 1 and aclrtStreamWaitEvent on stream 2"
    has err "repeats that were not shown: 1 of race in aclrtMemsetAsync"
    has err "found 2 errors (2 race)"
}

test_the_default_level_keeps_one_frame() {
    exits 66 "$NPUSHIM" run -- "$CLIENT" use-after-free
    for mark in fill free allocate; do
        has err "$(line $mark)"
    done
    lacks err "$(line caller)"
    exits 0 "$NPUSHIM" run -- "$CLIENT" race
    exits 0 "$NPUSHIM" run --check off -- "$CLIENT" use-after-free
}

test_a_leak_is_a_warning() {
    exits 0 "$NPUSHIM" run --check all -- "$CLIENT" leak
    has err "warning: leak in aclrtMalloc: 4096 bytes of device memory in 1 block"
    exits 66 "$NPUSHIM" run --check all --strict -- "$CLIENT" leak
    exits 0 "$NPUSHIM" run --check all --strict -- "$CLIENT"
    is err ""
}

test_a_double_free_and_a_destroyed_handle_show_all_three_calls() {
    exits 66 "$NPUSHIM" run --check all -- "$CLIENT" double-free
    for mark in again free allocate caller; do
        has err "$(line $mark)"
    done
    exits 66 "$NPUSHIM" run -- "$CLIENT" destroyed
    for mark in record destroy create; do
        has err "$(line $mark)"
    done
}

test_copying_unwritten_bytes_to_the_host_is_a_warning() {
    exits 0 "$NPUSHIM" run --check all -- "$CLIENT" unwritten
    has err "warning: uninitialized-read in aclrtMemcpy"
}

test_a_crash_loses_no_finding() {
    ulimit -c 0
    exits 139 "$NPUSHIM" run --check all --report report -- "$CLIENT" host-access
    has err "$(line store)"
    has report '"kind":"host-access"'
}

test_processes_share_a_report() {
    # shellcheck disable=SC2016
    exits 66 "$NPUSHIM" run --report report -- bash -c 'for _ in {1..8}; do "$0" use-after-free & done; wait' "$CLIENT"
    exits 0 grep -c '^{"kind":"use-after-free".*}$' report
    is out 8
}

test_suppressions_match_calls_functions_and_files() {
    for rule in race:aclrtMemsetAsync race:allocate "*:findings/*.c"; do
        printf '# known\n%s\n' "$rule" >known
        exits 0 "$NPUSHIM" run --check all --suppressions known -- "$CLIENT" race
        is err "npushim: suppressed 2 findings (2 race)"
    done
    printf 'leak:main\nrace:elsewhere\n' >known
    exits 66 "$NPUSHIM" run --check all --suppressions known -- "$CLIENT" race
}

test_bad_suppressions_are_refused() {
    printf '\nrase:main\n' >known
    exits 2 "$NPUSHIM" run --suppressions known -- true
    has err 'known:2: "rase" is not a kind of finding'
    NPUSHIM_SUPPRESSIONS=absent LD_LIBRARY_PATH=$SDK/lib64 exits 2 "$CLIENT"
    has err 'cannot read the suppressions "absent"'
}

run_tests
